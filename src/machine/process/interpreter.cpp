// The inner loop, and the instructions that only compute.

#include <utility>

#include "machine/arithmetic.hpp"
#include "machine/process/flows.hpp"
#include "machine/process/set_up.hpp"
#include "support/limits.hpp"

namespace fenceline::machine {

void Process::run() { is_traced_ ? run_instructions<true>() : run_instructions<false>(); }

template <bool IsTraced>
void Process::run_instructions() {
  const Instruction* const code = image_.code.data();
  Word* const registers = registers_.data();
  for (bool goes_on = true; goes_on; ++work_) {
    const std::uint32_t at = now_.at;
    const Instruction& next = code[at];
    const Word& a = registers[next.a];
    if (IsTraced && flows_ != nullptr) flows_->begin({thread_, steps_, at, now_.call}, registers_);
    switch (next.op) {
      case Opcode::Move:
        registers[next.target] = a;
        ++now_.at;
        break;
      case Opcode::Jump:
        now_.at = next.other;
        break;
      case Opcode::JumpIf:
      case Opcode::JumpUnless:
        now_.at = (use(a, true) != 0) == (next.op == Opcode::JumpIf) ? next.other : at + 1;
        break;
      case Opcode::Load:
      case Opcode::Store:
        goes_on = access(next);
        break;
      case Opcode::Call:
        goes_on = call(next);
        break;
      case Opcode::Return:
        goes_on = return_from_call(next);
        break;
      case Opcode::Loop:
        goes_on = pass_header();
        break;
      default:
        if (next.op > Opcode::Less) {
          goes_on = run_rare(next);
          break;
        }
        const Word& b = registers[next.b];
        if ((a.unset | b.unset | a.counter | b.counter) != 0) {
          compute_marked(next);
        } else {
          registers[next.target] = {
              static_cast<std::uint64_t>(compute(next.op, next.type, Value(a.bits), Value(b.bits))), 0, 0,
              std::max(a.read_at, b.read_at)};
        }
        ++now_.at;
    }
    if (IsTraced && goes_on) note_pointee(at);
  }
}

bool Process::run_rare(const Instruction& instruction) {
  const Word& a = registers_[instruction.a];
  Word& target = registers_[instruction.target];
  switch (instruction.op) {
    case Opcode::Select:
      select(instruction);
      break;
    case Opcode::Local:
      return add_local(instruction);
    case Opcode::ThreadLocal:
      if (instruction.other >= thread_local_slots ||
          image_.thread_locals[instruction.other].size > largest_small_object)
        return refuse("the program's thread-local variables are too many or too large");
      target = {address_in_slot(thread_ + 1, instruction.other, 0)};
      break;
    case Opcode::BeginLife:
    case Opcode::EndLife:
      if (Body* const body = objects_.find(a.bits); body != nullptr && body->kind == Body::Kind::Local) {
        if (body->is_alive()) end_life(*body);
        if (instruction.op == Opcode::BeginLife) begin_life(*body);
      }
      break;
    case Opcode::Use:
      use({a.bits, a.unset});
      break;
    case Opcode::Pack: {
      const Word& b = registers_[instruction.b];
      target = {set_up_.wide_values.pack(
          {use({a.bits & ~a.unset, 0, a.counter}), use({b.bits & ~b.unset, 0, b.counter})})};
      break;
    }
    case Opcode::Unpack:
      target = {set_up_.wide_values.unpack(a.bits).at(instruction.other),
                a.unset == UINT64_MAX ? UINT64_MAX : 0};
      break;
    case Opcode::Fail: {
      const Message& message = image_.messages[instruction.other];
      if (message.kind == FailureKind::Unsupported) return refuse(message.reason);
      return fail({.failure = message.kind, .text = message.reason});
    }
    case Opcode::CompilerFence:
      break;
    default:
      if (is_event(instruction.op)) return access(instruction);
      compute_marked(instruction);
  }
  ++now_.at;
  return true;
}

void Process::compute_marked(const Instruction& instruction) {
  Word a = registers_[instruction.a];
  Word b = operands_of(instruction).count > 1 ? registers_[instruction.b] : Word();
  if ((instruction.op == Opcode::And || instruction.op == Opcode::Or) && instruction.type == bool_type) {
    const std::uint64_t deciding = instruction.op == Opcode::Or ? 1 : 0;
    short_circuit(a, b, deciding);
    short_circuit(b, a, deciding);
  }
  const Value bits = instruction.op <= Opcode::Less
                         ? compute(instruction.op, instruction.type, Value(a.bits), Value(b.bits))
                         : compute_rare(instruction, Value(a.bits), Value(b.bits));
  registers_[instruction.target] = {static_cast<std::uint64_t>(bits), unset_bits(instruction, a, b),
                                    mix_counters(a.counter, b.counter), std::max(a.read_at, b.read_at)};
  note_mix_with_read(registers_[instruction.target]);
}

/// A compiler may join a test of a counter and one of a value that was read. They still count as two
/// branches.
void Process::short_circuit(Word& counted, const Word& read, std::uint64_t deciding) {
  if (counted.counter == 0 || read.counter != 0 || read.read_at == 0) return;
  if (read.bits != deciding) use_counter(counted.counter, true, counted.bits != 0);
  counted.counter = 0;
}

void Process::select(const Instruction& instruction) {
  Word test = registers_[instruction.a];
  const Word first = registers_[instruction.b];
  const Word second = registers_[instruction.c];
  Word result = test.bits != 0 ? first : second;
  if (test.unset != 0 && (test.bits & ~test.unset) == 0)
    result.unset = first.unset | second.unset | (first.bits ^ second.bits);
  if (test.counter != 0 && test.read_at == 0 && (first.read_at != 0 || second.read_at != 0))
    use_counter(std::exchange(test.counter, 0), true, test.bits != 0);
  if (result.counter == 0 || test.counter != 0) result.read_at = std::max(test.read_at, result.read_at);
  result.counter = mix_counters(test.counter, result.counter);
  note_mix_with_read(result);
  registers_[instruction.target] = result;
}

void Process::use_marked(const Word& word, bool is_branch) {
  const bool is_decided = is_branch && (word.bits & ~word.unset) != 0;
  if (word.unset != 0 && !is_decided) {
    Fault fault = is_traced_ ? unset_reads_[thread_] : Fault();
    fault.kind = Fault::Kind::Unset;
    report(std::move(fault));
  }
  if (word.counter != 0) use_counter(word.counter, is_branch, is_branch && word.bits != 0);
}

bool Process::look_at_budget() {
  constexpr std::uint64_t between_looks = 1U << 16U;
  next_look_ = work_ + between_looks;
  deadline_.poll();
  if (own_->flips.size() > most_flips_) merge_flips();
  const std::size_t budget =
      blueprint_ == nullptr ? limits::set_up_instructions : limits::private_instructions;
  return work_ < budget || stop_for_good(Stop::Ending::Cut, "runs for more than " + std::to_string(budget) +
                                                                " instructions on its own");
}

void Process::note_pointee(std::uint32_t at) {
  const TypeId type = set_up_.pointees[at];
  if (type == no_id) return;
  constexpr std::size_t most_types = 64;
  const Address address = registers_[image_.code[at].target].bits;
  Body* const body = objects_.find(address);
  if (body != nullptr && body->kind == Body::Kind::Heap && body->story.types.size() < most_types)
    body->story.types.emplace(offset_of(address), type);
}

/// A temporary has no name to give.
void Process::note_read(const Word& word, const Body* body, Address address, std::size_t size) {
  if (word.unset == 0 || !is_traced_ || body == nullptr) return;
  if (body->variable == nullptr || !body->variable->name.empty())
    unset_reads_[thread_] = {.address = address, .body = body, .size = size};
}

}  // namespace fenceline::machine
