#include "translate/cpus/instructions.hpp"

namespace fenceline::cpus {
namespace {

class PowerInstructions final : public Instructions {
 public:
  using Instructions::Instructions;

  [[nodiscard]] Register registers() const override { return 31; }
  [[nodiscard]] std::string name(Register id, bool) const override { return r(id); }

  void move(Register target, const Operand& source, bool) override {
    if (!source.held) return add("li {},{}", r(target), source.constant);
    if (source.held != target) add("mr {},{}", r(target), r(*source.held));
  }

  void widen(Register target, Register source, bool is_signed) override {
    is_signed ? add("extsw {},{}", r(target), r(source)) : add("clrldi {},{},32", r(target), r(source));
  }

  bool compute(Op op, IntType type, Register target, Register left, const Operand& right) override {
    const bool is_wide = type.bits == 64;
    if (op >= Op::ShiftLeft && is_wide && right.held) return false;
    if (op == Op::ShiftLeft && !right.held)
      return compute(Op::Multiply, type, target, left, {.constant = apply(op, type, 1, right.constant)});
    if (is_small(right) && (op == Op::Add || op == Op::Multiply || (op == Op::ShiftRight && is_wide))) {
      const char* const shift = type.is_signed ? "sradi" : "srdi";
      add("{} {},{},{}",
          op == Op::Add        ? "addi"
          : op == Op::Multiply ? "mulli"
                               : shift,
          r(target), r(left), right.constant);
      return true;
    }
    const std::array mnemonics = {"add", "sub", "mull", "div", "",
                                  "and", "or",  "xor",  "slw", type.is_signed ? "sraw" : "srw"};
    const std::string operand = r(in_register(right, is_wide));
    const bool has_size = op == Op::Multiply || op == Op::Divide;
    add("{}{}{} {},{},{}", word_for(mnemonics, op, Op::Add), has_size ? (is_wide ? "d" : "w") : "",
        op == Op::Divide && !type.is_signed ? "u" : "", r(target), r(left), operand);
    return true;
  }

  /// With no branch, so that the result depends on the operands. It is first computed as a sign.
  void compare(Relation relation, bool is_wide, Register target, Register left,
               const Operand& right) override {
    const Register other = in_register(right, is_wide);
    const Register spare = temporary();
    const auto step = [&](Op op, Register result, Register first, Register second) {
      compute(op, long_type, result, first, {second});
    };
    step(Op::Subtract, target, left, other);
    if (relation <= Relation::Unequal) {
      step(Op::Subtract, spare, other, left);
      step(Op::BitOr, target, target, spare);
    } else {
      // The sign of the difference is wrong if that has overflowed.
      const Register differences = temporary();
      step(Op::BitXor, differences, left, other);
      step(Op::BitXor, spare, target, left);
      step(Op::BitAnd, spare, spare, differences);
      step(Op::BitXor, target, target, spare);
    }
    is_wide ? add("srdi {0},{0},63", r(target)) : add("rlwinm {0},{0},1,31,31", r(target));
    if (relation == Relation::Equal || relation == Relation::NotLess) add("xori {0},{0},1", r(target));
  }

  void branch(Relation relation, bool is_wide, Register left, const Operand& right,
              const std::string& label) override {
    if (is_small(right) && !is_wide) {
      add("cmpwi {},{}", r(left), right.constant);
    } else if (const Register other = in_register(right, is_wide); is_wide && relation <= Relation::Unequal) {
      add("xor. {},{},{}", r(temporary()), r(left), r(other));
    } else {
      add("cmp{} {},{}", is_wide ? 'd' : 'w', r(left), r(other));
    }
    add("{} {}", word_for(std::array{"beq", "bne", "blt", "bge"}, relation), label);
  }

  void jump(const std::string& label) override { add("b {}", label); }

  void fence(const EventLabel& label) override { add("{}", mode_text(label, Vocabulary::Power)); }

  void load(const EventLabel& label, bool is_wide, Register target, const Place& place) override {
    if (label.is_exclusive()) return add("l{}arx {},r0,{}", is_wide ? 'd' : 'w', r(target), r(place.base));
    add("{} {},0({})", is_wide ? "ld" : "lwz", r(target), r(place.base));
  }

  void store(const EventLabel& label, bool is_wide, const Operand& value, const Place& place,
             const std::string& if_failed) override {
    const char size = is_wide ? 'd' : 'w';
    const std::string operand = r(in_register(value, is_wide));
    if (!label.is_exclusive()) return add("st{} {},0({})", size, operand, r(place.base));
    add("st{}cx. {},r0,{}", size, operand, r(place.base));
    add("bne {}", if_failed);
  }

 private:
  /// In an address, r0 stands for 0.
  static std::string r(Register id) { return fmt::format("r{}", id + 1); }

  static bool is_small(const Operand& operand) {
    return !operand.held && operand.constant >= INT16_MIN && operand.constant <= INT16_MAX;
  }
};

}  // namespace

std::unique_ptr<Instructions> power_instructions(std::size_t thread) {
  return std::make_unique<PowerInstructions>(thread);
}

}  // namespace fenceline::cpus
