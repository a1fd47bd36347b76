#pragma once

#include <deque>

#include "cat/model.hpp"
#include "graph/relations.hpp"
#include "support/deadline.hpp"

namespace fenceline::solve {

/// A bit for each thing that a relation's value can depend on.
using Inputs = std::uint8_t;
/// One bit for each relation that a search chooses: `rf`, `co` and the fence order.
inline constexpr Inputs chosen_inputs = (1U << chosen_base_count) - 1;
/// One bit for all that the values decide: which events run, and the other base relations.
inline constexpr Inputs given_input = 1U << chosen_base_count;
/// The bit for the upper side of a partial execution, which says what is known not to hold. The right side of
/// a difference depends on it.
inline constexpr Inputs absence_input = given_input << 1U;
inline constexpr Inputs all_inputs = (absence_input << 1U) - 1;
constexpr Inputs input_of(Base base) {
  return is_chosen(base) ? 1U << static_cast<unsigned>(base) : given_input;
}

/// For each relation of a model, the pairs that it may have in some execution of a graph, and those that it
/// has whenever both events run. Each is worked out when it is first asked for.
class Bounds {
 public:
  enum class Nature : std::uint8_t {
    /// The relation never has a pair.
    Empty,
    /// The two bounds are equal.
    Fixed,
    Varying,
  };

  Bounds(const cat::Model& model, const graph::EventGraph& graph, const graph::Relations& relations,
         const Deadline& deadline);
  Bounds(const Bounds&) = delete;
  Bounds& operator=(const Bounds&) = delete;

  [[nodiscard]] const cat::Model& model() const { return model_; }
  [[nodiscard]] const graph::Relations& relations() const { return relations_; }
  [[nodiscard]] const Deadline& deadline() const { return deadline_; }
  /// The relation with no pairs.
  [[nodiscard]] const BitMatrix& nothing() const { return nothing_; }

  // These throw `TooLarge` and `Interrupted`.
  Nature nature(cat::NodeId id) { return entry(id).nature; }
  Inputs inputs(cat::NodeId id) { return entry(id).inputs; }
  const BitMatrix& may(cat::NodeId id) { return entry(id).may_pairs(nothing_); }
  const BitMatrix& must(cat::NodeId id) { return entry(id).must_pairs(nothing_); }

  /// To be called when the base relations have been narrowed.
  void refresh();

 private:
  struct Entry {
    Nature nature = Nature::Empty;
    Inputs inputs = 0;
    /// `may` is unused if the nature is `Empty`, and `must` is used only if it is `Varying`.
    BitMatrix may;
    BitMatrix must;
    /// What it has added to `bytes_`.
    std::size_t bytes = 0;

    [[nodiscard]] const BitMatrix& may_pairs(const BitMatrix& none) const {
      return nature == Nature::Empty ? none : may;
    }
    [[nodiscard]] const BitMatrix& must_pairs(const BitMatrix& none) const {
      return nature == Nature::Varying ? must : may_pairs(none);
    }
  };

  const Entry& entry(cat::NodeId id) {
    if (entries_[id] == nullptr) work_out(id);
    return *entries_[id];
  }
  void work_out(cat::NodeId id);
  void work_out_group(cat::NodeId begin, cat::NodeId end);
  /// The entry that an operator shares because one of its operands is empty, or null.
  const Entry* shared_entry(const cat::Node& node);
  const Entry* store(Entry entry);
  Entry of_leaf(const cat::Node& node);
  Entry of_operator(const cat::Node& node);
  /// The must-pairs of an operator that goes through other events, which may not run. Only those middle
  /// events count that run whenever an end of the pair does.
  [[nodiscard]] BitMatrix must_through_middle(const cat::Node& node, const BitMatrix& left,
                                              const BitMatrix& right) const;
  /// Sets the nature of an entry from its bounds. A `must` of size 0 means that it equals `may`.
  [[nodiscard]] Entry classified(Inputs inputs, const BitMatrix& may, const BitMatrix& must) const;
  void count_bytes(Entry& entry);

  const cat::Model& model_;
  const graph::EventGraph& graph_;
  const graph::Relations& relations_;
  const Deadline& deadline_;
  BitMatrix nothing_;
  Entry empty_;
  std::deque<Entry> stored_;
  /// For each node, `empty_` or one of `stored_`; or null if it has not been worked out.
  std::vector<const Entry*> entries_;
  /// Bounds are worked out here. Most turn out to be empty or equal, and then need no storage of their own.
  BitMatrix may_;
  BitMatrix must_;
  std::size_t bytes_ = 0;
  int depth_ = 0;
};

}  // namespace fenceline::solve
