#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "execution/layout.hpp"
#include "lower/flow.hpp"
#include "lower/translation.hpp"
#include "support/deadline.hpp"

namespace fenceline {

/// A program made ready for one model and one subgroup size: with the labels of its events, the analysis of
/// its control flow, and each thread's subgroup.
class LoweredProgram {
 public:
  /// Throws `NotExpressible`.
  LoweredProgram(const Program& program, Vocabulary vocabulary, int subgroup_size,
                 Deadline deadline = Deadline());

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Translation& translation() const { return translation_; }
  [[nodiscard]] const TestLayout& layout() const { return layout_; }
  [[nodiscard]] std::size_t threads() const { return program_.threads.size(); }
  [[nodiscard]] const Body& body(ThreadId thread) const {
    return program_.bodies[program_.threads[thread].body];
  }
  /// Worked out on first use. Throws `Interrupted`.
  [[nodiscard]] const Flow& flow(ThreadId thread) const;
  [[nodiscard]] const Instruction& instruction(ThreadId thread, std::size_t at) const {
    return body(thread).code[at];
  }
  /// The registers that a thread starts with.
  [[nodiscard]] std::vector<Value> initial_registers(ThreadId thread) const;

  [[nodiscard]] int group(ThreadId thread, Scope scope) const { return layout_.group(thread, scope); }
  [[nodiscard]] bool together(ThreadId first, ThreadId second, Scope scope) const {
    return layout_.together(first, second, scope);
  }
  /// The threads in the same group as `thread` at this scope, including `thread`.
  [[nodiscard]] std::vector<ThreadId> members(ThreadId thread, Scope scope) const;
  /// Whether all the threads are in one group at this scope.
  [[nodiscard]] bool covers_all(Scope scope) const { return covers_all_[static_cast<std::size_t>(scope)]; }
  [[nodiscard]] int lane(ThreadId thread) const { return lanes_[thread]; }
  /// The thread's bit in a CUDA lane mask. It is 0 for a lane past the first 32.
  [[nodiscard]] Value mask_bit(ThreadId thread) const {
    return lane(thread) < unsigned_type.bits ? Value{1} << lane(thread) : 0;
  }
  /// Whether the lanes that share the thread's subgroup and code may take the branch differently.
  [[nodiscard]] bool may_diverge(ThreadId thread, std::size_t branch) const;
  /// Whether the program has a barrier that meets by place (see `Barrier::Members`).
  [[nodiscard]] bool meets_by_place() const { return meets_by_place_; }

 private:
  const Program& program_;
  Translation translation_;
  TestLayout layout_;
  int subgroup_size_;
  bool meets_by_place_ = false;
  Deadline deadline_;
  mutable std::vector<std::optional<Flow>> flows_;
  std::vector<int> lanes_;
  /// The `divergent_branches` of each subgroup and body. Only lockstep needs them, so they are found on
  /// demand.
  mutable std::map<std::pair<int, std::size_t>, std::vector<bool>> divergent_;
  std::array<bool, static_cast<std::size_t>(Scope::System) + 1> covers_all_{};
};

}  // namespace fenceline
