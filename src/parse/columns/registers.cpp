// The instructions that touch only registers and control flow.

#include "parse/columns/instructions.hpp"

namespace fenceline::parse {
namespace {

constexpr auto types = std::to_array<Word<IntType>>({{"b8", {8, false}},
                                                     {"b16", {16, false}},
                                                     {"b32", {32, false}},
                                                     {"b64", {64, false}},
                                                     {"u8", {8, false}},
                                                     {"u16", {16, false}},
                                                     {"u32", {32, false}},
                                                     {"u64", {64, false}},
                                                     {"s8", {8, true}},
                                                     {"s16", {16, true}},
                                                     {"s32", {32, true}},
                                                     {"s64", {64, true}}});

constexpr auto arithmetic = std::to_array<Word<Function>>({{"add", Function::Add},
                                                           {"sub", Function::Subtract},
                                                           {"mul", Function::Multiply},
                                                           {"div", Function::Divide},
                                                           {"rem", Function::Remainder},
                                                           {"and", Function::And},
                                                           {"or", Function::Or},
                                                           {"xor", Function::Xor},
                                                           {"shl", Function::ShiftLeft},
                                                           {"shr", Function::ShiftRight},
                                                           {"min", Function::Minimum},
                                                           {"max", Function::Maximum}});

enum class Comparison : std::uint8_t { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

constexpr auto branches = std::to_array<Word<Comparison>>({{"beq", Comparison::Equal},
                                                           {"bne", Comparison::NotEqual},
                                                           {"blt", Comparison::Less},
                                                           {"ble", Comparison::LessOrEqual},
                                                           {"bgt", Comparison::Greater},
                                                           {"bge", Comparison::GreaterOrEqual}});

constexpr auto comparisons = std::to_array<Word<Comparison>>({{"eq", Comparison::Equal},
                                                              {"ne", Comparison::NotEqual},
                                                              {"lt", Comparison::Less},
                                                              {"le", Comparison::LessOrEqual},
                                                              {"gt", Comparison::Greater},
                                                              {"ge", Comparison::GreaterOrEqual}});

constexpr auto unsigned_comparisons = std::to_array<Word<Comparison>>({{"lo", Comparison::Less},
                                                                       {"ls", Comparison::LessOrEqual},
                                                                       {"hi", Comparison::Greater},
                                                                       {"hs", Comparison::GreaterOrEqual}});

Expr read_comparison(Comparison comparison, IntType type, Column& column) {
  using enum Comparison;
  Expr left = column.read_value(type);
  Expr right = column.next_value(type);
  if (comparison == Greater || comparison == LessOrEqual) std::swap(left, right);
  const Op op = comparison == Equal || comparison == NotEqual ? Op::Equal : Op::Less;
  Expr result = Expr::make(op, type, std::move(left), std::move(right));
  const bool negated = comparison == NotEqual || comparison == LessOrEqual || comparison == GreaterOrEqual;
  return negated ? Expr::negation(std::move(result)) : result;
}

Expr select(IntType type, Expr condition, Expr if_true, Expr if_false) {
  return Expr::make(Op::Select, type, {std::move(condition), std::move(if_true), std::move(if_false)});
}

/// The last modifier of an instruction on registers.
IntType finish_with_type(Mnemonic& mnemonic) {
  const IntType type = mnemonic.take("pred") ? bool_type : take_type(mnemonic).value_or(long_type);
  mnemonic.finish();
  return type;
}

void read_arithmetic(Function function, Mnemonic& mnemonic, Column& column) {
  if (function == Function::Multiply) mnemonic.take("lo");
  const IntType type = finish_with_type(mnemonic);
  const RegisterId target = column.read_target(type);
  Expr left = column.read_value(type);
  const bool shifts = function == Function::ShiftLeft || function == Function::ShiftRight;
  Expr right = column.next_value(shifts ? unsigned_type : type);
  check_divisor(column, function, right);
  column.emit(Assign{target, compute(function, type, std::move(left), std::move(right))});
}

/// An instruction with one source, whose result is `function(Left, source)`.
template <Function function, Value Left>
void read_unary(Mnemonic& mnemonic, Column& column) {
  const IntType type = finish_with_type(mnemonic);
  const RegisterId target = column.read_target(type);
  column.emit(Assign{target, compute(function, type, Expr::constant(Left, type), column.read_value(type))});
}

void read_move(Mnemonic& mnemonic, Column& column) {
  const IntType type = finish_with_type(mnemonic);
  const RegisterId target = column.read_target(type);
  column.emit(Assign{target, column.read_value(type)});
}

void read_set_predicate(Mnemonic& mnemonic, Column& column) {
  const std::optional<Comparison> as_unsigned = mnemonic.take(unsigned_comparisons);
  const std::optional<Comparison> comparison = as_unsigned ? as_unsigned : mnemonic.take(comparisons);
  const std::optional<IntType> typed = take_type(mnemonic);
  mnemonic.finish();
  const IntType type = typed.value_or(IntType{long_type.bits, !as_unsigned});
  if (as_unsigned && type.is_signed)
    mnemonic.refuse(name_of(unsigned_comparisons, *as_unsigned), "needs an unsigned type");
  if (!comparison) mnemonic.fail("needs a comparison, such as '.eq'");
  const RegisterId target = column.read_target();
  column.emit(Assign{target, read_comparison(*comparison, type, column)});
}

void read_select(Mnemonic& mnemonic, Column& column) {
  const IntType type = finish_with_type(mnemonic);
  const RegisterId target = column.read_target(type);
  Expr if_true = column.read_value(type);
  Expr if_false = column.next_value(type);
  column.emit(Assign{target, select(type, column.next_value(), std::move(if_true), std::move(if_false))});
}

void read_goto(Mnemonic& mnemonic, Column& column) {
  mnemonic.take("uni");
  mnemonic.finish();
  column.jump_if(Expr::constant(1));
}

void read_exit(Mnemonic& mnemonic, Column& column) {
  mnemonic.finish();
  column.jump_to_end();
}

void read_assert(Mnemonic& mnemonic, Column& column) {
  const bool is_incidental = mnemonic.take("count");
  mnemonic.finish();
  column.emit(Assert{.condition = column.read_value(), .is_incidental = is_incidental});
}

void read_sleep(Mnemonic& mnemonic, Column& column) { column.read_value(finish_with_type(mnemonic)); }

constexpr auto others =
    std::to_array<Word<void (*)(Mnemonic&, Column&)>>({{"mov", read_move},
                                                       {"not", read_unary<Function::Xor, -1>},
                                                       {"neg", read_unary<Function::Subtract, 0>},
                                                       {"setp", read_set_predicate},
                                                       {"selp", read_select},
                                                       {"goto", read_goto},
                                                       {"bra", read_goto},
                                                       {"exit", read_exit},
                                                       {"ret", read_exit},
                                                       {"assert", read_assert},
                                                       {"nanosleep", read_sleep}});

/// PTX clamps a shift count to the width, where `Op` takes it modulo the width.
Expr shift(Op op, IntType type, Expr value, Expr count) {
  Expr within = Expr::make(Op::Less, count.type, count, Expr::constant(type.bits, count.type));
  Expr beyond = op == Op::ShiftRight && type.is_signed
                    ? Expr::make(op, type, value, Expr::constant(type.bits - 1, type))
                    : Expr::constant(0, type);
  Expr shifted = Expr::make(op, type, std::move(value), convert(std::move(count), type));
  return select(type, std::move(within), std::move(shifted), std::move(beyond));
}

}  // namespace

std::optional<IntType> take_type(Mnemonic& mnemonic) {
  for (const std::string_view name : {"f16", "bf16", "f32", "f64"}) {
    if (mnemonic.take(name))
      mnemonic.refuse(name, "is floating point, which is not supported: use an integer");
  }
  return mnemonic.take(types);
}

void check_divisor(Column& column, Function function, const Expr& right) {
  const bool divides = function == Function::Divide || function == Function::Remainder;
  if (divides && (!right.is_constant() || right.value == 0))
    column.emit(Assert{right, Assert::Kind::DivisionByZero});
}

Expr compute(Function function, IntType type, Expr left, Expr right) {
  const auto of_both = [&](Op op) { return Expr::make(op, type, left, right); };
  const IntType magnitude{type.bits, false};
  const auto is_below = [&](const Expr& small, const Expr& large) {
    return Expr::make(Op::Less, magnitude, convert(small, magnitude), convert(large, magnitude));
  };
  const auto step = [&](Op op) { return Expr::make(op, type, left, Expr::constant(1, type)); };
  switch (function) {
    case Function::Add:
      return of_both(Op::Add);
    case Function::Subtract:
      return of_both(Op::Subtract);
    case Function::Multiply:
      return of_both(Op::Multiply);
    case Function::Divide:
      return of_both(Op::Divide);
    case Function::Remainder:
      return of_both(Op::Remainder);
    case Function::And:
      return of_both(Op::BitAnd);
    case Function::Or:
      return of_both(Op::BitOr);
    case Function::Xor:
      return of_both(Op::BitXor);
    case Function::ShiftLeft:
      return shift(Op::ShiftLeft, type, std::move(left), std::move(right));
    case Function::ShiftRight:
      return shift(Op::ShiftRight, type, std::move(left), std::move(right));
    case Function::Minimum:
      return select(type, of_both(Op::Less), left, right);
    case Function::Maximum:
      return select(type, of_both(Op::Less), right, left);
    case Function::Increment:
      return select(type, is_below(left, right), step(Op::Add), Expr::constant(0, type));
    case Function::Decrement:
      return select(type, Expr::make(Op::Any, bool_type, Expr::negation(left), is_below(right, left)), right,
                    step(Op::Subtract));
    default:
      return right;
  }
}

bool read_register_instruction(Mnemonic& mnemonic, Column& column) {
  if (const std::optional<Function> function = mnemonic.take_head(arithmetic)) {
    read_arithmetic(*function, mnemonic, column);
  } else if (const std::optional<Comparison> comparison = mnemonic.take_head(branches)) {
    Expr condition = read_comparison(*comparison, finish_with_type(mnemonic), column);
    column.tokens().expect(",");
    column.jump_if(std::move(condition));
  } else if (const auto read = mnemonic.take_head(others)) {
    (*read)(mnemonic, column);
  } else {
    return false;
  }
  return true;
}

}  // namespace fenceline::parse
