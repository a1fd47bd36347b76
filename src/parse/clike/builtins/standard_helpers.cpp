// Functions that all the languages have, and that touch no shared memory of their own.

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/class_operators.hpp"
#include "parse/clike/translate/conditionals.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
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

Operand assumption(Context& context, const Call& call) {
  if (has_effects(call.arguments[0]))
    context.fail(call.span, "an assumption cannot have a call or a side effect");
  context.code().require(to_truth(context, argument(context, call)), Assert::Kind::Undefined, call.span,
                         "is false");
  return {};
}

/// Waiting, hints and output order nothing, but what their arguments read is still read.
Operand no_effect(Context& context, const Call& call) {
  Unordered order(context);
  for (const Node& node : call.arguments) {
    order.next();
    const Operand operand = evaluate(context, node);
    if (operand.type->is_scalar() || operand.type->is_atomic()) to_value(context, operand);
  }
  order.finish(call.span);
  return {};
}

/// Nothing interrupts a sleep or a yield here, so each gives 0 for success.
Operand success(Context& context, const Call& call) {
  no_effect(context, call);
  return make_constant(0, call.span);
}

Operand duration(Context& context, const Call& call) {
  no_effect(context, call);
  return make_value(duration_type(), Expr::constant(0, long_type), call.span);
}

Operand place_argument(Context& context, const Call& call) {
  return evaluate_place(context, call.arguments[0]);
}

Operand address(Context& context, const Call& call) {
  return pointer_to(context, place_argument(context, call));
}

Operand value_of(Context& context, const Call& call) { return to_value(context, argument(context, call)); }

Operand expectation(Context& context, const Call& call) {
  if (has_effects(call.arguments[1])) context.fail(call.arguments[1].span, "expected a constant number");
  return convert(context, argument(context, call), integer_type(long_type));
}

Operand moved(Context& context, const Call& call) {
  Operand operand = place_argument(context, call);
  operand.category = Category::Moved;
  return operand;
}

Operand as_const(Context& context, const Call& call) {
  Operand operand = place_argument(context, call);
  operand.type = context.types.qualified(operand.type, {.is_const = true});
  return operand;
}

Operand truth(Context& context, const Call& call) {
  return make_integer(bool_type, to_truth(context, argument(context, call)), call.span);
}

Operand choose_by_order(Context& context, const Operand& left, const Operand& right, bool least, Span span) {
  const Type* type = identical(*left.type, *right.type)
                         ? left.type
                         : integer_type(common_type(left.type->integer, right.type->integer));
  Expr is_less = arithmetic(context, "<", left, right, span).expr;
  return make_value(type,
                    Expr::make(Op::Select, type->integer,
                               {std::move(is_less), widen(least ? left : right, type->integer),
                                widen(least ? right : left, type->integer)}),
                    span);
}

void check_has_built_in_order(const Context& context, const Call& call, const Operand& operand) {
  if (may_overload(context, *operand.type, "<"))
    context.fail(operand.span, "'{}' works only on integers, not on a '{}'", call.name, spell(*operand.type));
}

/// `std::min` and `std::max` give a reference to an argument, and to the first of two that are equal.
Operand extremum_place(Context& context, const Call& call) {
  Unordered order(context);
  std::array<Operand, 2> places;
  for (std::size_t i = 0; i < places.size(); ++i) {
    order.next();
    const Operand given = evaluate_place(context, call.arguments[i]);
    check_has_built_in_order(context, call, given);
    const Type reference{.kind = Type::Kind::Reference,
                         .element = context.types.qualified(given.type, {.is_const = true})};
    places[i] = bind_reference(context, reference, given, &call.arguments[i]);
  }
  order.finish(call.span);
  if (!same_type(*places[0].type, *places[1].type))
    context.fail(call.span, "the two arguments must have one type");
  const Operand first = to_integer(context, places[0]);
  Expr takes_second =
      arithmetic(context, call.name == "min" ? ">" : "<", first, to_integer(context, places[1]), call.span)
          .expr;
  return choose_place(context, std::move(takes_second), places[1], places[0]);
}

Operand extremum(Context& context, const Call& call) {
  // CUDA's own `min` and `max` give values.
  const bool is_standard = context.is(Language::Cpp) || !call.node->operands[0].name.path.empty();
  if (context.place_wanted == call.node && is_standard) return extremum_place(context, call);
  Unordered order(context);
  std::array<Operand, 2> operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    order.next();
    operands[i] = evaluate(context, call.arguments[i]);
    if (is_duration(*operands[i].type)) continue;
    check_has_built_in_order(context, call, operands[i]);
    // A reference is read only once both are bound.
    if (!is_standard || !has_effects(call.arguments[1 - i])) operands[i] = to_integer(context, operands[i]);
    operands[i] = pin(context, operands[i]);
  }
  order.finish(call.span);
  if (is_duration(*operands[0].type) && is_duration(*operands[1].type)) return operands[0];
  const Operand first = to_integer(context, operands[0]);
  return choose_by_order(context, first, to_integer(context, operands[1]), call.name == "min", call.span);
}

Operand absolute(Context& context, const Call& call) {
  Operand value = to_integer(context, argument(context, call));
  // C's takes an `int`, whatever it is given.
  const IntType type =
      context.is(Language::C) ? int_type : arithmetic_type(context, value.type->integer, value.type->integer);
  if (!type.is_signed) context.fail(call.span, "'abs' needs a signed value");
  value = pin(context, convert(context, value, integer_type(type)));
  const Operand opposite =
      checked_arithmetic(context, "-", make_constant(0, call.span, type), value, call.span);
  return choose_by_order(context, value, opposite, false, call.span);
}

/// `swap(a, b)`, and `exchange(a, value)`, which is not atomic.
Operand swap(Context& context, const Call& call) {
  const bool swaps = call.name == "swap";
  Unordered order(context);
  order.next();
  const Operand first = pin(context, place_argument(context, call));
  order.next();
  const Operand second = pin(context, evaluate_place(context, call.arguments[1]));
  order.finish(call.span);
  if (!first.is_place || !first.type->is_scalar() ||
      (swaps && (!second.is_place || !same_type(*first.type, *second.type)))) {
    context.fail(call.span, "'{}' works on variables that hold an integer or a pointer", call.name);
  }
  check_writable(context, first);
  if (swaps) check_writable(context, second);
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
  Operand result = pin(context, convert(context, value, integer_type({bits, false})));
  if (call.name.starts_with("__builtin_c"))
    context.code().require_defined(to_truth(context, result), call.span, "is undefined for 0");
  return result;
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
  const bool gives_position = call.name == "findMSB";
  const bool skips_sign = gives_position && type_of(context, call.arguments[0])->integer.is_signed;
  Expr bits = bits_of(context, call).expr;
  const IntType type = bits.type;
  if (skips_sign) {
    // For a negative number, GLSL looks for the highest 0.
    const IntType with_sign{type.bits, true};
    const Expr signs = Expr::make(Op::ShiftRight, with_sign, Expr::make(Op::Cast, with_sign, bits),
                                  Expr::constant(type.bits - 1, with_sign));
    bits = Expr::make(Op::BitXor, type, std::move(bits), Expr::make(Op::Cast, type, signs));
  }
  // Spreads the highest set bit over all those below it.
  for (Value shift = 1; shift < type.bits; shift *= 2) {
    Expr shifted = Expr::make(Op::ShiftRight, type, bits, Expr::constant(shift, type));
    bits = context.code().snapshot(Expr::make(Op::BitOr, type, std::move(bits), std::move(shifted)), type,
                                   call.span);
  }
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
    {"__builtin_assume", assumption, 1},
    {"yield thrd_yield _mm_pause __builtin_ia32_pause __yield YieldProcessor SwitchToThread cpu_relax "
     "sleep_for "
     "Sleep __nanosleep __builtin_prefetch printf puts",
     no_effect, 0, 32},
    {"sched_yield pthread_yield usleep sleep nanosleep", success, 0, 2},
    {"nanoseconds microseconds milliseconds seconds", duration, 1},
    {"__builtin_expect", expectation, 2},
    {"kill_dependency ATOMIC_VAR_INIT", value_of, 1},
    {"move", moved, 1},
    {"as_const", as_const, 1},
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
