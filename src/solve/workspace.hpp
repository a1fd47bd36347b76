#pragma once

#include <memory>

namespace z3 {
class context;
}

namespace fenceline::solve {

/// What one worker keeps from test to test: a Z3 context, made when it is first needed.
class Workspace {
 public:
  Workspace() = default;

  std::shared_ptr<z3::context> context();
  /// A context that was interrupted is not used for another test.
  void discard() { context_.reset(); }

 private:
  std::shared_ptr<z3::context> context_;
};

}  // namespace fenceline::solve
