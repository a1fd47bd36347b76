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

}  // namespace

Sources only_if(Sources sources, Term condition, Terms& terms) {
  for (auto& [read, when] : sources) when = terms.both(when, condition);
  return sources;
}

Sources unite(const Sources& first, const Sources& second, Terms& terms) {
  return merge(first, second, [&](EventId, Term a, Term b) { return terms.either(a, b); });
}

Sources Path::sources_of(const Expr& expression, Terms& terms) const {
  return of_operands(sources, expression, terms);
}

Sources Path::picks_of(const Expr& expression, Terms& terms) const {
  return of_operands(picks, expression, terms);
}

Sources Path::deciders_of(const Expr& expression, Terms& terms) const {
  Sources result = sources_of(expression, terms);
  return picks.empty() ? result : unite(result, picks_of(expression, terms), terms);
}

void Path::set(RegisterId id, Term value, Sources from, Sources picked_by) {
  registers[id] = value;
  if (!sources.empty()) sources[id] = std::move(from);
  if (!picked_by.empty()) picks.resize(sources.size());
  if (!picks.empty()) picks[id] = std::move(picked_by);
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
