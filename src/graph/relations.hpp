#pragma once

#include <array>
#include <map>

#include "graph/event_graph.hpp"
#include "support/bit_matrix.hpp"

namespace fenceline::graph {

/// What holds between the events of a graph before any model is consulted.
struct Relations {
  /// The pairs that may both run, and those in which the first runs only if the second does; and its inverse.
  BitMatrix compatible;
  BitMatrix implies;
  BitMatrix implied_by;
  /// Every event runs in every execution.
  bool unconditional = true;

  /// For each base relation, the pairs that it may have, and those that it has whenever both run.
  std::array<BitMatrix, base_count> may_of;
  std::array<BitMatrix, base_count> must_of;
  /// The conditions of the pairs in between, for the relations that `EventOrder::edges` lists.
  std::array<std::map<std::pair<std::size_t, std::size_t>, Term>, base_count> conditions;
  /// Coherence orders every two writes to one location.
  bool total_coherence = true;

  [[nodiscard]] const BitMatrix& may(Base base) const { return may_of[static_cast<std::size_t>(base)]; }
  [[nodiscard]] const BitMatrix& must(Base base) const { return must_of[static_cast<std::size_t>(base)]; }
  BitMatrix& may(Base base) { return may_of[static_cast<std::size_t>(base)]; }
  BitMatrix& must(Base base) { return must_of[static_cast<std::size_t>(base)]; }

  /// The pairs that the order `base` has to relate, one way or the other, if they run (at one location).
  BitMatrix fence_pairs;
  BitMatrix write_pairs;
  [[nodiscard]] const BitMatrix& pairs(Base order) const {
    return order == Base::Coherence ? write_pairs : fence_pairs;
  }
  /// Those of them that it must relate even if it is partial: an initial write comes first.
  BitMatrix initial_pairs;
  [[nodiscard]] const BitMatrix& total_pairs(Base order) const {
    return is_total(order) ? pairs(order) : initial_pairs;
  }
  [[nodiscard]] bool is_total(Base order) const { return order == Base::FenceOrder || total_coherence; }
};

/// `sdep` is left empty, for `solve/` to work out.
Relations relations_of(EventGraph& graph, bool total_coherence);

/// When a relation that is not chosen has a pair that it may have, given that both events run.
Term condition_of(EventGraph& graph, const Relations& relations, Base base, EventId from, EventId to);

/// The events with `tag`.
BitMatrix members_of(const EventGraph& graph, Tag tag);

}  // namespace fenceline::graph
