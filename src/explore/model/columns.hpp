#pragma once

#include <map>

#include "explore/model/automaton.hpp"

namespace fenceline::explore {

/// Keeps causal paths up to date, as columns of the events.
///
/// A new event is last in `po | rf`, so such a path gains only pairs that end in it. Some states of the
/// path's automaton have a column too: the events from which the automaton gets to this event in that state.
/// A new event's columns are then a few unions of those of the event before it, and of the write that it
/// reads.
class Columns {
 public:
  Columns(Paths& paths, bool has_barriers);

  /// The column of a causal path. It is added if it is new.
  Column column_of(PathId path);
  /// A new column for the path, in which an event passes a test only if it also does with the label that
  /// `weakened` gives for its own.
  Column add_automaton(PathId path, std::span<const LabelId> weakened = {});
  /// Fills in the selection's `columns`.
  void place(Selection& selection);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// The arrivals of other threads at the barriers that the event's thread has passed. The search fills it
  /// in, as it does `causes` and `program_order`.
  [[nodiscard]] std::optional<Column> meetings() const { return meetings_; }

  /// Computes all the other columns of a visible event.
  void compute(Graph& graph, Slot slot) const;

 private:
  /// Adds something to the column `target`.
  struct Operation {
    enum class Kind : std::uint8_t {
      /// The column `source` of: the event before it, the write that it reads, the read of its update.
      FromPrevious,
      FromSource,
      FromOwnRead,
      Itself,
      /// The column `source` of each event in the column `through`.
      Gather,
      /// The events that pass the selection of the filter `through`.
      Select,
    };
    Kind kind = Kind::Itself;
    Column target = 0;
    Column source = 0;
    std::uint32_t through = 0;

    friend bool operator==(const Operation&, const Operation&) = default;
  };

  /// For each move of an automaton: what it takes from another event, or nothing if it stays at one.
  using MoveOperations = std::vector<std::optional<Operation>>;

  [[nodiscard]] std::vector<Labels> labels_that_reach(const Automaton& automaton,
                                                      const MoveOperations& by_move, Automaton::State goal,
                                                      Labels labels, std::span<const LabelId> weakened) const;
  void add_operations(const Automaton& automaton, const MoveOperations& by_move,
                      std::span<const Labels> reaching, Column target);
  void compute_rare(Graph& graph, Slot slot, const Operation& operation) const;

  Paths& paths_;
  std::size_t count_ = first_free_column;
  std::optional<Column> meetings_;
  /// The first column that `compute` fills.
  Column first_computed_ = first_free_column;
  std::map<std::size_t, Column> known_;
  /// By label.
  std::vector<std::vector<Operation>> operations_;
};

}  // namespace fenceline::explore
