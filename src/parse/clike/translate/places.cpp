#include "parse/clike/translate/places.hpp"

#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

Expr offset_by(Expr address, Expr cells) {
  if (cells.is_constant() && cells.value == 0) return address;
  if (address.is_constant() && address.value == 0) return cells;
  return Expr::make(Op::Add, long_type, std::move(address), std::move(cells));
}

void count_cells(Context& context, std::size_t cells, Span span) {
  context.memory_cells += cells;
  if (context.memory_cells > limits::memory_cells) {
    context.fail(span, "shared memory is larger than the limit of {} scalars", limits::memory_cells);
  }
}

/// The first to ask gets the original, and the others a copy of it.
std::size_t copy_for(Context& context, Global& global, int owner, Span span) {
  std::vector<Object>& objects = context.program.objects;
  const auto [entry, is_new] =
      global.copies.try_emplace(owner, global.copies.empty() ? global.object : objects.size());
  if (!is_new) return entry->second;
  if (entry->second != global.object) {
    count_cells(context, objects[global.object].cells.size(), span);
    objects.push_back(objects[global.object]);
  }
  Object& object = objects[entry->second];
  for (Cell& cell : object.cells) {
    if (cell.is_pointer && cell.initial / object_stride == address_of(global.object) / object_stride) {
      cell.initial += address_of(entry->second) - address_of(global.object);
    }
    if (global.per_thread) cell.name = fmt::format("{}:{}", owner, cell.name.substr(cell.name.find(':') + 1));
  }
  if (global.per_thread) {
    object.name = fmt::format("{}:{}", owner, global.name.last);
  } else {
    object.workgroup = owner;
  }
  return entry->second;
}

void check_is_own(const Context& context, const Operand& place) {
  if (place.local->unit != context.unit) context.fail(place.span, "this variable is not a constant");
}

/// Calls `visit` with each register that `place` may be, and the condition under which it is.
template <typename Visit>
void for_each_candidate(Context& context, const Operand& place, const Visit& visit) {
  check_is_own(context, place);
  const Expr offset = context.code().snapshot(place.expr, long_type, place.span);
  const std::size_t cells = place.local->cells;
  context.code().require(Expr::make(Op::Less, {64, false}, Expr::make(Op::Cast, {64, false}, offset),
                                    Expr::constant(static_cast<Value>(cells), {64, false})),
                         Assert::Kind::OutOfBounds, place.span);
  std::vector<Cell> layout;
  if (!offset.is_constant()) flatten(*place.local->type, "", layout);
  for (std::size_t i = 0; i < layout.size(); ++i) {
    if (layout[i].type != place.type->integer) continue;
    visit(RegisterId(place.local->first + i),
          Expr::make(Op::Equal, long_type, offset, Expr::constant(static_cast<Value>(i), long_type)));
  }
}

std::optional<RegisterId> fixed_register(const Context& context, const Operand& place) {
  check_is_own(context, place);
  const auto offset = static_cast<std::size_t>(place.expr.value);
  if (!place.expr.is_constant() || offset >= place.local->cells) return std::nullopt;
  return RegisterId(place.local->first + offset);
}

Expr select(IntType type, Expr condition, Expr chosen, RegisterId otherwise) {
  return Expr::make(Op::Select, type, {std::move(condition), std::move(chosen), Expr::of(otherwise, type)});
}

}  // namespace

Operand make_value(const Type* type, Expr value, Span span) {
  return {type, std::move(value), nullptr, false, span};
}

Operand make_integer(IntType type, Expr value, Span span) {
  return make_value(integer_type(type), std::move(value), span);
}

Operand make_constant(Value value, Span span, IntType type) {
  return make_integer(type, Expr::constant(value, type), span);
}

Operand allocate(Context& context, const void* key, const Type* type, std::string_view name, Span span) {
  Unit& unit = *context.unit;
  const Traits traits = traits_of(*type);
  if (traits.has_atomic || context.escaping.contains(key)) {
    unit.stacked.push_back({name, type, unit.code.add_registers(), span});
    return {type, Expr::of(unit.stacked.back().address, long_type), nullptr, true, span};
  }
  unit.locals.push_back(
      std::make_unique<Local>(Local{key, &unit, type, unit.code.add_registers(traits.cells), traits.cells}));
  return {type, Expr::constant(0, long_type), unit.locals.back().get(), true, span};
}

std::size_t add_object(Context& context, const std::string& name, const Type& type, Span span) {
  count_cells(context, std::max<std::size_t>(1, traits_of(type).cells), span);
  Object& object = context.program.objects.emplace_back(Object{name});
  flatten(type, name, object.cells);
  for (Cell& cell : object.cells) cell.offset = object.size++;
  return context.program.objects.size() - 1;
}

Operand place_of(Context& context, Global& global, Span span) {
  Operand place{global.type, Expr::constant(address_of(global.object), long_type), nullptr, true, span};
  if ((global.per_thread || global.type->qualifiers.per_workgroup) && !context.unit->threads.empty()) {
    place.expr = per_thread(context, long_type, span, [&](const Coordinates& thread) {
      const int workgroup = context.program.threads[thread.number].placement.workgroup;
      return address_of(
          copy_for(context, global, global.per_thread ? static_cast<int>(thread.number) : workgroup, span));
    });
  }
  return place;
}

Operand part_of(Context& context, const Operand& place, const Type* type, Expr cells) {
  Qualifiers inherited = place.type->qualifiers;
  inherited.within_const = inherited.within_const || inherited.is_const;
  inherited.is_const = inherited.is_const && place.type->is(Kind::Array);
  return {context.types.qualified(type, inherited), offset_by(place.expr, std::move(cells)), place.local,
          true, place.span};
}

Operand part_of(Context& context, const Operand& place, const Field& field) {
  return part_of(context, place, field.type, Expr::constant(static_cast<Value>(field.offset), long_type));
}

Operand element_of(Context& context, const Operand& array, std::size_t index) {
  const Type* element = array.type->element;
  return part_of(context, array, element,
                 Expr::constant(static_cast<Value>(index * traits_of(*element).cells), long_type));
}

Operand member_of(Context& context, const Operand& place, const Field& field) {
  Operand member = part_of(context, place, field);
  return field.type->is(Kind::Reference) ? dereference(context, read(context, member)) : member;
}

Operand pointer_to(Context& context, const Operand& place) {
  if (!place.is_place) context.fail(place.span, "this is not a variable, so it has no address");
  return {context.types.pointer_to(place.type), place.expr, place.local, false, place.span};
}

Operand dereference(Context& context, const Operand& pointer) {
  const Type* element = pointer.type->element;
  if (element == nullptr || element->is(Kind::Void) ||
      (element->is(Kind::Record) && !element->record->is_complete)) {
    context.fail(pointer.span, "cannot dereference this '{}'", spell(*pointer.type));
  }
  return {element, pointer.expr, pointer.local, true, pointer.span};
}

Operand pin(Context& context, Operand operand) {
  const IntType type = operand.is_place ? long_type : operand.type->integer;
  operand.expr = context.code().snapshot(std::move(operand.expr), type, operand.span);
  return operand;
}

Expr address_value(Context& context, const Operand& operand) {
  if (operand.local != nullptr) {
    check_is_own(context, operand);
    context.escaping.insert(operand.local->key);
    context.unit->must_repeat = true;
  }
  return operand.expr;
}

Mode plain_mode(const Context& context, const Type& type) {
  const Qualifiers qualifiers = type.qualifiers;
  if (context.is(Language::Cuda) && qualifiers.is_volatile) return {Order::Relaxed, Scope::System};
  if (!context.is(Language::Glsl)) return {};
  Mode mode{.scope = qualifiers.coherence};
  if (mode.scope == Scope::None && qualifiers.is_volatile) mode.scope = Scope::QueueFamily;
  if (mode.scope == Scope::None && qualifiers.per_workgroup) mode.scope = Scope::Workgroup;
  const bool is_coherent = mode.scope != Scope::None;
  mode.vulkan = {.storage_class = static_cast<std::uint8_t>(qualifiers.per_workgroup),
                 .non_private = is_coherent || qualifiers.non_private,
                 .available = is_coherent,
                 .visible = is_coherent};
  return mode;
}

Operand read(Context& context, const Operand& place) {
  const Type* type = context.types.unqualified(place.type);
  const IntType integer = type->integer;
  if (place.local != nullptr && place.local->known) {
    Operand known = *place.local->known;
    known.span = place.span;
    return known;
  }
  if (place.local != nullptr) {
    if (const auto id = fixed_register(context, place))
      return make_value(type, Expr::of(*id, integer), place.span);
  }
  Emitter& code = context.code();
  const RegisterId result = code.add_registers();
  if (place.local == nullptr) {
    code.emit(Load{result, {place.expr, integer, plain_mode(context, *place.type)}}, place.span);
  } else {
    code.emit(Assign{result, Expr::constant(0, integer)}, place.span);
    for_each_candidate(context, place, [&](RegisterId id, Expr is_it) {
      code.emit(Assign{result, select(integer, std::move(is_it), Expr::of(id, integer), result)}, place.span);
    });
  }
  return make_value(type, Expr::of(result, integer), place.span);
}

void write(Context& context, const Operand& place, const Operand& value) {
  Emitter& code = context.code();
  const IntType integer = place.type->integer;
  Expr written = address_value(context, value);
  if (place.local == nullptr) {
    code.emit(Store{{place.expr, integer, plain_mode(context, *place.type)}, std::move(written)}, place.span);
    return;
  }
  if (place.local->known) {
    context.changing.insert(place.local->key);
    context.unit->must_repeat = true;
    place.local->known.reset();
  }
  if (const auto id = fixed_register(context, place))
    return code.emit(Assign{*id, std::move(written)}, place.span);
  written = code.snapshot(std::move(written), integer, place.span);
  for_each_candidate(context, place, [&](RegisterId id, Expr is_it) {
    code.emit(Assign{id, select(integer, std::move(is_it), written, id)}, place.span);
  });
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
    write(context, target, read(context, source));
  }
}

}  // namespace fenceline::parse::clike
