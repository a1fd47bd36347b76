// What a thread can do wrong, and the lives of objects.

#include <fmt/format.h>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

void Machine::report(FailureKind kind, std::string reason,
                     std::vector<std::pair<std::string, Spot>> related) {
  suspect({.spot = here(), .failure = kind, .reason = std::move(reason), .related = std::move(related)});
}

bool Machine::fail(FailureKind kind, std::string reason, std::vector<std::pair<std::string, Spot>> related) {
  report(kind, std::move(reason), std::move(related));
  return stop(Status::Quit);
}

bool Machine::refuse(std::string message) { return fail(FailureKind::Unsupported, std::move(message)); }

void Machine::report_unset() {
  if (subject_.is_litmus) return;
  const Region* const region = self_->unset_size > 0 ? state_.memory.find(self_->unset_address) : nullptr;
  // What a kernel has computed from unset memory is unset too, so the first such read says more.
  const auto& first = state_.first_unset_read;
  if (first && (region == nullptr || self_->has_read_garbage || self_->is_on_host))
    return report(FailureKind::Memory,
                  fmt::format("uses a value that may come from {}, which nothing had written", first->first),
                  {{"reads " + first->first, first->second}});
  report(FailureKind::Memory,
         region == nullptr
             ? "uses a value that nothing has set"
             : fmt::format("uses the value of {}, which nothing has written",
                           name_of_bytes(subject_, *region, self_->unset_address, self_->unset_size)));
}

/// Of all that happens at one place, or one pair of places, only the first is kept.
void Machine::suspect(Suspicion suspicion) {
  const auto place = [&](const Spot& spot) { return mix(mix(0, key_of(spot)), spot.path); };
  suspicion.key = mix(place(suspicion.spot) + (suspicion.rival ? place(suspicion.rival->spot) : 0),
                      suspicion.reason.empty() ? 0 : 1 + static_cast<int>(suspicion.failure));
  std::vector<Index>& threads = state_.suspects[suspicion.key];
  const bool is_first = threads.empty();
  if (is_first || threads.back() != id_) threads.push_back(id_);
  if (!is_first && !plan_.lessons.unfolded.contains(suspicion.key)) {
    state_.folded.insert(suspicion.key);
    return;
  }
  // It may rest on a value that a plain read could not have had. The next search has that read as an event.
  if (state_.has_hidden_race && state_.first_reordering != none) return;
  suspicion.causes = self_->causes;
  if (suspicion.rival) suspicion.causes.add(state_.threads[suspicion.rival->spot.thread].causes);
  suspicion.choices = state_.choices;
  state_.suspicions.push_back(std::move(suspicion));
}

/// The region that has these bytes. Null if the thread has stopped.
Region* Machine::reach(Address address, std::size_t size, bool writes) {
  // A litmus test has addresses of its own, and with enough variables those look like shared memory's.
  const bool is_in_a_block = !subject_.is_litmus && machine::is_shared(address);
  Region* const region = is_in_a_block ? shared_region(address) : state_.memory.find(address);
  const std::uint8_t side = !self_->is_on_host    ? by_device
                            : self_->task == none ? by_host
                                                  : by_host | by_device;
  const std::uint64_t offset = region != nullptr ? address - region->start : 0;
  const bool fits =
      region != nullptr && offset + size <= (region->is_open ? machine::largest_object : region->size);
  const bool is_foreign =
      fits && region->kind == Region::Kind::Local && !self_->is_on_host && region->owner != id_;
  const bool is_constant =
      fits && writes &&
      (region->kind == Region::Kind::Constant ||
       (region->variable != nullptr && region->variable->is_constant && !self_->is_on_host));
  if (fits && region->is_alive && (region->reach & side) != 0 && !is_foreign && !is_constant &&
      region->kind != Region::Kind::Missing) [[likely]]
    return region;

  const std::string_view verb = writes ? "writes" : "reads";
  if (region != nullptr && region->kind == Region::Kind::Missing) {
    refuse(fmt::format(
        "'{}' is defined outside the program, and fenceline has no model of it: give its source with --with",
        name_of(subject_, *region)));
    return nullptr;
  }
  if (!fits) {
    fail_out_of_bounds(region, address, size, verb);
    return nullptr;
  }
  const std::string object = name_of(subject_, *region);
  const std::string bytes = name_of_bytes(subject_, *region, address, size);
  std::vector<std::pair<std::string, Spot>> related;
  if (region->birth) related.emplace_back("allocates " + object, *region->birth);
  std::string reason;
  if (!region->is_alive) {
    const bool is_heap = region->kind == Region::Kind::Heap;
    const bool is_shared = region->kind == Region::Kind::Shared;
    if (is_shared && self_->is_copy() && region->owner == self_->group) return region;
    reason = fmt::format("{} {} after {}", verb, bytes,
                         is_heap     ? "it was freed"
                         : is_shared ? "its block has exited"
                                     : "its life has ended");
    if (region->death)
      related.emplace_back((is_heap ? "frees " : "ends the life of ") + object, *region->death);
  } else {
    reason = fmt::format("{} {}, which is {}", verb, bytes,
                         (region->reach & side) == 0 ? (self_->is_on_host ? "device memory" : "host memory")
                         : is_foreign                ? "private to another thread"
                                                     : "a constant");
  }
  fail(FailureKind::Memory, reason, related);
  return nullptr;
}

/// The region that starts a little after the address, if there is one. No region fills its slot that far.
const Region* Machine::region_after(Address address) {
  constexpr Address farthest = 1U << 16U;
  const Address start = slot_start(address + farthest);
  if (start <= address) return nullptr;
  return machine::is_shared(start) ? shared_region(start) : state_.memory.find(start);
}

/// `region` is that of the address's slot, if it has one. But a negative index leads into the slot before
/// that of its own object, and an unsigned one that has gone below 0 leads 2^32 elements further on.
void Machine::fail_out_of_bounds(const Region* region, Address address, std::size_t size,
                                 std::string_view verb) {
  const Region* const underrun = region_after(address);
  const bool may_have_wrapped = underrun == nullptr && !machine::is_shared(address);
  const Region* const wrapped = may_have_wrapped ? region_after(address - (Address{size} << 32U)) : nullptr;
  region = underrun != nullptr ? underrun : wrapped != nullptr ? wrapped : region;
  if (region == nullptr) {
    fail(FailureKind::Memory,
         address < machine::largest_small_object ? fmt::format("{} through a null pointer", verb)
         : address / machine::shared_bit == 1
             ? fmt::format("{} out of bounds: outside all shared memory that it can reach", verb)
             : fmt::format("{} through a pointer to no object ({:#x})", verb, address));
    return;
  }
  const std::string object = name_of(subject_, *region);
  std::string reason =
      fmt::format("{} out of bounds: {} byte{} at offset {} of {}", verb, size, size == 1 ? "" : "s",
                  static_cast<std::int64_t>(address - region->start), object);
  if (wrapped != nullptr) {
    reason += ", which is where an unsigned index leads once it goes below 0";
  } else if (!region->is_open) {
    reason += fmt::format(", which has {}", region->size);
  } else if (underrun == nullptr) {
    reason += fmt::format(", which can have at most {}", machine::largest_object);
  }
  std::vector<std::pair<std::string, Spot>> related;
  if (region->birth) related.emplace_back("allocates " + object, *region->birth);
  fail(FailureKind::Memory, std::move(reason), std::move(related));
}

/// A workgroup gets its copy of a variable when that is first used.
Region* Machine::shared_region(Address address) {
  if (self_->group == none) return nullptr;
  const Index cluster = state_.groups[self_->group].cluster;
  const std::size_t rank = (address - shared_memory_of(cluster, 0)) >> machine::shared_rank_shift;
  const std::vector<Index>& groups = state_.clusters[cluster].groups;
  if (rank >= groups.size()) return nullptr;
  const auto shows_life = [&](const auto& sign) {
    return (sign.second == none || sign.second == groups[rank]) && self_->causes.has(sign.first);
  };
  if (groups[rank] != self_->group &&
      std::ranges::none_of(state_.clusters[cluster].signs_of_life, shows_life))
    report(FailureKind::Memory,
           "uses the shared memory of another block, which may not have started: the cluster must "
           "synchronise first");
  Region* const known = state_.memory.find(address);
  if (known != nullptr && known->owner == groups[rank]) [[likely]]
    return known;
  const std::size_t index = ((address - shared_memory_of(cluster, rank)) >> machine::shared_index_shift) - 1;
  if (index >= subject_.gpu.shared.size()) return nullptr;
  const machine::Variable& variable = subject_.gpu.shared[index];
  Group& group = state_.groups[groups[rank]];
  group.shared.push_back(slot_start(address));
  return &state_.memory.add({.kind = Region::Kind::Shared,
                             .reach = by_device,
                             .is_alive = group.living > 0,
                             .start = slot_start(address),
                             .size = index == subject_.gpu.dynamic_shared
                                         ? state_.tasks[group.task].launch->dynamic_shared_bytes
                                         : variable.size,
                             .bytes = {variable.bytes.begin(), variable.bytes.end()},
                             .unset = std::vector<std::uint8_t>(variable.bytes.size()),
                             .starts_unset = !variable.starts_set,
                             .variable = &variable,
                             .owner = groups[rank]});
}

bool Machine::allocate(std::uint64_t size, bool is_zeroed) {
  const Region* const region = state_.memory.allocate({.kind = Region::Kind::Heap,
                                                       .reach = self_->is_on_host ? by_host : by_device,
                                                       .is_from_host = self_->is_on_host,
                                                       .size = size,
                                                       .starts_unset = !is_zeroed,
                                                       .birth = here()});
  if (region == nullptr)
    return cut(
        size > machine::largest_object
            ? fmt::format("a thread asks for {} bytes, which is more than the limit of {} for one object",
                          size, machine::largest_object)
            : "the program allocates too many objects");
  self_->written += mix(0, region->start);
  return give({region->start});
}

bool Machine::free(Address address) {
  Region* const region = state_.memory.find(address);
  if (region == nullptr) return fail(FailureKind::Memory, "frees a pointer to no object");
  const std::string object = name_of(subject_, *region);
  if (region->kind != Region::Kind::Heap)
    return fail(FailureKind::Memory, "frees " + object + ", which is not on the heap");
  if (region->start != address)
    return fail(FailureKind::Memory, "frees a pointer into the middle of " + object);
  if (!region->is_alive)
    return fail(FailureKind::Memory, "frees " + object + " a second time",
                {{"frees " + object, region->death.value()}});
  if (state_.unawaited_tasks > 0)
    check_uses_before_end(*region, {{{here(), subject_.plain(self_->is_on_host, true)}}},
                          "frees " + object + ", and nothing orders that after its use");
  self_->written -= mix(0, address) + std::exchange(region->written, 0);
  state_.memory.release(*region);
  region->is_alive = false;
  region->death = here();
  return true;
}

/// Each access by another thread must come before one of the ends.
void Machine::check_uses_before_end(const Region& region, std::span<const Side> ends,
                                    const std::string& reason) {
  const Memory& memory = state_.memory;
  for (std::size_t word = 0; word < region.trails.size(); ++word) {
    for (Index trail = region.trails[word]; trail != none; trail = memory.trails[trail].next) {
      for (Index mark = memory.trails[trail].first; mark != none; mark = memory.marks[mark].next) {
        const Side use{memory.marks[mark].spot, memory.trails[trail].label};
        const bool is_own = region.kind == Region::Kind::Shared
                                ? state_.threads[use.spot.thread].group == region.owner
                                : use.spot.thread == id_;
        if (is_own ||
            std::ranges::any_of(ends, [&](const Side& end) { return !paths_.between(use, end).races; }))
          continue;
        return suspect({.rival = use,
                        .spot = ends.back().spot,
                        .label = ends.back().label,
                        .address = region.start + 4 * word,
                        .size = static_cast<std::uint8_t>(std::min<std::uint64_t>(4, region.size - 4 * word)),
                        .reason = reason});
      }
    }
  }
}

}  // namespace fenceline::grid
