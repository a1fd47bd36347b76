// A "yes" needs one execution, from an unrolling of any depth. A "no" needs an unrolling that no execution
// outruns, and then holds only as far as dropping idle iterations loses nothing.

#include "check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/faults.hpp"
#include "check/findings/findings.hpp"
#include "check/goals.hpp"
#include "check/hangs/hang.hpp"
#include "check/outline.hpp"
#include "check/questions.hpp"
#include "check/states.hpp"

namespace fenceline::checks {
namespace {

/// Ends a check that was to stop at its first finding.
struct Found {};

/// After a livelock, no depth is complete. This much is still searched for other findings.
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
    Deepening& main = plain.is_complete() ? mind_idle_iterations(plain) : plain;
    const bool is_proof = main.is_complete() && !overwrites_;
    const auto close = [&](auto& verdict, Verdict otherwise) {
      if (is_open(verdict)) verdict = otherwise;
    };
    if (is_proof) close(result_.deadlock_prone, Verdict::No);
    if (!is_proof && is_open(result_.assert_fails) && never_fails_assertion(context_.program))
      result_.assert_fails = Verdict::No;
    if (is_proof && safety_is_proved_) close(result_.assert_fails, Verdict::No);
    for (auto& [name, verdict] : result_.flags) {
      if (is_open(verdict) && ((is_proof && safety_is_proved_) || never_raises(context_, name)))
        verdict = Verdict::No;
    }
    // The listing of states can settle `holds`, but in a large test it may never end.
    if (main.solver().graph().events.size() > largest_listed_first && result_.states_asked && is_proof) {
      seek_outcome(main.solver());
      close_outcome();
    }
    answer_hang(main);
    answer_outcomes(main, is_proof);
    answer_queries(context_, main.solver(), result_);
    if (result_.executions_asked && is_proof)
      count_executions(announce("executions", main.solver()), result_);
    if (!main.is_complete() && result_.has_unknown()) note(main.why_incomplete());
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

  [[nodiscard]] bool has_open_safety() const {
    return is_open(result_.assert_fails) ||
           std::ranges::any_of(result_.flags, [](const auto& flag) { return is_open(flag.second); });
  }

  void deepen(Deepening& deepening) {
    deepening.run([&](Solver& solver) {
      refuse_unsupported(context_, solver);
      // The listing of states will settle `holds`, unless a loop is cut.
      if (!result_.states_asked || !deepening.is_complete()) seek_outcome(solver);
      seek_faults(deepening);
      seek_reordering(solver);
      if (deepening.deepest() > 1 && !deepening.reaches_no_bound()) seek_livelock(deepening);
      if (livelocks_ && deepening.deepest() >= depth_after_livelock && !context_.options.bound) return true;
      return !result_.states_asked && !result_.executions_asked && !is_open(result_.holds) &&
             !has_open_safety() && !is_open(result_.hang) && !is_open(result_.deadlock_prone);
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

  void seek_faults(Deepening& deepening) {
    Solver& solver = deepening.solver();
    for (auto& [name, verdict] : result_.flags) {
      const auto execution =
          is_open(verdict) ? context_.find(announce(name, solver), raises_flag(solver, name)) : std::nullopt;
      if (!execution) continue;
      verdict = Verdict::Yes;
      report(flag_finding(context_, deepening.unrolling(), solver, *execution, name), solver, *execution);
    }
    if (!is_open(result_.assert_fails)) return;
    if (const auto execution = context_.find(announce("assert_fails", solver), fails_assertion(solver))) {
      result_.assert_fails = Verdict::Yes;
      report(assertion_finding(solver, *execution), solver, *execution);
    }
  }

  void seek_reordering(Solver& solver) {
    if (!is_open(result_.deadlock_prone) || solver.graph().any_stopped(Stop::Kind::Idle) == graph::never)
      return;
    Reordering reordering(solver);
    if (const auto execution = context_.find(announce("deadlock_prone", solver), reordering.goal())) {
      result_.deadlock_prone = Verdict::Yes;
      report(reordering_finding(solver, *execution, reordering.denials(*execution)), solver, *execution);
    }
  }

  void settle_hang(Solver& solver, const Execution& execution) {
    if (!is_open(result_.hang)) return;
    result_.hang = Verdict::Yes;
    report(hang_finding(solver, execution), solver, execution);
  }

  /// What hangs under the fair scheduler does so under any, and a livelock shows that deepening would never
  /// end.
  void seek_livelock(Deepening& deepening) {
    if (livelocks_) return;
    graph::Unrolling unrolling = deepening.unrolling();
    unrolling.cycles = true;
    Solver solver(context_.subject, unrolling, context_.model, context_.options,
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

  /// Whether something in an idle iteration could fail or raise a flag that is still open.
  bool is_suspect(Solver& solver, const Stop& stop, const std::vector<graph::Failure>& failures) const {
    const auto is_inside = [&](const graph::Failure& failure) {
      return stop.first_step <= failure.step && failure.step < stop.end_step;
    };
    if (is_open(result_.assert_fails) && std::ranges::any_of(failures, is_inside)) return true;
    return std::ranges::any_of(context_.model.flags, [&](const cat::Check& flag) {
      const auto asked = result_.flags.find(flag.name);
      if (asked == result_.flags.end() || !is_open(asked->second)) return false;
      // Any other flag may need two iterations to be raised, which the bounds of one do not show.
      if (flag.name != "race") return true;
      const auto can_idle = [&](std::size_t id) {
        return stop.covers(EventId(id)) &&
               solver.terms().both(stop.when, solver.graph().events[id].guard) != graph::never;
      };
      bool is_involved = false;
      solver.bounds().may(flag.node).for_each(
          [&](std::size_t a, std::size_t b) { is_involved = is_involved || can_idle(a) || can_idle(b); });
      return is_involved;
    });
  }

  /// An idle iteration can race with what happens only after its thread has gone on, and its write-back may
  /// not be harmless. Where that is so, one such iteration is kept. Returns the unrolling for the remaining
  /// questions.
  Deepening& mind_idle_iterations(Deepening& plain) {
    Solver& solver = plain.solver();
    overwrites_ = context_.find(solver, overwrites_when_idle(solver)).has_value();
    graph::Unrolling unrolling = plain.unrolling();
    const bool idles = solver.graph().any_stopped(Stop::Kind::Idle) != graph::never;
    const auto failures =
        idles && is_open(result_.assert_fails) ? failures_of(solver) : std::vector<graph::Failure>();
    for (const Stop& stop : solver.graph().stops) {
      if (stop.kind != Stop::Kind::Idle || !(overwrites_ || is_suspect(solver, stop, failures))) continue;
      const graph::Loop* const loop = stop.iterations.back().first;
      if (unrolling.spared.insert(loop).second) unrolling.bounds[loop] = unrolling.bound(loop) + 1;
    }
    if (unrolling.spared.empty()) return plain;
    Deepening& spared = spared_.emplace(context_, unrolling);
    if (overwrites_) {
      note(
          "a failed atomic operation in a waiting loop writes its value back, and can undo a write that it "
          "is not atomic with; so no \"no\" is proved");
      spared.run([&](Solver& deeper) {
        seek_outcome(deeper);
        seek_faults(spared);
        return true;
      });
      return spared;
    }
    spared.run([&](Solver&) {
      seek_faults(spared);
      return !has_open_safety();
    });
    safety_is_proved_ = !has_open_safety() || spared.is_complete();
    if (!safety_is_proved_) note(spared.why_incomplete());
    return plain;
  }

  void answer_outcomes(Deepening& main, bool is_proof) {
    Solver& solver = main.solver();
    if (result_.states_asked) {
      std::optional<Execution> settling;
      const bool listed_all = list_states(context_, announce("states", solver), result_, settling);
      result_.states_complete = listed_all && is_proof;
      finishes_ = finishes_ || !result_.states.empty();
      if (!listed_all)
        note(fmt::format("the listing of states stopped at {} (see --max-states)",
                         context_.options.max_states));
      if (solver.left_out_values())
        note(
            "a cycle of dependencies can justify any value; the states list only those that are constants of "
            "the test");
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
    const Promises promises{std::optional(options.scheduler).value(),
                            std::optional(options.subgroup_scheduler).value(),
                            std::optional(options.lockstep).value()};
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
  /// What has been seen to happen.
  bool finishes_ = false;
  bool livelocks_ = false;
  bool overwrites_ = false;
  bool safety_is_proved_ = true;
};

}  // namespace

Result run(const Program& program, const cat::Model& model, const Options& options,
           solve::Workspace& workspace, Replay* replay) {
  Context context(program, model, options, workspace);
  context.pinned = replay != nullptr && replay->pinned ? replay : nullptr;
  context.diagnoses = replay == nullptr;
  Result result = blank_result(context);
  open_questions(context, result);
  try {
    context.deadline.poll();
    Check(context, result, replay).run();
  } catch (const Interrupted&) {
    result.notes.push_back(why_interrupted(context));
  } catch (const Found&) {
  }
  std::stable_partition(result.findings.begin(), result.findings.end(),
                        [](const Finding& one) { return one.question == "holds"; });
  return result;
}

}  // namespace fenceline::checks
