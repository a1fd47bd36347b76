#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "program/expression.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

using Term = Id<struct TermTag>;
using VariableId = Id<struct VariableTag>;
using EventId = Id<struct EventTag>;

inline constexpr Term never{0};
inline constexpr Term always{1};

struct TermNode {
  enum class Kind : std::uint8_t {
    Constant,
    Variable,
    /// `op` on one or two operands.
    Apply,
    Not,
    /// Sorted operands, none of them an `And`.
    And,
    Select,
    /// Whether the operand is the address of a cell.
    IsCell,
    /// Whether a relation of the model holds between two events. Only goals have these.
    Related,
  };

  Kind kind = Kind::Constant;
  Op op = Op::Constant;
  IntType type = long_type;
  /// A type that has every value of the term.
  IntType range = long_type;
  /// The constant, the variable, or the relation with its events.
  Value value = 0;
  std::uint32_t first_operand = 0;
  std::uint32_t operand_count = 0;

  [[nodiscard]] VariableId variable() const { return VariableId(value); }
  [[nodiscard]] std::size_t relation() const { return value >> 40; }
  [[nodiscard]] EventId from() const { return EventId((value >> 20) & 0xFFFFF); }
  [[nodiscard]] EventId to() const { return EventId(value & 0xFFFFF); }
};

/// The guards, addresses and values of a graph, and the goals that are asked about it. Equal terms are one
/// term, and constants are folded as terms are built. An operand has a lower id than its operator.
class Terms {
 public:
  Terms();

  /// From now on, work on terms counts against `deadline`, and so may throw `Interrupted`.
  void watch(const Deadline& deadline) { deadline_ = &deadline; }
  void spend(Work work) const {
    if (deadline_ != nullptr) deadline_->spend(work);
  }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const TermNode& operator[](Term term) const { return nodes_[term]; }
  /// Valid until the next term is built.
  [[nodiscard]] std::span<const Term> operands(Term term) const {
    return std::span(operands_).subspan(nodes_[term].first_operand, nodes_[term].operand_count);
  }
  [[nodiscard]] bool is_constant(Term term) const { return nodes_[term].kind == TermNode::Kind::Constant; }
  /// Whether the term's value is always 0 or 1.
  [[nodiscard]] bool is_boolean(Term term) const { return nodes_[term].range == bool_type; }

  Term constant(Value value);
  Term variable(VariableId id, IntType type);
  Term apply(Op op, IntType type, Term left, Term right = never);
  Term equal(Term left, Term right);
  Term select(Term condition, Term chosen, Term otherwise);
  Term is_cell(Term address);
  Term related(std::size_t relation, EventId from, EventId to);
  /// Whether `term` is not 0.
  Term truth(Term term);
  Term of(const Expr& expression, std::span<const Term> registers);

  // The functions in this group take Boolean terms.
  Term negation(Term term);
  Term all(std::vector<Term> terms);
  Term any(std::vector<Term> terms);
  Term both(Term first, Term second);
  Term either(Term first, Term second);
  Term implication(Term premise, Term conclusion) { return negation(both(premise, negation(conclusion))); }
  /// Simplifies `term` for a place where `known` is true, by dropping the conjuncts that the two share.
  Term given(Term term, Term known);

  /// Syntactic tests: false may mean "cannot tell".
  [[nodiscard]] bool implies(Term premise, Term conclusion) const;
  [[nodiscard]] bool excludes(Term first, Term second) const;
  /// The operands of an `And`; nothing for `always`; otherwise the term itself, to which the result points.
  [[nodiscard]] std::span<const Term> conjuncts(const Term& term) const;

  /// The "cone" of some terms: the roots and all their subterms. It is sorted by id, so operands come first.
  [[nodiscard]] std::vector<Term> cone(std::span<const Term> roots) const;
  [[nodiscard]] std::vector<VariableId> variables_of(std::span<const Term> roots) const;
  /// Replaces each of `roots` by a copy in which each variable and `Related` term `t` has become `leaf(t)`.
  void rewrite(std::span<Term> roots, const std::function<Term(Term)>& leaf);

 private:
  Term intern(TermNode node, std::span<const Term> operands);
  [[nodiscard]] std::size_t slot(const TermNode& node, std::span<const Term> operands) const;
  [[nodiscard]] bool refuted(Term term, std::span<const Term> facts) const;
  /// One round of simplifying sorted conjuncts by each other. Returns whether any changed.
  bool absorb(std::vector<Term>& terms);
  /// The conjunction of some conjuncts of one term, which must be in order. It is cheaper than `all`, since
  /// they cannot simplify each other.
  Term part_of_conjunction(std::span<const Term> parts);
  Term rebuild(Term term, std::vector<Term> operands);

  std::vector<TermNode> nodes_;
  std::vector<Term> operands_;
  /// A hash table of the nodes, with open addressing. A slot holds an id plus 1, or 0 if it is empty.
  std::vector<std::uint32_t> table_;
  mutable std::vector<bool> marked_;
  const Deadline* deadline_ = nullptr;
};

}  // namespace fenceline::graph
