#pragma once

#include <fenceline/error.hpp>

#include "machine/image.hpp"

/// Live registers are listed for each block and each access, which can take the square of a routine's size.
namespace fenceline::machine {

/// In one routine: at once, and summed over those lists.
inline constexpr std::size_t most_live_at_once = 16'384;
inline constexpr std::size_t most_live_in_all = 50'000'000;

/// Thrown where the routine is not known, for a caller to turn into the error below.
struct TooManyLiveRegisters {};

/// `place` is in the routine, or is `no_id`.
Error too_many_live_registers(const Image& image, const Routine& routine, PlaceId place);

}  // namespace fenceline::machine
