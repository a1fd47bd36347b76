#include "machine/code.hpp"

namespace fenceline::machine {

bool Code::has(Opcode op) const {
  return std::ranges::any_of(functions, [&](const Function& function) {
    return std::ranges::find(function.code, op, &Instruction::op) != function.code.end();
  });
}

Few operands_of(const Instruction& instruction) {
  using enum Opcode;
  const auto first = [&](std::size_t count) {
    return Few{{instruction.a, instruction.b, instruction.c}, count};
  };
  const Opcode op = instruction.op;
  if (op == Jump || op == CompilerFence || op == Fence || op == Choose || op == Depart || op == End ||
      op == Return || op == ThreadLocal || op == Fail)
    return {};
  if (op == Select || op == FinishUpdate) return first(3);
  const bool has_two =
      (op >= Add && op <= FloatLess) || op == Pack || op == Wait || op == CompareExchange || op == Store;
  return first(has_two ? 2 : 1);
}

Few results_of(const Instruction& instruction) {
  using enum Opcode;
  const Opcode op = instruction.op;
  if (op == CompareExchange) return {{instruction.target, instruction.c}, 2};
  if (op == Loop) return {{instruction.a}, 1};
  const bool has_one = op <= Select || is_read(op) || op == Choose || op == Local || op == ThreadLocal ||
                       op == Pack || op == Unpack;
  return {{instruction.target}, has_one ? 1U : 0U};
}

Few successors(const Function& function, std::size_t at) {
  using enum Opcode;
  const Instruction& instruction = function.code[at];
  const Opcode op = instruction.op;
  if (op == End) return {};
  if (op == Jump) return {{instruction.other}, 1};
  const bool branches = op == JumpIf || op == JumpUnless || op == CompareExchange;
  return {{static_cast<std::uint32_t>(at + 1), instruction.other}, branches ? 2U : 1U};
}

}  // namespace fenceline::machine
