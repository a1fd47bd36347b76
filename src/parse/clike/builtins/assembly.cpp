// Inline assembly for a CPU: the pauses and fences that locks are written with. Anything else is refused.

#include "parse/clike/builtins/assembly.hpp"
#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"
#include "support/lower_case.hpp"

namespace fenceline::parse::clike {
namespace {

struct CpuInstruction {
  /// In lower case, with no space after a comma.
  std::string_view name;
  /// The order of the C++ fence that the instruction implements, or `Plain` if it orders nothing.
  Order order = Order::Plain;
};
constexpr auto cpu_instructions = std::to_array<CpuInstruction>({
    // clang-format off
    {"nop"}, {"pause"}, {"rep nop"}, {"yield"}, {"isb"}, {"isb sy"},
    // x86
    {"mfence", Order::SeqCst}, {"lfence", Order::Acquire}, {"sfence", Order::Release},
    {"lock addl $0,(%rsp)", Order::SeqCst}, {"lock addl $0,0(%rsp)", Order::SeqCst},
    {"lock addl $0,-4(%rsp)", Order::SeqCst}, {"lock orl $0,(%rsp)", Order::SeqCst},
    {"lock orq $0,(%rsp)", Order::SeqCst},
    // Arm
    {"dmb sy", Order::SeqCst}, {"dmb ish", Order::SeqCst}, {"dmb ld", Order::Acquire}, {"dmb ishld", Order::Acquire},
    {"dsb sy", Order::SeqCst}, {"dsb ish", Order::SeqCst}, {"dsb ld", Order::Acquire}, {"dsb ishld", Order::Acquire},
    // Power
    {"sync", Order::SeqCst}, {"hwsync", Order::SeqCst}, {"lwsync", Order::AcqRel},
    // RISC-V
    {"fence rw,rw", Order::SeqCst}, {"fence r,rw", Order::Acquire}, {"fence rw,w", Order::Release},
    {"fence.tso", Order::AcqRel},
    // clang-format on
});

/// The instructions of a statement, with single spaces and none beside a comma, and with `%` for `%%`.
std::vector<std::string> instructions_of(const Statement& statement) {
  std::string text;
  for (const Node& part : statement.expression->operands) {
    if (part.kind == Node::Kind::String) text += part.name.last;
  }
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    if (text.compare(i, 2, "\\n") == 0) text.replace(i, 2, ";");
    if (text.compare(i, 2, "\\t") == 0) text.replace(i, 2, " ");
    if (text.compare(i, 2, "%%") == 0) text.erase(i, 1);
  }
  std::vector<std::string> instructions;
  for (const std::string_view line : split(text, ";")) {
    for (bool starts = true; const std::string_view word : split(line, " \t")) {
      // An x86 prefix may stand as an instruction of its own.
      if (std::exchange(starts, false) &&
          (instructions.empty() || !is_one_of(instructions.back(), {"rep", "lock"})))
        instructions.emplace_back();
      std::string& instruction = instructions.back();
      if (!instruction.empty() && !instruction.ends_with(',') && !word.starts_with(',')) instruction += ' ';
      instruction += word;
    }
  }
  return instructions;
}

/// None of the supported instructions uses an operand. So an operand of the statement either only names
/// memory, or is read into a register and, with `+`, written back unchanged.
void pass_through(Context& context, const Node& operand) {
  const std::string_view constraint = operand.name.last;
  if (constraint.starts_with('='))
    context.fail(operand.name.span, "nothing in this assembly gives the output a value");
  const Operand place = pin(context, evaluate_place(context, operand.operands[0]));
  if (constraint.find_first_not_of("+m") == std::string_view::npos) return;
  const Operand value = pin(context, to_value(context, place));
  if (constraint.starts_with('+')) write_output(context, place, value);
}

void cpu_assembly(Context& context, const Statement& statement,
                  const std::vector<std::string>& instructions) {
  std::vector<Order> fences;
  for (const std::string& instruction : instructions) {
    const CpuInstruction* const row = find_row(cpu_instructions, lower_case(instruction));
    if (row == nullptr) refuse_instruction(context, statement, instruction);
    if (row->order == Order::Plain) continue;
    if (context.is(Language::Linux)) {
      context.fail(statement.span, "the kernel's model has no '{}': write smp_mb(), smp_rmb() or smp_wmb()",
                   instruction);
    }
    if (!statement.clobbers_memory) {
      context.fail(statement.span,
                   "the compiler may move accesses across this '{}': add the clobber \"memory\"",
                   instruction);
    }
    fences.push_back(row->order);
  }
  for (const Node& part : statement.expression->operands) {
    if (part.kind != Node::Kind::String) pass_through(context, part);
  }
  for (const Order order : fences)
    context.code().emit(Fence{Fence::Kind::Memory, {order, Scope::System}}, statement.span);
}

}  // namespace

void refuse_instruction(const Context& context, const Statement& statement, std::string_view instruction) {
  context.fail(statement.span, "'{}' is not supported in inline assembly: use an atomic operation or a fence",
               instruction);
}

void write_output(Context& context, const Operand& place, const Operand& value) {
  if (!place.is_place || !place.type->is_scalar()) context.fail(place.span, "this cannot be assigned to");
  check_writable(context, place);
  write(context, place, value);
}

void inline_assembly(Context& context, const Statement& statement) {
  if (context.is(Language::Glsl)) context.fail(statement.span, "GLSL has no inline assembly");
  const std::size_t start = context.code().size();
  const std::vector<std::string> instructions = instructions_of(statement);
  if (context.is(Language::Cuda) && !instructions.empty()) {
    inline_ptx(context, statement, instructions);
  } else {
    cpu_assembly(context, statement, instructions);
  }
  if (!statement.clobbers_memory || context.code().size() != start) return;
  // This is how the kernel defines `barrier()`, which its model sees as an event.
  context.code().emit(
      context.is(Language::Linux)
          ? Fence{.mode = {.order = Order::Relaxed, .scope = Scope::System, .mark = Tag::CompilerBarrier}}
          : Fence{Fence::Kind::Compiler, {Order::SeqCst, Scope::System}},
      statement.span);
}

}  // namespace fenceline::parse::clike
