#include "parse/clike/translate/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "parse/clike/translate/interleaving.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {

namespace {

/// Calls `visit(id, is_written)` for the registers of an operation that may be a local's.
template <typename Visit>
void for_each_local_use(const Operation& operation, const Visit& visit) {
  const auto uses = [&](const Expr& expr) {
    expr.for_each_register([&](RegisterId id) { visit(id, false); });
  };
  if (const Access* access = access_of(operation)) uses(access->address);
  std::visit(Overloaded{
                 [&](const Assign& assign) { uses(assign.value), visit(assign.target, true); },
                 [&](const Store& store) { uses(store.value); },
                 [&](const Update& update) { uses(update.value), uses(update.condition.value_or(Expr())); },
                 [&](const Barrier& barrier) { uses(barrier.operand), uses(barrier.lane); },
                 [&](const Jump& jump) { uses(jump.condition); },
                 [&](const Assert& assertion) { uses(assertion.condition); },
                 [&](const Wait& wait) { uses(wait.old); },
                 [](const auto&) {},
             },
             operation);
}

/// Whether an operand uses locals at two moments, and another operand could change or use them in between.
/// Calls that touch shared memory do not count against it, since `interleave` tries all their orders.
bool clashes_twice(const Emitter::Fragment& operand, std::span<const Emitter::Fragment* const> all,
                   std::size_t depth) {
  std::map<RegisterId, bool> others_write;
  for (const Emitter::Fragment* other : all) {
    for (std::size_t at = 0; other != &operand && at < other->code.size(); ++at)
      for_each_local_use(other->code[at].operation,
                         [&](RegisterId id, bool writes) { others_write[id] |= writes; });
  }
  std::set<Span> clashing;
  std::set<Span> shared_calls;
  for (const Instruction& instruction : operand.code) {
    const std::optional<Span> call = call_at(instruction, depth);
    if (call && is_shared(instruction)) shared_calls.insert(*call);
    if (!call && std::holds_alternative<Assert>(instruction.operation)) continue;
    for_each_local_use(instruction.operation, [&](RegisterId id, bool writes) {
      const auto found = others_write.find(id);
      if (found != others_write.end() && (writes || found->second))
        clashing.insert(call.value_or(instruction.origin.span));
    });
  }
  return clashing.size() > 1 && !std::ranges::includes(shared_calls, clashing);
}

/// Shuffles and votes give the same in any order that the lanes agree on, and so do plain loads beside them.
bool only_exchange_values(std::span<const Instruction> code) {
  bool exchanges = false;
  for (const Instruction& instruction : code) {
    const auto* const barrier = std::get_if<Barrier>(&instruction.operation);
    const auto* const load = std::get_if<Load>(&instruction.operation);
    if (barrier != nullptr && !barrier->is_event) {
      exchanges = true;
    } else if (is_shared(instruction) && (load == nullptr || load->access.mode.order != Order::Plain)) {
      return false;
    }
  }
  return exchanges;
}

}  // namespace

bool is_shared(const Instruction& instruction) {
  const Operation& operation = instruction.operation;
  return !std::holds_alternative<Assign>(operation) && !std::holds_alternative<Jump>(operation) &&
         !std::holds_alternative<Assert>(operation) && !std::holds_alternative<Choose>(operation) &&
         !std::holds_alternative<Lifetime>(operation);
}

RegisterId Emitter::add_registers(std::size_t count) {
  body_.registers += count;
  return RegisterId(body_.registers - count);
}

void Emitter::fail_too_large(Span span) const {
  throw source_.error(
      span, fmt::format("with its calls inlined, this thread is larger than the limit of {} instructions",
                        limits::instructions));
}

void Emitter::emit(Operation operation, Span span) {
  if (size() >= limits::instructions || body_.registers > 2 * limits::instructions) fail_too_large(span);
  body_.code.push_back({std::move(operation), {span, calls_}});
}

Expr Emitter::snapshot(Expr value, IntType type, Span span) {
  if (value.is_constant()) return value;
  const RegisterId copy = add_registers();
  emit(Assign{copy, std::move(value)}, span);
  return Expr::of(copy, type);
}

void Emitter::jump(Label& label, Span span, Expr condition) {
  if (condition.is_constant() && condition.value == 0) return;
  if (!label.position) label.pending.push_back(size());
  emit(Jump{std::move(condition), label.position.value_or(0)}, span);
}

void Emitter::jump_by_choice(Label& label, Span span) {
  if (common_choice_) return jump(label, span, common_choice_());
  const RegisterId choice = add_registers();
  emit(Choose{choice}, span);
  jump(label, span, Expr::of(choice, bool_type));
}

void Emitter::place(Label& label) {
  label.position = size();
  for (const std::size_t jump : label.pending) std::get<Jump>(body_.code[jump].operation).target = size();
}

void Emitter::require(Expr condition, Assert::Kind kind, Span span, std::string_view reason) {
  if (condition.is_constant() && condition.value != 0) return;
  emit(Assert{std::move(condition), kind, std::string(reason)}, span);
}

void Emitter::require_in_passing(Expr condition, Span span, std::string_view reason) {
  if (condition.is_constant()) return require(std::move(condition), Assert::Kind::Undefined, span, reason);
  emit(Assert{std::move(condition), Assert::Kind::Undefined, std::string(reason), true}, span);
}

Emitter::Fragment Emitter::cut(std::size_t begin) {
  const auto first = body_.code.begin() + static_cast<std::ptrdiff_t>(begin);
  Fragment fragment{{std::make_move_iterator(first), std::make_move_iterator(body_.code.end())}, begin};
  body_.code.erase(first, body_.code.end());
  return fragment;
}

void Emitter::paste(const Fragment& fragment) {
  Label end;
  paste_stretch(fragment, 0, fragment.code.size(), [&](std::size_t) -> Label& { return end; });
  place(end);
}

void Emitter::paste_stretch(const Fragment& fragment, std::size_t begin, std::size_t end,
                            const std::function<Label&(std::size_t)>& label_at) {
  const std::size_t shift = size() - fragment.origin - begin;
  for (const Instruction& instruction : std::span(fragment.code).subspan(begin, end - begin)) {
    emit(instruction.operation, instruction.origin.span);
    Instruction& copy = body_.code.back();
    copy.origin.calls = instruction.origin.calls;
    copy.placeholder = instruction.placeholder;
    if (auto* jump = std::get_if<Jump>(&copy.operation)) {
      const std::size_t target = jump->target - fragment.origin;
      if (target >= end) label_at(target).pending.push_back(size() - 1);
      jump->target += shift;
    }
    for (const std::size_t earlier : instruction.unsequenced) copy.unsequenced.push_back(earlier + shift);
  }
}

bool Emitter::touches_shared(std::size_t begin, std::size_t end) const {
  return std::ranges::any_of(std::span(body_.code).subspan(begin, end - begin), is_shared);
}

bool Emitter::is_indivisible(std::size_t position) const {
  const Instruction& instruction = body_.code[position];
  const auto* jump = std::get_if<Jump>(&instruction.operation);
  return (instruction.origin.calls.size() > calls_.size() && is_shared(instruction)) ||
         (jump != nullptr && jump->target <= position);
}

std::vector<bool> Emitter::find_clashes(std::span<const std::size_t> starts, bool are_whole,
                                        Span span) const {
  struct Use {
    bool writes = false;
    /// The same two facts, leaving out the bodies of calls.
    bool is_bare = false;
    bool writes_bare = false;
  };
  std::map<RegisterId, std::map<std::size_t, Use>> uses;
  for (std::size_t at = starts[0], operand = 0; at < size(); ++at) {
    while (operand + 1 < starts.size() && at >= starts[operand + 1]) ++operand;
    const bool is_bare = body_.code[at].origin.calls.size() == calls_.size();
    for_each_local_use(body_.code[at].operation, [&](RegisterId id, bool writes) {
      Use& use = uses[id][operand];
      use = {use.writes || writes, use.is_bare || is_bare, use.writes_bare || (writes && is_bare)};
    });
  }
  std::vector<bool> clashes(starts.size());
  for (const auto& [id, operands] : uses) {
    const auto count = [&all = operands](bool Use::*fact) {
      return std::ranges::count_if(all, [&](const auto& entry) { return entry.second.*fact; });
    };
    if (operands.size() < 2 || count(&Use::writes) == 0) continue;
    if (!are_whole && count(&Use::is_bare) > 1 && count(&Use::writes_bare) > 0) fail_unsequenced(span);
    for (const auto& entry : operands) clashes[entry.first] = true;
  }
  return clashes;
}

void Emitter::fail_unsequenced(Span span) const {
  throw source_.error(
      span,
      "this changes a variable and also uses it, in no set order, which is undefined: write two statements");
}

void Emitter::fail_too_many_orders(Span span) const {
  throw source_.error(
      span,
      "the calls here can affect each other, and may run in more orders than can be tried: write "
      "several statements");
}

void Emitter::mark_unsequenced(std::span<const std::size_t> starts) {
  for (std::size_t later = starts[1]; later < size(); ++later) {
    if (!is_shared(body_.code[later])) continue;
    const std::size_t own_start = *(std::ranges::upper_bound(starts, later) - 1);
    for (std::size_t earlier = starts[0]; earlier < own_start; ++earlier) {
      if (is_shared(body_.code[earlier])) body_.code[later].unsequenced.push_back(earlier);
    }
  }
}

void Emitter::forget_order(std::span<const std::size_t> starts, bool are_whole, Span span,
                           const std::function<Expr()>& common_choice) {
  const auto end_of = [&](std::size_t i) { return i + 1 < starts.size() ? starts[i + 1] : size(); };
  std::size_t with_code = 0;
  for (std::size_t i = 0; i < starts.size(); ++i) with_code += starts[i] < end_of(i) ? 1 : 0;
  if (with_code < 2) return;

  std::vector<bool> order_matters = find_clashes(starts, are_whole, span);
  bool must_choose = std::ranges::count(order_matters, true) > 0;
  std::vector<std::size_t> visible;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (touches_shared(starts[i], end_of(i))) visible.push_back(i);
  }
  if (visible.size() >= 2 && !only_exchange_values(std::span(body_.code).subspan(starts[0]))) {
    const std::span<const Instruction> code = body_.code;
    for (const std::size_t i : visible) {
      if (!are_whole &&
          clash_in_memory(code.subspan(starts[i], end_of(i) - starts[i]), code.subspan(end_of(i)), depth()))
        fail_unsequenced(span);
    }
    for (const std::size_t i : visible) order_matters[i] = true;
    for (std::size_t i = starts[0]; i < size(); ++i) must_choose = must_choose || is_indivisible(i);
    if (!must_choose) mark_unsequenced(starts);
  }
  if (!must_choose) return;

  const bool threads_meet = std::ranges::any_of(
      std::span(body_.code).subspan(starts[0]),
      [](const Instruction& instruction) { return std::holds_alternative<Barrier>(instruction.operation); });
  common_choice_ = threads_meet ? common_choice : nullptr;
  std::vector<Fragment> fragments(starts.size());
  for (std::size_t i = starts.size(); i-- > 0;) fragments[i] = cut(starts[i]);
  std::vector<const Fragment*> unordered;
  for (std::size_t i = 0; i < fragments.size(); ++i)
    order_matters[i] ? unordered.push_back(&fragments[i]) : paste(fragments[i]);
  const auto hides_an_order = [&](const Fragment* operand) {
    return clashes_twice(*operand, unordered, depth());
  };
  if (!are_whole && std::ranges::any_of(unordered, hides_an_order)) fail_too_many_orders(span);
  if (are_whole || !may_overlap(unordered, depth())) {
    paste_in_any_order(std::move(unordered), span);
  } else if (!interleave(*this, unordered, span)) {
    fail_too_many_orders(span);
  }
  common_choice_ = nullptr;
}

void Emitter::paste_in_any_order(std::vector<const Fragment*> fragments, Span span) {
  Label end;
  for (std::size_t first = 0; first < fragments.size(); ++first) {
    const bool is_last = first + 1 == fragments.size();
    Label other;
    if (!is_last) jump_by_choice(other, span);
    // Each swap brings the next fragment to the front, and leaves all the others behind it.
    std::swap(fragments[0], fragments[first]);
    paste(*fragments[0]);
    paste_in_any_order({fragments.begin() + 1, fragments.end()}, span);
    if (!is_last) jump(end, span);
    place(other);
  }
  place(end);
}

}  // namespace fenceline::parse::clike
