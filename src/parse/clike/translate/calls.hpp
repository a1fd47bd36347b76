#pragma once

// Calls: finds the function, binds its parameters, and inlines it.

#include "parse/clike/translate/overloads.hpp"

namespace fenceline::parse::clike {

struct Call {
  std::string_view name;
  Span span;
  Span name_span;
  std::span<const Node> arguments;
  /// The object of a method.
  std::optional<Operand> self;
  /// The whole expression, if it is typed as a call.
  const Node* node = nullptr;
  /// The arguments are in braces, so they go from left to right.
  bool is_ordered = false;
};

Operand call(Context& context, const Node& node);

bool has_method(const Type& type, std::string_view name);
/// Calls a method of a class or of a library type, with no arguments.
Operand call_method(Context& context, const Operand& self, std::string_view name, Span span);
/// Makes any call that has a `self`, with its arguments.
Operand call_method(Context& context, const Call& call);
Operand inline_function(Context& context, const Callee& callee, const Call& call);

/// Fails unless the call has from `least` to `most` arguments.
void expect_arguments(const Context& context, const Call& call, std::size_t least, std::size_t most);

}  // namespace fenceline::parse::clike
