// Barriers, and the operations of warps and subgroups.

#include <fmt/format.h>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

using machine::Collective;

bool Machine::meet() {
  const auto index = static_cast<Index>(argument(0).bits);
  const Collective& collective = subject_.gpu.collectives[index];
  const Members members = collective.members;
  Thread& thread = *self_;
  thread.arrival = {index,
                    argument(1),
                    use(argument(2)),
                    use(argument(3)),
                    thread.visits.empty() ? 0 : state_at(thread.at),
                    collective.part == Collective::Part::OnlyWaits};
  if (thread.arrival.only_waits) {
    if (thread.opened == none) return stop_in_call(Status::Meeting);
    finish_wait(std::exchange(thread.opened, none), none);
    return give();
  }
  if (members == Members::Lanes && (thread.arrival.key >> thread.lane & 1U) == 0)
    return fail(FailureKind::OutsideMask,
                fmt::format("takes part in {} with the mask {:#x}, which leaves it out", collective.noun,
                            thread.arrival.key));
  const std::uint64_t key = members >= Members::Workgroup ? place_in_code()
                            : members == Members::Cluster ? 0
                                                          : thread.arrival.key;
  const std::uint64_t count =
      members == Members::Named || members == Members::Listed ? thread.arrival.extra : 0;
  const int name = members == Members::Lanes || members == Members::Listed ? collective.name : 0;
  std::vector<Gathering>& gatherings = gatherings_of(thread, members);
  auto gathering = std::ranges::find_if(gatherings, [&](const Gathering& one) {
    return one.members == members && one.name == name && one.key == key;
  });
  if (gathering == gatherings.end()) gathering = gatherings.insert(gathering, {members, name, key, count});
  const bool waits = collective.part == Collective::Part::Both;
  if (gathering->count != count)
    return fail(FailureKind::User,
                fmt::format("gives barrier {} another count than the threads that it meets", key));
  if (gathering->has_passers && std::ranges::count(gathering->arrivals, id_, &Gathering::Member::thread) > 0)
    return cut("a thread arrives at a barrier for a second time before that has opened");
  if (collective.is_aligned) check_alignment(*gathering, collective);
  if (count != 0 && members == Members::Named) check_phase(*gathering);
  Index event = none;
  if (collective.label) {
    add_fence(subject_.operation_of(collective).leading_fence);
    event = add_event(Event::Kind::Barrier, subject_.operation_of(collective).first);
  }
  gathering->arrivals.push_back(
      {id_, event, thread.at, waits, collective.is_aligned && subject_.is_litmus ? place_in_code() : 0});
  gathering->has_passers |= !waits;
  gathering->causes.add(thread.causes);
  if (members == Members::ActiveLanes) state_.gathering_lanes.insert(thread.subgroup);
  if (waits) {
    stop_in_call(Status::Meeting);
  } else {
    ++thread.stores;
    thread.written += mix(4, state_.tick);
  }
  const Index id = id_;
  open_complete(id, members);
  select(id);
  return !waits && give();
}

std::vector<Gathering>& Machine::gatherings_of(const Thread& thread, Members members) {
  if (members == Members::Lanes || members == Members::ActiveLanes)
    return state_.subgroups[thread.subgroup].gatherings;
  if (members == Members::Listed) return state_.clusters.front().gatherings;
  Group& group = state_.groups[thread.group];
  return members == Members::Cluster ? state_.clusters[group.cluster].gatherings : group.gatherings;
}

/// Its calls, with the iteration of each loop around them. Lower ones come first in the flow of control.
std::vector<Index> Machine::position_of(const Thread& thread) const {
  std::vector<Index> position;
  for (std::size_t depth = 0, visit = 0; depth <= thread.calls.size(); ++depth) {
    const bool is_innermost = depth == thread.calls.size();
    const Index at = is_innermost ? thread.at : thread.calls[depth].from;
    for (; visit < (is_innermost ? thread.visits.size() : thread.calls[depth].visits); ++visit) {
      const Thread::Visit& loop = thread.visits[visit];
      if (subject_.facts.is_in_loop(at, loop.header))
        position.insert(position.end(), {loop.header, loop.iterations});
    }
    position.push_back(at);
  }
  return position;
}

std::uint64_t Machine::place_in_code() const {
  if (self_->visits.empty()) return mix(self_->path, self_->at);
  const std::vector<Index> position = position_of(*self_);
  return position.size() == self_->calls.size() + 1 ? mix(self_->path, self_->at) : hash_of(position);
}

void Machine::check_alignment(const Gathering& gathering, const Collective& collective) {
  const auto other = std::ranges::find_if(gathering.arrivals, [&](const Gathering::Member& member) {
    const Thread& thread = state_.threads[member.thread];
    return (gathering.count == 0 || thread.subgroup == self_->subgroup) &&
           (!member.waits || subject_.gpu.collectives[thread.arrival.collective].is_aligned);
  });
  if (other == gathering.arrivals.end() ||
      (other->at == self_->at && (!subject_.is_litmus || other->place == place_in_code())))
    return;
  // In a litmus test, only threads that run one body must be at one place.
  if (subject_.is_litmus &&
      subject_.gpu.litmus->threads[other->thread].routine != subject_.gpu.litmus->threads[id_].routine)
    return;
  const Thread& thread = state_.threads[other->thread];
  report(FailureKind::User,
         fmt::format("diverges: it comes to {} while other threads wait at a different one", collective.noun),
         {{"waits at the other barrier",
           {other->thread, static_cast<Index>(thread.events.size()), other->at, thread.path, state_.tick}}});
}

/// Where more warps may come than the barrier takes, the run is right only if nothing else could have
/// happened.
void Machine::check_phase(const Gathering& gathering) {
  const Group& group = state_.groups[self_->group];
  const auto last = group.openings.find(gathering.key);
  if (last != group.openings.end() && !self_->causes.has(last->second))
    state_.gaps.insert(fmt::format(
        "which threads meet at barrier {} depends on who comes first, and only one order was tried",
        gathering.key));
}

bool Machine::is_complete(const Gathering& gathering, const Thread& member) const {
  const Group& group = state_.groups[member.group];
  const Subgroup& subgroup = state_.subgroups[member.subgroup];
  const std::size_t arrived = gathering.arrivals.size();
  const auto is_alive = [&](const Gathering::Member& one) {
    return !state_.threads[one.thread].has_exited();
  };
  const auto has_all = [&](std::size_t living) {
    return arrived >= living && std::cmp_equal(std::ranges::count_if(gathering.arrivals, is_alive), living);
  };
  switch (gathering.members) {
    case Members::Cluster:
      return has_all(state_.clusters[group.cluster].living);
    case Members::Lanes:
      return arrived + subgroup.threads.size() - subgroup.living + 32 -
                     std::min<std::size_t>(32, subgroup.threads.size()) >=
                 static_cast<std::size_t>(std::popcount(gathering.key & UINT32_MAX)) &&
             has_all(std::ranges::count_if(subgroup.threads, [&](Index id) {
               return state_.threads[id].lane < 64 && (gathering.key >> state_.threads[id].lane & 1U) != 0 &&
                      !state_.threads[id].has_exited();
             }));
    case Members::Workgroup:
      return arrived == group.threads.size();
    case Members::ActiveLanes:
      return arrived == subgroup.threads.size() && !subject_.lanes_may_split &&
             std::ranges::all_of(subgroup.threads, [&](Index id) {
               return state_.threads[id].arrival.key == member.arrival.key;
             });
    case Members::Listed:
      return arrived == gathering.count;
    case Members::Named:
      break;
  }
  if (gathering.count == 0) return has_all(group.living);
  const std::size_t warp = subgroup_size();
  if (arrived + (group.threads.size() + warp - 1) / warp * warp - group.living < gathering.count)
    return false;
  std::map<Index, Index> living;
  for (const Gathering::Member& one : gathering.arrivals)
    living[state_.threads[one.thread].subgroup] += is_alive(one) ? 1 : 0;
  return std::ranges::count_if(
             living, [&](const auto& one) { return one.second == state_.subgroups[one.first].living; }) *
             warp >=
         gathering.count;
}

void Machine::open_complete(Index member, Members members) {
  std::vector<Gathering>& gatherings = gatherings_of(state_.threads[member], members);
  for (std::size_t index = gatherings.size(); index-- > 0;) {
    if ((gatherings[index].members == Members::Listed) != (members == Members::Listed) ||
        !is_complete(gatherings[index], state_.threads[member]))
      continue;
    Gathering complete = std::move(gatherings[index]);
    gatherings.erase(gatherings.begin() + static_cast<std::ptrdiff_t>(index));
    if (Group& group = state_.groups[state_.threads[member].group];
        complete.members == Members::Named && complete.count != 0 && complete.count < group.threads.size())
      complete.causes.add(group.openings[complete.key] = state_.numbers++);
    if (Cluster& cluster = state_.clusters[state_.groups[state_.threads[member].group].cluster];
        complete.members == Members::Cluster && !std::exchange(cluster.has_met, true))
      complete.causes.add(cluster.signs_of_life.emplace_back(state_.numbers++, none).first);
    add_absent_causes(complete, state_.threads[member]);
    open(std::move(complete));
  }
}

/// It has waited for threads that have exited, or that have gone another way.
void Machine::add_absent_causes(Gathering& gathering, const Thread& member) const {
  const Group& group = state_.groups[member.group];
  const Subgroup& subgroup = state_.subgroups[member.subgroup];
  if (gathering.members == Members::Cluster) gathering.causes.add(state_.clusters[group.cluster].exited);
  const bool is_of_lanes = gathering.members == Members::Lanes || gathering.members == Members::ActiveLanes;
  const std::vector<Index>& threads = is_of_lanes ? subgroup.threads : group.threads;
  if ((!is_of_lanes && gathering.members != Members::Named) || gathering.arrivals.size() == threads.size())
    return;
  for (const Index id : threads) {
    const Thread& thread = state_.threads[id];
    const bool is_awaited = gathering.members == Members::Lanes
                                ? (gathering.key >> thread.lane % 64 & 1U) != 0
                                : gathering.count == 0 || thread.subgroup == member.subgroup;
    if (is_awaited && (thread.has_exited() || gathering.members == Members::ActiveLanes))
      gathering.causes.add(thread.causes);
  }
}

Index Machine::add_meeting(const std::vector<Index>& arrivals, const NumberSet& causes) {
  const auto id = static_cast<Index>(log_.meetings.size());
  const auto first = static_cast<Index>(log_.arrivals.size());
  log_.meetings.push_back({first, static_cast<Index>(first + arrivals.size()), ++state_.tick, causes});
  log_.arrivals.insert(log_.arrivals.end(), arrivals.begin(), arrivals.end());
  for (const Index event : arrivals) log_.events[event].detail = id;
  return id;
}

void Machine::open(Gathering gathering) {
  std::ranges::sort(gathering.arrivals, {}, &Gathering::Member::thread);
  if (gathering.members >= Members::Workgroup && gathering.arrivals.size() > 1 && !subject_.lanes_may_split) {
    const Thread& first = state_.threads[gathering.arrivals.front().thread];
    for (const Thread::Visit& visit : first.visits) {
      if (subject_.facts.is_in_loop(gathering.arrivals.front().at, visit.header))
        notes_.loops_with_meetings.insert(visit.header);
    }
  }
  std::vector<Index> events;
  for (const Gathering::Member& member : gathering.arrivals) {
    if (member.event != none) events.push_back(member.event);
  }
  const Index meeting =
      events.empty() && !gathering.has_passers ? none : add_meeting(events, gathering.causes);
  std::vector<Index> waiting;
  for (const Gathering::Member& member : gathering.arrivals) {
    select(member.thread);
    if (member.waits) {
      waiting.push_back(id_);
      self_->met_at = state_.tick;
      self_->causes = gathering.causes;
      finish_wait(meeting, member.event);
    } else if (gathering.members == Members::Cluster && self_->status == Status::Meeting &&
               self_->arrival.only_waits) {
      finish_wait(meeting, none);
      make_ready(id_);
    } else if (gathering.members == Members::Cluster) {
      self_->opened = meeting;
    }
  }
  give_results(subject_.gpu, state_.threads, waiting);
  if (subject_.is_litmus && std::ranges::any_of(waiting, [&](Index id) {
        return state_.threads[id].results.value()[0].unset != 0;
      }))
    state_.gaps.insert("a shuffle from a lane that takes no part gives any value, and only one was tried");
  if (gathering.has_passers) {
    for (const Index id : waiting) state_.threads[id].written += mix(5, meeting);
  } else if (repeats_round(waiting)) {
    return;
  }
  for (const Index id : waiting) make_ready(id);
}

/// `arrival` is the thread's event there, if it has not gone on since.
void Machine::finish_wait(Index meeting, Index arrival) {
  const Collective& collective = subject_.gpu.collectives[self_->arrival.collective];
  if (self_->arrival.only_waits) self_->causes.add(log_.meetings[meeting].causes);
  if (!collective.label) return;
  const Operation& kind = subject_.operation_of(collective);
  if (arrival == none) arrival = add_event(Event::Kind::Barrier, kind.first);
  log_.events[arrival].awaited = meeting;
  add_fence(kind.trailing_fence);
}

}  // namespace fenceline::grid
