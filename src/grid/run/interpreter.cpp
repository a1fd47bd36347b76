// The inner loop: the instructions that only compute, calls, and the variables of a call.

#include <fmt/format.h>

#include "grid/run/machine.hpp"
#include "machine/arithmetic.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {

void Machine::run_instructions() {
  const Instruction* const code = image_->code.data();
  Word* const registers = registers_;
  Thread& thread = *self_;
  const bool is_watched = is_with_lanes() || thread.is_on_host;
  for (bool goes_on = true; goes_on; ++state_.instructions) {
    const Index at = thread.at;
    const Instruction& next = code[at];
    if (is_watched && !thread.is_on_host && !keeps_step(next)) return;
    const Word& a = registers[next.a];
    switch (next.op) {
      case Opcode::Move:
        registers[next.target] = a;
        ++thread.at;
        break;
      case Opcode::Jump:
        thread.at = next.other;
        break;
      case Opcode::JumpIf:
      case Opcode::JumpUnless:
        thread.at = branch(next) ? next.other : at + 1;
        break;
      case Opcode::Load:
      case Opcode::Store:
        goes_on = access(next);
        break;
      case Opcode::Call:
        goes_on = call(next);
        break;
      case Opcode::Loop:
        goes_on = pass_header();
        break;
      default:
        if (next.op > Opcode::Select) {
          goes_on = run_rare(next);
          break;
        }
        if (const Word& b = registers[next.b]; next.op <= Opcode::Less && (a.unset | b.unset) == 0) {
          registers[next.target] = {
              static_cast<std::uint64_t>(machine::compute(next.op, next.type, Value(a.bits), Value(b.bits)))};
        } else {
          compute(next);
        }
        ++thread.at;
    }
    if (is_watched && goes_on && thread.is_on_host) note_pointee(at, registers[next.target].bits);
  }
}

/// What is computed from unset bits has them set, which tells it from a mere copy of them.
void Machine::compute(const Instruction& next) {
  const Word a = registers_[next.a];
  if (next.op == Opcode::Move) {
    registers_[next.target] = a;
  } else if (next.op == Opcode::Select) {
    const Word first = registers_[next.b];
    const Word second = registers_[next.c];
    Word result = (a.bits & ~a.unset) != 0 ? first : second;
    if (a.unset != 0 && (a.bits & ~a.unset) == 0) {
      result.unset = first.unset | second.unset | (first.bits ^ second.bits);
      result.bits |= result.unset;
    }
    registers_[next.target] = result;
  } else {
    const Word b = operands_of(next).count > 1 ? registers_[next.b] : Word();
    Word result{static_cast<std::uint64_t>(
        next.op <= Opcode::Less ? machine::compute(next.op, next.type, Value(a.bits), Value(b.bits))
                                : machine::compute_rare(next, Value(a.bits), Value(b.bits)))};
    if ((a.unset | b.unset) != 0) result.unset = unset_bits(next, a, b);
    const bool only_moves_bits =
        next.op == Opcode::Cast || (next.op >= Opcode::And && next.op <= Opcode::ShiftRight);
    if (!only_moves_bits) result.bits |= result.unset;
    registers_[next.target] = result;
  }
}

/// Whether it jumps.
bool Machine::branch(const Instruction& next) {
  const Word& test = registers_[next.a];
  const bool is_true = (test.bits & ~test.unset) != 0;
  if (test.unset != 0 && !is_true) report_unset();
  return is_true == (next.op == Opcode::JumpIf);
}

std::uint64_t Machine::use(const Word& word) {
  if (word.unset != 0) report_unset();
  return word.bits & ~word.unset;
}

bool Machine::run_rare(const Instruction& next) {
  const Word& a = registers_[next.a];
  Word& target = registers_[next.target];
  switch (next.op) {
    case Opcode::Return:
      return return_from_call(next);
    case Opcode::Local:
      return add_local(next);
    case Opcode::ThreadLocal:
      target = {thread_local_address(next.other)};
      if (target.bits == 0) return cut("the threads have too many private variables at once");
      break;
    case Opcode::BeginLife:
    case Opcode::EndLife:
      set_life(a.bits, next.op == Opcode::BeginLife);
      break;
    case Opcode::Use:
      use(a);
      break;
    case Opcode::Fail: {
      const machine::Message& message = image_->messages[next.other];
      return message.kind == FailureKind::Unsupported ? refuse(message.reason)
                                                      : fail(message.kind, message.reason);
    }
    case Opcode::Fence:
      add_fence(operation().leading_fence);
      add_fence(operation().first);
      add_fence(operation().trailing_fence);
      break;
    case Opcode::CompilerFence:
      break;
    case Opcode::Pack:
    case Opcode::Unpack:
      return refuse("an atomic operation on 16 bytes is not supported in a program with kernels");
    default:
      return access(next);
  }
  ++self_->at;
  return true;
}

const Word& Machine::argument(std::size_t index) const {
  static constexpr Word zero;
  const std::vector<Register>& arguments = image_->transfers[instruction().other].arguments;
  return index < arguments.size() ? registers_[arguments[index]] : zero;
}

bool Machine::give(Word first, Word second) {
  const std::vector<Register>& results = image_->transfers[instruction().other].results;
  for (std::size_t i = 0; i < results.size(); ++i) registers_[results[i]] = i == 0 ? first : second;
  ++self_->at;
  return true;
}

bool Machine::call(const Instruction& next) {
  const Address address = use(registers_[next.a]);
  const std::size_t index = machine::routine_at(address);
  if (index >= image_->routines.size())
    return fail(FailureKind::Memory,
                address == 0 ? "calls a null pointer" : "calls through a pointer to no function");
  const machine::Routine& routine = image_->routines[index];
  if (routine.first == routine.end) {
    if (self_->is_on_host) return run_primitive(index);
    if (const auto builtin = subject_.facts.builtin(index)) return run_builtin(*builtin);
    return refuse(
        fmt::format("'{}' is defined outside the kernels, and fenceline has no model of it", routine.name));
  }
  Thread& thread = *self_;
  if (thread.calls.size() == limits::call_depth)
    return cut(fmt::format("a thread nests more than {} calls", limits::call_depth));
  if (state_.instructions > patience_) return cut_long_run();
  words_.clear();
  for (std::size_t i = 0; i < routine.parameters.size(); ++i) words_.push_back(argument(i));
  const auto size = [](const auto& stack) { return static_cast<Index>(stack.size()); };
  thread.calls.push_back(
      {thread.at, thread.path, size(thread.saved), size(thread.locals), size(thread.visits)});
  for (const Register id : image_->live_at(thread.at)) thread.saved.push_back(registers_[id]);
  thread.path = subject_.path_through(thread.path, thread.at);
  thread.at = routine.first;
  for (std::size_t i = 0; i < words_.size(); ++i) registers_[routine.parameters[i]] = words_[i];
  return true;
}

bool Machine::return_from_call(const Instruction& next) {
  words_.clear();
  for (const Register id : image_->transfers[next.other].arguments) words_.push_back(registers_[id]);
  if (self_->calls.empty()) {
    if (subject_.is_litmus) state_.returned[id_] = words_;
    return end_thread();
  }
  pop_call();
  const std::vector<Register>& results = image_->transfers[instruction().other].results;
  words_.resize(results.size(), {0, UINT64_MAX});
  for (std::size_t i = 0; i < results.size(); ++i) registers_[results[i]] = words_[i];
  if (self_->is_on_host) note_pointee(self_->at, registers_[instruction().target].bits);
  ++self_->at;
  return true;
}

/// Goes back to the caller's `Call`.
void Machine::pop_call() {
  Thread& thread = *self_;
  const Thread::Call call = thread.calls.back();
  thread.calls.pop_back();
  end_locals(call.locals);
  const Word* word = thread.saved.data() + call.saved;
  for (const Register id : image_->live_at(call.from)) registers_[id] = *word++;
  thread.saved.resize(call.saved);
  thread.visits.resize(call.visits);
  thread.at = call.from;
  thread.path = call.path;
}

bool Machine::add_local(const Instruction& next) {
  const machine::Variable& variable = image_->locals[next.other];
  const Region* const region = state_.memory.add_local({.kind = Region::Kind::Local,
                                                        .reach = self_->is_on_host ? by_host : by_device,
                                                        .is_alive = !variable.starts_dead,
                                                        .is_from_host = self_->is_on_host,
                                                        .size = use(registers_[next.a]),
                                                        .starts_unset = true,
                                                        .variable = &variable,
                                                        .owner = id_});
  if (region == nullptr) return cut("the local variables are too many or too large");
  self_->locals.push_back(region->start);
  registers_[next.target] = {region->start};
  ++self_->at;
  return true;
}

void Machine::end_locals(std::size_t kept) {
  for (; self_->locals.size() > kept; self_->locals.pop_back()) {
    set_life(self_->locals.back(), false);
    state_.memory.retire_local(self_->locals.back());
  }
}

void Machine::set_life(Address address, bool begins) {
  Region* const region = state_.memory.find(address);
  if (region == nullptr || region->kind != Region::Kind::Local) return;
  if (region->is_alive && !region->trails.empty() && state_.unawaited_tasks > 0)
    check_uses_before_end(
        *region, {{{here(), subject_.plain(true, true)}}},
        "ends the life of " + name_of(subject_, *region) + ", and nothing orders that after its use");
  if (region->has_cells) settle_cells(*region, region->start, region->size, true);
  self_->written -= std::exchange(region->written, 0);
  state_.memory.release(*region);
  region->is_alive = begins;
  region->death = here();
}

/// 0 if there is no room.
Address Machine::thread_local_address(std::size_t index) {
  std::vector<Address>& addresses = self_->thread_locals;
  addresses.resize(std::max(addresses.size(), index + 1));
  if (addresses[index] != 0) return addresses[index];
  const machine::Variable& variable = image_->thread_locals[index];
  const Region* const region =
      state_.memory.add_local({.kind = Region::Kind::Local,
                               .reach = self_->is_on_host ? by_host : by_device,
                               .is_from_host = self_->is_on_host,
                               .size = variable.size,
                               .bytes = {variable.bytes.begin(), variable.bytes.end()},
                               .unset = std::vector<std::uint8_t>(variable.bytes.size()),
                               .variable = &variable,
                               .owner = id_});
  return addresses[index] = region != nullptr ? region->start : 0;
}

}  // namespace fenceline::grid
