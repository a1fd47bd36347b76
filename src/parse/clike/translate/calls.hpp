#pragma once

// Calls: finds the function, binds its parameters, and inlines it.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

struct Call {
  std::string_view name;
  Span span;
  Span name_span;
  std::span<const Node> arguments;
  /// The object of a method.
  std::optional<Operand> self;
};

Operand call(Context& context, const Node& node);

bool has_method(const Type& type, std::string_view name);
/// Calls a method of a class or of a library type, with no arguments.
Operand call_method(Context& context, const Operand& self, std::string_view name, Span span);
/// Calls the operator that `self`, the first operand of `node`, defines.
Operand call_operator(Context& context, const Node& node, const Operand& self);

/// The function with a body that best fits the arguments, or null if none takes that many.
const Function* choose_overload(Context& context, const Overloads& overloads, std::span<const Node> arguments,
                                bool on_const = false);
Operand inline_function(Context& context, const Overloads& overloads, Function function, const Call& call);

/// Fails unless the call has from `least` to `most` arguments.
void expect_arguments(const Context& context, const Call& call, std::size_t least, std::size_t most);

}  // namespace fenceline::parse::clike
