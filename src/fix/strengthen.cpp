// The least fix, by implicit hitting sets. Turning a knob up only removes executions, so a finding that
// survives some choice survives every weaker one. Each counterexample is therefore grown: knobs are turned up
// for as long as it survives, which needs only a cheap check of the executions that read the same values. Any
// fix must then have something that the grown choice lacks. The cheapest choice that meets all such demands
// is tried next, so the first one with no finding is a cheapest fix. A finding that survives the strongest
// choice is set aside, and the search goes on for the others.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "fix/fix.hpp"
#include "fix/hitting_set.hpp"
#include "fix/trials.hpp"

namespace fenceline::repair {
namespace {

class Growth {
 public:
  Growth(Trials& trials, Choice choice, const Trial& counterexample)
      : trials_(trials),
        knobs_(trials.knobs()),
        choice_(std::move(choice)),
        counterexample_(counterexample),
        survivor_(counterexample) {}

  /// A choice that the counterexample survives, but not with any knob turned further.
  Choice grow() {
    std::vector<std::size_t> all(knobs_.size());
    std::iota(all.begin(), all.end(), 0);
    raise_fully(all, false);
    for (const std::size_t knob : decisive_) raise_by_steps(knob);
    return choice_;
  }

  /// The counterexample as it is under the grown choice.
  [[nodiscard]] const Trial& survivor() const { return survivor_; }

 private:
  bool adopt_if_survives(Choice choice) {
    if (choice == choice_) return true;
    Trial trial = trials_.replay(choice, counterexample_);
    if (trial.failed.empty()) return false;
    survivor_ = std::move(trial);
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
  Trial survivor_;
  /// The knobs that end the counterexample when they are turned all the way.
  std::vector<std::size_t> decisive_;
};

class Search {
 public:
  Search(Trials& trials, bool mends_reorderings) : trials_(trials), mends_reorderings_(mends_reorderings) {
    for (const Knob& knob : trials.knobs()) strongest_.push_back(knob.positions.size() - 1);
    if (!mends_reorderings) trials.tolerate_handshakes();
  }

  Fix run() {
    std::optional<Fix> fix;
    const std::optional<Interrupted> interrupted = interruption_of([&] {
      while (!fix) fix = search();
    });
    if (fix) return std::move(*fix);
    return with_leftovers(trials_.conclude(Fix::Status::Unknown, trials_.as_typed(),
                                           {"No fix was found, since " + interrupted.value().reason + '.'}));
  }

 private:
  /// A finding that no change mends.
  struct Leftover {
    Trial survivor;
    std::string cause;
  };

  /// Gives nothing if it has had to set a finding aside, since what that demanded no longer counts.
  std::optional<Fix> search() {
    HittingSet demands(trials_.knobs(), trials_.deadline());
    while (true) {
      const Choice choice = demands.cheapest();
      const Trial trial = trials_.run(choice);
      if (trial.failed.empty()) return conclude(choice, trial);
      Growth growth(trials_, choice, trial);
      const Choice grown = growth.grow();
      if (grown == strongest_) {
        set_aside(growth.survivor());
        return std::nullopt;
      }
      demands.exclude(grown);
    }
  }

  void set_aside(Trial survivor) {
    Diagnosis diagnosis = diagnose(trials_, strongest_, survivor);
    if (diagnosis.ends_with) {
      // A hang that is left on better hardware too may still be for want of an order.
      trials_.assume_progress(*diagnosis.ends_with);
    } else if (!trials_.excuse(survivor.replay.faults)) {
      trials_.stop_asking(survivor.failed);
      // Threads that deadlock as they are gain nothing from a fence against reordering.
      if (survivor.failed == "hang" && !mends_reorderings_) trials_.stop_asking("deadlock_prone");
    }
    const bool is_race = survivor.failed == "race";
    for (const checks::Fault& fault : survivor.replay.faults) {
      if (is_race && !fault.variable.empty()) racing_.insert(fault.variable);
    }
    // One race stands for all that have its cause.
    const auto is_alike = [&](const Leftover& other) { return other.cause == diagnosis.cause; };
    if (is_race && std::ranges::any_of(leftovers_, is_alike)) return;
    leftovers_.push_back({std::move(survivor), std::move(diagnosis.cause)});
  }

  Fix conclude(const Choice& choice, const Trial& trial) {
    const bool changed = choice != trials_.as_typed();
    std::vector<std::string> reasons;
    if (!trial.correct()) {
      reasons.emplace_back(
          changed ? "These changes remove the findings that they can, but the result is not proved correct."
                  : "Nothing was found that a change could mend, but the test is not proved correct.");
      append_details(trial, reasons);
    } else if (leftovers_.empty()) {
      if (!changed && !trial.has_handshake)
        reasons.emplace_back("The test has no finding, so there is nothing to fix.");
      if (trials_.program().condition.quantifier == Quantifier::Exists)
        reasons.emplace_back(
            "`exists` is a question, not a claim: write `~exists` to have its outcome ruled out.");
    }
    if (trial.has_handshake) {
      reasons.emplace_back(
          "Left as it is: a handshake that relies on stores becoming visible. To have that ordered too, at "
          "the cost of seq_cst, run fix with --ask deadlock_prone.");
    }
    using enum Fix::Status;
    const Fix::Status status = !leftovers_.empty() ? (changed ? Partial : Impossible)
                               : !trial.correct()  ? Unknown
                                                   : (changed ? Changed : Unchanged);
    add_hardware_advice();
    Fix fix = with_leftovers(trials_.conclude(status, choice, std::move(reasons)));
    if (trial.has_handshake) fix.left.emplace_back("deadlock_prone");
    return fix;
  }

  /// A trial stops at its first finding. Only a whole check can say which hardware that needs.
  void add_hardware_advice() {
    const Language language = trials_.program().language;
    if (language == Language::C || language == Language::Cpp) return;
    for (Leftover& leftover : leftovers_) {
      const std::string& question = leftover.survivor.failed;
      // Of several races or assertions, that check would find the same one each time.
      const auto is_alike = [&](const Leftover& other) { return other.survivor.failed == question; };
      if (question != "hang" && std::ranges::count_if(leftovers_, is_alike) > 1) continue;
      Result whole = trials_.report_on(strongest_, {question});
      if (!whole.findings.empty()) leftover.survivor.result = std::move(whole);
    }
  }

  [[nodiscard]] Fix with_leftovers(Fix fix) const {
    std::vector<std::string> reasons;
    for (const auto& [survivor, cause] : leftovers_) {
      const std::string_view opening =
          reasons.empty()
              ? "With every order and scope at its strongest and a fence at every step, there is still"
              : "There is also";
      reasons.push_back(fmt::format("{} {}.", opening, describe_failure(survivor)));
      append_details(survivor, reasons);
      if (std::ranges::count(reasons, cause) == 0) reasons.push_back(cause);
      if (std::ranges::count(fix.left, survivor.failed) == 0) fix.left.push_back(survivor.failed);
    }
    if (racing_.size() > 1) reasons.push_back(fmt::format("Races are left on {}.", fmt::join(racing_, ", ")));
    fix.reasons.insert(fix.reasons.begin(), reasons.begin(), reasons.end());
    return fix;
  }

  Trials& trials_;
  /// The user has asked for `deadlock_prone` by name.
  bool mends_reorderings_;
  Choice strongest_;
  std::vector<Leftover> leftovers_;
  /// The variables of the races that have been set aside.
  std::set<std::string> racing_;
};

}  // namespace

Fix strengthen(const Program& program, const cat::Model& model, const Options& options) {
  Trials trials(program, model, options, Direction::Stronger);
  return Search(trials, std::ranges::count(options.ask, "deadlock_prone") > 0).run();
}

}  // namespace fenceline::repair
