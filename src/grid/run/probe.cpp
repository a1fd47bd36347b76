// Looks ahead of a read, for the values on which its thread would only come back to it. Those are no options:
// the thread may as well wait.

#include "grid/run/machine.hpp"

namespace fenceline::grid {

/// What the update at an instruction writes, if it reads `old`. It changes the registers as the update does.
Word Machine::updated(Index at, const Word& old) {
  registers_[image_->code[at].target] = old;
  for (++at; image_->code[at].op != Opcode::FinishUpdate; ++at) {
    if (image_->code[at].op == Opcode::Call) {
      compute_call(at);
    } else {
      compute(image_->code[at]);
    }
  }
  const Word& value = registers_[image_->code[at].b];
  const std::uint64_t mask = machine::mask_of_bytes(image_->code[at].type.bytes());
  return {value.bits & mask, value.unset & mask};
}

std::vector<bool> Machine::find_idle_sources(const std::vector<Index>& sources) {
  const Cell& cell = log_.cells[self_->cell];
  std::vector<bool> idles(sources.size());
  self_->may_retry = false;
  if (!subject_.task.options.optimise || !subject_.task.options.reductions.waiting) return idles;
  std::vector<Word> others;
  std::vector<std::size_t> peeled;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Word value = log_.value_of(cell, sources[index]);
    bool is_peeled = false;
    load_registers(*self_);
    idles[index] = !(would_write(sources[index]) &&
                     (cell.is_loose || plan_.lessons.written_back.contains(cell.address))) &&
                   idles_on(value, {}, is_peeled);
    if (!idles[index]) others.push_back(value);
    if (idles[index] && is_peeled) peeled.push_back(index);
    if (idles[index]) notes_.idle_values.emplace(key_of(here()), value.bits);
  }
  for (const std::size_t index : others.empty() ? std::vector<std::size_t>() : peeled) {
    bool is_peeled = false;
    idles[index] = idles_on(log_.value_of(cell, sources[index]), others, is_peeled);
    self_->may_retry |= !idles[index];
  }
  return idles;
}

/// A compiler may copy the first tries out of a loop. Those are idle too, if each of the `others` leads to
/// the same from each copy.
bool Machine::idles_on(const Word& value, std::span<const Word> others, bool& is_peeled) {
  constexpr std::size_t most_copies = 40;
  if (value.unset != 0) return false;
  std::vector<Landing> expected;
  for (const Word& other : others) {
    load_registers(*self_);
    expected.push_back(land(self_->at, other));
  }
  load_registers(*self_);
  const Instruction& first = instruction();
  const Address address = log_.cells[self_->cell].address;
  std::vector<std::pair<Index, std::uint64_t>> seen = {{self_->at, state_at(self_->at)}};
  while (seen.size() < most_copies) {
    const Landing landing = land(seen.back().first, value);
    const Instruction& next = image_->code[landing.at];
    const bool has_offset = next.op == Opcode::Load && !operation().is_atomic;
    if (landing.has_changed || landing.splits_lanes || next.op != first.op || next.label != first.label ||
        next.type != first.type || registers_[next.a].bits + (has_offset ? next.other : 0) != address)
      return false;
    if (std::ranges::find(seen, std::pair(landing.at, landing.state)) != seen.end()) {
      if (!self_->is_on_host) notes_.lone_waits.insert(landing.loop);
      return true;
    }
    is_peeled = true;
    seen.emplace_back(landing.at, landing.state);
    const std::span<const Register> live = image_->live_at(landing.at);
    std::vector<Word> saved;
    for (const Register id : live) saved.push_back(registers_[id]);
    for (std::size_t index = 0; index < others.size(); ++index) {
      if (land(landing.at, others[index]) != expected[index]) return false;
      for (std::size_t i = 0; i < live.size(); ++i) registers_[live[i]] = saved[i];
    }
  }
  return false;
}

Machine::Landing Machine::land(Index at, const Word& value) {
  constexpr int most_steps = 500;
  const Instruction& read = image_->code[at];
  const bool fails = read.op == Opcode::CompareExchange && !matches(read, value);
  registers_[read.target] = value;
  if (read.op == Opcode::CompareExchange) registers_[read.c] = {std::uint64_t{!fails}};
  Landing landing{fails ? read.other : at + 1};
  for (int steps = 0; steps < most_steps; ++steps) {
    const Instruction& next = image_->code[landing.at];
    const Word& a = registers_[next.a];
    Index following = landing.at + 1;
    if (next.op <= Opcode::Select) {
      compute(next);
    } else if (next.op >= Opcode::Jump && next.op <= Opcode::JumpUnless) {
      if (next.op != Opcode::Jump && a.unset != 0) break;
      const bool jumps = next.op == Opcode::Jump || (a.bits != 0) == (next.op == Opcode::JumpIf);
      if (next.op != Opcode::Jump && is_with_lanes())
        landing.splits_lanes |= !rejoins_at_once(landing.at, jumps ? following : next.other);
      if (jumps) following = next.other;
    } else if (next.op == Opcode::FinishUpdate) {
      const std::uint64_t written = registers_[next.b].bits & machine::mask_of_bytes(next.type.bytes());
      landing.effects = mix(landing.effects, written);
      landing.has_changed |= written != value.bits;
    } else if (next.op == Opcode::Fence) {
      landing.effects = mix(landing.effects, next.label);
    } else if (next.op == Opcode::Loop) {
      landing.loop = std::min(landing.loop, landing.at);
    } else if (next.op != Opcode::CompilerFence && !(next.op == Opcode::Use && a.unset == 0) &&
               !(next.op == Opcode::Call && compute_call(landing.at)) && !loads_a_constant(next)) {
      if (self_->is_on_host && !is_event(next.op)) break;
      landing.state = state_at(landing.at);
      return landing;
    }
    landing.at = following;
  }
  // It is like no other.
  return {landing.at, mix(at, value.bits), 0, true};
}

bool Machine::loads_a_constant(const Instruction& next) {
  if (next.op != Opcode::Load || machine::is_shared(registers_[next.a].bits + next.other)) return false;
  const Address address = registers_[next.a].bits + next.other;
  const Region* const region = state_.memory.find(address);
  if (region == nullptr || region->kind != Region::Kind::Constant ||
      address - region->start + next.type.bytes() > region->size)
    return false;
  registers_[next.target] = region->read(address - region->start, next.type.bytes());
  return true;
}

/// Whether lanes that take the other arm of a branch do nothing before they wait for this one.
bool Machine::rejoins_at_once(Index branch, Index other_arm) const {
  constexpr int most_steps = 200;
  if (state_.subgroups[self_->subgroup].arms.back().lanes.count() == 1) return true;
  const Index rejoin = subject_.facts.rejoin(branch);
  if (rejoin != none && subject_.facts.loop_of(branch) != none &&
      subject_.facts.is_in_loop(rejoin, subject_.facts.loop_of(branch)))
    return true;
  for (int steps = 0; steps < most_steps && other_arm != rejoin; ++steps) {
    const Instruction& next = image_->code[other_arm];
    if (next.op != Opcode::Jump && !subject_.facts.only_computes(other_arm)) return false;
    other_arm = next.op == Opcode::Jump ? next.other : other_arm + 1;
  }
  return other_arm == rejoin;
}

}  // namespace fenceline::grid
