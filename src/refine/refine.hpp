#pragma once

#include <fenceline/refines.hpp>

#include "cat/model.hpp"
#include "program/program.hpp"

namespace fenceline::refine {

/// See `fenceline::refines`.
Refinement run(const Program& before, const cat::Model& before_model, const Program& after,
               const cat::Model& after_model, const RefineOptions& how, const Options& options);

}  // namespace fenceline::refine
