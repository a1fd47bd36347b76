// The least fix, by implicit hitting sets. A stronger program has fewer executions, so a counterexample to
// one candidate is one to every weaker candidate too. A candidate that fails is therefore made stronger for
// as long as its counterexample remains, which needs only cheap checks of the executions that read the same
// values. Any fix must then have something that this strongest failing candidate lacks. The cheapest
// candidate that meets all such demands is tried next, so the first one with no finding is a cheapest fix. A
// finding that even the strongest of all candidates has is set aside, and the search goes on for the others.
// In a real program it ends the search: all that follows such a fault is likely to be its effect. But a
// kernel first gets another search, with new barriers among the changes.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "fix/diagnose.hpp"
#include "fix/fix.hpp"
#include "fix/hitting_set.hpp"
#include "fix/trials.hpp"
#include "fix/webgpu.hpp"

namespace fenceline::fixes {
namespace {

/// Makes a candidate as strong as it can be without losing its counterexample.
class Growth {
 public:
  Growth(Trials& trials, Candidate candidate, const Trial& counterexample)
      : trials_(trials),
        points_(trials.points()),
        candidate_(std::move(candidate)),
        first_(counterexample),
        latest_(counterexample) {}

  /// A candidate that has the counterexample, but would lose it if any edit point were stronger.
  Candidate grow() {
    std::vector<std::size_t> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!raise_together(all)) raise_in_halves(all);
    for (const std::size_t point : decisive_) raise_by_steps(point);
    return candidate_;
  }

  /// The counterexample as it is in the grown candidate.
  [[nodiscard]] const Trial& counterexample() const { return latest_; }

 private:
  bool adopt_if_it_fails(Candidate candidate) {
    if (candidate == candidate_) return true;
    Trial trial = trials_.replay(candidate, first_);
    if (!trial.failed) return false;
    latest_ = std::move(trial);
    candidate_ = std::move(candidate);
    return true;
  }

  /// Gives all of these their strongest alternatives, unless that loses the counterexample.
  bool raise_together(std::span<const std::size_t> points) {
    Candidate raised = candidate_;
    for (const std::size_t point : points) raised[point] = points_[point].alternatives.size() - 1;
    return adopt_if_it_fails(std::move(raised));
  }

  /// For edit points that cannot all be raised. Most do not matter to one counterexample, so a binary search
  /// finds those that do.
  void raise_in_halves(std::span<const std::size_t> points) {
    if (points.size() == 1) return decisive_.push_back(points.front());
    const std::span<const std::size_t> first = points.first(points.size() / 2);
    const std::span<const std::size_t> second = points.subspan(first.size());
    // If the first half can be raised, the second is known not to be, and needs no trial.
    if (raise_together(first)) return raise_in_halves(second);
    raise_in_halves(first);
    if (!raise_together(second)) raise_in_halves(second);
  }

  void raise_by_steps(std::size_t index) {
    const EditPoint& point = points_[index];
    std::vector<Features> too_strong = {point.alternatives.back().features};
    const auto try_step = [&](std::size_t step) {
      const Features features = point.alternatives[step].features;
      if (std::ranges::any_of(too_strong, [&](Features other) { return includes(features, other); }))
        return false;
      Candidate raised = candidate_;
      raised[index] = step;
      if (adopt_if_it_fails(std::move(raised))) return true;
      too_strong.push_back(features);
      return false;
    };
    while (std::ranges::any_of(point.steps_from(candidate_[index]), try_step)) {
    }
  }

  Trials& trials_;
  const std::vector<EditPoint>& points_;
  Candidate candidate_;
  const Trial& first_;
  Trial latest_;
  /// The edit points whose strongest alternative loses the counterexample.
  std::vector<std::size_t> decisive_;
};

class Strengthening {
 public:
  explicit Strengthening(Trials& trials) : trials_(trials) {}

  Fix run() {
    std::optional<Fix> fix;
    const std::optional<Interrupted> interrupted = interruption_of([&] {
      while (!fix) fix = search();
    });
    if (fix) return std::move(*fix);
    return with_leftovers(trials_.conclude(Fix::Status::Unknown, trials_.no_changes(),
                                           {"No fix was found, since " + interrupted.value().reason + '.'}));
  }

 private:
  /// A finding that no change mends.
  struct Leftover {
    Trial counterexample;
    std::string cause;
  };

  /// Gives nothing if it has set a finding aside. The search must then start again, without that finding's
  /// demands.
  std::optional<Fix> search() {
    HittingSet demands(trials_.points(), trials_.deadline());
    while (true) {
      const Candidate candidate = demands.cheapest();
      const Trial trial = trials_.run(candidate);
      if (!trial.failed) return conclude(candidate, trial);
      Growth growth(trials_, candidate, trial);
      const Candidate grown = growth.grow();
      if (grown == trials_.strongest()) {
        if (trials_.patcher() != nullptr && !trial.fails_on(QuestionKind::DeadlockProne))
          return admit_barriers() ? std::nullopt : std::optional(refuse(growth.counterexample()));
        set_aside(growth.counterexample());
        return std::nullopt;
      }
      demands.exclude(grown);
    }
  }

  /// A barrier that only some threads reach is a fault of its own. Once those are withdrawn, the rest only
  /// take executions away, as fences do. False if there is nothing new to try.
  bool admit_barriers() {
    Patcher& patcher = *trials_.patcher();
    if (!patcher.offer_barriers()) return false;
    while (true) {
      const Trial trial = trials_.run(trials_.strongest());
      const bool may_diverge =
          trial.fails_on(QuestionKind::Hang) || trial.fails_on(QuestionKind::AssertFails);
      if (!may_diverge || !patcher.withdraw_barrier(*finding_on(trial.result, trial.question()))) return true;
    }
  }

  Fix refuse(const Trial& counterexample) {
    std::vector<std::string> reasons = {
        fmt::format("With every {}, there is still {}.",
                    trials_.program().gpu
                        ? "order and scope at its strongest, and fences and barriers wherever they can stand"
                        : "order at its strongest",
                    describe_failure(counterexample))};
    if (trials_.target() == FixTarget::WebGpu) {
      reasons = {fmt::format("With workgroup barriers wherever they can stand, there is still {}.",
                             describe_failure(counterexample))};
    }
    append_details(counterexample, reasons);
    if (trials_.target() == FixTarget::Own || counterexample.fails_on(QuestionKind::Hang))
      reasons.push_back(diagnose(trials_, trials_.strongest(), counterexample).cause);
    const bool needs_order = counterexample.fails_on(QuestionKind::Race) ||
                             counterexample.fails_on(QuestionKind::MemoryError) ||
                             !counterexample.replay.is_interleaving;
    if (needs_order) append_fixed_places(trials_, reasons);
    Fix fix = trials_.conclude(Fix::Status::Impossible, trials_.no_changes(), std::move(reasons));
    fix.left = {counterexample.question()};
    return fix;
  }

  void set_aside(Trial counterexample) {
    Diagnosis diagnosis = diagnose(trials_, trials_.strongest(), counterexample);
    if (diagnosis.ends_with) {
      // Go on with the better hardware, where a missing order may cause another hang that can be mended.
      trials_.assume_progress(*diagnosis.ends_with);
    } else if (!trials_.excuse(counterexample)) {
      trials_.stop_asking(counterexample.question());
      // Threads that deadlock as they are gain nothing from a fence against reordering.
      if (counterexample.fails_on(QuestionKind::Hang) && trials_.handshakes() == Handshakes::AreTolerated)
        trials_.stop_asking(name_of(QuestionKind::DeadlockProne));
    }
    const bool is_race = counterexample.fails_on(QuestionKind::Race);
    if (is_race) racing_.merge(counterexample.variables());
    // Of the races that have one cause, only the first is reported.
    const auto is_alike = [&](const Leftover& other) { return other.cause == diagnosis.cause; };
    if (is_race && std::ranges::any_of(leftovers_, is_alike)) return;
    leftovers_.push_back({std::move(counterexample), std::move(diagnosis.cause)});
  }

  Fix conclude(const Candidate& candidate, const Trial& trial) {
    const bool changed = candidate != trials_.no_changes();
    std::vector<std::string> reasons;
    if (!trial.is_correct()) {
      reasons.emplace_back(
          changed ? "These changes remove the findings that they can, but the result is not proved correct."
                  : "Nothing was found that a change could mend, but the test is not proved correct.");
      append_details(trial, reasons);
    } else if (leftovers_.empty()) {
      if (!changed && !trial.has_handshake && !trial.has_library_reordering)
        reasons.emplace_back("The test has no finding, so there is nothing to fix.");
      // The notes say if the launch is only a default one.
      if (!changed && trials_.program().gpu) append_details(trial, reasons);
      if (trials_.program().condition.quantifier == Quantifier::Exists)
        reasons.emplace_back(
            "`exists` is a question, not a claim: write `~exists` to have its outcome ruled out.");
    }
    if (!leftovers_.empty()) append_fixed_places(trials_, reasons);
    if (trial.has_library_reordering)
      reasons.emplace_back(
          "Left as it is: a reordering of a library's lock calls, which is safe in practice.");
    if (trial.has_handshake) {
      reasons.push_back(fmt::format(
          "Left as it is: a handshake that relies on stores becoming visible. To have that ordered too, at "
          "the cost of seq_cst, run fix with --ask {}.",
          name_of(QuestionKind::DeadlockProne)));
    }
    using enum Fix::Status;
    const Fix::Status status = !leftovers_.empty()   ? (changed ? Partial : Impossible)
                               : !trial.is_correct() ? Unknown
                                                     : (changed ? Changed : Unchanged);
    add_hardware_advice();
    Fix fix = with_leftovers(trials_.conclude(status, candidate, std::move(reasons)));
    if (trial.has_handshake) fix.left.push_back(name_of(QuestionKind::DeadlockProne));
    return fix;
  }

  /// A trial stops at its first finding. Only a whole check can say which hardware that needs.
  void add_hardware_advice() {
    if (!trials_.program().traits.has_workgroups) return;
    for (Leftover& leftover : leftovers_) {
      const std::string& question = leftover.counterexample.question();
      // Of several races or assertions, that check would find the same one each time.
      const auto is_alike = [&](const Leftover& other) { return other.counterexample.failed == question; };
      if (kind_of(question) != QuestionKind::Hang && std::ranges::count_if(leftovers_, is_alike) > 1)
        continue;
      Result whole = trials_.report_on(trials_.strongest(), question);
      if (!whole.findings.empty()) leftover.counterexample.result = std::move(whole);
    }
  }

  [[nodiscard]] Fix with_leftovers(Fix fix) const {
    std::vector<std::string> reasons;
    for (const auto& [counterexample, cause] : leftovers_) {
      const std::string_view opening =
          reasons.empty()
              ? "With every order and scope at its strongest and a fence at every step, there is still"
              : "There is also";
      reasons.push_back(fmt::format("{} {}.", opening, describe_failure(counterexample)));
      append_details(counterexample, reasons);
      if (std::ranges::count(reasons, cause) == 0) reasons.push_back(cause);
      if (std::ranges::count(fix.left, counterexample.question()) == 0)
        fix.left.push_back(counterexample.question());
    }
    if (racing_.size() > 1) reasons.push_back(fmt::format("Races are left on {}.", fmt::join(racing_, ", ")));
    fix.reasons.insert(fix.reasons.begin(), reasons.begin(), reasons.end());
    return fix;
  }

  Trials& trials_;
  std::vector<Leftover> leftovers_;
  /// The variables of the races that have been set aside.
  std::set<std::string> racing_;
};

}  // namespace

Fix strengthen(const Program& program, const cat::Model& model, const Options& options) {
  Trials trials(program, model, options, Direction::Stronger);
  // Only seq_cst orders a handshake, so one is mended only if the user names its question.
  if (std::ranges::count(options.ask, name_of(QuestionKind::DeadlockProne)) == 0)
    trials.tolerate_handshakes();
  return Strengthening(trials).run();
}

Fix strengthen_for_webgpu(const Program& program, const cat::Model& model, const Options& options) {
  if (program.traits.vocabulary != Vocabulary::Vulkan || model.vocabulary != Vocabulary::Vulkan) {
    throw Error(
        "a fix for WebGPU needs a GLSL or Vulkan test, or a shader, and a Vulkan model: "
        "'fenceline translate --to vulkan' makes such a test",
        {program.source->name()});
  }
  // A barrier that some thread misses would make any claim hold.
  Options asked = options;
  const std::string hang = name_of(QuestionKind::Hang);
  if (!asked.ask.empty() && std::ranges::count(asked.ask, hang) == 0) asked.ask.push_back(hang);
  Trials trials(program, model, asked, Direction::Stronger, FixTarget::WebGpu);
  trials.tolerate_handshakes();
  if (std::vector<std::string> reasons = beyond_wgsl(program); !reasons.empty()) {
    reasons.emplace_back(
        "WGSL cannot say that. Make each atomic relaxed, take out the rest, and run fix again.");
    return trials.conclude(Fix::Status::Impossible, trials.no_changes(), std::move(reasons));
  }
  Fix fix = program.is_real() ? Strengthening(trials).run() : place_barriers(trials);
  if (fix.status == Fix::Status::Impossible && fix.left != std::vector{hang}) {
    fix.reasons.emplace_back(
        "What WGSL can say is not enough. Its atomics are relaxed, and a barrier orders only the threads of "
        "one workgroup, which must all reach it. Between workgroups, pass data inside one atomic or in a "
        "later dispatch.");
  } else if (!fix.changes.empty()) {
    fix.reasons.emplace_back(
        "In WGSL, a barrier for shared memory is `workgroupBarrier()`, and one for buffers is "
        "`storageBarrier()`. Its plain accesses are already coherent within a workgroup.");
  }
  return fix;
}

}  // namespace fenceline::fixes
