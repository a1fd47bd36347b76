// Blocks to instructions, with jumps between them.

#include "assemble/passes.hpp"

namespace fenceline::assemble {
namespace {

/// A pass that changes a step's operator may leave a field behind, whose register was never allocated. The
/// interpreters fetch a field before they know whether it is used, so each must name a register that exists.
machine::Instruction without_stale_registers(machine::Instruction instruction) {
  const std::size_t operands = machine::operands_of(instruction).count;
  const std::size_t results = machine::results_of(instruction).count;
  if (operands < 1) instruction.a = 0;
  if (operands < 2) instruction.b = 0;
  if (operands < 3 && results < 2) instruction.c = 0;
  if (results < 1) instruction.target = 0;
  return instruction;
}

class Layout {
 public:
  Layout(Draft& draft, const Body& body) : draft_(draft), image_(draft.image), body_(body) {}

  void run() {
    const std::size_t count = body_.blocks.size();
    // Every cycle has an edge that does not go forward.
    std::vector<bool> starts_loop(count);
    for (BlockId at = 0; at < count; ++at) {
      for (const BlockId next : body_.blocks[at].successors())
        starts_loop[next] = starts_loop[next] || next <= at;
    }
    const std::size_t first_transfer = image_.transfers.size();
    std::vector<std::uint32_t> starts;
    for (BlockId at = 0; at < count; ++at) {
      const Block& block = body_.blocks[at];
      starts.push_back(image_.code.size());
      if (starts_loop[at]) add({.op = Opcode::Loop}, block.place);
      for (const Step& step : block.steps) add(step, &step == &block.steps.back() ? block.landing : no_id);
      leave(block, at + 1);
    }
    for (const std::uint32_t at : jumps_) image_.code[at].other = starts[image_.code[at].other];
    for (machine::Transfer& transfer : std::span(image_.transfers).subspan(first_transfer)) {
      if (transfer.landing != no_id) transfer.landing = starts[transfer.landing];
    }
  }

 private:
  void add(const machine::Instruction& instruction, PlaceId place) {
    image_.code.push_back(instruction);
    image_.place_of.push_back(draft_.places.publish(place, image_));
  }

  void add(const Step& step, BlockId landing) {
    machine::Instruction instruction = without_stale_registers(step);
    if (step.op == Opcode::CompareExchange) instruction.other = image_.code.size() + 2;
    if (step.op == Opcode::Call || step.op == Opcode::Return) {
      instruction.other = image_.transfers.size();
      image_.transfers.push_back({step.arguments, step.results, landing});
    }
    if (step.pointee != no_id) image_.pointees[image_.code.size()] = step.pointee;
    add(instruction, step.place);
  }

  void jump(Opcode op, Register tested, BlockId target, PlaceId place) {
    jumps_.push_back(image_.code.size());
    add({.op = op, .a = tested, .other = target}, place);
  }

  /// Whether the block ends in a compare-exchange, and branches on its success.
  static bool branches_on_exchange(const Block& block) {
    if (!block.exit.branches() || block.steps.size() < 2) return false;
    const Step& step = block.steps[block.steps.size() - 2];
    return step.op == Opcode::CompareExchange && step.c == block.exit.tested;
  }

  void leave(const Block& block, BlockId following) {
    const Exit& exit = block.exit;
    BlockId rest = exit.targets[0];
    if (branches_on_exchange(block) && exit.value <= 1) {
      jumps_.push_back(image_.code.size() - 2);
      image_.code[jumps_.back()].other = exit.targets[exit.value];
      rest = exit.targets[1 - exit.value];
    } else if (exit.branches()) {
      Register tested = exit.tested;
      if (exit.value != 0) {
        // The register after the routine's own is spare.
        tested = body_.registers;
        add({.op = Opcode::Xor,
             .type = word_type,
             .target = tested,
             .a = exit.tested,
             .b = draft_.constants.of(exit.value)},
            exit.place);
      }
      const bool falls_if_equal = exit.targets[0] == following;
      jump(falls_if_equal ? Opcode::JumpIf : Opcode::JumpUnless, tested, exit.targets[falls_if_equal ? 1 : 0],
           exit.place);
      rest = exit.targets[falls_if_equal ? 0 : 1];
    }
    if (rest != no_id && rest != following) jump(Opcode::Jump, 0, rest, exit.place);
  }

  Draft& draft_;
  machine::Image& image_;
  const Body& body_;
  /// The instructions whose `other` is still a block.
  std::vector<std::uint32_t> jumps_;
};

}  // namespace

void lay_out(Draft& draft, std::size_t routine) {
  machine::Routine& laid = draft.image.routines[routine];
  laid.parameters = draft.bodies[routine].parameters;
  laid.first = draft.image.code.size();
  Layout(draft, draft.bodies[routine]).run();
  laid.end = draft.image.code.size();
}

}  // namespace fenceline::assemble
