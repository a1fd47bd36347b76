// nvcc turns `t == 0 ? s[0] : 0` into a load by every thread and a selection, and moves such loads out of
// loops too. The threads that drop the value do not read it in the source, so they must not race on it.
//
// Once such a load seems to race, the search starts again, and each thread looks ahead before it runs that
// load. It computes on with the value unset, and with all else that it would read from memory unset too. If
// the value is gone before anything depends on it, no value could have mattered, and the load is left out.
// Wherever the look ahead cannot tell, the load counts.

#include "grid/run/machine.hpp"

namespace fenceline::grid {

void Machine::note_if_hoisted(const Spot& spot) {
  if (!state_.threads[spot.thread].is_on_host && subject_.gpu.device.code[spot.at].op == Opcode::Load &&
      subject_.operation_at(false, spot.at).may_be_hoisted)
    notes_.lessons.hoisted.insert(spot.at);
}

/// Of the load that the thread is at.
bool Machine::skips_hoisted_load() {
  if (!plan_.lessons.hoisted.contains(self_->at)) return false;
  const std::span<const Register> live = image_->live_at(self_->at);
  words_.clear();
  for (const Register id : live) words_.push_back(registers_[id]);
  const bool skips = drops_value();
  for (std::size_t index = 0; index < live.size(); ++index) registers_[live[index]] = words_[index];
  if (!skips) return false;
  registers_[instruction().target] = {};
  ++self_->at;
  return true;
}

/// It changes the registers. Those that are `tainted` may depend on the value.
bool Machine::drops_value() {
  constexpr int most_steps = 10'000;
  std::set<Register> tainted;
  const auto is_tainted = [&](Register id) { return tainted.contains(id); };
  Index at = self_->at;
  for (int steps = 0; steps < most_steps; ++steps) {
    const Instruction& next = image_->code[at];
    if (compute_with_taint(at, tainted)) {
      ++at;
      continue;
    }
    subject_.task.deadline.spend(10);
    if (steps > 0 && std::ranges::none_of(subject_.facts.state_at(at), is_tainted)) return true;
    if (next.op != Opcode::Loop && std::ranges::any_of(operands_of(next), is_tainted)) return false;
    ++at;
    if (next.op == Opcode::Load) {
      registers_[next.target] = {0, machine::mask_of_bytes(next.type.bytes())};
      steps == 0 ? void(tainted.insert(next.target)) : void(tainted.erase(next.target));
    } else if (next.op == Opcode::Jump) {
      at = next.other;
    } else if (next.op == Opcode::JumpIf || next.op == Opcode::JumpUnless) {
      if (registers_[next.a].unset != 0) return false;
      if (branch(next)) at = next.other;
    } else if (next.op != Opcode::Store && next.op != Opcode::Use && next.op != Opcode::Loop) {
      return false;
    }
  }
  return false;
}

/// Runs an instruction that only computes. Returns false for any other.
bool Machine::compute_with_taint(Index at, std::set<Register>& tainted) {
  const Instruction& next = image_->code[at];
  if (!subject_.facts.only_computes(at)) return false;
  if (next.op == Opcode::CompilerFence) return true;
  const auto is_tainted = [&](Register id) { return tainted.contains(id); };
  // A result with no unset bit is the same for every value, as `1 | x` is for a truth.
  const auto define = [&](Register id, bool depends) {
    depends&& registers_[id].unset != 0 ? void(tainted.insert(id)) : void(tainted.erase(id));
  };
  if (next.op == Opcode::Call) {
    const machine::Transfer& transfer = image_->transfers[next.other];
    const bool depends = std::ranges::any_of(transfer.arguments, is_tainted);
    const bool has_run = compute_call(at);
    for (const Register id : transfer.results) {
      if (!has_run) registers_[id] = {0, UINT64_MAX};
      define(id, depends);
    }
    return true;
  }
  const Word& test = registers_[next.a];
  const bool depends = next.op == Opcode::Select && test.unset == 0
                           ? is_tainted(test.bits != 0 ? next.b : next.c)
                           : std::ranges::any_of(operands_of(next), is_tainted);
  compute(next);
  define(next.target, depends);
  return true;
}

}  // namespace fenceline::grid
