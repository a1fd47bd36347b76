// Z3 knows the candidate executions but not the model. Each candidate that it offers is evaluated, and one
// that breaks an axiom or misses the goal is ruled out by lemmas that hold in every consistent execution.
// There are finitely many candidates, so this ends with a witness or with a proof that there is none.

#include "solve/z3/engine.hpp"

#include "solve/z3/lemmas.hpp"

namespace fenceline::solve {

using graph::Term;

bool Z3Engine::accept(Term goal, std::span<const Term> goal_cone, graph::Solution& candidate) {
  const graph::EventGraph& graph = problem_.graph();
  const bool is_consistent = problem_.is_consistent(candidate);
  std::vector<std::pair<Term, cat::Fact>> atoms;
  for (const Term term : goal_cone) {
    const graph::TermNode& node = graph.terms[term];
    if (node.kind == graph::TermNode::Kind::Related) {
      const cat::Fact fact{cat::NodeId(node.relation()), node.from(), node.to()};
      candidate.values[term] =
          static_cast<Value>(problem_.evaluator().value(fact.node).has(fact.from, fact.to));
      if (problem_.model().nodes[fact.node].has_left()) atoms.emplace_back(term, fact);
    } else if (node.kind != graph::TermNode::Kind::Variable) {
      candidate.values[term] = evaluate(graph, term, candidate.values);
    }
  }
  if (is_consistent && candidate.is_true(goal)) return true;
  constexpr std::size_t rounds_of_an_easy_search = 1;
  if (++refuted_ > rounds_of_an_easy_search && problem_.optimise()) copies_.enable();

  // Each `Related` term of the goal that Z3 got wrong needs a lemma. A limited number of those that it got
  // right get one too, since each may save a later round.
  std::size_t extra_lemmas = 64;
  encoding_.learn_decisions();
  Lemmas lemmas(problem_, copies_, candidate);
  lemmas.refute();
  for (std::size_t i = 0; i < atoms.size() && !candidate.is_true(goal); ++i) {
    const auto& [term, fact] = atoms[i];
    const bool is_wrong = encoding_.sat().is_true(encoding_.holds(fact)) != candidate.is_true(term);
    const std::size_t clauses = encoding_.sat().clauses();
    if (is_wrong || extra_lemmas > 0) lemmas.justify(fact);
    if (extra_lemmas > 0 && encoding_.sat().clauses() > clauses) --extra_lemmas;
  }
  return false;
}

// Lemmas come only from candidates. A goal can run out of candidates while basic lemmas are still missing,
// and to prove that without them can take exponentially long. A run to the end of every thread is an easy
// goal, whose candidates supply them.
void Z3Engine::learn_from_an_easy_goal(std::span<const Term> cone) {
  constexpr int most_rounds = 32;
  Sat& sat = encoding_.sat();
  const Literal asked = sat.fresh();
  sat.require({!asked, encoding_.formulas().of(problem_.graph().complete())});
  graph::Solution candidate;
  for (int round = 0; round < most_rounds && sat.solve_if_easy(asked).value_or(false); ++round) {
    if (encoding_.extract(cone, candidate) && accept(graph::always, {}, candidate)) break;
  }
  sat.require({!asked});
}

bool Z3Engine::solve(Literal asked, std::span<const Term> cone) {
  if (!has_been_hard_) {
    if (const std::optional<bool> answer = encoding_.sat().solve_if_easy(asked)) return *answer;
    has_been_hard_ = true;
    encoding_.close_medium_groups();
    learn_from_an_easy_goal(cone);
  }
  return encoding_.sat().solve(asked);
}

bool Z3Engine::search(const Request& request, const Visitor& visit, std::vector<Term>& excluded) {
  Sat& sat = encoding_.sat();
  Formulas& formulas = encoding_.formulas();
  const std::vector<Term> cone = problem_.cone(request);
  const std::vector<Term> goal_cone = problem_.graph().terms.cone({&request.goal, 1});
  const Literals identifying = request.observed ? Literals() : encoding_.identifying();
  const Literal asked = sat.fresh();
  for (const Term part : problem_.graph().terms.conjuncts(request.goal))
    sat.require({!asked, formulas.of(part)});

  graph::Solution candidate;
  bool wanted = true;
  while (wanted) {
    for (const Term term : std::exchange(excluded, {})) sat.require({!asked, !formulas.of(term)});
    if (!solve(asked, cone)) break;
    const std::size_t clauses = sat.clauses();
    if (encoding_.extract(cone, candidate) && accept(request.goal, goal_cone, candidate)) {
      wanted = visit(candidate);
      if (!wanted || !excluded.empty()) continue;
      Literals differs = {!asked};
      for (const Literal literal : identifying) differs.push_back(sat.is_true(literal) ? !literal : literal);
      for (const Term term : request.observed.value_or(std::vector<Term>()))
        differs.push_back(!formulas.is(term, candidate.values[term]));
      sat.require(std::move(differs));
    }
    if (sat.clauses() == clauses) throw InternalError("Z3 offers an execution that has been ruled out");
  }
  sat.require({!asked});
  return wanted;
}

}  // namespace fenceline::solve
