#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

// What the code alone rules out, however often its loops run. This answers some questions about a test that
// no unrolling covers.

bool never_fails_assertion(const Program& program);
bool never_raises(const Context& context, const std::string& flag);

}  // namespace fenceline::solve
