#include "grid/order/paths.hpp"

namespace fenceline::grid {
namespace {

/// How far along a thread it looks for a barrier that both have met at, and for fences next to a path.
constexpr Index farthest_barrier = 64;
constexpr Index farthest_fence = 8;

template <typename Item>
std::uint16_t number_in(std::vector<Item>& known, const Item& item) {
  const std::size_t index = std::ranges::find(known, item) - known.begin();
  if (index == known.size()) known.push_back(item);
  return static_cast<std::uint16_t>(index + 1);
}

}  // namespace

Relation Paths::between(const Side& first, const Side& second) {
  if (state_.is_in_earlier_task(first.spot, second.spot)) return {false, true};
  path_.clear();
  shortcuts_.clear();
  idle_iteration_ = state_.idle_iteration_at(first.spot);
  const auto try_path = [&] {
    const Relation bare = judge(first, second);
    if (bare.is_settled()) return bare;
    add_nearby_fences(first.spot, second.spot);
    return judge(first, second);
  };
  if (first.spot.thread == second.spot.thread) return try_path();
  if (find_one_barrier(first.spot, second.spot)) {
    // This is by far the most common case, and the labels tell all of it.
    const std::array kind = {first.label, state_.log.events[path_[0]].label,
                             state_.log.events[path_[1]].label, second.label,
                             static_cast<Label>(state_.placement_of(first.spot.thread).subgroup ==
                                                state_.placement_of(second.spot.thread).subgroup)};
    if (std::ranges::find(settled_by_a_barrier_, kind) != settled_by_a_barrier_.end()) return {false, true};
    if (judge(first, second).is_settled()) settled_by_a_barrier_.push_back(kind);
    if (const Relation relation = try_path(); relation.is_settled()) return relation;
    path_.clear();
  }
  return find_hops(first.spot, second.spot) ? try_path() : judge(first, second);
}

bool Paths::find_one_barrier(const Spot& first, const Spot& second) {
  const Log& log = state_.log;
  const std::vector<Index>& own = state_.threads[second.thread].events;
  const std::vector<Index>& others = state_.threads[first.thread].events;
  if (state_.threads[first.thread].group != state_.threads[second.thread].group) return false;
  for (Index index = second.index; index-- > 0 && second.index - index < farthest_barrier;) {
    const Event& event = log.events[own[index]];
    if (event.awaited == none || !counts(event)) continue;
    if (log.meetings[event.awaited].opened <= first.tick) return false;
    // Threads of one block mostly have the same barriers.
    Index arrival = index < others.size() ? others[index] : none;
    if (arrival == none || log.events[arrival].kind != Event::Kind::Barrier ||
        log.events[arrival].detail != event.awaited) {
      const std::span<const Index> all = log.arrivals_at(event.awaited);
      const auto found = std::ranges::lower_bound(all, first.thread, {},
                                                  [&](Index id) { return log.events[id].spot.thread; });
      if (found == all.end() || log.events[*found].spot.thread != first.thread) continue;
      arrival = *found;
    }
    if (log.events[arrival].spot.index < first.index) continue;
    path_ = {arrival, own[index]};
    return true;
  }
  return false;
}

bool Paths::find_hops(const Spot& first, const Spot& second) {
  if (first.index >= state_.threads[first.thread].events.size()) return false;
  const bool has_root =
      root_.thread == second.thread && root_.index == second.index && root_iteration_ == idle_iteration_;
  // If it must look further back, it looks twice as far.
  last_hops_.resize(std::max(last_hops_.size(), state_.threads.size()), none);
  if (!has_root || floor_ > first.tick)
    grow(second, has_root ? first.tick - std::min(first.tick, second.tick - first.tick) : first.tick);
  // The hops are found breadth first, and only as far as it takes.
  for (; scanned_ < hops_.size() &&
         (last_hops_[first.thread] == none || hops_[last_hops_[first.thread]].end <= first.index);
       ++scanned_)
    scan(scanned_, hops_[scanned_].earlier == none ? 0 : hops_[hops_[scanned_].earlier].end);
  Index best = none;
  for (Index hop = last_hops_[first.thread]; hop != none && hops_[hop].end > first.index;
       hop = hops_[hop].earlier)
    best = hop;
  for (Index id = best; id != none && hops_[id].next != none; id = hops_[id].next) {
    const Hop& hop = hops_[id];
    path_.insert(path_.end(), {state_.threads[hop.thread].events[hop.end - 1], hop.exit, hop.entry});
    if (hop.fence != none) path_.push_back(hop.fence);
    if (state_.log.events[hop.entry].is_access()) add_read(hop);
  }
  return best != none;
}

/// Adds the updates that lie between a write and its reader. If they all reach each other, one of each kind
/// stands for the rest.
void Paths::add_read(const Hop& hop) {
  const Log& log = state_.log;
  const auto before = [&](Index write) { return log.access(log.access(write).partner).source; };
  const auto group_of = [&](Index event) { return state_.threads[log.events[event].spot.thread].group; };
  bool is_one_group = true;
  Scope narrowest = Scope::System;
  for (Index write = log.access(hop.entry).source; write != hop.exit; write = before(write)) {
    is_one_group = is_one_group && group_of(write) == group_of(hop.entry);
    narrowest = std::min(narrowest, subject_.labels[log.events[write].label].event.scope);
  }
  const bool reach_each_other = narrowest >= (is_one_group                   ? Scope::Workgroup
                                              : subject_.has_several_devices ? Scope::System
                                                                             : Scope::QueueFamily);
  std::vector<Label> kinds;
  Index read = hop.entry;
  for (Index write = log.access(read).source; write != hop.exit; write = before(write)) {
    if (reach_each_other && std::ranges::count(kinds, log.events[write].label) > 0) continue;
    kinds.push_back(log.events[write].label);
    shortcuts_.emplace_back(read, write);
    read = log.access(write).partner;
    path_.insert(path_.end(), {read, write});
  }
  shortcuts_.emplace_back(read, hop.exit);
}

void Paths::grow(const Spot& root, Index floor) {
  for (const Hop& hop : hops_) last_hops_[hop.thread] = none;
  hops_.clear();
  followed_.resize(std::max(followed_.size(), state_.log.events.size()));
  seen_meetings_.clear();
  root_ = root;
  floor_ = floor;
  root_iteration_ = idle_iteration_;
  reach({root.thread, root.index});
  scanned_ = 0;
  ++growth_;
}

void Paths::reach(Hop hop) {
  hop.earlier = last_hops_[hop.thread];
  if (hop.earlier != none && hops_[hop.earlier].end >= hop.end) return;
  last_hops_[hop.thread] = hops_.size();
  hops_.push_back(hop);
}

void Paths::scan(Index hop, Index first) {
  const Log& log = state_.log;
  const std::vector<Index>& events = state_.threads[hops_[hop].thread].events;
  Index fence = none;
  for (Index index = hops_[hop].end; index-- > first;) {
    const Index id = events[index];
    const Event& event = log.events[id];
    if ((event.awaited == none ? event.spot.tick : log.meetings[event.awaited].opened) < floor_) return;
    if (!counts(event)) continue;
    const bool acquires = subject_.labels[event.label].acquires();
    if (event.kind == Event::Kind::Read && (acquires || fence != none)) follow_read(hop, id, fence);
    if (!event.is_access() && acquires &&
        (fence == none ||
         subject_.labels[event.label].event.scope >= subject_.labels[log.events[fence].label].event.scope))
      fence = id;
    // A thread's arrival comes before its own wait, and is no way on from those that it waits for.
    if (event.awaited == none || (hop != 0 && log.meetings[event.awaited].is_one_way) ||
        (id == hops_[hop].exit && event.detail == event.awaited) ||
        !seen_meetings_.insert(event.awaited).second)
      continue;
    for (const Index arrival : log.arrivals_at(event.awaited))
      reach({log.events[arrival].spot.thread, log.events[arrival].spot.index + 1, arrival, id, none, hop});
  }
}

void Paths::follow_read(Index hop, Index read, Index fence) {
  const Log& log = state_.log;
  if (log.access(read).commutes || log.access(read).is_guess) return;
  const auto reaches = [&](Index event, Index thread) {
    const Scope scope = subject_.labels[log.events[event].label].event.scope;
    const Thread& own = state_.threads[log.events[event].spot.thread];
    return scope > Scope::Workgroup ||
           (scope == Scope::Workgroup ? own.group == state_.threads[thread].group
                                      : own.subgroup == state_.threads[thread].subgroup);
  };
  // Another read of the same kind, in the same workgroup, leads no further.
  const std::uint64_t reader =
      mix(mix(growth_, log.events[read].label), state_.threads[log.events[read].spot.thread].group);
  // In another order, the arrivals of a phase that has not ended would come after the read.
  bool is_sure = false;
  for (Index write = log.access(read).source; write != none && log.events[write].spot.tick >= floor_;) {
    const Access& access = log.access(write);
    const Index thread = log.events[write].spot.thread;
    is_sure = is_sure || !access.is_partial;
    if (is_sure && write < followed_.size() && std::exchange(followed_[write], reader) == reader) return;
    if (is_sure && access.released > 0 && counts(log.events[write]) && reaches(read, thread) &&
        reaches(write, log.events[read].spot.thread))
      reach({thread, access.released, write, read, fence, hop});
    write = access.partner == none || log.access(access.partner).is_guess ? none
                                                                          : log.access(access.partner).source;
  }
}

/// A fence next to the path may be what makes an access available or visible.
void Paths::add_nearby_fences(const Spot& first, const Spot& second) {
  const Log& log = state_.log;
  std::vector<Spot> spots = {first, second};
  for (const Index id : path_) spots.push_back(log.events[id].spot);
  for (const Spot& spot : spots) {
    const std::vector<Index>& events = state_.threads[spot.thread].events;
    const Index begin = std::max(spot.index - std::min(spot.index, farthest_fence),
                                 spot.thread == first.thread ? first.index : 0);
    const Index end = std::min<Index>(spot.index + farthest_fence,
                                      spot.thread == second.thread ? second.index : events.size());
    for (Index index = begin; index < end; ++index) {
      const Event& event = log.events[events[index]];
      if (!event.is_access() && event.kind != Event::Kind::Handover && counts(event))
        path_.push_back(events[index]);
    }
  }
}

std::uint16_t Paths::number_of_thread(Index thread) {
  const std::uint16_t number = number_in(threads_, thread);
  if (number <= sketch_.places.size()) return number;
  const Placement own = placements_.emplace_back(state_.placement_of(thread));
  const auto first_with = [&](auto member) {
    return static_cast<std::uint16_t>(std::ranges::find(placements_, own.*member, member) -
                                      placements_.begin() + 1);
  };
  sketch_.places.push_back({first_with(&Placement::subgroup), first_with(&Placement::workgroup),
                            first_with(&Placement::cluster), first_with(&Placement::queue_family),
                            first_with(&Placement::device)});
  return number;
}

Relation Paths::judge(const Side& first, const Side& second) {
  constexpr std::size_t longest_path = 1000;
  const Log& log = state_.log;
  // A thread's events are in the order of their numbers. Which of two threads comes first would only tell
  // sketches apart that are alike.
  const auto key = [&](Index id) {
    const Index thread = log.events[id].spot.thread;
    return std::pair(thread == first.spot.thread ? 0 : thread == second.spot.thread ? 2 : 1, id);
  };
  std::ranges::sort(path_, {}, key);
  path_.erase(std::unique(path_.begin(), path_.end()), path_.end());
  if (path_.size() > longest_path) path_.clear();
  // Under a lock, the paths are long, and drawing them is most of a run's work.
  subject_.task.deadline.spend(path_.size() * (30 + path_.size()));
  sketch_.entries.clear();
  sketch_.places.clear();
  threads_.clear();
  placements_.clear();
  cells_ = {none};
  meetings_.clear();
  const auto number_of_event = [&](Index id) {
    const auto found = std::ranges::find(path_, id);
    return static_cast<std::uint16_t>(found == path_.end() ? 0 : found - path_.begin() + 2);
  };
  sketch_.entries.push_back({number_of_thread(first.spot.thread), first.label, 1});
  for (const Index id : path_) {
    const Event& event = log.events[id];
    Sketch::Entry entry{number_of_thread(event.spot.thread), event.label};
    if (event.is_access()) {
      const Access& access = log.access(id);
      const auto shortcut = std::ranges::find(shortcuts_, id, &std::pair<Index, Index>::first);
      entry.location = number_in(cells_, access.cell);
      entry.source = access.commutes && shortcut == shortcuts_.end()
                         ? 0
                         : number_of_event(shortcut != shortcuts_.end() ? shortcut->second : access.source);
      entry.partner = number_of_event(access.partner);
      for (const Index other : path_) {
        entry.rank += static_cast<int>(event.kind == Event::Kind::Write &&
                                       log.events[other].kind == Event::Kind::Write &&
                                       log.access(other).cell == access.cell &&
                                       std::pair(log.access(other).chain, log.access(other).position) <=
                                           std::pair(access.chain, access.position));
      }
    } else if (event.kind == Event::Kind::Barrier) {
      entry.arrives_at = event.detail == none ? 0 : number_in(meetings_, event.detail);
      entry.awaits = event.awaited == none ? 0 : number_in(meetings_, event.awaited);
    }
    sketch_.entries.push_back(entry);
  }
  sketch_.entries.push_back({number_of_thread(second.spot.thread), second.label, 1});
  return oracle_.relation(sketch_);
}

}  // namespace fenceline::grid
