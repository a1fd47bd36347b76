#pragma once

#include <fenceline/result.hpp>

#include "report/table.hpp"

namespace fenceline::report {

/// The cell that says whether a model allows a state.
Cell allowed_word(Verdict allowed);

}  // namespace fenceline::report
