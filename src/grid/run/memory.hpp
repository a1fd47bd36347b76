#pragma once

#include <deque>

#include "grid/run/log.hpp"

namespace fenceline::grid {

inline constexpr std::uint8_t by_host = 1;
inline constexpr std::uint8_t by_device = 2;

/// A variable, a workgroup's copy of one, or an allocation.
struct Region {
  enum class Kind : std::uint8_t { Global, Constant, Missing, Shared, Local, Heap };

  Kind kind = Kind::Global;
  /// The sides that may access it.
  std::uint8_t reach = 0;
  bool is_alive = true;
  /// It grows as it is accessed.
  bool is_open = false;
  bool has_cells = false;
  /// Its `variable` and its `type` are those of the host's image.
  bool is_from_host = false;
  Address start = 0;
  std::uint64_t size = 0;
  /// The value of each byte, and its bits that nothing has written. They may be fewer than `size`, and then
  /// the rest are 0 or unset.
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint8_t> unset;
  bool starts_unset = false;
  /// For each 4 bytes, the first of its `Memory::trails`.
  std::vector<Index> trails;

  const machine::Variable* variable = nullptr;
  /// Of an allocation: the variable that it is named after, with the offset in that; and its elements' type.
  const machine::Variable* namesake = nullptr;
  std::uint64_t namesake_offset = 0;
  machine::TypeId type = machine::no_id;
  /// The thread of a local, or the workgroup of a shared variable.
  Index owner = none;
  /// What the writes to it have added to `Thread::written`.
  std::uint64_t written = 0;
  std::optional<Spot> birth;
  std::optional<Spot> death;

  /// Makes room for the bytes up to `end`.
  void fill_up_to(std::uint64_t end);
  [[nodiscard]] Word read(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::size_t count, const Word& word);
};

/// The accesses of one kind to some of 4 bytes, which later ones may race with.
struct Trail {
  Label label = no_label;
  /// A bit for each byte.
  std::uint8_t bytes = 0;
  bool is_event = false;
  /// They are the writes of idle updates, which the run has left out.
  bool is_try = false;
  /// The newest of its marks, and the next trail of the same bytes.
  Index first = none;
  Index next = none;
};

struct Mark {
  Spot spot;
  Index next = none;
};

class Memory {
 public:
  /// Null if there is none. A shared variable must have been added.
  [[nodiscard]] Region* find(Address address);
  [[nodiscard]] const Region* find(Address address) const { return const_cast<Memory*>(this)->find(address); }

  /// At the address that it has.
  Region& add(Region region);
  /// These give it an address. They return null if there is no room.
  Region* allocate(Region region);
  Region* add_local(Region region);
  /// Its address will be given to another local, after a while.
  void retire_local(Address start);
  /// Forgets its contents and its accesses.
  void release(Region& region);

  /// The one like `wanted` in the list that starts at `first`, which is added if need be.
  Trail& trail_for(Index& first, const Trail& wanted);
  void add_mark(Trail& trail, const Spot& spot);
  /// `link` then leads to the next one.
  void drop_mark(Index& link);

  std::deque<Region> regions;
  std::vector<Trail> trails;
  std::vector<Mark> marks;
  /// The cells whose histories go on, by address.
  std::map<Address, Index> cells;
  /// Addresses are those of `address_of`.
  bool is_of_litmus_test = false;

 private:
  [[nodiscard]] Index& slot_of(Address address);
  Region* add_in_next_slot(Region region, std::size_t first_owner, std::size_t owners);

  /// Each region's index: by whether it is large, its owner and its slot.
  std::array<std::vector<Index>, 128> slots_;
  std::unordered_map<Address, Index> shared_;
  std::array<std::uint64_t, 4> used_slots_{};
  std::deque<Address> retired_;
  /// Lists of those that are unused.
  Index free_marks_ = none;
  Index free_trails_ = none;
};

/// See `machine::shared_offset`. The clusters take turns at the addresses that there are.
constexpr Address shared_memory_of(Index cluster, std::size_t rank) {
  constexpr Index clusters = 1U << 15U;
  return machine::shared_bit | Address{cluster % clusters} << 32U | rank << machine::shared_rank_shift;
}

/// The start of the slot that an address lies in.
Address slot_start(Address address);

/// "tile[3]", "d_best.index".
std::string name_of_bytes(const Subject& subject, const Region& region, Address address, std::size_t size);
std::string name_of(const Subject& subject, const Region& region);
/// As the type of those bytes would show it. Empty if that is as an unsigned number.
std::string text_of_value(const Subject& subject, const Region& region, Address address, std::size_t size,
                          std::uint64_t value);

}  // namespace fenceline::grid
