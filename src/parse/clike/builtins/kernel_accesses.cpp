// The kernel's marked accesses and atomic operations, as Documentation/atomic_t.txt orders them: one that
// gives no value is unordered, one that gives a value is fully ordered unless its name says otherwise, and
// one that fails is unordered.

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

struct KernelInteger {
  std::string_view name;
  IntType type;
};
constexpr auto kernel_integers = std::to_array<KernelInteger>({
    // clang-format off
    {"atomic_t", int_type},   {"atomic64_t", long_type},  {"atomic_long_t", long_type},
    {"spinlock_t", int_type}, {"srcu_struct", int_type},
    {"s8", {8, true}},        {"s16", {16, true}},        {"s32", int_type},      {"s64", long_type},
    {"u8", {8, false}},       {"u16", {16, false}},       {"u32", unsigned_type}, {"u64", {64, false}},
    // clang-format on
});

/// A load, a store, an exchange or a compare-exchange.
struct KernelAccess {
  enum class Form : std::uint8_t {
    /// It takes a variable, or a pointer to one.
    OfVariable,
    OfPointer,
    /// The same, and a suffix may weaken its order.
    WithSuffix,
    /// It takes a pointer, and loads until a condition on `VAL` holds.
    Polls,
    /// It takes a variable, and `smp_mb()` follows.
    Fenced,
  };
  std::string_view name;
  AtomicOp op;
  Order order;
  Form form;
};
using AccessForm = KernelAccess::Form;

constexpr auto marked_accesses = std::to_array<KernelAccess>({
    {"READ_ONCE", AtomicOp::Load, Order::Relaxed, AccessForm::OfVariable},
    {"WRITE_ONCE", AtomicOp::Store, Order::Relaxed, AccessForm::OfVariable},
    {"smp_load_acquire", AtomicOp::Load, Order::Acquire, AccessForm::OfPointer},
    {"smp_store_release", AtomicOp::Store, Order::Release, AccessForm::OfPointer},
    {"smp_store_mb", AtomicOp::Store, Order::Relaxed, AccessForm::Fenced},
    {"smp_cond_load_relaxed", AtomicOp::Load, Order::Relaxed, AccessForm::Polls},
    {"smp_cond_load_acquire", AtomicOp::Load, Order::Acquire, AccessForm::Polls},
    {"rcu_dereference", AtomicOp::Load, Order::Relaxed, AccessForm::OfVariable},
    {"rcu_access_pointer", AtomicOp::Load, Order::Relaxed, AccessForm::OfVariable},
    {"rcu_assign_pointer", AtomicOp::Store, Order::Release, AccessForm::OfVariable},
    {"RCU_INIT_POINTER", AtomicOp::Store, Order::Relaxed, AccessForm::OfVariable},
    {"xchg", AtomicOp::Exchange, Order::SeqCst, AccessForm::WithSuffix},
    {"cmpxchg", AtomicOp::CompareValue, Order::SeqCst, AccessForm::WithSuffix},
    {"cmpxchg64", AtomicOp::CompareValue, Order::SeqCst, AccessForm::WithSuffix},
    {"try_cmpxchg", AtomicOp::CompareStrong, Order::SeqCst, AccessForm::WithSuffix},
    {"try_cmpxchg64", AtomicOp::CompareStrong, Order::SeqCst, AccessForm::WithSuffix},
});

// The names in the next two tables follow one of these.
constexpr auto atomic_prefixes = std::to_array<std::string_view>({"atomic_long_", "atomic64_", "atomic_"});

constexpr auto atomic_accesses = std::to_array<KernelAccess>({
    {"read", AtomicOp::Load, Order::Relaxed, AccessForm::OfPointer},
    {"read_acquire", AtomicOp::Load, Order::Acquire, AccessForm::OfPointer},
    {"set", AtomicOp::Store, Order::Relaxed, AccessForm::OfPointer},
    {"set_release", AtomicOp::Store, Order::Release, AccessForm::OfPointer},
    {"cond_read_relaxed", AtomicOp::Load, Order::Relaxed, AccessForm::Polls},
    {"cond_read_acquire", AtomicOp::Load, Order::Acquire, AccessForm::Polls},
    {"xchg", AtomicOp::Exchange, Order::SeqCst, AccessForm::WithSuffix},
    {"cmpxchg", AtomicOp::CompareValue, Order::SeqCst, AccessForm::WithSuffix},
    {"try_cmpxchg", AtomicOp::CompareStrong, Order::SeqCst, AccessForm::WithSuffix},
});

/// Stores `old SYMBOL amount`.
struct KernelUpdate {
  enum class Takes : std::uint8_t {
    /// The amount is 1.
    Pointer,
    AmountAndPointer,
    /// The amount is the complement of the mask.
    MaskAndPointer,
    PointerAmountAndLimit,
  };
  /// All but `Nothing` are fully ordered.
  enum class Gives : std::uint8_t { Nothing, Old, New, IsZero, IsNegative, Success };

  std::string_view name;
  std::string_view symbol;
  Takes takes;
  Gives gives;
  bool has_suffixes = false;
  /// If set, it stores only if `old TEST limit`. With no argument for it, the limit is 0.
  std::string_view test;
};
using Takes = KernelUpdate::Takes;
using Gives = KernelUpdate::Gives;

constexpr auto atomic_updates = std::to_array<KernelUpdate>({
    {"add", "+", Takes::AmountAndPointer, Gives::Nothing},
    {"sub", "-", Takes::AmountAndPointer, Gives::Nothing},
    {"inc", "+", Takes::Pointer, Gives::Nothing},
    {"dec", "-", Takes::Pointer, Gives::Nothing},
    {"and", "&", Takes::AmountAndPointer, Gives::Nothing},
    {"or", "|", Takes::AmountAndPointer, Gives::Nothing},
    {"xor", "^", Takes::AmountAndPointer, Gives::Nothing},
    {"andnot", "&", Takes::MaskAndPointer, Gives::Nothing},
    {"fetch_add", "+", Takes::AmountAndPointer, Gives::Old, true},
    {"fetch_sub", "-", Takes::AmountAndPointer, Gives::Old, true},
    {"fetch_inc", "+", Takes::Pointer, Gives::Old, true},
    {"fetch_dec", "-", Takes::Pointer, Gives::Old, true},
    {"fetch_and", "&", Takes::AmountAndPointer, Gives::Old, true},
    {"fetch_or", "|", Takes::AmountAndPointer, Gives::Old, true},
    {"fetch_xor", "^", Takes::AmountAndPointer, Gives::Old, true},
    {"fetch_andnot", "&", Takes::MaskAndPointer, Gives::Old, true},
    {"add_return", "+", Takes::AmountAndPointer, Gives::New, true},
    {"sub_return", "-", Takes::AmountAndPointer, Gives::New, true},
    {"inc_return", "+", Takes::Pointer, Gives::New, true},
    {"dec_return", "-", Takes::Pointer, Gives::New, true},
    {"sub_and_test", "-", Takes::AmountAndPointer, Gives::IsZero},
    {"inc_and_test", "+", Takes::Pointer, Gives::IsZero},
    {"dec_and_test", "-", Takes::Pointer, Gives::IsZero},
    {"add_negative", "+", Takes::AmountAndPointer, Gives::IsNegative, true},
    {"add_unless", "+", Takes::PointerAmountAndLimit, Gives::Success, false, "!="},
    {"fetch_add_unless", "+", Takes::PointerAmountAndLimit, Gives::Old, false, "!="},
    {"inc_not_zero", "+", Takes::Pointer, Gives::Success, false, "!="},
    {"inc_unless_negative", "+", Takes::Pointer, Gives::Success, false, ">="},
    {"dec_unless_positive", "-", Takes::Pointer, Gives::Success, false, "<="},
    {"dec_if_positive", "-", Takes::Pointer, Gives::New, false, ">"},
});

struct OrderSuffix {
  std::string_view name;
  Order order;
};
constexpr auto order_suffixes = std::to_array<OrderSuffix>(
    {{"_relaxed", Order::Relaxed}, {"_acquire", Order::Acquire}, {"_release", Order::Release}});

constexpr auto atomic_initializers =
    std::to_array<std::string_view>({"ATOMIC_INIT", "ATOMIC64_INIT", "ATOMIC_LONG_INIT"});

/// What a name stands for: a row of one of the tables, and an order.
struct KernelOperation {
  const KernelAccess* access = nullptr;
  const KernelUpdate* update = nullptr;
  Order order = Order::SeqCst;

  [[nodiscard]] bool has_suffixes() const {
    return access != nullptr ? access->form == AccessForm::WithSuffix : update->has_suffixes;
  }
};

std::optional<KernelOperation> find_without_suffix(std::string_view name) {
  const bool is_atomic =
      std::ranges::any_of(atomic_prefixes, [&](auto prefix) { return strip_prefix(name, prefix); });
  if (const KernelAccess* row = is_atomic ? find_row(atomic_accesses, name) : find_row(marked_accesses, name))
    return KernelOperation{.access = row, .order = row->order};
  const KernelUpdate* const row = is_atomic ? find_row(atomic_updates, name) : nullptr;
  if (row == nullptr) return std::nullopt;
  return KernelOperation{.update = row,
                         .order = row->gives == Gives::Nothing ? Order::Relaxed : Order::SeqCst};
}

std::optional<KernelOperation> find_kernel_operation(std::string_view name) {
  if (std::optional<KernelOperation> found = find_without_suffix(name)) return found;
  for (const OrderSuffix& suffix : order_suffixes) {
    if (!strip_suffix(name, suffix.name)) continue;
    std::optional<KernelOperation> found = find_without_suffix(name);
    if (!found || !found->has_suffixes()) break;
    found->order = suffix.order;
    return found;
  }
  return std::nullopt;
}

/// `fix` may give the operation another order, by another name.
void note_renamable(Context& context, const Call& call, OperationSite::Kind kind, Order order) {
  note_operation(context, site_of(call, kind, OperationSite::Spelling::Function, {order, Scope::System}));
}

Operand poll_until(Context& context, const Call& call, const Atomic& load) {
  expect_arguments(context, call, 2, 2);
  const Operand cell = pin(context, cell_at(context, evaluate_value(context, call.arguments[0])));
  Label again;
  context.code().place(again);
  Operand value = emit_atomic(context, load, {cell}, call.span);
  Namespace names{context.scope};
  names.values["VAL"] = value;
  const Override scope(context.scope, &names);
  branch(context, call.arguments[1], false, again);
  return value;
}

AtomicOperands access_operands(Context& context, const Call& call, const KernelAccess& row) {
  if (row.form == AccessForm::OfVariable || row.form == AccessForm::Fenced)
    return evaluate_operands(context, call, row.op, AtomicObject::Variable);
  const std::vector<Operand> values = argument_values(context, call);
  AtomicOperands operands{cell_at(context, values[0]), {values.begin() + 1, values.end()}};
  if (row.op == AtomicOp::CompareStrong) operands.values[0] = cell_at(context, operands.values[0]);
  return operands;
}

Operand kernel_access(Context& context, const Call& call, const KernelAccess& row, Order order) {
  const Atomic atomic{row.op, false, {order, Scope::System}, Order::Relaxed};
  if (row.form == AccessForm::Polls) return poll_until(context, call, atomic);
  const std::size_t count = 1 + value_count(row.op);
  expect_arguments(context, call, count, count);
  const AtomicOperands operands = access_operands(context, call, row);
  // RCU's accessors also say what a pointer is for, so they keep their names.
  const bool is_of_rcu = row.name.starts_with("rcu_") || row.name.starts_with("RCU_");
  if (!is_of_rcu && row.form != AccessForm::Fenced)
    note_renamable(context, call, std::min(site_kind(row.op), OperationSite::Kind::Update), order);
  Operand result = emit_atomic(context, atomic, operands, call.span);
  if (row.form == AccessForm::Fenced)
    context.code().emit(Fence{.mode = {Order::SeqCst, Scope::System}}, call.span);
  return result;
}

struct UpdateOperands {
  Operand cell;
  Operand amount;
  Operand limit;
};

UpdateOperands update_operands(Context& context, const Call& call, Takes takes) {
  const std::size_t count = takes == Takes::Pointer ? 1 : takes == Takes::PointerAmountAndLimit ? 3 : 2;
  expect_arguments(context, call, count, count);
  std::vector<Operand> values = argument_values(context, call);
  if (count == 2) std::swap(values[0], values[1]);
  if (count == 1) values.push_back(make_constant(1, call.span));
  if (count < 3) values.push_back(make_constant(0, call.span));
  const Operand cell = cell_at(context, values[0]);
  Operand amount = convert(context, values[1], cell.type);
  if (takes == Takes::MaskAndPointer)
    amount = arithmetic(context, "^", amount, make_constant(-1, call.span), call.span);
  return {cell, amount, convert(context, values[2], cell.type)};
}

Operand kernel_update(Context& context, const Call& call, const KernelUpdate& row, Order order) {
  const auto [cell, amount, limit] = update_operands(context, call, row.takes);
  check_writable(context, cell);
  if (row.has_suffixes) note_renamable(context, call, OperationSite::Kind::Update, order);
  const Type* type = context.types.unqualified(cell.type);
  Update update{context.code().add_registers(),
                {address_value(context, cell), type->integer, {order, Scope::System}}};
  Operand old = make_value(type, Expr::of(update.target, type->integer), call.span);
  Operand stored = convert(context, arithmetic(context, row.symbol, old, amount, call.span), type);
  update.value = stored.expr;
  update.reduction = row.gives == Gives::Nothing;
  const RegisterId succeeded = context.code().add_registers();
  if (!row.test.empty()) {
    update.condition = arithmetic(context, row.test, old, limit, call.span).expr;
    update.succeeded = succeeded;
  }
  context.code().emit(std::move(update), call.span);

  if (row.gives == Gives::Nothing) return {};
  if (row.gives == Gives::Old) return old;
  if (row.gives == Gives::New) return stored;
  if (row.gives == Gives::Success) return make_integer(bool_type, Expr::of(succeeded, bool_type), call.span);
  return arithmetic(context, row.gives == Gives::IsZero ? "==" : "<", stored, make_constant(0, call.span),
                    call.span);
}

std::optional<Operand> call_kernel_access(Context& context, const Call& call) {
  if (std::ranges::count(atomic_initializers, call.name) > 0) {
    expect_arguments(context, call, 1, 1);
    return evaluate_value(context, call.arguments[0]);
  }
  const std::optional<KernelOperation> found = find_kernel_operation(call.name);
  if (!found) return std::nullopt;
  return found->access != nullptr ? kernel_access(context, call, *found->access, found->order)
                                  : kernel_update(context, call, *found->update, found->order);
}

void add_kernel_access_names(std::vector<std::string>& names) {
  std::vector<std::string> stems;
  add_names(marked_accesses, stems);
  for (const std::string_view prefix : atomic_prefixes) {
    for (const KernelAccess& row : atomic_accesses) stems.push_back(fmt::format("{}{}", prefix, row.name));
    for (const KernelUpdate& row : atomic_updates) stems.push_back(fmt::format("{}{}", prefix, row.name));
  }
  for (const std::string& stem : stems) {
    names.push_back(stem);
    for (const OrderSuffix& suffix : order_suffixes) {
      std::string name = fmt::format("{}{}", stem, suffix.name);
      if (is_kernel_access(name)) names.push_back(std::move(name));
    }
  }
  names.insert(names.end(), atomic_initializers.begin(), atomic_initializers.end());
  add_names(kernel_integers, names);
}

}  // namespace

const Library kernel_accesses{call_kernel_access, add_kernel_access_names};

bool is_kernel_access(std::string_view name) { return find_kernel_operation(name).has_value(); }

const Type* kernel_type(std::string_view name) {
  const KernelInteger* const row = find_row(kernel_integers, name);
  return row == nullptr ? nullptr : integer_type(row->type);
}

std::vector<Operand> argument_values(Context& context, const Call& call) {
  // What one argument has read from a local must not change when another is evaluated.
  const bool changes_locals = std::ranges::any_of(call.arguments, has_effects);
  Unordered order(context);
  std::vector<Operand> values;
  for (const Node& argument : call.arguments) {
    order.next();
    Operand value = evaluate_value(context, argument);
    values.push_back(changes_locals ? pin(context, std::move(value)) : std::move(value));
  }
  order.finish(call.span);
  return values;
}

Operand cell_at(Context& context, const Operand& pointer) {
  return atomic_cell(context, dereference(context, as_pointer(context, pointer)));
}

}  // namespace fenceline::parse::clike
