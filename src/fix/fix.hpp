#pragma once

#include <fenceline/fix.hpp>

#include "cat/model.hpp"
#include "program/program.hpp"

namespace fenceline::fixes {

/// See `fenceline::fix` and `fenceline::weaken`.
Fix strengthen(const Program& program, const cat::Model& model, const Options& options);
Fix weaken(const Program& program, const cat::Model& model, const Options& options);

}  // namespace fenceline::fixes
