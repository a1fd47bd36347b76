#pragma once

#include "program/program.hpp"
#include "terms/term.hpp"

namespace fenceline::graph {

/// Where an address may lead.
struct Destination {
  /// The addresses of the cells, sorted.
  std::vector<Value> cells;
  /// Whether it leads to one of them.
  Term is_cell = never;
};

/// As far as the shape of the term tells.
Destination destination_of(Term address, const Program& program, Terms& terms);

}  // namespace fenceline::graph
