#pragma once

#include <memory>

#include "machine/gpu_program.hpp"
#include "questions/engine.hpp"

namespace fenceline::grid {

/// Why the engine cannot take a model, if it cannot.
std::optional<std::string> why_not_for_kernels(const cat::Model& model);

enum class Proofs : std::uint8_t {
  /// Executions that only cause themselves are left out.
  AsHardwareRuns,
  /// It says "no" only where no thread could read what it has caused.
  OnlyWithoutCycles,
};

/// The explorer for GPUs: see src/grid/README.md. The task must outlive it.
std::unique_ptr<questions::Engine> make_engine(const questions::Task& task,
                                               std::shared_ptr<const machine::GpuProgram> gpu,
                                               Proofs proofs = Proofs::AsHardwareRuns);

}  // namespace fenceline::grid
