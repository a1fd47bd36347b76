#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace fenceline {

using EdgeList = std::vector<std::pair<std::size_t, std::size_t>>;

/// For each vertex, whether a path leads to it from `root`. The root is among them.
std::vector<bool> reachable_from(std::size_t vertices, const EdgeList& edges, std::size_t root);

/// The strongly connected component of each vertex. No edge leads to a component with a higher number.
std::vector<std::size_t> strong_components(std::size_t vertices, const EdgeList& edges);

/// The immediate dominator of each vertex, from `root`. The root, and what it does not reach, get `root`.
std::vector<std::size_t> immediate_dominators(std::size_t vertices, const EdgeList& edges, std::size_t root);

}  // namespace fenceline
