#pragma once

#include <string>

namespace fenceline::report {

/// Runs Graphviz on one or more graphs, and gives an SVG document for each, one after the other.
/// Throws `Error` if Graphviz is missing or fails.
std::string draw(const std::string& graphs);

}  // namespace fenceline::report
