#pragma once

#include "cat/evaluator.hpp"

namespace fenceline::questions {

/// Whether the rules of [atomics.wait] allow each wake-up that the execution has, and demand no other.
bool sleepers_stay_asleep(cat::Evaluator& evaluator);

}  // namespace fenceline::questions
