#pragma once

#include <map>
#include <set>

#include "solve/hangs/repetition.hpp"
#include "solve/loops/deepening.hpp"

namespace fenceline::solve {

using questions::Promises;

/// The goal that an execution never ends. The solver's unrolling must have the extra fates that the promises
/// allow.
Term hangs(Solver& solver, const Promises& promises, Aim aim = Aim::Witness);

/// Decides `hang` under any promises, starting from how deep the loops of `original` had to be unrolled.
class HangSearch {
 public:
  using Report = std::function<void(const Execution&)>;

  HangSearch(const Context& context, Deepening& original) : context_(context), original_(original) {}

  /// `report` receives the hang, if there is one.
  Verdict decide(const Promises& promises, const Report& report);
  /// Why the last verdict was unknown.
  [[nodiscard]] const std::string& why_unknown() const { return why_unknown_; }

 private:
  graph::Unrolling unrolling_for(const Promises& promises, int wakeups);
  Deepening& deepening_for(const Promises& promises, int wakeups);
  Verdict search(Deepening& deepening, const Promises& promises, const Report& report);
  Verdict unknown(std::string why);

  const Context& context_;
  Deepening& original_;
  /// The variations of `original_`, by their extra fates and their number of wake-ups.
  std::map<std::pair<std::set<Fate>, int>, Deepening> deepenings_;
  std::string why_unknown_;
};

}  // namespace fenceline::solve
