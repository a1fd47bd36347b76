#pragma once

#include <fenceline/witness.hpp>

#include <string>

namespace fenceline::report {

/// A graph with one picture and its legend, and no caption.
std::string witness_dot(const Witness& witness);

}  // namespace fenceline::report
