// The iteration after a skip starts from any values, so it stands for each one that was skipped. A copy of
// its terms on fresh variables describes one more of them.

#include "graph/skip_ahead.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace fenceline::graph {
namespace {

/// The reads whose values `root` passes on unchanged, through any selects. Empty if it computes anything from
/// them.
std::vector<EventId> copied_reads(const EventGraph& graph, Term root) {
  std::vector<EventId> reads;
  std::set<Term> found = {root};
  for (auto next = found.rbegin(); next != found.rend(); ++next) {
    const TermNode& node = graph.terms[*next];
    if (node.kind == TermNode::Kind::Variable &&
        graph.variables[node.variable()].kind == Variable::Kind::Read) {
      std::ranges::copy(graph.variables[node.variable()].events, std::back_inserter(reads));
    } else if (node.kind == TermNode::Kind::Select) {
      found.insert(graph.terms.operands(*next).begin() + 1, graph.terms.operands(*next).end());
    } else if (node.kind != TermNode::Kind::Constant) {
      return {};
    }
  }
  return reads;
}

/// Weakens a guard by dropping the conjuncts that depend on a read or a choice whose variable is
/// `first_variable` or later. They cost much and tell little.
Term without_reads(EventGraph& graph, Term guard, std::size_t first_variable) {
  std::vector<Term> kept(graph.terms.conjuncts(guard).begin(), graph.terms.conjuncts(guard).end());
  std::erase_if(kept, [&](Term part) {
    return std::ranges::any_of(graph.terms.variables_of({&part, 1}), [&](VariableId id) {
      return id >= first_variable && graph.variables[id].kind != Variable::Kind::Free;
    });
  });
  return graph.terms.all(std::move(kept));
}

/// Whether some skipped iteration makes `write` with the address and the value that `read` has. That
/// iteration gets fresh copies of the variables.
Term can_read_from(EventGraph& graph, const SkippedAccess& write, const SkippedAccess& read) {
  Terms& terms = graph.terms;
  std::array copy = {write.when, write.address, write.value};
  terms.rewrite(copy, [&](Term leaf) {
    if (terms[leaf].variable() < write.first_variable) return leaf;
    const Variable& own = graph.variables[terms[leaf].variable()];
    return graph.add_variable({.kind = Variable::Kind::Free, .thread = own.thread}, terms[leaf].range);
  });
  const Term value = terms.apply(Op::Cast, terms[read.value].range, copy[2]);
  return terms.all({copy[0], terms.equal(copy[1], read.address), terms.equal(value, read.value)});
}

}  // namespace

void skip_ahead(EventGraph& graph, ThreadId thread, const Iterations& iterations, Path& path) {
  if (path.guard == never) return;
  Terms& terms = graph.terms;
  graph.approximation.skips.push_back(
      {.fate = Fate::Bound, .thread = thread, .when = path.guard, .iterations = iterations});
  for (const auto& [id, type] : iterations.back().first->changed) {
    const Term old = path.registers[id];
    const Variable any{.kind = Variable::Kind::Free, .thread = thread, .events = copied_reads(graph, old)};
    const Sources from = path.sources.empty() ? Sources() : unite(path.sources[id], path.control, terms);
    const IntType range = terms[old].range;
    const bool fits = range == type || range == bool_type ||
                      (terms.is_constant(old) && wrap(terms[old].value, type) == terms[old].value);
    path.set(id, graph.add_variable(any, !any.events.empty() ? range : fits ? type : long_type), from);
  }
}

void note_skipped_writes(EventGraph& graph, const Flow& flow, const Loop& loop,
                         const IterationAfterSkip& iteration, std::vector<SkippedAccess>& writes) {
  Terms& terms = graph.terms;
  for (std::size_t id = iteration.first_event; id < graph.events.size(); ++id) {
    const Event& event = graph.events[id];
    if (!event.is_write()) continue;
    // A path that stays in an inner loop stops at that loop's bound, and never goes round the outer loop in
    // the graph. So writes in an inner loop count whether or not the iteration goes round.
    const bool is_inner = std::ranges::any_of(flow.loops, [&](const Loop& other) {
      return other.header > loop.header && other.contains(event.instruction);
    });
    const Term changes = terms.negation(event.writes_back);
    if (terms.all({is_inner ? always : iteration.goes_round, event.guard, changes}) == never) continue;
    graph.approximation.written_when_skipped.insert(event.cells.begin(), event.cells.end());
    const Term when = terms.both(without_reads(graph, event.guard, iteration.first_variable), changes);
    writes.push_back({when, event.address, event.value, event.cells, iteration.first_variable});
  }
}

void match_skipped_writes(EventGraph& graph, const std::vector<SkippedAccess>& reads,
                          const std::vector<SkippedAccess>& writes, const Deadline& deadline) {
  // With more pairs of a read and a write, the copies cost more than they save. The reads may then see any
  // value.
  constexpr std::size_t most_pairs = 400;
  if (reads.size() * writes.size() > most_pairs) return;
  for (const SkippedAccess& read : reads) {
    deadline.poll();
    std::vector<Term> ways;
    for (const SkippedAccess& write : writes) {
      if (overlap(read.cells, write.cells)) ways.push_back(can_read_from(graph, write, read));
    }
    graph.assumptions.push_back(graph.terms.implication(read.when, graph.terms.any(std::move(ways))));
  }
}

}  // namespace fenceline::graph
