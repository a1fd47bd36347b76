#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

// These look only at the code, so what they rule out is ruled out however often its loops run. That answers
// some questions about a test that no unrolling covers. False means "cannot tell".

bool never_fails_assertion(const Program& program);
bool never_raises(const Context& context, const std::string& flag);

}  // namespace fenceline::solve
