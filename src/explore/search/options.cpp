// Which thread goes next, and what it can do.

#include "explore/search/barriers.hpp"
#include "explore/search/chances.hpp"
#include "explore/search/load_buffering.hpp"
#include "explore/search/steps.hpp"
#include "explore/search/waiting.hpp"

namespace fenceline::explore {

Turn Steps::first_turn() const {
  if (state_.threads.empty()) return {Turn::Stage::Leaf};
  return plan_.preemption == Plan::Preemption::Never ? turn_after(0) : Turn{Turn::Stage::Start};
}

/// A thread goes on for as long as it can, so nothing comes between the halves of an update.
Turn Steps::turn_after(std::size_t thread) const {
  if (can_step(thread)) return {Turn::Stage::Step, static_cast<std::uint16_t>(thread)};
  for (std::size_t other = 0; other < state_.threads.size(); ++other) {
    if (can_step(other)) return {Turn::Stage::Step, static_cast<std::uint16_t>(other)};
  }
  return {Turn::Stage::Leaf};
}

inline bool Steps::can_step(std::size_t thread) const {
  const Opcode op = state_.threads[thread].now().op;
  if (op == Opcode::End || op >= Opcode::Bound || state_.is_halted[thread] != 0) return false;
  const Stack<Slot>& steps = graph_.steps(thread);
  if (subject_.task.prefix && !steps.empty() && graph_[steps.back()].leaves_prefix) return false;
  if (op == Opcode::Receive) return !graph_.writes(state_.threads[thread].now().cell).empty();
  if (op < Opcode::Depart) return true;
  return op == Opcode::Depart ? threads_missing(state_, steps.back()).empty()
                              : goes_round_again(state_, thread);
}

inline bool Steps::is_untracked(std::size_t thread) const {
  const machine::Thread& running = state_.threads[thread];
  const machine::Stop& stop = running.now();
  if (stop.op == Opcode::FinishUpdate)
    return graph_[graph_.steps(thread).back()].kind == Event::Kind::Untracked;
  if (!plan_.untracked_cells.empty()) return plan_.untracked_cells.contains(stop.cell);
  return stop.op == Opcode::Update && plan_.reductions.commuting &&
         running.function().sites[stop.at].commutes_as && !plan_.ordered_cells.contains(stop.cell);
}

void Steps::list(const Turn& turn, Stack<Option>& options) {
  switch (turn.stage) {
    case Turn::Stage::Step:
      return list_step(turn.thread, options);
    case Turn::Stage::PlaceForReader:
      list_places(turn.thread, options);
      return;
    case Turn::Stage::ReadAgain: {
      const Event& write = graph_[graph_.steps(turn.thread).back()];
      if (write.rank == graph_.writes(write.cell).size() || write.rank >= lowest_rank(turn.reader))
        list_read(turn.reader, {Option::Kind::Read, false, write.rank, write.value}, options);
      return;
    }
    default:
      options.push({Option::Kind::Proceed});
      options.push({Option::Kind::Halt});
  }
}

inline void Steps::list_step(std::size_t thread, Stack<Option>& options) {
  const machine::Stop stop = state_.threads[thread].now();
  if (is_access(stop.op) && is_untracked(thread)) {
    list_untracked(thread, options);
  } else if (is_read(stop.op)) {
    list_sources(thread, options);
  } else if (is_write(stop.op)) {
    list_revisits(thread, list_places(thread, options), options);
  } else if (stop.op == Opcode::Choose) {
    options.push({Option::Kind::Choose});
    if (state_.threads[thread].instruction(stop).type == bool_type &&
        !(stop.is_chance && is_wasted_chance(state_, thread)))
      options.push({Option::Kind::Choose, false, 1, 1});
  } else {
    options.push({Option::Kind::Proceed});
  }
  if (stop.op == Opcode::Repeat && plan_.stops_after_any_repeat && !stop.awaits_leap)
    options.push({Option::Kind::Halt});
  if (plan_.preemption != Plan::Preemption::Anywhere || graph_.steps(thread).empty()) return;
  if (stop.op <= Opcode::Store || stop.op == Opcode::Arrive || stop.op == Opcode::Notify)
    options.push({Option::Kind::Halt});
}

void Steps::list_untracked(std::size_t thread, Stack<Option>& options) const {
  const machine::Thread& running = state_.threads[thread];
  const machine::Stop& stop = running.now();
  if (is_write(stop.op)) return options.push({Option::Kind::Proceed});
  if (plan_.untracked_cells.empty()) {
    // With this value, the update writes its own operand.
    const bool is_and = running.function().sites[stop.at].commutes_as == Opcode::And;
    return options.push(
        {Option::Kind::Choose, false, 0, wrap(is_and ? -1 : 0, running.instruction(stop).type)});
  }
  std::uint32_t number = 0;
  for (const Value value : plan_.untracked_cells.at(stop.cell))
    list_read(thread, {Option::Kind::Choose, false, number++, value}, options);
}

/// The last write that the thread's next access is sure not to come before, in coherence.
inline std::size_t Steps::lowest_rank(std::size_t thread) const {
  const machine::Thread& running = state_.threads[thread];
  const CellId cell = running.now().cell;
  const Slot previous = graph_.last_visible(thread);
  const std::size_t last = graph_.writes(cell).size();
  if (last == 0 || previous == initial_write || !rules_.coherent_with()) return 0;
  if (subject_.has_unsequenced && !running.function().sites[running.now().at].unsequenced.empty()) return 0;
  const ConstSet before = graph_.column(previous, *rules_.coherent_with());
  if (has(before, graph_.write_at(cell, last))) return last;
  std::size_t lowest = 0;
  const auto include = [&](Slot access) {
    if (graph_[access].anchor != future_write) lowest = std::max<std::size_t>(lowest, graph_.rank(access));
  };
  if (graph_[previous].cell == cell) include(previous);
  for_each_common(before, graph_.at_cell(cell), include);
  return lowest;
}

/// The write of the update that reads the write at this rank, if nothing may come between the two.
inline Slot Steps::update_after(CellId cell, std::size_t rank) const {
  if (rank == graph_.writes(cell).size() || !rules_.keep_updates_whole()) return initial_write;
  const Slot next = graph_.write_at(cell, rank + 1);
  const bool is_update =
      graph_[next].finishes_update() && graph_[graph_[next].previous].anchor != future_write;
  return is_update ? next : initial_write;
}

inline bool Steps::is_cause_of_next_step(std::size_t thread, Slot slot) const {
  const Stack<Slot>& steps = graph_.steps(thread);
  return !steps.empty() && (steps.back() == slot || has(graph_.column(steps.back(), causes), slot));
}

inline void Steps::list_read(std::size_t thread, Option option, Stack<Option>& options) const {
  const machine::Stop& stop = state_.threads[thread].now();
  const machine::Instruction& instruction = state_.threads[thread].instruction(stop);
  option.value = wrap(option.value, instruction.type);
  const bool updates =
      stop.op == Opcode::Update || (stop.op == Opcode::CompareExchange && option.value == stop.value);
  const Slot rival =
      updates && option.kind == Option::Kind::Read ? update_after(stop.cell, option.number) : initial_write;
  // Two updates read one write only until the second is given to the read of the first, or to an earlier one.
  const bool can_update =
      rival == initial_write ||
      (is_cause_of_next_step(thread, rival) ? subject_.may_buffer_loads : !state_.is_pinned(rival));
  if (can_update) options.push(option);
  option.fails_spuriously = true;
  if (updates && instruction.is_weak) options.push(option);
}

inline void Steps::list_sources(std::size_t thread, Stack<Option>& options) const {
  const CellId cell = state_.threads[thread].now().cell;
  const std::size_t lowest = state_.threads[thread].now().op == Opcode::Receive ? 1 : lowest_rank(thread);
  for (auto rank = static_cast<std::uint32_t>(graph_.writes(cell).size() + 1); rank-- > lowest;)
    list_read(thread, {Option::Kind::Read, false, rank, state_.value_of(cell, graph_.write_at(cell, rank))},
              options);
  if (plan_.guesses.empty()) return;
  const auto guesses = plan_.guesses.find(guesser(state_, thread, state_.threads[thread].steps()));
  if (guesses == plan_.guesses.end()) return;
  for (const Value value : guesses->second)
    list_read(thread, {Option::Kind::Guess, false, 0, value}, options);
}

/// Returns the write of another update that has the only place that this write could have, or
/// `initial_write`.
inline Slot Steps::list_places(std::size_t thread, Stack<Option>& options) const {
  const machine::Stop& stop = state_.threads[thread].now();
  const Slot read = graph_.last_visible(thread);
  if (stop.op == Opcode::FinishUpdate && rules_.keep_updates_whole() && graph_[read].anchor != future_write) {
    const std::uint32_t rank = graph_.rank(read);
    const Slot rival = update_after(stop.cell, rank);
    if (rival == initial_write) {
      options.push({Option::Kind::Write, false, rank + 1});
    } else if (subject_.may_buffer_loads && is_cause_of_next_step(thread, rival)) {
      options.push({Option::Kind::Probe, false, rank + 1});
    }
    return rival;
  }
  const std::size_t lowest = lowest_rank(thread);
  for (auto rank = static_cast<std::uint32_t>(graph_.writes(stop.cell).size() + 1); rank-- > lowest;) {
    if (update_after(stop.cell, rank) == initial_write) options.push({Option::Kind::Write, false, rank + 1});
  }
  return initial_write;
}

ConstSet Steps::causes_of_next_step(std::size_t thread) {
  const Stack<Slot>& steps = graph_.steps(thread);
  assign(kept_, graph_.column(steps.empty() ? initial_write : steps.back(), causes));
  if (!steps.empty()) insert(kept_, steps.back());
  return kept_;
}

/// Goes back through the order for as long as each event that would be taken out is canonical. One that is
/// not pinned was so when it was added. It must also be so beside the writes that would stay.
inline void Steps::list_revisits(std::size_t thread, Slot rival, Stack<Option>& options) {
  const CellId cell = state_.threads[thread].now().cell;
  const ConstSet kept = causes_of_next_step(thread);
  int left = 0;
  for_each_slot(
      kept.size(), [&](std::size_t i) { return graph_.at_cell(cell)[i] & ~kept[i] & ~state_.pinned()[i]; },
      [&](Slot slot) { left += static_cast<int>(graph_[slot].is_read()); });
  for (auto position = static_cast<std::uint32_t>(state_.order.size()); left > 0 && position-- > 0;) {
    const Slot slot = state_.order[position];
    if (has(kept, slot)) continue;
    if (state_.is_pinned(slot)) return;
    const Event& event = graph_[slot];
    if (!event.is_access()) continue;
    const Stack<Slot>& writes = graph_.writes(event.cell);
    for (std::size_t later = graph_.rank(slot); later < writes.size(); ++later) {
      if (has(kept, writes[later])) return;
    }
    if (slot == rival) rival = initial_write;
    if (event.cell != cell || !event.is_read()) continue;
    --left;
    if (rival == initial_write) options.push({Option::Kind::Revisit, false, position});
  }
}

}  // namespace fenceline::explore
