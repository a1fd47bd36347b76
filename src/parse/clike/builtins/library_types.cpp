#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

struct NamedInteger {
  std::string_view name;
  IntType type;
};
/// Each also has an `atomic_` form. Sizes are those of 64-bit Linux.
constexpr auto integers = std::to_array<NamedInteger>({
    // clang-format off
    {"int", int_type},          {"uint", unsigned_type},      {"bool", bool_type},     {"flag", bool_type},
    {"char", {8, true}},        {"schar", {8, true}},         {"uchar", {8, false}},
    {"short", {16, true}},      {"ushort", {16, false}},
    {"long", long_type},        {"ulong", {64, false}},       {"llong", long_type},    {"ullong", {64, false}},
    {"int8_t", {8, true}},      {"uint8_t", {8, false}},      {"int16_t", {16, true}}, {"uint16_t", {16, false}},
    {"int32_t", int_type},      {"uint32_t", unsigned_type},  {"int64_t", long_type},  {"uint64_t", {64, false}},
    {"size_t", {64, false}},    {"ssize_t", long_type},       {"ptrdiff_t", long_type},
    {"intptr_t", long_type},    {"uintptr_t", {64, false}},   {"intmax_t", long_type}, {"uintmax_t", {64, false}},
    {"int_fast8_t", {8, true}}, {"uint_fast8_t", {8, false}},
    {"int_fast32_t", long_type}, {"uint_fast32_t", {64, false}}, {"int_fast64_t", long_type}, {"uint_fast64_t", {64, false}},
    // clang-format on
});

struct Opaque {
  std::string_view name;
  Kind kind;
};
constexpr auto opaque_types = std::to_array<Opaque>({
    {"auto", Kind::Auto},
    {"mutex", Kind::Mutex},
    {"pthread_mutex_t", Kind::Mutex},
    {"mtx_t", Kind::Mutex},
    {"lock_guard", Kind::Guard},
    {"unique_lock", Kind::Guard},
    {"scoped_lock", Kind::Guard},
    {"shared_lock", Kind::Guard},
    {"thread_block", Kind::Block},
});

struct Vector {
  std::string_view name;
  IntType type;
  std::size_t size;
};
constexpr auto vectors = std::to_array<Vector>({
    // clang-format off
    {"uint2", unsigned_type, 2}, {"uint3", unsigned_type, 3}, {"uint4", unsigned_type, 4}, {"dim3", unsigned_type, 3},
    {"uvec2", unsigned_type, 2}, {"uvec3", unsigned_type, 3}, {"uvec4", unsigned_type, 4},
    {"int2", int_type, 2},       {"int3", int_type, 3},       {"int4", int_type, 4},
    {"bvec2", bool_type, 2},     {"bvec3", bool_type, 3},     {"bvec4", bool_type, 4},
    {"ivec2", int_type, 2},      {"ivec3", int_type, 3},      {"ivec4", int_type, 4},
    // clang-format on
});

const Type* atomic_template(Context& context, Kind kind, std::span<const Node> arguments, Span span) {
  if (arguments.empty()) return context.types.add({kind});
  if (arguments.size() > 2) context.fail(span, "an atomic takes a type, and perhaps a scope");
  const Scope scope = arguments.size() == 2 ? cuda_scope(context, arguments[1]) : Scope::System;
  Type type = *atomic_of(context, resolve_type(context, arguments[0]), scope, arguments[0].span);
  type.kind = kind;
  if (arguments.size() == 2) type.declared = declared_by_scope(context, arguments[1].span, scope);
  if (kind == Kind::AtomicRef) type.integer = long_type;
  if (kind == Kind::AtomicRef && arguments.size() == 2) note_scope(context, span, arguments[1].span, scope);
  return context.types.add(type);
}

const Type* array_template(Context& context, std::span<const Node> arguments, Span span) {
  if (arguments.size() != 2) context.fail(span, "expected 'std::array<TYPE, SIZE>'");
  Type type = *array_of(context, resolve_type(context, arguments[0]), constant(context, arguments[1]), span);
  type.name = "array";
  return context.types.add(type);
}

const Type* vector_named(Context& context, const Vector& row) {
  // Each part of a `dim3` starts as 1.
  static const Node one{.value = 1};
  const Type*& type = context.root.types[row.name];
  if (type != nullptr) return type;
  Record& record = context.types.add_record(row.name);
  for (std::size_t i = 0; i < row.size; ++i)
    record.add(axes.substr(i, 1), integer_type(row.type), row.name == "dim3" ? &one : nullptr);
  if (row.size != 3) record.traits.alignment = record.traits.bytes;
  record.members = &context.namespaces.emplace_back(Namespace{nullptr, &record, true});
  record.is_complete = record.is_vector = true;
  return type = context.types.add({.kind = Kind::Record, .record = &record});
}

}  // namespace

const Type* vector_type(Context& context, IntType element, std::size_t size) {
  return vector_named(context, *std::ranges::find_if(vectors, [&](const Vector& vector) {
                        return vector.type == element && vector.size == size &&
                               (vector.name.find("vec") != std::string_view::npos) ==
                                   context.is(Language::Glsl);
                      }));
}

const Type* builtin_type(Context& context, std::string_view name, std::span<const Node> arguments,
                         Span span) {
  if (name == "void") return void_type();
  if (name == "atomic") return atomic_template(context, Kind::Atomic, arguments, span);
  if (name == "atomic_ref") return atomic_template(context, Kind::AtomicRef, arguments, span);
  if (name == "array") return array_template(context, arguments, span);
  if (name == "memory_order") return order_type();
  if (name == "thread_scope") return scope_type();
  const bool is_atomic = strip_prefix(name, "atomic_");
  if (const NamedInteger* integer = find_row(integers, name);
      integer != nullptr && (is_atomic || name != "flag")) {
    const Type* type = name == "char" ? char_type() : integer_type(integer->type);
    return is_atomic ? context.types.atomic(type) : type;
  }
  if (is_atomic) return nullptr;
  if (const Opaque* opaque = find_row(opaque_types, name)) {
    // A mutex of C or POSIX has a third state: destroyed.
    const bool can_be_destroyed = opaque->kind == Kind::Mutex && name != "mutex";
    return context.types.add({opaque->kind, opaque->name, can_be_destroyed ? IntType{8, false} : bool_type});
  }
  const Vector* vector = find_row(vectors, name);
  return vector == nullptr ? nullptr : vector_named(context, *vector);
}

void add_type_names(std::vector<std::string>& names) {
  add_names(opaque_types, names);
  names.insert(names.end(), {"atomic", "atomic_ref", "array", "memory_order", "void", "unsigned"});
  for (const NamedInteger& integer : integers) {
    if (integer.name != "flag") names.emplace_back(integer.name);
    names.push_back(fmt::format("atomic_{}", integer.name));
  }
}

}  // namespace fenceline::parse::clike
