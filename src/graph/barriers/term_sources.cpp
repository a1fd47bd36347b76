#include "graph/barriers/term_sources.hpp"

#include <algorithm>
#include <set>

namespace fenceline::graph {
namespace {

/// A read does not decide a conjunction that is false for another reason.
void mask_by_other_parts(Sources& sources, const std::vector<Term>& parts, const SourcesOfTerms& known,
                         Terms& terms) {
  for (auto& [read, when] : sources) {
    terms.spend(20 * parts.size());
    std::vector<Term> needs = {when};
    for (const Term part : parts) {
      const auto found = known.find(part);
      if (found == known.end() ||
          !std::ranges::binary_search(found->second, read, {}, &Sources::value_type::first))
        needs.push_back(part);
    }
    when = terms.all(std::move(needs));
  }
}

}  // namespace

SourcesOfTerms reads_of_written_cells(const EventGraph& graph) {
  std::set<Value> written;
  for (const Event& event : graph.events) {
    if (event.is_write()) written.insert(event.cells.begin(), event.cells.end());
  }
  SourcesOfTerms reads;
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const Event& event = graph.events[id];
    if (event.is_read() &&
        std::ranges::any_of(event.cells, [&](Value cell) { return written.contains(cell); }))
      reads[event.value].emplace_back(EventId(id), always);
  }
  return reads;
}

void propagate(Terms& terms, std::span<const Term> roots, SourcesOfTerms& known) {
  for (const Term term : terms.cone(roots)) {
    const std::vector<Term> parts(terms.operands(term).begin(), terms.operands(term).end());
    Sources all;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto found = known.find(parts[i]);
      if (found == known.end()) continue;
      Sources own = found->second;
      terms.spend(20 * (own.size() + all.size()));
      if (terms[term].kind == TermNode::Kind::Select && i > 0)
        own = only_if(std::move(own), i == 1 ? parts[0] : terms.negation(parts[0]), terms);
      all = unite(all, own, terms);
    }
    if (terms[term].kind == TermNode::Kind::And) mask_by_other_parts(all, parts, known, terms);
    if (!all.empty()) known[term] = std::move(all);
  }
}

}  // namespace fenceline::graph
