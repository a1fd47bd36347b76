// Taking an option.

#include "explore/search/steps.hpp"

#include "explore/search/barriers.hpp"
#include "explore/search/load_buffering.hpp"
#include "explore/search/symmetry.hpp"
#include "explore/search/waiting.hpp"

namespace fenceline::explore {

Steps::Steps(State& state)
    : state_(state),
      graph_(state.graph),
      subject_(state.subject),
      rules_(*state.subject.rules),
      plan_(state.plan),
      kept_(state.graph.blocks()) {}

bool Steps::take(const Option& option, Turn& turn) {
  const Turn now = turn;
  const std::size_t thread = now.stage == Turn::Stage::ReadAgain ? now.reader : now.thread;
  switch (option.kind) {
    case Option::Kind::Read:
    case Option::Kind::Guess: {
      const bool is_again = now.stage == Turn::Stage::ReadAgain;
      if (!read(thread, option, is_again ? now.position : state_.order.size(), is_again)) return false;
      break;
    }
    case Option::Kind::Write:
    case Option::Kind::Probe:
      if (!write(thread, option, now.stage == Turn::Stage::PlaceForReader)) return false;
      turn.stage = Turn::Stage::ReadAgain;
      if (now.stage == Turn::Stage::PlaceForReader) return true;
      break;
    case Option::Kind::Revisit:
      turn = {Turn::Stage::PlaceForReader, now.thread, graph_[state_.order[option.number]].thread,
              option.number};
      state_.take_out(option.number, causes_of_next_step(thread));
      return true;
    case Option::Kind::Halt:
      state_.halt(thread);
      if (is_pruned(thread, true)) return false;
      break;
    default:
      if (now.stage != Turn::Stage::Start && !proceed(thread, option)) return false;
  }
  if (now.stage != Turn::Stage::Start) {
    turn = turn_after(thread);
  } else if (++turn.thread == state_.threads.size()) {
    turn = turn_after(0);
  }
  return true;
}

inline bool Steps::read(std::size_t thread, const Option& option, std::size_t position, bool has_pinned) {
  const Slot slot = state_.prepare(thread, Event::Kind::Read);
  Event& event = graph_[slot];
  const bool guesses = option.kind == Option::Kind::Guess;
  if (event.op == Opcode::CompareExchange && (option.value != event.value || option.fails_spuriously))
    event.label = state_.threads[thread].instruction(state_.threads[thread].now()).failed_label;
  event.value = option.value;
  event.fails_spuriously = option.fails_spuriously;
  event.anchor = guesses ? future_write : graph_.write_at(event.cell, option.number);
  if (event.anchor > future_write) {
    unite(graph_.column(slot, causes), graph_.column(event.anchor, causes));
    insert(graph_.column(slot, causes), event.anchor);
  }
  if (subject_.task.prefix) event.leaves_prefix = leaves_prefix(event);
  suspect_failure(event);
  state_.add(slot, position, {option.value, option.fails_spuriously});
  const bool is_last = !guesses && option.number == graph_.writes(event.cell).size();
  const bool is_canonical = is_last && !option.fails_spuriously;
  if (!is_canonical) state_.pin(slot);
  // An idle iteration may race with what has come before, although that had no rival at the time.
  if (state_.process && state_.threads[thread].now().op == Opcode::Idle) suspect_flags(slot);
  return !is_pruned(thread, has_pinned || !is_canonical) && admit(slot, is_last || guesses);
}

inline bool Steps::write(std::size_t thread, const Option& option, bool is_for_reader) {
  const Slot slot = state_.prepare(thread, Event::Kind::Write);
  Event& event = graph_[slot];
  event.rank = option.number;
  suspect_failure(event);
  state_.add(slot, state_.order.size(), {});
  if (option.kind == Option::Kind::Probe) {
    rules_.columns().compute(graph_, slot);
    find_load_buffering_races(state_, slot, scratch_);
    return false;
  }
  if (plan_.reductions.confirming) check_assumptions(state_, slot);
  const bool is_last = event.rank == graph_.writes(event.cell).size();
  if (!is_last || is_for_reader) state_.pin(slot);
  // The read that was taken out must first be back in its place.
  if ((!is_for_reader && is_pruned(thread, !is_last)) || !admit(slot, is_last)) return false;
  if (subject_.may_buffer_loads) find_load_buffering_races(state_, slot, scratch_);
  return true;
}

/// A step that neither reads from a write nor takes a place in coherence.
bool Steps::proceed(std::size_t thread, const Option& option) {
  const machine::Thread& running = state_.threads[thread];
  const Opcode op = running.now().op;
  const Slot slot = state_.prepare(thread, is_access(op)  ? Event::Kind::Untracked
                                           : is_event(op) ? Event::Kind::Fence
                                                          : Event::Kind::Private);
  Event& event = graph_[slot];
  if (option.kind == Option::Kind::Choose) event.value = option.value;
  event.fails_spuriously = option.fails_spuriously;
  if (op == Opcode::Depart) add_causes_of_departure(state_, slot);
  if (op == Opcode::Choose && running.instruction(running.now()).type != bool_type)
    state_.gaps.undefined_value = state_.site_of(event).origin;
  if (is_access(op)) record_untracked(event);
  state_.add(slot, state_.order.size(),
             {option.value, option.fails_spuriously, is_access(op) && !plan_.untracked_cells.empty()});
  if (op == Opcode::Arrive && is_misaligned(state_, slot)) event.suspicions |= suspects_failure;
  state_.suspicions |= event.suspicions;
  const bool is_canonical = option.number == 0 && !option.fails_spuriously;
  if (!is_canonical) state_.pin(slot);
  return !is_pruned(thread, !is_canonical) && (!event.is_visible() || admit(slot, true));
}

void Steps::record_untracked(Event& event) {
  if (!plan_.untracked_cells.empty()) {
    if (is_write(event.op)) state_.gaps.untracked_writes.emplace(event.thread, event.cell, event.value);
    return;
  }
  if (event.op != Opcode::Update) return;
  suspect_failure(event);
  const auto kind = static_cast<unsigned>(state_.site_of(event).commutes_as.value()) - unsigned(Opcode::Add);
  state_.gaps.cells[event.cell].commuted |= 1U << kind;
}

bool Steps::leaves_prefix(const Event& read) const {
  const ValuesRead& given = subject_.task.prefix->reads;
  const Stack<Slot>& steps = graph_.steps(read.thread);
  const std::size_t earlier = std::ranges::count_if(steps, [&](Slot slot) { return graph_[slot].is_read(); });
  return read.thread < given.size() && earlier < given[read.thread].size() &&
         given[read.thread][earlier] != read.value;
}

/// Only new pins, or the thread's having become idle, can change the answer.
inline bool Steps::is_pruned(std::size_t thread, bool has_pinned) {
  const auto is_lost = [&](std::size_t one) {
    return state_.threads[one].now().op == Opcode::Idle && state_.is_halted[one] == 0 &&
           waits_in_vain(state_, one);
  };
  if (plan_.reductions.waiting && is_lost(thread)) return true;
  if (!has_pinned) return false;
  if (plan_.reductions.symmetry && has_twins_out_of_order(state_)) return true;
  for (std::size_t other = 0; other < state_.threads.size() && plan_.reductions.waiting; ++other) {
    if (other != thread && is_lost(other)) return true;
  }
  return false;
}

/// Returns whether the model allows the graph with its new event.
inline bool Steps::admit(Slot slot, bool is_last_in_coherence) {
  if (!state_.process) rules_.columns().compute(graph_, slot);
  if (!is_last_in_coherence) {
    state_.work += 300 + 2 * state_.order.size();
    if (!rules_.allow(graph_, slot, scratch_)) return false;
  }
  suspect_flags(slot);
  return true;
}

inline void Steps::suspect_failure(Event& event) {
  if (!subject_.has_special_memory) return;
  const Cell::Start start = subject_.code.memory.cell(event.cell).start;
  if (is_read(event.op) && event.anchor == initial_write && start != Cell::Start::Given) {
    if (start == Cell::Start::Any) state_.gaps.undefined_value = state_.site_of(event).origin;
    if (start == Cell::Start::Unset && !state_.site_of(event).only_copies)
      event.suspicions |= suspects_failure;
  }
  const int own = subject_.code.threads[event.thread].group;
  if (subject_.layout().objects[subject_.object_of(event.cell)].workgroup.value_or(own) != own)
    event.suspicions |= suspects_failure;
}

inline void Steps::suspect_flags(Slot slot) {
  Event& event = graph_[slot];
  const Labels label = Labels{1} << event.label;
  const std::vector<FlagWatch>& flags = rules_.flags();
  for (std::size_t index = 0; index < flags.size(); ++index) {
    for (const Selection& pairs : flags[index].pairs) {
      Block partners{};
      for_each_block(kept_, [&](std::size_t i) { partners |= pairs.partners(graph_, slot, i); });
      if (!is_zero(partners) || (pairs.with_itself & label) != 0) event.suspicions |= suspects_flag(index);
    }
  }
  state_.suspicions |= event.suspicions;
  if (!event.is_access() || state_.stop_of(event).has_no_rival) return;
  CellUse& use = state_.gaps.cells[event.cell];
  use.labels |= label;
  if ((use.late_labels & label) != 0) return;
  const ConstSet ordered = graph_.column(slot, rules_.happens_before().value_or(program_order));
  Block unordered{};
  for_each_block(ordered, [&](std::size_t i) {
    unordered |= graph_.column(slot, causes)[i] & graph_.visible()[i] & ~ordered[i];
  });
  if (!is_zero(unordered)) use.late_labels |= label;
}

}  // namespace fenceline::explore
