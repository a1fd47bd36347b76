// Weakening, one knob after another. A step that is unsafe stays unsafe when other knobs are turned down, so
// one pass leaves no single step that is safe.

#include <algorithm>
#include <numeric>

#include "fix/fix.hpp"
#include "fix/trials.hpp"

namespace fenceline::repair {
namespace {

class Descent {
 public:
  explicit Descent(Trials& trials) : trials_(trials), choice_(trials.as_typed()) {}

  Fix run() {
    std::optional<Fix> refusal;
    const std::optional<Interrupted> interrupted = interruption_of([&] {
      refusal = check_start();
      if (refusal) return;
      for (const std::size_t knob : costliest_first()) lower(knob);
    });
    if (refusal) return std::move(*refusal);
    if (interrupted) {
      return trials_.conclude(
          Fix::Status::Unknown, choice_,
          {"The search stopped early, since " + interrupted->reason + ". Each change so far is safe."});
    }
    const bool changed = choice_ != trials_.as_typed();
    if (undecided_) {
      reasons_.emplace_back("Some steps were not taken because they could not be proved safe.");
    } else if (!changed) {
      reasons_.emplace_back("No order, scope or fence can be weakened safely.");
    }
    const Fix::Status settled = changed ? Fix::Status::Changed : Fix::Status::Unchanged;
    return trials_.conclude(undecided_ ? Fix::Status::Unknown : settled, choice_, reasons_);
  }

 private:
  /// Settles what must stay true, and refuses a test that is not correct.
  std::optional<Fix> check_start() {
    if (trials_.program().condition.quantifier == Quantifier::Exists) {
      trials_.forbid_outcome();
    }
    Trial trial = trials_.run(choice_);
    while (is_tolerated(trial.failed)) {
      tolerate(trial);
      trial = trials_.run(choice_);
    }
    if (trial.correct()) return std::nullopt;
    std::vector<std::string> reasons = {
        trial.failed.empty() ? "The test is not proved correct as it stands, so no step can be proved safe."
                             : "The test has " + describe_failure(trial) + " as it stands: fix it first."};
    // A trial stops at its first finding. Only a whole check can say which hardware that needs.
    if (!trial.failed.empty()) trial.result = trials_.report_on(choice_, {trial.failed});
    append_details(trial, reasons);
    return trials_.conclude(trial.failed.empty() ? Fix::Status::Unknown : Fix::Status::Impossible, choice_,
                            std::move(reasons));
  }

  void tolerate(const Trial& trial) {
    if (std::ranges::any_of(trial.result.findings, &Finding::is_handshake)) {
      reasons_.emplace_back(
          "A handshake already relies on stores becoming visible, so such handshakes hold nothing back.");
      return trials_.tolerate_handshakes();
    }
    reasons_.emplace_back(trial.failed == "holds"
                              ? "The `exists` outcome can already happen, so it holds nothing back."
                              : "The test is already deadlock-prone, so such reorderings hold nothing back.");
    trials_.stop_asking(trial.failed);
  }

  /// Findings that are not violations.
  [[nodiscard]] bool is_tolerated(const std::string& question) const {
    return question == "deadlock_prone" ||
           (question == "holds" && trials_.program().condition.quantifier == Quantifier::Exists);
  }

  /// Where either of two things would do, the cheaper one stays. A fence weighs the most.
  [[nodiscard]] std::vector<std::size_t> costliest_first() const {
    std::vector<std::size_t> order(choice_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t knob) { return trials_.knobs()[knob].positions.back().cost; });
    return order;
  }

  void lower(std::size_t index) {
    const Knob& knob = trials_.knobs()[index];
    std::vector<Features> unsafe;
    const auto try_position = [&](std::size_t position) {
      const Features features = knob.positions[position].features;
      if (std::ranges::any_of(unsafe, [&](Features other) { return includes(other, features); }))
        return false;
      Choice lowered = choice_;
      lowered[index] = position;
      const Trial trial = trials_.run(lowered);
      undecided_ = undecided_ || (trial.failed.empty() && !trial.correct());
      if (trial.correct()) {
        choice_ = std::move(lowered);
      } else {
        unsafe.push_back(features);
      }
      return trial.correct();
    };
    try_position(knob.positions.size() - 1);
    while (std::ranges::any_of(knob.steps_from(choice_[index]), try_position)) {
    }
  }

  Trials& trials_;
  /// Always proved correct, once the start is.
  Choice choice_;
  std::vector<std::string> reasons_;
  bool undecided_ = false;
};

}  // namespace

Fix weaken(const Program& program, const cat::Model& model, const Options& options) {
  Trials trials(program, model, options, Direction::Weaker);
  return Descent(trials).run();
}

}  // namespace fenceline::repair
