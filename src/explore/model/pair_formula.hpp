#pragma once

#include "explore/model/paths.hpp"

namespace fenceline::explore {

/// A relation as a Boolean formula about one pair of events. Its atoms are the things that a `Selection`
/// looks at. Any other part of the relation may be true or false, so the formula has a lower and an upper
/// bound.
class PairFormula {
 public:
  enum class Use : std::uint8_t {
    /// It is evaluated on graphs in which some reads lack their source.
    Axiom,
    Flag,
  };

  PairFormula(const Paths& paths, cat::NodeId relation, Use use);

  /// Whether the two bounds are the same.
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  [[nodiscard]] bool has_columns() const { return !columns_.empty(); }

  /// The pairs of the lower bound that lead to an event from one in its columns.
  [[nodiscard]] Selection causal_pairs() const;
  [[nodiscard]] bool has_only_causal_pairs() const;
  /// The pairs of the lower bound, or those outside it, that lead from an event to another.
  [[nodiscard]] Selection pairs_from(bool is_negated) const;
  /// The pairs of the upper bound between an event and an older one, in either direction.
  [[nodiscard]] Selection possible_pairs() const;

 private:
  struct Term {
    enum class Kind : std::uint8_t { Unknown, Ends, SameCell, SameThread, Itself, InColumn, And, Or, AndNot };
    Kind kind = Kind::Unknown;
    /// The labels that the pair's ends must have. An `InColumn` has in `from` those at which it stays.
    Labels from = 0;
    Labels to = 0;
    std::size_t column = 0;
    /// The pair is turned round before it is tested.
    bool is_inverse = false;
    /// The relation may have pairs beyond those that the term says.
    bool has_more = false;
  };

  /// A pair, of which only the label of the older event is left open.
  struct Pair {
    std::size_t label = 0;
    /// One of those of `Selection`, or `Selection::kinds` for an event with itself.
    unsigned kind = 0;
    /// A bit for each column of the newer event that has the older one.
    unsigned columns = 0;
    bool starts_at_newer = false;
  };

  /// The labels of the older event that make the formula true.
  struct Bounds {
    Labels lower = 0;
    Labels upper = 0;
  };

  void add(cat::NodeId id, bool is_inverse, bool is_negated);
  void add_atom(cat::NodeId id, bool is_inverse, bool is_negated);
  [[nodiscard]] Labels value_of(const Term& atom, const Pair& pair) const;
  [[nodiscard]] Bounds evaluate(const Pair& pair) const;
  template <typename Others>
  Selection select(const Others& others) const;

  const Paths& paths_;
  Use use_;
  Labels all_;
  Labels accesses_;
  /// Operands come before their operator.
  std::vector<Term> terms_;
  std::vector<PathId> columns_;
  std::size_t visited_ = 0;
  bool is_exact_ = true;
  mutable std::vector<Bounds> values_;
};

}  // namespace fenceline::explore
