#pragma once

#include "graph/solution.hpp"

namespace fenceline::graph {

/// Checks solutions against the program's code, without the unroller's help: runs each thread on the values
/// that it read. Throws `InternalError` if they disagree.
class Replayer {
 public:
  explicit Replayer(const EventGraph& graph);
  void check(const Solution& solution);

 private:
  void run_thread(ThreadId thread, std::size_t& next_step);
  /// Runs assignments and jumps up to the next step, or the end.
  void advance(ThreadId thread);
  void perform(const Step& step, const Operation& operation);
  void expect_access(const Step& step, const Access& access, Value address,
                     std::optional<Value> written) const;

  const EventGraph& graph_;
  const Solution* solution_ = nullptr;
  std::vector<std::vector<Value>> initial_;
  std::vector<Value> registers_;
  std::size_t at_ = 0;
};

}  // namespace fenceline::graph
