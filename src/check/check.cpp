// A "yes" needs one execution, from an unrolling of any depth. A "no" needs an unrolling that no execution
// outruns, and then holds only as far as dropping idle iterations loses nothing.

#include "check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/faults.hpp"
#include "check/findings/findings.hpp"
#include "check/goals.hpp"
#include "check/hangs/hang.hpp"
#include "check/hangs/sleepers.hpp"
#include "check/loops/idle.hpp"
#include "check/outline.hpp"
#include "check/questions.hpp"
#include "check/states.hpp"

namespace fenceline::checks {
namespace {

/// Ends a check that was to stop at its first finding.
struct Found {};

/// After a livelock, no depth may be complete. This much is still searched for other findings.
constexpr int depth_after_livelock = 3;
/// In events.
constexpr std::size_t largest_listed_first = 20;

bool is_open(const std::optional<Verdict>& verdict) { return verdict == Verdict::Unknown; }

class Check {
 public:
  Check(const Context& context, Result& result, Replay* recording)
      : context_(context), result_(result), recording_(recording) {}

  void run() {
    if (is_open(result_.holds) && context_.program.condition.span == Span()) result_.holds = Verdict::Yes;
    Deepening plain(context_);
    deepen(plain);
    // Witnesses have settled it all, so nothing is left to prove, nor to survey.
    if (is_answered() && !result_.hang && result_.queries.empty() && finishes_) return;
    overwrites_ = plain.is_complete() && context_.find(plain.solver(), overwrites_when_idle(plain.solver()));
    Deepening& main = overwrites_ ? keep_write_backs(plain) : plain;
    const bool is_proof = main.is_complete() && !overwrites_;
    if (is_proof) {
      prove_faults(main);
      prove_reordering(main);
    } else {
      rule_out_faults_by_the_code();
    }
    // The listing of states can settle `holds`, but in a large test it may never end.
    if (main.solver().graph().events.size() > largest_listed_first && result_.states_asked && is_proof) {
      seek_outcome(main.solver());
      close_outcome();
    }
    answer_hang(main);
    answer_outcomes(main, is_proof);
    answer_queries(context_, main.solver(), result_);
    if (result_.executions_asked && is_proof) {
      if (main.leaves_out_repeats()) {
        note("a loop can repeat its writes any number of times, so the executions have no number");
      } else {
        count_executions(announce("executions", main.solver()), result_);
      }
    }
    if (!main.is_complete() && result_.has_unknown()) note(main.why_incomplete());
  }

  /// Called last, when no lock is left to be found at fault.
  void report_handshake() {
    if (!handshake_ || !is_open(result_.deadlock_prone)) return;
    result_.deadlock_prone = Verdict::Yes;
    result_.findings.push_back(std::move(*handshake_));
  }

 private:
  void note(const std::string& text) {
    if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
  }

  Solver& announce(std::string_view question, Solver& solver) const {
    if (context_.options.progress)
      context_.options.progress({question, solver.graph().events.size(), result_.states.size()});
    return solver;
  }

  void report(Finding finding, Solver& solver, const Execution& execution) {
    const bool is_fault = finding.question != "holds" || result_.quantifier != Quantifier::Exists;
    result_.findings.push_back(std::move(finding));
    if (recording_ == nullptr || !is_fault) return;
    if (!recording_->pinned) recording_->reads = reads_of(solver.graph(), execution);
    throw Found{};
  }

  /// The flags and `assert_fails`, as far as they are open.
  [[nodiscard]] std::vector<std::string> open_faults() const {
    std::vector<std::string> questions;
    for (const auto& [name, verdict] : result_.flags) {
      if (is_open(verdict)) questions.push_back(name);
    }
    if (is_open(result_.assert_fails)) questions.emplace_back("assert_fails");
    return questions;
  }

  Verdict& verdict_on(const std::string& fault) {
    return fault == "assert_fails" ? result_.assert_fails.value() : result_.flags.at(fault);
  }

  /// Notes that a question needs a relation which the model lacks.
  void lacks(std::string_view relation, std::string_view need) {
    note(fmt::format("{} defines no '{}', which {} needs", context_.model.name, relation, need));
  }

  [[nodiscard]] bool is_answered() const {
    return !result_.states_asked && !result_.executions_asked && !is_open(result_.holds) &&
           open_faults().empty() && !is_open(result_.hang) && !is_open(result_.deadlock_prone);
  }

  void deepen(Deepening& deepening) {
    deepening.run([&](Solver& solver) {
      refuse_unsupported(context_, solver);
      if (!result_.states_asked) seek_outcome(solver);
      for (const std::string& question : open_faults()) seek_fault(question, deepening);
      seek_reordering(solver);
      const int livelock_depth = is_open(result_.hang) ? 2 : depth_after_livelock;
      if (!is_answered() && deepening.deepest() >= livelock_depth && !livelocks_ && deepening.is_cut())
        seek_livelock(deepening);
      if (is_answered()) return true;
      // The listing of states will settle `holds`, unless a loop is cut.
      if (result_.states_asked && !deepening.is_complete()) seek_outcome(solver);
      return livelocks_ && deepening.deepest() >= depth_after_livelock && !context_.options.bound &&
             !deepening.is_about_to_cover_repeats();
    });
  }

  void settle_outcome(Solver& solver, const Execution& execution) {
    result_.holds = result_.quantifier == Quantifier::Exists ? Verdict::Yes : Verdict::No;
    finishes_ = true;
    report(outcome_finding(solver, execution), solver, execution);
  }

  /// No execution has the outcome.
  void close_outcome() {
    if (is_open(result_.holds))
      result_.holds = result_.quantifier == Quantifier::Exists ? Verdict::No : Verdict::Yes;
  }

  void seek_outcome(Solver& solver) {
    if (!is_open(result_.holds)) return;
    const auto execution = context_.find(announce("holds", solver),
                                         has_outcome(solver, result_.quantifier != Quantifier::Forall));
    if (execution) settle_outcome(solver, *execution);
  }

  void seek_fault(const std::string& question, Deepening& deepening) {
    Solver& solver = announce(question, deepening.solver());
    const bool is_flag = question != "assert_fails";
    const Excuses excuses = recording_ != nullptr ? recording_->excuses : Excuses();
    const Term fault = is_flag ? raises_flag(solver, question) : fails_assertion(solver);
    const auto execution =
        context_.find(solver, solver.terms().both(fault, excuses.leave_a_fault(solver, question)));
    if (!execution) return;
    verdict_on(question) = Verdict::Yes;
    if (recording_ != nullptr) recording_->faults = excuses.faults_left(solver, *execution, question);
    report(is_flag ? flag_finding(context_, deepening.unrolling(), solver, *execution, question, excuses)
                   : assertion_finding(solver, *execution, excuses),
           solver, *execution);
  }

  /// An idle iteration can race with what happens only after its thread has gone on. Where that may be so,
  /// one such iteration is kept.
  void prove_faults(Deepening& plain) {
    std::map<std::set<const Loop*>, Deepening> deeper;
    for (const std::string& question : open_faults()) {
      const bool is_other_flag = question != "assert_fails" && question != "race";
      if (question == "assert_fails" && !context_.model.properties.has_happens_before &&
          needs_happens_before(plain.solver())) {
        lacks("hb", "the check of a local variable's life");
        continue;
      }
      if (is_other_flag && plain.leaves_out_repeats() && !never_raises(context_, question)) {
        note(fmt::format("a loop can repeat its writes any number of times, and '{}' may depend on how often",
                         question));
        continue;
      }
      const std::set<const Loop*> loops = idle_loops_at_fault(plain.solver(), question);
      Deepening& deepening =
          loops.empty() ? plain
                        : deeper.try_emplace(loops, plain, sparing(plain.unrolling(), loops)).first->second;
      if (!loops.empty()) {
        deepening.run([&](Solver&) {
          seek_fault(question, deepening);
          return !is_open(verdict_on(question));
        });
      }
      if (!is_open(verdict_on(question))) continue;
      if (deepening.is_complete() || is_ruled_out_by_the_code(question)) {
        verdict_on(question) = Verdict::No;
      } else {
        note(deepening.why_incomplete());
      }
    }
  }

  [[nodiscard]] bool is_ruled_out_by_the_code(const std::string& fault) const {
    return fault == "assert_fails" ? never_fails_assertion(context_.program) : never_raises(context_, fault);
  }

  void rule_out_faults_by_the_code() {
    for (const std::string& question : open_faults()) {
      if (is_ruled_out_by_the_code(question)) verdict_on(question) = Verdict::No;
    }
  }

  void seek_reordering(Solver& solver) {
    if (!is_open(result_.deadlock_prone) || !context_.model.properties.has_ordered ||
        !has_waiters(solver.graph()))
      return;
    const Reordering reordering(announce("deadlock_prone", solver));
    auto execution = context_.find(solver, reordering.goal_with_lock());
    // A handshake is reported only if no lock is at fault, however deep.
    if (!execution && !handshake_ && reordering.goal() != reordering.goal_with_lock()) {
      if (const auto lesser = context_.find(solver, reordering.goal()))
        handshake_ = reordering_finding(solver, *lesser, reordering.denials(*lesser));
    }
    if (!execution) return;
    result_.deadlock_prone = Verdict::Yes;
    report(reordering_finding(solver, *execution, reordering.denials(*execution)), solver, *execution);
  }

  void prove_reordering(Deepening& plain) {
    if (!is_open(result_.deadlock_prone)) return;
    if (!context_.model.properties.has_ordered &&
        (has_waiters(plain.solver().graph()) || plain.leaves_out_repeats()))
      return lacks("ordered", "deadlock_prone");
    if (plain.leaves_out_repeats()) {
      graph::Unrolling unrolling = plain.unrolling();
      unrolling.cycles = true;
      Deepening cycling(plain, unrolling);
      seek_reordering(cycling.solver());
      if (!is_open(result_.deadlock_prone) || handshake_) return;
      if (cycling.solver().find(Reordering(cycling.solver(), Aim::Proof).goal()))
        return note(
            "threads may keep changing memory for ever, and no reordering was found among them, nor ruled "
            "out");
    }
    if (!handshake_) result_.deadlock_prone = Verdict::No;
  }

  void settle_hang(Solver& solver, const Execution& execution) {
    if (!is_open(result_.hang)) return;
    result_.hang = Verdict::Yes;
    report(hang_finding(solver, execution), solver, execution);
  }

  /// What hangs under the fair scheduler does so under any, and a livelock shows that deepening would never
  /// end.
  void seek_livelock(Deepening& deepening) {
    graph::Unrolling unrolling = deepening.unrolling();
    unrolling.cycles = true;
    Solver solver(context_.lowered, unrolling, context_.model, context_.options,
                  deepening.solver().deadline(), context_.workspace);
    const Term form = is_open(result_.hang) ? graph::always : solver.graph().any_stopped(Stop::Kind::Cycle);
    const auto execution = form == graph::never ? std::nullopt
                                                : context_.find(announce("hang", solver),
                                                                solver.terms().both(form, hangs(solver, {})));
    if (!execution) return;
    livelocks_ = std::ranges::any_of(solver.graph().stops, [&](const Stop& stop) {
      return stop.kind == Stop::Kind::Cycle && execution->is_true(stop.when);
    });
    settle_hang(solver, *execution);
  }

  /// The write-back of an idle iteration is not harmless, so one such iteration of each loop is kept.
  Deepening& keep_write_backs(Deepening& plain) {
    note(
        "a failed atomic operation in a waiting loop writes its value back, and can undo a write that it "
        "is not atomic with; so no \"no\" is proved");
    Deepening& spared =
        spared_.emplace(plain, sparing(plain.unrolling(), idle_loops(plain.solver().graph())));
    spared.run([&](Solver& deeper) {
      seek_outcome(deeper);
      for (const std::string& question : open_faults()) seek_fault(question, spared);
      return true;
    });
    return spared;
  }

  void answer_outcomes(Deepening& main, bool is_proof) {
    Solver& solver = main.solver();
    if (result_.states_asked) {
      std::optional<Execution> settling;
      const bool listed_all = list_states(context_, announce("states", solver), result_, settling);
      result_.states_complete = listed_all && is_proof && !solver.left_out_values();
      finishes_ = finishes_ || !result_.states.empty();
      if (!listed_all)
        note(fmt::format("the listing of states stopped at {} (see --max-states)",
                         context_.options.max_states));
      if (solver.left_out_values())
        note(
            "some listed values can be anything (undefined, or out of thin air), so the states show only a "
            "few of them");
      if (settling && is_open(result_.holds)) settle_outcome(solver, *settling);
      if (!listed_all || solver.left_out_values()) seek_outcome(solver);
    }
    if (is_proof) close_outcome();
    if (is_proof && recording_ == nullptr && !finishes_ && !solver.find(finishes(solver)))
      note(why_vacuous(solver));
  }

  static std::string why_vacuous(Solver& solver) {
    if (solver.graph().program().language == Language::Khronos)
      return "no execution has the loads read the values that the test gives";
    if (solver.find(solver.graph().complete()))
      return "the filter removes every execution, so nothing was checked";
    const bool blocks = solver.find(solver.graph().any_stopped(Stop::Kind::Blocked)).has_value();
    return fmt::format(
        "no execution has every thread end{}, so there is no final state and the condition is vacuous",
        blocks ? " (threads block at a barrier)" : "");
  }

  void answer_hang(Deepening& main) {
    if (!result_.hang) return;
    const Options& options = context_.options;
    const Promises promises{options.scheduler.value(), options.subgroup_scheduler.value(),
                            options.lockstep.value()};
    if (notifies_sleepers(main.solver().graph()) && !context_.model.properties.has_happens_before)
      return lacks("hb", "atomic::wait");
    HangSearch search(context_, main);
    if (is_open(result_.hang)) {
      announce("hang", main.solver());
      const Verdict verdict = search.decide(
          promises, [&](Solver& solver, const Execution& execution) { settle_hang(solver, execution); });
      if (verdict == Verdict::Unknown) note(search.why_unknown());
      if (verdict == Verdict::No && !overwrites_) result_.hang = verdict;
    }
    const bool is_gpu = context_.program.language >= Language::Cuda && !result_.is_khronos;
    if (is_gpu && options.survey_progress && recording_ == nullptr && main.is_complete() && !overwrites_)
      search.survey(promises, *result_.hang, result_.needs);
  }

  const Context& context_;
  Result& result_;
  Replay* recording_;
  std::optional<Deepening> spared_;
  std::optional<Finding> handshake_;
  /// What has been seen to happen.
  bool finishes_ = false;
  bool livelocks_ = false;
  bool overwrites_ = false;
};

}  // namespace

Result run(const Program& program, const cat::Model& model, const Options& options,
           solve::Workspace& workspace, Replay* replay) {
  Context context(program, model, options, workspace);
  context.pinned = replay != nullptr && replay->pinned ? replay : nullptr;
  context.diagnoses = replay == nullptr;
  Result result = blank_result(context);
  open_questions(context, result);
  Check check(context, result, replay);
  const std::optional<Interrupted> interruption = interruption_of([&] {
    try {
      context.deadline.poll();
      check.run();
    } catch (const Found&) {
    }
  });
  if (interruption) result.notes.push_back(interruption->reason);
  check.report_handshake();
  std::stable_partition(result.findings.begin(), result.findings.end(),
                        [](const Finding& one) { return one.question == "holds"; });
  return result;
}

}  // namespace fenceline::checks
