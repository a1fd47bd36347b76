// A value of 32 bits is kept sign-extended, whatever its type.

#include "translate/cpus/instructions.hpp"
#include "vocabulary/cpu_fences.hpp"

namespace fenceline::cpus {
namespace {

class RiscvInstructions final : public Instructions {
 public:
  using Instructions::Instructions;

  [[nodiscard]] Register registers() const override { return 32 - first_register; }
  [[nodiscard]] std::string name(Register id, bool) const override { return x(id); }

  void move(Register target, const Operand& source, bool) override {
    if (!source.held) return add("li {},{}", x(target), source.constant);
    if (source.held != target) add("mv {},{}", x(target), x(*source.held));
  }

  void widen(Register target, Register source, bool is_signed) override {
    if (is_signed) return move(target, {source}, true);
    compute(Op::BitAnd, long_type, target, source, {.constant = UINT32_MAX});
  }

  void narrow(Register target, Register source) override { add("addiw {},{},0", x(target), x(source)); }

  bool compute(Op op, IntType type, Register target, Register left, const Operand& right) override {
    const std::array mnemonics = {"add", "sub", "mul", type.is_signed ? "div" : "divu", "", "and",
                                  "or",  "xor", "sll", type.is_signed ? "sra" : "srl"};
    constexpr Value largest = 2047;
    const bool is_bitwise = op >= Op::BitAnd && op <= Op::BitXor;
    const bool is_immediate = !right.held && (op == Op::Add || op >= Op::BitAnd) &&
                              right.constant >= -largest && right.constant <= largest;
    const std::string operand = is_immediate ? std::to_string(right.constant) : held(right);
    add("{}{}{} {},{},{}", word_for(mnemonics, op, Op::Add), is_immediate ? "i" : "",
        is_bitwise || type.bits == 64 ? "" : "w", x(target), x(left), operand);
    return true;
  }

  void compare(Relation relation, bool, Register target, Register left, const Operand& right) override {
    const std::string other = held(right);
    add("slt {},{},{}", x(target), x(left), other);
    if (relation <= Relation::Unequal) {
      const Register is_greater = temporary();
      add("slt {},{},{}", x(is_greater), other, x(left));
      add("or {0},{0},{1}", x(target), x(is_greater));
    }
    if (relation == Relation::Equal || relation == Relation::NotLess) add("xori {0},{0},1", x(target));
  }

  void branch(Relation relation, bool, Register left, const Operand& right,
              const std::string& label) override {
    const std::string other = held(right);
    add("{} {},{},{}", word_for(std::array{"beq", "bne", "blt", "bge"}, relation), x(left), other, label);
  }

  void jump(const std::string& label) override { add("j {}", label); }

  void fence(const EventLabel& label) override { add("{}", spell_cpu_fence(label.tags.mark())); }

  void load(const EventLabel& label, bool is_wide, Register target, const Place& place) override {
    add("{}{} {},0({})", label.is_exclusive() ? "lr." : "l", suffix(label, is_wide), x(target),
        x(place.base));
  }

  void store(const EventLabel& label, bool is_wide, const Operand& value, const Place& place,
             const std::string& if_failed) override {
    const std::string operands = fmt::format("{},0({})", held(value), x(place.base));
    if (!label.is_exclusive()) return add("s{} {}", suffix(label, is_wide), operands);
    const Register status = temporary();
    add("sc.{} {},{}", suffix(label, is_wide), x(status), operands);
    branch(Relation::Unequal, false, status, {}, if_failed);
  }

  bool update(const EventLabel& label, Function function, IntType type, std::optional<Register> target,
              const Operand& operand, const Place& place) override {
    const std::string value = held(operand);
    add("amo{}{}.{} {},{},({})",
        word_for(std::array{"swap", "add", "and", "or", "xor", "min", "max"}, function),
        function >= Function::Minimum && !type.is_signed ? "u" : "", suffix(label, type.bits == 64),
        target ? x(*target) : "x0", value, x(place.base));
    return true;
  }

 private:
  static constexpr Register first_register = 5;

  static std::string x(Register id) { return fmt::format("x{}", first_register + id); }

  static std::string suffix(const EventLabel& label, bool is_wide) {
    const Tags tags = label.tags;
    return fmt::format("{}{}", is_wide ? 'd' : 'w',
                       tags.has(Tag::AcqRel)    ? ".aqrl"
                       : tags.has(Tag::Acquire) ? ".aq"
                       : tags.has(Tag::Release) ? ".rl"
                                                : "");
  }

  std::string held(const Operand& operand) {
    return !operand.held && operand.constant == 0 ? "x0" : x(in_register(operand, true));
  }
};

}  // namespace

std::unique_ptr<Instructions> riscv_instructions(std::size_t thread) {
  return std::make_unique<RiscvInstructions>(thread);
}

}  // namespace fenceline::cpus
