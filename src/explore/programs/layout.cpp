#include <fmt/format.h>

#include "explore/programs/storage.hpp"
#include "explore/programs/witness.hpp"

namespace fenceline::explore {
namespace {

Object::Role role_of(machine::Address address) {
  const std::optional<std::size_t> thread = owner_of_box(address);
  if (!thread) return machine::is_companion(address) ? Object::Role::Sleepers : Object::Role::Data;
  return address == machine::address_of_box(*thread, true) ? Object::Role::ThreadEnd
                                                           : Object::Role::ThreadStart;
}

/// A read is taken to be in a waiting loop if some thread is stuck at that very read.
void mark_waiting_reads(const State& state, ExecutionBuilder& builder) {
  Execution& execution = builder.execution();
  const auto identity = [&](std::size_t id) {
    const Event& event = state.graph[builder.slot_of(id)];
    const machine::Spot spot = state.process->spot_of(event.thread, event.step);
    return std::pair(spot.at,
                     state.process->is_in_the_runtime(spot) ? 0 : execution.events[id].origin->span.begin);
  };
  std::set<std::pair<std::uint32_t, std::uint32_t>> waits;
  for (const Execution::Thread& thread : execution.threads) {
    for (std::size_t id = thread.first_repeated; id < thread.end_event; ++id) waits.insert(identity(id));
  }
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    Execution::Event& event = execution.events[id];
    if (!event.is_read() || !waits.contains(identity(id))) continue;
    event.wait_begins = execution.repeats(id) ? execution.threads[*event.thread].first_repeated : id;
    event.is_plain_poll = event.label.tags.has(Tag::NonAtomic);
  }
}

/// Once `main` has returned, a thread that sleeps in the runtime just ends with the process. It hangs only if
/// it waits for a lock that another stuck thread has taken.
bool leaves_only_sleepers(const State& state, const Execution& execution) {
  if (execution.threads[0].fate != Fate::Ended) return false;
  for (std::size_t index = 0; index < execution.threads.size(); ++index) {
    const Execution::Thread& thread = execution.threads[index];
    if (!is_stuck(thread.fate)) continue;
    if (thread.fate != Fate::Idle ||
        !state.process->is_in_the_runtime(state.process->spot_of(index, state.threads[index].steps())))
      return false;
    for (std::size_t id = thread.first_repeated; id < thread.end_event; ++id) {
      const Execution::Event& read = execution.events[id];
      const std::optional<ThreadId> writer =
          read.source ? execution.events[*read.source].thread : std::nullopt;
      if (writer && is_stuck(execution.threads[*writer].fate) &&
          execution.events[*read.source].label.tags.has(Tag::Rmw) &&
          execution.layout->objects[object_of(read.address)].role == Object::Role::Data)
        return false;
    }
  }
  return true;
}

machine::Spot present_spot(const State& state, std::size_t thread) {
  return state.process->spot_of(thread, state.threads[thread].steps());
}

}  // namespace

void lay_out_program(const State& state, ExecutionBuilder& builder) {
  Execution& execution = builder.execution();
  const auto storage = std::make_shared<Storage>();
  execution.storage = storage;
  execution.layout = &storage->layout;
  const std::vector<machine::Claim>& claims = state.subject.blueprint->cells;
  const std::vector<CellId> cells = builder.cells();
  for (const CellId cell : cells) {
    const Cell whole{.type = {64, false}, .initial = state.value_of(cell, initial_write)};
    storage->objects.push_back({.cells = {whole}, .size = 8, .role = role_of(claims[cell].address)});
  }
  storage->layout.objects = storage->objects;
  storage->layout.threads.assign(state.threads.size(), {.placement = {.subgroup = 0}});
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    Execution::Event& event = execution.events[id];
    if (event.is_access())
      event.address = address_of(
          std::ranges::lower_bound(cells, state.subject.code.memory.find(event.address)) - cells.begin());
    if (!event.thread) continue;
    const machine::Spot spot = state.process->spot_of(*event.thread, state.graph[builder.slot_of(id)].step);
    event.origin = &storage->add_origin(*state.process, spot);
  }
  for (std::size_t index = 0; index < state.threads.size(); ++index) {
    Execution::Thread& thread = execution.threads[index];
    if (thread.fate != Fate::Ended)
      thread.place = &storage->add_origin(*state.process, present_spot(state, index));
    if (thread.fate == Fate::Blocked)
      thread.awaited = {ThreadId(owner_of_box(claims[state.threads[index].now().cell].address).value())};
  }
  mark_waiting_reads(state, builder);
  if (execution.has_fate(Fate::Idle) && leaves_only_sleepers(state, execution)) {
    execution.threads[0].fate = Fate::Quit;
    execution.threads[0].place = &storage->add_origin(*state.process, present_spot(state, 0));
  }
}

Gaps::Cut cut_of_program(const State& state, std::size_t thread, std::size_t step) {
  const machine::Spot spot = state.process->spot_of(thread, step);
  const machine::PlaceId place = state.process->user_place_at(spot);
  const Frame frame =
      place != machine::no_id ? state.subject.blueprint->set_up.image.places[place].frame : Frame();
  const std::string& why = state.process->text(state.process->pause(thread, spot.step).why);
  std::string where = frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.function;
  if (frame.owner == Frame::Owner::Runtime) where = "the start or the end of a thread";
  return {nullptr, why.empty() ? state.threads[thread].stop(step).value : 0, std::move(where), why};
}

Error refusal_of_program(const State& state) {
  const std::size_t thread =
      std::ranges::find_if(state.threads, [](const machine::Thread& one) { return one.now().is_refused; }) -
      state.threads.begin();
  const machine::Spot spot = present_spot(state, thread);
  const machine::Image& image = state.subject.blueprint->set_up.image;
  std::string message = state.process->text(state.process->pause(thread, spot.step).why);
  const std::vector<machine::PlaceId> stack = state.process->stack_at(spot);
  const machine::PlaceId place = state.process->user_place_at(spot);
  if (!stack.empty()) message += fmt::format(" (in {})", image.places[stack.front()].frame.function);
  if (place == machine::no_id || image.places[place].frame.line == 0)
    return Error(message, {state.subject.layout().source->name()});
  const Frame& frame = image.places[place].frame;
  return Error(message, {frame.file, frame.line, std::max(frame.column, 1)});
}

}  // namespace fenceline::explore
