#pragma once

#include <memory>

#include "engines/engines.hpp"

namespace fenceline::checks {

/// One test under one model on one kind of hardware, and the engine that is picked for it.
struct Context {
  /// Throws `NotExpressible`, or `Error` for an option that makes no sense.
  Context(const Program& its_program, const cat::Model& its_model, const Options& its_options,
          Engines& its_engines, std::optional<questions::Prefix> prefix = std::nullopt,
          std::optional<Work> patience = std::nullopt);

  /// The model as it reads for the test.
  const cat::Model& model;
  /// Set if that changes the test's dependencies.
  const std::unique_ptr<const Program> adapted;
  const Program& program;
  const Options& options;
  Engines& engines;
  const Deadline deadline;
  const LoweredProgram lowered;
  const questions::Task task;
  const std::unique_ptr<questions::Engine> engine;

  /// Asks the engine one question. The notes on an unknown answer are dropped.
  [[nodiscard]] Verdict ask(questions::Question question) const;
};

}  // namespace fenceline::checks
