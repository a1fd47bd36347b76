#include "contrast/candidate.hpp"

#include <algorithm>

namespace fenceline::contrasting {

int Candidate::distance(std::size_t first, std::size_t second) const {
  int most = 0;
  for (std::size_t index = std::min(first, second) + 1; index <= std::max(first, second); ++index)
    most = std::max(most, steps[index].distance);
  return most;
}

Candidate Candidate::guarded(const Dialect& dialect) const {
  Candidate more = *this;
  for (std::size_t index = 0; index + 1 < steps.size(); ++index) {
    const Step& step = steps[index];
    more.steps[index].guards |= dialect.kinds[step.kind].reads() && step.source &&
                                distance(index, *step.source) > 0 && steps[index + 1].distance == 0;
  }
  return more;
}

std::vector<Candidate> Candidate::weakenings(const Dialect& dialect, bool changes_scopes) const {
  std::vector<Candidate> all;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    const Kind& own = dialect.kinds[step.kind];
    const auto change = [&]() -> Step& { return all.emplace_back(*this).steps[index]; };
    if (step.data) change().data.reset();
    if (step.guards) change().guards = false;
    if (changes_scopes && step.distance > 0 && step.distance <= std::ssize(dialect.levels))
      ++change().distance;
    const bool is_read = std::ranges::count(steps, std::optional(index), &Step::source) > 0;
    const bool is_used = step.guards || std::ranges::count(steps, std::optional(index), &Step::data) > 0;
    for (std::size_t kind = 0; kind < dialect.kinds.size(); ++kind) {
      const Kind& weaker = dialect.kinds[kind];
      if (kind == step.kind || !own.is_at_least(weaker) || (is_read && !weaker.writes()) ||
          (is_used && !weaker.reads()) ||
          (!changes_scopes && (weaker.mode.scope != own.mode.scope || weaker.is_plain() != own.is_plain())))
        continue;
      Step& changed = change();
      changed.kind = kind;
      if (!weaker.reads()) changed.source.reset();
    }
  }
  return all;
}

}  // namespace fenceline::contrasting
