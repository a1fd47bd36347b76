// The barriers of CUDA and of the column formats: a thread's n-th arrival meets the n-th of each other
// member.

#include <algorithm>
#include <map>
#include <tuple>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

using Members = Barrier::Members;

/// The arrivals of one group of threads at barriers of one name. No others can meet them.
class NamedBarrier {
 public:
  NamedBarrier(Settlement& settlement, const std::vector<Term>& thread_ends,
               const std::vector<const Arrival*>& arrivals)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        lowered_(*settlement.graph.lowered),
        thread_ends_(thread_ends),
        barrier_(*arrivals.front()->barrier),
        members_(lowered_.members(arrivals.front()->thread, barrier_.reach())) {
    for (const Arrival* arrival : arrivals) {
      settlement.deadline.poll();
      std::vector<Turn>& turns = turns_[arrival->thread];
      const Term publishes =
          arrival->barrier->quorum ? settlement.choice(arrival->thread, arrival->guard) : always;
      turns.push_back({arrival, count_before(*arrival, turns), publishes});
    }
  }

  /// Arrivals with the same count, id and kind meet the same threads, so they share an instance.
  void meet() {
    std::map<std::tuple<std::size_t, std::size_t, std::size_t, bool, std::optional<int>>,
             std::vector<const Turn*>>
        alike;
    for (const auto& [thread, turns] : turns_) {
      for (const Turn& turn : turns) {
        const Barrier& barrier = *turn.arrival->barrier;
        alike[{turn.count, turn.arrival->id, takes_part(*turn.arrival), barrier.waits, barrier.quorum}]
            .push_back(&turn);
      }
    }
    for (const auto& [key, receivers] : alike) add_instance(receivers);
  }

 private:
  /// An arrival, with its number among its thread's arrivals.
  struct Turn {
    const Arrival* arrival;
    /// How often its thread has arrived with this id before.
    Term count;
    Term publishes;
  };

  Term sum(Term total, Term amount) { return terms_.apply(Op::Add, long_type, total, amount); }

  Term count_before(const Arrival& arrival, const std::vector<Turn>& earlier) {
    Term count = never;
    for (std::size_t i = earlier.size(); i-- > 0;) {
      const Turn& turn = earlier[i];
      const Term guard = turn.arrival->guard;
      const Term same = terms_.equal(arrival.id, turn.arrival->id);
      if (same == never || terms_.excludes(arrival.guard, guard)) continue;
      const Term counts = terms_.both(terms_.implies(arrival.guard, guard) ? always : guard, same);
      count = sum(count, counts);
      if (counts == always) return sum(count, turn.count);
    }
    return count;
  }

  Term in_mask(Term mask, ThreadId thread) {
    return terms_.truth(
        terms_.apply(Op::BitAnd, long_type, mask, terms_.constant(lowered_.mask_bit(thread))));
  }

  /// A lane that its own mask leaves out has failed an assertion, and meets nobody.
  Term takes_part(const Arrival& arrival) {
    return barrier_.members == Members::LiveLanes ? in_mask(arrival.id, arrival.thread) : always;
  }

  /// Whether a barrier with this id counts on `thread`.
  Term expects(Term id, ThreadId thread) {
    if (barrier_.members == Members::LiveLanes) return in_mask(id, thread);
    if (barrier_.members == Members::LiveWorkgroup) return always;
    std::vector<Term> ways;
    for (const Instruction& instruction : lowered_.body(thread).code) {
      const auto* other = std::get_if<Barrier>(&instruction.operation);
      if (other == nullptr || other->members != barrier_.members || other->name != barrier_.name ||
          other->id.has_value() != barrier_.id.has_value())
        continue;
      if (!other->id) return always;
      if (other->id->is_constant()) ways.push_back(terms_.equal(id, terms_.constant(other->id->value)));
    }
    for (const Turn& turn : turns_[thread]) ways.push_back(terms_.equal(id, turn.arrival->id));
    return terms_.any(std::move(ways));
  }

  /// Whether `thread` has exited, so that the barrier does not wait for it. `avoided` has the `success` of
  /// its arrivals at this very instance. They are taken to be false, since a thread that passed one has
  /// arrived anyway. That removes most cycles from the equations.
  Term exits(ThreadId thread, const std::vector<Term>& avoided) {
    if (barrier_.members != Members::LiveWorkgroup && barrier_.members != Members::LiveLanes) return never;
    Term ends = thread_ends_[thread];
    if (std::ranges::any_of(avoided, [&](Term opens) { return terms_.implies(ends, opens); })) return never;
    if (!avoided.empty())
      terms_.rewrite({&ends, 1},
                     [&](Term leaf) { return std::ranges::count(avoided, leaf) > 0 ? never : leaf; });
    return ends;
  }

  /// Adds the arrivals of `thread` that may meet `receiver`. Returns whether that thread lets the barrier
  /// open: it has arrived, has exited, or is not expected.
  Term add_participants(const Turn& receiver, ThreadId thread, BarrierInstance& instance) {
    const Term expected = terms_.both(takes_part(*receiver.arrival), expects(receiver.arrival->id, thread));
    if (expected == never) return always;
    std::vector<Term> ways;
    std::vector<Term> passed;
    for (const Turn& turn : turns_[thread]) {
      const Term in_turn = terms_.equal(receiver.count, turn.count);
      if (in_turn == never) continue;
      const Term same = terms_.both(in_turn, terms_.equal(receiver.arrival->id, turn.arrival->id));
      if (same == always && turn.arrival->barrier->waits)
        passed.push_back(settlement_.step(*turn.arrival).success);
      const Term meets = terms_.all({expected, same, turn.arrival->guard});
      if (meets == never) continue;
      ways.push_back(meets);
      instance.participants.push_back({turn.arrival, meets, meets, turn.publishes});
    }
    const Term gone = exits(thread, passed);
    const Barrier& barrier = *receiver.arrival->barrier;
    if (ways.size() == 1 && gone == never && barrier.waits && !barrier.quorum)
      instance.participants.back().present = expected;
    const Term arrives = terms_.any(std::move(ways));
    if (gone != never && !barrier.quorum)
      instance.exits.push_back({thread, terms_.all({expected, gone, terms_.negation(arrives)})});
    const Term ready = terms_.implication(expected, terms_.either(arrives, gone));
    instance.missing.emplace_back(thread, terms_.negation(ready));
    return ready;
  }

  /// Whether the barrier opens. The first arrivals, up to the quorum, publish. A later arrival does not, and
  /// finds the barrier open. Which arrivals are first is a choice, and this adds the assumptions that limit
  /// it.
  Term quorum_reached(const std::vector<const Turn*>& receivers, const BarrierInstance& instance) {
    Term count = never;
    for (const BarrierInstance::Participant& participant : instance.participants)
      count = sum(count, terms_.both(participant.meets, participant.publishes));
    const Term quorum = terms_.constant(receivers.front()->arrival->barrier->quorum.value());
    const Term reached = terms_.negation(terms_.apply(Op::Less, long_type, count, quorum));
    const Term exceeded = terms_.apply(Op::Less, long_type, quorum, count);
    for (const Turn* receiver : receivers) {
      settlement_.graph.assumptions.push_back(terms_.implication(
          receiver->arrival->guard,
          terms_.both(terms_.negation(exceeded), terms_.either(receiver->publishes, reached))));
    }
    return reached;
  }

  void add_instance(const std::vector<const Turn*>& receivers) {
    const Turn& first = *receivers.front();
    const bool in_one_thread = first.arrival->thread == receivers.back()->arrival->thread;
    BarrierInstance instance;
    std::vector<Term> ready;
    for (const ThreadId thread : members_) {
      settlement_.deadline.poll();
      if (!in_one_thread || thread != first.arrival->thread) {
        ready.push_back(add_participants(first, thread, instance));
        continue;
      }
      for (const Turn* receiver : receivers) {
        const Term runs = receivers.size() == 1 ? always : receiver->arrival->guard;
        instance.participants.push_back({receiver->arrival, runs, runs, receiver->publishes});
      }
    }
    const Barrier& barrier = *first.arrival->barrier;
    const Term opens = settlement_.graph.add_variable({.kind = Variable::Kind::Pending}, bool_type);
    settlement_.equations.define(
        opens, barrier.quorum ? quorum_reached(receivers, instance) : terms_.all(std::move(ready)));
    for (const Turn* receiver : receivers) {
      const Arrival& arrival = *receiver->arrival;
      instance.receivers.push_back(&arrival);
      if (barrier.waits) settlement_.equations.define(settlement_.step(arrival).success, opens);
    }
    settlement_.add(std::move(instance));
  }

  Settlement& settlement_;
  Terms& terms_;
  const LoweredProgram& lowered_;
  /// For each thread, whether it ends.
  const std::vector<Term>& thread_ends_;
  const Barrier& barrier_;
  std::vector<ThreadId> members_;
  std::map<std::size_t, std::vector<Turn>> turns_;
};

}  // namespace

void meet_by_count(Settlement& settlement) {
  const LoweredProgram& lowered = *settlement.graph.lowered;
  std::map<std::tuple<Members, int, int, bool>, std::vector<const Arrival*>> by_name;
  for (const Arrival& arrival : settlement.arrivals) {
    const Barrier* const barrier = arrival.barrier;
    if (barrier->meets_by_place()) continue;
    const int group = lowered.group(arrival.thread, barrier->reach());
    by_name[{barrier->members, group, barrier->name, barrier->id.has_value()}].push_back(&arrival);
  }
  std::vector<Term> thread_ends(lowered.threads(), never);
  for (const Stop& stop : settlement.graph.stops) {
    if (stop.fate == Fate::Ended)
      thread_ends[stop.thread] = settlement.graph.terms.either(thread_ends[stop.thread], stop.when);
  }
  for (const auto& [name, arrivals] : by_name) NamedBarrier(settlement, thread_ends, arrivals).meet();
}

}  // namespace fenceline::graph
