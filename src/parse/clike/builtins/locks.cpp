#include "parse/clike/builtins/locks.hpp"

#include "parse/clike/builtins/mutex.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;
using Locks = std::vector<Operand>;

Operand mutex_method(Context& context, std::string_view name, const Operand& mutex, Span span) {
  check_writable(context, mutex);
  if (name == "try_lock") return try_lock_mutex(context, mutex, true, span);
  (name == "lock" ? lock_mutex : unlock_mutex)(context, mutex, span);
  return {};
}

/// Puts locks in the order of their addresses, as far as their types let them trade places.
void sort_by_address(Context& context, Locks& locks, Span span) {
  for (std::size_t i = 0; i < locks.size(); ++i) {
    for (std::size_t j = i + 1; j < locks.size(); ++j) {
      const Expr a = address_value(context, locks[i]);
      const Expr b = address_value(context, locks[j]);
      const Expr is_reversed = Expr::make(Op::Less, long_type, b, a);
      if (is_reversed.is_constant()) {
        if (is_reversed.value != 0) std::swap(locks[i], locks[j]);
      } else if (same_type(*locks[i].type, *locks[j].type)) {
        locks[i].expr =
            context.code().snapshot(Expr::make(Op::Select, long_type, {is_reversed, b, a}), long_type, span);
        locks[j].expr =
            context.code().snapshot(Expr::make(Op::Select, long_type, {is_reversed, a, b}), long_type, span);
      }
    }
  }
}

/// A standard mutex is watched and not taken, so that two callers cannot keep each other out.
void wait_until_free(Context& context, const Operand& lock, Span span) {
  if (lock.type->is(Kind::Mutex)) return watch_mutex(context, lock, span);
  call_method(context, lock, "lock", span);
  call_method(context, lock, "unlock", span);
}

/// `std::lock` never waits while it holds a lock. It waits for the first and tries the others; if one is
/// taken, it lets go, waits until that one is free, and starts again. Every caller uses the same order, so
/// two of them do not make each other back off.
void lock_all(Context& context, Locks& locks, Span span) {
  Emitter& code = context.code();
  sort_by_address(context, locks, span);
  Label retry;
  code.place(retry);
  call_method(context, locks[0], "lock", span);
  for (std::size_t i = 1; i < locks.size(); ++i) {
    Label taken;
    // A standard mutex that fails for no reason would only be tried again.
    const Operand got = locks[i].type->is(Kind::Mutex) ? try_lock_mutex(context, locks[i], false, span)
                                                       : call_method(context, locks[i], "try_lock", span);
    code.jump(taken, span, to_truth(context, got));
    for (std::size_t held = i; held-- > 0;) call_method(context, locks[held], "unlock", span);
    wait_until_free(context, locks[i], span);
    code.jump(retry, span);
    code.place(taken);
  }
}

Locks evaluate_locks(Context& context, std::span<const Node> arguments) {
  Locks locks;
  for (const Node& argument : arguments) {
    locks.push_back(pin(context, evaluate_place(context, argument)));
    if (!locks.back().is_place) context.fail(argument.span, "expected a lock");
  }
  return locks;
}

Local& state_of(const Context& context, const Operand& guard) {
  if (guard.local == nullptr)
    context.fail(guard.span, "the address of a '{}' cannot be kept", spell(*guard.type));
  return *guard.local;
}

/// The register that says whether a guard holds its locks.
Operand ownership(Operand guard) {
  guard.type = integer_type(bool_type);
  return guard;
}

/// Asserts that the guard holds its lock, or with `owns` false that it does not. A real guard would otherwise
/// throw `std::system_error`, which nothing here can catch.
void require_ownership(Context& context, const Operand& guard, bool owns, Span span) {
  Expr state = read(context, ownership(guard)).expr;
  context.code().require(
      owns ? std::move(state) : negate(std::move(state)), Assert::Kind::Undefined, span,
      owns ? "unlocks a guard that holds no lock" : "locks a guard that already holds its lock");
}

bool can_let_go(const Operand& guard) { return is_one_of(guard.type->name, {"unique_lock", "shared_lock"}); }

Operand guard_method(Context& context, const Operand& guard, std::string_view name, Span span) {
  Locks& locks = state_of(context, guard).locks;
  const std::string method = fmt::format("{}{}", name, guard.type->name == "shared_lock" ? "_shared" : "");
  Operand holds = make_constant(name == "unlock" ? 0 : 1, span, bool_type);
  if (name == "lock" && locks.size() > 1) {
    lock_all(context, locks, span);
  } else {
    for (std::size_t i = locks.size(); i-- > 0;) {
      const Operand result = call_method(context, locks[i], method, span);
      if (name == "try_lock") holds = convert(context, result, holds.type);
    }
  }
  write(context, ownership(guard), holds);
  return holds;
}

}  // namespace

std::optional<Operand> call_lock_method(Context& context, const Call& call, const Operand& self) {
  const bool is_guard = self.type->is(Kind::Guard);
  if (is_guard ? !can_let_go(self) : !self.type->is(Kind::Mutex)) return std::nullopt;
  if (!is_one_of(call.name, {"lock", "try_lock", "unlock"}) && !(is_guard && call.name == "owns_lock"))
    return std::nullopt;
  expect_arguments(context, call, 0, 0);
  if (!is_guard) return mutex_method(context, call.name, self, call.span);
  if (call.name == "owns_lock") return read(context, ownership(self));
  require_ownership(context, self, call.name == "unlock", call.span);
  return guard_method(context, self, call.name, call.span);
}

std::optional<Operand> call_lock_function(Context& context, const Call& call) {
  if (call.name == "lock" && call.arguments.size() > 1) {
    // Guards stand for their locks, which they then hold.
    const Locks given = evaluate_locks(context, call.arguments);
    Locks locks;
    for (const Operand& lock : given) {
      const Locks inner = lock.type->is(Kind::Guard) ? state_of(context, lock).locks : Locks{lock};
      locks.insert(locks.end(), inner.begin(), inner.end());
      if (!lock.type->is(Kind::Guard)) continue;
      if (lock.type->name != "unique_lock")
        context.fail(lock.span, "std::lock on a '{}' is not supported", spell(*lock.type));
      require_ownership(context, lock, false, call.span);
      write(context, ownership(lock), make_constant(1, call.span, bool_type));
    }
    lock_all(context, locks, call.span);
    return Operand{};
  }
  return call_mutex_function(context, call);
}

void construct_guard(Context& context, const Operand& guard, const Node* initializer) {
  // `auto guard = std::lock_guard(m)` builds in place.
  if (initializer != nullptr && initializer->kind == Node::Kind::Call &&
      named_type(context, initializer->operands[0]) != nullptr) {
    initializer = &initializer->operands[1];
  }
  std::span<const Node> arguments;
  if (initializer != nullptr && initializer->is_list()) arguments = initializer->operands;
  const auto is_tag = [](const Node& node) {
    return is_one_of(node.name.last, {"adopt_lock", "defer_lock", "try_to_lock"});
  };
  std::string_view tag;
  if (!arguments.empty() && (is_tag(arguments.front()) || is_tag(arguments.back()))) {
    const bool leads = is_tag(arguments.front());
    tag = (leads ? arguments.front() : arguments.back()).name.last;
    arguments = arguments.subspan(leads ? 1 : 0, arguments.size() - 1);
  }
  if (arguments.empty() || (arguments.size() > 1 && guard.type->name != "scoped_lock")) {
    context.fail(guard.span, "give this '{}' its lock, as in 'guard(mutex)'", spell(*guard.type));
  }
  state_of(context, guard).locks = evaluate_locks(context, arguments);
  if (guard.local->locks[0].category == Category::Moved) {
    context.fail(guard.span, "moving a '{}' is not supported: pass it by reference", spell(*guard.type));
  }
  if (!tag.empty() && tag != "adopt_lock" && !can_let_go(guard))
    context.fail(guard.span, "a '{}' does not take '{}'", spell(*guard.type), tag);
  write(context, ownership(guard), make_constant(tag == "adopt_lock" ? 1 : 0, guard.span, bool_type));
  if (tag.empty() || tag == "try_to_lock")
    guard_method(context, guard, tag.empty() ? "lock" : "try_lock", guard.span.to(initializer->span));
}

void destroy_guard(Context& context, const Operand& guard) {
  Label end;
  if (can_let_go(guard)) {
    context.code().jump(end, guard.span, negate(read(context, ownership(guard)).expr));
  }
  guard_method(context, guard, "unlock", guard.span);
  context.code().place(end);
}

}  // namespace fenceline::parse::clike
