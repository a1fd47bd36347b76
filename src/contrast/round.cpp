#include "contrast/round.hpp"

#include <fmt/format.h>

#include <utility>

namespace fenceline::contrasting {
namespace {

Space::Dependencies dependencies_of(const std::array<Model, 2>& models) {
  const auto uses = [&](Base base) {
    return models[0].compiled().uses(base) || models[1].compiled().uses(base);
  };
  return {uses(Base::Data) || uses(Base::RealDependency), uses(Base::Control) || uses(Base::RealDependency)};
}

}  // namespace

Round::Round(const std::array<Model, 2>& models, const Dialect& dialect, int size, const Deadline& deadline)
    : solver_(context_, z3::solver::simple()),
      space_(solver_, dialect, size, dependencies_of(models)),
      deadline_(deadline) {
  // All is Boolean, so tracking which parts matter only costs time.
  solver_.set("relevancy", 0U);
  for (const Model& model : models) {
    const cat::Model& compiled = model.compiled();
    judgements_.push_back({judge(compiled, space_, FenceOrder::Chosen, solver_, deadline)});
    for (const FenceOrder order : {FenceOrder::Forwards, FenceOrder::Backwards}) {
      if (compiled.uses(Base::FenceOrder))
        judgements_.back().push_back(judge(compiled, space_, order, solver_, deadline));
    }
  }
}

void Round::aim_at(Aim aim, bool has_total_coherence) {
  if (std::exchange(has_aim_, true)) solver_.pop();
  watcher_.during([&] { solver_.push(); }, deadline_);
  if (has_total_coherence) solver_.add(space_.orders_all_writes());
  const Judgement& own = judgements_[aim.weaker].front();
  solver_.add(own.is_consistent && (aim.is_race ? own.races : !own.races));
  // An execution that races in the other model's terms, but that it forbids, shows a smaller difference or
  // none.
  const std::vector<Judgement>& others = judgements_[1 - aim.weaker];
  if (aim.is_race) solver_.add(!others.front().races);
  for (const Judgement& other : aim.is_race ? std::vector<Judgement>() : others)
    solver_.add(!other.is_consistent);
}

std::optional<Candidate> Round::next(Space::Style style) {
  const Bit condition = space_.has_style(style);
  z3::expr_vector assumptions(context_);
  assumptions.push_back(context_.bool_const(fmt::format("assumption {}", ++assumptions_).c_str()));
  solver_.add(z3::implies(assumptions[0], condition));
  z3::check_result answer = z3::unknown;
  watcher_.during([&] { answer = solver_.check(assumptions); }, deadline_);
  deadline_.poll();
  if (answer == z3::unknown)
    throw Interrupted{Interrupted::Cause::SolverGaveUp, "Z3 gave up: " + solver_.reason_unknown()};
  return answer == z3::sat ? std::optional(space_.candidate(solver_.get_model())) : std::nullopt;
}

}  // namespace fenceline::contrasting
