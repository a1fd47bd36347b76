#pragma once

#include "load/litmus.hpp"
#include "machine/gpu_program.hpp"

namespace fenceline::load {

/// A litmus test as the explorer for GPUs runs it. It points into the test. Throws `NotLoadable`.
std::shared_ptr<const machine::GpuProgram> load_gpu_litmus(const LoweredProgram& lowered);

}  // namespace fenceline::load
