// Reads and writes that are not atomic, of memory and of a local's registers.

#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

constexpr std::string_view uses_unset = "uses a variable that has no value yet";

RegisterId nth(RegisterId first, std::size_t index) { return RegisterId(first + index); }

void check_is_usable(Context& context, const Operand& place) {
  if (place.local->unit != context.unit) context.fail(place.span, "this variable is not a constant");
  if (place.local->is_alive) return;
  context.code().require(Expr::constant(0, bool_type), Assert::Kind::Undefined, place.span,
                         "uses a local variable outside its life");
}

/// Calls `visit` with each of the local's cells that `place` may be, and the condition under which it is.
template <typename Visit>
void for_each_candidate(Context& context, const Operand& place, const Visit& visit) {
  const std::vector<Cell>& cells = place.local->cells;
  const Expr offset = context.code().snapshot(place.expr, long_type, place.span);
  if (offset.is_constant()) {
    const auto found = std::ranges::lower_bound(cells, offset.value, {}, &Cell::offset);
    if (found != cells.end() && found->offset == offset.value)
      return visit(found - cells.begin(), Expr::constant(1, bool_type));
  }
  context.code().require(
      Expr::make(Op::Less, {64, false}, Expr::make(Op::Cast, {64, false}, offset),
                 Expr::constant(offset.is_constant() ? 0 : bytes_of(*place.local->type), {64, false})),
      Assert::Kind::OutOfBounds, place.span);
  for (std::size_t i = 0; i < cells.size() && !offset.is_constant(); ++i) {
    if (cells[i].type == place.type->integer)
      visit(i, Expr::make(Op::Equal, long_type, offset, Expr::constant(cells[i].offset, long_type)));
  }
}

/// Sets a register where `condition` holds.
void assign_if(Emitter& code, const Expr& condition, RegisterId target, IntType type, Expr value, Span span) {
  if (!condition.is_constant())
    value = Expr::make(Op::Select, type, {condition, std::move(value), Expr::of(target, type)});
  code.emit(Assign{target, std::move(value)}, span);
}

/// The register of `place` among those from `first` on, which are a local's values or its `unset` marks.
Expr pick_register(Context& context, const Operand& place, RegisterId first, IntType type) {
  Emitter& code = context.code();
  std::optional<Expr> result;
  for_each_candidate(context, place, [&](std::size_t cell, const Expr& is_it) {
    Expr held = Expr::of(nth(first, cell), type);
    if (result) return assign_if(code, is_it, RegisterId(result->value), type, std::move(held), place.span);
    result = is_it.is_constant() ? std::move(held) : code.snapshot(std::move(held), type, place.span);
  });
  return result.value_or(Expr::constant(0, type));
}

/// `is_unset` is what the cell's mark becomes.
void write_register(Context& context, const Operand& place, Expr value, Expr is_unset) {
  Emitter& code = context.code();
  Local& local = *place.local;
  const IntType type = place.type->integer;
  check_is_usable(context, place);
  if (local.known) {
    context.changing.insert(local.key);
    context.unit->must_repeat = true;
    local.known.reset();
  }
  if (!local.unset && !(is_unset.is_constant() && is_unset.value == 0)) {
    context.unset.insert(local.key);
    context.unit->must_repeat = true;
  }
  if (!place.expr.is_constant()) {
    value = code.snapshot(std::move(value), type, place.span);
    is_unset = code.snapshot(std::move(is_unset), bool_type, place.span);
  }
  for_each_candidate(context, place, [&](std::size_t cell, const Expr& is_it) {
    assign_if(code, is_it, nth(local.first, cell), type, value, place.span);
    if (local.unset) assign_if(code, is_it, nth(*local.unset, cell), bool_type, is_unset, place.span);
  });
}

Access plain_access(const Context& context, const Operand& place) {
  const Type& type = *place.type;
  Access access{place.expr, type.integer, plain_mode(context, type)};
  if (!type.is_atomic()) access.declared = type.declared;
  return access;
}

Operand load(Context& context, const Operand& place, bool copies) {
  const Type* type = context.types.unqualified(place.type);
  const RegisterId result = context.code().add_registers();
  Access access = plain_access(context, place);
  access.copies = copies;
  context.code().emit(Load{result, std::move(access)}, place.span);
  return make_value(type, Expr::of(result, type->integer), place.span);
}

void copy_cell(Context& context, const Operand& target, const Operand& source) {
  if (source.local == nullptr) {
    context.copies_from_memory = true;
    return write(context, target, load(context, source, true));
  }
  if (source.local->unset && target.local != nullptr) {
    check_is_usable(context, source);
    return write_register(context, target,
                          pick_register(context, source, source.local->first, source.type->integer),
                          pick_register(context, source, *source.local->unset, bool_type));
  }
  if (source.local->unset) settle_place(context, source);
  write(context, target, read(context, source));
}

}  // namespace

Expr any_value(Context& context, IntType type, Span span) {
  const RegisterId target = context.code().add_registers();
  context.code().emit(Choose{target, Choose::Kind::AnyValue, type}, span);
  return Expr::of(target, type);
}

void leave_unset(Context& context, const Operand& place) {
  if (place.local == nullptr) {
    ++context.unit->left_unset;
    return;
  }
  std::vector<Cell> cells;
  flatten(*place.type, "", cells);
  // The 0 also keeps a value from seeming to live from one iteration of a loop to the next.
  for (const Cell& cell : cells) {
    write_register(context,
                   part_of(context, place, integer_type(cell.type), Expr::constant(cell.offset, long_type)),
                   Expr::constant(0, cell.type), Expr::constant(context.is_herd ? 0 : 1, bool_type));
  }
}

void settle(Emitter& code, const Local& local, std::size_t cell, Span span) {
  if (!local.unset) return;
  Label is_set;
  code.jump(is_set, span, Expr::negation(Expr::of(nth(*local.unset, cell), bool_type)));
  code.emit(Choose{nth(local.first, cell), Choose::Kind::AnyValue, local.cells[cell].type}, span);
  code.place(is_set);
}

void settle_place(Context& context, const Operand& place) {
  Emitter& code = context.code();
  Label is_set;
  code.jump(is_set, place.span,
            Expr::negation(pick_register(context, place, *place.local->unset, bool_type)));
  write_register(context, place, any_value(context, place.type->integer, place.span),
                 Expr::constant(0, bool_type));
  code.place(is_set);
}

Operand read(Context& context, const Operand& place) {
  const Local* const local = place.local;
  if (local == nullptr) return load(context, place, false);
  if (local->known && local->is_alive) {
    Operand known = *local->known;
    known.span = place.span;
    return known;
  }
  check_is_usable(context, place);
  if (local->unset && context.is(Language::Glsl)) {
    settle_place(context, place);
  } else if (local->unset) {
    context.code().require_in_passing(Expr::negation(pick_register(context, place, *local->unset, bool_type)),
                                      place.span, uses_unset);
  }
  const Type* type = context.types.unqualified(place.type);
  Operand value = make_value(type, pick_register(context, place, local->first, type->integer), place.span);
  if (local->bounds) {
    value.bounds = std::make_shared<Bounds>(
        Bounds{Expr::of(*local->bounds, long_type), Expr::of(nth(*local->bounds, 1), long_type)});
    value.may_be_past = true;
  }
  return value;
}

void write(Context& context, const Operand& place, const Operand& value) {
  Emitter& code = context.code();
  Expr written = address_value(context, value);
  if (place.local != nullptr && place.local->bounds) {
    // The new bounds may be computed from the old pointer, and the new pointer from nothing but itself.
    const Bounds bounds = bounds_of(context, value);
    code.emit(Assign{*place.local->bounds, bounds.begin}, place.span);
    code.emit(Assign{nth(*place.local->bounds, 1), bounds.end}, place.span);
  } else {
    drop_bounds(context, value);
  }
  if (place.local != nullptr)
    return write_register(context, place, std::move(written), Expr::constant(0, bool_type));
  code.emit(Store{plain_access(context, place), std::move(written)}, place.span);
}

void write_first(Context& context, const Operand& place, const Operand& value, bool remember_constant) {
  Local* const local = place.local;
  const bool remembers = local != nullptr && !context.changing.contains(local->key) &&
                         (value.local != nullptr || (remember_constant && value.expr.is_constant()));
  if (!remembers || (value.local == nullptr && context.frame->caller == nullptr))
    write(context, place, value);
  if (remembers) local->known = pin(context, value);
}

void copy(Context& context, const Operand& target, const Operand& source) {
  const Type& type = *target.type;
  const auto guard = descend(context, source.span);
  const auto copy_part = [&](const Operand& to, const Operand& from) {
    const Record* const record = to.type->record;
    if (record != nullptr && (record->constructs_copies || record->assigns_copies)) {
      context.fail(source.span,
                   "'{}' has a part that copies in its own way, which is not supported: copy each part",
                   spell(type));
    }
    copy(context, to, from);
  };
  if (type.is(Kind::Array)) {
    for (std::size_t i = 0; i < type.count; ++i) {
      copy_part(element_of(context, target, i), element_of(context, source, i));
    }
  } else if (type.is(Kind::Record)) {
    for (const Field& field : type.record->fields) {
      copy_part(part_of(context, target, field), part_of(context, source, field));
    }
  } else if (traits_of(type).has_atomic || type.is(Kind::Guard)) {
    context.fail(source.span, "'{}' cannot be copied: pass it by reference", spell(type));
  } else {
    copy_cell(context, target, source);
  }
}

}  // namespace fenceline::parse::clike
