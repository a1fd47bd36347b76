// A repeat that nothing notices can be taken out of an execution. Suppose that some execution has K noticed
// repeats in one thread, and build it up an event at a time. Its first part that has K, with the unnoticed
// ones taken out, is found by a search that lets each thread go on after K repeats. So if that search never
// sees K noticed, every execution comes down to one that it has visited.

#include "explore/leaves/repeats.hpp"

#include "explore/search/waiting.hpp"

namespace fenceline::explore {
namespace {

/// The steps of one thread from `first` up to `end`.
struct Stretch {
  std::size_t thread = 0;
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] bool has(const Event& event) const {
    return event.thread == thread && first <= event.step && event.step < end;
  }
};

bool is_looping(const State& state, std::size_t thread) {
  const Opcode op = state.threads[thread].now().op;
  return op == Opcode::Repeat || (op == Opcode::Idle && state.is_halted[thread] == 0);
}

bool orders(const State& state, const Event& event, Tag direction) {
  const Tags tags = state.subject.code.labels[event.label].tags;
  return tags.has(direction) || tags.has(Tag::AcqRel) || tags.has(Tag::SeqCst);
}

bool is_observed(const State& state, CellId cell) {
  return std::ranges::any_of(state.subject.layout().observed, [&](const TestLayout::Observed& observed) {
    return !observed.thread && observed.address == state.subject.code.memory.address(cell);
  });
}

/// Whether a read gets no more ordering from `earlier` than from `last`, a later write of the same value.
bool passes_on_no_more(const State& state, Slot earlier, const Event& last) {
  if (earlier == initial_write) return true;
  const Event& write = state.graph[earlier];
  const auto is_atomic = [&](const Event& event) {
    return state.subject.code.labels[event.label].tags.has(Tag::Atomic);
  };
  return !is_atomic(write) || (write.thread == last.thread && !write.finishes_update() && is_atomic(last) &&
                               (!orders(state, write, Tag::Release) || orders(state, last, Tag::Release)));
}

/// Whether a run of the repeat's writes to a cell, with no other thread's between them, leaves it as it
/// found it. Whoever reads the last then reads the write before the first instead, which must not synchronize
/// more. If the first is an update and the last a store, which ends a release sequence, it is enough that the
/// repeat acquires and then releases.
bool is_taken_back(const State& state, const Stretch& repeat, const Event& last) {
  const Graph& graph = state.graph;
  std::size_t rank = last.rank;
  bool are_all_updates = last.finishes_update();
  for (; rank > 1 && repeat.has(graph[graph.write_at(last.cell, rank - 1)]); --rank)
    are_all_updates = are_all_updates && graph[graph.write_at(last.cell, rank - 1)].finishes_update();
  const Event& first = graph[graph.write_at(last.cell, rank)];
  if (!state.subject.rules->keep_updates_whole()) return false;
  if (!first.finishes_update()) {
    const Slot earlier = graph.write_at(last.cell, rank - 1);
    return state.process && state.value_of(last.cell, earlier) == last.value &&
           passes_on_no_more(state, earlier, last);
  }
  if (graph[first.previous].value != last.value) return false;
  return are_all_updates ||
         (orders(state, graph[first.previous], Tag::Acquire) && orders(state, last, Tag::Release));
}

/// Whether the thread sleeps between a write of the repeat and its next to that cell. The first follows the
/// last.
bool lasts_for_a_sleep(const State& state, const Stretch& repeat, std::size_t write) {
  const machine::Thread& thread = state.threads[repeat.thread];
  const machine::Stop& end = thread.stop(repeat.end);
  if (end.sleeps == end.earlier_sleeps) return false;
  const auto next_write = [&](std::size_t step) {
    while (step < repeat.end &&
           !(is_write(thread.stop(step).op) && thread.stop(step).cell == thread.stop(write).cell))
      ++step;
    return step;
  };
  const std::size_t next = next_write(write + 1);
  return thread.stop(next).sleeps > thread.stop(write).sleeps ||
         (next == repeat.end && thread.stop(next_write(repeat.first)).sleeps > end.earlier_sleeps);
}

/// The iterations that the write is in, if they have brought its thread back to a state.
std::optional<Stretch> repeat_of(const State& state, const Event& write) {
  const machine::Thread& thread = state.threads[write.thread];
  if (is_looping(state, write.thread) && thread.now().since <= write.step)
    return Stretch{write.thread, thread.now().since, thread.steps()};
  for (std::size_t later = write.step + 1; later < thread.steps() && thread.now().repeats > 0; ++later) {
    if (thread.stop(later).op == Opcode::Repeat && thread.stop(later).since <= write.step)
      return Stretch{write.thread, thread.stop(later).since, later};
  }
  return std::nullopt;
}

/// Whether a waiting thread is sure to get another value than it has read: a repeat leaves one there while it
/// sleeps. So a loop of timed waits does not starve a thread that wants its lock.
bool is_woken_by_a_sleep(const State& state, Slot slot) {
  const Event& read = state.graph[slot];
  if (!state.process || !read.is_read() || state.threads[read.thread].now().op != Opcode::Idle) return false;
  return std::ranges::any_of(state.graph.writes(read.cell), [&](Slot other) {
    const Event& write = state.graph[other];
    const std::optional<Stretch> repeat = repeat_of(state, write);
    if (!repeat || state.same_bits(read.cell, write.value, read.value)) return false;
    // An earlier write comes again if its repeat does.
    const Event& source = state.graph[read.anchor];
    const bool is_to_come =
        write.rank > state.graph.rank(slot) || (read.anchor > future_write && repeat->has(source));
    return is_to_come && lasts_for_a_sleep(state, *repeat, write.step);
  });
}

enum class Notice : std::uint8_t { None, ByAWaiter, ByAnother };

Notice notice_of(const State& state, const Stretch& repeat) {
  const Graph& graph = state.graph;
  Notice all = Notice::None;
  for (std::size_t step = repeat.first; step < repeat.end; ++step) {
    const Slot slot = graph.steps(repeat.thread)[step];
    const Event& event = graph[slot];
    if (event.op == Opcode::Notify || event.op == Opcode::BeginLife || event.op == Opcode::EndLife ||
        (event.kind == Event::Kind::Untracked && is_observed(state, event.cell)))
      return Notice::ByAnother;
    if (!event.is_write()) continue;
    const bool is_final = event.rank == graph.writes(event.cell).size() && is_observed(state, event.cell);
    Notice own = is_final ? Notice::ByAnother : Notice::None;
    for_each_slot(graph.at_cell(event.cell), [&](Slot other) {
      const Event& read = graph[other];
      const bool has_guessed_it = read.anchor == future_write && read.value == event.value;
      if ((read.anchor != slot && !has_guessed_it) || repeat.has(read)) return;
      const machine::Stop& stop = state.threads[read.thread].now();
      const bool only_waits =
          stop.op == Opcode::Idle && read.step >= stop.since && waits_with_one_read(state, read.thread);
      if (only_waits && is_woken_by_a_sleep(state, other)) return;
      own = std::max(own, only_waits ? Notice::ByAWaiter : Notice::ByAnother);
    });
    if (own > all && !is_taken_back(state, repeat, event)) all = own;
  }
  return all;
}

bool may_be_withheld(const State& state, Slot write) {
  const Graph& graph = state.graph;
  const Event& event = graph[write];
  if (!is_looping(state, event.thread) && state.threads[event.thread].now().op != Opcode::Asleep)
    return false;
  return !graph.is_read_by_another_thread(write, graph.visible()) && may_sink(state, event);
}

}  // namespace

// A fault in an idle iteration needs only that one iteration. If it has a single read, the one repeat that a
// search has to spare will do for it. But a hang may need all the idle iterations at once.
void count_noticed_repeats(State& state, std::size_t thread) {
  const machine::Thread& running = state.threads[thread];
  std::uint32_t by_another = 0;
  std::uint32_t by_any = 0;
  bool overlap = false;
  std::size_t last_end = 0;
  for (std::size_t step = 0; step <= running.steps(); ++step) {
    const machine::Stop& stop = running.stop(step);
    if (stop.op != Opcode::Repeat) continue;
    overlap = overlap || stop.since < last_end;
    last_end = step;
    for (std::size_t own = stop.since; own < step && state.process; ++own) {
      machine::HashSet& sites = state.gaps.repeated_writes.refuted;
      sites.add(running.stop(own).site);
      if (!is_write(running.stop(own).op) || !lasts_for_a_sleep(state, {thread, stop.since, step}, own))
        sites.add(as_missed(running.stop(own).site));
    }
    const Notice notice = notice_of(state, {thread, stop.since, step});
    by_another += static_cast<std::uint32_t>(notice == Notice::ByAnother);
    by_any += static_cast<std::uint32_t>(notice != Notice::None);
  }
  // One read can notice several repeats that overlap, and the argument above takes them one at a time.
  if (overlap && by_any > 0) by_another = by_any = UINT32_MAX;
  state.gaps.most_noticed = std::max(state.gaps.most_noticed, by_another);
  state.gaps.most_noticed_by_any = std::max(state.gaps.most_noticed_by_any, by_any);
}

// A thread that goes on for ever need not do the same each time. But its late iterations come after each
// write that is made only once, and the search visits an execution in which each thread stops after such an
// iteration.
Staleness staleness_of(const State& state) {
  const Graph& graph = state.graph;
  Staleness result;
  for (std::size_t thread = 0; thread < state.threads.size() && !result.rules_out_reordering; ++thread) {
    const machine::Thread& running = state.threads[thread];
    const bool is_asleep = running.now().op == Opcode::Asleep;
    if (!is_asleep && !is_looping(state, thread)) continue;
    const std::size_t first = is_asleep ? running.steps() - 1 : running.last_iteration();
    for (std::size_t step = first; step < running.steps(); ++step) {
      const Slot slot = graph.steps(thread)[step];
      if (graph[slot].fails_spuriously || is_woken_by_a_sleep(state, slot))
        return {.rules_out_hang = true, .rules_out_reordering = true};
      if (!graph[slot].is_access()) continue;
      const Stack<Slot>& writes = graph.writes(graph[slot].cell);
      const Slot source = graph[slot].anchor;
      if (!is_asleep && !writes.empty() &&
          !state.same_bits(graph[slot].cell, graph[writes.back()].value,
                           state.value_of(graph[slot].cell, source)) &&
          (source == initial_write || !repeat_of(state, graph[source])))
        result.has_moved_on = true;
      for (std::size_t later = graph.rank(slot); later < writes.size(); ++later) {
        if (repeat_of(state, graph[writes[later]])) continue;
        result.rules_out_hang = result.rules_out_hang || !is_asleep;
        const bool may_sink = may_be_withheld(state, writes[later]);
        result.has_denial = result.has_denial || may_sink;
        result.rules_out_reordering = result.rules_out_reordering || !may_sink;
      }
    }
  }
  return result;
}

}  // namespace fenceline::explore
