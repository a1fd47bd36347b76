#pragma once

#include <unordered_map>

#include "graph/path.hpp"

namespace fenceline::graph {

/// For each term, the reads that it depends on. A term that depends on none is left out.
using SourcesOfTerms = std::unordered_map<std::size_t, Sources>;

/// Makes each read of a cell that some thread writes the source of its own variable. Other reads are left
/// out: dependencies matter only on cycles, and those reads lie on none.
SourcesOfTerms reads_of_written_cells(const EventGraph& graph);

/// Adds the sources of all that `roots` are built from, given those of the variables.
void propagate(Terms& terms, std::span<const Term> roots, SourcesOfTerms& known);

}  // namespace fenceline::graph
