#pragma once

#include <vector>

#include "explore/graph/event_set.hpp"
#include "machine/code.hpp"
#include "support/stack.hpp"

namespace fenceline::explore {

using machine::CellId;
using machine::LabelId;
using machine::Opcode;

/// A set of labels, with a bit for each.
using Labels = std::uint64_t;
constexpr bool has(Labels labels, std::size_t label) { return (labels >> label & 1) != 0; }

/// Those of `labels` whose weakened form is among them too.
inline Labels surely_among(Labels labels, std::span<const LabelId> weakened) {
  Labels sure = labels;
  for (std::size_t label = 0; label < weakened.size(); ++label) {
    if (!has(labels, weakened[label])) sure &= ~(Labels{1} << label);
  }
  return sure;
}

/// Stands for the initial write of any cell, and for no event. It is in no set, and its own sets are empty.
inline constexpr Slot initial_write = 0;
/// The source of a read that has guessed its value. It is like `initial_write`, but is last in coherence.
inline constexpr Slot future_write = 1;

/// A bit for a failed assertion, and one for each of the model's flags. Late flags share a bit.
using Suspicions = std::uint32_t;
inline constexpr Suspicions suspects_failure = 1;
constexpr Suspicions suspects_flag(std::size_t index) { return 2U << std::min<std::size_t>(index, 30); }

/// One step of one thread.
struct Event {
  /// A model sees the first three.
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Fence,
    /// A step that touches no memory.
    Private,
    /// An access that the search leaves out of `rf` and `co`.
    Untracked,
  };

  /// What it reads, writes or chooses.
  Value value = 0;
  /// One past the last cell, if it is no access.
  CellId cell = 0;
  /// Its number among the steps of its thread.
  std::uint32_t step = 0;
  /// Of a write: its place in coherence, from 1.
  std::uint32_t rank = 0;
  /// The write that stands for it in coherence: itself, or the one that it reads.
  Slot anchor = initial_write;
  /// The last event before it in its thread that a model sees.
  Slot previous = initial_write;
  std::uint16_t thread = 0;
  Kind kind = Kind::Private;
  Opcode op = Opcode::End;
  LabelId label = 0;
  bool fails_spuriously = false;
  /// Program order leaves out some earlier event of its thread.
  bool is_unsequenced = false;
  /// It reads another value than the task's prefix has.
  bool leaves_prefix = false;
  /// The faults that it may take part in, with events that were there before it.
  Suspicions suspicions = 0;

  [[nodiscard]] bool is_read() const { return kind == Kind::Read; }
  [[nodiscard]] bool is_write() const { return kind == Kind::Write; }
  [[nodiscard]] bool is_access() const { return kind <= Kind::Write; }
  [[nodiscard]] bool is_visible() const { return kind <= Kind::Fence; }
  [[nodiscard]] bool finishes_update() const { return op == Opcode::FinishUpdate; }
};

/// Names one of the sets that each event has: the events that some relation leads from, to that event.
using Column = std::uint32_t;
/// What the event cannot exist without: the earlier steps of its thread, the write that it reads, the
/// arrivals at its barrier, and their causes.
inline constexpr Column causes = 0;
inline constexpr Column program_order = 1;
inline constexpr Column first_free_column = 2;

/// Thrown when a graph has no slot left.
struct OutOfSlots {};

/// A part of an execution. Events can be taken out in any order that leaves none without its causes. An
/// event's columns hold only causes of it, so those of the events that stay need no change.
class Graph {
 public:
  struct Shape {
    std::size_t threads = 0;
    std::size_t cells = 0;
    std::size_t labels = 0;
    std::size_t columns = 0;
    std::size_t blocks = 1;
  };

  explicit Graph(const Shape& shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t blocks() const { return shape_.blocks; }

  const Event& operator[](Slot slot) const { return events_[slot]; }
  Event& operator[](Slot slot) { return events_[slot]; }
  /// The place in coherence of an access's anchor. It is 0 for the initial write.
  [[nodiscard]] std::uint32_t rank(Slot access) const { return events_[events_[access].anchor].rank; }

  /// All the columns of an event, one after the other.
  [[nodiscard]] Block* columns(Slot slot) { return &columns_[slot * stride_]; }
  [[nodiscard]] Set column(Slot slot, Column which) { return {columns(slot) + which * blocks(), blocks()}; }
  [[nodiscard]] ConstSet column(Slot slot, Column which) const {
    return {&columns_[slot * stride_ + which * blocks()], blocks()};
  }

  /// The events that a model sees: all, or those of one cell, thread or label.
  [[nodiscard]] ConstSet visible() const { return group(1); }
  [[nodiscard]] ConstSet at_cell(CellId cell) const { return group(first_cell_ + cell); }
  [[nodiscard]] ConstSet in_thread(std::size_t thread) const { return group(first_thread_group + thread); }
  [[nodiscard]] ConstSet with_label(LabelId label) const { return group(first_label_ + label); }
  /// A block of the set of the events with one of these labels.
  [[nodiscard]] Block with_labels(Labels labels, std::size_t block) const {
    Block all{};
    for (; labels != 0; labels &= labels - 1)
      all |= with_label(static_cast<LabelId>(std::countr_zero(labels)))[block];
    return all;
  }

  /// In coherence order, without the initial write.
  [[nodiscard]] const Stack<Slot>& writes(CellId cell) const { return writes_[cell]; }
  /// The write at a place in coherence.
  [[nodiscard]] Slot write_at(CellId cell, std::size_t rank) const {
    return rank == 0 ? initial_write : writes_[cell][rank - 1];
  }
  /// An event for each step that the thread has taken.
  [[nodiscard]] const Stack<Slot>& steps(std::size_t thread) const { return steps_[thread]; }
  /// The last event of a thread that a model sees, or `initial_write`.
  [[nodiscard]] Slot last_visible(std::size_t thread) const {
    if (steps_[thread].empty()) return initial_write;
    const Slot last = steps_[thread].back();
    return events_[last].is_visible() ? last : events_[last].previous;
  }

  /// Whether one of the events `among` reads the write, from another thread.
  [[nodiscard]] bool is_read_by_another_thread(Slot write, ConstSet among) const {
    bool is_read = false;
    for_each_common(at_cell(events_[write].cell), among, [&](Slot slot) {
      is_read = is_read || (events_[slot].anchor == write && events_[slot].thread != events_[write].thread);
    });
    return is_read;
  }

  /// A slot for an event to be prepared in. It stays free until `link`. Throws `OutOfSlots`.
  [[nodiscard]] Slot free_slot() const {
    const ConstSet taken = group(0);
    for (std::size_t word = 0; word < 2 * taken.size(); ++word) {
      if (const std::uint64_t free = ~taken[word / 2][word % 2])
        return static_cast<Slot>(word * 64 + std::countr_zero(free));
    }
    throw OutOfSlots();
  }

  /// Makes the event in the slot the last of its thread. A write goes into coherence at its rank.
  void link(Slot slot) {
    toggle(slot);
    const Event& event = events_[slot];
    steps_[event.thread].push(slot);
    if (!event.is_write()) return;
    Stack<Slot>& order = writes_[event.cell];
    order.insert(event.rank - 1, slot);
    for (std::size_t later = event.rank; later < order.size(); ++later) ++events_[order[later]].rank;
  }
  /// Takes out the last event of a thread.
  void unlink(Slot slot) {
    toggle(slot);
    const Event& event = events_[slot];
    steps_[event.thread].pop();
    if (!event.is_write()) return;
    Stack<Slot>& order = writes_[event.cell];
    for (std::size_t later = event.rank; later < order.size(); ++later) --events_[order[later]].rank;
    order.erase(event.rank - 1);
  }

  /// Takes an event out, and keeps a copy. `take_back` returns the copies in the reverse order.
  void shelve(Slot slot);
  void take_back();

 private:
  [[nodiscard]] ConstSet group(std::size_t index) const { return {&groups_[index * blocks()], blocks()}; }

  void toggle(Slot slot) {
    const Event& event = events_[slot];
    const Block bit = block_with(slot);
    Block* const first = &groups_[slot / slots_in_a_block];
    first[0] ^= bit;
    if (!event.is_visible()) return;
    first[blocks()] ^= bit;
    first[(first_thread_group + event.thread) * blocks()] ^= bit;
    first[(first_label_ + event.label) * blocks()] ^= bit;
    if (event.is_access()) first[(first_cell_ + event.cell) * blocks()] ^= bit;
  }

  Shape shape_;
  std::size_t stride_;
  std::vector<Event> events_;
  std::vector<Block> columns_;

  /// The slots that are taken, the visible events, and then a set for each thread, label and cell.
  static constexpr std::size_t first_thread_group = 2;
  std::size_t first_label_;
  std::size_t first_cell_;
  std::vector<Block> groups_;

  std::vector<Stack<Slot>> writes_;
  std::vector<Stack<Slot>> steps_;

  Stack<std::pair<Slot, Event>> shelved_events_;
  Stack<Block> shelved_columns_;
};

}  // namespace fenceline::explore
