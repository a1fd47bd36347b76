// An access that is no step is no event either, so what a CPU would make of it is handed on. What it reads
// depends on its address, and on the address and the data of the thread's own store that it finds.

#include "machine/process/flows.hpp"

namespace fenceline::machine {

Flows::Flows(const Image& image, std::size_t threads, bool can_pick, std::set<Address> watched_objects)
    : image_(image), can_pick_(can_pick), watched_objects_(std::move(watched_objects)), threads_(threads) {}

// Sets of sources.

Flow Flows::flow_of(std::vector<Source> sources) {
  const auto [known, is_new] = known_.try_emplace(sources, static_cast<Flow>(sets_.size()));
  if (is_new) sets_.push_back(std::move(sources));
  return known->second;
}

Flow Flows::unite(Flow first, Flow second) {
  if (first == 0 || second == 0 || first == second) return std::max(first, second);
  const auto [known, is_new] = unions_.try_emplace(std::uint64_t{first} << 32U | second);
  if (!is_new) return known->second;
  std::vector<Source> both;
  std::ranges::set_union(sets_[first], sets_[second], std::back_inserter(both));
  return known->second = flow_of(std::move(both));
}

Flow Flows::picked(Flow flow) {
  if (flow == 0) return 0;
  std::vector<Source> sources = sets_[flow];
  for (Source& source : sources) source.only_picks = true;
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  return flow_of(std::move(sources));
}

/// Returns the flow of what it reads.
Flow Flows::add_action(const Action& action) {
  own_->actions.emplace_back(action).time = ++time_;
  return flow_of({{static_cast<std::uint32_t>(own_->actions.size() - 1)}});
}

// Plain memory.

void Flows::set_byte(Address address, Flow flow) {
  if (flow == 0 && !own_->memory.contains(address)) return;
  own_->overwritten.emplace_back(address, std::exchange(own_->memory[address], flow));
}

std::vector<std::pair<Address, Flow>> Flows::bytes_in(Address first, std::uint64_t size) const {
  return {own_->memory.lower_bound(first), own_->memory.lower_bound(first + size)};
}

// A call has the flows of its first two arguments as its address and its data.
void Flows::copy(Address target, std::optional<Address> source, std::uint64_t size) {
  Action& action = own_->now.action;
  const Flow common = unite(unite(action.address, action.data), own_->now.result);
  action.earlier_addresses = unite(action.earlier_addresses, unite(action.address, source ? action.data : 0));
  const auto copied = bytes_in(source.value_or(0), source ? size : 0);
  for (const auto& [address, flow] : bytes_in(target, size)) set_byte(address, 0);
  for (std::uint64_t offset = 0; offset < size && common != 0; ++offset) set_byte(target + offset, common);
  for (const auto& [address, flow] : copied) set_byte(target + (address - *source), unite(flow, common));
}

// Stops.

void Flows::enter(std::size_t thread) {
  own_ = &threads_[thread];
  own_->at_stop = own_->now;
  own_->actions_at_stop = own_->actions.size();
  own_->overwritten.clear();
}

void Flows::take_back() {
  own_->now = own_->at_stop;
  own_->actions.resize(own_->actions_at_stop);
  for (; !own_->overwritten.empty(); own_->overwritten.pop_back())
    own_->memory[own_->overwritten.back().first] = own_->overwritten.back().second;
}

// Instructions.

/// Whether a branch only leads to a fault, such as a division by zero, that compiled code does not test for.
bool Flows::is_a_check(std::uint32_t branch) const {
  const auto fails = [&](std::uint32_t at) {
    const Instruction& next = image_.code[at];
    return next.op == Opcode::Fail && image_.messages[next.other].kind != FailureKind::User;
  };
  return fails(branch + 1) || fails(image_.code[branch].other);
}

Flow Flows::result_of(const Instruction& instruction, std::span<const Word> registers) {
  using enum Opcode;
  const Opcode op = instruction.op;
  if (op == Select) {
    const Word& test = registers[instruction.a];
    const Flow taken = registers[test.bits != 0 ? instruction.b : instruction.c].flow;
    if (can_pick_) return unite(taken, picked(test.flow));
    own_->now.action.control = unite(own_->now.action.control, test.flow);
    return taken;
  }
  Flow all = 0;
  for (const Register id : operands_of(instruction)) all = unite(all, registers[id].flow);
  const bool compares = op == Not || op == Equal || op == Less || op == FloatEqual || op == FloatLess;
  return compares && can_pick_ ? picked(all) : all;
}

void Flows::begin(const Spot& spot, std::span<Word> registers) {
  using enum Opcode;
  finish(registers);
  const Instruction& instruction = image_.code[spot.at];
  const Opcode op = instruction.op;
  Progress& now = own_->now;
  Action& action = now.action;
  now = {&instruction,
         {.spot = spot, .control = action.control, .earlier_addresses = action.earlier_addresses}};
  if (op <= Select || op == Pack || op == Unpack) now.result = result_of(instruction, registers);
  if (op == Call || ((op == JumpIf || op == JumpUnless) && !is_a_check(spot.at)))
    action.control = unite(action.control, registers[instruction.a].flow);
  if (op == Call) {
    const std::vector<Register>& arguments = image_.transfers[instruction.other].arguments;
    if (!arguments.empty()) action.address = registers[arguments[0]].flow;
    if (arguments.size() > 1) action.data = registers[arguments[1]].flow;
  }
  if (!is_access(op)) return;
  now.address = registers[instruction.a].bits + (op == Load || op == Store ? instruction.other : 0);
  action.address = registers[instruction.a].flow;
  if (is_write(op) || op == CompareExchange) action.data = registers[instruction.b].flow;
}

void Flows::finish_plain_access() {
  Progress& now = own_->now;
  const Instruction& instruction = *now.instruction;
  const std::size_t size = instruction.is_wide ? 16 : instruction.type.bytes();
  now.action.earlier_addresses = unite(now.action.earlier_addresses, now.action.address);
  if (is_write(instruction.op)) {
    const Flow flow = unite(now.action.address, now.action.data);
    for (std::size_t byte = 0; byte < size; ++byte) set_byte(now.address + byte, flow);
    return;
  }
  now.result = unite(now.result, now.action.address);
  for (const auto& [address, flow] : bytes_in(now.address, size)) now.result = unite(now.result, flow);
}

/// The last instruction has left its results, and they get their flows.
void Flows::finish(std::span<Word> registers) {
  Progress& now = own_->now;
  if (now.instruction == nullptr || now.instruction->op == Opcode::Loop) return;
  const Instruction& instruction = *now.instruction;
  if (is_access(instruction.op) && !now.has_stepped) finish_plain_access();
  if (results_of(instruction).count > 0) registers[instruction.target].flow = now.result;
  // It branches on the comparison, and sets its second result on each way.
  if (instruction.op == Opcode::CompareExchange)
    now.action.control = unite(now.action.control, unite(now.result, now.action.data));
}

void Flows::take_step(std::uint32_t step, bool reads) {
  Progress& now = own_->now;
  Action action = now.action;
  action.spot.step = step;
  const Flow own = add_action(action);
  if (reads) now.result = unite(now.result, own);
  now.has_stepped = true;
}

void Flows::repeat_step(std::uint32_t step, bool reads) {
  own_->now.has_stepped = true;
  const std::vector<Action>& actions = own_->actions;
  const auto found = std::find_if(actions.rbegin(), actions.rend(), [&](const Action& action) {
    return action.kind == Action::Kind::Step && action.spot.step == step;
  });
  if (!reads || found == actions.rend()) return;
  const auto index = static_cast<std::uint32_t>(actions.rend() - found - 1);
  own_->now.result = unite(own_->now.result, flow_of({{index}}));
}

void Flows::use(Address address, std::size_t size, bool writes, bool is_cell) {
  if (!watched_objects_.contains(start_of(address))) return;
  Progress& now = own_->now;
  Action action = now.action;
  action.place = address;
  action.size = size;
  if (is_cell && is_access(now.instruction->op)) {
    now.action = action;
    return;
  }
  action.kind = writes ? Action::Kind::Write : Action::Kind::Read;
  if (now.instruction->op == Opcode::Call && !writes) action.address = action.data;
  const Flow own = add_action(action);
  if (!writes) now.result = unite(now.result, own);
}

void Flows::change_life(Address object, Action::Kind kind) {
  if (!watched_objects_.contains(object)) return;
  Action action = own_->now.action;
  action.kind = kind;
  action.place = object;
  action.data = 0;
  // Only a call of `free` has the object's address.
  if (kind == Action::Kind::Birth) action.address = 0;
  add_action(action);
}

}  // namespace fenceline::machine
