#include "fix/kernels/loaded_lines.hpp"

namespace fenceline::fixes {
namespace {

/// What an instruction does to memory.
struct Effect {
  std::optional<OperationShape> shape;
  bool accesses = false;
  bool calls = false;
};

Effect effect_of_call(const machine::GpuProgram& gpu, const machine::Instruction& call) {
  const machine::Image& image = gpu.device;
  const std::size_t callee = machine::routine_at(static_cast<machine::Address>(image.registers[call.a]));
  if (callee >= image.routines.size() || image.routines[callee].first != image.routines[callee].end)
    return {.accesses = true, .calls = true};
  const std::string& symbol = image.routines[callee].symbol;
  if (symbol != symbol_of(machine::Builtin::Meet))
    return {.accesses = symbol == symbol_of(machine::Builtin::AwaitCopies)};
  const Value index = image.registers[image.transfers[call.other].arguments.front()];
  const std::optional<machine::LabelId> label = gpu.collectives.at(static_cast<std::size_t>(index)).label;
  return label ? Effect{gpu.operation_of(*label).shape} : Effect{};
}

Effect effect_of(const machine::GpuProgram& gpu, const machine::Instruction& instruction) {
  using enum machine::Opcode;
  if (instruction.op == Call) return effect_of_call(gpu, instruction);
  const bool accesses = machine::is_read(instruction.op) || instruction.op == Store;
  if ((!accesses && instruction.op != Fence) || instruction.label < machine::program_labels().size())
    return {.accesses = accesses};
  return {gpu.operation_of(instruction.label).shape, accesses};
}

}  // namespace

LoadedLines::LoadedLines(const machine::GpuProgram& gpu) {
  const machine::Image& image = gpu.device;
  for (std::size_t at = 0; at < image.code.size(); ++at) {
    const Effect effect = effect_of(gpu, image.code[at]);
    const std::optional<OperationShape>& shape = effect.shape;
    if (effect.accesses && shape && shape->mode.vulkan)
      storage_classes |= 1U << shape->mode.vulkan->storage_class;
    const bool is_operation = shape && (!effect.accesses || shape->mode.order != Order::Plain);
    const bool communicates =
        is_operation &&
        (effect.accesses || (shape->kind == OperationShape::Kind::Barrier && shape->mode.vulkan));
    bool is_innermost = true;
    for (machine::PlaceId id = image.place_of[at]; id != machine::no_id; id = image.places[id].inlined_at) {
      const Frame& frame = image.places[id].frame;
      if (frame.owner != Frame::Owner::User || frame.line == 0) continue;
      LoadedLine& line = files[frame.file][frame.line];
      // PTX does not always tell two inlined calls of one function apart, so each may have the other's
      // accesses.
      line.accesses |= effect.accesses || id != image.place_of[at];
      line.communicates |= communicates && is_innermost;
      line.calls_to_communicate |= effect.calls || (communicates && !is_innermost);
      if (is_operation && is_innermost) line.operations.push_back({at, *shape});
      is_innermost = false;
    }
  }
}

}  // namespace fenceline::fixes
