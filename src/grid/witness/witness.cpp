#include "grid/witness/witness.hpp"

namespace fenceline::grid {

using Kind = Execution::Event::Kind;

Witness::Witness(const Subject& subject, const State& state, const Notes& notes, const Goal& goal,
                 const Slice& slice)
    : subject_(subject), state_(state), log_(state.log), notes_(notes), goal_(goal), slice_(slice) {
  execution.storage = storage_;
  execution.layout = subject.is_litmus ? &subject.task.lowered.layout() : &storage_->layout;
  for (const Slice::Part& part : slice.parts) threads_.emplace(part.thread, ThreadId(threads_.size()));
  for (const Slice::Part& part : slice.parts) add_thread(part);
  if (goal.is_whole()) execution.observed = goal.observed;
  const std::vector<Observable>& observed = subject.task.lowered.program().condition.observed;
  for (std::size_t index = 0; index < execution.observed.size(); ++index) {
    const Observable& one = observed[index];
    if (one.thread) continue;
    const auto found = state.memory.cells.find(one.address);
    const bool has_cell =
        found != state.memory.cells.end() && log_.cells[found->second].size == one.type.bytes();
    const Word value{static_cast<std::uint64_t>(goal.observed[index]) &
                     machine::mask_of_bytes(one.type.bytes())};
    const Index cell = has_cell ? found->second : none - 1 - static_cast<Index>(index);
    const std::size_t location =
        location_of(cell, one.address, one.type.bytes(), has_cell ? log_.cells[cell].initial : value);
    storage_->layout.observed.push_back({one.name, one.type, std::nullopt, address_of(location), one.listed});
  }
  link_accesses();
  link_barriers();
  link_tasks();
  if (!subject.is_litmus) lay_out_program();
  mark_waits();
  if (goal.suspicion != nullptr && !goal.suspicion->reason.empty()) add_failure(*goal.suspicion);
}

void Witness::add_thread(const Slice::Part& part) {
  const Thread& thread = state_.threads[part.thread];
  const bool has_handovers = subject_.gpu.host && thread.task != none;
  const Fate fate = goal_.is_whole() ? goal_.fates[part.thread] : Fate::Bound;
  execution.threads.push_back(
      {.fate = fate, .first_event = execution.events.size(), .has_started = thread.has_started});
  if (has_handovers && thread.has_started) add_handover(starts_, thread.task);
  std::optional<std::size_t> first_repeated;
  for (const Index id : part.events) {
    const Event& event = log_.events[id];
    add_racers_at(part.thread, event.spot.index);
    const bool repeats = fate == Fate::Idle
                             ? event.idle_since == thread.idle_since
                             : fate == Fate::Cycle && event.spot.index >= goal_.cycles.at(part.thread);
    if (repeats && !first_repeated) first_repeated = execution.events.size();
    add_logged(id);
  }
  add_racers_at(part.thread, none);
  if (has_handovers && state_.tasks[thread.task].is_done) add_handover(ends_, thread.task);
  Execution::Thread& added = execution.threads.back();
  added.end_event = execution.events.size();
  added.first_repeated = first_repeated.value_or(added.end_event);
  added.repeats_nothing = fate == Fate::Idle && !first_repeated;
  if (fate != Fate::Ended && goal_.is_whole()) describe_stop(part);
}

void Witness::describe_stop(const Slice::Part& part) {
  const Thread& thread = state_.threads[part.thread];
  Execution::Thread& added = execution.threads.back();
  const Image& image = subject_.image(thread.is_on_host);
  const bool is_past_header =
      loops(added.fate) && !thread.results && image.code[thread.at].op != Opcode::Loop;
  if (thread.has_started)
    added.place = origin_of({part.thread, 0, is_past_header ? thread.at - 1 : thread.at, thread.path});
  for (const Index other : part.awaited) added.awaited.push_back(threads_.at(other));
  if (!subject_.is_litmus) return;
  if (added.fate == Fate::Blocked) {
    const bool has_event =
        added.end_event > added.first_event && execution.events.back().origin == added.place;
    execution.actions.push_back({Execution::Action::Kind::Barrier, threads_.at(part.thread), added.place,
                                 added.end_event - (has_event ? 1 : 0), added.end_event});
  }
  const machine::Routine& routine = image.routines[subject_.gpu.litmus->threads[part.thread].routine];
  for (Index at = routine.first; at < routine.end; ++at) {
    const Instruction& write = image.code[at];
    if (!is_write(write.op)) continue;
    const auto is_repeated = [&](const Execution::Event& event) {
      return event.origin == origin_of({part.thread, 0, at});
    };
    Execution::PossibleWrite possible{
        .origin = origin_of({part.thread, 0, at}),
        .is_ahead =
            subject_.facts.leads_to(thread.at, at) &&
            std::ranges::none_of(std::span(execution.events).subspan(added.first_repeated), is_repeated)};
    if (write.b > image.unset) possible.value = image.registers[write.b];
    if (write.a > image.unset) possible.addresses = {image.registers[write.a]};
    for (const auto& [address, cell] :
         write.a > image.unset ? std::map<Address, Index>() : state_.memory.cells)
      possible.addresses.push_back(static_cast<Value>(address));
    added.possible_writes.push_back(std::move(possible));
  }
}

std::size_t Witness::add(Kind kind, Label label, const Spot* spot) {
  const LabelInfo& info = subject_.labels[label];
  execution.events.push_back(
      {.kind = kind,
       .label = info.event,
       .thread = ThreadId(execution.threads.size() - 1),
       .origin = spot != nullptr ? origin_of(*spot) : &storage_->origins.emplace_back(),
       .reference = kind <= Kind::Write ? info.reference : 0,
       .is_non_coherent = info.is_non_coherent});
  const bool is_first = execution.events.size() - 1 == execution.threads.back().first_event;
  ticks.push_back(spot != nullptr ? spot->tick : is_first ? 0 : none);
  indices_.push_back(spot != nullptr ? spot->index : is_first ? 0 : none);
  ids.push_back(none);
  sources_.push_back(none);
  locations_of_.push_back(0);
  return execution.events.size() - 1;
}

void Witness::add_handover(std::vector<std::pair<Index, std::size_t>>& list, Index task) {
  list.emplace_back(task, add(Kind::Barrier, subject_.handover, nullptr));
}

void Witness::add_logged(Index id) {
  const Event& event = log_.events[id];
  const std::size_t index =
      add(static_cast<Kind>(std::min(event.kind, Event::Kind::Barrier)), event.label, &event.spot);
  ids.back() = id;
  events_[id] = index;
  Execution::Event& added = execution.events.back();
  if (event.kind == Event::Kind::Fence)
    execution.actions.push_back(
        {Execution::Action::Kind::Fence, *added.thread, added.origin, index, index + 1, event.is_idle()});
  if (!event.is_access()) return;
  const Access& access = log_.access(id);
  const Cell& cell = log_.cells[access.cell];
  locations_of_.back() = location_of(access.cell, cell.address, cell.size, cell.initial);
  sources_.back() = slice_.real_source(access.source);
  added.value = static_cast<Value>(access.value.bits);
  added.fails_spuriously = access.fails_spuriously;
  if (access.partner != none) added.partner = index - 1;
}

/// Adds the accesses of the race that come before the thread's event at `index`, and are not events
/// themselves.
void Witness::add_racers_at(Index thread, Index index) {
  const Suspicion* const race = goal_.suspicion;
  if (race == nullptr || !race->rival) return;
  for (const bool is_later : {false, true}) {
    const Side side = is_later ? Side{race->spot, race->label} : *race->rival;
    bool& is_added = has_racer_.at(static_cast<std::size_t>(is_later));
    if (!is_added && side.spot.thread == thread && side.spot.index <= index) {
      is_added = true;
      add_racer(side, is_later);
    }
  }
}

void Witness::add_racer(const Side& side, bool is_later) {
  const Suspicion& race = *goal_.suspicion;
  const LabelInfo& label = subject_.labels[side.label];
  const Index source = label.writes() ? none
                       : is_later     ? slice_.real_source(race.seen)
                                      : slice_.source_of_rival();
  const Word seen = race.cell != none ? log_.value_of(log_.cells[race.cell], source) : race.old_value;
  racers.at(static_cast<std::size_t>(is_later)) = execution.events.size();
  // A try that has failed is left out of a run, and may be the one that races.
  const bool may_have_tried = !label.writes() && goal_.is_whole() &&
                              notes_.idle_values.contains({state_.key_of(side.spot), seen.bits});
  if ((slice_.event_of(side) != none || subject_.is_litmus) && !may_have_tried) return;
  const std::size_t index = add(label.writes() ? Kind::Write : Kind::Read, side.label, &side.spot);
  const bool has_cell = race.cell != none;
  const bool starts_written = subject_.labels[race.rival->label].writes();
  locations_of_.back() = location_of(race.cell, race.address, race.size,
                                     has_cell         ? log_.cells[race.cell].initial
                                     : starts_written ? Word()
                                                      : race.old_value);
  Execution::Event& added = execution.events.back();
  added.value = static_cast<Value>((!label.writes() ? seen : is_later ? race.value : race.old_value).bits);
  sources_.back() = source;
  if (label.writes() && label.event.tags.has(Tag::Rmw) && index > execution.threads.back().first_event &&
      execution.events[index - 1].is_read() && locations_of_[index - 1] == locations_of_.back())
    added.partner = index - 1;
}

std::size_t Witness::location_of(Index cell, Address address, std::size_t size, Word initial) {
  const std::size_t index = std::ranges::find(locations, cell, &Location::cell) - locations.begin();
  if (index == locations.size()) locations.push_back({cell, address, size, initial});
  return index;
}

void Witness::link_accesses() {
  std::vector<Execution::Event>& events = execution.events;
  const std::size_t count = events.size();
  for (Location& location : locations) {
    location.writes = {events.size()};
    events.push_back({.kind = Kind::Write, .label = {{Tag::Write, Tag::Initial}}});
    locations_of_.push_back(&location - locations.data());
    ids.push_back(none);
    ticks.push_back(0);
  }
  for (std::size_t id = 0; id < count; ++id) {
    Execution::Event& event = events[id];
    if (!event.is_access()) continue;
    Location& location = locations[locations_of_[id]];
    if (event.is_write()) location.writes.push_back(id);
    if (event.is_write()) continue;
    const auto source = events_.find(sources_[id]);
    const bool sees_rival = location.cell == none && id == racers[1] && events[racers[0]].is_write();
    event.source = sees_rival                ? racers[0]
                   : source != events_.end() ? source->second
                                             : location.writes.front();
    // The initial write stands for the last of those that are left out.
    if (source == events_.end() && sources_[id] != none) location.initial = log_.access(sources_[id]).value;
  }
  for (const Location& location : locations) {
    events[location.writes.front()].value = static_cast<Value>(location.initial.bits);
  }
  for (std::size_t id = 0; id < events.size(); ++id) {
    Execution::Event& event = events[id];
    if (!event.is_access()) continue;
    const Location& location = locations[locations_of_[id]];
    event.address = subject_.is_litmus ? static_cast<Value>(location.address) : address_of(locations_of_[id]);
    event.type = subject_.is_litmus ? execution.layout->cell_at(event.address)->type : IntType{64, false};
    event.value = wrap(event.value, event.type);
  }
}

void Witness::link_barriers() {
  std::map<Index, std::vector<std::size_t>> arrivals;
  for (const auto& [id, index] : events_) {
    if (log_.events[id].kind == Event::Kind::Barrier) arrivals[log_.events[id].detail].push_back(index);
  }
  for (auto& [meeting, events] : arrivals) std::ranges::sort(events);
  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (ids[index] == none || log_.events[ids[index]].awaited == none) continue;
    for (const std::size_t arrival : arrivals[log_.events[ids[index]].awaited]) {
      if (execution.events[arrival].thread != execution.events[index].thread)
        execution.edges.push_back({Base::Barrier, arrival, index});
    }
  }
}

void Witness::link_tasks() {
  for (const auto& [task, end] : ends_) {
    for (const auto& [later, start] : starts_) {
      if (state_.is_before(task, later)) execution.edges.push_back({Base::Barrier, end, start});
    }
  }
  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (ids[index] == none || log_.events[ids[index]].kind != Event::Kind::Handover) continue;
    const Index count = log_.events[ids[index]].spot.index + 1;
    for (const auto& [task, start] : starts_) {
      if (state_.tasks[task].started_at == count) execution.edges.push_back({Base::Barrier, index, start});
    }
    for (const auto& [task, end] : ends_) {
      if (state_.tasks[task].awaited_at == count) execution.edges.push_back({Base::Barrier, end, index});
    }
  }
}

bool Witness::detach_copies() {
  return std::erase_if(execution.edges, [&](const Execution::Edge& edge) {
           const Event* const wait =
               edge.base == Base::Barrier && ids[edge.to] != none ? &log_.events[ids[edge.to]] : nullptr;
           return wait != nullptr && wait->awaited != none && log_.meetings[wait->awaited].is_one_way &&
                  wait->spot.thread != goal_.suspicion->spot.thread;
         }) > 0;
}

void Witness::add_dependencies() {
  const std::vector<Execution::Event>& events = execution.events;
  for (std::size_t read = 0; read < events.size(); ++read) {
    if (!events[read].is_read() || ids[read] == none) continue;
    const Spot& spot = log_.events[ids[read]].spot;
    const bool is_tested =
        !subject_.is_litmus && (state_.threads[spot.thread].is_on_host || subject_.facts.is_tested(spot.at));
    for (std::size_t write = read + 1; write < execution.threads[*events[read].thread].end_event; ++write) {
      if (events[write].is_write() &&
          (subject_.is_litmus
               ? subject_.gpu.litmus->may_depend(spot.thread, events[write].origin, events[read].origin)
               : is_tested || events[write].partner == read))
        execution.edges.push_back({Base::RealDependency, read, write});
    }
  }
  add_dependencies_through_barriers();
}

/// A read may decide whether a thread arrives at a barrier, or exits past it. The writes behind that barrier
/// then depend on it.
void Witness::add_dependencies_through_barriers() {
  const std::vector<Execution::Event>& events = execution.events;
  NumberSet before_barriers;
  for (const Index id : ids) {
    if (id != none && log_.events[id].awaited != none)
      before_barriers.add(log_.meetings[log_.events[id].awaited].causes);
  }
  for (std::size_t read = 0; read < events.size(); ++read) {
    if (!events[read].is_read() || ids[read] == none) continue;
    const Index number = log_.access(ids[read]).number;
    const Spot& spot = log_.events[ids[read]].spot;
    if (number == none || !before_barriers.has(number) || state_.threads[spot.thread].is_on_host) continue;
    const bool may_decide = subject_.is_litmus
                                ? subject_.gpu.litmus->may_depend(spot.thread, nullptr, events[read].origin)
                                : subject_.facts.has_useful_result(spot.at);
    for (std::size_t write = 0; write < events.size() && may_decide; ++write) {
      if (events[write].is_write() && ids[write] != none && events[write].thread != events[read].thread &&
          log_.access(ids[write]).causes.has(number))
        execution.edges.push_back({Base::RealDependency, read, write});
    }
  }
}

/// A scope covers all threads of a program if it has those that use what some thread waits for.
void Witness::mark_waits() {
  std::vector<Execution::Event>& events = execution.events;
  std::set<Value> awaited;
  for (std::size_t id = 0; id < events.size(); ++id) {
    Execution::Event& event = events[id];
    if (!event.is_read() || ids[id] == none) continue;
    if (execution.repeats(id)) awaited.insert(event.address);
    if (!execution.repeats(id) && !notes_.waits.contains(state_.key_of(log_.events[ids[id]].spot))) continue;
    event.wait_begins = execution.repeats(id) ? execution.threads[*event.thread].first_repeated : id;
    event.is_plain_poll = !is_atomic(event);
  }
  std::set<ThreadId> users;
  for (const Execution::Event& event : events) {
    if (event.thread && event.is_access() && awaited.contains(event.address)) users.insert(*event.thread);
  }
  for (Execution::Event& event : events) {
    if (!event.thread) continue;
    const auto is_together = [&](ThreadId other) {
      return execution.layout->together(*event.thread, other, event.label.scope);
    };
    event.label.tags.add(Tag::Global, subject_.is_litmus ? subject_.task.lowered.covers_all(event.label.scope)
                                                         : event.label.scope != Scope::None &&
                                                               std::ranges::all_of(users, is_together));
  }
}

std::size_t Witness::next_event(const Spot& spot) const {
  const Execution::Thread& thread = execution.threads[threads_.at(spot.thread)];
  std::size_t id = thread.first_event;
  while (id < thread.end_event && (ticks[id] == 0 || indices_[id] < spot.index)) ++id;
  return id;
}

void Witness::add_failure(const Suspicion& suspicion) {
  Execution::Failure failure{.kind = suspicion.failure,
                             .thread = threads_.at(suspicion.spot.thread),
                             .origin = origin_of(suspicion.spot),
                             .reason = keep(suspicion.reason),
                             .next_event = next_event(suspicion.spot)};
  if (suspicion.rival) {
    const Spot& use = suspicion.rival->spot;
    failure.related.push_back({keep("uses " + storage_->objects[locations_of_[racers[0]]].name),
                               threads_.at(use.thread), origin_of(use), racers[0]});
  }
  for (const auto& [what, spot] : suspicion.related)
    failure.related.push_back({keep(what), threads_.at(spot.thread), origin_of(spot), next_event(spot)});
  // The read that is most likely to have led there.
  for (std::size_t id = failure.next_event;
       id-- > execution.threads[failure.thread].first_event && failure.causes.empty();) {
    if (execution.events[id].is_read()) failure.causes = {id};
  }
  execution.failures.push_back(std::move(failure));
}

}  // namespace fenceline::grid
