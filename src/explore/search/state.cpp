#include "explore/search/state.hpp"

namespace fenceline::explore {

State::State(const Subject& its_subject, const Plan& its_plan, std::size_t blocks)
    : subject(its_subject),
      plan(its_plan),
      graph({subject.code.threads.size(), subject.code.memory.cells(), subject.code.labels.size(),
             subject.rules->columns().count(), blocks}),
      process(subject.is_program()
                  ? std::make_unique<machine::Process>(
                        *subject.blueprint, static_cast<const Ordering&>(*this), subject.task.options, false)
                  : nullptr),
      is_halted(subject.code.threads.size()),
      pinned_(blocks) {
  threads.reserve(is_halted.size());
  for (std::size_t index = 0; index < is_halted.size(); ++index) {
    threads.emplace_back(subject.code, index, process.get()).start(plan.limits);
    if (threads.back().now().ending == machine::Stop::Ending::NeedsShape) first_needs_.add(process->needs());
  }
  mark();
}

void State::forget() {
  gaps = {.cells = std::vector<CellUse>(subject.code.memory.cells()), .needs = first_needs_};
  suspicions = 0;
  work = 0;
}

bool State::is_before(std::size_t thread, std::size_t step, std::size_t second, std::size_t steps) const {
  const Stack<Slot>& own = graph.steps(thread);
  while (step < own.size() && !graph[own[step]].is_visible()) ++step;
  if (step >= own.size() || steps == 0) return false;
  return has(
      graph.column(graph.last_visible(second), subject.rules->happens_before().value_or(program_order)),
      own[step]);
}

machine::Answer State::answer_for(Slot slot) const {
  const Event& event = graph[slot];
  machine::Answer answer{event.value, event.fails_spuriously};
  if (!event.is_read()) return answer;
  if (event.anchor == initial_write) answer.writer = machine::Answer::initial;
  if (has(graph.column(slot, causes), event.anchor)) {
    answer.writer = graph[event.anchor].thread;
    answer.write_step = graph[event.anchor].step;
  }
  return answer;
}

void State::restart() { undo_to({}); }

void State::pin_all_up_to(Slot last) {
  for (const Slot slot : order) {
    insert(pinned_, slot);
    if (slot == last) break;
  }
}

Slot State::prepare(std::size_t thread, Event::Kind kind) {
  const Slot slot = graph.free_slot();
  const machine::Stop& stop = threads[thread].now();
  const Stack<Slot>& steps = graph.steps(thread);
  const Slot last = steps.empty() ? initial_write : steps.back();
  const bool has_cell = kind <= Event::Kind::Write || kind == Event::Kind::Untracked;
  graph[slot] = {.value = stop.value,
                 .cell = has_cell ? stop.cell : static_cast<CellId>(graph.shape().cells),
                 .step = static_cast<std::uint32_t>(steps.size()),
                 .anchor = kind == Event::Kind::Write ? slot : initial_write,
                 .previous = graph.last_visible(thread),
                 .thread = static_cast<std::uint16_t>(thread),
                 .kind = kind,
                 .op = stop.op,
                 .label = threads[thread].instruction(stop).label};
  assign(graph.column(slot, causes), graph.column(last, causes));
  if (last != initial_write) insert(graph.column(slot, causes), last);
  assign(graph.column(slot, program_order), graph.in_thread(thread));
  if (const std::optional<Column> meetings = subject.rules->columns().meetings())
    assign(graph.column(slot, *meetings), graph.column(last, *meetings));
  if (subject.has_unsequenced) leave_out_unsequenced(slot);
  return slot;
}

void State::leave_out_unsequenced(Slot slot) {
  Event& event = graph[slot];
  const std::vector<std::uint32_t>& others = site_of(event).unsequenced;
  // An event after unsequenced ones follows them all, though the last of them does not.
  event.is_unsequenced = !others.empty() || (event.previous != initial_write &&
                                             !site_of(graph[event.previous]).unsequenced.empty());
  const machine::Thread& thread = threads[event.thread];
  for (std::size_t step = event.step; !others.empty() && step-- > 0;) {
    if (thread.stop(step).visits != thread.now().visits) break;
    if (std::ranges::count(others, thread.stop(step).at) > 0)
      erase(graph.column(slot, program_order), graph.steps(event.thread)[step]);
  }
}

void State::add(Slot slot, std::size_t position, machine::Answer answer) {
  graph.link(slot);
  order.insert(position, slot);
  trail_.push({Change::Kind::Added, static_cast<std::uint32_t>(position)});
  machine::Thread& thread = threads[graph[slot].thread];
  const std::uint64_t instructions = thread.work();
  // The plain accesses that follow the event need to know what happens before it.
  if (process && graph[slot].is_visible()) subject.rules->columns().compute(graph, slot);
  thread.resume(process ? answer_for(slot) : answer);
  if (thread.now().ending == machine::Stop::Ending::NeedsShape) gaps.needs.add(process->needs());
  work += 70 + order.size() / 4 + 2 * (thread.work() - instructions);
}

// It counts as an event that is not canonical, and that nothing has as a cause. No read before it can be
// given another source, since that would take it out.
void State::halt(std::size_t thread) {
  is_halted[thread] = 1;
  trail_.push({Change::Kind::Halted, static_cast<std::uint32_t>(thread)});
  pin_all_up_to(initial_write);
}

void State::take_out(std::size_t position, ConstSet kept) {
  Change change{Change::Kind::TookOut, static_cast<std::uint32_t>(position),
                static_cast<std::uint32_t>(order.size() - position)};
  order.move_top(change.length, shelved_order_);
  const std::span<const Slot> tail(shelved_order_.end() - change.length, change.length);
  for (std::size_t index = tail.size(); index-- > 0;) {
    if (has(kept, tail[index])) continue;
    graph.shelve(tail[index]);
    ++change.events;
  }
  for (const Slot slot : tail) {
    if (has(kept, slot)) {
      order.push(slot);
      continue;
    }
    const Event& event = graph[slot];
    if (threads[event.thread].steps() <= event.step) continue;
    threads[event.thread].shelve(event.step, shelf_);
    shelved_threads_.push(event.thread);
    ++change.threads;
  }
  trail_.push(change);
  unite(pinned_, kept);
  work += 40 * change.events;
}

void State::put_back(const Change& change) {
  for (std::size_t left = change.events; left > 0; --left) graph.take_back();
  for (std::size_t left = change.threads; left > 0; --left) threads[shelved_threads_.pop()].take_back(shelf_);
  order.cut(change.position);
  shelved_order_.move_top(change.length, order);
}

State::Mark State::mark() {
  const Mark here{static_cast<std::uint32_t>(trail_.size()),
                  static_cast<std::uint32_t>(marked_pinned_.size())};
  assign({marked_pinned_.extend(pinned_.size()), pinned_.size()}, pinned_);
  return here;
}

void State::undo_to(Mark mark) {
  while (trail_.size() > mark.trail) {
    const Change change = trail_.pop();
    if (change.kind == Change::Kind::Added) {
      const Slot slot = order[change.position];
      order.erase(change.position);
      graph.unlink(slot);
      threads[graph[slot].thread].undo();
    } else if (change.kind == Change::Kind::Halted) {
      is_halted[change.position] = 0;
    } else {
      put_back(change);
    }
  }
  marked_pinned_.cut(mark.pinned + pinned_.size());
  assign(pinned_, {&marked_pinned_[mark.pinned], pinned_.size()});
}

}  // namespace fenceline::explore
