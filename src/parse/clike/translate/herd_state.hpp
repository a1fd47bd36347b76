#pragma once

// herd7's way to declare shared memory: an untyped initial state, and threads that take the locations as
// pointer parameters.

#include "parse/clike/translate/threads.hpp"

namespace fenceline::parse::clike {

bool is_in_herd_dialect(const Context& context, const std::vector<Declaration>& test);

/// Whether it is the kernel's `int *x = y;`, which means `x = y;` with a type, and so takes the address of
/// `y`.
bool is_typed_location(Context& context, const Declaration& entry);

/// Declares each location that the initial state or a thread's parameters name.
void declare_locations(Context& context, const std::vector<Declaration>& test);

/// Binds a thread's parameters, and gives its registers the values of the initial state.
void enter_thread(Context& context, const ThreadGroup& group, const std::vector<Declaration>& test);

}  // namespace fenceline::parse::clike
