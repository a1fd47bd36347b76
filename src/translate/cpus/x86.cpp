// rax is kept for compare-exchanges. herd7 has no sub, no xadd and no movslq.

#include "translate/cpus/instructions.hpp"

namespace fenceline::cpus {
namespace {

class X86Instructions final : public Instructions {
 public:
  using Instructions::Instructions;

  [[nodiscard]] Register registers() const override { return old_names.size() + 8; }
  [[nodiscard]] std::string name(Register id, bool is_wide) const override {
    const auto index = static_cast<std::size_t>(id);
    if (index < old_names.size()) return fmt::format("{}{}", is_wide ? 'r' : 'e', old_names.at(index));
    return fmt::format("r{}{}", index - old_names.size() + 8, is_wide ? "" : "d");
  }
  [[nodiscard]] bool can_name_locations() const override { return true; }

  void move(Register target, const Operand& source, bool is_wide) override {
    if (source.held != target)
      add("mov{} {},{}", size(is_wide), text(source, is_wide), text({target}, is_wide));
  }

  void widen(Register target, Register source, bool is_signed) override {
    add("movl {},{}", text({source}, false), text({target}, false));
    if (!is_signed) return;
    compute(Op::BitXor, long_type, target, target, {.constant = -Value{INT32_MIN}});
    compute(Op::Add, long_type, target, target, {.constant = INT32_MIN});
  }

  bool compute(Op op, IntType type, Register target, Register left, const Operand& right) override {
    const bool is_wide = type.bits == 64;
    if (op == Op::Multiply || op == Op::Divide || (op >= Op::ShiftLeft && right.held)) return false;
    if (op == Op::Subtract) {
      const Register negated = temporary();
      compute(Op::BitXor, type, negated, in_register(right, is_wide), {.constant = -1});
      compute(Op::Add, type, negated, negated, {.constant = 1});
      return compute(Op::Add, type, target, left, {negated});
    }
    const std::array mnemonics = {"add", "",   "",    "",    "",
                                  "and", "or", "xor", "shl", type.is_signed ? "sar" : "shr"};
    const std::string operand = small(right, is_wide);
    move(target, {left}, is_wide);
    add("{}{} {},{}", word_for(mnemonics, op, Op::Add),
        op == Op::BitAnd || op >= Op::ShiftLeft ? "" : size(is_wide), operand, text({target}, is_wide));
    return true;
  }

  void branch(Relation relation, bool is_wide, Register left, const Operand& right,
              const std::string& label) override {
    const std::string operand = small(right, is_wide);
    add("cmp{} {},{}", size(is_wide), operand, text({left}, is_wide));
    add("{} {}", word_for(std::array{"je", "jne", "jlt", "jge"}, relation), label);
  }

  void jump(const std::string& label) override { add("jmp {}", label); }

  void fence(const EventLabel&) override { add("mfence"); }

  void load(const EventLabel&, bool is_wide, Register target, const Place& place) override {
    add("mov{} {},{}", size(is_wide), text(place), text({target}, is_wide));
  }

  void store(const EventLabel&, bool is_wide, const Operand& value, const Place& place,
             const std::string&) override {
    const std::string operand = small(value, is_wide);
    add("mov{} {},{}", size(is_wide), operand, text(place));
  }

  bool update(const EventLabel&, Function function, IntType type, std::optional<Register> target,
              const Operand& operand, const Place& place) override {
    const bool is_wide = type.bits == 64;
    if (function == Function::Swap) {
      const Register held = target ? *target : temporary();
      move(held, operand, is_wide);
      add("xchg{} {},{}", size(is_wide), text({held}, is_wide), text(place));
      return true;
    }
    if (target || (function != Function::Add && function != Function::Or && function != Function::Xor))
      return false;
    const std::string value = small(operand, is_wide);
    add("lock; {}{} {},{}", word_for(std::array{"", "add", "", "or", "xor"}, function), size(is_wide), value,
        text(place));
    return true;
  }

  void compare_exchange(bool is_wide, Register target, const Operand& expected, const Operand& desired,
                        const Place& place, const std::string& if_failed) override {
    const std::string_view accumulator = is_wide ? "%rax" : "%eax";
    const Register value = in_register(desired, is_wide);
    add("mov{} {},{}", size(is_wide), text(expected, is_wide), accumulator);
    add("lock; cmpxchg{} {},{}", size(is_wide), text(place), text({value}, is_wide));
    add("mov{} {},{}", size(is_wide), accumulator, text({target}, is_wide));
    add("jne {}", if_failed);
  }

 private:
  static constexpr std::array old_names = {"bx", "cx", "dx", "si", "di"};

  static std::string_view size(bool is_wide) { return is_wide ? "q" : "l"; }

  [[nodiscard]] std::string text(const Operand& operand, bool is_wide) const {
    return operand.held ? "%" + name(*operand.held, is_wide) : fmt::format("${}", operand.constant);
  }
  [[nodiscard]] std::string text(const Place& place) const {
    return fmt::format("({})", place.name.empty() ? text({place.base}, true) : place.name);
  }
  /// Only a move to a register takes a constant of 64 bits.
  std::string small(const Operand& operand, bool is_wide) {
    const bool fits = operand.constant == wrap(operand.constant, int_type);
    return text(fits ? operand : Operand{in_register(operand, is_wide)}, is_wide);
  }
};

}  // namespace

std::unique_ptr<Instructions> x86_instructions(std::size_t thread) {
  return std::make_unique<X86Instructions>(thread);
}

}  // namespace fenceline::cpus
