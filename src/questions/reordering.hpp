#pragma once

#include <vector>

#include "cat/evaluator.hpp"

namespace fenceline::questions {

/// A write that has sunk below a wait of its own thread, and so is withheld from the read of another waiter.
struct Denial {
  std::size_t write = 0;
  std::size_t read = 0;
  bool releases_lock = false;
};

/// What makes the execution in the evaluator deadlock-prone: one denial for each thread that withholds from
/// another, in the order of the writes. Empty if it is not deadlock-prone.
std::vector<Denial> denials_in(cat::Evaluator& evaluator);

}  // namespace fenceline::questions
