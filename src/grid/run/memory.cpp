#include "grid/run/memory.hpp"

#include <cstring>

namespace fenceline::grid {

void Region::fill_up_to(std::uint64_t end) {
  if (is_open) size = std::max(size, end);
  if (end <= bytes.size()) return;
  const std::uint64_t room =
      std::max(end, std::min<std::uint64_t>(size, std::max<std::size_t>(2 * bytes.size(), 256)));
  bytes.resize(room);
  unset.resize(room, starts_unset ? UINT8_MAX : 0);
}

Word Region::read(std::uint64_t offset, std::size_t count) const {
  Word word;
  if (offset + count <= bytes.size()) [[likely]] {
    std::memcpy(&word.bits, &bytes[offset], count);
    std::memcpy(&word.unset, &unset[offset], count);
    return word;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_there = offset + i < bytes.size();
    word.append(
        is_there ? Word{bytes[offset + i], unset[offset + i]} : Word{0, starts_unset ? UINT8_MAX : 0U}, i);
  }
  return word;
}

void Region::write(std::uint64_t offset, std::size_t count, const Word& word) {
  fill_up_to(offset + count);
  std::memcpy(&bytes[offset], &word.bits, count);
  std::memcpy(&unset[offset], &word.unset, count);
}

Address slot_start(Address address) {
  return machine::is_shared(address) ? address >> machine::shared_index_shift << machine::shared_index_shift
                                     : machine::start_of(address);
}

namespace {

std::size_t table_of(Address address) { return address >> 40U; }
std::size_t slot_number(Address address) {
  return (address & ((Address{1} << 40U) - 1)) >> ((address & machine::large_bit) != 0 ? 30U : 20U);
}

}  // namespace

Region* Memory::find(Address address) {
  if (is_of_litmus_test) {
    const std::size_t object = object_of(static_cast<Value>(address));
    return object < regions.size() ? &regions[object] : nullptr;
  }
  if (machine::is_shared(address)) {
    const auto found = shared_.find(slot_start(address));
    return found == shared_.end() ? nullptr : &regions[found->second];
  }
  const std::vector<Index>& table = slots_[table_of(address)];
  const std::size_t slot = slot_number(address);
  return slot < table.size() && table[slot] != none ? &regions[table[slot]] : nullptr;
}

Index& Memory::slot_of(Address address) {
  if (machine::is_shared(address)) return shared_[address];
  std::vector<Index>& table = slots_[table_of(address)];
  table.resize(std::max(table.size(), slot_number(address) + 1), none);
  return table[slot_number(address)];
}

Region& Memory::add(Region region) {
  if (!is_of_litmus_test) slot_of(region.start) = regions.size();
  return regions.emplace_back(std::move(region));
}

Region* Memory::add_in_next_slot(Region region, std::size_t first_owner, std::size_t owners) {
  const bool is_large = region.size > machine::largest_small_object;
  const std::uint64_t slots = is_large ? machine::large_slots : machine::small_slots;
  const std::uint64_t number = used_slots_.at((first_owner > 1 ? 2 : 0) + (is_large ? 1 : 0))++;
  if (number >= slots * owners || region.size > machine::largest_object) return nullptr;
  region.start = machine::address_in_slot(first_owner + number / slots, number % slots, region.size);
  return &add(std::move(region));
}

Region* Memory::allocate(Region region) {
  return add_in_next_slot(std::move(region), 1, machine::first_local_owner - 1);
}

Region* Memory::add_local(Region region) {
  // A pointer to a local that has died lately still finds it dead.
  constexpr std::size_t least_retired = 256;
  if (retired_.size() < least_retired || region.size > machine::largest_small_object) {
    return add_in_next_slot(std::move(region), machine::first_local_owner,
                            machine::device_owner - machine::first_local_owner);
  }
  region.start = retired_.front();
  retired_.pop_front();
  Region* const reused = find(region.start);
  *reused = std::move(region);
  return reused;
}

void Memory::retire_local(Address start) {
  if ((start & machine::large_bit) == 0) retired_.push_back(start);
}

void Memory::release(Region& region) {
  for (Index trail : region.trails) {
    while (trail != none) {
      while (trails[trail].first != none) drop_mark(trails[trail].first);
      trail = std::exchange(trails[trail].next, std::exchange(free_trails_, trail));
    }
  }
  region.trails = std::vector<Index>();
  region.bytes = std::vector<std::uint8_t>();
  region.unset = std::vector<std::uint8_t>();
}

Trail& Memory::trail_for(Index& first, const Trail& wanted) {
  for (Index id = first; id != none; id = trails[id].next) {
    Trail& trail = trails[id];
    if (trail.label == wanted.label && trail.bytes == wanted.bytes && trail.is_event == wanted.is_event &&
        trail.is_try == wanted.is_try)
      return trail;
  }
  if (free_trails_ == none) {
    free_trails_ = trails.size();
    trails.emplace_back();
  }
  const Index id = std::exchange(free_trails_, trails[free_trails_].next);
  trails[id] = wanted;
  trails[id].next = std::exchange(first, id);
  return trails[id];
}

void Memory::add_mark(Trail& trail, const Spot& spot) {
  if (free_marks_ == none) {
    free_marks_ = marks.size();
    marks.emplace_back();
  }
  const Index id = std::exchange(free_marks_, marks[free_marks_].next);
  marks[id] = {spot, std::exchange(trail.first, id)};
}

void Memory::drop_mark(Index& link) {
  const Index id = link;
  link = std::exchange(marks[id].next, std::exchange(free_marks_, id));
}

}  // namespace fenceline::grid
