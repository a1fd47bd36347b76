#pragma once

#include <array>
#include <vector>

#include "explore/graph/graph.hpp"
#include "support/id.hpp"

namespace fenceline::explore {

using PathId = Id<struct PathTag>;

/// A test on a pair of events that needs no search. It looks at their labels, at whether they share a cell or
/// a thread, and at whether one is in some columns of the other.
struct Selection {
  static constexpr std::size_t most_columns = 4;
  /// The kinds of pair, as the sums of these.
  static constexpr unsigned same_cell = 1;
  static constexpr unsigned same_thread = 2;
  static constexpr unsigned kinds = 4;

  /// One way to pass.
  struct Clause {
    /// A bit for each kind of pair.
    std::uint8_t kinds = 0;
    /// A bit for each column that the other event must be in, and must not be in.
    std::uint8_t required = 0;
    std::uint8_t excluded = 0;
    /// Those that the other event may have.
    Labels others = 0;
  };

  /// By the label of the event whose columns are used.
  std::vector<std::vector<Clause>> clauses;
  /// The labels with which an event passes when paired with itself.
  Labels with_itself = 0;
  /// What the columns stand for, and where they are once they have been given a place.
  std::vector<PathId> paths;
  std::array<Column, most_columns> columns{};

  /// A block of the set of the other events that pass with `slot`.
  [[nodiscard]] Block partners(const Graph& graph, Slot slot, std::size_t block) const {
    const Event& event = graph[slot];
    Block found{};
    for (const Clause& clause : clauses[event.label]) {
      const Block cell = graph.at_cell(event.cell)[block];
      const Block thread = graph.in_thread(event.thread)[block];
      Block some{};
      if ((clause.kinds & 1U) != 0) some |= graph.visible()[block] & ~cell & ~thread;
      if ((clause.kinds & 1U << same_cell) != 0) some |= cell & ~thread;
      if ((clause.kinds & 1U << same_thread) != 0) some |= ~cell & thread;
      if ((clause.kinds & 1U << (same_cell + same_thread)) != 0) some |= cell & thread;
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if ((clause.required >> i & 1) != 0) some &= graph.column(slot, columns[i])[block];
        if ((clause.excluded >> i & 1) != 0) some &= ~graph.column(slot, columns[i])[block];
      }
      if (!is_zero(some)) found |= some & graph.with_labels(clause.others, block);
    }
    return block == slot / slots_in_a_block ? found & ~block_with(slot) : found;
  }

  /// The labels that can pass with this one at all.
  [[nodiscard]] Labels partners_of(std::size_t label) const {
    Labels all = 0;
    for (const Clause& clause : clauses[label]) all |= clause.others;
    return all;
  }
};

}  // namespace fenceline::explore
