#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Emits the code of an expression. A place that results is not yet read.
Operand evaluate(Context& context, const Node& node);
/// As `evaluate`, where the place itself is wanted. Only here do `++a`, `a = b`, `c ? a : b` and
/// `std::min(a, b)` give a place; `evaluate` gives their values, which is cheaper.
Operand evaluate_place(Context& context, const Node& node);
Operand evaluate_value(Context& context, const Node& node);
/// Evaluates an expression whose result nobody uses.
void discard(Context& context, const Node& node);
/// Jumps to `target` if the truth of `node` is `when`.
void branch(Context& context, const Node& node, bool when, Label& target);

/// Syntax for one or two operands that are already evaluated, so that they can be a call's arguments. `key`
/// is what they come from.
std::span<const Node> stand_in(Context& context, const void* key, std::span<const Operand> operands);

/// Operands that C evaluates in no set order. Call `next` before each, and `finish` after the last.
class Unordered {
 public:
  explicit Unordered(Context& context) : context_(context) {}
  void next() { starts_.push_back(context_.code().size()); }
  /// For a call's arguments, each of which C++ evaluates as a whole.
  void finish(Span span) { forget(!context_.is(Language::C), span); }
  void finish_operator(Span span) { forget(false, span); }

 private:
  void forget(bool are_whole, Span span);

  Context& context_;
  std::vector<std::size_t> starts_;
};

}  // namespace fenceline::parse::clike
