// The kernel's barriers, spinlocks and RCU.
//
// A grace period is one event, and the model forbids the executions in which it could not end. So that those
// are found as hangs, a thread may also stay for ever in a loop before that event. `hang` counts such a
// thread only while a read-side section is open. The loop slows a search, so it is offered only where a
// section can stay open: in the caller's own, and in a test that waits or ends after a read lock.

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

struct KernelCall {
  std::string_view name;
  Operand (*translate)(Context&, const Call&, const Mode&);
  std::size_t arguments;
  Order order;
  Tag mark = Tag::Any;
};

Operand kernel_fence(Context& context, const Call& call, const Mode& mode) {
  if (mode.mark == Tag::Any)
    note_operation(context,
                   site_of(call, OperationSite::Kind::Fence, OperationSite::Spelling::Function, mode));
  context.code().emit(Fence{.mode = mode}, call.span);
  return {};
}

/// A spinlock, or an SRCU domain.
Operand first_argument(Context& context, const Call& call) {
  return pin(context, cell_at(context, argument_values(context, call)[0]));
}

/// A lock holds 1 while it is taken.
Operand try_spinlock(Context& context, const Operand& lock, const Mode& mode, Span span) {
  const IntType type = lock.type->integer;
  const RegisterId succeeded = context.code().add_registers();
  Update update{
      context.code().add_registers(), {address_value(context, lock), type, mode}, Expr::constant(1, type)};
  update.condition = Expr::make(Op::Equal, type, Expr::of(update.target, type), Expr::constant(0, type));
  update.succeeded = succeeded;
  context.code().emit(std::move(update), span);
  return make_integer(bool_type, Expr::of(succeeded, bool_type), span);
}

Operand spin_trylock(Context& context, const Call& call, const Mode& mode) {
  return try_spinlock(context, first_argument(context, call), mode, call.span);
}

Operand spin_lock(Context& context, const Call& call, const Mode& mode) {
  const Operand lock = first_argument(context, call);
  Label retry;
  context.code().place(retry);
  context.code().jump(retry, call.span, Expr::negation(try_spinlock(context, lock, mode, call.span).expr));
  return {};
}

Operand spin_unlock(Context& context, const Call& call, const Mode& mode) {
  return emit_atomic(context, {AtomicOp::Clear, false, mode}, {first_argument(context, call)}, call.span);
}

Operand marked_load(Context& context, const Call& call, const Mode& mode) {
  return emit_atomic(context, {AtomicOp::Load, false, mode}, {first_argument(context, call)}, call.span);
}

/// The first of two registers: how many RCU sections the thread is in, and which call began its latest
/// section.
RegisterId section_registers(Context& context) {
  std::optional<RegisterId>& first = context.unit->sections;
  if (!first) first = context.code().add_registers(2);
  return *first;
}

// An iteration that changes the depth must not count as idle. Nor must one that ends a section and begins
// another, since without it the two would be one. So an unlock looks at both registers, which keeps them
// alive.
void track_opener(Context& context, bool opens, Span span) {
  if (!context.surveyed.may_stay_in_a_section) return;
  const RegisterId depth = section_registers(context);
  const RegisterId opener(depth + 1);
  if (opens) {
    // The id of a new register is a number that no other call has, wherever `fix` moves its text.
    const auto call = static_cast<Value>(std::size_t{context.code().add_registers()});
    return context.code().emit(Assign{opener, Expr::constant(call)}, span);
  }
  for (const RegisterId id : {depth, opener})
    context.code().emit(Assert{Expr::make(Op::Less, int_type, Expr::constant(INT32_MIN), Expr::of(id))},
                        span);
}

Operand rcu_section_edge(Context& context, const Call& call, const Mode& mode) {
  const bool opens = mode.mark == Tag::RcuLock;
  const RegisterId depth = section_registers(context);
  context.code().emit(
      Assign{depth, Expr::make(Op::Add, int_type, Expr::of(depth), Expr::constant(opens ? 1 : -1))},
      call.span);
  track_opener(context, opens, call.span);
  return kernel_fence(context, call, mode);
}

Operand srcu_read_lock(Context& context, const Call& call, const Mode& mode) {
  track_opener(context, true, call.span);
  return marked_load(context, call, mode);
}

/// The model matches it with the lock whose index it stores.
Operand srcu_read_unlock(Context& context, const Call& call, const Mode& mode) {
  const std::vector<Operand> values = argument_values(context, call);
  track_opener(context, false, call.span);
  return emit_atomic(context, {AtomicOp::Store, false, mode}, {cell_at(context, values[0]), {values[1]}},
                     call.span);
}

Operand grace_period(Context& context, const Call& call, const Mode& mode) {
  Emitter& code = context.code();
  const bool has_domain = mode.mark == Tag::SyncSrcu;
  const Operand domain = has_domain ? first_argument(context, call) : Operand{};
  // Only an access can have a location, so for SRCU it is a store that the labels make a fence.
  const auto emit = [&](Order order) {
    Mode own = mode;
    own.order = order;
    if (!has_domain) return code.emit(Fence{.mode = own}, call.span);
    const IntType type = domain.type->integer;
    code.emit(Store{{address_value(context, domain), type, own}, Expr::constant(0, type)}, call.span);
  };
  context.survey.has_grace_period = true;
  Label ends;
  if (!context.surveyed.may_hold_up_a_grace_period()) {
    const Expr depth = has_domain ? Expr::constant(0) : Expr::of(section_registers(context));
    code.jump(ends, call.span, Expr::make(Op::Less, int_type, depth, Expr::constant(1)));
  }
  code.jump_by_choice(ends, call.span);
  Label waits;
  code.place(waits);
  emit(Order::Relaxed);
  code.jump(waits, call.span);
  code.place(ends);
  emit(Order::SeqCst);
  return {};
}

/// `smp_rmb()` and `smp_wmb()` have the orders that make them the two halves of `smp_mb()`.
constexpr auto kernel_calls = std::to_array<KernelCall>({
    {"smp_mb", kernel_fence, 0, Order::SeqCst},
    {"smp_rmb", kernel_fence, 0, Order::Acquire},
    {"smp_wmb", kernel_fence, 0, Order::Release},
    {"smp_acquire__after_ctrl_dep", kernel_fence, 0, Order::Acquire, Tag::Rmb},
    {"smp_mb__before_atomic", kernel_fence, 0, Order::SeqCst, Tag::BeforeAtomic},
    {"smp_mb__after_atomic", kernel_fence, 0, Order::SeqCst, Tag::AfterAtomic},
    {"smp_mb__after_spinlock", kernel_fence, 0, Order::SeqCst, Tag::AfterSpinlock},
    {"smp_mb__after_unlock_lock", kernel_fence, 0, Order::SeqCst, Tag::AfterUnlockLock},
    {"smp_mb__after_srcu_read_unlock", kernel_fence, 0, Order::SeqCst, Tag::AfterSrcuReadUnlock},
    {"barrier", kernel_fence, 0, Order::Relaxed, Tag::CompilerBarrier},
    {"spin_lock", spin_lock, 1, Order::Acquire, Tag::LockRead},
    {"spin_trylock", spin_trylock, 1, Order::Acquire, Tag::LockRead},
    {"spin_unlock", spin_unlock, 1, Order::Release, Tag::Unlock},
    {"spin_is_locked", marked_load, 1, Order::Relaxed, Tag::ReadLocked},
    {"rcu_read_lock", rcu_section_edge, 0, Order::Relaxed, Tag::RcuLock},
    {"rcu_read_unlock", rcu_section_edge, 0, Order::Relaxed, Tag::RcuUnlock},
    {"synchronize_rcu", grace_period, 0, Order::SeqCst, Tag::SyncRcu},
    {"synchronize_rcu_expedited", grace_period, 0, Order::SeqCst, Tag::SyncRcu},
    {"srcu_read_lock", srcu_read_lock, 1, Order::Relaxed, Tag::SrcuLock},
    {"srcu_down_read", srcu_read_lock, 1, Order::Relaxed, Tag::SrcuLock},
    {"srcu_read_unlock", srcu_read_unlock, 2, Order::Relaxed, Tag::SrcuUnlock},
    {"srcu_up_read", srcu_read_unlock, 2, Order::Relaxed, Tag::SrcuUnlock},
    {"synchronize_srcu", grace_period, 1, Order::SeqCst, Tag::SyncSrcu},
    {"synchronize_srcu_expedited", grace_period, 1, Order::SeqCst, Tag::SyncSrcu},
});

std::optional<Operand> call_kernel_synchronization(Context& context, const Call& call) {
  const KernelCall* const row = find_row(kernel_calls, call.name);
  if (row == nullptr) return std::nullopt;
  expect_arguments(context, call, row->arguments, row->arguments);
  return row->translate(context, call, {.order = row->order, .scope = Scope::System, .mark = row->mark});
}

void add_kernel_synchronization_names(std::vector<std::string>& names) { add_names(kernel_calls, names); }

Tag mark_of(const Operation& operation) {
  if (const auto* const fence = std::get_if<Fence>(&operation)) return fence->mode.mark;
  const Access* const access = access_of(operation);
  return access != nullptr ? access->mode.mark : Tag::Any;
}

}  // namespace

const Library kernel_synchronization{call_kernel_synchronization, add_kernel_synchronization_names};

bool is_kernel_synchronization(std::string_view name) { return find_row(kernel_calls, name) != nullptr; }

void survey_sections(Context& context) {
  const std::vector<Instruction>& code = context.code().body().code;
  bool has_locked = false;
  // The most sections that can be open: here, and at the target of each jump.
  int open = 0;
  std::map<std::size_t, int> open_at_target;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (open_at_target.contains(at)) open = std::max(open, open_at_target[at]);
    const Tag mark = mark_of(code[at].operation);
    has_locked = has_locked || mark == Tag::RcuLock;
    if (mark == Tag::RcuLock) ++open;
    if (mark == Tag::RcuUnlock && open > 0) --open;
    const auto* const jump = std::get_if<Jump>(&code[at].operation);
    if (jump != nullptr) open_at_target[jump->target] = std::max(open_at_target[jump->target], open);
    const bool loops =
        jump != nullptr && jump->target <= at && mark_of(code[jump->target].operation) != Tag::SyncRcu;
    // A section of SRCU may end in another thread, so any wait may hold it up.
    if (mark == Tag::SrcuLock || (loops && has_locked)) context.survey.may_stay_in_a_section = true;
  }
  if (open > 0 || open_at_target[code.size()] > 0) context.survey.may_stay_in_a_section = true;
}

}  // namespace fenceline::parse::clike
