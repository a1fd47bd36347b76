// The operands of memory instructions, which PTX and Vulkan write alike.

#include <limits>

#include "parse/columns/instructions.hpp"
#include "support/limits.hpp"

namespace fenceline::parse {
namespace {

using Kind = OperationSite::Kind;

Access read_access(Column& column, const AccessForm& form) {
  const Token& name = column.read_location();
  if (form.shared_within != Scope::None)
    column.locations().keep_within(name, form.shared_within, column.placement());
  return column.locations().access(name, form.mode, form.type);
}

/// A location keeps the signedness of its first access, which a later one need not share.
void reinterpret(Column& column, RegisterId target, IntType stored, std::optional<IntType> wanted) {
  if (wanted && wanted != stored) column.emit(Assign{target, convert(Expr::of(target, stored), *wanted)});
}

/// An operand of an update. The read overwrites `target` before the operand is used, so that needs a copy.
Expr next_operand(Column& column, RegisterId target, IntType type) {
  Expr operand = column.next_value(type);
  bool overwritten = false;
  operand.for_each_register([&](RegisterId id) { overwritten = overwritten || id == target; });
  if (!overwritten) return operand;
  const RegisterId copy = column.temporary();
  column.emit(Assign{copy, std::move(operand)});
  return Expr::of(copy, type);
}

}  // namespace

std::optional<Function> take_update_function(Mnemonic& mnemonic) { return mnemonic.take(update_functions); }

void read_load(const Mnemonic& mnemonic, Column& column, const AccessForm& form) {
  const RegisterId target = column.read_target(form.type);
  if (column.tokens().source().text(mnemonic.span()) == "ld" && column.at_value()) {
    column.emit(Assign{target, column.read_value()});
    return;
  }
  Access access = read_access(column, form);
  const IntType stored = access.type;
  // No order can be given to a non-coherent load, so it is no site for `fix`.
  if (form.mode.non_coherent) {
    column.emit(Load{target, std::move(access)});
  } else {
    column.emit(Load{target, std::move(access)}, Kind::Load, mnemonic, form.mode);
  }
  reinterpret(column, target, stored, form.type);
}

void read_store(const Mnemonic& mnemonic, Column& column, const AccessForm& form) {
  Access access = read_access(column, form);
  Expr value = column.next_value(access.type);
  column.emit(Store{std::move(access), std::move(value)}, Kind::Store, mnemonic, form.mode);
}

void read_update(const Mnemonic& mnemonic, Column& column, const AccessForm& form, Function function,
                 bool reduction) {
  const RegisterId target = reduction ? column.temporary() : column.read_target(form.type);
  Update update{.target = target, .access = read_access(column, form), .reduction = reduction};
  const IntType stored = update.access.type;
  const IntType type = form.type.value_or(stored);
  const Expr old = convert(Expr::of(target, stored), type);
  const bool compares = function == Function::CompareExchange;
  if (compares) {
    update.condition = Expr::make(Op::Equal, type, old, next_operand(column, target, type));
    update.failure = acquires(form.mode.order) && !form.fails_relaxed ? Order::Acquire : Order::Relaxed;
  }
  Expr operand = next_operand(column, target, type);
  check_divisor(column, function, operand);
  update.value = compute(function, type, old, std::move(operand));
  column.emit(std::move(update), compares ? Kind::CompareExchange : Kind::Update, mnemonic, form.mode);
  reinterpret(column, target, stored, form.type);
}

Barrier read_barrier_operands(Column& column) {
  Barrier barrier;
  barrier.name = column.read_bounded(0, std::numeric_limits<int>::max(), "the barrier's number");
  if (column.tokens().accept(",")) barrier.id = column.read_value();
  if (column.tokens().accept(",")) barrier.quorum = column.read_bounded(1, limits::threads, "the quorum");
  return barrier;
}

}  // namespace fenceline::parse
