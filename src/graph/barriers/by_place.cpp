// GLSL's barriers and subgroup operations: invocations meet at one "place", which is one instruction in one
// iteration of each loop around it. Places are settled in the order in which they run, so the results of
// earlier places are known at later ones.
//
// Where control flow is uniform in a subgroup, all its lanes take part. Where some lane goes another way,
// SPIR-V does not say which of the rest stay together, so they may form any groups. Those groups change only
// at a branch or a join. A lane that has stopped on its way to the place has not gone another way, so the
// rest wait for it. The `id` of an operation is true where the lanes may be apart although all come to it.

#include <algorithm>
#include <map>
#include <tuple>

#include "graph/barriers/settlement.hpp"
#include "support/components.hpp"

namespace fenceline::graph {
namespace {

/// The header and the iteration of each loop, outermost first. Compared lexicographically, an earlier moment
/// is less.
std::vector<std::size_t> moment_of(const Iterations& iterations) {
  std::vector<std::size_t> moment;
  for (const auto& [loop, count] : iterations)
    moment.insert(moment.end(), {loop->header, std::size_t(count)});
  return moment;
}

/// The instructions from which `target` can be reached with no new iteration of a loop around it.
std::vector<bool> ways_to(const Body& body, const Flow& flow, std::size_t target) {
  EdgeList reversed;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    for (const std::size_t next : successors(body, at)) {
      if (next > at || !flow.loop_at(next)->contains(target)) reversed.emplace_back(next, at);
    }
  }
  return reachable_from(body.code.size() + 1, reversed, target);
}

/// For each instruction, the first of the straight run of code that it is in.
std::vector<std::size_t> straight_runs(const Body& body) {
  std::vector<std::size_t> first(body.code.size() + 1);
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    const auto* jump = std::get_if<Jump>(&body.code[at].operation);
    if (jump == nullptr) continue;
    first[at + 1] = at + 1;
    first[jump->target] = jump->target;
  }
  for (std::size_t at = 1; at < first.size(); ++at) first[at] = std::max(first[at], first[at - 1]);
  return first;
}

/// The instruction that a stopped thread would run next.
std::size_t next_instruction(const Body& body, const Stop& stop) {
  if (stop.fate == Fate::Blocked) return stop.instruction + 1;
  if (stop.fate != Fate::Parked) return stop.instruction;
  switch (stop.place.kind) {
    case ParkingPlace::Kind::FallenThrough:
      return stop.instruction + 1;
    case ParkingPlace::Kind::Jumped:
      return std::get<Jump>(body.code[stop.instruction].operation).target;
    case ParkingPlace::Kind::End:
      return body.code.size();
    default:
      return stop.instruction;
  }
}

class Places {
 public:
  explicit Places(Settlement& settlement)
      : settlement_(settlement),
        graph_(settlement.graph),
        terms_(graph_.terms),
        lowered_(*graph_.lowered),
        stops_(lowered_.threads()) {
    for (const Stop& stop : graph_.stops) stops_[stop.thread].push_back(&stop);
    for (const Body& body : graph_.program().bodies) runs_.push_back(straight_runs(body));
  }

  /// `arrivals` are all that one group has at one place, by thread.
  void meet(const std::vector<Arrival*>& arrivals) {
    const std::vector<const Arrival*> receivers = simplified(arrivals);
    if (receivers.empty()) return;
    const Arrival& first = *receivers.front();

    std::map<std::size_t, Term> arrives;
    for (const ThreadId thread : lowered_.members(first.thread, first.barrier->reach()))
      arrives[thread] = never;
    for (const Arrival* receiver : receivers) arrives[receiver->thread] = receiver->guard;
    const Groups& groups = groups_at(receivers, arrives);

    BarrierInstance whole{receivers};
    std::vector<Term> everyone;
    for (const auto& [thread, guard] : arrives) {
      everyone.push_back(guard);
      whole.missing.emplace_back(ThreadId(thread), terms_.negation(terms_.either(groups.is_split, guard)));
    }
    const Term opens = terms_.either(groups.is_split, terms_.all(std::move(everyone)));
    for (const Arrival* receiver : receivers) {
      if (receiver->barrier->waits) settlement_.equations.define(settlement_.step(*receiver).success, opens);
      whole.participants.push_back({receiver, receiver->guard, always});
    }
    if (groups.is_split == never) return settlement_.add(std::move(whole));
    for (const Arrival* receiver : receivers) settlement_.add(group_of(*receiver, whole, groups));
  }

 private:
  /// How the lanes in one straight run of code are divided.
  struct Groups {
    /// Whether the lanes may form any groups. If not, they are all together.
    Term is_split = never;
    /// For each thread that arrives, the first thread of its group.
    std::map<std::size_t, Term> leader;
  };

  /// Substitutes the outcomes of earlier places into the arrivals, and returns those that can still run.
  std::vector<const Arrival*> simplified(const std::vector<Arrival*>& arrivals) {
    settlement_.deadline.poll();
    std::vector<Term> parts;
    for (const Arrival* arrival : arrivals)
      parts.insert(parts.end(), {arrival->guard, arrival->operand, arrival->lane, arrival->id});
    settlement_.equations.substitute(parts);
    std::vector<const Arrival*> running;
    auto part = parts.begin();
    for (Arrival* arrival : arrivals) {
      for (Term* field : {&arrival->guard, &arrival->operand, &arrival->lane, &arrival->id}) *field = *part++;
      if (arrival->guard != never) {
        running.push_back(arrival);
      } else {
        const Barrier* const barrier = arrival->barrier;
        if (barrier->waits) settlement_.equations.define(settlement_.step(*arrival).success, never);
        if (barrier->result != Barrier::Result::None)
          settlement_.equations.define(settlement_.step(*arrival).result, never);
      }
    }
    return running;
  }

  /// Whether the steps that `stop` repeats include the instruction.
  Term repeats_instruction(const Stop& stop, std::size_t instruction) {
    std::vector<Term> ways;
    for (std::size_t at = stop.first_step; at < stop.end_step; ++at) {
      if (graph_.steps[at].instruction == instruction) ways.push_back(graph_.steps[at].guard);
    }
    return terms_.any(std::move(ways));
  }

  /// Whether a thread that went on from `stop` could still come to the place of `receiver`. Both threads must
  /// run the same code.
  Term could_come(const Stop& stop, const Arrival& receiver) {
    const Body& body = lowered_.body(receiver.thread);
    const std::size_t target = settlement_.step(receiver).instruction;
    const std::size_t next = next_instruction(body, stop);
    for (std::size_t depth = 0; depth < std::min(stop.iterations.size(), receiver.iterations.size());
         ++depth) {
      const auto& [loop, count] = stop.iterations[depth];
      if (loop != receiver.iterations[depth].first) break;
      const int wanted = receiver.iterations[depth].second;
      if (stop.repeats() && depth + 1 == stop.iterations.size())
        return count < wanted ? repeats_instruction(stop, target) : never;
      if (count != wanted) return count < wanted && loop->contains(next) ? always : never;
    }
    const auto [ways, is_new] = ways_.try_emplace({&body, target});
    if (is_new) ways->second = ways_to(body, lowered_.flow(receiver.thread), target);
    return ways->second[next] ? always : never;
  }

  /// Whether `thread` has stopped on its way to the place of `receiver`.
  Term is_held_up(ThreadId thread, const Arrival& receiver) {
    if (&lowered_.body(thread) != &lowered_.body(receiver.thread)) return never;
    std::vector<Term> ways;
    for (const Stop* stop : stops_[thread])
      ways.push_back(terms_.both(stop->when, could_come(*stop, receiver)));
    settlement_.equations.substitute(ways);
    return terms_.any(std::move(ways));
  }

  /// Whether some lane has gone another way, given that one of `receivers` runs.
  Term some_lane_strays(const std::vector<const Arrival*>& receivers,
                        const std::map<std::size_t, Term>& arrives) {
    std::vector<Term> guards;
    guards.reserve(receivers.size());
    for (const Arrival* receiver : receivers) guards.push_back(receiver->guard);
    const Term some_runs = terms_.any(std::move(guards));
    std::vector<Term> ways;
    for (const auto& [thread, guard] : arrives) {
      settlement_.deadline.poll();
      if (guard != never && terms_.implies(some_runs, guard)) continue;
      const Term comes = terms_.either(guard, is_held_up(ThreadId(thread), *receivers.front()));
      if (!terms_.implies(some_runs, comes)) ways.push_back(terms_.both(some_runs, terms_.negation(comes)));
    }
    return terms_.given(terms_.any(std::move(ways)), some_runs);
  }

  /// Chooses the groups. Each lane joins the group of an earlier lane or starts its own, so each division
  /// arises in just one way.
  void divide(const std::vector<const Arrival*>& receivers, Groups& groups) {
    std::vector<std::pair<Term, Term>> leaders;
    for (const Arrival* receiver : receivers) {
      settlement_.deadline.poll();
      const Term own = terms_.constant(static_cast<Value>(receiver->thread));
      Term leader = own;
      Term is_alone = terms_.both(receiver->guard, groups.is_split);
      for (const auto& [other, leads] : leaders) {
        const Term joins = settlement_.choice(receiver->thread, terms_.both(is_alone, leads));
        leader = terms_.select(joins, other, leader);
        is_alone = terms_.both(is_alone, terms_.negation(joins));
      }
      leaders.emplace_back(own, is_alone);
      groups.leader[receiver->thread] = leader;
    }
  }

  const Groups& groups_at(const std::vector<const Arrival*>& receivers,
                          const std::map<std::size_t, Term>& arrives) {
    const Arrival& first = *receivers.front();
    if (first.barrier->members != Barrier::Members::AnyLanes) return undivided_;
    const std::size_t body = graph_.program().threads[first.thread].body;
    const auto [groups, is_new] = groups_.try_emplace({body, runs_[body][settlement_.step(first).instruction],
                                                       arrives.begin()->first, moment_of(first.iterations)});
    if (is_new) {
      groups->second.is_split = some_lane_strays(receivers, arrives);
      for (const Arrival* receiver : receivers)
        groups->second.is_split =
            terms_.either(groups->second.is_split, terms_.both(receiver->guard, terms_.truth(receiver->id)));
      if (groups->second.is_split != never) divide(receivers, groups->second);
    }
    return groups->second;
  }

  /// The part of `whole` that `receiver` meets: the lanes of its own group, if the subgroup is split.
  BarrierInstance group_of(const Arrival& receiver, const BarrierInstance& whole, const Groups& groups) {
    settlement_.deadline.poll();
    BarrierInstance own{{&receiver}, {}, whole.missing};
    for (const Arrival* other : whole.receivers) {
      const Term stays = terms_.equal(groups.leader.at(receiver.thread), groups.leader.at(other->thread));
      const Term runs = other == &receiver ? always : other->guard;
      own.participants.push_back({other, terms_.both(runs, terms_.implication(groups.is_split, stays)),
                                  terms_.implication(groups.is_split, terms_.both(runs, stays))});
    }
    return own;
  }

  Settlement& settlement_;
  EventGraph& graph_;
  Terms& terms_;
  const LoweredProgram& lowered_;
  std::vector<std::vector<const Stop*>> stops_;
  std::map<std::pair<const Body*, std::size_t>, std::vector<bool>> ways_;
  /// The `straight_runs` of each body.
  std::vector<std::vector<std::size_t>> runs_;
  /// By body, straight run, first thread of the subgroup, and iterations.
  std::map<std::tuple<std::size_t, std::size_t, std::size_t, std::vector<std::size_t>>, Groups> groups_;
  Groups undivided_;
};

}  // namespace

void meet_by_place(Settlement& settlement) {
  const LoweredProgram& lowered = *settlement.graph.lowered;
  if (!lowered.meets_by_place()) return;
  // By body, moment and group.
  std::map<std::tuple<std::size_t, std::vector<std::size_t>, int>, std::vector<Arrival*>> by_place;
  for (Arrival& arrival : settlement.arrivals) {
    if (!arrival.barrier->meets_by_place()) continue;
    settlement.deadline.poll();
    std::vector<std::size_t> moment = moment_of(arrival.iterations);
    moment.push_back(settlement.step(arrival).instruction);
    const std::size_t body = lowered.program().threads[arrival.thread].body;
    by_place[{body, std::move(moment), lowered.group(arrival.thread, arrival.barrier->reach())}].push_back(
        &arrival);
  }
  Places places(settlement);
  for (const auto& [place, arrivals] : by_place) places.meet(arrivals);
}

}  // namespace fenceline::graph
