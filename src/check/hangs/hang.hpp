#pragma once

#include <tuple>

#include "check/deepening.hpp"
#include "check/hangs/repetition.hpp"

namespace fenceline::checks {

/// What the hardware promises about progress.
struct Promises {
  Scheduler workgroups = Scheduler::Fair;
  Scheduler subgroups = Scheduler::Fair;
  bool lockstep = false;

  friend bool operator==(const Promises&, const Promises&) = default;
};

/// Whether an execution never ends. The solver's unrolling must have the stops that the promises allow.
Term hangs(Solver& solver, const Promises& promises, Aim aim = Aim::Witness);

/// Decides `hang` under any promises, starting from how deep the loops of `basis` had to be unrolled.
class HangSearch {
 public:
  using Report = std::function<void(Solver&, const Execution&)>;

  HangSearch(const Context& context, Deepening& basis) : context_(context), basis_(basis) {}

  /// `report` receives the hang, if there is one.
  Verdict decide(const Promises& promises, const Report& report = {});
  /// Why the last verdict was unknown.
  [[nodiscard]] const std::string& why_unknown() const { return why_unknown_; }
  /// Which promises a GPU test needs, given the verdict under those that were asked about.
  void survey(const Promises& asked, Verdict verdict, ProgressNeeds& needs);

 private:
  graph::Unrolling unrolling_for(const Promises& promises, int wakeups);
  Deepening& deepening_for(const Promises& promises, int wakeups);
  Verdict search(Deepening& deepening, const Promises& promises, const Report& report);
  Verdict unknown(std::string why);

  const Context& context_;
  Deepening& basis_;
  /// By whether they have preemption and lockstep, and by their wake-ups.
  std::map<std::tuple<bool, bool, int>, Deepening> deepenings_;
  std::string why_unknown_;
};

}  // namespace fenceline::checks
