#include "machine/uses.hpp"

#include <map>
#include <set>

namespace fenceline::machine {
namespace {

/// Follows a value that was read through the instructions up to the next steps.
class ValueTrace {
 public:
  ValueTrace(const Function& function, const Instruction& read) : function_(function), read_(read) {}

  /// Whether nothing from `start` on needs the value.
  bool is_unused(std::size_t start) { return follow(start, {{read_.target, Holds::Copy}}); }

  /// Whether all values but that of one register, which is known before the read, lead to the same. For a
  /// compare-exchange, that is the expected one.
  std::optional<Register> only_compared_with(std::size_t at) {
    may_compare_ = true;
    Registers known = {{read_.target, Holds::Copy}};
    if (read_.op != Opcode::CompareExchange) return follow(at + 1, known) ? compared_with_ : std::nullopt;
    known[read_.c] = Holds::Zero;
    compared_with_ = read_.b;
    return follow(read_.other, known) ? compared_with_ : std::nullopt;
  }

  [[nodiscard]] std::vector<std::uint32_t> ends() const { return {ends_.begin(), ends_.end()}; }
  /// Whether each way that was followed leads to the header of a loop whose first step is the read, `at`.
  [[nodiscard]] bool leads_back_to(std::size_t at) const {
    const auto goes_straight_on = [](const Instruction& one) {
      return one.op <= Opcode::Select || one.op == Opcode::Loop;
    };
    return ends_.size() == 1 && *ends_.begin() < at && function_.code[*ends_.begin()].op == Opcode::Loop &&
           std::all_of(&function_.code[*ends_.begin()], &function_.code[at], goes_straight_on);
  }

 private:
  enum class Holds : std::uint8_t { Copy, Derived, Zero, NotZero, Other };
  /// Those that have been written since the read.
  using Registers = std::map<Register, Holds>;

  static Holds holds(const Registers& known, Register id) {
    const auto found = known.find(id);
    return found == known.end() ? Holds::Other : found->second;
  }

  bool follow(std::size_t at, Registers known) {
    const auto depends = [&](Register id) { return holds(known, id) <= Holds::Derived; };
    for (; instructions_left_-- > 0; ++at) {
      const Instruction& next = function_.code[at];
      if (is_step(next.op) || next.op == Opcode::Loop) ends_.insert(at);
      if (is_step(next.op) || next.op == Opcode::Loop)
        return std::ranges::none_of(function_.sites[at].live, depends);
      if (next.op <= Opcode::Select) {
        const Holds result = result_of(next, known);
        known[next.target] = result;
        continue;
      }
      if (std::ranges::any_of(operands_of(next), depends)) return false;
      const bool branches = next.op == Opcode::JumpIf || next.op == Opcode::JumpUnless;
      const Holds test = branches ? holds(known, next.a) : Holds::Other;
      if (branches && test == Holds::Other && !follow(next.other, known)) return false;
      const bool jumps = test != Holds::Other && (test == Holds::NotZero) == (next.op == Opcode::JumpIf);
      if (jumps || next.op == Opcode::Jump) at = next.other - std::size_t{1};
    }
    return false;
  }

  Holds result_of(const Instruction& instruction, const Registers& known) {
    const Holds first = holds(known, instruction.a);
    const bool is_truth = first == Holds::Zero || first == Holds::NotZero;
    if (instruction.op == Opcode::Move ||
        (instruction.op == Opcode::Cast && (first == Holds::Zero || instruction.type == read_.type)))
      return first == Holds::NotZero && instruction.op == Opcode::Cast ? Holds::Other : first;
    if (instruction.op == Opcode::Not && is_truth) return first == Holds::Zero ? Holds::NotZero : Holds::Zero;
    if (instruction.op == Opcode::Select && is_truth)
      return holds(known, first == Holds::Zero ? instruction.c : instruction.b);
    if (instruction.op == Opcode::Equal && may_compare_) {
      const auto [value, other] = first == Holds::Copy ? std::pair(instruction.a, instruction.b)
                                                       : std::pair(instruction.b, instruction.a);
      if (holds(known, value) == Holds::Copy && !known.contains(other) &&
          compared_with_.value_or(other) == other) {
        compared_with_ = other;
        return Holds::Zero;
      }
    }
    const auto depends = [&](Register id) { return holds(known, id) <= Holds::Derived; };
    return std::ranges::any_of(operands_of(instruction), depends) ? Holds::Derived : Holds::Other;
  }

  const Function& function_;
  const Instruction& read_;
  bool may_compare_ = false;
  std::optional<Register> compared_with_;
  /// The steps and loop headers at which the ways end.
  std::set<std::size_t> ends_;
  int instructions_left_ = 100;
};

}  // namespace

void find_uses_of_reads(Function& function) {
  for (std::size_t at = 0; at < function.code.size(); ++at) {
    Instruction& read = function.code[at];
    Site& site = function.sites[at];
    if (site.commutes_as) {
      std::size_t second_half = at;
      while (function.code[second_half].op != Opcode::FinishUpdate) ++second_half;
      if (!ValueTrace(function, read).is_unused(second_half + 1)) site.commutes_as.reset();
    }
    if (read.op != Opcode::CompareExchange && (read.op != Opcode::Load || function.loops.empty())) continue;
    ValueTrace trace(function, read);
    const std::optional<Register> other = trace.only_compared_with(at);
    site.is_retried = other && read.op == Opcode::CompareExchange && trace.leads_back_to(at);
    if (read.op == Opcode::CompareExchange)
      site.after_failure = other ? trace.ends() : std::vector{read.other};
    site.is_only_compared = other.has_value();
    if (other) read.b = *other;
  }
}

}  // namespace fenceline::machine
