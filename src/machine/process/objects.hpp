#pragma once

#include <bit>
#include <deque>
#include <memory>

#include "machine/process/shape.hpp"
#include "machine/process/word.hpp"

namespace fenceline::machine {

/// A point in the run of one thread.
struct Spot {
  std::uint32_t thread = 0;
  /// How many steps it had taken.
  std::uint32_t step = 0;
  std::uint32_t at = 0;
  /// An index into the thread's calls.
  std::uint32_t call = 0;
};

/// When one thread last wrote and read each byte of a granule: 16 bits for each, with its steps plus 1.
struct Touch {
  std::array<std::uint64_t, 2> written{};
  std::array<std::uint64_t, 2> read{};
  Touch* next = nullptr;
  std::uint32_t thread = 0;
};

/// Eight bytes of an object. It starts as all zeros.
struct Granule {
  std::uint64_t bits;
  /// The bits that have been written.
  std::uint64_t set;
  /// A `CounterId` for each byte.
  std::uint64_t counters;
  Touch* touches;
  /// A `Word::read_at` for each two bytes.
  std::uint64_t reads_at;
  /// A bit for each byte that is in a cell. Such a byte keeps what the set-up has left there.
  std::uint8_t cell_bytes;
};

/// A variable or an allocation.
struct Body {
  enum class Kind : std::uint8_t { Global, Constant, Missing, ThreadLocal, Local, Heap };
  /// What has made an object on the heap.
  enum class Maker : std::uint8_t { Malloc, New, NewArray };
  /// The bits of `life`. A local is held for as long as its routine runs.
  static constexpr std::uint64_t alive = 1;
  static constexpr std::uint64_t held = 2;

  /// What only a traced run keeps.
  struct Story {
    std::optional<Spot> birth;
    std::optional<Spot> death;
    struct Access {
      Spot spot;
      Address address = 0;
      std::size_t size = 0;
    };
    /// The last of each thread.
    std::map<std::uint32_t, Access> accesses;
    /// The types that pointers into it have had, with their offsets.
    std::set<std::pair<std::uint64_t, TypeId>> types;
  };

  Address start = 0;
  std::uint64_t size = 0;
  /// The thread that may use it with no further check, or `no_id`. No other thread has used it.
  std::uint32_t only_user = no_id;
  Kind kind = Kind::Heap;
  /// A byte that has not been written is 0, and not unset.
  bool is_zeroed = false;
  Maker maker = Maker::Malloc;
  /// Null on the heap.
  const Variable* variable = nullptr;
  /// Its number among the bodies of its process.
  std::uint32_t id = 0;

  std::uint64_t life = 0;
  /// The steps plus 1 that its owner had taken when this life began; 0 for the set-up.
  std::uint64_t born = 0;
  /// The first lane of each `Touch::read` says when that thread last used it.
  Touch* uses = nullptr;

  std::unique_ptr<Granule[], void (*)(void*)> granules{nullptr, nullptr};
  /// None from here on has ever been written.
  std::size_t granules_in_use = 0;
  /// Its cells, among those of the process.
  std::span<const Claim> cells;
  Story story;

  [[nodiscard]] bool is_alive() const { return (life & alive) != 0; }
  /// Up to 8 bytes. Unset bits are 0.
  [[nodiscard]] Word read(std::uint64_t offset, std::size_t bytes) const {
    const std::size_t here = std::min<std::size_t>(bytes, 8 - offset % 8);
    const Granule& granule = granules[offset / 8];
    const std::uint64_t shift = offset % 8 * 8;
    const std::uint64_t mask = mask_of_bytes(here);
    Word word{granule.bits >> shift & mask, is_zeroed ? 0 : ~granule.set >> shift & mask};
    if (const std::uint64_t counters = granule.counters >> shift & mask) [[unlikely]]
      word.counter = static_cast<CounterId>(counters >> (std::countr_zero(counters) & ~7));
    for (std::uint64_t lanes = granule.reads_at >> (shift & ~15U) & mask_of_bytes((here + 1) & ~1U);
         lanes != 0; lanes >>= 16U)
      word.read_at = std::max(word.read_at, static_cast<std::uint16_t>(lanes));
    if (here < bytes) [[unlikely]]
      word.append(read(offset + here, bytes - here), here);
    return word;
  }
  [[nodiscard]] bool is_mortal() const { return kind >= Kind::ThreadLocal; }
};

/// The objects of a process, by address. One that the set-up has made is copied when it is first looked for.
class Objects {
 public:
  /// What is at one address. Different executions may have different bodies there.
  struct Slot {
    /// The `Body::id` of the present one plus 1, or 0.
    std::uint64_t body = 0;
    /// How many allocations have first tried this slot.
    std::uint64_t tries = 0;
    std::vector<Body*> known;
  };

  /// All must outlive it. `origin` is null for the set-up itself.
  Objects(const Image& image, const Shape& shape, std::span<const Claim> cells, const Objects* origin);

  Slot& slot(Address start) {
    Cached& cached = cache_[(start * 0x9E3779B97F4A7C15) >> 54U];
    if (cached.start != start) [[unlikely]]
      cached = {start, &find_slot(start)};
    return *cached.slot;
  }
  Body* body_in(const Slot& slot) { return bodies_[slot.body]; }
  /// The object that an address is in or near, alive or not; or null.
  Body* find(Address address) { return body_in(slot(start_of(address))); }
  Body& with_id(std::uint32_t id) { return *bodies_[id + 1]; }
  /// The same for one that has been looked for.
  [[nodiscard]] const Body* known(Address address) const;
  /// Those that have been looked for or made, in that order.
  [[nodiscard]] const std::deque<Body>& all_known() const { return owned_; }

  /// A body for the slot, which is not yet put there.
  Body& body_for(Slot& slot, Address start, Body::Kind kind, std::uint64_t size, const Variable* variable,
                 bool is_zeroed, Body::Maker maker = Body::Maker::Malloc);
  /// Adds a thread's `Touch` to a list, if it is not there.
  Touch& touch_of(Touch*& list, std::uint32_t thread) {
    for (Touch* touch = list; touch != nullptr; touch = touch->next) {
      if (touch->thread == thread) return *touch;
    }
    return *(list = &touches_.emplace_back(Touch{.next = list, .thread = thread}));
  }

 private:
  struct Cached {
    Address start = 1;
    Slot* slot = nullptr;
  };

  Slot& find_slot(Address start);
  void copy_from(const Slot& original, Slot& slot);
  void add_variable(const Variable& variable, Body::Kind kind, Address start, Slot& slot);

  const Image& image_;
  const Shape& shape_;
  std::span<const Claim> cells_;
  const Objects* origin_;

  std::unordered_map<Address, Slot> slots_;
  std::array<Cached, 1024> cache_;
  std::deque<Body> owned_;
  /// By id plus 1.
  std::vector<Body*> bodies_ = {nullptr};
  std::deque<Touch> touches_;
};

/// The first slots of each thread are its thread-locals.
inline constexpr std::uint64_t thread_local_slots = 1U << 12U;

}  // namespace fenceline::machine
