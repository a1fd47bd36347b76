// The flags are kept as the answers to four tests, so that a comparison and its branch stay one comparison.

#include "parse/assembly/flags.hpp"

namespace fenceline::parse::assembly {
namespace {

Expr either(Expr first, Expr second) {
  return Expr::make(Op::Any, bool_type, std::move(first), std::move(second));
}

Expr differ(Expr first, Expr second) {
  return Expr::negation(is_equal(as_number(std::move(first)), as_number(std::move(second))));
}

Expr flag(Assembler& out, std::string_view name) { return Expr::of(out.hidden(name), bool_type); }

Expr outcome(Assembler& out, Test test) {
  switch (test) {
    case Test::Equal:
      return flag(out, "equal");
    case Test::Less:
      return flag(out, "less");
    case Test::LessOrEqual:
      return either(flag(out, "less"), flag(out, "equal"));
    case Test::Below:
      return flag(out, "below");
    case Test::BelowOrEqual:
      return either(flag(out, "below"), flag(out, "equal"));
    case Test::Negative:
      return flag(out, "negative");
    case Test::Overflow:
      return differ(flag(out, "less"), flag(out, "negative"));
    case Test::Always:
      break;
  }
  return Expr::constant(1, bool_type);
}

}  // namespace

Expr holds(Assembler& out, const FlagCondition& condition) {
  Expr result = outcome(out, condition.test);
  return condition.is_negated ? Expr::negation(std::move(result)) : result;
}

void set_below(Assembler& out, Expr value) { out.emit(Assign{out.hidden("below"), std::move(value)}); }

void set_overflow(Assembler& out, Expr value) {
  out.emit(Assign{out.hidden("less"), differ(flag(out, "negative"), std::move(value))});
}

void set_flags(Assembler& out, Function function, int bits, const Expr& left, const Expr& right,
               Carry carry) {
  const auto assign = [&](std::string_view name, Expr value) {
    out.emit(Assign{out.hidden(name), std::move(value)});
  };
  const Expr result = compute(function, bits, left, right);
  const Expr is_negative = is_less(result, number(0), bits);
  assign("negative", is_negative);
  if (function == Function::Subtract) {
    assign("equal", is_equal(left, right, bits));
    assign("less", is_less(left, right, bits));
    if (carry != Carry::Unchanged) set_below(out, is_below(left, right, bits));
    return;
  }
  const bool adds = function == Function::Add;
  assign("equal", is_equal(result, number(0), bits));
  // A sum that does not overflow is less than one operand just if the other is negative.
  assign("less",
         adds ? differ(is_negative, differ(is_less(result, left, bits), is_less(right, number(0), bits)))
              : is_negative);
  // `result < result` is false, and depends on the operands as the other flags do.
  Expr carries = is_below(result, adds ? left : result, bits);
  if (carry != Carry::Unchanged)
    set_below(out, carry == Carry::Inverted ? Expr::negation(std::move(carries)) : std::move(carries));
}

}  // namespace fenceline::parse::assembly
