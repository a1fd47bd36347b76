#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

/// A condition that can be added to the goal of `request` without losing any observed values: threads that
/// nothing tells apart make their first writes in the order of their numbers. It also states what the
/// axioms make of that order, such as which write each of their updates reads.
graph::Term symmetry_breaker(Problem& problem, const Request& request);

/// For each thread of a class of alike threads, the ids of its events.
using AlikeThreads = std::vector<std::vector<std::size_t>>;

/// The classes of two or more threads that the model cannot tell apart, whatever values they compute: their
/// labels and the bounds of every base relation are the same if they trade places.
std::vector<AlikeThreads> alike_in_shape(const Problem& problem);

}  // namespace fenceline::solve
