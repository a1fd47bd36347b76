#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Numbers as text, and floats as bits. A float has 16, 32 or 64 of them.
namespace fenceline::spirv {

/// The bits of a decimal or hexadecimal integer that fits so many of them, with a sign or without.
std::optional<std::uint64_t> read_integer(std::string_view text, unsigned bits);
/// The bits of a float. SPIR-V writes infinities and NaNs as hexadecimal floats past the greatest exponent.
std::optional<std::uint64_t> read_float(std::string_view text, unsigned bits);

double decode(std::uint64_t pattern, unsigned bits);
/// Rounds to the nearest.
std::uint64_t encode(double value, unsigned bits);

}  // namespace fenceline::spirv
