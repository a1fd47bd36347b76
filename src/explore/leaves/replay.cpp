// The part of the execution builder that runs one thread again.

#include "explore/leaves/execution_builder.hpp"
#include "explore/search/barriers.hpp"

namespace fenceline::explore {
namespace {

using Action = Execution::Action;

constexpr std::string_view two_sizes =
    "this access has another size than the variable that it reaches: mixed sizes are not supported";

std::vector<std::size_t> united(const std::vector<std::size_t>& first,
                                const std::vector<std::size_t>& second) {
  std::vector<std::size_t> all;
  std::ranges::set_union(first, second, std::back_inserter(all));
  return all;
}

std::optional<Action::Kind> action_kind_of(Opcode op) {
  if (op == Opcode::Fence) return Action::Kind::Fence;
  if (op == Opcode::Arrive) return Action::Kind::Barrier;
  if (op == Opcode::Wait) return Action::Kind::Wait;
  if (op == Opcode::Notify) return Action::Kind::Notify;
  if (op == Opcode::BeginLife) return Action::Kind::LifeBegins;
  if (op == Opcode::EndLife) return Action::Kind::LifeEnds;
  return std::nullopt;
}

}  // namespace

void ExecutionBuilder::replay(std::size_t thread, std::size_t repeated_from) {
  thread_ = thread;
  repeated_from_ = repeated_from;
  machine::Thread& running = replays_[thread];
  control_.clear();
  sources_.assign(tracks_dependencies_ ? running.function().is_input.size() : 0, {});
  picks_.assign(sources_.size(), {});
  iteration_starts_.assign(running.function().loops.size(), execution_.events.size());
  Execution::Thread& result = execution_.threads[thread];
  result = {.first_event = execution_.events.size(), .first_repeated = SIZE_MAX, .has_started = false};
  running.start(state_.plan.limits, &watcher_);
  for (const Slot slot : graph_.steps(thread)) {
    const Event& event = graph_[slot];
    if (running.now().op != event.op)
      throw InternalError("a thread does something else when it is run again");
    if (event.step == repeated_from) result.first_repeated = execution_.events.size();
    result.has_started = result.has_started || (event.op != Opcode::Fence && event.op < Opcode::End);
    add_step(slot);
    const bool is_unseen = event.kind == Event::Kind::Untracked && !state_.plan.untracked_cells.empty();
    running.resume({event.value, event.fails_spuriously, is_unseen});
  }
  result.end_event = execution_.events.size();
  result.first_repeated = std::min(result.first_repeated, result.end_event);
  for (std::size_t i = 0; i < execution_.observed.size(); ++i) {
    const Observable& observed = subject_.condition().observed[i];
    if (observed.thread == ThreadId(thread)) execution_.observed[i] = running.registers()[observed.id];
  }
}

void ExecutionBuilder::watch(std::size_t at, std::span<const Value> registers) {
  const machine::Thread& running = replays_[thread_];
  const machine::Instruction& instruction = running.function().code[at];
  const machine::Site& site = running.function().sites[at];
  const Opcode op = instruction.op;
  const std::size_t next = execution_.events.size();
  if (op == Opcode::Loop) iteration_starts_[instruction.other] = next;
  if (op == Opcode::CompilerFence) {
    execution_.actions.push_back(
        {Action::Kind::Fence, ThreadId(thread_), site.origin, next, next, running.steps() >= repeated_from_});
  }
  if (op == Opcode::Check && registers[instruction.a] == 0)
    site.failure == FailureKind::Unsupported ? refuse(at, site.reason)
                                             : add_failure(at, site.failure, site.reason);
  if (is_access(op) && op != Opcode::FinishUpdate) {
    const Value address = registers[instruction.a];
    if (instruction.type.bits == 8 && subject_.code.memory.is_in_an_object(address)) refuse(at, two_sizes);
    add_failure(at, address < object_stride / 2 ? FailureKind::NullPointer : FailureKind::OutOfBounds, {});
  }
  if (!tracks_dependencies_ || op == Opcode::Loop) return;
  if (subject_.cpu_model != nullptr && !is_access(op)) return follow_compiled(instruction, registers);
  Reads operands;
  for (const machine::Register id : operands_of(instruction)) operands = united(operands, sources_[id]);
  if (op == Opcode::JumpIf || op == Opcode::JumpUnless) control_ = united(control_, operands);
  for (const machine::Register id : results_of(instruction))
    sources_[id] = is_access(op) ? Reads() : operands;
}

ExecutionBuilder::Reads ExecutionBuilder::deciders_of(machine::Register id) const {
  return united(sources_[id], picks_[id]);
}

/// Arm compares and selects by picking. The other CPUs compare by arithmetic, and select by a branch, unless
/// that is within an update.
void ExecutionBuilder::follow_compiled(const machine::Instruction& instruction,
                                       std::span<const Value> registers) {
  using enum Opcode;
  const Opcode op = instruction.op;
  const bool can_pick = subject_.cpu_model->uses(Base::PickAddress);
  const bool selects = op == Select && instruction.other == 0;
  Reads computed;
  Reads picks;
  const machine::Few taken{{selects && registers[instruction.a] != 0 ? instruction.b : instruction.c}, 1};
  for (const machine::Register id : selects ? taken : operands_of(instruction)) {
    computed = united(computed, sources_[id]);
    picks = united(picks, picks_[id]);
  }
  if (can_pick && selects) picks = united(picks, deciders_of(instruction.a));
  if (can_pick && !selects && (op == Not || op == Equal || op == Less || op == Select))
    picks = united(picks, std::exchange(computed, {}));
  const bool is_in_update =
      !slots_.empty() && graph_[slots_.back()].op == Update && graph_[slots_.back()].thread == thread_;
  if (op == JumpIf || op == JumpUnless || (selects && !can_pick && !is_in_update))
    control_ = united(control_, deciders_of(instruction.a));
  for (const machine::Register id : results_of(instruction)) {
    sources_[id] = computed;
    picks_[id] = picks;
  }
}

void ExecutionBuilder::add_failure(std::size_t at, FailureKind kind, std::string_view reason) {
  const machine::Function& function = replays_[thread_].function();
  Reads reads = tracks_dependencies_ ? deciders_of(function.code[at].a) : Reads();
  execution_.failures.push_back(
      {kind, ThreadId(thread_), function.sites[at].origin, reason, reads.empty() ? control_ : reads});
}

void ExecutionBuilder::refuse(std::size_t at, std::string_view why) {
  const Span span = replays_[thread_].function().sites[at].origin->span;
  if (!refusal_) refusal_ = subject_.layout().source->error(span, std::string(why));
}

void ExecutionBuilder::add_step(Slot slot) {
  const Event& event = graph_[slot];
  const machine::Stop& stop = replays_[thread_].now();
  const machine::Instruction& instruction = replays_[thread_].instruction(stop);
  const std::size_t first = execution_.events.size();
  if (is_access(event.op) && subject_.code.memory.cell(event.cell).type.bytes() != instruction.type.bytes())
    refuse(stop.at, two_sizes);
  const bool is_commuted = event.kind == Event::Kind::Untracked && state_.plan.untracked_cells.empty();
  if (event.is_visible() || is_commuted) add_event(slot, instruction);
  if (tracks_dependencies_) add_dependencies(event, instruction);
  if (const std::optional<Action::Kind> kind = action_kind_of(event.op)) {
    execution_.actions.push_back({*kind, ThreadId(thread_), state_.site_of(event).origin, first,
                                  execution_.events.size(), event.step >= repeated_from_,
                                  *kind >= Action::Kind::Notify ? event.value : 0});
  }
  if (event.op == Opcode::Arrive && is_misaligned(state_, slot))
    add_failure(stop.at, FailureKind::Undefined,
                "is in divergent code: it meets a thread at another call or iteration");
}

void ExecutionBuilder::add_event(Slot slot, const machine::Instruction& instruction) {
  using Kind = Execution::Event::Kind;
  const Event& event = graph_[slot];
  const machine::Site& site = state_.site_of(event);
  const std::size_t index = index_of_slot_[slot] = execution_.events.size();
  slots_.push_back(slot);
  Execution::Event& result = execution_.events.emplace_back(
      Execution::Event{event.op == Opcode::Arrive ? Kind::Barrier : Kind::Fence,
                       subject_.code.labels[event.label], ThreadId(thread_), site.origin});
  if (!is_access(event.op)) return;
  result.kind = is_read(event.op) ? Kind::Read : Kind::Write;
  result.address = subject_.code.memory.address(event.cell);
  result.type = instruction.type;
  result.value = event.value;
  result.fails_spuriously = event.fails_spuriously;
  result.only_copies = site.only_copies;
  if (event.finishes_update()) result.partner = index - 1;
  if (event.op == Opcode::Wait) result.wait_begins = index;
  if (result.is_read() && !result.wait_begins) mark_waiting(result, state_.stop_of(event).at);
}

void ExecutionBuilder::mark_waiting(Execution::Event& read, std::size_t at) {
  const machine::Thread& thread = state_.threads[thread_];
  const std::vector<machine::Loop>& loops = thread.function().loops;
  for (std::size_t index = 0; index < loops.size(); ++index) {
    const machine::Loop& loop = loops[index];
    const bool is_stuck_there = repeated_from_ != SIZE_MAX && thread.now().at == loop.header;
    const bool waits =
        marks_only_sure_waits_
            ? loop.can_always_wait() || (is_stuck_there && replays_[thread_].steps() >= repeated_from_)
            : loop.can_wait() || is_stuck_there;
    if (!loop.contains(at) || !waits) continue;
    read.wait_begins = iteration_starts_[index];
    if (read.label.tags.has(Tag::NonAtomic) && loop.can_wait() && slice(thread_, loop.header)[at])
      read.is_plain_poll = true;
  }
}

/// For the step that was added last.
void ExecutionBuilder::add_dependencies(const Event& event, const machine::Instruction& instruction) {
  if (slots_.empty() || &graph_[slots_.back()] != &event) {
    if (event.op == Opcode::Choose) sources_[instruction.target] = picks_[instruction.target] = {};
    return;
  }
  const std::size_t own = execution_.events.size() - 1;
  const auto depend = [&](Base base, const Reads& reads) {
    for (const std::size_t read : reads) execution_.edges.push_back({base, read, own});
  };
  Reads control = control_;
  if (event.finishes_update()) {
    // The write of a compare-exchange depends on its comparison.
    const machine::Instruction& first_half =
        replays_[thread_].instruction(replays_[thread_].stop(event.step - 1));
    if (first_half.op == Opcode::CompareExchange) control = united(control, sources_[first_half.c]);
  }
  depend(Base::Control, control);
  if (!is_access(event.op)) return;
  depend(Base::Address, sources_[instruction.a]);
  depend(Base::PickAddress, picks_[instruction.a]);
  if (is_write(event.op)) depend(Base::PickData, picks_[instruction.b]);
  if (is_write(event.op)) return depend(Base::Data, sources_[instruction.b]);
  // The code for a CPU branches on the comparison, and sets the result on each way.
  const bool branches = event.op == Opcode::CompareExchange && subject_.cpu_model != nullptr;
  if (branches) control_ = united(control_, deciders_of(instruction.b));
  if (event.op == Opcode::CompareExchange)
    sources_[instruction.c] = branches ? Reads() : united(sources_[instruction.b], {own});
  if (event.op == Opcode::Wait) control_.push_back(own);
  sources_[instruction.target] = {own};
  for (const machine::Register id : results_of(instruction)) picks_[id].clear();
}

}  // namespace fenceline::explore
