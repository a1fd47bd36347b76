#pragma once

#include <memory>

#include "machine/gpu_program.hpp"
#include "solve/engine.hpp"

namespace fenceline {

/// For a litmus test with whole warps. The explorer for GPUs has a short turn, and leaves the rest to
/// unrolling.
std::unique_ptr<questions::Engine> make_scouting_engine(const questions::Task& task,
                                                        std::shared_ptr<const machine::GpuProgram> gpu,
                                                        solve::Workspace& workspace);

}  // namespace fenceline
