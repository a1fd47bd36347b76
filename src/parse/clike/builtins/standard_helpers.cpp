// Functions that all the languages have, and that touch no shared memory of their own.

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

Operand argument(Context& context, const Call& call) { return evaluate(context, call.arguments[0]); }

Operand assertion(Context& context, const Call& call) {
  context.code().emit(Assert{to_truth(context, argument(context, call))}, call.span);
  return {};
}

Operand failure(Context& context, const Call& call) {
  context.code().emit(Assert{Expr::constant(0, bool_type)}, call.span);
  return {};
}

/// Waiting, hints and output order nothing, but what their arguments read is still read.
Operand no_effect(Context& context, const Call& call) {
  for (const Node& node : call.arguments) {
    const Operand operand = evaluate(context, node);
    if (operand.type->is_scalar() || operand.type->is_atomic()) to_value(context, operand);
  }
  return make_constant(0, call.span);
}

Operand address(Context& context, const Call& call) { return pointer_to(context, argument(context, call)); }

Operand truth(Context& context, const Call& call) {
  return make_integer(bool_type, to_truth(context, argument(context, call)), call.span);
}

Operand choose_by_order(Context& context, const Operand& left, const Operand& right, bool least, Span span) {
  const IntType type = common_type(left.type->integer, right.type->integer);
  Expr is_less = arithmetic(context, "<", left, right, span).expr;
  return make_integer(
      type,
      Expr::make(Op::Select, type,
                 {std::move(is_less), widen(least ? left : right, type), widen(least ? right : left, type)}),
      span);
}

Operand extremum(Context& context, const Call& call) {
  Unordered order(context);
  std::array<Operand, 2> operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    order.next();
    operands[i] = pin(context, to_integer(context, evaluate(context, call.arguments[i])));
  }
  order.finish(call.span);
  return choose_by_order(context, operands[0], operands[1], call.name == "min", call.span);
}

Operand absolute(Context& context, const Call& call) {
  const Operand value = pin(context, to_integer(context, argument(context, call)));
  return choose_by_order(context, value,
                         arithmetic(context, "-", make_constant(0, call.span), value, call.span), false,
                         call.span);
}

/// `swap(a, b)`, and `exchange(a, value)`, which is not atomic.
Operand swap(Context& context, const Call& call) {
  const Operand first = pin(context, argument(context, call));
  const Operand second = pin(context, evaluate(context, call.arguments[1]));
  const bool swaps = call.name == "swap";
  if (!first.is_place || !first.type->is_scalar() ||
      (swaps && (!second.is_place || !same_type(*first.type, *second.type)))) {
    context.fail(call.span, "'{}' works on variables that hold an integer or a pointer", call.name);
  }
  Operand old = pin(context, read(context, first));
  write(context, first, convert(context, second, first.type));
  if (swaps) write(context, second, old);
  return swaps ? Operand{} : old;
}

/// The argument's bits, as an unsigned value.
Operand bits_of(Context& context, const Call& call) {
  const Operand value = to_integer(context, argument(context, call));
  const bool is_generic = call.name.find('_') != 0 && call.name != "ffs";
  const std::uint8_t bits = is_generic                 ? std::max<std::uint8_t>(8, value.type->integer.bits)
                            : call.name.ends_with('l') ? 64
                                                       : 32;
  return pin(context, convert(context, value, integer_type({bits, false})));
}

Operand count_ones(Expr bits, Span span) {
  const IntType type = bits.type;
  return make_integer(int_type,
                      Expr::make(Op::Cast, int_type, Expr::make(Op::CountOnes, type, std::move(bits))), span);
}

Operand population(Context& context, const Call& call) {
  return count_ones(bits_of(context, call).expr, call.span);
}

Operand trailing_zeros_of(const Expr& bits, Span span) {
  const IntType type = bits.type;
  return count_ones(
      Expr::make(Op::BitAnd, type, Expr::make(Op::Subtract, type, bits, Expr::constant(1, type)),
                 Expr::make(Op::BitXor, type, bits, Expr::constant(-1, type))),
      span);
}

Operand trailing_zeros(Context& context, const Call& call) {
  return trailing_zeros_of(bits_of(context, call).expr, call.span);
}

/// `ffs` counts from 1, and gives 0 if no bit is set. GLSL's `findLSB` gives one less.
Operand first_set(Context& context, const Call& call) {
  const Expr bits = bits_of(context, call).expr;
  const Value none = call.name == "findLSB" ? -1 : 0;
  Expr position =
      Expr::make(Op::Add, int_type, trailing_zeros_of(bits, call.span).expr, Expr::constant(none + 1));
  return make_integer(int_type,
                      Expr::make(Op::Select, int_type, {bits, std::move(position), Expr::constant(none)}),
                      call.span);
}

Operand leading_zeros(Context& context, const Call& call) {
  Expr bits = bits_of(context, call).expr;
  const IntType type = bits.type;
  // Spreads the highest set bit over all those below it.
  for (Value shift = 1; shift < type.bits; shift *= 2) {
    Expr shifted = Expr::make(Op::ShiftRight, type, bits, Expr::constant(shift, type));
    bits = context.code().snapshot(Expr::make(Op::BitOr, type, std::move(bits), std::move(shifted)), type,
                                   call.span);
  }
  const bool gives_position = call.name == "findMSB";
  return arithmetic(context, "-",
                    gives_position ? count_ones(bits, call.span) : make_constant(type.bits, call.span),
                    gives_position ? make_constant(1, call.span) : count_ones(bits, call.span), call.span);
}

struct Helper {
  /// Separated by blanks.
  std::string_view names;
  Operand (*translate)(Context&, const Call&);
  std::size_t least;
  std::size_t most = least;
};
constexpr auto helpers = std::to_array<Helper>({
    {"assert", assertion, 1},
    {"abort terminate __trap __builtin_trap __builtin_unreachable", failure, 0},
    {"yield sched_yield thrd_yield pthread_yield _mm_pause __builtin_ia32_pause __yield YieldProcessor "
     "SwitchToThread cpu_relax sleep_for usleep sleep Sleep nanosleep __nanosleep nanoseconds microseconds "
     "milliseconds seconds __builtin_prefetch __builtin_assume printf puts",
     no_effect, 0, 32},
    {"__builtin_expect", argument, 2},
    {"move as_const kill_dependency ATOMIC_VAR_INIT", argument, 1},
    {"likely unlikely", truth, 1},
    {"addressof", address, 1},
    {"min max", extremum, 2},
    {"abs", absolute, 1},
    {"swap exchange", swap, 2},
    {"popcount bitCount __popc __popcll __builtin_popcount __builtin_popcountl __builtin_popcountll",
     population, 1},
    {"countr_zero __builtin_ctz __builtin_ctzl __builtin_ctzll", trailing_zeros, 1},
    {"countl_zero findMSB __clz __clzll __builtin_clz __builtin_clzl __builtin_clzll", leading_zeros, 1},
    {"ffs findLSB __ffs __ffsll __builtin_ffs __builtin_ffsl __builtin_ffsll", first_set, 1},
});

std::optional<Operand> call_helper(Context& context, const Call& call) {
  for (const Helper& helper : helpers) {
    if (std::ranges::count(split(helper.names, " "), call.name) == 0) continue;
    expect_arguments(context, call, helper.least, helper.most);
    return helper.translate(context, call);
  }
  return std::nullopt;
}

void add_helper_names(std::vector<std::string>& names) {
  for (const Helper& helper : helpers) {
    for (const std::string_view name : split(helper.names, " ")) names.emplace_back(name);
  }
}

}  // namespace

const Library standard_helpers{call_helper, add_helper_names};

std::optional<Operand> call_builtin_template(Context& context, const Node& callee, const Call& call) {
  if (callee.kind != Node::Kind::Member || callee.operands[0].kind != Node::Kind::Type) return std::nullopt;
  const Specifiers& limits = callee.operands[0].type->specifiers;
  if (limits.name.last != "numeric_limits" || limits.arguments.size() != 1 ||
      !is_one_of(call.name, {"min", "lowest", "max"})) {
    return std::nullopt;
  }
  const IntType type = resolve_type(context, limits.arguments[0])->integer;
  const Value least = type.is_signed ? apply(Op::ShiftLeft, type, 1, type.bits - 1) : 0;
  return make_constant(call.name == "max" ? ~least : least, call.span, type);
}

}  // namespace fenceline::parse::clike
