#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// What is to be decided at a node of the search tree.
struct Turn {
  enum class Stage : std::uint8_t {
    /// Whether the scheduler starts the thread.
    Start,
    /// The thread's next step.
    Step,
    /// The thread's write is to be given to the read of `reader`, which was at `position` in the order. First
    /// the write needs its place in coherence. Then the read is made again.
    PlaceForReader,
    ReadAgain,
    /// No thread can go on.
    Leaf,
  };

  Stage stage = Stage::Start;
  std::uint16_t thread = 0;
  std::uint16_t reader = 0;
  std::uint32_t position = 0;
};

/// One way to decide a turn.
struct Option {
  enum class Kind : std::uint8_t {
    /// A step with nothing to choose.
    Proceed,
    /// Reads the write at the rank `number`.
    Read,
    /// Reads `value` from a write that is yet to come.
    Guess,
    /// Writes, at the rank `number`.
    Write,
    /// Gives the write to the read at the position `number` in the order.
    Revisit,
    /// Writes at the rank `number`, where an update that is one of its causes keeps it from staying, only to
    /// look for load-buffering races.
    Probe,
    /// Takes `value`, with no source. It is canonical if `number` is 0.
    Choose,
    Halt,
  };

  Kind kind = Kind::Proceed;
  bool fails_spuriously = false;
  std::uint32_t number = 0;
  Value value = 0;
};

/// The edges of the search tree, which is that of Kokologiannakis, Marmanis, Gladstein and Vafeiadis, "Truly
/// Stateless, Optimal Dynamic Partial Order Reduction", POPL 2022.
///
/// A read takes each write that is there, and a write each place in coherence. A write is also given to each
/// earlier read that is not one of its causes. That takes out all that came after the read, but for those
/// causes. Many graphs would leave the same rest. So it is done only for the one in which all that goes was
/// added canonically, and each execution is reached once.
class Steps {
 public:
  explicit Steps(State& state);

  [[nodiscard]] Turn first_turn() const;
  /// Adds the options of a turn, with the canonical one first.
  void list(const Turn& turn, Stack<Option>& options);
  /// Takes an option, and moves the turn on. Returns false if no execution of interest lies below; the state
  /// must then be undone.
  bool take(const Option& option, Turn& turn);

 private:
  // In `options.cpp`.
  [[nodiscard]] Turn turn_after(std::size_t thread) const;
  [[nodiscard]] bool can_step(std::size_t thread) const;
  [[nodiscard]] bool is_untracked(std::size_t thread) const;
  [[nodiscard]] std::size_t lowest_rank(std::size_t thread) const;
  [[nodiscard]] Slot update_after(CellId cell, std::size_t rank) const;
  void list_step(std::size_t thread, Stack<Option>& options);
  void list_untracked(std::size_t thread, Stack<Option>& options) const;
  void list_read(std::size_t thread, Option option, Stack<Option>& options) const;
  void list_sources(std::size_t thread, Stack<Option>& options) const;
  Slot list_places(std::size_t thread, Stack<Option>& options) const;
  void list_revisits(std::size_t thread, Slot rival, Stack<Option>& options);
  ConstSet causes_of_next_step(std::size_t thread);
  [[nodiscard]] bool is_cause_of_next_step(std::size_t thread, Slot slot) const;

  // In `steps.cpp`.
  bool read(std::size_t thread, const Option& option, std::size_t position, bool has_pinned);
  bool write(std::size_t thread, const Option& option, bool is_for_reader);
  bool proceed(std::size_t thread, const Option& option);
  void record_untracked(Event& event);
  [[nodiscard]] bool leaves_prefix(const Event& read) const;
  bool is_pruned(std::size_t thread, bool has_pinned);
  bool admit(Slot slot, bool is_last_in_coherence);
  void suspect_failure(Event& event);
  void suspect_flags(Slot slot);

  State& state_;
  Graph& graph_;
  const Subject& subject_;
  const Rules& rules_;
  const Plan& plan_;
  std::vector<Block> kept_;
  CycleSearch::Scratch scratch_;
};

}  // namespace fenceline::explore
