// An instruction of a CPU is one event, or two if it is atomic, with the annotations that its mnemonic has.

#include "vocabulary/cpu_fences.hpp"
#include "vocabulary/labels.hpp"

namespace fenceline {
namespace {

/// RISC-V annotates the whole of an atomic instruction. Arm's acquire is of its read, and its release of its
/// write.
EventLabel assembly_access(Vocabulary cpu, Tag kind, const OperationShape& shape) {
  const Order order = shape.mode.order;
  Tags tags{kind, shape.mode.mark};
  if (cpu == Vocabulary::Riscv) {
    tags.add(Tag::Acquire, order == Order::Acquire);
    tags.add(Tag::Release, order == Order::Release);
    tags.add(Tag::AcqRel, order == Order::AcqRel);
  } else {
    tags.add(Tag::Acquire, kind == Tag::Read && acquires(order) && !tags.has(Tag::AcquirePc));
    tags.add(Tag::Release, kind == Tag::Write && releases(order));
    tags.add(Tag::Reduction, kind == Tag::Read && shape.reduction);
  }
  return {tags, Scope::System};
}

}  // namespace

InstructionLabels assembly_events(Vocabulary cpu, const OperationShape& shape) {
  using enum OperationShape::Kind;
  if (shape.kind == Fence)
    return {.first = EventLabel{{Tag::Fence, fence_of_mode(cpu, shape.mode)}, Scope::System}};
  InstructionLabels events;
  if (shape.kind != Store) events.first = assembly_access(cpu, Tag::Read, shape);
  if (shape.kind != Load) events.write = assembly_access(cpu, Tag::Write, shape);
  if (!events.first || !events.write) return events;
  // x86's compare-exchange writes the old value back if it fails.
  if (shape.kind == CompareExchange && cpu != Vocabulary::X86) {
    events.failed_read = events.first;
    events.failed_read->tags.add(Tag::Failed);
  }
  events.first->tags.add(Tag::Rmw);
  events.write->tags.add(Tag::Rmw);
  return events;
}

std::string assembly_text(const EventLabel& label, Vocabulary cpu) {
  const Tags tags = label.tags;
  if (tags.mark() != Tag::Any) {
    const std::string fence = spell_cpu_fence(tags.mark());
    return fence.starts_with("fence") ? fence.substr(std::string_view("fence ").size()) : fence;
  }
  std::string text;
  const auto append = [&](bool applies, std::string_view word) {
    if (applies) text.append(text.empty() ? "" : ".").append(word);
  };
  append(tags.has(Tag::Exclusive) && !tags.has(Tag::Rmw) && !tags.has(Tag::Failed), "exclusive");
  const bool in_riscv = cpu == Vocabulary::Riscv;
  append(tags.has(Tag::Acquire), in_riscv ? "aq" : "acquire");
  append(tags.has(Tag::AcquirePc), "acquire-pc");
  append(tags.has(Tag::Release), in_riscv ? "rl" : "release");
  append(tags.has(Tag::AcqRel), "aqrl");
  return text;
}

}  // namespace fenceline
