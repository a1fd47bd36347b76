#pragma once

#include <memory>

#include "questions/engine.hpp"

namespace fenceline {

namespace solve {
class Workspace;
}

/// Picks the engine for each task, and holds what the engines keep from task to task. Use one for each
/// thread.
class Engines {
 public:
  Engines();
  ~Engines();
  Engines(const Engines&) = delete;
  Engines& operator=(const Engines&) = delete;

  /// The task must outlive the engine.
  std::unique_ptr<questions::Engine> pick(const questions::Task& task);

 private:
  std::unique_ptr<solve::Workspace> workspace_;
};

}  // namespace fenceline
