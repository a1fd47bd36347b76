#include "graph/path.hpp"

namespace fenceline::graph {
namespace {

/// Merges two sorted lists. `combine` gets a read and its condition in each, which is `never` where it is
/// absent.
template <typename Combine>
Sources merge(const Sources& first, const Sources& second, const Combine& combine) {
  Sources result;
  for (auto a = first.begin(), b = second.begin(); a != first.end() || b != second.end();) {
    const EventId read = b == second.end() || (a != first.end() && a->first < b->first) ? a->first : b->first;
    const Term in_first = a != first.end() && a->first == read ? (a++)->second : never;
    const Term in_second = b != second.end() && b->first == read ? (b++)->second : never;
    result.emplace_back(read, combine(read, in_first, in_second));
  }
  return result;
}

Sources of_operands(const std::vector<Sources>& of_register, const Expr& expression, Terms& terms) {
  Sources result;
  if (!of_register.empty())
    expression.for_each_register([&](RegisterId id) { result = unite(result, of_register[id], terms); });
  return result;
}

/// What `of_arm` gives for each arm of a select, in the executions that take that arm.
template <typename OfArm>
Sources of_taken_arm(const Path& path, const Expr& select, Terms& terms, const OfArm& of_arm) {
  Sources first = of_arm(select.operands[1]);
  Sources second = of_arm(select.operands[2]);
  if (first.empty() && second.empty()) return {};
  const Term takes_first = terms.truth(terms.of(select.operands[0], path.registers));
  first = only_if(std::move(first), takes_first, terms);
  second = only_if(std::move(second), terms.negation(takes_first), terms);
  return unite(first, second, terms);
}

/// The reads that a value is computed from, those that only pick it, or both.
enum class Wanted : std::uint8_t { Computed, Picks, Both };

/// The sources of an expression of C, once that is compiled for a CPU.
Sources of_compiled(const Path& path, const Expr& expression, Wanted wanted, Terms& terms) {
  const Op op = expression.op;
  if (op == Op::Register)
    return unite(wanted == Wanted::Picks ? Sources() : of_operands(path.sources, expression, terms),
                 wanted == Wanted::Computed ? Sources() : of_operands(path.picks, expression, terms), terms);
  const auto of_value = [&](const Expr& operand) { return of_compiled(path, operand, wanted, terms); };
  // All that a condition depends on only picks the result.
  const auto of_condition = [&](const Expr& operand) {
    return wanted == Wanted::Computed ? Sources() : of_compiled(path, operand, Wanted::Both, terms);
  };
  if (op == Op::Select) {
    const Sources picks = of_condition(expression.operands[0]);
    return unite(picks, of_taken_arm(path, expression, terms, of_value), terms);
  }
  const bool compares = path.selects == Path::Selects::Pick && (op == Op::Not || op >= Op::Equal);
  Sources all;
  for (const Expr& operand : expression.operands)
    all = unite(all, compares ? of_condition(operand) : of_value(operand), terms);
  return all;
}

}  // namespace

Sources only_if(Sources sources, Term condition, Terms& terms) {
  for (auto& [read, when] : sources) when = terms.both(when, condition);
  return sources;
}

Sources unite(const Sources& first, const Sources& second, Terms& terms) {
  return merge(first, second, [&](EventId, Term a, Term b) { return terms.either(a, b); });
}

Sources Path::sources_of(const Expr& expression, Terms& terms) const {
  return selects == Selects::Compute ? of_operands(sources, expression, terms)
                                     : of_compiled(*this, expression, Wanted::Computed, terms);
}

Sources Path::picks_of(const Expr& expression, Terms& terms) const {
  return selects == Selects::Pick ? of_compiled(*this, expression, Wanted::Picks, terms)
                                  : of_operands(picks, expression, terms);
}

Sources Path::deciders_of(const Expr& expression, Terms& terms) const {
  if (selects != Selects::Compute) return of_compiled(*this, expression, Wanted::Both, terms);
  Sources result = sources_of(expression, terms);
  return picks.empty() ? result : unite(result, picks_of(expression, terms), terms);
}

void Path::branch_within(const Expr& expression, std::optional<RegisterId> unread, Terms& terms) {
  for (const Expr& operand : expression.operands) branch_within(operand, unread, terms);
  bool counts = expression.op == Op::Select;
  if (counts)
    expression.operands[0].for_each_register([&](RegisterId id) { counts = counts && id != unread; });
  if (counts) control = unite(control, deciders_of(expression.operands[0], terms), terms);
}

void Path::set(RegisterId id, Term value, Sources from, Sources picked_by) {
  registers[id] = value;
  if (!sources.empty()) sources[id] = std::move(from);
  if (!picked_by.empty()) picks.resize(sources.size());
  if (!picks.empty()) picks[id] = std::move(picked_by);
}

void Path::assign(const Assign& assign, Terms& terms) {
  const Expr& expression = assign.value;
  const Term value = terms.of(expression, registers);
  if (assign.dependence == Assign::Dependence::None) return set(assign.target, value);
  const auto computed_from = [&](const Expr& part) { return sources_of(part, terms); };
  const auto picked_by = [&](const Expr& part) { return picks_of(part, terms); };
  const bool is_picked = assign.dependence == Assign::Dependence::Picked && expression.op == Op::Select;
  Sources from =
      is_picked ? of_taken_arm(*this, expression, terms, computed_from) : computed_from(expression);
  Sources by = is_picked ? of_taken_arm(*this, expression, terms, picked_by) : picked_by(expression);
  if (is_picked) by = unite(by, deciders_of(expression.operands[0], terms), terms);
  set(assign.target, value, std::move(from), std::move(by));
}

void Path::join(Path other, EventGraph& graph) {
  if (other.guard == never) return;
  if (guard == never) {
    *this = std::move(other);
    return;
  }
  Terms& terms = graph.terms;
  const Term joined = terms.either(guard, other.guard);
  const Term this_way = terms.given(guard, joined);
  for (std::size_t id = 0; id < registers.size(); ++id) {
    registers[id] = terms.select(this_way, registers[id], other.registers[id]);
  }
  // A dependency exists only if its read runs. So if the read cannot run on one of the two paths, the
  // condition from the other path can be kept as it is.
  const auto combine = [&](EventId read, Term mine, Term theirs) {
    if (mine == theirs || terms.excludes(graph.events[read].guard, other.guard)) return mine;
    return terms.excludes(graph.events[read].guard, guard) ? theirs : terms.select(this_way, mine, theirs);
  };
  for (std::size_t id = 0; id < sources.size(); ++id) {
    if (sources[id] != other.sources[id]) sources[id] = merge(sources[id], other.sources[id], combine);
  }
  picks.resize(std::max(picks.size(), other.picks.size()));
  other.picks.resize(picks.size());
  for (std::size_t id = 0; id < picks.size(); ++id) picks[id] = merge(picks[id], other.picks[id], combine);
  control = merge(control, other.control, combine);
  guard = joined;
}

}  // namespace fenceline::graph
