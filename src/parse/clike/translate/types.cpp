#include "parse/clike/translate/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// `bool`, then each width unsigned and signed.
constexpr std::array<Type, 9> integers = [] {
  std::array<Type, 9> all{};
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].kind = Kind::Integer;
    all[i].integer = i == 0 ? bool_type : IntType{static_cast<std::uint8_t>(8 << (i - 1) / 2), i % 2 == 0};
  }
  return all;
}();
constexpr Type nothing;
constexpr Type plain_char{.kind = Kind::Integer, .integer = {8, true}, .is_char = true};
constexpr Type null_pointer{Kind::Pointer, "nullptr_t", long_type, &nothing};
constexpr Type text{Kind::Opaque, "string"};
constexpr Type duration{Kind::Opaque, "duration"};
constexpr std::size_t mutex_bytes = 40;

std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

std::string spell(IntType integer) {
  if (integer == bool_type) return "bool";
  constexpr std::array<std::string_view, 4> widths = {"char", "short", "int", "long"};
  return fmt::format("{}{}", integer.is_signed ? "" : "unsigned ",
                     widths[std::countr_zero(integer.bits) - 3]);
}

}  // namespace

const Type* void_type() { return &nothing; }
const Type* char_type() { return &plain_char; }
const Type* null_type() { return &null_pointer; }
const Type* string_type() { return &text; }
const Type* duration_type() { return &duration; }

const Type* integer_type(IntType integer) { return &*std::ranges::find(integers, integer, &Type::integer); }

void Record::add(std::string_view field, const Type* type, const Node* initializer) {
  const Traits added = traits_of(*type);
  fields.push_back({field, type, round_up(traits.bytes, added.alignment), initializer});
  traits.cells += added.cells;
  traits.bytes = fields.back().offset + added.bytes;
  traits.alignment = std::max(traits.alignment, added.alignment);
  traits.depth = std::max(traits.depth, added.depth + 1);
  traits.has_atomic = traits.has_atomic || added.has_atomic;
  traits.has_destructor = traits.has_destructor || added.has_destructor;
  traits.has_default = traits.has_default || added.has_default || initializer != nullptr;
}

Traits traits_of(const Type& type) {
  Traits traits;
  if (type.is(Kind::Record)) {
    traits = type.record->traits;
    traits.bytes = round_up(std::max<std::size_t>(1, traits.bytes), traits.alignment);
  } else if (type.is(Kind::Array)) {
    traits = traits_of(*type.element);
    traits.cells *= type.count;
    traits.bytes *= type.count;
    ++traits.depth;
  } else {
    traits.bytes = traits.alignment = (type.integer.bits + 7) / 8;
    traits.has_atomic = traits.has_default = type.is(Kind::Atomic) || type.is(Kind::Mutex);
    traits.has_destructor = type.is(Kind::Guard);
    if (type.is(Kind::Mutex)) {
      traits.bytes = mutex_bytes;
      traits.alignment = long_type.bits / 8;
    }
  }
  traits.alignment = std::max(traits.alignment, type.alignment);
  return traits;
}

Value bytes_of(const Type& type) { return static_cast<Value>(traits_of(type).bytes); }

std::string spell(const Type& type) {
  switch (type.kind) {
    case Kind::Void:
      return "void";
    case Kind::Integer:
      return type.name.empty() ? spell(type.integer) : std::string(type.name);
    case Kind::Pointer:
      return spell(*type.element) + "*";
    case Kind::Reference:
      return spell(*type.element) + "&";
    case Kind::Array:
      return fmt::format("{}[{}]", spell(*type.element), type.count);
    case Kind::Record:
      return type.record->name.empty() ? "struct" : std::string(type.record->name);
    case Kind::Atomic:
    case Kind::AtomicRef:
      return fmt::format("atomic{}<{}>", type.is(Kind::Atomic) ? "" : "_ref",
                         type.element != nullptr ? spell(*type.element) : "");
    default:
      return std::string(type.name);
  }
}

bool same_type(const Type& left, const Type& right) {
  if (left.kind != right.kind || left.integer != right.integer || left.count != right.count ||
      left.record != right.record || left.scope != right.scope) {
    return false;
  }
  return left.element == nullptr || right.element == nullptr || same_type(*left.element, *right.element);
}

bool identical(const Type& left, const Type& right) {
  // An enum's name points to where it is declared.
  if (!same_type(left, right) || left.is_char != right.is_char) return false;
  if (left.is(Kind::Integer)) return left.name.data() == right.name.data();
  return left.element == nullptr || right.element == nullptr || identical(*left.element, *right.element);
}

void flatten(const Type& type, const std::string& name, std::vector<Cell>& cells, Value offset) {
  if (type.is(Kind::Array)) {
    if (traits_of(type).cells == 0) return;
    const Value step = bytes_of(*type.element);
    for (std::size_t i = 0; i < type.count; ++i)
      flatten(*type.element, fmt::format("{}[{}]", name, i), cells, offset + static_cast<Value>(i) * step);
  } else if (type.is(Kind::Record)) {
    for (const Field& field : type.record->fields) {
      if (traits_of(*field.type).cells == 0) continue;
      flatten(*field.type, fmt::format("{}.{}", name, field.name), cells,
              offset + static_cast<Value>(field.offset));
    }
  } else {
    const Type& held = type.is(Kind::Atomic) ? *type.element : type;
    cells.push_back({name, held.integer, 0, held.element != nullptr, offset});
  }
}

const Type* Types::atomic(const Type* element, Scope scope) {
  return add(
      {.kind = Kind::Atomic, .integer = element->integer, .element = unqualified(element), .scope = scope});
}

const Type* Types::qualified(const Type* type, Qualifiers more) {
  if ((type->qualifiers | more) == type->qualifiers) return type;
  Type copy = *type;
  copy.qualifiers = copy.qualifiers | more;
  return add(copy);
}

const Type* Types::without_const(const Type* type) {
  if (!type->qualifiers.is_const) return type;
  Type copy = *type;
  copy.qualifiers.is_const = false;
  return add(copy);
}

const Type* Types::unqualified(const Type* type) {
  if (type->qualifiers == Qualifiers{}) return type;
  Type copy = *type;
  copy.qualifiers = {};
  return add(copy);
}

}  // namespace fenceline::parse::clike
