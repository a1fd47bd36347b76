// Puts the user's questions to an engine, and turns its answers into a result.

#include "check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/blank_result.hpp"
#include "check/findings/findings.hpp"
#include "check/findings/race_causes.hpp"
#include "check/hardware/progress.hpp"
#include "check/queries.hpp"
#include "check/states.hpp"
#include "questions/inquiry.hpp"

namespace fenceline::checks {
namespace {

using questions::Asked;

/// Ends a check that was to stop at its first fault.
struct FaultFound {};

Verdict opposite(Verdict verdict) {
  return verdict == Verdict::Unknown ? verdict : verdict == Verdict::Yes ? Verdict::No : Verdict::Yes;
}

class Check {
 public:
  Check(const Context& context, Replay* replay) : context_(context), replay_(replay) {}

  Result run() {
    for (const std::string& question : questions_with_verdicts(result_)) ask(question);
    if (result_.states_asked) ask_for_states();
    if (result_.executions_asked) inquiry_.ask_for_count();

    bool ran_to_its_end = false;
    std::optional<Interrupted> interruption = interruption_of([&] { ran_to_its_end = search(); });
    collect_answers();
    if (ran_to_its_end) interruption = interruption_of([&] { follow_up(); });
    if (interruption) result_.notes.push_back(interruption->reason);
    return std::move(result_);
  }

 private:
  // Asking.

  void ask(const std::string& question) {
    const QuestionKind kind = kind_of(question);
    if (kind == QuestionKind::Holds) ask_for_outcome();
    if (is_flag(kind)) ask_for_flag(question);
    if (kind == QuestionKind::AssertFails) ask_for_failure();
    if (kind == QuestionKind::Hang) ask_for_hang();
    if (kind == QuestionKind::DeadlockProne) ask_for_reordering();
  }

  /// The outcome is what the condition says can happen, or what it says cannot.
  void ask_for_outcome() {
    if (context_.program.condition.span == Span()) {
      result_.holds = Verdict::Yes;
      return;
    }
    const questions::Ends ending{.proposition = result_.quantifier != Quantifier::Forall};
    outcome_ = &inquiry_.ask(ending, [this](cat::Evaluator& witness) {
      result_.findings.insert(result_.findings.begin(), outcome_finding(witness));
      if (result_.quantifier != Quantifier::Exists) stop_if_replaying(witness);
    });
  }

  void ask_for_flag(const std::string& name) {
    const questions::RaisesFlag flag{name, unexcused(name)};
    faults_.push_back(&inquiry_.ask(flag, [this, flag](cat::Evaluator& witness) {
      Finding& finding = result_.findings.emplace_back(flag_finding(flag, witness));
      if (replay_ != nullptr) replay_->faults = faults_in(flag, witness);
      stop_if_replaying(witness);
      if (kind_of(flag.name) == QuestionKind::Race)
        std::ranges::move(race_causes(context_, witness), std::back_inserter(finding.lines));
    }));
  }

  void ask_for_failure() {
    const questions::FailsAssertion assertion{unexcused(name_of(QuestionKind::AssertFails))};
    faults_.push_back(&inquiry_.ask(assertion, [this, assertion](cat::Evaluator& witness) {
      result_.findings.push_back(assertion_finding(assertion, witness));
      if (replay_ != nullptr) replay_->faults = faults_in(assertion, witness);
      stop_if_replaying(witness);
    }));
  }

  /// A handshake is reported only if no lock is at fault, so the two are asked for apart.
  void ask_for_reordering() {
    inquiry_.ask(questions::Reorders{.needs_lock = true}, [this](cat::Evaluator& witness) {
      reordering_->verdict = Verdict::Yes;
      handshake_.reset();
      result_.findings.push_back(reordering_finding(witness));
      stop_if_replaying(witness);
    });
    reordering_ = &inquiry_.ask(
        questions::Reorders(), [this](cat::Evaluator& witness) { handshake_ = reordering_finding(witness); });
    faults_.push_back(reordering_);
  }

  void ask_for_hang() {
    faults_.push_back(
        &inquiry_.ask(questions::Hangs{promises_of(context_.options)}, [this](cat::Evaluator& witness) {
          result_.findings.push_back(hang_finding(witness));
          stop_if_replaying(witness);
        }));
  }

  void ask_for_states() {
    inquiry_.ask_for_states([this](const Execution& execution) {
      if (states_.add(execution)) return true;
      result_.states_capped = true;
      inquiry_.note(
          fmt::format("the listing of states stopped at {} (see --max-states)", context_.options.max_states));
      return false;
    });
  }

  [[nodiscard]] questions::FaultFilter unexcused(const std::string& question) const {
    return replay_ != nullptr ? replay_->excuses.filter_for(question) : questions::FaultFilter();
  }

  void stop_if_replaying(const cat::Evaluator& witness) {
    if (replay_ == nullptr) return;
    if (!replay_->pinned) replay_->reads = values_read(witness.execution());
    throw FaultFound{};
  }

  // Answering.

  /// Returns false if it has stopped at a fault.
  bool search() {
    try {
      context_.deadline.poll();
      context_.engine->answer(inquiry_);
      return true;
    } catch (const FaultFound&) {
      return false;
    }
  }

  void collect_answers() {
    if (outcome_ != nullptr)
      result_.holds =
          result_.quantifier == Quantifier::Exists ? outcome_->verdict : opposite(outcome_->verdict);
    for (const Asked* const fault : faults_) set_verdict(result_, name_of(fault->question), fault->verdict);
    if (handshake_) result_.findings.push_back(std::move(*handshake_));
    states_.move_into(result_);
    result_.states_complete = inquiry_.has_all_states();
    if (const std::optional<questions::Count>& count = inquiry_.count()) {
      result_.executions = count->all;
      result_.satisfying_executions = count->satisfying;
    }
    std::ranges::copy(inquiry_.notes(), std::back_inserter(result_.notes));
  }

  /// Asks what depends on the answers so far, or needs another model.
  void follow_up() {
    answer_queries(context_, result_.queries);
    if (replay_ != nullptr) return;
    const Traits& traits = context_.program.traits;
    if (result_.hang && context_.options.survey_progress && traits.has_workgroups && !traits.has_queries)
      survey_progress(context_, *result_.hang, result_.needs);
    if (is_vacuous()) result_.notes.push_back(why_vacuous(context_));
  }

  [[nodiscard]] bool is_vacuous() const {
    if (!result_.states.empty() || (outcome_ != nullptr && outcome_->verdict == Verdict::Yes)) return false;
    if (result_.states_complete) return true;
    return context_.engine->coverage().is_complete && context_.ask(questions::Ends()) == Verdict::No;
  }

  const Context& context_;
  Replay* replay_;
  Result result_ = blank_result(context_);
  questions::Inquiry inquiry_{context_.task};

  const Asked* outcome_ = nullptr;
  /// The questions whose verdicts go into the result as they are.
  std::vector<const Asked*> faults_;
  Asked* reordering_ = nullptr;
  std::optional<Finding> handshake_;
  StateList states_{context_};
};

}  // namespace

Result run(const Program& program, const cat::Model& model, const Options& options, Engines& engines,
           Replay* replay) {
  std::optional<questions::Prefix> prefix;
  if (replay != nullptr && replay->pinned) prefix = {replay->reads};
  const Context context(program, model, options, engines, std::move(prefix));
  return Check(context, replay).run();
}

}  // namespace fenceline::checks
