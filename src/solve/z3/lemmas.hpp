#pragma once

#include <unordered_set>

#include "solve/z3/lemma_copies.hpp"
#include "solve/z3/reasons.hpp"

namespace fenceline::solve {

/// Teaches Z3 what the evaluator found out about the candidate that it holds.
class Lemmas {
 public:
  Lemmas(Problem& problem, LemmaCopies& copies, const graph::Solution& candidate);

  /// Rules out each way in which the candidate breaks an axiom.
  void refute();
  /// Adds a clause that forces the literal of `fact` to the value that the fact really has in the candidate,
  /// in every execution with the same reason for it.
  void justify(const cat::Fact& fact);

 private:
  void tie_to_reason(const cat::Fact& fact);
  void tie_postponed();
  /// Each `add_` function finds atoms that are true in the candidate and that imply a fact, or the absence of
  /// some facts, and adds their negations to `clause`. `add_presence` may use the fact's own atom, while
  /// `add_grounds` always goes down to its operands.
  void add_presence(const cat::Fact& fact, Lemma& clause);
  void add_grounds(const cat::Fact& fact, Lemma& clause);
  /// Whether a fact is to stand in a clause as a variable, and get its reason in a clause of its own.
  [[nodiscard]] bool is_postponed(const cat::Fact& fact) const;
  /// Adds the `steps` of a path by which a closure has the pair `fact`. A long path gets a lemma for each
  /// step.
  void add_path(const cat::Fact& fact, const std::vector<cat::Fact>& steps, Lemma& clause);
  void add_absence(std::vector<cat::Fact> facts, Lemma& clause);
  [[nodiscard]] bool is_sure(const cat::Fact& fact) const {
    return bounds_.must(fact.node).has(fact.from, fact.to);
  }

  Problem& problem_;
  Bounds& bounds_;
  LemmaCopies& copies_;
  const graph::Solution& candidate_;
  Reasons reasons_;
  /// The facts whose literals have been tied to their reasons, for this candidate.
  std::unordered_set<std::uint64_t> justified_;
  std::vector<cat::Fact> postponed_;
  int depth_ = 0;
};

}  // namespace fenceline::solve
