#pragma once

#include "program/program.hpp"
#include "terms/term.hpp"

namespace fenceline::graph {

/// Where an address may lead.
struct Destination {
  /// The addresses of the cells, sorted.
  std::vector<Value> cells;
  /// True when the address is that of one of those cells.
  Term is_cell = never;
};

/// The cells that `address` may point to, judging only by the shape of the term: `&a[0] + 4 * i` stays within
/// `a`, but a pointer that was read from memory may point to any cell.
Destination destination_of(Term address, const Program& program, Terms& terms);

}  // namespace fenceline::graph
