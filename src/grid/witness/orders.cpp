#include "grid/witness/orders.hpp"

namespace fenceline::grid {
namespace {

/// Adds a pair to a transitive relation, and keeps it so.
void add_in_order(BitMatrix& order, std::size_t first, std::size_t second) {
  for (std::size_t from = 0; from < order.size(); ++from) {
    if (from != first && !order.has(from, first)) continue;
    order.add(from, second);
    for_each_bit(order.row(second), [&](std::size_t to) { order.add(from, to); });
  }
}

bool overlap(const BitMatrix& one, const BitMatrix& other) {
  bool found = false;
  other.for_each([&](std::size_t from, std::size_t to) { found = found || one.has(from, to); });
  return found;
}

}  // namespace

Orders::Orders(const Subject& subject, const State& state, Witness& witness, Index last_tick)
    : subject_(subject),
      state_(state),
      witness_(witness),
      execution_(witness.execution),
      evaluator_(subject.task.model, subject.task.deadline) {
  const std::vector<Execution::Event>& events = execution_.events;
  execution_.coherence.reset(events.size());
  for (const Witness::Location& location : witness.locations) add_location(location, last_tick);
  std::vector<std::size_t> fences;
  for (std::size_t id = 0; id < events.size() && is_of_gpu(execution_.layout->vocabulary); ++id) {
    if (events[id].label.tags.has(Tag::Fence) && events[id].label.tags.has(Tag::SeqCst)) fences.push_back(id);
  }
  std::ranges::stable_sort(fences, {}, [&](std::size_t id) { return witness.ticks[id]; });
  for (auto second = fences.begin(); second != fences.end(); ++second) {
    for (auto first = fences.begin(); first != second; ++first) {
      const auto has_both = [&](std::size_t id) {
        return execution_.layout->together(*events[*first].thread, *events[*second].thread,
                                           events[id].label.scope);
      };
      if (has_both(*first) && has_both(*second)) fences_.emplace_back(*first, *second);
    }
  }
}

void Orders::add_location(const Witness::Location& location, Index last_tick) {
  const Log& log = state_.log;
  const Cell* const cell = location.cell < log.cells.size() ? &log.cells[location.cell] : nullptr;
  const bool is_loose = cell != nullptr && cell->is_loose;
  std::vector<std::size_t> writes(location.writes.begin() + 1, location.writes.end());
  std::ranges::stable_sort(writes, {}, [&](std::size_t id) { return witness_.ticks[id]; });
  std::vector<Run> runs = {{location.writes.front()}};
  for (const std::size_t write : writes) {
    const std::optional<std::size_t> read = execution_.events[write].partner;
    const auto run = read && !is_loose ? std::ranges::find(runs, *execution_.events[*read].source,
                                                           [](const Run& one) { return one.back(); })
                                       : runs.end();
    (run != runs.end() ? *run : runs.emplace_back()).push_back(write);
  }
  for (const Run& run : runs) {
    for (auto second = run.begin(); second != run.end(); ++second) {
      for (const std::size_t first : std::span(run.begin(), second)) execution_.coherence.add(first, *second);
      for (const std::size_t first : &run == runs.data() ? Run() : runs.front())
        execution_.coherence.add(first, *second);
    }
  }
  runs.erase(runs.begin());
  if (runs.size() < 2) return;
  Open open{runs, BitMatrix(runs.size()), BitMatrix(runs.size()),
            (is_loose || cell == nullptr) && !subject_.task.model.properties.total_coherence};
  for (std::size_t first = 0; first < runs.size() && cell != nullptr; ++first) {
    for (std::size_t second = 0; second < runs.size(); ++second) {
      const Index one = witness_.ids[runs[first].back()];
      const Index other = witness_.ids[runs[second].front()];
      if (first == second || one == none || other == none) continue;
      const bool is_last = std::ranges::any_of(cell->last_ones, [&](const Cell::LastOne& last) {
        return log.chain_of(last.write) == log.chain_of(one) && other < last.first_later &&
               last.tick <= last_tick;
      });
      if (is_last) open.barred.add(first, second);
      const Chain& later = cell->chains[log.chain_of(other)];
      // What a plain read has settled of a loose cell binds no other thread.
      if ((is_loose ? later.born_after : later.earlier).has(log.chain_of(one)))
        open.before.add(first, second);
    }
  }
  open_.push_back(std::move(open));
}

Orders::Outcome Orders::find(const Test& survives, const Test& accepts) {
  constexpr std::int64_t most_work = 3'000'000;
  survives_ = &survives;
  accepts_ = &accepts;
  work_left_ = most_work;
  return order_writes(0) ? Outcome::Found : work_left_ > 0 ? Outcome::None : Outcome::GaveUp;
}

bool Orders::passes(const Test& test) {
  const auto events = static_cast<std::int64_t>(execution_.events.size());
  work_left_ -= 100 + events * events / 20;
  evaluator_.load(execution_);
  return evaluator_.is_consistent() && test(evaluator_);
}

bool Orders::order_writes(std::size_t location) {
  if (location == open_.size()) return order_fences(BitMatrix(execution_.events.size()));
  return order_runs(location, open_[location].before.closure(), open_[location].barred);
}

/// `apart` has the pairs that must not be added.
bool Orders::order_runs(std::size_t location, const BitMatrix& before, BitMatrix apart) {
  const Open& open = open_[location];
  const std::size_t count = open.runs.size();
  if (work_left_ <= 0 || overlap(before, apart)) return false;
  --work_left_;
  // Those next to each other in time come first, since they settle the most.
  for (std::size_t distance = 1; distance < count; ++distance) {
    for (std::size_t first = 0, second = distance; second < count; ++first, ++second) {
      if (before.has(first, second) || before.has(second, first) ||
          (apart.has(first, second) && apart.has(second, first)))
        continue;
      for (const auto& [from, to] : {std::pair(first, second), std::pair(second, first)}) {
        BitMatrix more = before;
        add_in_order(more, from, to);
        if (order_runs(location, more, apart)) return true;
      }
      apart.add(first, second);
      apart.add(second, first);
      return open.may_be_partial && order_runs(location, before, std::move(apart));
    }
  }
  const BitMatrix earlier = execution_.coherence;
  before.for_each([&](std::size_t first, std::size_t second) {
    for (const std::size_t from : open.runs[first]) {
      for (const std::size_t to : open.runs[second]) execution_.coherence.add(from, to);
    }
  });
  if (order_writes(location + 1)) return true;
  execution_.coherence = earlier;
  return false;
}

/// `chosen` is transitive.
bool Orders::order_fences(const BitMatrix& chosen) {
  if (work_left_ <= 0) return false;
  const auto is_open = [&](const auto& pair) {
    return !chosen.has(pair.first, pair.second) && !chosen.has(pair.second, pair.first);
  };
  const auto install = [&](bool completes) {
    execution_.fence_order.reset(chosen.size());
    for (const auto& [first, second] : fences_) {
      if (chosen.has(second, first)) execution_.fence_order.add(second, first);
      if (chosen.has(first, second) || (completes && !chosen.has(second, first)))
        execution_.fence_order.add(first, second);
    }
  };
  const auto open = std::ranges::find_if(fences_, is_open);
  if (chosen.empty() || open == fences_.end()) {
    install(true);
    if (passes(*accepts_)) return true;
  }
  if (open == fences_.end()) return false;
  install(false);
  if (!passes(*survives_)) return false;
  for (const auto& [from, to] : {*open, std::pair(open->second, open->first)}) {
    BitMatrix more = chosen;
    add_in_order(more, from, to);
    if (order_fences(more)) return true;
  }
  return false;
}

}  // namespace fenceline::grid
