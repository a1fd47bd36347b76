#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "vocabulary/labels.hpp"
#include "vocabulary/operators.hpp"

/// Writes a C test in a CPU's assembly, with what herd7 runs wherever that is enough.
namespace fenceline::cpus {

/// An index into the registers that an instruction set leaves to a thread.
using Register = int;

/// A register, or else a constant.
struct Operand {
  std::optional<Register> held;
  Value constant = 0;
};

/// A location that an instruction names; or else a register with its address.
struct Place {
  std::string name;
  Register base = 0;
};

/// Of signed values.
enum class Relation : std::uint8_t { Equal, Unequal, Less, NotLess };

/// The cells of one column. A value of up to 32 bits has only those in its register, and one of 64 is wide.
class Instructions {
 public:
  /// The labels have the thread's number.
  explicit Instructions(std::size_t thread) : thread_(thread) {}
  virtual ~Instructions() = default;

  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// The registers from `first` on are free again.
  void free_from(Register first) { next_free_ = first; }
  Register temporary() { return next_free_++; }
  [[nodiscard]] bool has_enough_registers() const { return next_free_ <= registers(); }
  Register in_register(const Operand& operand, bool is_wide);
  std::string new_label() { return fmt::format("L{}_{}", thread_, labels_++); }
  void place(const std::string& label) { cells_.push_back(label + ":"); }

  [[nodiscard]] virtual Register registers() const = 0;
  /// The wide name is also that of a declaration or a condition.
  [[nodiscard]] virtual std::string name(Register id, bool is_wide = true) const = 0;
  [[nodiscard]] virtual bool can_name_locations() const { return false; }

  virtual void move(Register target, const Operand& source, bool is_wide) = 0;
  /// To a wide value from one of 32 bits, and back.
  virtual void widen(Register target, Register source, bool is_signed) = 0;
  virtual void narrow(Register target, Register source) { move(target, {source}, false); }
  /// An operator from `Add` to `ShiftRight` but `Remainder`, on 32 or 64 bits. The target is not `right`.
  /// Returns whether there is such an instruction.
  virtual bool compute(Op op, IntType type, Register target, Register left, const Operand& right) = 0;
  /// These two have a target that is no operand. They branch, unless an instruction set does better.
  virtual void compare(Relation relation, bool is_wide, Register target, Register left, const Operand& right);
  virtual void select(Register target, bool is_wide, Register test, bool is_test_wide, const Operand& if_true,
                      const Operand& if_false);
  virtual void branch(Relation relation, bool is_wide, Register left, const Operand& right,
                      const std::string& label) = 0;
  virtual void jump(const std::string& label) = 0;

  virtual void fence(const EventLabel& label) = 0;
  /// The label says whether it acquires or releases, and whether it is exclusive.
  virtual void load(const EventLabel& label, bool is_wide, Register target, const Place& place) = 0;
  /// One that is exclusive, or x86's compare-exchange, goes to `if_failed`.
  virtual void store(const EventLabel& label, bool is_wide, const Operand& value, const Place& place,
                     const std::string& if_failed) = 0;

  /// What an atomic instruction does to the old value.
  enum class Function : std::uint8_t { Swap, Add, And, Or, Xor, Minimum, Maximum };
  /// With no target, the old value is not needed. Returns whether there is such an instruction.
  virtual bool update(const EventLabel& label, Function function, IntType type,
                      std::optional<Register> target, const Operand& operand, const Place& place);
  /// Where there are no exclusives. It leaves the old value in `target`, and goes to `if_failed`.
  virtual void compare_exchange(bool is_wide, Register target, const Operand& expected,
                                const Operand& desired, const Place& place, const std::string& if_failed);

 protected:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    cells_.push_back(fmt::format(text, std::forward<Arguments>(arguments)...));
  }

 private:
  std::size_t thread_;
  std::vector<std::string> cells_;
  Register next_free_ = 0;
  int labels_ = 0;
};

/// An entry of a table in the order of an enumeration that starts at `first`.
template <typename Enum, std::size_t Size>
std::string_view word_for(const std::array<const char*, Size>& words, Enum value, Enum first = {}) {
  return words.at(static_cast<std::size_t>(value) - static_cast<std::size_t>(first));
}

std::unique_ptr<Instructions> x86_instructions(std::size_t thread);
std::unique_ptr<Instructions> arm_instructions(std::size_t thread);
std::unique_ptr<Instructions> riscv_instructions(std::size_t thread);
std::unique_ptr<Instructions> power_instructions(std::size_t thread);

}  // namespace fenceline::cpus
