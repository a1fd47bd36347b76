// The SIMD video instructions (9.7.18.2 of the PTX ISA), which are behind intrinsics such as `__vsadu4`.

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

constexpr auto video_operators = std::to_array<Word<std::int64_t (*)(std::int64_t, std::int64_t)>>({
    {"vadd", [](std::int64_t a, std::int64_t b) { return a + b; }},
    {"vsub", [](std::int64_t a, std::int64_t b) { return a - b; }},
    {"vavrg", [](std::int64_t a, std::int64_t b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }},
    {"vabsdiff", [](std::int64_t a, std::int64_t b) { return std::abs(a - b); }},
    {"vmin", [](std::int64_t a, std::int64_t b) { return std::min(a, b); }},
    {"vmax", [](std::int64_t a, std::int64_t b) { return std::max(a, b); }},
});

/// Takes the selector off an operand such as `a.b3210`. Gives the lanes that it names, from the right.
std::vector<unsigned> take_lanes(Translation& in, Operand& operand, unsigned lanes, unsigned first,
                                 bool is_target) {
  const std::string_view text = std::exchange(operand.component, {});
  std::vector<unsigned> named;
  for (unsigned lane = 0; text.empty() && lane < lanes; ++lane) named.push_back(first + lane);
  for (std::size_t at = text.size(); at > 1; --at) named.push_back(text[at - 1] - '0');
  const bool is_valid = is_target
                            ? !named.empty() && named.back() < lanes &&
                                  std::ranges::adjacent_find(named, std::greater_equal<>()) == named.end()
                            : named.size() == lanes && std::ranges::max(named) < 2 * lanes;
  if (!is_valid || (!text.empty() && text[0] != (lanes == 2 ? 'h' : 'b')))
    in.fail(operand.span,
            lanes == 2 ? "expected a selector such as '.h10'" : "expected a selector such as '.b3210'");
  return named;
}

void compute_lanes(Translation& in) {
  const std::string_view opcode = in.statement().opcode;
  const auto operation = look_up(video_operators, opcode.substr(0, opcode.size() - 1)).value();
  const unsigned lanes = opcode.back() - '0';
  const DataType to{in.type().kind, 32 / lanes};
  const DataType left{in.type().kind, to.bits};
  const DataType right{in.type().kind, to.bits};
  const bool saturates = in.take("sat");
  const bool accumulates = !saturates && in.take("add");
  in.expect(4);
  std::array operands = {in[0], in[1], in[2]};
  const auto compute = [=, targets = take_lanes(in, operands[0], lanes, 0, true),
                        lefts = take_lanes(in, operands[1], lanes, 0, false),
                        rights = take_lanes(in, operands[2], lanes, lanes, false)](Operands x) {
    const std::uint64_t both = x[0] | x[1] << 32U;
    const auto most = static_cast<std::int64_t>(ones(to.bits - (to.is_signed() ? 1 : 0)));
    std::uint64_t result = x[2];
    for (const unsigned lane : targets) {
      const std::int64_t value = operation(extended(both >> lefts[lane] * to.bits, left),
                                           extended(both >> rights[lane] * to.bits, right));
      const std::uint64_t bits = saturates ? std::clamp(value, to.is_signed() ? ~most : 0, most) : value;
      const std::uint64_t mask = ones(to.bits) << lane * to.bits;
      result = accumulates ? result + bits : (result & ~mask) | (bits << lane * to.bits & mask);
    }
    return result;
  };
  const Register result =
      in.out.evaluate(compute, {in.read(operands[1], u32), in.read(operands[2], u32), in.read(3, u32)});
  in.write(operands[0], in.out.cut(result, 32), u32);
}

}  // namespace

Meaning video_instruction(std::string_view opcode) {
  const bool has_lanes = opcode.ends_with('2') || opcode.ends_with('4');
  return has_lanes && look_up(video_operators, opcode.substr(0, opcode.size() - 1)) ? compute_lanes : nullptr;
}

}  // namespace fenceline::ptx
