#pragma once

// The methods of `std::mutex`, and guards on any type that has `lock` and `unlock`.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

std::optional<Operand> call_lock_method(Context& context, const Call& call, const Operand& self);
/// `std::lock`, and the mutex functions of POSIX and C.
std::optional<Operand> call_lock_function(Context& context, const Call& call);

void construct_guard(Context& context, const Operand& guard, const Node* initializer);
void destroy_guard(Context& context, const Operand& guard);

}  // namespace fenceline::parse::clike
