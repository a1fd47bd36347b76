// Whether a barrier opens depends on who arrives, which depends on the barriers before. The answer is the
// least solution of those equations: two threads that each wait for the other to pass are blocked. It is
// found by substitution, from "nothing opens" upward, so the engines see ordinary guards over the values
// read; where every thread is sure to arrive, the guards fold away.

#include "graph/barriers.hpp"

#include <algorithm>
#include <map>

#include "support/components.hpp"

namespace fenceline::graph {
namespace {

using Arrival = Rendezvous::Arrival;
using Members = Barrier::Members;

class Settlement {
 public:
  Settlement(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline)
      : graph_(graph),
        terms_(graph.terms),
        subject_(*graph.subject),
        rendezvous_(rendezvous),
        arrivals_(rendezvous.arrivals),
        deadline_(deadline),
        by_thread_(subject_.threads()) {}

  void run() {
    for (std::size_t a = 0; a < arrivals_.size(); ++a) {
      deadline_.poll();
      ordinals_.push_back(ordinal(a));
      by_thread_[step(a).thread].push_back(a);
      publishes_.push_back(arrivals_[a].barrier->quorum ? choice(a, always) : always);
    }
    for (std::size_t a = 0; a < arrivals_.size(); ++a) settle(a);
    settle_iterations();
    limit_active_lanes();
    solve();
  }

 private:
  /// Another arrival, and whether it runs and meets this one.
  using Partners = std::vector<std::pair<std::size_t, Term>>;

  [[nodiscard]] const Step& step(std::size_t arrival) const { return graph_.steps[arrivals_[arrival].step]; }
  Term sum(Term total, Term amount) { return terms_.apply(Op::Add, long_type, total, amount); }
  Term lane_bit(ThreadId thread) { return terms_.constant(Value{1} << (subject_.lane(thread) % 64)); }
  Term has_lane(Term mask, ThreadId thread) {
    return terms_.truth(terms_.apply(Op::BitAnd, long_type, mask, lane_bit(thread)));
  }

  Term same_barrier(std::size_t a, std::size_t b) {
    const Barrier& first = *arrivals_[a].barrier;
    const Barrier& second = *arrivals_[b].barrier;
    if (first.name != second.name || first.members != second.members ||
        first.id.has_value() != second.id.has_value())
      return never;
    if (first.members == Members::Workgroup && arrivals_[a].instance != arrivals_[b].instance) return never;
    return terms_.equal(arrivals_[a].id, arrivals_[b].id);
  }

  /// How often its thread has arrived at this barrier before.
  Term ordinal(std::size_t a) {
    Term count = never;
    for (const std::size_t earlier : by_thread_[step(a).thread]) {
      const Term guard = step(earlier).guard;
      if (terms_.excludes(step(a).guard, guard)) continue;
      count = sum(count, terms_.both(terms_.implies(step(a).guard, guard) ? always : guard,
                                     same_barrier(a, earlier)));
    }
    return count;
  }

  static Scope reach(Members members) {
    if (members == Members::DeclaredAnywhere) return Scope::System;
    return members == Members::LiveLanes || members == Members::AnyLanes ? Scope::Subgroup : Scope::Workgroup;
  }

  /// Whether the barrier of `a` counts on `thread`.
  Term expects(std::size_t a, ThreadId thread) {
    const Barrier& barrier = *arrivals_[a].barrier;
    if (reach(barrier.members) == Scope::Subgroup)
      return terms_.both(has_lane(arrivals_[a].id, thread), has_lane(arrivals_[a].id, step(a).thread));
    if (barrier.members == Members::Workgroup || barrier.members == Members::LiveWorkgroup) return always;
    std::vector<Term> ways;
    for (const Instruction& instruction : subject_.body(thread).code) {
      const auto* other = std::get_if<Barrier>(&instruction.operation);
      if (other == nullptr || other->name != barrier.name || other->id.has_value() != barrier.id.has_value())
        continue;
      if (!other->id) return always;
      if (other->id->is_constant())
        ways.push_back(terms_.equal(arrivals_[a].id, terms_.constant(other->id->value)));
    }
    for (const std::size_t b : by_thread_[thread]) ways.push_back(same_barrier(a, b));
    return terms_.any(std::move(ways));
  }

  /// Whether `thread` ends without passing the arrivals in `avoided`. Leaving those out cuts most cycles.
  Term exits(ThreadId thread, const std::vector<Term>& avoided) {
    Term ended = graph_.stopped(thread, Stop::Kind::Ended);
    terms_.rewrite({&ended, 1},
                   [&](Term leaf) { return std::ranges::count(avoided, leaf) > 0 ? never : leaf; });
    return ended;
  }

  void settle(std::size_t a) {
    deadline_.poll();
    const Barrier& barrier = *arrivals_[a].barrier;
    Partners partners;
    std::vector<Term> ready;
    for (const ThreadId thread : subject_.members(step(a).thread, reach(barrier.members))) {
      if (thread == step(a).thread) continue;
      const Term expected = expects(a, thread);
      std::vector<Term> ways;
      std::vector<Term> sure;
      for (const std::size_t b : by_thread_[thread]) {
        const Term same = terms_.both(same_barrier(a, b), terms_.equal(ordinals_[a], ordinals_[b]));
        if (same == always) sure.push_back(step(b).success);
        ways.push_back(terms_.all({expected, same, step(b).guard}));
        if (ways.back() != never) partners.emplace_back(b, ways.back());
      }
      Term there = terms_.any(std::move(ways));
      if (barrier.members == Members::LiveWorkgroup || barrier.members == Members::LiveLanes) {
        const Term gone = terms_.all({expected, terms_.negation(there), exits(thread, sure)});
        excused_.push_back({arrivals_[a].step, thread, gone});
        there = terms_.either(there, gone);
      }
      ready.push_back(terms_.implication(expected, there));
      graph_.absences.push_back({arrivals_[a].step, thread, terms_.negation(ready.back())});
    }
    const Term opens = barrier.quorum ? quorum_reached(a, partners) : terms_.all(std::move(ready));
    if (barrier.waits) define(step(a).success, opens);
    if (barrier.members == Members::AnyLanes)
      graph_.assumptions.push_back(terms_.implication(step(a).guard, opens));
    if (barrier.result != Barrier::Result::None) define(step(a).result, result(a, partners));
    for (const auto& [b, meets] : partners) record(a, b, meets);
  }

  /// The first arrivals publish, and open the barrier. A later one finds it open.
  Term quorum_reached(std::size_t a, const Partners& partners) {
    Term count = publishes_[a];
    for (const auto& [b, meets] : partners) count = sum(count, terms_.both(meets, publishes_[b]));
    const Term quorum = terms_.constant(*arrivals_[a].barrier->quorum);
    const Term reached = terms_.negation(terms_.apply(Op::Less, long_type, count, quorum));
    const Term exceeded = terms_.apply(Op::Less, long_type, quorum, count);
    graph_.assumptions.push_back(terms_.implication(
        step(a).guard, terms_.both(terms_.negation(exceeded), terms_.either(publishes_[a], reached))));
    return reached;
  }

  void record(std::size_t a, std::size_t b, Term meets) {
    graph_.meetings.push_back({arrivals_[a].step, arrivals_[b].step, terms_.both(step(a).guard, meets)});
    if (!arrivals_[a].event || !arrivals_[a].barrier->waits) return;
    const Term when = terms_.all({terms_.given(meets, step(b).guard), publishes_[b], step(a).success});
    graph_.edges.push_back({Base::Barrier, *arrivals_[b].event, *arrivals_[a].event, when});
  }

  Term choice(std::size_t a, Term guard) {
    guard = terms_.both(step(a).guard, guard);
    if (guard == never) return never;
    return graph_.add_variable({.kind = Variable::Kind::Choice, .guard = guard, .thread = step(a).thread},
                               bool_type);
  }

  /// From a lane that takes no part the value is undefined. The caller's own and two extremes stand for any.
  Term shuffled(std::size_t a, const Partners& partners) {
    std::vector<Term> gives;
    for (const auto& [b, meets] : partners)
      gives.push_back(terms_.both(
          meets, terms_.equal(arrivals_[a].lane, terms_.constant(subject_.lane(step(b).thread)))));
    const Term is_wild = choice(a, terms_.negation(terms_.any(gives)));
    constexpr Value extreme = 0x7BAD'BEEF;
    Term value = terms_.select(choice(a, is_wild), terms_.constant(-extreme), terms_.constant(extreme));
    value = terms_.select(is_wild, value, arrivals_[a].operand);
    for (std::size_t i = 0; i < partners.size(); ++i)
      value = terms_.select(gives[i], arrivals_[partners[i].first].operand, value);
    return value;
  }

  Term result(std::size_t a, Partners partners) {
    const Arrival& own = arrivals_[a];
    const Barrier::Result kind = own.barrier->result;
    partners.emplace_back(a, always);
    if (kind == Barrier::Result::Shuffle) return shuffled(a, partners);
    Term value = never;
    for (const auto& [b, meets] : partners) {
      const Term operand = arrivals_[b].operand;
      const Term counted = terms_.both(
          meets, kind == Barrier::Result::Match ? terms_.equal(operand, own.operand) : terms_.truth(operand));
      value = sum(
          value,
          terms_.select(counted, kind == Barrier::Result::Count ? always : lane_bit(step(b).thread), never));
    }
    return value;
  }

  /// Iterations are idle only all together: the greatest set in which none meets a thread outside it.
  void settle_iterations() {
    const auto& iterations = rendezvous_.iterations;
    const auto holds = [](const Rendezvous::Iteration& iteration, std::size_t at) {
      return iteration.first_step <= at && at < iteration.end_step;
    };
    std::vector<Term> idle;
    for (const auto& iteration : iterations) idle.push_back(iteration.idle_alone);
    for (std::size_t round = 1; round < subject_.threads() && !idle.empty(); ++round) {
      deadline_.poll();
      std::vector<std::vector<Term>> needs;
      for (const auto& iteration : iterations) needs.push_back({iteration.idle_alone});
      for (const Meeting& meeting : graph_.meetings) {
        std::vector<Term> ways;
        for (std::size_t i = 0; i < idle.size(); ++i) {
          if (holds(iterations[i], meeting.other_step)) ways.push_back(idle[i]);
        }
        const Term need = terms_.implication(meeting.when, terms_.any(std::move(ways)));
        for (std::size_t i = 0; i < idle.size(); ++i) {
          if (holds(iterations[i], meeting.step)) needs[i].push_back(need);
        }
      }
      for (std::size_t i = 0; i < idle.size(); ++i) idle[i] = terms_.all(std::move(needs[i]));
    }
    for (std::size_t i = 0; i < idle.size(); ++i) define(iterations[i].idle, idle[i]);
  }

  /// A lane that an earlier barrier did not wait for has exited, so it is in no later `__activemask()`.
  void limit_active_lanes() {
    for (std::size_t at = 0; at < graph_.steps.size(); ++at) {
      const Step& query = graph_.steps[at];
      const auto* choose = std::get_if<Choose>(&graph_.instruction(query).operation);
      if (choose == nullptr || choose->kind != Choose::Kind::ActiveLanes) continue;
      for (const Absence& exit : excused_) {
        const Step& barrier = graph_.steps[exit.step];
        if (exit.step > at || barrier.thread != query.thread ||
            !subject_.together(query.thread, exit.thread, Scope::Subgroup))
          continue;
        graph_.assumptions.push_back(terms_.negation(
            terms_.all({query.guard, barrier.guard, exit.when, has_lane(query.result, exit.thread)})));
      }
    }
  }

  void define(Term pending, Term definition) { definitions_[pending] = definition; }

  void solve() {
    EdgeList uses;
    for (const auto& [pending, definition] : definitions_) {
      for (const VariableId id : terms_.variables_of({&definition, 1}))
        uses.emplace_back(terms_[Term(pending)].variable(), id);
    }
    const std::vector<std::size_t> component = strong_components(graph_.variables.size(), uses);
    std::map<std::size_t, std::vector<std::size_t>> groups;
    std::map<std::size_t, Term> solution;
    for (const auto& [pending, definition] : definitions_) {
      groups[component[terms_[Term(pending)].variable()]].push_back(pending);
      solution[pending] = never;
    }
    const auto substitute = [&](Term leaf) { return solution.contains(leaf) ? solution[leaf] : leaf; };
    for (const auto& [number, group] : groups) {
      // Each round opens a barrier or finds iterations idle, so that many rounds reach the solution.
      for (std::size_t round = 0, changed = 1; round < 2 * group.size() - 1 && changed > 0; ++round) {
        deadline_.poll();
        changed = 0;
        for (const std::size_t pending : group) {
          Term next = definitions_[pending];
          terms_.rewrite({&next, 1}, substitute);
          changed += static_cast<std::size_t>(std::exchange(solution[pending], next) != next);
        }
      }
    }
    const std::vector<Term*> fields = graph_.all_terms();
    std::vector<Term> roots;
    for (const Term* field : fields) roots.push_back(*field);
    terms_.rewrite(roots, substitute);
    for (std::size_t i = 0; i < fields.size(); ++i) *fields[i] = roots[i];
  }

  EventGraph& graph_;
  Terms& terms_;
  const Subject& subject_;
  const Rendezvous& rendezvous_;
  const std::vector<Arrival>& arrivals_;
  const Deadline& deadline_;
  std::vector<std::vector<std::size_t>> by_thread_;
  std::vector<Term> ordinals_;
  std::vector<Term> publishes_;
  /// The threads that a barrier does not wait for, because they have exited.
  std::vector<Absence> excused_;
  std::map<std::size_t, Term> definitions_;
};

}  // namespace

void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline) {
  if (rendezvous.arrivals.empty()) return;
  Settlement(graph, rendezvous, deadline).run();
  std::erase_if(graph.stops, [](const Stop& stop) { return stop.when == never; });
  std::erase_if(graph.absences, [](const Absence& absence) { return absence.when == never; });
}

}  // namespace fenceline::graph
