#pragma once

#include "parse/assembly/memory.hpp"
#include "parse/assembly/pointers.hpp"

namespace fenceline::parse::assembly {

/// Gives each location the size of its accesses, and refuses one that is sure to have two.
///
/// As in herd7, an address survives in a narrow register or location, although it has 64 bits here.
void settle_sizes(const Memory& memory, const Pointers& pointers, Program& program);

}  // namespace fenceline::parse::assembly
