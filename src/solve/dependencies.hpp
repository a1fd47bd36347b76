#pragma once

#include "solve/bounds/partial_evaluator.hpp"
#include "solve/compiler_view.hpp"

namespace fenceline::solve {

/// Works out `sdep`: the "real" dependencies, which a compiler cannot remove by looking at one thread.
///
/// Most are real in every execution or in none. The others are "conditional": they vanish if the compiler
/// merges some loads, as `y = a - b` does after `a = x; b = x;`. It can have done so only in executions in
/// which those loads return the same value.
class RealDependencies {
 public:
  using Pair = std::pair<std::size_t, std::size_t>;
  /// Says whether a conditional pair is real in the executions whose values allow exactly these merges.
  struct Decision {
    Pair pair;
    Merges merges;
    bool is_real = false;
  };

  /// Sets the bounds of `sdep`, if the model names it. Without a workspace, Z3 is not used.
  RealDependencies(graph::EventGraph& graph, graph::Relations& relations, const cat::Model& model,
                   Workspace* workspace, const Deadline& deadline);

  /// Whether a pair is known to be real in every execution that has it; and whether it is known to be
  /// conditional.
  [[nodiscard]] bool is_always_real(Pair pair) const { return real_.has(pair.first, pair.second); }
  [[nodiscard]] bool is_conditional(Pair pair) const { return conditional_.contains(pair); }
  /// The decisions so far about conditional pairs. New ones are appended.
  [[nodiscard]] const std::vector<Decision>& decisions() const { return decisions_; }
  /// The condition that an execution's values allow exactly the merges of `decision`.
  graph::Term applies(const Decision& decision);

  /// Removes from `pairs` the dependencies that are known to be false; on the lower side, also those not yet
  /// known to be real. `values` and `known` are indexed by term, and an empty `known` means that every term
  /// has its value. Throws `NeedsZ3`.
  void keep_real(BitMatrix& pairs, Side side, std::span<const Value> values,
                 std::span<const std::uint8_t> known);
  /// The dependencies that a solution has, and that are known to be real in it.
  std::vector<Pair> real_in(const graph::Solution& solution);
  /// Decides the open dependencies that lie on a cycle with `rf` in the solution. Returns whether one turned
  /// out to be real, in which case the solution must be judged again. Throws `NeedsZ3`.
  bool settle(const graph::Solution& solution);

 private:
  void find_candidates(bool on_cycles_only);
  /// Finds out whether a pair is always real, never, or conditional.
  void classify(Pair pair, std::span<const Value> example);
  /// The candidates whose events run, and whose conditions hold.
  [[nodiscard]] BitMatrix present_in(const graph::Solution& solution) const;
  /// Whether a conditional pair is real after `merges`. Records the decision.
  bool decide(Pair pair, const Merges& merges, std::span<const Value> example);
  /// The merges that an execution allows in the thread of `pair`, if its values are known.
  std::optional<Merges> merges_allowed(Pair pair, std::span<const Value> values,
                                       std::span<const std::uint8_t> known);
  [[nodiscard]] ThreadId thread_of(Pair pair) const { return graph_.events[pair.first].thread.value(); }

  graph::EventGraph& graph_;
  graph::Relations& relations_;
  CompilerView compiler_;
  /// True if the model uses `sdep` only to forbid cycles of `sdep | rf`. A dependency is then decided when it
  /// first closes such a cycle in an execution that is otherwise consistent, so most are never looked at.
  bool is_lazy_ = true;
  /// `real_` has the pairs that are known to be always real. `possible_` has all that are not known to be
  /// always false.
  BitMatrix real_;
  BitMatrix possible_;
  std::map<Pair, std::map<Merges, bool>> conditional_;
  std::vector<Decision> decisions_;
};

}  // namespace fenceline::solve
