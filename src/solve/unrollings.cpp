#include "solve/unrollings.hpp"

#include "solve/goals/goals.hpp"
#include "solve/loops/idle.hpp"

namespace fenceline::solve {

const graph::Unrolling& Unrollings::deepest_plain() {
  if (!deepest_) {
    plain_.run();
    deepest_ = plain_.unrolling();
  }
  return *deepest_;
}

Unrollings::Standing Unrollings::standing() {
  if (!plain_.is_complete()) return Standing::Incomplete;
  if (!standing_) {
    const bool overwrites = context_.find(plain_.solver(), overwrites_when_idle(plain_.solver())).has_value();
    standing_ = overwrites ? Standing::LosesWriteBacks : Standing::Complete;
  }
  return *standing_;
}

Deepening& Unrollings::best() {
  if (standing() != Standing::LosesWriteBacks) return plain_;
  if (!with_write_backs_)
    with_write_backs_.emplace(plain_,
                              going_on_after_idle(plain_.unrolling(), idle_loops(plain_.solver().graph())));
  return *with_write_backs_;
}

HangSearch& Unrollings::hang_search() {
  // While the loops are not covered, the next inquiry may take them deeper.
  if (!hang_search_ || standing() == Standing::Incomplete) hang_search_.emplace(context_, best());
  return *hang_search_;
}

}  // namespace fenceline::solve
