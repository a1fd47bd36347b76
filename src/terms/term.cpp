#include "terms/term.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

namespace fenceline::graph {
namespace {

using Kind = TermNode::Kind;

bool fits(IntType inner, IntType outer) {
  return inner == outer || outer.bits == 64 ||
         (inner.bits < outer.bits && (outer.is_signed || !inner.is_signed));
}

bool contains(std::span<const Term> sorted, Term term) {
  return std::binary_search(sorted.begin(), sorted.end(), term);
}

bool includes(std::span<const Term> sorted, std::span<const Term> part) {
  // The last of a guard's conjuncts is its own, and the likeliest to be missing.
  if (part.size() > sorted.size() || (!part.empty() && !contains(sorted, part.back()))) return false;
  return part.size() <= 1 || std::includes(sorted.begin(), sorted.end(), part.begin(), part.end());
}

/// Whether `term` is `x & mask`, or an unsigned `x % size`, that stays under `limit`: the index of a ring
/// buffer.
bool is_masked_below(const Terms& terms, Term term, Value limit) {
  const TermNode& node = terms[term];
  const bool wraps = node.op == Op::Remainder && !node.type.is_signed;
  if ((node.op != Op::BitAnd && !wraps) || !terms.is_constant(terms.operands(term)[1])) return false;
  const Value operand = terms[terms.operands(term)[1]].value;
  return operand > 0 && (wraps ? operand <= limit : operand < limit);
}

/// The laws that need no more than to see which operands are 0, 1 or equal.
std::optional<Term> identity(Op op, Term left, Term right) {
  const bool zero_is_neutral = op == Op::Add || op == Op::BitOr || op == Op::BitXor;
  if (right == never &&
      (zero_is_neutral || op == Op::Subtract || op == Op::ShiftLeft || op == Op::ShiftRight))
    return left;
  if (right == never && (op == Op::Multiply || op == Op::BitAnd)) return never;
  if (right == always && (op == Op::Multiply || op == Op::Divide)) return left;
  if (left == right && (op == Op::Subtract || op == Op::BitXor || op == Op::Less)) return never;
  if (left == right && (op == Op::BitAnd || op == Op::BitOr)) return left;
  return std::nullopt;
}

}  // namespace

Terms::Terms() : table_(64) {
  for (const Value value : {0, 1}) intern({.range = bool_type, .value = value}, {});
}

std::size_t Terms::slot(const TermNode& node, std::span<const Term> operands) const {
  constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;
  std::uint64_t hash = (static_cast<std::uint64_t>(node.value) * 32 + static_cast<unsigned>(node.op)) * 8 +
                       static_cast<unsigned>(node.kind);
  for (const Term operand : operands) hash = (hash ^ hash >> 29) * mixer + operand;
  for (std::size_t at = ((hash ^ hash >> 32) * mixer) >> 32;; ++at) {
    at &= table_.size() - 1;
    if (table_[at] == 0) return at;
    const Term other(table_[at] - 1);
    const TermNode& known = nodes_[other];
    if (known.kind == node.kind && known.value == node.value && known.op == node.op &&
        known.type == node.type && std::ranges::equal(this->operands(other), operands)) {
      return at;
    }
  }
}

Term Terms::intern(TermNode node, std::span<const Term> operands) {
  spend(30 + 2 * operands.size());
  if (nodes_.size() * 2 > table_.size()) {
    table_.assign(table_.size() * 4, 0);
    for (std::size_t id = 0; id < nodes_.size(); ++id)
      table_[slot(nodes_[id], this->operands(Term(id)))] = id + 1;
  }
  std::uint32_t& entry = table_[slot(node, operands)];
  if (entry == 0) {
    node.first_operand = operands_.size();
    node.operand_count = operands.size();
    operands_.insert(operands_.end(), operands.begin(), operands.end());
    nodes_.push_back(node);
    entry = nodes_.size();
  }
  return Term(entry - 1);
}

Term Terms::constant(Value value) {
  return intern({.range = wrap(value, int_type) == value ? int_type : long_type, .value = value}, {});
}

Term Terms::variable(VariableId id, IntType type) {
  return intern({.kind = Kind::Variable, .range = type, .value = static_cast<Value>(id)}, {});
}

Term Terms::is_cell(Term address) {
  return intern({.kind = Kind::IsCell, .range = bool_type}, std::array{address});
}

Term Terms::related(std::size_t relation, EventId from, EventId to) {
  return intern({.kind = Kind::Related,
                 .range = bool_type,
                 .value = static_cast<Value>(relation << 40 | from << 20 | to)},
                {});
}

Term Terms::apply(Op op, IntType type, Term left, Term right) {
  if (is_constant(left) && is_constant(right)) {
    return constant(fenceline::apply(op, type, nodes_[left].value, nodes_[right].value));
  }
  if (op == Op::Not) return negation(truth(left));
  if (op == Op::Equal) return equal(left, right);
  if (op == Op::Less && is_constant(right) && is_masked_below(*this, left, nodes_[right].value))
    return always;
  if (op == Op::Cast && fits(nodes_[left].range, type)) return left;
  if (op == Op::Cast || op == Op::CountOnes) return intern({Kind::Apply, op, type, type}, std::array{left});
  const bool commutes =
      op == Op::Add || op == Op::Multiply || op == Op::BitAnd || op == Op::BitOr || op == Op::BitXor;
  if (commutes && (is_constant(left) || (!is_constant(right) && right < left))) std::swap(left, right);
  if (const auto simpler = identity(op, left, right)) return apply(Op::Cast, type, *simpler);
  if (is_boolean(left) && is_boolean(right) && (op == Op::BitAnd || op == Op::BitOr)) {
    return op == Op::BitAnd ? both(left, right) : either(left, right);
  }
  return intern({Kind::Apply, op, type, op == Op::Less ? bool_type : type}, std::array{left, right});
}

Term Terms::equal(Term left, Term right) {
  if (left == right) return always;
  if (is_constant(left) || (!is_constant(right) && right < left)) std::swap(left, right);
  if (is_constant(left)) return never;
  if (is_boolean(left) && is_boolean(right)) return select(right, left, negation(left));
  if (is_constant(right) && wrap(nodes_[right].value, nodes_[left].range) != nodes_[right].value)
    return never;
  for (const auto& [choice, other] : {std::pair(left, right), std::pair(right, left)}) {
    if (nodes_[choice].kind != Kind::Select) continue;
    const std::array parts = {operands(choice)[0], operands(choice)[1], operands(choice)[2]};
    const auto decided = [&, other = other](Term arm) {
      return arm == other || (is_constant(arm) && is_constant(other));
    };
    const auto is_flat = [&](Term arm) { return nodes_[arm].kind != Kind::Select; };
    if ((decided(parts[1]) && is_flat(parts[2])) || (decided(parts[2]) && is_flat(parts[1]))) {
      const Term chosen = equal(parts[1], other);
      return select(parts[0], chosen, equal(parts[2], other));
    }
  }
  return intern({Kind::Apply, Op::Equal, long_type, bool_type}, std::array{left, right});
}

Term Terms::select(Term condition, Term chosen, Term otherwise) {
  if (condition == always || chosen == otherwise) return chosen;
  if (condition == never) return otherwise;
  if (nodes_[condition].kind == Kind::Not) return select(operands(condition)[0], otherwise, chosen);
  if (is_boolean(chosen) && is_boolean(otherwise)) {
    const Term first = both(condition, chosen);
    return either(first, both(negation(condition), otherwise));
  }
  const IntType first = nodes_[chosen].range;
  const IntType second = nodes_[otherwise].range;
  const IntType range = fits(first, second) ? second : fits(second, first) ? first : long_type;
  return intern({.kind = Kind::Select, .range = range}, std::array{condition, chosen, otherwise});
}

Term Terms::truth(Term term) { return is_boolean(term) ? term : negation(equal(term, never)); }

Term Terms::negation(Term term) {
  if (is_constant(term)) return term == never ? always : never;
  if (nodes_[term].kind == Kind::Not) return operands(term)[0];
  return intern({.kind = Kind::Not, .range = bool_type}, std::array{term});
}

std::span<const Term> Terms::conjuncts(const Term& term) const {
  if (nodes_[term].kind == Kind::And) return operands(term);
  return {&term, term == always ? 0U : 1U};
}

bool Terms::refuted(Term term, std::span<const Term> facts) const {
  spend(20);
  if (nodes_[term].kind == Kind::Not) return includes(facts, conjuncts(operands(term)[0]));
  const std::uint32_t opposite = table_[slot({.kind = Kind::Not}, std::array{term})];
  return opposite != 0 && contains(facts, Term(opposite - 1));
}

// Each simplified conjunct is used at once to simplify the later ones, so a chain of guards takes one round.
bool Terms::absorb(std::vector<Term>& terms) {
  // A long guard is mostly negations. The negation of a term that is no conjunction clashes only with that
  // term itself, so it can be skipped if the term's id is below that of every positive conjunct.
  const auto is_positive = [&](Term term) { return nodes_[term].kind != Kind::Not; };
  const auto first_positive = std::ranges::find_if(terms, is_positive);
  const std::size_t lowest = first_positive == terms.end() ? SIZE_MAX : std::size_t{*first_positive};
  bool changed = false;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Term term = terms[i];
    if (nodes_[term].kind != Kind::Not) continue;
    const Term inner = operands(term)[0];
    if (!changed && inner < lowest && nodes_[inner].kind != Kind::And) continue;
    const std::span<const Term> parts = conjuncts(inner);
    Term simpler = always;
    if (parts.size() == 1 || std::ranges::none_of(parts, [&](Term part) { return refuted(part, terms); })) {
      if (std::ranges::none_of(parts, [&](Term part) { return contains(terms, part); })) continue;
      std::vector<Term> open;
      std::ranges::set_difference(parts, terms, std::back_inserter(open), std::less<std::size_t>());
      simpler = negation(all(std::move(open)));
    }
    changed = true;
    terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(i));
    for (const Term part : conjuncts(simpler)) {
      if (!contains(terms, part)) terms.insert(std::lower_bound(terms.begin(), terms.end(), part), part);
    }
    if (simpler == never) break;
    i = std::upper_bound(terms.begin(), terms.end(), term) - terms.begin() - 1;
  }
  return changed;
}

Term Terms::all(std::vector<Term> terms) {
  do {
    for (std::size_t i = 0, count = terms.size(); i < count; ++i) {
      if (terms[i] == never) return never;
      if (nodes_[terms[i]].kind != Kind::And) continue;
      const std::span<const Term> parts = operands(std::exchange(terms[i], always));
      terms.insert(terms.end(), parts.begin(), parts.end());
    }
    spend(10 * terms.size());
    std::erase(terms, always);
    if (!std::is_sorted(terms.begin(), terms.end())) std::sort(terms.begin(), terms.end());
    terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
    if (terms.size() <= 1) return terms.empty() ? always : terms[0];
  } while (absorb(terms));
  return intern({.kind = Kind::And, .range = bool_type}, terms);
}

Term Terms::any(std::vector<Term> terms) {
  std::erase(terms, never);
  if (terms.size() <= 1) return terms.empty() ? never : terms[0];
  // Taking out what all have in common gives the guard after a join its form from before the branch.
  std::vector<Term> common(conjuncts(terms[0]).begin(), conjuncts(terms[0]).end());
  for (const Term term : std::span(terms).subspan(1)) {
    std::vector<Term> kept;
    std::ranges::set_intersection(common, conjuncts(term), std::back_inserter(kept),
                                  std::less<std::size_t>());
    common = std::move(kept);
  }
  const Term shared = part_of_conjunction(common);
  for (Term& term : terms) term = negation(given(term, shared));
  return both(shared, negation(all(std::move(terms))));
}

Term Terms::both(Term first, Term second) {
  if (first == always || second == never || first == second) return second;
  if (second == always || first == never) return first;
  std::vector<Term> parts(conjuncts(first).size() + conjuncts(second).size());
  std::ranges::merge(conjuncts(first), conjuncts(second), parts.begin(), std::less<std::size_t>());
  return all(std::move(parts));
}

Term Terms::either(Term first, Term second) {
  if (first == never || second == always || first == second) return second;
  return second == never || first == always ? first : any({first, second});
}

Term Terms::given(Term term, Term known) {
  if (known == always) return term;
  std::vector<Term> rest;
  std::ranges::set_difference(conjuncts(term), conjuncts(known), std::back_inserter(rest),
                              std::less<std::size_t>());
  return part_of_conjunction(rest);
}

Term Terms::part_of_conjunction(std::span<const Term> parts) {
  if (parts.size() <= 1) return parts.empty() ? always : parts[0];
  return intern({.kind = Kind::And, .range = bool_type}, parts);
}

bool Terms::implies(Term premise, Term conclusion) const {
  const std::span<const Term> facts = conjuncts(premise);
  spend(10 + facts.size());
  if (includes(facts, conjuncts(conclusion))) return true;
  return std::ranges::all_of(conjuncts(conclusion), [&](Term wanted) {
    return contains(facts, wanted) || (nodes_[wanted].kind == Kind::Not &&
                                       std::ranges::any_of(conjuncts(operands(wanted)[0]),
                                                           [&](Term part) { return refuted(part, facts); }));
  });
}

bool Terms::excludes(Term first, Term second) const {
  const auto contradicts = [&](const Term& claims, const Term& facts) {
    return std::ranges::any_of(conjuncts(claims), [&](Term claim) {
      return nodes_[claim].kind == Kind::Not && refuted(claim, conjuncts(facts));
    });
  };
  return first == never || second == never || contradicts(first, second) || contradicts(second, first);
}

Term Terms::of(const Expr& expression, std::span<const Term> registers) {
  const auto operand = [&](std::size_t i) { return of(expression.operands[i], registers); };
  switch (expression.op) {
    case Op::Constant:
      return constant(expression.value);
    case Op::Register:
      return registers[expression.value];
    case Op::All:
    case Op::Any: {
      std::vector<Term> parts;
      for (const Expr& part : expression.operands) parts.push_back(truth(of(part, registers)));
      return expression.op == Op::All ? all(std::move(parts)) : any(std::move(parts));
    }
    case Op::Select: {
      const std::array parts = {truth(operand(0)), operand(1), operand(2)};
      return select(parts[0], parts[1], parts[2]);
    }
    default: {
      const Term left = operand(0);
      return apply(expression.op, expression.type, left, expression.operands.size() > 1 ? operand(1) : never);
    }
  }
}

std::vector<Term> Terms::cone(std::span<const Term> roots) const {
  marked_.resize(nodes_.size());
  std::vector<Term> found;
  const auto visit = [&](Term term) {
    if (marked_[term]) return;
    marked_[term] = true;
    found.push_back(term);
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size();) std::ranges::for_each(operands(found[next++]), visit);
  for (const Term term : found) marked_[term] = false;
  spend(30 * found.size());
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<VariableId> Terms::variables_of(std::span<const Term> roots) const {
  std::vector<VariableId> variables;
  for (const Term term : cone(roots)) {
    if (nodes_[term].kind == Kind::Variable) variables.push_back(nodes_[term].variable());
  }
  return variables;
}

Term Terms::rebuild(Term term, std::vector<Term> operands) {
  const TermNode node = nodes_[term];
  switch (node.kind) {
    case Kind::Not:
      return negation(operands[0]);
    case Kind::And:
      return all(std::move(operands));
    case Kind::Select:
      return select(operands[0], operands[1], operands[2]);
    case Kind::IsCell:
      return is_cell(operands[0]);
    default:
      return apply(node.op, node.type, operands[0], operands.size() > 1 ? operands[1] : never);
  }
}

void Terms::rewrite(std::span<Term> roots, const std::function<Term(Term)>& leaf) {
  std::unordered_map<std::size_t, Term> changed;
  const auto updated = [&](Term term) {
    const auto found = changed.find(term);
    return found == changed.end() ? term : found->second;
  };
  for (const Term term : cone(roots)) {
    Term result = term;
    if (nodes_[term].kind == Kind::Variable || nodes_[term].kind == Kind::Related) {
      result = leaf(term);
    } else if (std::ranges::any_of(operands(term), [&](Term operand) { return changed.contains(operand); })) {
      std::vector<Term> parts;
      std::ranges::transform(operands(term), std::back_inserter(parts), updated);
      result = rebuild(term, std::move(parts));
    }
    if (result != term) changed.emplace(term, result);
  }
  std::ranges::transform(roots, roots.begin(), updated);
}

}  // namespace fenceline::graph
