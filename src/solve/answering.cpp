// A "yes" needs one execution, from an unrolling of any depth. A "no" needs an unrolling whose bounds no
// execution reaches, and then holds only as far as leaving out idle iterations loses nothing.

#include "solve/answering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/goals/goals.hpp"
#include "solve/goals/outline.hpp"
#include "solve/hangs/reordering.hpp"
#include "solve/hangs/sleepers.hpp"
#include "solve/loops/idle.hpp"

namespace fenceline::solve {
namespace {

using questions::Asked;
using questions::Blocks;
using questions::Ends;
using questions::FailsAssertion;
using questions::Hangs;
using questions::RaisesFlag;
using questions::Reorders;
using Standing = Unrollings::Standing;

/// After a livelock, no depth may be complete. This much is still searched for other findings.
constexpr int depth_after_livelock = 3;
/// In events. The listing of states can settle an outcome, but in a larger test than this it may never end.
constexpr std::size_t largest_listed_first = 20;

class Answering {
 public:
  Answering(const Context& context, Unrollings& unrollings, questions::Inquiry& inquiry)
      : context_(context),
        properties_(context.model.properties),
        unrollings_(unrollings),
        inquiry_(inquiry) {}

  void run() {
    seek_at_each_depth(unrollings_.plain());
    if (inquiry_.is_answered()) return;
    const Standing standing = unrollings_.standing();
    Deepening& best = unrollings_.best();
    if (standing == Standing::LosesWriteBacks) seek_with_write_backs(best);
    if (standing == Standing::Complete) {
      prove_faults(best);
      prove_reorderings(best);
      if (best.solver().graph().events.size() > largest_listed_first && inquiry_.wants_states()) {
        seek_endings(best.solver());
        close_endings();
      }
    } else {
      rule_out_faults_by_the_code();
    }
    answer_hangs(best, standing);
    if (inquiry_.wants_states()) list_states(best.solver(), standing);
    if (standing == Standing::Complete) close_endings();
    if (standing == Standing::Complete && inquiry_.wants_count()) count_executions(best);
    if (!best.is_complete() && !inquiry_.is_answered()) inquiry_.note(best.why_incomplete());
  }

 private:
  // Looking for witnesses.

  /// Returns whether it has found a witness.
  bool seek(Asked& asked, Solver& solver, Term goal) {
    inquiry_.announce(name_of(asked.question), solver.graph().events.size());
    const std::optional<Solution> solution = context_.find(solver, goal);
    if (solution) inquiry_.answer_yes(asked, solver.execution_of(*solution));
    return solution.has_value();
  }

  void seek_at_each_depth(Deepening& deepening) {
    bool livelocks = false;
    deepening.run([&](Solver& solver) {
      // An earlier inquiry has looked at the last depth.
      if (!deepening.is_known_to_be_complete()) refuse_unsupported(context_, solver);
      for (Asked* const asked : inquiry_.open<Ends>()) {
        const Ends& ending = std::get<Ends>(asked->question);
        if (!inquiry_.wants_states() || !ending.follows_from_states())
          seek(*asked, solver, goal_of(solver, ending));
      }
      for (Asked* const asked : inquiry_.open<Blocks>())
        seek(*asked, solver, solver.graph().any_stopped(Fate::Blocked));
      seek_faults(solver);
      seek_reorderings(solver);
      if (inquiry_.is_answered()) return true;
      const int livelock_depth = inquiry_.open<Hangs>().empty() ? depth_after_livelock : 2;
      if (deepening.deepest() >= livelock_depth && !livelocks && deepening.is_cut())
        livelocks = seek_livelock(deepening);
      if (inquiry_.is_answered()) return true;
      // The listing of states will settle the endings, unless a loop is cut.
      if (inquiry_.wants_states() && !deepening.is_complete()) seek_endings(solver);
      return livelocks && deepening.deepest() >= depth_after_livelock && !context_.options.bound &&
             !deepening.is_about_to_cover_repeats();
    });
  }

  void seek_endings(Solver& solver) {
    for (Asked* const asked : inquiry_.open<Ends>())
      seek(*asked, solver, goal_of(solver, std::get<Ends>(asked->question)));
  }

  void seek_fault(Asked& asked, Solver& solver) {
    const auto* const flag = std::get_if<RaisesFlag>(&asked.question);
    seek(
        asked, solver,
        flag != nullptr ? goal_of(solver, *flag) : goal_of(solver, std::get<FailsAssertion>(asked.question)));
  }

  void seek_faults(Solver& solver) {
    for (Asked* const asked : inquiry_.open<RaisesFlag, FailsAssertion>()) seek_fault(*asked, solver);
  }

  void seek_reorderings(Solver& solver) {
    const std::vector<Asked*> open = inquiry_.open<Reorders>();
    if (open.empty() || !properties_.has_ordered || some_thread_waits(solver.graph()) == graph::never) return;
    const Reordering reordering(solver);
    Term refuted = graph::never;
    for (Asked* const asked : open) {
      // The answer to an earlier question may have made the asker withdraw this one.
      const Term goal = reordering.goal_of(std::get<Reorders>(asked->question));
      if (asked->is_open() && goal != refuted && !seek(*asked, solver, goal)) refuted = goal;
    }
  }

  /// Returns whether threads can cycle for ever, which shows that deepening would never end. What hangs under
  /// the fair scheduler does so under any.
  bool seek_livelock(Deepening& deepening) {
    graph::Unrolling unrolling = deepening.unrolling();
    unrolling.extra_fates.insert(Fate::Cycle);
    Solver solver(context_.lowered, unrolling, context_.model, context_.options,
                  deepening.solver().deadline(), context_.workspace);
    const std::vector<Asked*> open = inquiry_.open<Hangs>();
    const Term form = open.empty() ? solver.graph().any_stopped(Fate::Cycle) : graph::always;
    if (form == graph::never) return false;
    inquiry_.announce(name_of(QuestionKind::Hang), solver.graph().events.size());
    const std::optional<Solution> solution =
        context_.find(solver, solver.terms().both(form, hangs(solver, {})));
    if (!solution) return false;
    const Execution& execution = solver.execution_of(*solution);
    for (Asked* const asked : open) inquiry_.answer_yes(*asked, execution);
    return execution.has_fate(Fate::Cycle);
  }

  void seek_with_write_backs(Deepening& with_write_backs) {
    inquiry_.note(
        "a failed atomic operation in a waiting loop writes its value back, and can undo a write that it "
        "is not atomic with; so no \"no\" is proved");
    with_write_backs.run([&](Solver& solver) {
      seek_endings(solver);
      seek_faults(solver);
      return true;
    });
  }

  // Proving that there are none.

  /// Notes that a question needs a relation which the model lacks.
  void note_lack(std::string_view relation, std::string_view need) {
    inquiry_.note(fmt::format("{} defines no '{}', which {} needs", context_.model.name, relation, need));
  }

  void close_endings() {
    for (Asked* const asked : inquiry_.open<Ends, Blocks>()) inquiry_.answer_no(*asked);
  }

  [[nodiscard]] bool is_ruled_out_by_the_code(const Asked& fault) const {
    const auto* const flag = std::get_if<RaisesFlag>(&fault.question);
    return flag != nullptr ? never_raises(context_, flag->name) : never_fails_assertion(context_.program());
  }

  void rule_out_faults_by_the_code() {
    for (Asked* const asked : inquiry_.open<RaisesFlag, FailsAssertion>()) {
      if (is_ruled_out_by_the_code(*asked)) inquiry_.answer_no(*asked);
    }
  }

  /// Whether a complete unrolling can prove that the fault does not happen. If not, it notes why.
  bool can_prove_absent(const Asked& fault, Deepening& plain) {
    const auto* const flag = std::get_if<RaisesFlag>(&fault.question);
    if (flag == nullptr && !properties_.has_happens_before && needs_happens_before(plain.solver())) {
      note_lack("hb", "the check of a local variable's life");
      return false;
    }
    if (flag != nullptr && kind_of(flag->name) == QuestionKind::OtherFlag && plain.leaves_out_repeats() &&
        !needs_an_end(*flag, context_.model) && !never_raises(context_, flag->name)) {
      inquiry_.note(fmt::format(
          "a loop can repeat its writes any number of times, and '{}' may depend on how often", flag->name));
      return false;
    }
    return true;
  }

  /// Whether a flag may be raised only through idle iterations that link its events. If so, it notes that.
  bool may_need_more_idling(const Asked& fault, Solver& solver) {
    const auto* const flag = std::get_if<RaisesFlag>(&fault.question);
    if (flag == nullptr || kind_of(flag->name) != QuestionKind::OtherFlag) return false;
    std::vector<cat::Check> checks = context_.model.flags;
    std::erase_if(checks, [&](const cat::Check& check) { return check.name != flag->name; });
    if (!may_need_idle_iterations(solver, checks) || never_raises(context_, flag->name)) return false;
    inquiry_.note(
        fmt::format("a loop can go round any number of times, and '{}' may depend on how often", flag->name));
    return true;
  }

  /// An idle iteration can race with what happens only after its thread has gone on. Where that may be so,
  /// one such iteration is kept.
  void prove_faults(Deepening& plain) {
    std::map<std::set<const Loop*>, Deepening> deeper;
    for (Asked* const asked : inquiry_.open<RaisesFlag, FailsAssertion>()) {
      if (!can_prove_absent(*asked, plain)) continue;
      const std::set<const Loop*> loops = idle_loops_at_fault(plain.solver(), asked->question);
      Deepening* deepening = &plain;
      if (!loops.empty()) {
        deepening =
            &deeper.try_emplace(loops, plain, going_on_after_idle(plain.unrolling(), loops)).first->second;
        deepening->run([&](Solver& solver) {
          seek_fault(*asked, solver);
          return asked->verdict() == Verdict::Yes;
        });
      }
      if (asked->verdict() == Verdict::Yes || may_need_more_idling(*asked, plain.solver())) continue;
      if (deepening->is_complete() || is_ruled_out_by_the_code(*asked)) {
        inquiry_.answer_no(*asked);
      } else {
        inquiry_.note(deepening->why_incomplete());
      }
    }
  }

  void prove_reorderings(Deepening& plain) {
    if (inquiry_.open<Reorders>().empty()) return;
    if (!properties_.has_ordered &&
        (plain.leaves_out_repeats() ||
         context_.find(plain.solver(), some_thread_waits(plain.solver().graph()))))
      return note_lack("ordered", name_of(QuestionKind::DeadlockProne));
    if (plain.leaves_out_repeats()) {
      graph::Unrolling unrolling = plain.unrolling();
      unrolling.extra_fates.insert(Fate::Cycle);
      Deepening cycling(plain, unrolling);
      seek_reorderings(cycling.solver());
      // The proof below is that there is no reordering at all.
      if (inquiry_.has_witness<Reorders>()) return;
      if (cycling.solver().find(Reordering(cycling.solver(), Aim::Proof).goal_of({})))
        return inquiry_.note(
            "threads may keep changing memory for ever, and no reordering was found among them, nor ruled "
            "out");
    }
    for (Asked* const asked : inquiry_.open<Reorders>()) inquiry_.answer_no(*asked);
  }

  void answer_hangs(Deepening& best, Standing standing) {
    for (Asked* const asked : inquiry_.open<Hangs>()) {
      if (notifies_sleepers(best.solver().graph()) && !properties_.has_happens_before)
        return note_lack("hb", "atomic::wait");
      inquiry_.announce(name_of(asked->question), best.solver().graph().events.size());
      HangSearch& search = unrollings_.hang_search();
      const Verdict verdict =
          search.decide(std::get<Hangs>(asked->question).promises,
                        [&](const Execution& hang) { inquiry_.answer_yes(*asked, hang); });
      if (verdict == Verdict::Unknown) inquiry_.note(search.why_unknown());
      if (verdict == Verdict::No && standing != Standing::LosesWriteBacks) inquiry_.answer_no(*asked);
    }
  }

  // Listing and counting.

  void list_states(Solver& solver, Standing standing) {
    inquiry_.announce(name_of(QuestionKind::States), solver.graph().events.size());
    const std::vector<Observable>& observed = context_.program().condition.observed;
    std::vector<Term> listed;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      if (observed[i].listed) listed.push_back(solver.graph().observed[i]);
    }
    const bool is_exhausted = solver.enumerate(
        context_.narrowed(solver, goal_of(solver, Ends())), std::move(listed),
        [&](const Solution& solution) { return inquiry_.add_state(solver.execution_of(solution)); });
    if (solver.left_out_values())
      inquiry_.note(
          "some listed values can be anything (undefined, or out of thin air), so the states show only a "
          "few of them");
    if (!is_exhausted || solver.left_out_values()) return seek_endings(solver);
    if (standing == Standing::Complete) inquiry_.close_states();
  }

  void count_executions(Deepening& deepening) {
    if (deepening.leaves_out_repeats())
      return inquiry_.note(
          "a loop can repeat its writes any number of times, so the executions have no number");
    Solver& solver = deepening.solver();
    inquiry_.announce(name_of(QuestionKind::Executions), solver.graph().events.size());
    questions::Count count;
    std::vector<Value> observed;
    solver.each(context_.narrowed(solver, goal_of(solver, Ends())), [&](const Solution& solution) {
      observed.clear();
      for (const Term term : solver.graph().observed) observed.push_back(solution.values[term]);
      ++count.all;
      if (context_.program().condition.proposition.evaluate(observed) != 0) ++count.satisfying;
      return true;
    });
    inquiry_.answer_count(count);
  }

  const Context& context_;
  const cat::Properties& properties_;
  Unrollings& unrollings_;
  questions::Inquiry& inquiry_;
};

}  // namespace

void answer_inquiry(const Context& context, Unrollings& unrollings, questions::Inquiry& inquiry) {
  Answering(context, unrollings, inquiry).run();
}

}  // namespace fenceline::solve
