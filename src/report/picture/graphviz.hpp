#pragma once

#include <string>

#include "support/deadline.hpp"

namespace fenceline::report {

/// Runs Graphviz on one or more graphs, and gives an SVG document for each, one after the other.
/// Throws `Error` if Graphviz is missing or fails, and `Interrupted` once it has been stopped at the
/// deadline.
std::string draw(const std::string& graphs, const Deadline& deadline);

}  // namespace fenceline::report
