// Puts the user's questions to an engine, and turns its answers into a result.

#include "check/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "check/blank_result.hpp"
#include "check/findings/findings.hpp"
#include "check/findings/race_causes.hpp"
#include "check/hardware/progress.hpp"
#include "check/queries.hpp"
#include "check/states.hpp"
#include "check/story/findings.hpp"
#include "check/story/timeline.hpp"
#include "questions/inquiry.hpp"

namespace fenceline::checks {
namespace {

using questions::Asked;
using questions::Inquiry;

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
    const std::optional<Interrupted> interruption = interruption_of([&] {
      try {
        context_.deadline.poll();
        search();
      } catch (const FaultFound&) {
      }
    });
    collect_verdicts();
    collect_states();
    if (!result_.is_program) collect_positions();
    if (has_stopped_early_ && result_.has_unknown())
      note("the search stopped at the first violation (see --keep-going)");
    if (interruption && interruption->cause == Interrupted::Cause::Budget && inquiry_.is_hurried()) {
      note("after the violation, the other questions got only a short search (see --keep-going and --ask)");
    } else if (interruption) {
      note(interruption->reason);
    }
    return std::move(result_);
  }

 private:
  // Asking.

  void ask(const std::string& question) {
    const QuestionKind kind = kind_of(question);
    if (kind == QuestionKind::Holds) ask_for_outcome();
    if (is_flag(kind)) ask_for_flag(question);
    if (kind == QuestionKind::AssertFails || kind == QuestionKind::MemoryError) ask_for_failure(question);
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
      result_.findings.insert(result_.findings.begin(), result_.is_program ? story::outcome_finding(witness)
                                                                           : outcome_finding(witness));
      if (result_.quantifier == Quantifier::Exists) return;
      stop_if_replaying(witness);
      if (!wants_everything()) inquiry_.hurry();
    });
  }

  void ask_for_flag(const std::string& name) {
    const questions::RaisesFlag flag{name, unexcused(name)};
    faults_.push_back(&inquiry_.ask(flag, [this, flag](cat::Evaluator& witness) {
      Finding& finding = result_.findings.emplace_back(result_.is_program ? story::flag_finding(flag, witness)
                                                                          : flag_finding(flag, witness));
      if (replay_ != nullptr) replay_->faults = faults_in(flag, witness);
      stop_at_violation(witness);
      if (kind_of(flag.name) == QuestionKind::Race && !result_.is_program)
        std::ranges::move(race_causes(context_, witness), std::back_inserter(finding.lines));
    }));
  }

  void ask_for_failure(const std::string& name) {
    const questions::FailsAssertion assertion{unexcused(name), kind_of(name) == QuestionKind::MemoryError};
    faults_.push_back(&inquiry_.ask(assertion, [this, assertion](cat::Evaluator& witness) {
      result_.findings.push_back(result_.is_program ? story::failure_finding(assertion, witness)
                                                    : assertion_finding(assertion, witness));
      if (replay_ != nullptr) replay_->faults = faults_in(assertion, witness);
      stop_at_violation(witness);
    }));
  }

  /// A handshake is reported only if no lock is at fault, so the two are asked for apart.
  void ask_for_reordering() {
    const auto describe = result_.is_program ? story::reordering_finding : reordering_finding;
    lock_reordering_ =
        &inquiry_.ask(questions::Reorders{.needs_lock = true}, [this, describe](cat::Evaluator& witness) {
          any_reordering_->withdraw();
          handshake_.reset();
          result_.findings.push_back(describe(witness));
          stop_if_replaying(witness);
        });
    any_reordering_ = &inquiry_.ask(
        questions::Reorders(), [this, describe](cat::Evaluator& witness) { handshake_ = describe(witness); });
  }

  void ask_for_hang() {
    hang_ = &inquiry_.ask(questions::Hangs{promises_of(context_.options)}, [this](cat::Evaluator& witness) {
      result_.findings.push_back(result_.is_program ? story::hang_finding(witness) : hang_finding(witness));
      stop_at_violation(witness);
    });
    faults_.push_back(hang_);
  }

  void ask_for_states_and_count(Inquiry& inquiry) {
    if (result_.executions_asked) inquiry.ask_for_count();
    if (!result_.states_asked) return;
    inquiry.ask_for_states([this](const Execution& execution) {
      result_.states_capped = !states_.add(execution);
      return !result_.states_capped;
    });
  }

  [[nodiscard]] questions::FaultFilter unexcused(const std::string& question) const {
    return replay_ != nullptr ? replay_->excuses.filter_for(question) : questions::FaultFilter();
  }

  void stop_if_replaying(const cat::Evaluator& witness) {
    if (replay_ == nullptr) return;
    if (!replay_->pinned) replay_->reads = values_read(witness.execution());
    replay_->is_interleaving = result_.is_program && story::Timeline(witness.execution()).is_interleaving();
    throw FaultFound{};
  }

  [[nodiscard]] bool wants_everything() const {
    return context_.options.keep_going || !context_.options.ask.empty();
  }

  /// A program has too many executions to go on by default. The one at hand may answer other questions too.
  void stop_at_violation(cat::Evaluator& witness) {
    stop_if_replaying(witness);
    if (wants_everything()) return;
    if (!result_.is_program) return inquiry_.hurry();
    if (std::exchange(has_stopped_early_, true)) return;
    for (Asked* const other : faults_) {
      if (other->is_open() && is_witness(other->question, context_.program.condition, witness))
        inquiry_.answer_yes(*other, witness.execution());
    }
    throw FaultFound{};
  }

  // Searching.

  void search() {
    if (wants_survey()) {
      search_with_survey();
    } else {
      ask_for_states_and_count(inquiry_);
      context_.engine->answer(inquiry_);
    }
    if (context_.program.gpu && hang_ != nullptr && hang_->verdict() == Verdict::No &&
        !context_.engine->coverage().has_waiting_loops)
      result_.needs.lockstep = Verdict::No;
    if (result_.is_program) return;
    answer_queries(context_, result_.queries);
    if (replay_ == nullptr && is_vacuous()) listing().note(why_vacuous(context_));
  }

  [[nodiscard]] bool wants_survey() const {
    const Traits& traits = context_.program.traits;
    return hang_ != nullptr && replay_ == nullptr && context_.options.survey_progress &&
           traits.has_workgroups && !traits.has_queries && !result_.is_program;
  }

  /// A listing can use up all the time there is, so the survey of progress comes before it if it can.
  void search_with_survey() {
    const auto try_survey = [&] {
      const bool is_possible = context_.engine->coverage().is_complete;
      if (is_possible) survey_progress(context_, hang_->verdict(), result_.needs);
      return is_possible;
    };
    context_.engine->answer(inquiry_);
    const bool is_surveyed = try_survey();
    if (!result_.states_asked && !result_.executions_asked) return;
    ask_for_states_and_count(later_listing_.emplace(context_.task));
    context_.engine->answer(*later_listing_);
    if (!is_surveyed) try_survey();
  }

  /// The inquiry that has asked for the states and the count.
  Inquiry& listing() { return later_listing_ ? *later_listing_ : inquiry_; }

  bool is_vacuous() {
    if (!states_.empty() || (outcome_ != nullptr && outcome_->verdict() == Verdict::Yes)) return false;
    if (listing().has_all_states()) return true;
    return context_.engine->coverage().is_complete && context_.ask(questions::Ends()) == Verdict::No;
  }

  // Collecting what has been found, also by a search that was cut short.

  void collect_verdicts() {
    if (outcome_ != nullptr)
      result_.holds =
          result_.quantifier == Quantifier::Exists ? outcome_->verdict() : opposite(outcome_->verdict());
    for (const Asked* const fault : faults_) set_verdict(result_, name_of(fault->question), fault->verdict());
    if (lock_reordering_ != nullptr)
      result_.deadlock_prone =
          lock_reordering_->verdict() == Verdict::Yes ? Verdict::Yes : any_reordering_->verdict();
    if (handshake_) result_.findings.push_back(std::move(*handshake_));
    for (const std::string& text : inquiry_.notes()) note(text);
  }

  void collect_positions() {
    const Source& source = *context_.program.source;
    const Span claim = context_.program.condition.span;
    for (Finding& finding : result_.findings) {
      if (finding.position.line > 0) continue;
      const auto culprit = std::ranges::find_if(
          finding.witness.events, [](const Witness::Event& event) { return event.culprit && event.thread; });
      if (culprit != finding.witness.events.end())
        finding.position = {source.name(), culprit->line, culprit->column};
      if (kind_of(finding.question) == QuestionKind::Holds)
        finding.position = {source.name(), source.line(claim), source.column(claim)};
    }
  }

  void collect_states() {
    states_.move_into(result_);
    result_.states_complete = listing().has_all_states();
    if (const std::optional<questions::Count>& count = listing().count()) {
      result_.executions = count->all;
      result_.satisfying_executions = count->satisfying;
    }
    if (result_.states_capped)
      note(
          fmt::format("the listing of states stopped at {} (see --max-states)", context_.options.max_states));
    for (const std::string& text : listing().notes()) note(text);
  }

  void note(const std::string& text) {
    if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
  }

  const Context& context_;
  Replay* replay_;
  Result result_ = blank_result(context_);
  Inquiry inquiry_{context_.task};
  std::optional<Inquiry> later_listing_;

  // The questions of `inquiry_`. Each is null if it is not asked.
  const Asked* outcome_ = nullptr;
  Asked* hang_ = nullptr;
  const Asked* lock_reordering_ = nullptr;
  Asked* any_reordering_ = nullptr;
  /// Those whose verdicts go into the result as they are.
  std::vector<Asked*> faults_;

  bool has_stopped_early_ = false;
  std::optional<Finding> handshake_;
  StateList states_{context_};
};

}  // namespace

Result run(const Program& program, const cat::Model& model, const Options& options, Engines& engines,
           Replay* replay) {
  std::optional<questions::Prefix> prefix;
  if (replay != nullptr && replay->pinned) prefix = {replay->reads};
  const Context context(program, model, options, engines, std::move(prefix),
                        replay != nullptr ? replay->patience : std::nullopt);
  return Check(context, replay).run();
}

}  // namespace fenceline::checks
