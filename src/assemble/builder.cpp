#include "assemble/builder.hpp"

namespace fenceline::assemble {

BlockId Builder::add_block() {
  body_.blocks.emplace_back().place = place;
  return body_.blocks.size() - 1;
}

Step& Builder::emit(const machine::Instruction& instruction) {
  return block().steps.emplace_back(Step{instruction, place});
}

Register Builder::compute(machine::Instruction instruction) {
  if (const std::optional<Register> known = fold(instruction, draft_.constants)) return *known;
  instruction.target = fresh();
  return emit(instruction).target;
}

Register Builder::cut(Register whole, unsigned bits) {
  return is_machine_width(bits) ? apply(Opcode::Cast, whole, 0, unsigned_of(bits))
                                : apply(Opcode::And, whole, constant(mask_of(bits)));
}

Register Builder::local(std::uint32_t index) {
  const machine::Instruction made{
      .op = Opcode::Local, .target = fresh(), .a = constant(draft_.image.locals[index].size), .other = index};
  return body_.blocks.front().steps.emplace_back(Step{made, place}).target;
}

void Builder::fail(FailureKind kind, const std::string& reason) {
  emit({.op = Opcode::Fail, .other = draft_.message(kind, reason)});
  block().exit = {};
}

}  // namespace fenceline::assemble
