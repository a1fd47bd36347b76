#pragma once

#include "execution/execution.hpp"

namespace fenceline {

// The base sets and relations of an execution, worked out from that execution alone. Each function overwrites
// `result` and reuses its storage.

void assign_set(const Execution& execution, Tag tag, BitMatrix& result);
void assign_relation(const Execution& execution, Base base, BitMatrix& result);

/// Whether all the sets and relations of two executions are equal, but perhaps for the chosen relations.
bool differ_only_in_choices(const Execution& first, const Execution& second);

}  // namespace fenceline
