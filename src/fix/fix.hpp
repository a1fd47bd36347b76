#pragma once

#include <fenceline/fix.hpp>

#include "cat/model.hpp"
#include "program/program.hpp"

namespace fenceline::fixes {

/// See `fenceline::fix` and `fenceline::weaken`.
Fix strengthen(const Program& program, const cat::Model& model, const Options& options);
Fix strengthen_for_webgpu(const Program& program, const cat::Model& model, const Options& options);
Fix weaken(const Program& program, const cat::Model& model, const Options& options);

class Trials;
/// The search for WebGPU in a litmus test.
Fix place_barriers(Trials& trials);

}  // namespace fenceline::fixes
