#include "check/hardware/size_uses.hpp"

#include <algorithm>
#include <concepts>

namespace fenceline::checks {
namespace {

/// Finds the largest expressions of one thread that have the size in them, and are known before it starts.
class SizeUses {
 public:
  SizeUses(const Body& body, const Thread& thread, int size, std::vector<Value>& found)
      : size_(*body.subgroup_size), registers_(body.registers), is_fixed_(body.registers), found_(found) {
    for (const auto& [id, value] : thread.initial) {
      registers_[id] = value;
      is_fixed_[id] = true;
    }
    for (const Instruction& instruction : body.code) forget_target(instruction.operation);
    registers_[size_] = size;
    is_fixed_[size_] = true;
  }

  void add(const Operation& operation) {
    if (const Access* const access = access_of(operation)) add(access->address);
    std::visit(Overloaded{
                   [&](const Assign& assign) { add(assign.value); },
                   [&](const Store& store) { add(store.value); },
                   [&](const Update& update) { add(update.value), add(update.condition.value_or(Expr())); },
                   [&](const Barrier& barrier) {
                     add(barrier.id.value_or(Expr())), add(barrier.operand), add(barrier.lane);
                   },
                   [&](const Jump& jump) { add(jump.condition); },
                   [&](const Assert& assertion) { add(assertion.condition); },
                   [](const Load&) {},
                   [](const Fence&) {},
                   [](const Choose&) {},
                   // Shaders have no other operation. One that does counts as using the size itself.
                   [&](const auto&) { found_.push_back(registers_[size_]); },
               },
               operation);
  }

 private:
  void forget_target(const Operation& operation) {
    std::visit(
        [&](const auto& one) {
          if constexpr (requires { requires std::same_as<decltype(one.target), RegisterId>; }) {
            if (writes(one)) is_fixed_[one.target] = false;
          }
        },
        operation);
  }

  static bool writes(const Barrier& barrier) { return barrier.result != Barrier::Result::None; }
  static bool writes(const auto&) { return true; }

  void add(const Expr& expression) {
    bool has_size = false;
    bool is_fixed = true;
    expression.for_each_register([&](RegisterId id) {
      has_size = has_size || id == size_;
      is_fixed = is_fixed && is_fixed_[id];
    });
    if (!has_size) return;
    if (is_fixed) return found_.push_back(expression.evaluate(registers_));
    for (const Expr& operand : expression.operands) add(operand);
  }

  RegisterId size_;
  std::vector<Value> registers_;
  std::vector<bool> is_fixed_;
  std::vector<Value>& found_;
};

bool involves_subgroup(const Operation& operation) {
  if (const Access* const access = access_of(operation)) return access->mode.scope == Scope::Subgroup;
  if (const auto* const fence = std::get_if<Fence>(&operation)) return fence->mode.scope == Scope::Subgroup;
  if (const auto* const choose = std::get_if<Choose>(&operation))
    return choose->kind == Choose::Kind::ActiveLanes;
  const auto* const barrier = std::get_if<Barrier>(&operation);
  return barrier != nullptr &&
         (barrier->members != Barrier::Members::Workgroup || barrier->mode.scope == Scope::Subgroup);
}

}  // namespace

std::vector<Value> values_from_size(const Program& program, int size) {
  std::vector<Value> found;
  for (const Thread& thread : program.threads) {
    const Body& body = program.bodies[thread.body];
    if (!body.subgroup_size) continue;
    SizeUses uses(body, thread, size, found);
    for (const Instruction& instruction : body.code) uses.add(instruction.operation);
  }
  for (const Observable& observed : program.condition.observed) {
    if (observed.thread &&
        program.bodies[program.threads[*observed.thread].body].subgroup_size == observed.id)
      found.push_back(size);
  }
  return found;
}

bool names_subgroups(const Program& program) {
  return std::ranges::any_of(program.bodies, [](const Body& body) {
    return std::ranges::any_of(body.code, involves_subgroup, &Instruction::operation);
  });
}

}  // namespace fenceline::checks
