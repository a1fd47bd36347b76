#pragma once

#include <functional>

#include "assemble/draft.hpp"

/// The verdict is about the source, so these do less than a compiler's passes. None adds, drops, merges or
/// moves an access to memory whose address the program can know; and none hides an unset value, an access out
/// of bounds, or one to a variable that is dead.
namespace fenceline::assemble {

/// Drops the blocks that are empty or unreachable, joins the rest where it can, and puts them in reverse
/// postorder. The other passes need that order.
void tidy(Body& body);

/// For each block, the registers that may be needed after it.
std::vector<Registers> live_after_blocks(const Body& body);

/// For each register. A parameter has one more than the code shows.
std::vector<std::uint32_t> count_assignments(const Body& body);

/// Replaces registers by the constants and the registers that they equal, and decides branches. Says whether
/// it has changed where a block goes.
bool propagate(Draft& draft, Body& body);

/// Drops operators whose results are not needed, and each `Use` of a value that cannot be unset. Says whether
/// it has dropped an assignment to a register that has others.
bool prune(Body& body);

/// Moves into registers the local variables whose addresses are only used to access them. Says whether there
/// was one.
bool promote(Draft& draft, Body& body);

/// Replaces each call for which `choose` gives a body by that body. Says whether there was one.
bool inline_calls(Draft& draft, Body& body, const std::function<const Body*(const Step&)>& choose);

/// Renames the registers so that there are few, and few moves. No other pass can follow.
void allocate_registers(Body& body);

/// Appends a routine to the image's code. Constants keep their numbers.
void lay_out(Draft& draft, std::size_t routine);

}  // namespace fenceline::assemble
