#pragma once

#include <array>
#include <map>

#include "graph/event_graph.hpp"
#include "support/bit_matrix.hpp"

namespace fenceline::graph {

/// What holds between the events of a graph before any model is consulted.
struct Relations {
  /// `compatible` has (a, b) if both may run in one execution. `implies` has (a, b) if a runs only when b
  /// does, and `implied_by` is its inverse.
  BitMatrix compatible;
  BitMatrix implies;
  BitMatrix implied_by;
  /// Every event runs in every execution.
  bool unconditional = true;

  /// For each base relation, the pairs that it may have, and those that it has whenever both run.
  std::array<BitMatrix, base_count> may_of;
  std::array<BitMatrix, base_count> must_of;
  /// For `sdep` and the relations in `EventOrder::edges`: the condition under which a pair of `may_of` holds,
  /// where it is not in `must_of`.
  std::array<std::map<std::pair<std::size_t, std::size_t>, Term>, base_count> conditions;
  /// Coherence orders every two writes to one location.
  bool total_coherence = true;

  [[nodiscard]] const BitMatrix& may(Base base) const { return may_of[static_cast<std::size_t>(base)]; }
  [[nodiscard]] const BitMatrix& must(Base base) const { return must_of[static_cast<std::size_t>(base)]; }
  BitMatrix& may(Base base) { return may_of[static_cast<std::size_t>(base)]; }
  BitMatrix& must(Base base) { return must_of[static_cast<std::size_t>(base)]; }

  /// The pairs that the fence order, and coherence, can relate one way or the other: two seq_cst fences in
  /// each other's scope, and two writes that may be to one location.
  BitMatrix fence_pairs;
  BitMatrix write_pairs;
  [[nodiscard]] const BitMatrix& pairs(Base order) const {
    return order == Base::Coherence ? write_pairs : fence_pairs;
  }
  /// The `write_pairs` that have an initial write. Coherence orders these even if it is partial.
  BitMatrix initial_pairs;
  /// The pairs that `order` has to relate one way or the other, if both run (and, for writes, at one
  /// location).
  [[nodiscard]] const BitMatrix& total_pairs(Base order) const {
    return is_total(order) ? pairs(order) : initial_pairs;
  }
  [[nodiscard]] bool is_total(Base order) const { return order == Base::FenceOrder || total_coherence; }
};

/// `sdep` is left empty, for `solve/` to work out.
Relations relations_of(EventGraph& graph, bool total_coherence);

/// The condition under which `base` has the pair, given that both events run. The pair must be in
/// `may(base)`, and `base` must not be one that a search chooses (`rf`, `co` or the fence order).
Term condition_of(EventGraph& graph, const Relations& relations, Base base, EventId from, EventId to);

/// The events with `tag`.
BitMatrix members_of(const EventGraph& graph, Tag tag);
/// Sets `result` to the events with `tag`, and reuses its storage.
void assign_members(const EventGraph& graph, Tag tag, BitMatrix& result);

}  // namespace fenceline::graph
