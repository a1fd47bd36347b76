#include "machine/process/word.hpp"

#include "machine/arithmetic.hpp"

namespace fenceline::machine {

std::uint64_t unset_bits(const Instruction& instruction, const Word& left, const Word& right) {
  const IntType type = instruction.type;
  const auto moved = [&](std::uint64_t bits) {
    return static_cast<std::uint64_t>(compute(instruction.op, type, Value(bits), Value(right.bits)));
  };
  const auto wrapped = [&](std::uint64_t bits) {
    return static_cast<std::uint64_t>(wrap(Value(bits), type));
  };
  const std::uint64_t either = left.unset | right.unset;
  switch (instruction.op) {
    case Opcode::Move:
    case Opcode::Cast:
      return moved(left.unset);
    case Opcode::Not:
      return static_cast<std::uint64_t>(left.unset != 0 && (left.bits & ~left.unset) == 0);
    case Opcode::Equal:
      return static_cast<std::uint64_t>(either != 0 && ((left.bits ^ right.bits) & ~either) == 0);
    case Opcode::Less:
    case Opcode::FloatEqual:
    case Opcode::FloatLess:
      return static_cast<std::uint64_t>(either != 0);
    case Opcode::And:
      return wrapped(either & (left.bits | left.unset) & (right.bits | right.unset));
    case Opcode::Or:
      return wrapped(either & (~left.bits | left.unset) & (~right.bits | right.unset));
    case Opcode::Xor:
      return wrapped(either);
    case Opcode::ShiftLeft:
    case Opcode::ShiftRight:
      return right.unset != 0 ? wrapped(UINT64_MAX) : moved(left.unset);
    case Opcode::Add:
    case Opcode::Subtract:
    case Opcode::Multiply:
      // A carry goes only upward.
      return wrapped(either | -either);
    default:
      const bool has_right = operands_of(instruction).count > 1;
      if ((has_right ? either : left.unset) == 0) return 0;
      return instruction.op < Opcode::MultiplyHigh ? wrapped(UINT64_MAX) : UINT64_MAX;
  }
}

// The number is a hash, so that it does not depend on which thread asks first.
std::uint64_t WideValues::pack(Halves halves) const {
  if (halves == Halves{}) return 0;
  const std::uint64_t number = mix(mix(1, halves[0]), halves[1]);
  const std::scoped_lock lock(mutex_);
  if (number == 0 || known_.try_emplace(number, halves).first->second != halves)
    throw InternalError("two values of 16 bytes have one number");
  return number;
}

WideValues::Halves WideValues::unpack(std::uint64_t number) const {
  const std::scoped_lock lock(mutex_);
  const auto found = known_.find(number);
  return found == known_.end() ? Halves{} : found->second;
}

}  // namespace fenceline::machine
