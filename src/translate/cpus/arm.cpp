#include "translate/cpus/instructions.hpp"

namespace fenceline::cpus {
namespace {

class ArmInstructions final : public Instructions {
 public:
  using Instructions::Instructions;

  [[nodiscard]] Register registers() const override { return 29; }
  [[nodiscard]] std::string name(Register id, bool is_wide) const override {
    return fmt::format("{}{}", is_wide ? 'X' : 'W', id);
  }

  void move(Register target, const Operand& source, bool is_wide) override {
    if (source.held != target) add("MOV {},{}", name(target, is_wide), text(source, is_wide));
  }

  void widen(Register target, Register source, bool is_signed) override {
    add("{} {},{}", is_signed ? "SXTW" : "MOV", name(target, is_signed), name(source, false));
  }

  bool compute(Op op, IntType type, Register target, Register left, const Operand& right) override {
    const bool is_wide = type.bits == 64;
    const std::array mnemonics = {"ADD", "SUB", "MUL", type.is_signed ? "SDIV" : "UDIV", "", "AND",
                                  "ORR", "EOR", "LSL", type.is_signed ? "ASR" : "LSR"};
    const bool takes_constant = op <= Op::Subtract || op >= Op::ShiftLeft;
    const std::string operand = takes_constant ? small(right, is_wide) : held(right, is_wide);
    add("{} {},{},{}", word_for(mnemonics, op, Op::Add), name(target, is_wide), name(left, is_wide), operand);
    return true;
  }

  void compare(Relation relation, bool is_wide, Register target, Register left,
               const Operand& right) override {
    set_flags(is_wide, left, right);
    add("CSET {},{}", name(target, false), word_for(conditions, relation));
  }

  void select(Register target, bool is_wide, Register test, bool is_test_wide, const Operand& if_true,
              const Operand& if_false) override {
    const std::string first = held(if_true, is_wide);
    const std::string second = held(if_false, is_wide);
    set_flags(is_test_wide, test, {});
    add("CSEL {},{},{},NE", name(target, is_wide), first, second);
  }

  void branch(Relation relation, bool is_wide, Register left, const Operand& right,
              const std::string& label) override {
    if (relation <= Relation::Unequal && !right.held && right.constant == 0)
      return add("{} {},{}", relation == Relation::Equal ? "CBZ" : "CBNZ", name(left, is_wide), label);
    set_flags(is_wide, left, right);
    add("B.{} {}", word_for(conditions, relation), label);
  }

  void jump(const std::string& label) override { add("B {}", label); }

  void fence(const EventLabel& label) override { add("{}", mode_text(label, Vocabulary::Arm)); }

  void load(const EventLabel& label, bool is_wide, Register target, const Place& place) override {
    add("LD{}{}R {},[{}]", label.tags.has(Tag::Acquire) ? "A" : "", label.is_exclusive() ? "X" : "",
        name(target, is_wide), name(place.base, true));
  }

  void store(const EventLabel& label, bool is_wide, const Operand& value, const Place& place,
             const std::string& if_failed) override {
    const std::string_view order = label.tags.has(Tag::Release) ? "L" : "";
    const std::string operands = fmt::format("{},[{}]", held(value, is_wide), name(place.base, true));
    if (!label.is_exclusive()) return add("ST{}R {}", order, operands);
    const Register status = temporary();
    add("ST{}XR {},{}", order, name(status, false), operands);
    branch(Relation::Unequal, false, status, {}, if_failed);
  }

 private:
  static constexpr std::array conditions = {"EQ", "NE", "LT", "GE"};

  [[nodiscard]] std::string text(const Operand& operand, bool is_wide) const {
    return operand.held ? name(*operand.held, is_wide) : fmt::format("#{}", operand.constant);
  }
  std::string held(const Operand& operand, bool is_wide) {
    return name(in_register(operand, is_wide), is_wide);
  }
  std::string small(const Operand& operand, bool is_wide) {
    constexpr Value largest = 4095;
    return operand.constant >= 0 && operand.constant <= largest ? text(operand, is_wide)
                                                                : held(operand, is_wide);
  }
  void set_flags(bool is_wide, Register left, const Operand& right) {
    const std::string operand = small(right, is_wide);
    add("CMP {},{}", name(left, is_wide), operand);
  }
};

}  // namespace

std::unique_ptr<Instructions> arm_instructions(std::size_t thread) {
  return std::make_unique<ArmInstructions>(thread);
}

}  // namespace fenceline::cpus
