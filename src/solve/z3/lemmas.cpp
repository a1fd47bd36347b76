// A broken axiom is traced back to base edges, and their conjunction is ruled out (Haas, Meyer and Ponce de
// León, "CAAT", OOPSLA 2022). Done flatly, that takes a clause for each path through a closure, and a lock
// has exponentially many. So a pair of a closure gets a variable, which each clause extends by one step.
// Every clause is true when each such variable has the pair's real value, so no consistent execution is ever
// lost.

#include "solve/z3/lemmas.hpp"

#include <algorithm>
#include <utility>

namespace fenceline::solve {

using cat::Fact;

Lemmas::Lemmas(Problem& problem, LemmaCopies& copies, const graph::Solution& candidate)
    : problem_(problem),
      bounds_(problem.bounds()),
      copies_(copies),
      candidate_(candidate),
      reasons_(problem.evaluator()) {}

void Lemmas::refute() {
  constexpr std::size_t most_for_an_axiom = 512;
  for (const cat::Check& axiom : problem_.model().axioms) {
    if (!problem_.evaluator().breaks(axiom)) continue;
    std::vector<Fact> facts;
    const BitMatrix& pairs =
        axiom.when_empty ? problem_.evaluator().value(axiom.node) : bounds_.may(axiom.node);
    pairs.for_each([&](std::size_t from, std::size_t to) { facts.push_back({axiom.node, from, to}); });
    if (!axiom.when_empty) {
      Lemma clause;
      add_absence(std::move(facts), clause);
      copies_.require(clause);
      continue;
    }
    for (std::size_t i = 0; i < facts.size(); i += facts.size() / most_for_an_axiom + 1) {
      Lemma clause;
      add_presence(facts[i], clause);
      copies_.require(clause);
    }
  }
  tie_postponed();
}

void Lemmas::justify(const Fact& fact) {
  tie_to_reason(fact);
  tie_postponed();
}

void Lemmas::tie_postponed() {
  while (!postponed_.empty()) {
    for (const Fact& fact : std::exchange(postponed_, {})) tie_to_reason(fact);
  }
}

void Lemmas::tie_to_reason(const Fact& fact) {
  if (!justified_.insert(fact.key()).second) return;
  const bool holds = problem_.evaluator().value(fact.node).has(fact.from, fact.to);
  Lemma clause = {holds ? Atom::of(fact) : !Atom::of(fact)};
  if (!problem_.model().nodes[fact.node].has_left() || is_sure(fact)) return;
  if (holds) {
    add_grounds(fact, clause);
  } else {
    add_absence({fact}, clause);
  }
  copies_.require(clause);
}

bool Lemmas::is_postponed(const Fact& fact) const {
  return problem_.model().nodes[fact.node].kind == cat::Node::Kind::Recursive ||
         (depth_ >= cat::deepest_recursion && fact.round == 0);
}

void Lemmas::add_presence(const Fact& fact, Lemma& clause) {
  const cat::Node& node = problem_.model().nodes[fact.node];
  if (is_sure(fact)) {
    clause.insert(clause.end(), {!Atom::runs(fact.from), !Atom::runs(fact.to)});
  } else if (node.kind == cat::Node::Kind::Base || is_postponed(fact)) {
    clause.push_back(!Atom::of(fact));
    if (node.has_left()) postponed_.push_back(fact);
  } else {
    add_grounds(fact, clause);
  }
}

void Lemmas::add_grounds(const Fact& root, Lemma& clause) {
  ++depth_;
  // A fact about an earlier round of a recursive definition has no variable of its own, so it cannot be
  // postponed. Such facts wait in this list, which keeps the calls from nesting deeply.
  std::vector<Fact> waiting;
  for (Fact fact = root;; fact = waiting.back(), waiting.pop_back()) {
    problem_.deadline().spend(200 + bounds_.nothing().size());
    cat::Grounds grounds = reasons_.why(fact);
    const cat::Node& node = problem_.model().nodes[fact.node];
    if (node.kind == cat::Node::Kind::Closure && !node.in_group())
      add_path(fact, std::exchange(grounds.present, {}), clause);
    for (const Fact& premise : grounds.present) {
      if (premise.round == 0 || is_sure(premise) || is_postponed(premise)) {
        add_presence(premise, clause);
      } else {
        waiting.push_back(premise);
      }
    }
    add_absence(std::move(grounds.absent), clause);
    if (waiting.empty()) break;
  }
  --depth_;
}

void Lemmas::add_path(const Fact& fact, const std::vector<Fact>& steps, Lemma& clause) {
  constexpr std::ptrdiff_t longest_flat_path = 2;
  const auto is_unsure = [&](const Fact& step) { return !is_sure(step); };
  if (std::ranges::count_if(steps, is_unsure) <= longest_flat_path) {
    for (const Fact& step : steps) add_presence(step, clause);
    return;
  }
  // The pairs that get variables start at the first step that the bounds leave unsure, so paths that differ
  // only before that step share them.
  const auto first = std::ranges::find_if(steps, is_unsure);
  Lemma pending;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    add_presence(*step, step < first ? clause : pending);
    if (step <= first || !is_unsure(*step)) continue;
    const Atom so_far = Atom::of({fact.node, first->from, step->to});
    pending.push_back(so_far);
    copies_.require(std::exchange(pending, {!so_far}));
  }
  clause.insert(clause.end(), pending.begin(), pending.end());
}

void Lemmas::add_absence(std::vector<Fact> facts, Lemma& clause) {
  std::unordered_set<std::uint64_t> seen;
  while (!facts.empty()) {
    Fact fact = facts.back();
    facts.pop_back();
    fact.round = 0;
    if (!bounds_.may(fact.node).has(fact.from, fact.to) || !seen.insert(fact.key()).second) continue;
    problem_.deadline().spend(200 + bounds_.nothing().size());
    if (!candidate_.runs(fact.from) || !candidate_.runs(fact.to)) {
      clause.push_back(Atom::runs(candidate_.runs(fact.from) ? fact.to : fact.from));
    } else if (!problem_.model().nodes[fact.node].has_left()) {
      clause.push_back(Atom::of(fact));
    } else {
      const cat::Grounds grounds = reasons_.why_not(fact);
      for (const Fact& obstacle : grounds.present) add_presence(obstacle, clause);
      facts.insert(facts.end(), grounds.absent.begin(), grounds.absent.end());
    }
  }
}

}  // namespace fenceline::solve
