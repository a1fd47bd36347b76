#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

/// A condition that some answer to `request` meets whenever there is one, with the same observed values:
/// threads that nothing tells apart make their first writes in the order of their numbers.
graph::Term symmetry_breaker(Problem& problem, const Request& request);

/// The events of each of some threads.
using AlikeThreads = std::vector<std::vector<std::size_t>>;

/// The classes of two or more threads that the model cannot tell apart, whatever values they compute: their
/// labels and the bounds of every base relation are the same if they trade places.
std::vector<AlikeThreads> alike_in_shape(const Problem& problem);

}  // namespace fenceline::solve
