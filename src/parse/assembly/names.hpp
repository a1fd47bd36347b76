#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "parse/columns/mnemonic.hpp"
#include "parse/names.hpp"
#include "support/lower_case.hpp"

/// For taking mnemonics and the names of registers apart.
namespace fenceline::parse::assembly {

/// The 12 of "x12", if the stem is "x" and `count` is more than 12.
inline std::optional<int> numbered(std::string_view name, std::string_view stem, unsigned count) {
  if (!strip_prefix(name, stem)) return std::nullopt;
  unsigned number = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  const bool is_whole = error == std::errc() && stop == name.data() + name.size();
  return is_whole && number < count ? std::optional(static_cast<int>(number)) : std::nullopt;
}

}  // namespace fenceline::parse::assembly
