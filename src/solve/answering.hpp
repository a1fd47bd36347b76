#pragma once

#include "questions/inquiry.hpp"
#include "solve/unrollings.hpp"

namespace fenceline::solve {

/// Answers all that the unrollings can, and deepens them as far as that needs.
void answer_inquiry(const Context& context, Unrollings& unrollings, questions::Inquiry& inquiry);

}  // namespace fenceline::solve
