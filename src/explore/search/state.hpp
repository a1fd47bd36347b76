#pragma once

#include "explore/search/gaps.hpp"
#include "explore/search/subject.hpp"

namespace fenceline::explore {

/// One node of the search tree: a graph, the threads that have made it, and the way back to the nodes above.
///
/// An event is **pinned** if it is in every graph below this node. The search takes an event out only if it
/// was added in the one canonical way: last in coherence, or reading the write that was. So any other choice
/// pins an event and its causes. So does a write's being given to an earlier read.
class State final : private machine::Ordering {
 public:
  State(const Subject& its_subject, const Plan& its_plan, std::size_t blocks);

  const Subject& subject;
  const Plan& plan;
  Graph graph;
  /// Null, unless it is of a real program.
  const std::unique_ptr<machine::Process> process;
  std::vector<machine::Thread> threads;
  /// The events, in the order in which they were added. A read keeps its place when it gets a new source.
  Stack<Slot> order;
  /// For each thread, whether a choice has stopped it for good.
  std::vector<std::uint8_t> is_halted;
  /// What this part of the search has seen so far.
  Gaps gaps;
  /// All the suspicions that any event has had.
  Suspicions suspicions = 0;
  Work work = 0;
  /// For two labels, whether the model keeps such accesses of one thread in order. See `sinking.cpp`.
  std::map<std::pair<LabelId, LabelId>, bool> kept_orders;

  /// Forgets the gaps, the suspicions and the work.
  void forget();
  /// Goes back to the empty graph.
  void restart();

  [[nodiscard]] ConstSet pinned() const { return pinned_; }
  [[nodiscard]] bool is_pinned(Slot slot) const { return has(pinned_, slot); }
  void pin(Slot slot) {
    unite(pinned_, graph.column(slot, causes));
    insert(pinned_, slot);
  }
  /// Pins the events up to this one in `order`.
  void pin_all_up_to(Slot last);

  [[nodiscard]] Value value_of(CellId cell, Slot write) const {
    return write == initial_write ? subject.code.memory.cell(cell).initial : graph[write].value;
  }
  /// Accesses to one cell may differ in their signedness.
  [[nodiscard]] bool same_bits(CellId cell, Value first, Value second) const {
    return wrap(first ^ second, subject.code.memory.cell(cell).type) == 0;
  }
  [[nodiscard]] const machine::Stop& stop_of(const Event& event) const {
    return threads[event.thread].stop(event.step);
  }
  [[nodiscard]] const machine::Site& site_of(const Event& event) const {
    return threads[event.thread].function().sites[stop_of(event).at];
  }

  /// What a thread of a real program is told for an event whose `causes` are known.
  [[nodiscard]] machine::Answer answer_for(Slot slot) const;

  /// Fills a free slot with the thread's next step, as far as no choice has a part in it.
  Slot prepare(std::size_t thread, Event::Kind kind);
  /// Puts a prepared event into the graph and into `order`, and lets its thread run on.
  void add(Slot slot, std::size_t position, machine::Answer answer);
  void halt(std::size_t thread);
  /// Takes out the events from `order[position]` on that are not `kept`, and pins those.
  void take_out(std::size_t position, ConstSet kept);

  /// A point to come back to.
  struct Mark {
    std::uint32_t trail = 0;
    std::uint32_t pinned = 0;
  };
  Mark mark();
  /// The mark stays valid, but later ones do not.
  void undo_to(Mark mark);

 private:
  struct Change {
    enum class Kind : std::uint8_t { Added, Halted, TookOut };
    Kind kind = Kind::Added;
    /// In `order`; or the thread that was halted.
    std::uint32_t position = 0;
    /// How long `order` was from there on; and how many events and threads were shelved.
    std::uint32_t length = 0;
    std::uint32_t events = 0;
    std::uint32_t threads = 0;
  };

  [[nodiscard]] bool is_before(std::size_t thread, std::size_t step, std::size_t second,
                               std::size_t steps) const override;
  void leave_out_unsequenced(Slot slot);
  void put_back(const Change& change);

  /// What threads have stopped for before their first steps.
  machine::Shape first_needs_;
  std::vector<Block> pinned_;
  Stack<Change> trail_;
  Stack<Block> marked_pinned_;
  Stack<Slot> shelved_order_;
  Stack<std::uint32_t> shelved_threads_;
  machine::Thread::Shelf shelf_;
};

}  // namespace fenceline::explore
