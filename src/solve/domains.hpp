#pragma once

#include <optional>
#include <vector>

#include "solve/bounds/bounds.hpp"

namespace fenceline::solve {

/// The values that something can have in a consistent execution, sorted. Unset, it may have any.
using Domain = std::optional<std::vector<Value>>;

/// The most values in a domain, and the most pairs of operand values that an operator is tried on. Past
/// either limit, a value is left to bit-vectors.
inline constexpr std::size_t largest_domain = 256;
inline constexpr std::size_t most_combinations = 8192;

/// The domain of each variable. The graph need not have its initial writes yet.
std::vector<Domain> variable_domains(const graph::EventGraph& graph, Bounds& bounds);

/// Narrows the cells of the computed addresses of a graph that has no initial writes yet, and drops the
/// checks of those that are always in bounds.
void narrow_addresses(graph::EventGraph& graph, const cat::Model& model, const Deadline& deadline);

}  // namespace fenceline::solve
