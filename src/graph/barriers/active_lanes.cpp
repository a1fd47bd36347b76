// `__activemask()` gives the lanes that run the call together, so each lane in the mask makes that call and
// gets that mask. They need not be in one iteration of a loop: a warp can bring any lanes at one instruction
// together.

#include <algorithm>
#include <map>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

/// For one call of `__activemask()` in the source, the steps at which each thread makes it.
using Queries = std::map<std::size_t, std::vector<std::size_t>>;

/// The condition that, if the mask of `query` names the thread `other`, that thread gets the same mask at one
/// of `others`, its steps at this call.
Term is_confirmed(EventGraph& graph, const Step& query, ThreadId other,
                  const std::vector<std::size_t>& others) {
  Terms& terms = graph.terms;
  std::vector<Term> ways;
  ways.reserve(others.size());
  for (const std::size_t at : others)
    ways.push_back(terms.both(graph.steps[at].guard, terms.equal(graph.steps[at].result, query.result)));
  const Term bit = terms.constant(graph.lowered->mask_bit(other));
  const Term is_named = terms.truth(terms.apply(Op::BitAnd, unsigned_type, query.result, bit));
  return terms.implication(terms.both(query.guard, is_named), terms.any(std::move(ways)));
}

}  // namespace

void agree_on_active_lanes(EventGraph& graph, const Deadline& deadline) {
  std::map<Span, Queries> calls;
  for (std::size_t at = 0; at < graph.steps.size(); ++at) {
    const Instruction& instruction = graph.instruction(graph.steps[at]);
    const auto* choose = std::get_if<Choose>(&instruction.operation);
    if (choose != nullptr && choose->kind == Choose::Kind::ActiveLanes)
      calls[instruction.origin.span][graph.steps[at].thread].push_back(at);
  }
  if (calls.empty()) return;
  const std::vector<bool> is_repeated = repeated_steps(graph);
  for (const auto& [span, queries] : calls) {
    for (const auto& [thread, steps] : queries) {
      for (const ThreadId other : graph.lowered->members(ThreadId(thread), Scope::Subgroup)) {
        deadline.poll();
        const auto found = queries.find(other);
        const std::vector<std::size_t> others =
            found == queries.end() ? std::vector<std::size_t>() : found->second;
        // The call that agrees may be in an idle iteration, which an execution leaves out.
        if (other == thread || std::ranges::any_of(others, [&](std::size_t at) { return is_repeated[at]; }))
          continue;
        for (const std::size_t at : steps)
          graph.assumptions.push_back(is_confirmed(graph, graph.steps[at], other, others));
      }
    }
  }
}

}  // namespace fenceline::graph
