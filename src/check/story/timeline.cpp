// An execution is an interleaving exactly if program order, reads-from, coherence and from-read have no
// cycle. So a topological sort gives the order in which to tell it, and where that gets stuck, a shortest
// cycle is the least that a reader must see to understand what the memory model has allowed.

#include "check/story/timeline.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

namespace fenceline::checks::story {

Timeline::Timeline(const Execution& execution)
    : execution_(execution),
      overwritten_by_(execution.events.size()),
      readers_(execution.events.size()),
      times_(execution.events.size()) {
  link_writes();
  link_barriers();
  sort();
}

void Timeline::link_writes() {
  std::map<Value, std::vector<std::pair<std::size_t, std::size_t>>> writes;
  for (std::size_t id = 0; id < execution_.events.size(); ++id) {
    const Execution::Event& event = execution_.events[id];
    if (event.is_write()) writes[event.address].emplace_back(execution_.coherence.count(id), id);
    if (event.source) readers_[*event.source].push_back(id);
  }
  for (auto& [address, by_later_writes] : writes) {
    std::ranges::sort(by_later_writes);
    for (std::size_t i = 1; i < by_later_writes.size(); ++i) {
      const std::size_t earlier = by_later_writes[i].second;
      const std::size_t later = by_later_writes[i - 1].second;
      if (execution_.coherence.has(earlier, later)) overwritten_by_[earlier] = later;
    }
  }
}

/// Threads leave a barrier after all have come to it.
void Timeline::link_barriers() {
  std::set<std::size_t> waits;
  for (const Execution::Edge& edge : execution_.edges) {
    if (edge.base == Base::Barrier) waits.insert(edge.to);
  }
  for (const Execution::Edge& edge : execution_.edges) {
    if (edge.base != Base::Barrier) continue;
    if (!waits.contains(edge.from)) {
      readers_[edge.from].push_back(edge.to);
    } else if (edge.from > execution_.threads[*execution_.events[edge.from].thread].first_event) {
      readers_[edge.from - 1].push_back(edge.to);
    }
  }
}

std::optional<std::size_t> Timeline::next_write(std::size_t event) const {
  return overwritten_by_[execution_.events[event].source.value_or(event)];
}

std::vector<std::size_t> Timeline::followers(std::size_t event) const {
  std::vector<std::size_t> all = readers_[event];
  if (const std::optional<std::size_t> write = next_write(event)) all.push_back(*write);
  return all;
}

void Timeline::sort() {
  const std::vector<Execution::Event>& events = execution_.events;
  std::vector<int> awaited(events.size());
  std::size_t left = 0;
  for (; left < events.size() && events[left].thread; ++left) {
    for (const std::size_t follower : followers(left)) ++awaited[follower];
  }
  std::vector<std::size_t> heads;
  for (const Execution::Thread& thread : execution_.threads) {
    if (thread.first_event != thread.end_event) heads.push_back(thread.first_event);
  }
  const auto is_ready = [&](std::size_t id) { return awaited[id] == 0; };
  const auto has_its_value = [&](std::size_t id) {
    const std::optional<std::size_t> source = events[id].source;
    return !source || !events[*source].thread || times_[*source] != 0;
  };
  for (std::size_t now = 1; now <= left; ++now) {
    auto head = std::ranges::find_if(heads, is_ready);
    if (head == heads.end()) {
      held_up_.insert(held_up_.end(), heads.begin(), heads.end());
      head = std::ranges::find_if(heads, has_its_value);
      if (head == heads.end()) head = heads.begin();
    }
    // A thread runs for as long as it can, since each switch costs the reader.
    std::rotate(heads.begin(), head, head + 1);
    const std::size_t id = heads.front()++;
    times_[id] = now;
    for (const std::size_t follower : followers(id)) --awaited[follower];
    if (heads.front() == execution_.threads[*events[id].thread].end_event) heads.erase(heads.begin());
  }
}

std::pair<std::size_t, std::vector<std::size_t>> Timeline::round_trip(std::size_t start,
                                                                      const std::vector<bool>& dull) const {
  constexpr std::size_t cost_of_switch = 1000;
  const std::vector<Execution::Event>& events = execution_.events;
  std::vector<std::size_t> costs(events.size(), SIZE_MAX);
  std::vector<std::size_t> before(events.size());
  using Entry = std::pair<std::size_t, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  for (open.emplace(0, start); !open.empty();) {
    const auto [cost, id] = open.top();
    open.pop();
    if (id == start && cost > 0) break;
    const auto reach = [&, from = id](std::size_t next, std::size_t total) {
      if (total >= costs[next]) return;
      costs[next] = total;
      before[next] = from;
      open.emplace(total, next);
    };
    if (id + 1 < execution_.threads[*events[id].thread].end_event) reach(id + 1, cost + 1);
    for (const std::size_t next : followers(id)) reach(next, cost + cost_of_switch * (dull[next] ? 3 : 1));
  }
  std::vector<std::size_t> path;
  if (costs[start] == SIZE_MAX) return {SIZE_MAX, path};
  for (std::size_t id = start; path.empty() || id != start; id = before[id]) path.push_back(id);
  std::ranges::reverse(path);
  return {costs[start], path};
}

std::vector<Timeline::Stretch> Timeline::cycle(const std::vector<bool>& dull) const {
  constexpr std::size_t most_starts = 64;
  std::pair<std::size_t, std::vector<std::size_t>> best{SIZE_MAX, {}};
  for (std::size_t i = 0; i < std::min(held_up_.size(), most_starts); ++i)
    best = std::min(best, round_trip(held_up_[i], dull));
  const auto thread_of = [&](std::size_t id) { return execution_.events[id].thread; };
  std::vector<Stretch> stretches;
  for (const std::size_t id : best.second) {
    if (stretches.empty() || thread_of(stretches.back().last) != thread_of(id)) stretches.push_back({id, id});
    stretches.back().last = id;
  }
  if (stretches.size() > 1 && thread_of(stretches.front().first) == thread_of(stretches.back().last)) {
    stretches.front().first = stretches.back().first;
    stretches.pop_back();
  }
  return stretches;
}

}  // namespace fenceline::checks::story
