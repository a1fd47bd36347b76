// Comparison and selection (9.7.6 and 9.7.7 of the PTX ISA).

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

/// The outcomes for which a comparison holds.
enum Outcome : std::uint8_t { Below = 1, Same = 2, Above = 4, Unordered = 8 };

constexpr auto relations = std::to_array<Word<unsigned>>({
    // clang-format off
    {"eq", Same}, {"ne", Below | Above}, {"lt", Below}, {"le", Below | Same}, {"gt", Above}, {"ge", Above | Same},
    {"equ", Unordered | Same}, {"neu", Unordered | Below | Above},
    {"ltu", Unordered | Below}, {"leu", Unordered | Below | Same},
    {"gtu", Unordered | Above}, {"geu", Unordered | Above | Same},
    {"num", Below | Same | Above}, {"nan", Unordered},
    // clang-format on
});
constexpr auto unsigned_relations =
    std::to_array<Word<unsigned>>({{"lo", Below}, {"ls", Below | Same}, {"hi", Above}, {"hs", Above | Same}});

Register compare(Writer& out, unsigned outcomes, Register a, Register b, DataType type, bool flushes) {
  if (type.is_float() && (flushes || type.bits < 32)) {
    const FloatMode mode{.format = type, .flushes = flushes};
    const auto holds = [=](Operands x) {
      const std::partial_ordering order = mode.input(x[0]) <=> mode.input(x[1]);
      return (outcomes & (std::is_lt(order)   ? Below
                          : std::is_eq(order) ? Same
                          : std::is_gt(order) ? Above
                                              : Unordered)) != 0;
    };
    return out.cut(out.evaluate(holds, {a, b}), 1);
  }
  // The opposite is then shorter; or for floats, it needs no test for NaN.
  const bool negates =
      type.is_float() ? (outcomes & Unordered) != 0 : std::popcount(outcomes & ~unsigned{Unordered}) > 1;
  if (negates) outcomes = ~outcomes;
  Register truth = out.constant(0);
  for (const Outcome outcome : {Below, Same, Above}) {
    if ((outcomes & outcome) == 0) continue;
    const Register left = outcome == Above ? b : a;
    const Register right = outcome == Above ? a : b;
    const Opcode op = outcome == Same ? Opcode::FloatEqual : Opcode::FloatLess;
    const Register holds = type.is_float()
                               ? out.compute({.op = op, .a = left, .b = right, .other = type.bits})
                           : outcome == Same ? out.apply(Opcode::Equal, left, right)
                                             : out.less(left, right, type);
    truth = out.apply(Opcode::Or, truth, holds);
  }
  return negates ? out.negation(truth) : truth;
}

/// The truth for each element; or if there is one, that and its opposite.
Registers compare_operands(Translation& in, DataType type) {
  Writer& out = in.out;
  const std::optional<unsigned> without_sign = type.is_float() ? std::nullopt : in.take(unsigned_relations);
  const unsigned outcomes = without_sign ? *without_sign : in.require(relations);
  const std::optional<Opcode> op = in.take(logical_operators);
  const bool flushes = in.take("ftz");
  in.expect(op ? 4 : 3);
  const Register a = in.read(1, type);
  const Register b = in.read(2, type);
  Registers truths;
  for (unsigned at = 0; at < type.count; ++at) {
    truths.push_back(compare(out, outcomes, out.piece(a, at, type.bits), out.piece(b, at, type.bits),
                             without_sign ? unsigned_type(type.bits) : type.element(), flushes));
  }
  if (type.count == 1) truths.push_back(out.negation(truths.front()));
  for (Register& truth : truths) truth = op ? out.apply(*op, truth, in.read(3, pred)) : truth;
  return truths;
}

void set_predicate(Translation& in) {
  const Registers truths = compare_operands(in, in.type());
  in.write_pair(truths[0], pred, truths[1]);
}

void set_value(Translation& in) {
  const DataType result = in.type();
  const DataType type = in.type();
  const unsigned bits = result.width() / type.count;
  const Register yes = in.out.constant(result.is_float() ? encode(1, result.element()) : ones(bits));
  Registers values = compare_operands(in, type);
  values.resize(type.count);
  for (Register& value : values) value = in.out.select(value, yes, in.out.constant(0));
  in.write(in.out.join(values, bits), result);
}

void choose_operand(Translation& in, Register condition, DataType type) {
  const Register yes = in.read(1, type);
  in.write(in.out.select(condition, yes, in.read(2, type)), type);
  in.set_origin(in[0], in.origin(in[2]));
  in.set_origin(in[0], in.origin(in[1]));
}

void select_by_predicate(Translation& in) {
  const DataType type = in.type();
  in.expect(4);
  choose_operand(in, in.read(3, pred), type);
}

void select_by_sign(Translation& in) {
  const DataType type = in.type();
  const DataType tested = in.type();
  const bool flushes = in.take("ftz");
  in.expect(4);
  choose_operand(
      in, compare(in.out, Above | Same, in.read(3, tested), in.out.constant(0), tested.element(), flushes),
      type);
}

constexpr auto comparison_instructions = std::to_array<Word<Meaning>>(
    {{"setp", set_predicate}, {"set", set_value}, {"selp", select_by_predicate}, {"slct", select_by_sign}});

}  // namespace

Meaning comparison_instruction(std::string_view opcode) {
  return look_up(comparison_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
