// Plain accesses, and the check for races.
//
// Memory holds the last value, and a plain access that is ordered with all others is no event. Each access
// leaves a mark, against which later ones are checked. Where one may race, the next search makes events of
// them all.

#include <fmt/format.h>

#include "grid/run/machine.hpp"

namespace fenceline::grid {
namespace {

/// Calls `visit(address / 4, bytes)` for each 4 bytes that some of a range are in.
template <typename Visit>
void for_each_word(Address address, std::size_t size, const Visit& visit) {
  for (const Address end = address + size; address < end; address = (address | 3U) + 1) {
    const std::size_t count = std::min<Address>(end, (address | 3U) + 1) - address;
    visit(address / 4, static_cast<std::uint8_t>(((1U << count) - 1) << address % 4));
  }
}

}  // namespace

bool Machine::access(const Instruction& next) {
  const Operation& kind = operation();
  const bool finishes = next.op == Opcode::FinishUpdate;
  const bool writes = is_write(next.op);
  const std::size_t size = next.type.bytes();
  if (next.is_wide)
    return refuse("an atomic operation on 16 bytes is not supported in a program with kernels");
  if (registers_[next.a].unset != 0) {
    report_unset();
    return stop(Status::Quit);
  }
  const bool has_offset = next.op == Opcode::Store || next.op == Opcode::Load;
  const Address address = registers_[next.a].bits + (has_offset && !kind.is_atomic ? next.other : 0);
  if (subject_.is_litmus && !check_litmus_access(address, size)) return false;
  Region* const region = reach(address, size, writes || next.op == Opcode::Update);
  if (region == nullptr) return false;
  if (address % size != 0 && !self_->is_on_host && !subject_.is_litmus)
    return fail(FailureKind::Memory, fmt::format("accesses {} bytes at offset {} of {}, which is misaligned",
                                                 size, address - region->start, name_of(subject_, *region)));
  if (kind.may_be_hoisted && !finishes && skips_hoisted_load()) return true;
  Word word = writes ? registers_[next.b] : Word();
  word.bits &= machine::mask_of_bytes(size);
  word.unset &= machine::mask_of_bytes(size);
  notes_.has_output |= writes && region->kind == Region::Kind::Global;
  // With no host, nothing will use what a kernel gives out.
  if ((word.bits & word.unset) != 0 && !subject_.gpu.host && region->kind == Region::Kind::Global)
    report_unset();

  if (finishes) {
    const Event& read = log_.events[open_update_];
    const Operation& update = subject_.operation_at(self_->is_on_host, read.spot.at);
    if (!write_cell(*region, log_.access(open_update_).cell, update.write, word, open_update_)) return false;
    add_fence(update.trailing_fence);
  } else if ((kind.is_atomic && region->kind != Region::Kind::Constant) || !has_offset ||
             needs_event(*region, address, size)) {
    const Index cell = cell_at(*region, address, size);
    state_.has_host_events |= self_->is_on_host && state_.unawaited_tasks > 0;
    if (!writes) return read_cell(next, cell);
    if (halts_before_write(halt_choice_)) return stop_before(Status::Halted);
    add_fence(kind.leading_fence);
    if (!write_cell(*region, cell, kind.write, word, none)) return false;
    add_fence(kind.trailing_fence);
  } else {
    access_plainly(*region, address, size, writes ? kind.write : kind.first, word);
    if (!writes) registers_[next.target] = word;
  }
  ++self_->at;
  return true;
}

void Machine::access_plainly(Region& region, Address address, std::size_t size, Label label, Word& word) {
  const bool writes = subject_.labels[label].writes();
  if (region.has_cells && !writes) settle_cells(region, address, size, false);
  if (is_tracked(region)) touch({region, address, size, label, word});
  if (writes) {
    if (region.has_cells) settle_cells(region, address, size, true);
    return store(region, address, size, word);
  }
  word = region.read(address - region.start, size);
  if (word.unset != 0) note_unset_read(region, address, size);
}

void Machine::note_unset_read(const Region& region, Address address, std::size_t size) {
  if (region.variable != nullptr && region.variable->name.empty()) return;
  const Word word = region.read(address - region.start, size);
  self_->has_read_garbage = (word.bits & word.unset) != 0;
  self_->unset_address = address;
  self_->unset_size = size;
  if (!state_.first_unset_read && !self_->is_on_host && region.kind != Region::Kind::Constant &&
      region.kind != Region::Kind::Local)
    state_.first_unset_read = {name_of_bytes(subject_, region, address, size), here()};
}

void Machine::store(Region& region, Address address, std::size_t size, const Word& word) {
  const auto hash = [&](const Word& value) { return mix(mix(address, value.bits), value.unset); };
  const std::uint64_t change = hash(word) - hash(region.read(address - region.start, size));
  self_->written += change;
  region.written += change;
  region.write(address - region.start, size, word);
}

std::optional<bool> Machine::try_copy(Address target, std::optional<Address> source, Word fill,
                                      std::uint64_t size) {
  if (size == 0) return true;
  Region* const from = source ? reach(*source, size, false) : nullptr;
  Region* const to = source && from == nullptr ? nullptr : reach(target, size, true);
  if (to == nullptr) return std::nullopt;
  if (needs_event(*to, target, size) || (source && needs_event(*from, *source, size))) return false;
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  const auto part_at = [&](std::uint64_t offset) { return std::min<std::uint64_t>(4, size - offset); };
  std::vector<Word> words((size + 3) / 4,
                          {(fill.bits & 0xFFU) * each_byte, (fill.unset & 0xFFU) * each_byte});
  for (std::uint64_t offset = 0; offset < size && source; offset += 4)
    access_plainly(*from, *source + offset, part_at(offset), subject_.plain(true, false), words[offset / 4]);
  for (std::uint64_t offset = 0; offset < size; offset += 4) {
    const std::uint64_t mask = machine::mask_of_bytes(part_at(offset));
    Word word{words[offset / 4].bits & mask, words[offset / 4].unset & mask};
    access_plainly(*to, target + offset, part_at(offset), subject_.plain(true, true), word);
  }
  state_.instructions += size;
  return true;
}

/// While the host has waited for all tasks, it comes after all that there was, and before all that will be.
bool Machine::is_tracked(const Region& region) const {
  return state_.unawaited_tasks > 0 && region.kind != Region::Kind::Constant &&
         (region.kind != Region::Kind::Local || self_->is_on_host);
}

bool Machine::needs_event(Region& region, Address address, std::size_t size) {
  if (subject_.is_litmus) return true;
  const auto& racy = plan_.lessons.racy;
  if (racy.empty() || !is_tracked(region)) return false;
  bool is_racy = false;
  for_each_word(address, size, [&](Address word, std::uint8_t bytes) {
    const auto found = racy.find(word);
    is_racy = is_racy || (found != racy.end() && (found->second & bytes) != 0);
  });
  const bool is_last =
      self_->is_on_host && state_.open_tasks.size() == 1 && state_.awaited_task == self_->task;
  return is_racy && !(is_last && is_ordered_with_all(region, address, size));
}

Scope Machine::common_scope(Index first, Index second) const {
  if (first == second) return Scope::None;
  const Placement one = state_.placement_of(first);
  const Placement other = state_.placement_of(second);
  return one.subgroup == other.subgroup           ? Scope::Subgroup
         : one.workgroup == other.workgroup       ? Scope::Workgroup
         : one.cluster == other.cluster           ? Scope::Cluster
         : one.queue_family == other.queue_family ? Scope::QueueFamily
         : one.device == other.device             ? Scope::Device
                                                  : Scope::System;
}

Relation Machine::relation_to(const Side& earlier, Label label) {
  if (earlier.spot.thread == id_ && oracle_.is_kept_in_a_thread(earlier.label, label)) return {false, true};
  return paths_.between(earlier, {here(), label});
}

void Machine::touch(const Touch& access) {
  Region& region = access.region;
  Memory& memory = state_.memory;
  const LabelInfo& own = subject_.labels[access.label];
  const bool is_alone_in_cluster = region.kind == Region::Kind::Shared &&
                                   state_.clusters[state_.groups[region.owner].cluster].groups.size() == 1;
  const Scope widest = subject_.is_litmus || own.is_on_host  ? Scope::System
                       : is_alone_in_cluster                 ? Scope::Workgroup
                       : region.kind == Region::Kind::Shared ? Scope::Cluster
                                                             : Scope::QueueFamily;
  const std::size_t end = (access.address + access.size - region.start + 3) / 4;
  if (region.trails.size() < end) region.trails.resize(std::max(end, 2 * region.trails.size()), none);
  for_each_word(access.address, access.size, [&](Address word, std::uint8_t bytes) {
    const std::size_t index = word - region.start / 4;
    for (Index id = region.trails[index]; id != none; id = memory.trails[id].next) {
      Trail& trail = memory.trails[id];
      const LabelInfo& other = subject_.labels[trail.label];
      if (trail.first == none || (trail.bytes & bytes) == 0 || (!own.writes() && !other.writes())) continue;
      if (!access.is_event || !trail.is_event ||
          oracle_.may_race(trail.label, access.label, other.is_on_host ? Scope::System : widest))
        check_trail(access, trail, bytes, word);
    }
    add_mark(access, index, bytes);
  });
}

void Machine::check_trail(const Touch& access, Trail& trail, std::uint8_t bytes, Address word) {
  Memory& memory = state_.memory;
  const LabelInfo& own = subject_.labels[access.label];
  const LabelInfo& other = subject_.labels[trail.label];
  const bool are_events = access.is_event && trail.is_event;
  const bool are_writes = own.writes() && other.writes();
  if (are_events && !plan_.wants_races && (!are_writes || plan_.lessons.loose.contains(access.address)))
    return;
  // What comes after this write then comes after the other access too.
  const bool replaces = own.writes() && !access.is_event && (trail.bytes & ~bytes) == 0 &&
                        own.reference == other.reference &&
                        (other.event.tags.has(Tag::NonPrivate) || !own.event.tags.has(Tag::NonPrivate));
  for (Index* link = &trail.first; *link != none;) {
    const Side rival{memory.marks[*link].spot, trail.label};
    const bool is_safe =
        (are_events ? !oracle_.may_race(trail.label, access.label, common_scope(rival.spot.thread, id_)) ||
                          !relation_to(rival, access.label).races
                    : relation_to(rival, access.label).is_settled());
    if (!is_safe && (access.is_try || trail.is_try)) {
      notes_.lessons.written_back.insert(access.is_try ? access.address
                                                       : 4 * word + std::countr_zero(trail.bytes));
    } else if (!is_safe) {
      note_if_hoisted(rival.spot);
      note_if_hoisted(here());
      if (!are_events) notes_.lessons.racy[word] |= bytes | trail.bytes;
      if (are_writes) notes_.lessons.loose.insert(access.address);
      if (plan_.wants_races) suspect_race(rival, access);
      state_.has_hidden_race |= !are_events;
      // One is enough to show the fault. Should the model not agree, the next search has events here.
      if (!are_events) return;
    }
    if (is_safe && replaces) {
      memory.drop_mark(*link);
    } else {
      link = &memory.marks[*link].next;
    }
  }
}

void Machine::suspect_race(const Side& rival, const Touch& access) {
  const Region& region = access.region;
  notes_.is_well_behaved = false;
  Suspicion race{rival,
                 here(),
                 access.label,
                 access.address,
                 static_cast<std::uint8_t>(access.size),
                 region.read(access.address - region.start, access.size),
                 access.value};
  if (const auto found = state_.memory.cells.find(access.address);
      found != state_.memory.cells.end() && log_.cells[found->second].size == access.size) {
    race.cell = found->second;
    const Cell& cell = log_.cells[race.cell];
    race.seen = readable(cell, view_of(cell, access.label)).back();
  }
  suspect(std::move(race));
}

bool Machine::is_ordered_with_all(Region& region, Address address, std::size_t size) {
  const Memory& memory = state_.memory;
  bool is_ordered = true;
  for_each_word(address, size, [&](Address word, std::uint8_t bytes) {
    const std::size_t index = word - region.start / 4;
    for (Index id = index < region.trails.size() ? region.trails[index] : none; id != none;
         id = memory.trails[id].next) {
      const Trail& trail = memory.trails[id];
      for (Index mark = (trail.bytes & bytes) != 0 ? trail.first : none; mark != none && is_ordered;
           mark = memory.marks[mark].next)
        is_ordered =
            relation_to({memory.marks[mark].spot, trail.label}, subject_.plain(self_->is_on_host, true))
                .is_settled();
    }
  });
  return is_ordered;
}

void Machine::add_mark(const Touch& access, std::size_t word, std::uint8_t bytes) {
  Memory& memory = state_.memory;
  Trail& trail =
      memory.trail_for(access.region.trails[word], {access.label, bytes, access.is_event, access.is_try});
  if (trail.first != none) {
    Spot& newest = memory.marks[trail.first].spot;
    // A read that sees an atomic write is ordered after that one, but not after those before it.
    const bool hides = !access.is_event || !subject_.labels[access.label].writes();
    if (newest.thread == id_ && hides) {
      newest = here();
      return;
    }
    const Index task = state_.threads[newest.thread].task;
    if (task != none && state_.tasks[task].awaited_at != none && state_.open_tasks.size() == 1 &&
        state_.is_in_earlier_task(newest, here()))
      memory.drop_mark(trail.first);
  }
  memory.add_mark(trail, here());
}

}  // namespace fenceline::grid
