#include "translate/cpus/registers.hpp"

namespace fenceline::cpus {
namespace {

/// The register that an operation only copies, if any.
std::optional<std::size_t> copied_by(const Operation& operation) {
  const auto* const assign = std::get_if<Assign>(&operation);
  if (assign == nullptr || assign->value.op != Op::Register) return std::nullopt;
  return assign->value.value;
}

class Allocator {
 public:
  Allocator(const columns::ThreadCode& code, std::size_t count)
      : code_(code),
        result_{std::vector<Register>(count, -1), std::vector(count, int_type)},
        is_set_(count),
        clashes_(count),
        copies_(count) {}

  Allocation run(const std::vector<Value>& initial, const Locations& locations, bool can_name_locations) {
    for (std::size_t id = 0; id < initial.size(); ++id) {
      if (code_.live[0][id] && initial[id] != wrap(initial[id], int_type)) hold(id, long_type);
      for (const std::vector<bool>* const live : {&code_.live.front(), &code_.live.back()}) {
        if ((*live)[id]) add_clashes(id, *live, {});
      }
    }
    for (has_changed_ = true; std::exchange(has_changed_, false);)
      for_each_operation(&Allocator::add_holders);
    for_each_operation(&Allocator::add_clashes_of);
    for (std::size_t id = 0; id < initial.size(); ++id) {
      if (code_.live[0][id]) give_register(id);
    }
    for_each_operation(&Allocator::give_registers);
    for (std::optional<Operation> operation : code_.operations) {
      if (operation) add_addresses(*operation, locations, can_name_locations);
    }
    return std::move(result_);
  }

 private:
  void for_each_operation(void (Allocator::*visit)(const Operation&, std::size_t)) {
    for (std::size_t at = 0; at < code_.operations.size(); ++at) {
      if (const std::optional<Operation>& operation = code_.operations[at]) (this->*visit)(*operation, at);
    }
  }

  void hold(std::size_t id, IntType holder) {
    if (is_set_[id] && result_.holders[id] != holder) holder = long_type;
    has_changed_ = has_changed_ || result_.holders[id] != holder;
    result_.holders[id] = holder;
    is_set_[id] = true;
  }

  void add_holders(const Operation& operation, std::size_t /*at*/) {
    std::visit(Overloaded{[&](const Assign& assign) { hold(assign.target, result_.holder(assign.value)); },
                          [&](const Load& load) { hold(load.target, holder_of(load.access.type)); },
                          [&](const Update& update) {
                            hold(update.target, holder_of(update.access.type));
                            if (update.succeeded) hold(*update.succeeded, int_type);
                          },
                          [](const auto&) {}},
               operation);
  }

  void add_clashes(std::size_t id, const std::vector<bool>& live, std::optional<std::size_t> but) {
    for (std::size_t other = 0; other < live.size(); ++other) {
      if (!live[other] || other == id || other == but) continue;
      clashes_[id].insert(other);
      clashes_[other].insert(id);
    }
  }

  void add_clashes_of(const Operation& operation, std::size_t at) {
    const std::vector<RegisterId> targets = targets_of(operation);
    std::vector<bool> live = code_.live[at];
    for (const RegisterId target : targets) live[target] = true;
    std::optional<std::size_t> copied = copied_by(operation);
    if (copied && result_.holders[*copied] != result_.holders[targets[0]]) copied.reset();
    for (const RegisterId target : targets) add_clashes(target, live, copied);
    if (copied) copies_[targets[0]] = copied;
  }

  void give_register(std::size_t id) {
    if (result_.registers[id] >= 0) return;
    const auto is_taken = [&](Register wanted) {
      return std::ranges::any_of(clashes_[id],
                                 [&](std::size_t other) { return result_.registers[other] == wanted; });
    };
    Register found = copies_[id] ? result_.registers[*copies_[id]] : -1;
    if (found < 0 || is_taken(found)) {
      for (found = 0; is_taken(found);) ++found;
    }
    result_.registers[id] = found;
    result_.first_free = std::max(result_.first_free, found + 1);
  }

  void give_registers(const Operation& operation, std::size_t /*at*/) {
    for (const RegisterId target : targets_of(operation)) give_register(target);
  }

  void add_addresses(const Expr& expression, const Locations& locations) {
    if (locations.is_address(expression) &&
        result_.addresses.try_emplace(locations.start_of(expression.value), result_.first_free).second)
      ++result_.first_free;
    for (const Expr& operand : expression.operands) add_addresses(operand, locations);
  }

  void add_addresses(Operation& operation, const Locations& locations, bool can_name_locations) {
    const Access* const access = access_of(operation);
    columns::for_each_expression(operation, [&](const Expr& expression) {
      const bool is_named = can_name_locations && access != nullptr && &expression == &access->address &&
                            expression.is_constant() &&
                            locations.start_of(expression.value) == expression.value;
      if (!is_named) add_addresses(expression, locations);
    });
  }

  const columns::ThreadCode& code_;
  Allocation result_;
  std::vector<bool> is_set_;
  bool has_changed_ = false;
  std::vector<std::set<std::size_t>> clashes_;
  /// For each register: one that it is a copy of.
  std::vector<std::optional<std::size_t>> copies_;
};

}  // namespace

IntType holder_of(IntType type) {
  return type.bits == 64 ? long_type : type == unsigned_type ? type : int_type;
}

IntType Allocation::holder(const Expr& expression) const {
  const Op op = expression.op;
  if (op == Op::Register) return holders[expression.value];
  if (op == Op::Not || (op >= Op::Equal && op <= Op::Any)) return int_type;
  const IntType own = holder_of(expression.type);
  return op == Op::Constant && wrap(expression.value, own) != expression.value ? long_type : own;
}

Allocation allocate(const columns::ThreadCode& code, const std::vector<Value>& initial,
                    const Locations& locations, bool can_name_locations) {
  return Allocator(code, initial.size()).run(initial, locations, can_name_locations);
}

}  // namespace fenceline::cpus
