#include "solve/engine.hpp"

#include "solve/answering.hpp"
#include "solve/goals/goals.hpp"

namespace fenceline::solve {
namespace {

class UnrollingEngine final : public questions::Engine {
 public:
  UnrollingEngine(const questions::Task& task, Workspace& workspace) : context_{task, workspace} {}

  void answer(questions::Inquiry& inquiry) override { answer_inquiry(context_, unrollings_, inquiry); }

  questions::Coverage coverage() override {
    return {unrollings_.standing() == Unrollings::Standing::Complete,
            unrollings_.plain().solver().graph().has_stop(Fate::Idle)};
  }

  bool each_execution(const questions::Ends& ending, const Visitor& visit) override {
    Deepening deepening(context_, graph::Dependencies::Tracked);
    deepening.run();
    Solver& solver = deepening.solver();
    refuse_unsupported(context_, solver);
    const bool visited_all =
        solver.each(context_.narrowed(solver, goal_of(solver, ending)),
                    [&](const Solution& solution) { return visit(solver.execution_of(solution)); });
    return visited_all && deepening.is_complete() && !deepening.leaves_out_repeats() &&
           !solver.find(overwrites_when_idle(solver));
  }

  bool each_candidate(const questions::Ends& ending, const cat::Check& broken, const cat::Model& weaker,
                      const CandidateVisitor& visit) override {
    Solver solver(context_.lowered, unrollings_.deepest_plain(), weaker, context_.options, context_.deadline,
                  context_.workspace);
    graph::Terms& terms = solver.terms();
    const Term some = has_pair(solver, broken.node);
    Term goal = terms.both(goal_of(solver, ending), broken.when_empty ? some : terms.negation(some));
    while (const std::optional<Solution> candidate = context_.find(solver, goal)) {
      const std::optional<cat::Grounds> grounds = visit(solver.execution_of(*candidate));
      if (!grounds) return false;
      std::vector<Term> parts;
      for (const cat::Fact& fact : grounds->present) parts.push_back(solver.related(fact));
      for (const cat::Fact& fact : grounds->absent) parts.push_back(terms.negation(solver.related(fact)));
      goal = terms.both(goal, terms.negation(terms.all(std::move(parts))));
    }
    return true;
  }

 private:
  Context context_;
  Unrollings unrollings_{context_};
};

}  // namespace

std::unique_ptr<questions::Engine> make_unrolling_engine(const questions::Task& task, Workspace& workspace) {
  return std::make_unique<UnrollingEngine>(task, workspace);
}

}  // namespace fenceline::solve
