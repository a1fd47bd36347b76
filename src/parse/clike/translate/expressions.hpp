#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Emits the code of an expression. A place that results is not yet read.
Operand evaluate(Context& context, const Node& node);
Operand evaluate_value(Context& context, const Node& node);
/// Evaluates an expression whose result nobody uses.
void discard(Context& context, const Node& node);
/// Jumps to `target` if the truth of `node` is `when`.
void branch(Context& context, const Node& node, bool when, Label& target);

/// Operands that C evaluates in no set order. Call `next` before each, and `finish` after the last.
class Unordered {
 public:
  explicit Unordered(Context& context) : context_(context) {}
  void next() { starts_.push_back(context_.code().size()); }
  void finish(Span span) {
    // GLSL goes from left to right.
    if (!context_.is(Language::Glsl)) context_.code().forget_order(starts_, span);
  }

 private:
  Context& context_;
  std::vector<std::size_t> starts_;
};

}  // namespace fenceline::parse::clike
