// The least fix, by implicit hitting sets. Turning a knob up only removes executions, so a finding that
// survives some choice survives every weaker one. Each counterexample is therefore grown: knobs are turned up
// for as long as it survives, which needs only a cheap check of the executions that read the same values. Any
// fix must then have something that the grown choice lacks. The cheapest choice that meets all such demands
// is tried next, so the first one with no finding is a cheapest fix.

#include <algorithm>
#include <numeric>
#include <span>

#include "check/fix/fix.hpp"
#include "check/fix/hitting_set.hpp"
#include "check/fix/trials.hpp"

namespace fenceline::repair {
namespace {

class Growth {
 public:
  Growth(Trials& trials, Choice choice, const Trial& counterexample)
      : trials_(trials),
        knobs_(trials.knobs()),
        choice_(std::move(choice)),
        counterexample_(counterexample) {}

  /// A choice that the counterexample survives, but not with any knob turned further.
  Choice grow() {
    std::vector<std::size_t> all(knobs_.size());
    std::iota(all.begin(), all.end(), 0);
    raise_fully(all, false);
    for (const std::size_t knob : decisive_) raise_by_steps(knob);
    return choice_;
  }

 private:
  bool adopt_if_survives(Choice choice) {
    if (choice != choice_ && trials_.replay(choice, counterexample_).failed.empty()) return false;
    choice_ = std::move(choice);
    return true;
  }

  /// Most knobs do not matter to one counterexample, so they are tried in halves. True if all were raised.
  bool raise_fully(std::span<const std::size_t> knobs, bool known_to_kill) {
    Choice raised = choice_;
    for (const std::size_t knob : knobs) raised[knob] = knobs_[knob].positions.size() - 1;
    if (!known_to_kill && adopt_if_survives(std::move(raised))) return true;
    if (knobs.size() == 1) {
      decisive_.push_back(knobs.front());
    } else {
      const std::size_t half = knobs.size() / 2;
      const bool first_half_harmless = raise_fully(knobs.first(half), false);
      raise_fully(knobs.subspan(half), first_half_harmless);
    }
    return false;
  }

  void raise_by_steps(std::size_t index) {
    const Knob& knob = knobs_[index];
    std::vector<Features> killing = {knob.positions.back().features};
    const auto try_step = [&](std::size_t step) {
      const Features features = knob.positions[step].features;
      if (std::ranges::any_of(killing, [&](Features other) { return includes(features, other); }))
        return false;
      Choice raised = choice_;
      raised[index] = step;
      if (adopt_if_survives(std::move(raised))) return true;
      killing.push_back(features);
      return false;
    };
    while (std::ranges::any_of(knob.steps_from(choice_[index]), try_step)) {
    }
  }

  Trials& trials_;
  const std::vector<Knob>& knobs_;
  Choice choice_;
  const Trial& counterexample_;
  /// The knobs that end the counterexample when they are turned all the way.
  std::vector<std::size_t> decisive_;
};

Fix conclude_without_finding(const Trials& trials, const Choice& choice, const Trial& trial) {
  const bool changed = choice != trials.as_typed();
  std::vector<std::string> reasons;
  if (!trial.correct()) {
    reasons.emplace_back(
        changed ? "These changes remove every finding that was met, but the result is not proved correct."
                : "Nothing wrong was found, but the test is not proved correct.");
    append_details(trial, reasons);
    return trials.conclude(Fix::Status::Unknown, choice, std::move(reasons));
  }
  if (!changed) reasons.emplace_back("The test has no finding, so there is nothing to fix.");
  if (trials.program().condition.quantifier == Quantifier::Exists)
    reasons.emplace_back(
        "`exists` is a question, not a claim: write `~exists` to have its outcome ruled out.");
  return trials.conclude(changed ? Fix::Status::Changed : Fix::Status::Unchanged, choice, std::move(reasons));
}

Fix search(Trials& trials) {
  Choice strongest;
  for (const Knob& knob : trials.knobs()) strongest.push_back(knob.positions.size() - 1);
  HittingSet demands(trials.knobs(), trials.deadline());
  while (true) {
    const Choice choice = demands.cheapest();
    const Trial trial = trials.run(choice);
    if (trial.failed.empty()) return conclude_without_finding(trials, choice, trial);
    const Choice grown = Growth(trials, choice, trial).grow();
    if (grown == strongest) {
      const Trial survivor = choice == strongest ? trial : trials.replay(strongest, trial);
      return trials.conclude(Fix::Status::Impossible, trials.as_typed(),
                             diagnose(trials, strongest, survivor));
    }
    demands.exclude(grown);
  }
}

}  // namespace

Fix strengthen(const Program& program, const cat::Model& model, const Options& options) {
  Trials trials(program, model, options, Direction::Stronger);
  try {
    return search(trials);
  } catch (const Interrupted&) {
    return trials.conclude(Fix::Status::Unknown, trials.as_typed(),
                           {"The search ran out of time, or was cancelled, before it found a fix."});
  }
}

}  // namespace fenceline::repair
