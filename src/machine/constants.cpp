#include "machine/constants.hpp"

#include <utility>

#include "machine/arithmetic.hpp"

namespace fenceline::machine {

bool Constants::Known::is_address() const {
  return kind == Kind::InObject || (kind == Kind::Constant && value >= object_stride);
}

Constants::Constants(const Code& code, std::size_t thread) : memory_(code.memory) {
  const Function& function = code.function_of(thread);
  const std::vector<Value>& frame = code.threads[thread].frame;
  known_.resize(frame.size());
  for (std::size_t id = 0; id < frame.size(); ++id) {
    if (function.is_input[id]) known_[id] = {Known::Kind::Constant, frame[id]};
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const Instruction& instruction : function.code) {
      for (const Register id : results_of(instruction)) {
        const Known joined = join(known_[id], result_of(instruction));
        has_changed = std::exchange(known_[id], joined) != joined || has_changed;
      }
    }
  }
}

Constants::Known Constants::join(Known first, Known second) {
  if (first.kind == Known::Kind::Nothing) return second;
  if (second.kind == Known::Kind::Nothing || first == second) return first;
  const bool share_an_object =
      first.is_address() && second.is_address() && object_of(first.value) == object_of(second.value);
  return share_an_object ? Known{Known::Kind::InObject, first.value} : Known{Known::Kind::Any};
}

Constants::Known Constants::result_of(const Instruction& instruction) const {
  using enum Known::Kind;
  const Opcode op = instruction.op;
  if (op == Opcode::Select) return join(known_[instruction.b], known_[instruction.c]);
  if (op > Opcode::Less) return {Any};
  const Known left = known_[instruction.a];
  const Known right = op >= Opcode::Add ? known_[instruction.b] : Known{Constant};
  if (left.kind == Nothing || right.kind == Nothing) return {};
  if (left.kind == Constant && right.kind == Constant)
    return {Constant, compute(op, instruction.type, left.value, right.value)};
  // No index leads from one object to another.
  const bool moves =
      op == Opcode::Move || (instruction.type.bits == 64 && (op == Opcode::Cast || op == Opcode::Add));
  if (moves && left.is_address() && !right.is_address()) return {InObject, left.value};
  if (op == Opcode::Add && moves && right.is_address() && !left.is_address()) return {InObject, right.value};
  return {Any};
}

std::optional<Value> Constants::value(Register id) const {
  return known_[id].kind == Known::Kind::Constant ? std::optional(known_[id].value) : std::nullopt;
}

std::vector<Value> Constants::cells(Register id) const {
  if (const std::optional<Value> address = value(id)) return {*address};
  std::vector<Value> addresses;
  for (CellId cell = 0; cell < memory_.cells(); ++cell) {
    const Value address = memory_.address(cell);
    if (!known_[id].is_address() || object_of(address) == object_of(known_[id].value))
      addresses.push_back(address);
  }
  return addresses;
}

bool Constants::may_alias(Register own, const Constants& thread, Register other) const {
  if (value(own) && thread.value(other)) return value(own) == thread.value(other);
  return !knows_object(own) || !thread.knows_object(other) ||
         object_of(known_[own].value) == object_of(thread.known_[other].value);
}

}  // namespace fenceline::machine
