// The iteration after a leap starts from any values, so it stands for each one that was skipped. A copy of
// its terms on fresh variables describes one more of them.

#include "graph/skipped_writes.hpp"

#include <algorithm>
#include <array>

namespace fenceline::graph {
namespace {

Term supplies(EventGraph& graph, const SkippedAccess& write, const SkippedAccess& read) {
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

void match_skipped_writes(EventGraph& graph, const std::vector<SkippedAccess>& reads,
                          const std::vector<SkippedAccess>& writes, const Deadline& deadline) {
  // Past this the copies cost more than they save, and a read sees any value.
  constexpr std::size_t most_pairs = 400;
  if (reads.size() * writes.size() > most_pairs) return;
  for (const SkippedAccess& read : reads) {
    deadline.poll();
    std::vector<Term> ways;
    for (const SkippedAccess& write : writes) {
      if (std::ranges::find_first_of(read.cells, write.cells) != read.cells.end())
        ways.push_back(supplies(graph, write, read));
    }
    graph.assumptions.push_back(graph.terms.implication(read.when, graph.terms.any(std::move(ways))));
  }
}

}  // namespace fenceline::graph
