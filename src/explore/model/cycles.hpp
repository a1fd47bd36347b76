#pragma once

#include "explore/model/columns.hpp"

namespace fenceline::explore {

/// Looks for a path from an event to itself that takes one given edge by one given move of the path's
/// automaton.
///
/// It searches backward from the start of that edge, with a set of events for each state. The automaton is
/// there twice. The search goes back through one copy to the event where the path begins, and then through
/// the other from the event where it ends, which is the same one, until it meets the end of the edge.
class CycleSearch {
 public:
  /// What one thread needs to run searches.
  struct Scratch {
    std::vector<Block> sets;
    Stack<Automaton::State> todo;
    std::size_t last_to_find = 0;
  };

  /// The searches for each way out of an event by `co` or `fr`. A new event has no other way out, so these
  /// find every cycle that it closes.
  static std::vector<CycleSearch> through_overwrites(Paths& paths, Columns& columns, PathId path);
  /// The searches for each way to take an edge of `rf`. They use no column that depends on `rf`, so they
  /// can try an edge that the columns do not know of. They leave out `fr`. An event passes a test only if it
  /// also does with the label that `weakened` gives for its own.
  static std::vector<CycleSearch> through_reads_from(Paths& paths, Columns& columns, PathId path,
                                                     std::span<const LabelId> weakened);

  /// Whether any edges at all lead from an access back to it. If not, no search of the first kind finds a
  /// cycle.
  static bool is_on_some_cycle(const Graph& graph, Slot access, Scratch& scratch);
  /// For the first kind.
  bool finds_cycle(const Graph& graph, Slot access, Scratch& scratch) const;
  /// For the second kind. The cycle must lie among the causes of the read's source.
  /// If `is_alone`, it may pass no other access to the read's cell.
  bool finds_cycle_into(const Graph& graph, Slot read, bool is_alone, Scratch& scratch) const;

 private:
  using State = Automaton::State;

  /// A move, to be taken backward.
  struct Move {
    State from = 0;
    State to = 0;
    /// `Nothing` stays where it is. `Filter` is any column, and `Closure` one that is transitive.
    Path::Kind kind = Path::Kind::Nothing;
    Labels labels = 0;
    Column column = 0;
    const Selection* selection = nullptr;
    /// In the state `from`, only accesses to the edge's cell can be reached from the edge.
    bool is_local = false;
  };

  static std::vector<Move> moves_of(Paths& paths, Columns& columns, const Automaton& automaton);
  /// If `goes_round`, the cycle may be any number of paths.
  CycleSearch(const std::vector<Move>& moves, State states, const Move& edge, bool goes_round);

  Block* prepare(const Graph& graph, Scratch& scratch) const;
  bool search(const Graph& graph, Slot start, Scratch& scratch) const;
  /// `Blocks` is the size of the graph's sets, or 0 for any size.
  template <std::size_t Blocks>
  bool search_with(const Graph& graph, Slot start, Scratch& scratch) const;
  static void step_back(const Graph& graph, const Move& move, ConstSet targets, Set sources, Set spare);

  Move edge_;
  State states_ = 0;
  /// By `to`. Those into a state `s` are from `first_into_[s]` to `first_into_[s + 1]`.
  std::vector<Move> moves_;
  std::vector<std::uint32_t> first_into_;
};

}  // namespace fenceline::explore
