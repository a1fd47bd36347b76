// A broken axiom is traced back to base edges, and their conjunction is ruled out (Haas, Meyer and Ponce de
// León, "CAAT", OOPSLA 2022). Done flatly, that takes a clause for each path through a closure, and a lock
// has exponentially many. So a pair of a closure gets a variable, which each clause extends by one step.
// Every clause is true when each such variable has the pair's real value, so no consistent execution is ever
// lost.

#include "solve/z3/lemmas.hpp"

#include <algorithm>

namespace fenceline::solve {

using cat::Fact;

Lemmas::Lemmas(Problem& problem, Images& images, const graph::Execution& candidate)
    : problem_(problem),
      bounds_(problem.bounds()),
      images_(images),
      candidate_(candidate),
      tracer_(problem.evaluator()) {}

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
      images_.require(clause);
      continue;
    }
    for (std::size_t i = 0; i < facts.size(); i += facts.size() / most_for_an_axiom + 1) {
      Lemma clause;
      add_presence(facts[i], clause);
      images_.require(clause);
    }
  }
}

void Lemmas::justify(const Fact& fact) {
  if (!justified_.insert(fact.key()).second) return;
  const bool holds = problem_.evaluator().value(fact.node).has(fact.from, fact.to);
  Lemma clause = {holds ? Atom::of(fact) : !Atom::of(fact)};
  if (!problem_.model().nodes[fact.node].has_left() || is_sure(fact)) return;
  if (holds) {
    add_grounds(fact, clause);
  } else {
    add_absence({fact}, clause);
  }
  images_.require(clause);
}

void Lemmas::add_presence(const Fact& fact, Lemma& clause) {
  const cat::Node& node = problem_.model().nodes[fact.node];
  if (is_sure(fact)) {
    clause.insert(clause.end(), {!Atom::runs(fact.from), !Atom::runs(fact.to)});
  } else if (node.kind == cat::Node::Kind::Base) {
    clause.push_back(!Atom::of(fact));
  } else if (node.kind == cat::Node::Kind::Recursive) {
    justify(fact);
    clause.push_back(!Atom::of(fact));
  } else {
    add_grounds(fact, clause);
  }
}

void Lemmas::add_grounds(const Fact& fact, Lemma& clause) {
  problem_.deadline().poll();
  cat::Tracer::Grounds grounds = tracer_.why(fact);
  const cat::Node& node = problem_.model().nodes[fact.node];
  if (node.kind == cat::Node::Kind::Closure && !node.in_group())
    return add_path(fact, grounds.present, clause);
  for (const Fact& premise : grounds.present) add_presence(premise, clause);
  add_absence(std::move(grounds.absent), clause);
}

void Lemmas::add_path(const Fact& fact, const std::vector<Fact>& steps, Lemma& clause) {
  constexpr std::ptrdiff_t longest_flat_path = 2;
  const auto is_open = [&](const Fact& step) { return !is_sure(step); };
  if (std::ranges::count_if(steps, is_open) <= longest_flat_path) {
    for (const Fact& step : steps) add_presence(step, clause);
    return;
  }
  // The variables start at the first open step, so that paths which differ only before it share them.
  const auto first = std::ranges::find_if(steps, is_open);
  Lemma pending;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    add_presence(*step, step < first ? clause : pending);
    if (step <= first || !is_open(*step)) continue;
    const Atom so_far = Atom::of({fact.node, first->from, step->to});
    pending.push_back(so_far);
    images_.require(std::exchange(pending, {!so_far}));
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
    if (seen.size() % 1024 == 0) problem_.deadline().poll();
    if (!candidate_.runs(fact.from) || !candidate_.runs(fact.to)) {
      clause.push_back(Atom::runs(candidate_.runs(fact.from) ? fact.to : fact.from));
    } else if (!problem_.model().nodes[fact.node].has_left()) {
      clause.push_back(Atom::of(fact));
    } else {
      const cat::Tracer::Grounds grounds = tracer_.why_not(fact);
      for (const Fact& obstacle : grounds.present) add_presence(obstacle, clause);
      facts.insert(facts.end(), grounds.absent.begin(), grounds.absent.end());
    }
  }
}

}  // namespace fenceline::solve
