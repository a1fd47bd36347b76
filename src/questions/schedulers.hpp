#pragma once

#include "questions/question.hpp"

namespace fenceline::questions {

/// Whether the two schedulers may leave every preempted thread as it is, for ever.
bool keeps_promises(const Execution& execution, const Promises& promises);

}  // namespace fenceline::questions
