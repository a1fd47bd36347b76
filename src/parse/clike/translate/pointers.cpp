#include "parse/clike/translate/pointers.hpp"

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;
using Regions = std::vector<Survey::Region>;

constexpr IntType address_type{64, false};

/// Scalars of one width are one kind, since a cast leads from each to the others.
std::string element_kind(const Type& element) {
  if (element.is_scalar() || element.is(Kind::Atomic)) return std::to_string(element.integer.bits);
  return spell(element);
}

const Regions* regions_of(const Context& context, const Type& element) {
  if (context.surveyed.stepped.empty()) return nullptr;
  const auto found = context.surveyed.stepped.find(element_kind(element));
  return found == context.surveyed.stepped.end() ? nullptr : &found->second;
}

void add_region(Context& context, const Type& element, Value begin, Value bytes) {
  const auto found = context.survey.stepped.find(element_kind(element));
  const Cell* const first = context.program.cell_at(begin);
  if (found == context.survey.stepped.end() || first == nullptr) return;
  const Cell* const next = context.program.cell_at(begin + bytes);
  found->second.push_back({begin, begin + bytes, next != nullptr && next->type.bits == first->type.bits});
}

void add_regions_within(Context& context, const Type& type, Value address, bool is_whole) {
  if (!type.is_aggregate() || traits_of(type).cells == 0) return;
  if (type.is(Kind::Array)) {
    if (!is_whole) add_region(context, *type.element, address, bytes_of(type));
    const Value step = bytes_of(*type.element);
    for (Value i = 0; i < static_cast<Value>(type.count); ++i)
      add_regions_within(context, *type.element, address + i * step, false);
    return;
  }
  for (const Field& field : type.record->fields) {
    const Value begin = address + static_cast<Value>(field.offset);
    add_region(context, *field.type, begin, bytes_of(*field.type));
    add_regions_within(context, *field.type, begin, false);
  }
}

Expr address_constant(Value value) { return Expr::constant(value, long_type); }

Expr is_at(const Expr& address, Expr other) {
  return Expr::make(Op::Equal, long_type, address, std::move(other));
}

/// Whether `begin <= address <= end`.
Expr lies_within(const Expr& address, const Bounds& bounds) {
  const auto from_begin = [&](const Expr& other) {
    return Expr::make(Op::Cast, address_type, Expr::make(Op::Subtract, long_type, other, bounds.begin));
  };
  return Expr::negation(Expr::make(Op::Less, address_type, from_begin(bounds.end), from_begin(address)));
}

/// `condition`, or true if the bounds allow any address. Once the code is unrolled, that test is on
/// constants.
Expr where_bounded(const Bounds& bounds, Expr condition) {
  Expr is_unbounded = is_at(bounds.end, no_bounds().end);
  if (!is_unbounded.is_constant())
    return Expr::make(Op::Any, bool_type, std::move(is_unbounded), std::move(condition));
  return is_unbounded.value != 0 ? is_unbounded : condition;
}

Bounds look_up(Context& context, const Regions& regions, const Operand& pointer) {
  Emitter& code = context.code();
  Bounds found = no_bounds();
  const Expr address = code.snapshot(pointer.expr, long_type, pointer.span);
  for (const Survey::Region& region : regions) {
    const Expr is_in = lies_within(address, {address_constant(region.begin),
                                             address_constant(region.end - (region.has_neighbour ? 1 : 0))});
    if (is_in.is_constant() && is_in.value == 0) continue;
    const auto choose = [&](Value chosen, const Expr& other) {
      return code.snapshot(Expr::make(Op::Select, long_type, {is_in, address_constant(chosen), other}),
                           long_type, pointer.span);
    };
    found = {choose(region.begin, found.begin), choose(region.end, found.end)};
  }
  return found;
}

}  // namespace

void note_step(Context& context, const Type& element) { context.survey.stepped[element_kind(element)]; }

bool keeps_bounds(const Context& context, const Type& element) {
  return regions_of(context, element) != nullptr;
}

void survey_regions(Context& context) {
  if (context.survey.stepped.empty()) return;
  for (std::size_t object = 0; object < context.object_types.size(); ++object)
    add_regions_within(context, *context.object_types[object], address_of(object), true);
}

Bounds no_bounds() { return {address_constant(0), address_constant(-1)}; }

void set_bounds(const Context& context, Operand& place, const Expr& first, Value bytes) {
  if (!keeps_bounds(context, *place.type)) return;
  place.bounds =
      std::make_shared<Bounds>(Bounds{first, Expr::make(Op::Add, long_type, first, address_constant(bytes))});
}

Bounds bounds_of(Context& context, const Operand& pointer) {
  if (pointer.bounds) return *pointer.bounds;
  const Regions* const regions =
      pointer.type->is(Kind::Pointer) ? regions_of(context, *pointer.type->element) : nullptr;
  return regions == nullptr || pointer.local != nullptr ? no_bounds() : look_up(context, *regions, pointer);
}

Operand check_step(Context& context, const Operand& pointer, Operand moved, Span span) {
  note_step(context, *pointer.type->element);
  if (!keeps_bounds(context, *pointer.type->element)) return moved;
  const Bounds bounds = bounds_of(context, pointer);
  moved.bounds = std::make_shared<Bounds>(bounds);
  moved.may_be_past = true;
  context.code().require_defined(where_bounded(bounds, lies_within(moved.expr, bounds)), span,
                                 "goes out of bounds");
  return moved;
}

void check_atomic_step(Context& context, const Operand& pointer, Operand moved, Span span) {
  note_step(context, *pointer.type->element);
  const Bounds bounds = bounds_of(context, pointer);
  context.code().require(
      where_bounded(bounds, lies_within(moved.expr, bounds)), Assert::Kind::Unsupported, span,
      "this can move an atomic pointer out of a member, which is not supported: use an index");
  moved.bounds = std::make_shared<Bounds>(bounds);
  moved.may_be_past = true;
  drop_bounds(context, moved);
}

void check_not_past(Context& context, const Operand& pointer) {
  if (!pointer.bounds || !pointer.may_be_past) return;
  context.code().require(
      where_bounded(*pointer.bounds, Expr::negation(is_at(pointer.expr, pointer.bounds->end))),
      Assert::Kind::OutOfBounds, pointer.span);
}

void drop_bounds(Context& context, const Operand& pointer) {
  if (!pointer.bounds || !pointer.may_be_past || pointer.is_place) return;
  const Regions* const regions = regions_of(context, *pointer.type->element);
  if (regions == nullptr) return;
  std::vector<Expr> ends;
  for (const Survey::Region& region : *regions) {
    if (region.has_neighbour) ends.push_back(is_at(pointer.bounds->end, address_constant(region.end)));
  }
  if (ends.empty()) return;
  context.code().require(
      Expr::negation(Expr::make(Op::All, bool_type, is_at(pointer.expr, pointer.bounds->end),
                                Expr::make(Op::Any, bool_type, std::move(ends)))),
      Assert::Kind::Unsupported, pointer.span,
      "this can keep a pointer to the end of a member, where the next one starts, which is not supported: "
      "keep "
      "an index");
}

}  // namespace fenceline::parse::clike
