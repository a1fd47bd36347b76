#include "assemble/draft.hpp"

#include "machine/arithmetic.hpp"

namespace fenceline::assemble {

Register Constants::of(std::uint64_t value) {
  const auto [entry, is_new] = registers_.try_emplace(value, unset + 1 + values_.size());
  if (is_new) values_.push_back(value);
  return entry->second;
}

std::uint32_t Places::add_scope(Frame frame) {
  scopes_.push_back(std::move(frame));
  return scopes_.size() - 1;
}

PlaceId Places::add(std::uint32_t scope, unsigned line, unsigned column, PlaceId inlined_at) {
  const auto [entry, is_new] = ids_.try_emplace({scope, line, column, inlined_at}, entries_.size());
  if (is_new) entries_.push_back(entry->first);
  return entry->second;
}

PlaceId Places::within(PlaceId inner, PlaceId call) {
  if (inner == no_id) return call;
  const auto [scope, line, column, inlined_at] = entries_[inner];
  return add(scope, line, column, within(inlined_at, call));
}

PlaceId Places::publish(PlaceId place, machine::Image& image) {
  if (place == no_id) return no_id;
  published_.resize(entries_.size(), no_id);
  if (published_[place] == no_id) {
    const auto [scope, line, column, inlined_at] = entries_[place];
    machine::Place whole{scopes_[scope], publish(inlined_at, image)};
    whole.frame.line = static_cast<int>(line);
    whole.frame.column = static_cast<int>(column);
    published_[place] = image.places.size();
    image.places.push_back(std::move(whole));
  }
  return published_[place];
}

bool Step::is_plain_access() const {
  return (op == Opcode::Load || op == Opcode::Store) && label == machine::program_label(op, Order::Plain);
}

machine::Few Block::successors() const {
  machine::Few all;
  for (const BlockId next : {exit.targets[0], exit.targets[1], landing}) {
    if (next != no_id) all.items[all.count++] = next;
  }
  return all;
}

std::uint32_t Draft::message(FailureKind kind, const std::string& reason) {
  const auto [entry, is_new] = messages_.try_emplace({kind, reason}, image.messages.size());
  if (is_new) image.messages.push_back({kind, reason});
  return entry->second;
}

std::optional<std::size_t> Draft::callee_of(const Step& step) const {
  if (step.op != Opcode::Call) return std::nullopt;
  const std::size_t routine = machine::routine_at(constants.value_of(step.a).value_or(0));
  return routine < bodies.size() ? std::optional(routine) : std::nullopt;
}

namespace {

/// `other op known`, where one operand is enough to tell.
std::optional<Register> fold_identity(Opcode op, IntType type, Register other, std::uint64_t known,
                                      Constants& constants) {
  using enum Opcode;
  if (known == 0 && (op == And || op == Multiply || op == MultiplyHigh)) return constants.of(0);
  const bool keeps_with_zero =
      op == Add || op == Subtract || op == Or || op == Xor || op == ShiftLeft || op == ShiftRight;
  if ((known == 0 && keeps_with_zero) || (known == 1 && (op == Multiply || op == Divide)) ||
      (known == mask_of(type.bits) && op == And))
    return other;
  return std::nullopt;
}

}  // namespace

std::optional<Register> fold(const machine::Instruction& instruction, Constants& constants) {
  using enum Opcode;
  const Opcode op = instruction.op;
  if (op == Move || (op == Cast && instruction.type.bits == 64)) return instruction.a;
  if (op > Select) return std::nullopt;
  const std::optional<std::uint64_t> left = constants.value_of(instruction.a);
  if (op == Select) return left ? std::optional(*left != 0 ? instruction.b : instruction.c) : std::nullopt;
  const bool is_unary = machine::operands_of(instruction).count == 1;
  const std::optional<std::uint64_t> right = is_unary ? left : constants.value_of(instruction.b);
  if (left && right) {
    const auto a = static_cast<Value>(*left);
    const auto b = static_cast<Value>(*right);
    return constants.of(op <= Less ? machine::compute(op, instruction.type, a, b)
                                   : machine::compute_rare(instruction, a, b));
  }
  if (right) return fold_identity(op, instruction.type, instruction.a, *right, constants);
  const bool commutes = op == Add || op == Multiply || op == MultiplyHigh || (op >= And && op <= Xor);
  if (left && commutes) return fold_identity(op, instruction.type, instruction.b, *left, constants);
  return std::nullopt;
}

}  // namespace fenceline::assemble
