#pragma once

#include "machine/code.hpp"

namespace fenceline::machine {

/// Finds the reads whose values are put to little use: fills in `Site::is_only_compared`, `is_retried` and
/// `after_failure`, and clears `Site::commutes_as` of each update whose result is needed. The live registers
/// must be known.
void find_uses_of_reads(Function& function);

}  // namespace fenceline::machine
