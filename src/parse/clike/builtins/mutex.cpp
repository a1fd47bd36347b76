#include "parse/clike/builtins/mutex.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// What a mutex's cell holds.
enum MutexState : std::uint8_t { is_free, is_taken, is_destroyed };

struct MutexConstant {
  std::string_view name;
  Value value;
};
/// The values are those of Linux.
constexpr Value posix_busy = 16;
constexpr Value c_busy = 1;
constexpr auto mutex_constants = std::to_array<MutexConstant>({
    {"EPERM", 1},
    {"EAGAIN", 11},
    {"EBUSY", posix_busy},
    {"EINVAL", 22},
    {"EDEADLK", 35},
    {"thrd_success", 0},
    {"thrd_busy", c_busy},
    {"thrd_error", 2},
    {"mtx_plain", 0},
    {"mtx_recursive", 1},
    {"mtx_timed", 2},
});

Operand cell_of(Operand mutex) {
  mutex.type = integer_type(mutex.type->integer);
  return mutex;
}

/// Only C++ forbids a thread to try a mutex that it holds, or to end with one.
bool is_of_cpp(const Operand& mutex) { return mutex.type->name == "mutex"; }

/// For each mutex that `mutex` may refer to, calls `visit` with the `Hold` that says whether this thread
/// holds it, and with the condition that `mutex` is that one.
template <typename Visit>
void for_each_hold(Context& context, const Operand& mutex, const Visit& visit) {
  const auto hold_at = [&](Value address) -> Unit::Hold& {
    const auto [entry, is_new] = context.unit->holds.try_emplace(address);
    if (is_new) entry->second.id = context.code().add_registers();
    return entry->second;
  };
  if (mutex.expr.is_constant()) return visit(hold_at(mutex.expr.value), Expr::constant(1, bool_type));
  context.survey.has_computed_mutex = true;
  for (const Value address : context.surveyed.mutexes)
    visit(hold_at(address), Expr::make(Op::Equal, long_type, mutex.expr, Expr::constant(address, long_type)));
}

void require_held(Context& context, const Operand& mutex, bool held, Span span, std::string_view reason) {
  std::vector<Expr> ways;
  for_each_hold(context, mutex, [&](const Unit::Hold& hold, Expr is_it) {
    ways.push_back(Expr::make(Op::All, bool_type, std::move(is_it), Expr::of(hold.id, bool_type)));
  });
  // The first translation does not yet know which mutexes there are.
  if (ways.empty()) return;
  Expr holds = Expr::make(Op::Any, bool_type, std::move(ways));
  context.code().require(held ? std::move(holds) : Expr::negation(std::move(holds)), Assert::Kind::Undefined,
                         span, reason);
}

void set_held(Context& context, const Operand& mutex, bool held, Span span) {
  for_each_hold(context, mutex, [&](Unit::Hold& hold, Expr is_it) {
    Expr value = Expr::constant(held ? 1 : 0, bool_type);
    if (!is_it.is_constant())
      value = Expr::make(Op::Select, bool_type,
                         {std::move(is_it), std::move(value), Expr::of(hold.id, bool_type)});
    context.code().emit(Assign{hold.id, std::move(value)}, span);
    if (held && is_of_cpp(mutex) && !hold.must_release) hold.must_release = span;
  });
}

Expr has_state(const Expr& old, MutexState state) {
  return Expr::make(Op::Equal, old.type, old, Expr::constant(state, old.type));
}

/// One attempt, which gives whether it succeeded. A failure synchronizes with nothing.
Expr attempt(Context& context, const Operand& mutex, bool may_fail, Span span) {
  Emitter& code = context.code();
  const IntType type = mutex.type->integer;
  Update update{code.add_registers(),
                {address_value(context, mutex), type, {Order::Acquire, Scope::System}},
                Expr::constant(is_taken, type)};
  const Expr old = Expr::of(update.target, type);
  const RegisterId succeeded = code.add_registers();
  update.condition = has_state(old, is_free);
  update.succeeded = succeeded;
  update.weak = may_fail;
  code.emit(std::move(update), span);
  if (context.surveyed.destroys_a_mutex && !is_of_cpp(mutex)) {
    code.require(Expr::negation(has_state(old, is_destroyed)), Assert::Kind::Undefined, span,
                 "uses a mutex that has been destroyed, or was never initialised");
  }
  return Expr::of(succeeded, bool_type);
}

/// `init` and `destroy` are plain accesses, so they race with any use that is not ordered with them.
void reset_mutex(Context& context, const Operand& mutex, MutexState state, Span span) {
  Operand cell = cell_of(mutex);
  cell.span = span;
  context.code().require(
      Expr::negation(has_state(read(context, cell).expr, is_taken)), Assert::Kind::Undefined, span,
      state == is_free ? "initialises a mutex that is locked" : "destroys a mutex that is locked");
  write(context, cell, make_constant(state, span, cell.type->integer));
  context.survey.destroys_a_mutex = context.survey.destroys_a_mutex || state == is_destroyed;
}

void check_is_plain_kind(Context& context, const Node& kind) {
  const Operand given = evaluate_value(context, kind);
  // `mtx_timed` changes nothing that can be called here.
  if (given.local == nullptr && given.expr.is_constant() && (given.expr.value == 0 || given.expr.value == 2))
    return;
  context.fail(kind.span, "only the default kind of mutex is supported");
}

void add_mutexes(const Type& type, Value address, std::vector<Value>& mutexes) {
  if (type.is(Kind::Mutex)) mutexes.push_back(address);
  if (!traits_of(type).has_atomic) return;
  for (std::size_t i = 0; type.is(Kind::Array) && i < type.count; ++i)
    add_mutexes(*type.element, address + static_cast<Value>(i) * bytes_of(*type.element), mutexes);
  if (!type.is(Kind::Record)) return;
  for (const Field& field : type.record->fields)
    add_mutexes(*field.type, address + static_cast<Value>(field.offset), mutexes);
}

}  // namespace

void start_mutex(Context& context, const Operand& mutex) {
  const bool is_static = context.initializing != nullptr || mutex.expr.is_constant();
  const MutexState state = is_static || is_of_cpp(mutex) ? is_free : is_destroyed;
  write(context, cell_of(mutex), make_constant(state, mutex.span, mutex.type->integer));
  context.survey.destroys_a_mutex = context.survey.destroys_a_mutex || state == is_destroyed;
}

void lock_mutex(Context& context, const Operand& mutex, Span span) {
  require_held(context, mutex, false, span, "locks a mutex that its thread already holds");
  Label retry;
  context.code().place(retry);
  context.code().jump(retry, span, Expr::negation(attempt(context, mutex, false, span)));
  set_held(context, mutex, true, span);
}

void unlock_mutex(Context& context, const Operand& mutex, Span span) {
  require_held(context, mutex, true, span, "unlocks a mutex that its thread does not hold");
  emit_atomic(context, {AtomicOp::Clear, false, {Order::Release, Scope::System}}, {cell_of(mutex)}, span);
  set_held(context, mutex, false, span);
}

Operand try_lock_mutex(Context& context, const Operand& mutex, bool may_fail, Span span) {
  if (is_of_cpp(mutex))
    require_held(context, mutex, false, span, "tries a mutex that its thread already holds");
  const Expr succeeded = attempt(context, mutex, may_fail, span);
  Label end;
  context.code().jump(end, span, Expr::negation(succeeded));
  set_held(context, mutex, true, span);
  context.code().place(end);
  return make_integer(bool_type, succeeded, span);
}

// The wait is a release operation, so that the thread's earlier unlocks cannot sink below it. The library
// makes sure that a mutex it has let go does not stay locked while it waits.
void watch_mutex(Context& context, const Operand& mutex, Span span) {
  Label retry;
  context.code().place(retry);
  const Operand state = emit_atomic(context, {AtomicOp::Or, false, {Order::Release, Scope::System}},
                                    {cell_of(mutex), {make_constant(0, span)}}, span);
  context.code().jump(retry, span, to_truth(context, state));
}

std::optional<Operand> call_mutex_function(Context& context, const Call& call) {
  std::string_view action = call.name;
  const bool is_posix = strip_prefix(action, "pthread_mutex_");
  if ((!is_posix && !strip_prefix(action, "mtx_")) ||
      !is_one_of(action, {"lock", "trylock", "unlock", "init", "destroy"}))
    return std::nullopt;
  const std::size_t count = action == "init" ? 2 : 1;
  expect_arguments(context, call, count, count);
  const Operand mutex = pin(context, dereference(context, evaluate_value(context, call.arguments[0])));
  if (!mutex.type->is(Kind::Mutex))
    context.fail(call.arguments[0].span, "expected a pointer to a mutex, not to '{}'", spell(*mutex.type));
  if (action == "trylock") {
    // C lets it fail for no reason, and POSIX does not.
    Expr succeeded = try_lock_mutex(context, mutex, !is_posix, call.span).expr;
    return make_integer(
        int_type,
        Expr::make(Op::Select, int_type,
                   {std::move(succeeded), Expr::constant(0), Expr::constant(is_posix ? posix_busy : c_busy)}),
        call.span);
  }
  if (action == "init") check_is_plain_kind(context, call.arguments[1]);
  if (action == "lock") lock_mutex(context, mutex, call.span);
  if (action == "unlock") unlock_mutex(context, mutex, call.span);
  if (action == "init" || action == "destroy")
    reset_mutex(context, mutex, action == "init" ? is_free : is_destroyed, call.span);
  return make_constant(0, call.span);
}

std::optional<Operand> mutex_constant(std::string_view name, Span span) {
  const MutexConstant* const row = find_row(mutex_constants, name);
  return row == nullptr ? std::nullopt : std::optional(make_constant(row->value, span));
}

void check_all_unlocked(Context& context) {
  for (const auto& [address, hold] : context.unit->holds) {
    if (!hold.must_release) continue;
    context.code().require(Expr::negation(Expr::of(hold.id, bool_type)), Assert::Kind::Undefined,
                           *hold.must_release, "takes a mutex that its thread still holds when it ends");
  }
}

void survey_mutexes(Context& context) {
  for (std::size_t object = 0; context.survey.has_computed_mutex && object < context.object_types.size();
       ++object)
    add_mutexes(*context.object_types[object], address_of(object), context.survey.mutexes);
}

}  // namespace fenceline::parse::clike
