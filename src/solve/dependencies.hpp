#pragma once

#include "solve/bounds/partial_evaluator.hpp"
#include "solve/compiler_view.hpp"

namespace fenceline::solve {

/// `sdep`: the dependencies that a compiler cannot remove by looking at one thread.
///
/// Most are real in every execution or in none. The others go if the compiler merges some loads, which it can
/// have done in those executions in which the loads agree.
class RealDependencies {
 public:
  using Pair = std::pair<std::size_t, std::size_t>;
  /// Whether a dependency is real in the executions that allow just these merges.
  struct Ruling {
    Pair pair;
    Merges merges;
    bool is_real = false;
  };

  /// Sets the bounds of `sdep`, if the model names it. Without a workspace, Z3 is not used.
  RealDependencies(graph::EventGraph& graph, graph::Relations& relations, const cat::Model& model,
                   Workspace* workspace, const Deadline& deadline);

  /// Whether a pair is known to be real in every execution that has it; or in some of them only.
  [[nodiscard]] bool is_always_real(Pair pair) const { return real_.has(pair.first, pair.second); }
  [[nodiscard]] bool is_conditional(Pair pair) const { return conditional_.contains(pair); }
  /// What has been found out about the conditional ones. It only grows.
  [[nodiscard]] const std::vector<Ruling>& rulings() const { return rulings_; }
  /// Whether a ruling applies.
  graph::Term applies(const Ruling& ruling);

  /// Keeps of `pairs` those that are known to be real, or for the upper side not known to be false. Where
  /// `known` is 0, a term has no value yet. Throws `NeedsZ3`.
  void keep_real(BitMatrix& pairs, Side side, std::span<const Value> values,
                 std::span<const std::uint8_t> known);
  /// Those that a solution has, and that are known to be real in it.
  std::vector<Pair> real_in(const graph::Solution& solution);
  /// Decides those on the cycles of an execution. Returns whether one of them was real. Throws `NeedsZ3`.
  bool settle(const graph::Solution& solution);

 private:
  void find_candidates(bool on_cycles_only);
  /// Finds out whether a pair is always real, never, or conditional.
  void classify(Pair pair, std::span<const Value> example);
  /// The candidates whose events run, and whose conditions hold.
  [[nodiscard]] BitMatrix present_in(const graph::Solution& solution) const;
  /// For a conditional pair.
  bool rule(Pair pair, const Merges& merges, std::span<const Value> example);
  /// The merges that an execution allows in the thread of `pair`, if its values are known.
  std::optional<Merges> merges_allowed(Pair pair, std::span<const Value> values,
                                       std::span<const std::uint8_t> known);
  [[nodiscard]] ThreadId thread_of(Pair pair) const { return graph_.events[pair.first].thread.value(); }

  graph::EventGraph& graph_;
  graph::Relations& relations_;
  CompilerView compiler_;
  /// If the model only forbids cycles with `rf`, each is decided when it first closes one in an execution
  /// that is otherwise consistent. So most are never looked at.
  bool is_lazy_ = true;
  /// Those that are known to be always real, and those that are not known to be always false.
  BitMatrix real_;
  BitMatrix possible_;
  std::map<Pair, std::map<Merges, bool>> conditional_;
  std::vector<Ruling> rulings_;
};

}  // namespace fenceline::solve
