#pragma once

#include <fenceline/witness.hpp>

#include <string>

#include "support/deadline.hpp"

namespace fenceline::report {

/// A graph with one picture and its legend, and no caption. Throws `Interrupted` past the deadline.
std::string witness_dot(const Witness& witness, const Deadline& deadline);

}  // namespace fenceline::report
