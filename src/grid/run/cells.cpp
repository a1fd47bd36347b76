// The accesses that are events.

#include <fmt/format.h>

#include "grid/run/machine.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {

Index Machine::cell_at(Region& region, Address address, std::size_t size) {
  std::map<Address, Index>& cells = state_.memory.cells;
  if (const auto found = cells.find(address); found != cells.end() && log_.cells[found->second].size == size)
    return found->second;
  const auto after = cells.lower_bound(address + size);
  if (after != cells.begin() &&
      std::prev(after)->first + log_.cells[std::prev(after)->second].size > address) {
    if (!is_ordered_with_all(region, address, size))
      state_.gaps.insert(fmt::format("accesses of different sizes to {} are not ordered",
                                     name_of_bytes(subject_, region, address, size)));
    settle_cells(region, address, size, true);
  }
  region.has_cells = true;
  region.fill_up_to(address + size - region.start);
  log_.cells.push_back({.address = address,
                        .size = static_cast<std::uint8_t>(size),
                        .initial = region.read(address - region.start, size),
                        .is_loose = plan_.lessons.loose.contains(address),
                        .starts_with_any = subject_.starts_with_any_value(address)});
  return cells[address] = log_.cells.size() - 1;
}

/// Brings the bytes of the region up to date, for a plain access.
void Machine::settle_cells(Region& region, Address address, std::size_t size, bool ends_them) {
  std::map<Address, Index>& cells = state_.memory.cells;
  for (auto entry = cells.lower_bound(address - std::min<Address>(address - region.start, 7));
       entry != cells.end() && entry->first < address + size;) {
    Cell& cell = log_.cells[entry->second];
    const bool overlaps = cell.address + cell.size > address;
    const bool is_covered = cell.address >= address && cell.address + cell.size <= address + size;
    if (overlaps && !(ends_them && is_covered)) settle(region, entry->second);
    cell.is_ended = overlaps && ends_them;
    entry = cell.is_ended ? cells.erase(entry) : std::next(entry);
  }
}

void Machine::settle(Region& region, Index id) {
  Cell& cell = log_.cells[id];
  if (cell.last_write == none) return;
  if (cell.is_rounded && !self_->is_on_host) state_.gaps.emplace(rounding_gap);
  if (cell.chains.size() > 1 &&
      (cell.last_ones.empty() || cell.last_ones.back().first_later <= cell.last_write)) {
    std::vector<Index> tails;
    View all;
    for (Index chain = cell.chains.size(); chain-- > 0;) {
      if (cell.chains[chain].has_later) continue;
      tails.push_back(cell.chains[chain].last());
      all.seen[chain] = 0;
      all.hidden.add(cell.chains[chain].earlier);
    }
    keep_distinct_values(cell, tails);
    const Index last = tails[tails.size() > 1 ? choose(tails.size()).option : 0];
    put_after(cell, log_.chain_of(last), all);
    note_reordering(cell, last);
    cell.last_ones.push_back({last, static_cast<Index>(log_.events.size()), state_.tick});
  }
  const Index last = cell.chains.size() > 1 ? cell.last_ones.back().write : cell.last_write;
  region.write(cell.address - region.start, cell.size, log_.access(last).value);
}

Word Machine::final_value(Address address, std::size_t size) {
  Region* const region = state_.memory.find(address);
  if (region == nullptr) return {};
  if (subject_.starts_with_any_value(address) && !state_.memory.cells.contains(address))
    return {choose_any()};
  settle_cells(*region, address, size, false);
  return region->read(address - region->start, size);
}

void Machine::note_reordering(const Cell& cell, Index source) {
  if (source != cell.last_write)
    state_.first_reordering =
        std::min(state_.first_reordering, log_.events[source == none ? cell.first_write : source].spot.tick);
}

void Machine::add_fence(Label label) {
  if (label != no_label) add_event(Event::Kind::Fence, label);
}

Label Machine::read_label() const {
  return instruction().op == Opcode::CompareExchange ? operation().failed_read : operation().first;
}

/// The thread runs this twice: when it comes to the read, and when it has its answer.
bool Machine::read_cell(const Instruction& next, Index id) {
  const Operation& kind = operation();
  bool commutes = false;
  if (!self_->answer) {
    add_fence(kind.leading_fence);
    const Cell& cell = log_.cells[id];
    touch({*state_.memory.find(cell.address), cell.address, cell.size, read_label(), {}, true});
    log_.cells[id].is_phased |= kind.is_phased;
    commutes = next.op == Opcode::Update && joins_batch(id);
    if (!commutes) {
      if (state_.numbers >= limits::gpu_events)
        return cut(
            fmt::format("an execution has more than the limit of {} accesses that are atomic or may race",
                        limits::gpu_events));
      self_->cell = id;
      self_->first_new_write = 0;
      self_->has_tried = false;
      stop_before(Status::Choosing);
      make_choosing(id_);
      return false;
    }
    self_->answer = {log_.cells[id].last_write};
  }
  const Thread::Answer answer = *std::exchange(self_->answer, std::nullopt);
  if (!answer.guess && answer.source == none && std::exchange(log_.cells[id].starts_with_any, false))
    log_.cells[id].initial = {choose_any()};
  const Word value = answer.guess ? Word{answer.guess->value} : log_.value_of(log_.cells[id], answer.source);
  if (value.unset != 0)
    note_unset_read(*state_.memory.find(log_.cells[id].address), log_.cells[id].address, log_.cells[id].size);
  if (next.op == Opcode::CompareExchange) use({0, value.unset | registers_[next.b].unset});
  const bool fails = next.op == Opcode::CompareExchange && (!matches(next, value) || answer.fails_spuriously);
  const bool writes = next.op != Opcode::Load && !fails;
  if (writes && halts_before_write(halt_choice_)) return stop_before(Status::Halted);
  open_update_ = add_read(id, fails ? kind.failed_read : kind.first, answer, commutes);
  registers_[next.target] = value;
  if (next.op == Opcode::CompareExchange) registers_[next.c] = {std::uint64_t{!fails}};
  if (!writes) add_fence(kind.trailing_fence);
  self_->at = fails ? next.other : self_->at + 1;
  return true;
}

bool Machine::matches(const Instruction& exchange, const Word& value) const {
  return value.bits == (registers_[exchange.b].bits & machine::mask_of_bytes(exchange.type.bytes()));
}

Index Machine::add_read(Index id, Label label, const Thread::Answer& answer, bool commutes) {
  Cell& cell = log_.cells[id];
  const Index read = add_event(Event::Kind::Read, label, log_.accesses.size());
  log_.accesses.push_back(
      {.cell = id,
       .value = answer.guess ? Word{answer.guess->value} : log_.value_of(cell, answer.source),
       .source = answer.source,
       .choice = answer.choice,
       .commutes = commutes,
       .is_guess = answer.guess.has_value(),
       .is_stale = answer.guess || answer.fails_spuriously || !is_latest(cell, answer.source),
       .fails_spuriously = answer.fails_spuriously});
  if (commutes) return read;
  if (answer.source != none) self_->causes.add(log_.access(answer.source).causes);
  number(read);
  cell.reads.push_back(read);
  if (cell.is_rounded && !self_->is_on_host) state_.gaps.emplace(rounding_gap);
  if (answer.guess) {
    state_.guesses.emplace_back(read, *answer.guess);
    state_.has_guessed = true;
    state_.first_reordering = 0;
  } else {
    note_reordering(cell, answer.source);
  }
  return read;
}

void Machine::number(Index event) {
  log_.access(event).number = state_.numbers++;
  self_->causes.add(state_.numbers - 1);
  if (self_->group == none || std::exchange(self_->has_numbers, true)) return;
  state_.clusters[state_.groups[self_->group].cluster].signs_of_life.emplace_back(state_.numbers - 1,
                                                                                  self_->group);
}

bool Machine::is_latest(const Cell& cell, Index write) const {
  if (cell.chains[log_.chain_of(write)].has_later) return false;
  for (write = log_.successor_of(cell, write); write != none; write = log_.successor_of(cell, write)) {
    if (!log_.access(write).is_silent && !log_.access(write).is_partial) return false;
  }
  return true;
}

bool Machine::write_cell(Region& region, Index id, Label label, const Word& value, Index read) {
  if (read == none && state_.numbers >= limits::gpu_events)
    return cut(fmt::format("an execution has more than the limit of {} accesses that are atomic or may race",
                           limits::gpu_events));
  Cell& cell = log_.cells[id];
  touch({region, cell.address, cell.size, label, value, true});
  const Word old = read != none ? log_.access(read).value : Word();
  const bool commutes = read != none && log_.access(read).commutes;
  const bool extends_chain = read != none && !cell.is_loose && !log_.access(read).is_guess;
  const View view = extends_chain ? View() : view_of(cell, label);
  if (view.splits_batch || (cell.has_shortcut && !view.is_complete)) need_every_order(cell);
  const Index write = add_event(Event::Kind::Write, label, log_.accesses.size());
  const Index chain =
      extends_chain ? log_.chain_of(log_.access(read).source) : static_cast<Index>(cell.chains.size());
  if (!extends_chain) {
    cell.chains.emplace_back();
    put_after(cell, chain, view);
    cell.chains[chain].born_after = cell.chains[chain].earlier;
  }
  cell.chains[chain].writes.push_back(write);
  // Where writes race, one that writes the same again may undo another.
  const bool is_silent = extends_chain && !commutes && value.bits == old.bits && value.unset == old.unset;
  log_.accesses.push_back({.cell = id,
                           .value = value,
                           .partner = read,
                           .chain = chain,
                           .position = static_cast<Index>(cell.chains[chain].writes.size()),
                           .previous = std::exchange(cell.last_write, write),
                           .released = self_->released,
                           .choice = halt_choice_,
                           .is_silent = is_silent,
                           .commutes = commutes});
  cell.first_write = std::min(cell.first_write, write);
  self_->stores += is_silent ? 0 : 1;
  self_->trace += is_silent ? 0 : mix(mix(cell.address, value.bits), read != none ? old.bits : 0);
  if (commutes) {
    note_member(cell, write);
  } else {
    number(write);
    log_.access(write).causes = self_->causes;
    cell.batch = {.base = write};
  }
  if (!log_.access(write).is_partial) offer_to_earlier_reads(cell, write, view);
  fulfil_guesses(write);
  return true;
}

/// Gives each read that could have seen this write the option to.
void Machine::offer_to_earlier_reads(const Cell& cell, Index write, const View& view) {
  const Access& written = log_.access(write);
  for (const Index id : cell.reads) {
    const Event& event = log_.events[id];
    const Access& read = log_.access(id);
    if (event.is_idle() || id == written.partner ||
        (event.spot.thread == id_ && oracle_.is_kept_in_a_thread(event.label, log_.events[write].label)) ||
        state_.is_in_earlier_task(event.spot, here()))
      continue;
    if (!written.causes.has(read.number)) {
      // It has taken the updates so far for all that there are.
      if (written.commutes && !cell.is_phased) need_every_order(cell);
      choices_.add_option(read.choice);
    } else if ((!read.is_guess || (read.source == none && written.partner != none && written.chain == 0)) &&
               !cell.is_phased &&
               (read.value.bits != written.value.bits ||
                subject_.labels[event.label].event.tags.has(Tag::Rmw)) &&
               may_be_buffered(id, write, view)) {
      if (written.commutes) need_every_order(cell);
      offer_guess(read, guess_of(write));
    }
  }
}

/// Whether a read is sure to be done before what the running thread does next. A warp's operation orders no
/// memory, but it waits for a branch.
bool Machine::is_pinned(Index read) const {
  const Spot& spot = log_.events[read].spot;
  const Thread& reader = state_.threads[spot.thread];
  return subject_.task.model.properties.no_load_buffering ||
         (!reader.is_on_host && reader.subgroup == self_->subgroup &&
          std::min(reader.met_at, self_->met_at) > spot.tick && subject_.facts.is_tested(spot.at));
}

/// Whether a read might see a write that it is a cause of. That is load buffering.
bool Machine::may_be_buffered(Index read, Index write, const View& view) {
  constexpr std::size_t farthest = 32;
  if (is_pinned(read)) return false;
  const Spot spot = log_.events[read].spot;
  const std::vector<Index>& events = state_.threads[spot.thread].events;
  const Access& written = log_.access(write);
  const bool is_coherent =
      !oracle_.may_race(log_.events[read].label, log_.events[write].label, common_scope(spot.thread, id_));
  for (std::size_t index = spot.index + 1;
       is_coherent && index < std::min(events.size(), spot.index + farthest); ++index) {
    const Event& later = log_.events[events[index]];
    if (later.kind != Event::Kind::Write || log_.access(events[index]).cell != written.cell ||
        !oracle_.is_kept_in_a_thread(log_.events[read].label, later.label))
      continue;
    // Its thread has then written there, and coherence has that first.
    const Access& own = log_.access(events[index]);
    const auto seen = view.seen.find(own.chain);
    if (own.chain == written.chain || view.hidden.has(own.chain) ||
        (seen != view.seen.end() && seen->second >= own.position))
      return false;
    break;
  }
  const Event& event = log_.events[write];
  return !paths_.between({spot, log_.events[read].label}, {event.spot, event.label}).is_kept;
}

void Machine::offer_guess(const Access& read, const Guess& guess) {
  constexpr std::size_t most_guesses = 64;
  notes_.has_guesses = true;
  if (read.choice != none && choices_.added_options(read.choice) >= most_guesses) {
    notes_.lacks_guesses = true;
  } else {
    choices_.add_option(read.choice, guess);
  }
}

Guess Machine::guess_of(Index write) const {
  const Access& written = log_.access(write);
  const Spot& spot = log_.events[written.partner != none ? written.partner : write].spot;
  return {written.value.bits, spot.thread, spot.at};
}

/// The write has come out the same with and without the guess, so it does not depend on the read.
void Machine::fulfil_guesses(Index write) {
  std::erase_if(state_.guesses, [&](const std::pair<Index, Guess>& guess) {
    Access& read = log_.access(guess.first);
    const Access& written = log_.access(write);
    if (read.cell != written.cell || guess.second != guess_of(write) || guess.first == written.partner ||
        !written.causes.has(read.number) || choose(2).option != 0)
      return false;
    read.source = write;
    return true;
  });
}

}  // namespace fenceline::grid
