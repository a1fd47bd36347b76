// Weakening, one edit point after another. A step that is unsafe stays unsafe when other points get weaker,
// so one pass leaves no single step that is safe.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fix/diagnose.hpp"
#include "fix/fix.hpp"

namespace fenceline::fixes {
namespace {

class Weakening {
 public:
  explicit Weakening(Trials& trials) : trials_(trials), candidate_(trials.no_changes()) {}

  Fix run() {
    std::optional<Fix> refusal;
    const std::optional<Interrupted> interrupted = interruption_of([&] {
      refusal = check_start();
      if (refusal) return;
      for (const std::size_t point : costliest_first()) {
        // Anything is safe in code that never runs.
        if (trials_.patcher() == nullptr || trials_.reaches(point)) {
          lower(point);
        } else {
          ++unreached_;
        }
      }
    });
    if (refusal) return std::move(*refusal);
    if (interrupted) {
      return trials_.conclude(
          Fix::Status::Unknown, candidate_,
          {"The search stopped early, since " + interrupted->reason + ". Each change so far is safe."});
    }
    const bool changed = candidate_ != trials_.no_changes();
    if (undecided_steps_ > 0) {
      reasons_.emplace_back("Some steps were not taken because they could not be proved safe.");
    } else if (!changed) {
      reasons_.emplace_back("No order, scope or fence can be weakened safely.");
    }
    if (trials_.patcher() != nullptr) add_cautions(changed);
    const Fix::Status settled = changed ? Fix::Status::Changed : Fix::Status::Unchanged;
    return trials_.conclude(undecided_steps_ > 0 ? Fix::Status::Unknown : settled, candidate_, reasons_);
  }

 private:
  /// Settles what must stay true, and refuses a test that is not correct.
  std::optional<Fix> check_start() {
    if (trials_.program().condition.quantifier == Quantifier::Exists) trials_.forbid_outcome();
    Trial trial = trials_.run(candidate_);
    while (is_tolerated(trial)) {
      tolerate(trial);
      trial = trials_.run(candidate_);
    }
    if (trial.is_correct()) return std::nullopt;
    std::vector<std::string> reasons = {
        !trial.failed ? "The test is not proved correct as it stands, so no step can be proved safe."
                      : "The test has " + describe_failure(trial) + " as it stands: fix it first."};
    // A trial stops at its first finding. Only a whole check can say which hardware that needs.
    if (trial.failed) trial.result = trials_.report_on(candidate_, trial.question());
    append_details(trial, reasons);
    return trials_.conclude(trial.failed ? Fix::Status::Impossible : Fix::Status::Unknown, candidate_,
                            std::move(reasons));
  }

  /// A real program is a test of code that has other uses too.
  void add_cautions(bool changed) {
    if (changed)
      reasons_.emplace_back("These changes are safe for this test. Other uses of the code may need more.");
    if (unreached_ > 0)
      reasons_.push_back(fmt::format(
          "The test never runs {} of the atomic operations, so those stay as they are.", unreached_));
    append_fixed_places(trials_, reasons_);
  }

  void tolerate(const Trial& trial) {
    if (std::ranges::any_of(trial.result.findings, &Finding::is_handshake)) {
      reasons_.emplace_back(
          "A handshake already relies on stores becoming visible, so handshakes do not limit the changes.");
      return trials_.tolerate_handshakes();
    }
    reasons_.emplace_back(
        trial.fails_on(QuestionKind::Holds)
            ? "The `exists` outcome can already happen, so it does not limit the changes."
            : "The test is already deadlock-prone, so reorderings do not limit the changes.");
    trials_.stop_asking(trial.question());
  }

  /// Whether the finding is no violation, so that a test which has it is still correct.
  [[nodiscard]] bool is_tolerated(const Trial& trial) const {
    return trial.fails_on(QuestionKind::DeadlockProne) ||
           (trial.fails_on(QuestionKind::Holds) &&
            trials_.program().condition.quantifier == Quantifier::Exists);
  }

  /// A test may need only one of two things, such as a fence and an order. Whichever is tried first is
  /// removed, so the costliest is tried first.
  [[nodiscard]] std::vector<std::size_t> costliest_first() const {
    std::vector<std::size_t> order(candidate_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t point) {
      return trials_.points()[point].alternatives.back().cost;
    });
    return order;
  }

  void lower(std::size_t index) {
    const EditPoint& point = trials_.points()[index];
    std::vector<Features> unsafe;
    const auto try_alternative = [&](std::size_t alternative) {
      const Features features = point.alternatives[alternative].features;
      if (std::ranges::any_of(unsafe, [&](Features other) { return includes(other, features); }))
        return false;
      Candidate lowered = candidate_;
      lowered[index] = alternative;
      const Trial trial = trials_.attempt(lowered);
      if (trial.is_undecided()) ++undecided_steps_;
      if (trial.is_correct()) {
        candidate_ = std::move(lowered);
      } else {
        unsafe.push_back(features);
      }
      return trial.is_correct();
    };
    try_alternative(point.alternatives.size() - 1);
    while (std::ranges::any_of(point.steps_from(candidate_[index]), try_alternative)) {
    }
  }

  Trials& trials_;
  /// Always proved correct, once the start is.
  Candidate candidate_;
  std::vector<std::string> reasons_;
  /// Those that were proved neither safe nor unsafe.
  std::size_t undecided_steps_ = 0;
  std::size_t unreached_ = 0;
};

}  // namespace

Fix weaken(const Program& program, const cat::Model& model, const Options& options) {
  Trials trials(program, model, options, Direction::Weaker);
  return Weakening(trials).run();
}

}  // namespace fenceline::fixes
