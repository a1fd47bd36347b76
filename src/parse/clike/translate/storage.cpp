// Where variables live, and for how long.

#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

void count_cells(Context& context, std::size_t cells, Span span) {
  context.memory_cells += cells;
  if (context.memory_cells > limits::memory_cells) {
    context.fail(span, "shared memory is larger than the limit of {} scalars", limits::memory_cells);
  }
}

/// The object that is a thread's or a workgroup's own copy of a variable. The first owner to ask gets the
/// original object, and each later one a new copy.
std::size_t copy_for(Context& context, Global& global, int owner, Span span) {
  std::vector<Object>& objects = context.program.objects;
  const auto [entry, is_new] =
      global.copies.try_emplace(owner, global.copies.empty() ? global.object : objects.size());
  if (!is_new) return entry->second;
  if (entry->second != global.object) {
    count_cells(context, objects[global.object].cells.size(), span);
    objects.push_back(objects[global.object]);
    context.object_types.push_back(global.type);
  }
  Object& object = objects[entry->second];
  for (Cell& cell : object.cells) {
    if (cell.is_pointer && object_of(cell.initial) == global.object) {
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

void mark_life(Context& context, const Operand& place, bool begins, Span span) {
  if (place.is_place && place.local == nullptr && !context.is_herd)
    context.code().emit(Lifetime{place.expr, begins}, span);
}

}  // namespace

Operand allocate(Context& context, const void* key, const Type* type, std::string_view name, Span span) {
  Unit& unit = *context.unit;
  const Traits traits = traits_of(*type);
  if (traits.has_atomic || context.escaping.contains(key)) {
    unit.stacked.push_back({name, type, unit.code.add_registers(), span});
    return {type, Expr::of(unit.stacked.back().address, long_type), nullptr, true, span};
  }
  Local& local = *unit.locals.emplace_back(
      std::make_unique<Local>(Local{key, &unit, type, unit.code.add_registers(traits.cells)}));
  if (unit.code.body().registers > 2 * limits::instructions) unit.code.fail_too_large(span);
  flatten(*type, "", local.cells);
  if (context.unset.contains(key)) local.unset = unit.code.add_registers(traits.cells);
  if (type->is(Type::Kind::Pointer) && keeps_bounds(context, *type->element))
    local.bounds = unit.code.add_registers(2);
  return {type, Expr::constant(0, long_type), &local, true, span};
}

Operand allocate_temporary(Context& context, const void* key, const Type* type, Span span) {
  Operand place = allocate(context, key, type, "temporary", span);
  place.category = Category::Temporary;
  begin_life(context, place);
  context.unit->temporaries.push_back(place);
  return place;
}

void begin_life(Context& context, const Operand& place) { mark_life(context, place, true, place.span); }

void end_life(Context& context, const Operand& place) { mark_life(context, place, false, place.span); }

void retire(const Operand& place) {
  if (place.local != nullptr) place.local->is_alive = false;
}

std::size_t add_object(Context& context, const std::string& name, const Type& type, Span span) {
  count_cells(context, std::max<std::size_t>(1, traits_of(type).cells), span);
  Object& object = context.program.objects.emplace_back(Object{.name = name, .size = bytes_of(type)});
  flatten(type, name, object.cells);
  context.object_types.push_back(&type);
  return context.program.objects.size() - 1;
}

Operand place_of(Context& context, Global& global, Span span) {
  Operand place{global.type, Expr::constant(address_of(global.object, global.offset), long_type), nullptr,
                true, span};
  const bool means_the_original =
      context.unit->threads.empty() && (context.initializing == &global || context.unit->wants_only_types);
  if ((global.per_thread || global.type->qualifiers.per_workgroup) && !means_the_original) {
    place.expr = per_thread(context, long_type, span, [&](const Coordinates& thread) {
      const int workgroup = context.program.threads[thread.number].placement.workgroup;
      return address_of(
          copy_for(context, global, global.per_thread ? static_cast<int>(thread.number) : workgroup, span));
    });
  }
  return place;
}

}  // namespace fenceline::parse::clike
