// The atomics of C and C++, and GCC's `__atomic` and `__sync` functions.

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Spelling = OperationSite::Spelling;

struct Operator {
  std::string_view name;
  AtomicOp op;
  bool gives_new = false;
  /// For a function that takes no order.
  Order order = Order::SeqCst;
};

/// Methods. With `atomic_` or `atomic_flag_` before them and perhaps `_explicit` after, they are functions.
constexpr auto standard = std::to_array<Operator>({
    {"load", AtomicOp::Load},
    {"store", AtomicOp::Store},
    {"exchange", AtomicOp::Exchange},
    {"fetch_add", AtomicOp::Add},
    {"fetch_sub", AtomicOp::Subtract},
    {"fetch_and", AtomicOp::And},
    {"fetch_or", AtomicOp::Or},
    {"fetch_xor", AtomicOp::Xor},
    {"fetch_min", AtomicOp::Min},
    {"fetch_max", AtomicOp::Max},
    {"compare_exchange_strong", AtomicOp::CompareStrong},
    {"compare_exchange_weak", AtomicOp::CompareWeak},
    {"test", AtomicOp::Load},
    {"test_and_set", AtomicOp::TestAndSet},
    {"clear", AtomicOp::Clear},
    {"wait", AtomicOp::Wait},
    {"notify_one", AtomicOp::NotifyOne},
    {"notify_all", AtomicOp::NotifyAll},
});

constexpr auto gcc = std::to_array<Operator>({
    {"__atomic_load_n", AtomicOp::Load},
    {"__atomic_store_n", AtomicOp::Store},
    {"__atomic_exchange_n", AtomicOp::Exchange},
    {"__atomic_compare_exchange_n", AtomicOp::CompareStrong},
    {"__atomic_fetch_add", AtomicOp::Add},
    {"__atomic_fetch_sub", AtomicOp::Subtract},
    {"__atomic_fetch_and", AtomicOp::And},
    {"__atomic_fetch_or", AtomicOp::Or},
    {"__atomic_fetch_xor", AtomicOp::Xor},
    {"__atomic_fetch_nand", AtomicOp::Nand},
    {"__atomic_add_fetch", AtomicOp::Add, true},
    {"__atomic_sub_fetch", AtomicOp::Subtract, true},
    {"__atomic_and_fetch", AtomicOp::And, true},
    {"__atomic_or_fetch", AtomicOp::Or, true},
    {"__atomic_xor_fetch", AtomicOp::Xor, true},
    {"__atomic_nand_fetch", AtomicOp::Nand, true},
    {"__atomic_test_and_set", AtomicOp::TestAndSet},
    {"__atomic_clear", AtomicOp::Clear},
    {"__sync_fetch_and_add", AtomicOp::Add},
    {"__sync_fetch_and_sub", AtomicOp::Subtract},
    {"__sync_fetch_and_and", AtomicOp::And},
    {"__sync_fetch_and_or", AtomicOp::Or},
    {"__sync_fetch_and_xor", AtomicOp::Xor},
    {"__sync_add_and_fetch", AtomicOp::Add, true},
    {"__sync_sub_and_fetch", AtomicOp::Subtract, true},
    {"__sync_val_compare_and_swap", AtomicOp::CompareValue},
    {"__sync_bool_compare_and_swap", AtomicOp::CompareBool},
    {"__sync_lock_test_and_set", AtomicOp::Exchange, false, Order::Acquire},
    {"__sync_lock_release", AtomicOp::Clear, false, Order::Release},
});

struct FenceName {
  std::string_view name;
  Fence::Kind kind;
  bool takes_order = true;
};
constexpr auto fences = std::to_array<FenceName>({
    {"atomic_thread_fence", Fence::Kind::Memory},
    {"atomic_signal_fence", Fence::Kind::Compiler},
    {"__atomic_thread_fence", Fence::Kind::Memory},
    {"__atomic_signal_fence", Fence::Kind::Compiler},
    {"__sync_synchronize", Fence::Kind::Memory, false},
    {"_mm_mfence", Fence::Kind::Memory, false},
    {"_ReadWriteBarrier", Fence::Kind::Compiler, false},
});

bool notifies(AtomicOp op) { return op == AtomicOp::NotifyOne || op == AtomicOp::NotifyAll; }

/// What a compare-exchange with one order has when it fails.
Order without_release(Order order) {
  return order == Order::AcqRel ? Order::Acquire : order == Order::Release ? Order::Relaxed : order;
}

Order checked_order(Context& context, const Node& argument, OperationSite::Kind kind, std::string_view what) {
  const Order order = memory_order(context, argument);
  const bool is_load = kind == OperationSite::Kind::Load;
  if ((is_load || kind == OperationSite::Kind::Store) &&
      (order == Order::AcqRel || order == (is_load ? Order::Release : Order::Acquire))) {
    context.fail(argument.span, "{} cannot be {}: use relaxed, {} or seq_cst", what,
                 order == Order::AcqRel ? "acq_rel"
                 : is_load              ? "release"
                                        : "acquire",
                 is_load ? "acquire" : "release");
  }
  return order;
}

/// `orders` are the last arguments of the call.
Operand translate(Context& context, const Call& call, const Operator& row, AtomicObject object,
                  std::span<const Node> orders, std::optional<Spelling> spelling) {
  const AtomicOperands operands = evaluate_operands(context, call, row.op, object);
  const OperationSite::Kind kind = site_kind(row.op);
  Atomic atomic{row.op, row.gives_new, {row.order, operands.scope}};
  atomic.declared = operands.declared;
  atomic.counts_bytes = row.name.starts_with("__");
  if (!orders.empty()) {
    atomic.mode.order =
        checked_order(context, orders[0], kind, kind == OperationSite::Kind::Load ? "a load" : "a store");
  }
  atomic.failure = orders.size() < 2 ? without_release(atomic.mode.order)
                                     : checked_order(context, orders[1], OperationSite::Kind::Load,
                                                     "a failed compare-exchange");
  if (spelling && !notifies(row.op)) {
    OperationSite site = site_of(call, kind, *spelling, atomic.mode);
    if (kind == OperationSite::Kind::CompareExchange) site.failure = atomic.failure;
    if (!orders.empty()) site.order = orders[0].span;
    if (orders.size() > 1) site.failure_order = orders[1].span;
    note_operation(context, std::move(site));
  }
  return emit_atomic(context, atomic, operands, call.span);
}

std::size_t order_count(AtomicOp op) { return notifies(op) ? 0 : is_comparison(op) ? 2 : 1; }

std::optional<Operand> standard_function(Context& context, const Call& call) {
  std::string_view name = call.name;
  if (!strip_prefix(name, "atomic_")) return std::nullopt;
  strip_prefix(name, "flag_");
  const bool is_explicit = strip_suffix(name, "_explicit");
  const Operator* row = find_row(standard, name);
  if (row == nullptr) return std::nullopt;
  const std::size_t orders = is_explicit ? order_count(row->op) : 0;
  const std::size_t count = 1 + value_count(row->op) + orders;
  expect_arguments(context, call, count, count);
  return translate(context, call, *row, AtomicObject::Pointer, call.arguments.last(orders),
                   is_explicit ? Spelling::Arguments : Spelling::Function);
}

Operand gcc_function(Context& context, const Call& call, Operator row) {
  const bool takes_orders = call.name.starts_with("__atomic");
  const bool takes_weak = row.op == AtomicOp::CompareStrong;
  const std::size_t orders = takes_orders ? order_count(row.op) : 0;
  const std::size_t count = 1 + value_count(row.op) + (takes_weak ? 1 : 0) + orders;
  expect_arguments(context, call, count, count);
  if (takes_weak && constant(context, call.arguments[3]) != 0) row.op = AtomicOp::CompareWeak;
  return translate(context, call, row, AtomicObject::Pointer, call.arguments.last(orders),
                   takes_orders ? std::optional(Spelling::Arguments) : std::nullopt);
}

Operand fence(Context& context, const Call& call, const FenceName& row) {
  const std::size_t orders = row.takes_order ? 1 : 0;
  expect_arguments(context, call, orders, orders * (context.is(Language::Cuda) ? 2 : 1));
  Mode mode{row.takes_order ? memory_order(context, call.arguments[0]) : Order::SeqCst, Scope::System};
  if (call.arguments.size() > 1) mode.scope = cuda_scope(context, call.arguments[1]);
  if (row.takes_order && row.kind == Fence::Kind::Memory) {
    OperationSite site = site_of(call, OperationSite::Kind::Fence, Spelling::Arguments, mode);
    site.order = site.arguments[0];
    if (call.arguments.size() > 1) site.scope = site.arguments[1];
    note_operation(context, std::move(site));
  }
  context.code().emit(Fence{row.kind, mode}, call.span);
  return {};
}

std::optional<Operand> call_function(Context& context, const Call& call) {
  if (std::optional<Operand> result = standard_function(context, call)) return result;
  if (const FenceName* row = find_row(fences, call.name)) return fence(context, call, *row);
  if (const Operator* row = find_row(gcc, call.name)) return gcc_function(context, call, *row);
  if (call.name != "atomic_init") return std::nullopt;
  expect_arguments(context, call, 2, 2);
  const AtomicOperands operands = evaluate_operands(context, call, AtomicOp::Store, AtomicObject::Pointer);
  check_writable(context, operands.cell);
  initialize_from(context, operands.cell, operands.values[0]);
  return Operand{};
}

void add_function_names(std::vector<std::string>& names) {
  add_names(gcc, names);
  add_names(fences, names);
  names.emplace_back("atomic_init");
  for (const Operator& row : standard) {
    const bool is_of_flag = is_one_of(row.name, {"test", "test_and_set", "clear"});
    names.push_back(fmt::format("atomic_{}{}", is_of_flag ? "flag_" : "", row.name));
    if (!notifies(row.op)) names.push_back(names.back() + "_explicit");
  }
}

}  // namespace

const Library standard_atomics{call_function, add_function_names};

std::optional<Operand> call_atomic_method(Context& context, const Call& call) {
  if (call.name == "is_lock_free") return make_constant(1, call.span, bool_type);
  const Operator* row = find_row(standard, call.name);
  if (row == nullptr) return std::nullopt;
  const std::size_t values = value_count(row->op);
  expect_arguments(context, call, values, values + order_count(row->op));
  return translate(context, call, *row, AtomicObject::Self, call.arguments.subspan(values),
                   Spelling::Arguments);
}

void add_atomic_method_names(std::vector<std::string>& names) { add_names(standard, names); }

}  // namespace fenceline::parse::clike
