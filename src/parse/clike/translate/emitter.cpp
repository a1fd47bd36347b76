#include "parse/clike/translate/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/limits.hpp"

namespace fenceline::parse::clike {

bool is_shared(const Instruction& instruction) {
  const Operation& operation = instruction.operation;
  return !std::holds_alternative<Assign>(operation) && !std::holds_alternative<Jump>(operation) &&
         !std::holds_alternative<Assert>(operation) && !std::holds_alternative<Choose>(operation);
}

RegisterId Emitter::add_registers(std::size_t count) {
  body_.registers += count;
  return RegisterId(body_.registers - count);
}

void Emitter::emit(Operation operation, Span span) {
  if (size() >= limits::instructions || body_.registers > 2 * limits::instructions) {
    throw source_.error(span,
                        fmt::format("with its calls inlined, this thread is larger than the limit of {} "
                                    "instructions",
                                    limits::instructions));
  }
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

void Emitter::place(Label& label) {
  label.position = size();
  for (const std::size_t jump : label.pending) std::get<Jump>(body_.code[jump].operation).target = size();
}

void Emitter::require(Expr condition, Assert::Kind kind, Span span) {
  if (!condition.is_constant() || condition.value == 0) emit(Assert{std::move(condition), kind}, span);
}

Emitter::Fragment Emitter::cut(std::size_t begin) {
  const auto first = body_.code.begin() + static_cast<std::ptrdiff_t>(begin);
  Fragment fragment{{std::make_move_iterator(first), std::make_move_iterator(body_.code.end())}, begin};
  body_.code.erase(first, body_.code.end());
  return fragment;
}

void Emitter::paste(const Fragment& fragment) {
  const std::size_t shift = size() - fragment.origin;
  for (const Instruction& instruction : fragment.code) {
    emit(instruction.operation, instruction.origin.span);
    Instruction& copy = body_.code.back();
    copy.origin.calls = instruction.origin.calls;
    if (auto* jump = std::get_if<Jump>(&copy.operation)) jump->target += shift;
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

void Emitter::forget_order(std::span<const std::size_t> starts, Span span) {
  const auto is_visible = [&](std::size_t i) {
    return touches_shared(starts[i], i + 1 < starts.size() ? starts[i + 1] : size());
  };
  std::size_t visible = 0;
  for (std::size_t i = 0; i < starts.size(); ++i) visible += is_visible(i) ? 1 : 0;
  if (visible < 2) return;

  bool has_call = false;
  for (std::size_t i = starts[0]; i < size(); ++i) has_call = has_call || is_indivisible(i);
  if (!has_call) {
    for (std::size_t later = starts[1]; later < size(); ++later) {
      if (!is_shared(body_.code[later])) continue;
      const std::size_t own_start = *(std::ranges::upper_bound(starts, later) - 1);
      for (std::size_t earlier = starts[0]; earlier < own_start; ++earlier) {
        if (is_shared(body_.code[earlier])) body_.code[later].unsequenced.push_back(earlier);
      }
    }
    return;
  }
  std::vector<Fragment> fragments(starts.size());
  for (std::size_t i = starts.size(); i-- > 0;) fragments[i] = cut(starts[i]);
  std::vector<const Fragment*> unordered;
  for (const Fragment& fragment : fragments) {
    if (std::ranges::any_of(fragment.code, is_shared)) {
      unordered.push_back(&fragment);
    } else {
      paste(fragment);
    }
  }
  paste_in_any_order(std::move(unordered), span);
}

void Emitter::paste_in_any_order(std::vector<const Fragment*> fragments, Span span) {
  Label end;
  for (std::size_t first = 0; first < fragments.size(); ++first) {
    const bool is_last = first + 1 == fragments.size();
    Label other;
    if (!is_last) {
      const RegisterId choice = add_registers();
      emit(Choose{choice}, span);
      jump(other, span, Expr::of(choice, bool_type));
    }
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
