// The instructions of each operation follow from its labels. The branches are those that
// `InstructionLabels` speaks of, so the text has the dependencies that the model is given for the original.

#include "translate/cpus/column.hpp"

#include "translate/refusals.hpp"

namespace fenceline::cpus {
namespace {

using columns::mentions;
using Function = Instructions::Function;

/// What an update does to the old value, and with which operand.
std::optional<std::pair<Function, Expr>> function_of(const Update& update) {
  const IntType type = update.access.type;
  const Expr& value = update.value;
  if (!mentions(value, update.target)) return std::pair(Function::Swap, value);
  const Expr old = Expr::of(update.target, type);
  const Expr& first = value.op == Op::Select ? value.operands[0] : value;
  if (first.operands.size() != 2 || first.operands[0] != old || mentions(first.operands[1], update.target))
    return std::nullopt;
  const Expr& operand = first.operands[1];
  if (first.op == Op::Less && value.op == Op::Select) {
    if (value.operands[1] == old && value.operands[2] == operand)
      return std::pair(Function::Minimum, operand);
    if (value.operands[2] == old && value.operands[1] == operand)
      return std::pair(Function::Maximum, operand);
  }
  // A sum in a whole word does not wrap as a narrow one does.
  if (value.op == Op::Add && type.bits >= 32) return std::pair(Function::Add, operand);
  if (value.op == Op::Subtract && type.bits >= 32)
    return std::pair(Function::Add, Expr::make(Op::Subtract, type, Expr::constant(0, type), operand));
  if (value.op < Op::BitAnd || value.op > Op::BitXor) return std::nullopt;
  return std::pair(value.op == Op::BitAnd  ? Function::And
                   : value.op == Op::BitOr ? Function::Or
                                           : Function::Xor,
                   operand);
}

class ColumnWriter : Column {
 public:
  ColumnWriter(const Column& column, Instructions& out)
      : Column(column), out_(out), values_(program, locations, allocation, out) {}

  void run() {
    for (const std::size_t target : code.jump_targets()) targets_[target] = out_.new_label();
    for (at_ = 0; at_ <= body.code.size(); ++at_) {
      if (targets_.contains(at_)) out_.place(targets_[at_]);
      if (at_ == body.code.size()) break;
      const std::optional<Operation>& operation = code.operations[at_];
      if (!operation) continue;
      values_.span = body.code[at_].origin.span;
      columns::check_sequence(program, body, code, at_, cpu != Vocabulary::X86);
      out_.free_from(allocation.first_free);
      std::visit([&](const auto& one) { this->write(one); }, *operation);
      fence(labels[at_].trailing_fence);
      if (!out_.has_enough_registers()) refuse("a thread with more values than this CPU has registers");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view what, std::string_view advice = {}) const {
    columns::refuse(program, values_.span, what, advice);
  }

  [[nodiscard]] bool is_wide(RegisterId id) const { return allocation.holders[id].bits == 64; }
  [[nodiscard]] bool is_needed(RegisterId id) const { return code.live[at_ + 1][id]; }

  void fence(const std::optional<EventLabel>& label) {
    if (label) out_.fence(*label);
  }

  /// The register of `target` must keep its value until the instruction is over.
  Place place_of(const Access& access, std::optional<RegisterId> target = {}) {
    const Expr& address = access.address;
    const Cell* const cell = address.is_constant() ? program.cell_at(address.value) : nullptr;
    if (cell != nullptr && cell->type != access.type && std::min(cell->type.bits, access.type.bits) < 32)
      refuse("an access of another type than its variable's");
    if (cell != nullptr && out_.can_name_locations() && locations.start_of(address.value) == address.value)
      return {locations.name(address.value)};
    const Register base = values_.held(address, long_type);
    if (!target || base != allocation.registers[*target]) return {.base = base};
    const Register copy = out_.temporary();
    out_.move(copy, {base}, true);
    return {.base = copy};
  }

  Operand stored(const Expr& value, const Access& access) {
    return values_.operand(value.type == access.type ? value : Expr::make(Op::Cast, access.type, value),
                           holder_of(access.type));
  }

  /// What an access has left in the register of `target` becomes what that is to hold.
  void settle(RegisterId target, const Access& access) {
    const Register held = allocation.registers[target];
    values_.convert(held, holder_of(access.type), allocation.holders[target], held);
  }

  /// A branch that goes on either way.
  void depend_on(RegisterId read) {
    if (!labels[at_].branches_on_read) return;
    const std::string next = out_.new_label();
    const Register held = allocation.registers[read];
    out_.branch(Relation::Unequal, is_wide(read), held, {held}, next);
    out_.place(next);
  }

  void write(const Assign& assign) {
    const Register target = allocation.registers[assign.target];
    const std::optional<Register> into =
        mentions(assign.value, assign.target) ? std::nullopt : std::optional(target);
    out_.move(target, values_.operand(assign.value, allocation.holders[assign.target], into),
              is_wide(assign.target));
  }

  void write(const Load& load) {
    const Place place = place_of(load.access);
    fence(labels[at_].leading_fence);
    out_.load(labels[at_].first.value(), load.access.type.bits == 64, allocation.registers[load.target],
              place);
    settle(load.target, load.access);
    depend_on(load.target);
  }

  void write(const Store& store) {
    const Place place = place_of(store.access);
    const Operand value = stored(store.value, store.access);
    fence(labels[at_].leading_fence);
    out_.store(labels[at_].write.value(), store.access.type.bits == 64, value, place, {});
  }

  void write(const Update& update) {
    const Place place = place_of(update.access, update.target);
    if (update.condition) return compare_exchange(update, *update.condition, place);
    const std::optional<std::pair<Function, Expr>> function = function_of(update);
    const EventLabel& label = labels[at_].first.value();
    if (function && !label.is_exclusive()) {
      const std::optional<Register> target =
          is_needed(update.target) ? std::optional(allocation.registers[update.target]) : std::nullopt;
      const IntType type = update.access.type.bits < 32 ? int_type : update.access.type;
      if (out_.update(label, function->first, type, target, stored(function->second, update.access), place))
        return settle(update.target, update.access);
    }
    if (cpu == Vocabulary::Riscv) refuse("this read-modify-write");
    update_in_a_loop(update, place);
  }

  void update_in_a_loop(const Update& update, const Place& place) {
    const bool has_64_bits = update.access.type.bits == 64;
    const Register old = allocation.registers[update.target];
    const std::string again = out_.new_label();
    fence(labels[at_].leading_fence);
    out_.place(again);
    out_.load(labels[at_].first.value(), has_64_bits, old, place);
    settle(update.target, update.access);
    const Operand value = stored(update.value, update.access);
    if (const EventLabel& label = labels[at_].write.value(); label.is_exclusive()) {
      out_.store(label, has_64_bits, value, place, again);
    } else {
      out_.compare_exchange(has_64_bits, out_.temporary(), {old}, value, place, again);
    }
  }

  void compare_exchange(const Update& update, const Expr& condition, const Place& place) {
    const Access& access = update.access;
    const bool has_64_bits = access.type.bits == 64;
    const Operand expected = stored(columns::expected_by(program, update, condition, values_.span), access);
    const Operand desired = stored(update.value, access);
    const Register old = allocation.registers[update.target];
    const auto set_result = [&](Value value) {
      if (update.succeeded && is_needed(*update.succeeded))
        out_.move(allocation.registers[*update.succeeded], {.constant = value}, is_wide(*update.succeeded));
    };
    const std::string done = out_.new_label();
    set_result(0);
    fence(labels[at_].leading_fence);
    if (const EventLabel& label = labels[at_].write.value(); label.is_exclusive()) {
      const std::string again = update.weak ? done : out_.new_label();
      if (!update.weak) out_.place(again);
      out_.load(labels[at_].first.value(), has_64_bits, old, place);
      out_.branch(Relation::Unequal, has_64_bits, old, expected, done);
      out_.store(label, has_64_bits, desired, place, again);
    } else {
      out_.compare_exchange(has_64_bits, old, expected, desired, place, done);
    }
    set_result(1);
    out_.place(done);
    settle(update.target, access);
  }

  void write(const Fence& /*fence*/) { fence(labels[at_].first); }

  void write(const Jump& jump) {
    if (!code.goes_straight_on(jump, at_))
      values_.branch_if(jump.condition, targets_[code.landing(jump.target)]);
  }

  void write(const Barrier& /*barrier*/) const { refuse("a barrier", "spin on a counter"); }

  template <typename Other>
  void write(const Other& /*other*/) const {
    columns::refuse_operation(program, body.code[at_]);
  }

  Instructions& out_;
  ExpressionWriter values_;
  /// The label of each instruction that a jump goes to.
  std::map<std::size_t, std::string> targets_;
  std::size_t at_ = 0;
};

}  // namespace

void write_column(const Column& column, Instructions& out) { ColumnWriter(column, out).run(); }

}  // namespace fenceline::cpus
