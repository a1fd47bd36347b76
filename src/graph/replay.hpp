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
  void run_thread(ThreadId id, std::size_t& next_step);
  /// Runs assignments and jumps up to the next step, or the end.
  void advance(const std::vector<Instruction>& code, const Flow& flow);
  void perform(const Step& step, const Operation& operation);
  void expect_access(const Step& step, const Access& access, Value address,
                     std::optional<Value> written) const;

  const EventGraph& graph_;
  const Solution* solution_ = nullptr;
  /// What is the same for a thread in every solution.
  struct Thread {
    std::vector<Value> initial_registers;
    const std::vector<Instruction>* code = nullptr;
    const Flow* flow = nullptr;
    /// When each of its ways to end is taken.
    std::vector<Term> endings;
    /// Its registers that the condition names, each with the term for its final value.
    std::vector<std::pair<RegisterId, Term>> observed;
  };
  std::vector<Thread> threads_;
  std::vector<Value> registers_;
  std::size_t at_ = 0;
};

}  // namespace fenceline::graph
