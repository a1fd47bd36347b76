#pragma once

#include <memory>

#include "questions/engine.hpp"

namespace fenceline {

namespace solve {
class Workspace;
}

/// Picks the engine for each task, and holds what the engines keep from task to task. Which of several
/// witnesses Z3 finds depends on all that it has seen, so use one for the tasks of one test only.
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
