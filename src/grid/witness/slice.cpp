#include "grid/witness/slice.hpp"

#include "support/hash.hpp"

namespace fenceline::grid {

Slice::Slice(const Subject& subject, const State& state, const Goal& goal)
    : subject_(subject), state_(state), log_(state.log), goal_(goal) {
  if (goal.suspicion != nullptr) add_suspicion(*goal.suspicion);
  if (goal.is_whole()) add_stuck_threads();
  // Where nothing is reordered, each read could have had its value, whatever else happened.
  const bool needs_all_reads = state.first_reordering != none;
  for (Index id = 0; id < log_.events.size() && needs_all_reads; ++id) {
    const Event& event = log_.events[id];
    if (!event.is_access() || log_.access(id).number == none || !counts(event)) continue;
    if (goal.is_whole() ||
        (event.spot.tick < last_tick_ && goal.suspicion->causes.has(log_.access(id).number)))
      extend_to(id);
  }
  for (const Observable& observed : subject.task.lowered.program().condition.observed) {
    const auto found = state.memory.cells.find(observed.address);
    if (!goal.is_whole() || observed.thread || found == state.memory.cells.end()) continue;
    for (const Chain& chain : log_.cells[found->second].chains) {
      const Index last = real_source(chain.last());
      extend_to(last);
      if (last != none) first_needed_ = std::min(first_needed_, log_.events[last].spot.tick);
    }
  }
  close();
  for (const auto& [thread, end] : ends_) {
    Part& part = parts.emplace_back(Part{thread});
    std::ranges::copy_if(std::span(state.threads[thread].events).first(end.first),
                         std::back_inserter(part.events), [&](Index id) { return counts(log_.events[id]); });
    if (roots_.contains(thread)) part.twins = roots_[thread];
    if (goal.is_whole() && goal.fates[thread] == Fate::Blocked && roots_.contains(thread))
      part.awaited = awaited_by(thread);
  }
  if (subject.is_litmus) return;
  drop_bystanders();
  drop_oldest();
  drop_bystanders();
}

std::size_t Slice::events() const {
  std::size_t count = 0;
  for (const Part& part : parts) count += part.events.size() + 2;
  return count;
}

bool Slice::counts(const Event& event) const {
  if (!event.is_idle() || idle_iterations_.contains(event.idle_since)) return true;
  const Index thread = event.spot.thread;
  if (goal_.is_whole())
    return goal_.fates[thread] == Fate::Idle && state_.threads[thread].idle_since == event.idle_since;
  return state_.idle_until.at(event.idle_since) > last_tick_;
}

Index Slice::real_source(Index write) const {
  while (write != none && !counts(log_.events[write])) write = log_.access(log_.access(write).partner).source;
  return write;
}

Index Slice::event_of(const Side& side) const {
  const std::vector<Index>& events = state_.threads[side.spot.thread].events;
  if (side.spot.index >= events.size()) return none;
  const Index id = events[side.spot.index];
  const Event& event = log_.events[id];
  const bool is_it =
      event.is_access() && event.spot.at == side.spot.at && log_.access(id).cell == goal_.suspicion->cell;
  return is_it && counts(event) && (goal_.is_whole() || event.spot.tick < last_tick_) ? id : none;
}

Index Slice::source_of_rival() const {
  const Suspicion& race = *goal_.suspicion;
  Index write = race.cell == none ? none : log_.cells[race.cell].last_write;
  while (write != none && log_.events[write].spot.tick >= race.rival->spot.tick)
    write = log_.access(write).previous;
  return real_source(write);
}

void Slice::add_suspicion(const Suspicion& suspicion) {
  last_tick_ = suspicion.spot.tick;
  const auto add = [&](const Spot& spot) {
    const std::vector<Index>& events = state_.threads[spot.thread].events;
    for (const Index index : {spot.index - 1, spot.index}) {
      const Index since = index < events.size() ? log_.events[events[index]].idle_since : none;
      if (since <= spot.tick && spot.tick < state_.idle_until.at(since)) idle_iterations_.insert(since);
    }
    add_root(spot.thread, spot.index);
  };
  add(suspicion.spot);
  roots_[suspicion.spot.thread] = state_.suspects.at(suspicion.key).size() - 1;
  for (const auto& [what, spot] : suspicion.related) add_root(spot.thread, spot.index);
  first_needed_ = suspicion.spot.tick;
  if (!suspicion.rival) return;
  const Side& rival = *suspicion.rival;
  add(rival.spot);
  first_needed_ = rival.spot.tick;
  extend_to(event_of(rival));
  if (event_of(rival) == none && !subject_.labels[rival.label].writes()) extend_to(source_of_rival());
  if (!subject_.labels[suspicion.label].writes()) extend_to(real_source(suspicion.seen));
}

/// One stands for all of its workgroup that have stopped alike, and a few workgroups for the rest.
void Slice::add_stuck_threads() {
  constexpr std::size_t most_groups = 4;
  const bool is_in_lockstep = std::ranges::count(goal_.fates, Fate::Parked) > 0;
  std::map<std::tuple<Fate, Index, Index>, std::vector<Index>> firsts;
  for (Index id = 0; id < state_.threads.size(); ++id) {
    const Thread& thread = state_.threads[id];
    const Fate fate = goal_.fates[id];
    if (subject_.is_litmus) add_root(id, 0);
    if (fate == Fate::Ended) continue;
    std::vector<Index>& alike = firsts[{fate, thread.at, thread.path}];
    const Thread* const last = alike.empty() ? nullptr : &state_.threads[alike.back()];
    const bool is_twin =
        last != nullptr && (is_in_lockstep ? last->subgroup == thread.subgroup
                                           : last->group == thread.group || alike.size() == most_groups);
    if (is_twin && !subject_.is_litmus && fate != Fate::Cycle) {
      ++roots_[alike.back()];
      continue;
    }
    alike.push_back(id);
    add_root(id, 0);
    if (fate == Fate::Idle) first_needed_ = std::min(first_needed_, thread.idle_since);
    if (fate == Fate::Cycle)
      first_needed_ = std::min(first_needed_, log_.events[thread.events[goal_.cycles.at(id)]].spot.tick);
    for (const Index other : fate == Fate::Blocked ? awaited_by(id) : std::vector<Index>())
      add_root(other, 0);
  }
}

std::vector<Index> Slice::awaited_by(Index id) const {
  const Thread& thread = state_.threads[id];
  if (thread.status != Thread::Status::Meeting) return {};
  using Members = machine::Collective::Members;
  const Members members = subject_.gpu.collectives[thread.arrival.collective].members;
  const bool is_of_lanes = members == Members::Lanes || members == Members::ActiveLanes;
  std::vector<Index> awaited;
  for (const Index other :
       is_of_lanes ? state_.subgroups[thread.subgroup].threads : state_.groups[thread.group].threads) {
    const Thread& its = state_.threads[other];
    const bool is_there =
        its.status == thread.status && its.arrival.key == thread.arrival.key &&
        (members >= Members::Workgroup ? its.at == thread.at
                                       : subject_.gpu.collectives[its.arrival.collective].members == members);
    const bool is_excused =
        (its.has_exited() && members != Members::Workgroup && thread.arrival.extra == 0) ||
        (members == Members::Lanes && (thread.arrival.key >> its.lane % 64 & 1U) == 0);
    if (!is_there && !is_excused && (awaited.empty() || subject_.is_litmus)) awaited.push_back(other);
  }
  return awaited;
}

void Slice::add_root(Index thread, Index end) {
  roots_.try_emplace(thread);
  extend(thread, end);
}

void Slice::extend(Index thread, Index end) {
  if (goal_.is_whole()) end = state_.threads[thread].events.size();
  const auto [entry, is_new] = ends_.try_emplace(thread);
  if (!is_new && entry->second.first >= end) return;
  entry->second.first = end;
  todo_.push_back(thread);
}

void Slice::extend_to(Index event) {
  if (event != none) extend(log_.events[event].spot.thread, log_.events[event].spot.index + 1);
}

void Slice::close() {
  while (!todo_.empty()) {
    const Index id = todo_.back();
    todo_.pop_back();
    const Thread& thread = state_.threads[id];
    if (subject_.gpu.host && thread.task != none) extend(0, state_.tasks[thread.task].started_at);
    for (auto& [end, done] = ends_[id]; done < end; ++done) {
      const Event& event = log_.events[thread.events[done]];
      if (!counts(event)) continue;
      if (event.kind == Event::Kind::Read) extend_to(real_source(log_.access(thread.events[done]).source));
      if (event.awaited == none || !meetings_.insert(event.awaited).second) continue;
      for (const Index arrival : log_.arrivals_at(event.awaited)) extend_to(arrival);
    }
  }
}

/// A thread with no accesses can only pass order on from one meeting to another.
void Slice::drop_bystanders() {
  for (int round = 0; round < 2; ++round) {
    std::map<Index, std::size_t> members;
    for (const Part& part : parts) {
      for (const Index id : part.events) {
        const Event& event = log_.events[id];
        if (event.kind != Event::Kind::Barrier) continue;
        ++members[event.detail];
        if (event.awaited != event.detail) ++members[event.awaited];
      }
    }
    members.erase(none);
    const auto is_bystander = [&](const Part& part) {
      return !roots_.contains(part.thread) && state_.threads[part.thread].task != none &&
             std::ranges::none_of(part.events, [&](Index id) { return log_.events[id].is_access(); });
    };
    const auto meetings_of = [&](const Part& part) {
      std::vector<Index> key;
      for (const Index id : part.events) {
        const Event& event = log_.events[id];
        if (event.kind == Event::Kind::Fence ||
            (event.kind == Event::Kind::Barrier && (members[event.detail] > 1 || members[event.awaited] > 1)))
          key.insert(key.end(), {event.label, event.detail, event.awaited});
      }
      return key;
    };
    std::set<std::vector<Index>> known;
    for (const Part& part : parts) {
      if (!is_bystander(part)) known.insert(meetings_of(part));
    }
    std::erase_if(parts, [&](const Part& part) {
      if (!is_bystander(part)) return false;
      std::vector<Index> key = meetings_of(part);
      return key.size() <= 3 || !known.insert(std::move(key)).second;
    });
  }
}

void Slice::drop_oldest() {
  constexpr std::size_t usual_events = 300;
  std::vector<Index> ticks;
  for (const Part& part : parts) {
    for (const Index id : part.events) ticks.push_back(log_.events[id].spot.tick);
  }
  if (ticks.size() <= usual_events) return;
  std::ranges::sort(ticks);
  const Index floor = std::min({ticks[ticks.size() - usual_events], first_needed_, state_.first_reordering});
  for (Part& part : parts) {
    // A wait counts from when it ends, and an update goes whole.
    auto first = std::ranges::find_if(part.events, [&](Index id) {
      const Event& event = log_.events[id];
      return (event.awaited == none ? event.spot.tick : log_.meetings[event.awaited].opened) >= floor;
    });
    if (first != part.events.end() && log_.events[*first].kind == Event::Kind::Write &&
        log_.access(*first).partner != none)
      --first;
    part.events.erase(part.events.begin(), first);
  }
}

}  // namespace fenceline::grid
