#include "parse/clike/builtins/library_values.hpp"

#include <limits>
#include <set>

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/collectives.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

constexpr Type order_enum{Type::Kind::Integer, "memory_order", int_type};
constexpr Type scope_enum{Type::Kind::Integer, "thread_scope", int_type};

template <typename Meaning>
struct Enumerator {
  std::string_view name;
  Meaning meaning;
  /// What GCC's `__atomic` functions call it.
  std::string_view other_name;
};
/// The value of each is its index.
constexpr auto order_names = std::to_array<Enumerator<Order>>({
    {"memory_order_relaxed", Order::Relaxed, "__ATOMIC_RELAXED"},
    {"memory_order_consume", Order::Acquire, "__ATOMIC_CONSUME"},
    {"memory_order_acquire", Order::Acquire, "__ATOMIC_ACQUIRE"},
    {"memory_order_release", Order::Release, "__ATOMIC_RELEASE"},
    {"memory_order_acq_rel", Order::AcqRel, "__ATOMIC_ACQ_REL"},
    {"memory_order_seq_cst", Order::SeqCst, "__ATOMIC_SEQ_CST"},
});
constexpr auto cuda_scopes = std::to_array<Enumerator<Scope>>({
    {"thread_scope_system", Scope::System},
    {"thread_scope_device", Scope::Device},
    {"thread_scope_block", Scope::Workgroup},
    {"thread_scope_thread", Scope::None},
    {"thread_scope_cluster", Scope::Cluster},
});

struct Constant {
  std::string_view name;
  Value value;
  IntType type = int_type;
};
template <typename T>
constexpr Value most = static_cast<Value>(std::numeric_limits<T>::max());
constexpr auto common_constants = std::to_array<Constant>({
    {"true", 1, bool_type},
    {"false", 0, bool_type},
    {"NULL", 0},
    {"ATOMIC_FLAG_INIT", 0},
    {"PTHREAD_MUTEX_INITIALIZER", 0},
    {"INT_MAX", most<std::int32_t>},
    {"INT_MIN", -most<std::int32_t> - 1},
    {"INT32_MAX", most<std::int32_t>},
    {"INT32_MIN", -most<std::int32_t> - 1},
    {"INT64_MAX", most<std::int64_t>, long_type},
    {"INT64_MIN", -most<std::int64_t> - 1, long_type},
    {"LONG_MAX", most<std::int64_t>, long_type},
    {"LONG_MIN", -most<std::int64_t> - 1, long_type},
    {"UINT8_MAX", most<std::uint8_t>},
    {"UINT16_MAX", most<std::uint16_t>},
    {"UINT_MAX", -1, unsigned_type},
    {"UINT32_MAX", -1, unsigned_type},
    {"UINT64_MAX", -1, {64, false}},
    {"ULONG_MAX", -1, {64, false}},
    {"SIZE_MAX", -1, {64, false}},
    {"CHAR_BIT", 8},
    {"hardware_destructive_interference_size", 64, {64, false}},
    {"hardware_constructive_interference_size", 64, {64, false}},
});
constexpr auto glsl_constants = std::to_array<Constant>({
    {"gl_ScopeDevice", 1},
    {"gl_ScopeWorkgroup", 2},
    {"gl_ScopeSubgroup", 3},
    {"gl_ScopeInvocation", 4},
    {"gl_ScopeQueueFamily", 5},
    {"gl_SemanticsRelaxed", 0},
    {"gl_SemanticsAcquire", glsl::acquire},
    {"gl_SemanticsRelease", glsl::release},
    {"gl_SemanticsAcquireRelease", glsl::acquire_release},
    {"gl_SemanticsMakeAvailable", glsl::make_available},
    {"gl_SemanticsMakeVisible", glsl::make_visible},
    {"gl_SemanticsVolatile", glsl::is_volatile},
    {"gl_StorageSemanticsNone", 0},
    {"gl_StorageSemanticsBuffer", glsl::storage[0]},
    {"gl_StorageSemanticsShared", glsl::storage[1]},
    {"gl_StorageSemanticsImage", glsl::storage[2]},
    {"gl_StorageSemanticsOutput", glsl::storage[3]},
});

Value along(Value index, const Coordinates::Extent& extent, std::size_t axis) {
  for (std::size_t i = 0; i < axis; ++i) index /= extent[i];
  return index % extent[axis];
}
Value local_id(const Coordinates& at, std::size_t axis) { return along(at.in_group, at.group_size, axis); }
Value group_id(const Coordinates& at, std::size_t axis) { return along(at.group, at.groups, axis); }
Value group_size(const Coordinates& at, std::size_t axis) { return at.group_size[axis]; }
Value group_count(const Coordinates& at, std::size_t axis) { return at.groups[axis]; }
Value global_id(const Coordinates& at, std::size_t axis) {
  return group_id(at, axis) * at.group_size[axis] + local_id(at, axis);
}

struct VectorId {
  std::string_view name;
  Language language;
  Value (*component)(const Coordinates&, std::size_t);
};
constexpr auto vector_ids = std::to_array<VectorId>({
    {"threadIdx", Language::Cuda, local_id},
    {"blockIdx", Language::Cuda, group_id},
    {"blockDim", Language::Cuda, group_size},
    {"gridDim", Language::Cuda, group_count},
    {"gl_LocalInvocationID", Language::Glsl, local_id},
    {"gl_WorkGroupID", Language::Glsl, group_id},
    {"gl_WorkGroupSize", Language::Glsl, group_size},
    {"gl_NumWorkGroups", Language::Glsl, group_count},
    {"gl_GlobalInvocationID", Language::Glsl, global_id},
});

Operand with_subgroup_size(Context& context, Op op, Expr left, Span span) {
  return make_integer(
      unsigned_type, Expr::make(op, unsigned_type, std::move(left), subgroup_size(context, span).expr), span);
}

/// Where a thread is, in a test that names its subgroup.
struct NamedSubgroup {
  Value lane = 0;
  Value number = 0;
  Value count = 0;
};

NamedSubgroup named_subgroup(const std::vector<Thread>& threads, std::size_t own) {
  const Placement& place = threads[own].placement;
  NamedSubgroup result;
  std::set<std::optional<int>> subgroups;
  for (std::size_t other = 0; other < threads.size(); ++other) {
    if (threads[other].placement.workgroup != place.workgroup) continue;
    subgroups.insert(threads[other].placement.subgroup);
    if (other < own && threads[other].placement.subgroup == place.subgroup) ++result.lane;
  }
  result.number = std::distance(subgroups.begin(), subgroups.find(place.subgroup));
  result.count = std::ssize(subgroups);
  return result;
}

/// `consecutive` is the value for a thread whose subgroup follows from the subgroup size.
Operand unless_named(Context& context, Value NamedSubgroup::*part, Operand consecutive) {
  const std::vector<Thread>& threads = context.program.threads;
  const auto is_named = [&](const Coordinates& at) {
    return threads[at.number].placement.subgroup.has_value();
  };
  if (std::ranges::none_of(context.unit->threads, is_named)) return consecutive;
  const Expr named = per_thread(context, unsigned_type, consecutive.span, [&](const Coordinates& at) {
    return named_subgroup(threads, at.number).*part;
  });
  consecutive.expr =
      Expr::make(Op::Select, unsigned_type,
                 {per_thread(context, bool_type, consecutive.span, is_named), named, consecutive.expr});
  return consecutive;
}

Operand lanes_in_warp(Context& context, Span span) {
  return make_integer(int_type, Expr::make(Op::Cast, int_type, subgroup_size(context, span).expr), span);
}
Operand subgroup_id(Context& context, Span span) {
  return unless_named(context, &NamedSubgroup::number,
                      with_subgroup_size(context, Op::Divide, index_in_group(context, span).expr, span));
}
Operand subgroup_count(Context& context, Span span) {
  Expr last = Expr::make(Op::Subtract, unsigned_type, threads_in_group(context, span).expr,
                         Expr::constant(1, unsigned_type));
  Operand count = with_subgroup_size(context, Op::Divide, std::move(last), span);
  count.expr = Expr::make(Op::Add, unsigned_type, std::move(count.expr), Expr::constant(1, unsigned_type));
  return unless_named(context, &NamedSubgroup::count, count);
}

struct ScalarId {
  std::string_view name;
  Language language;
  Operand (*value)(Context&, Span);
};
constexpr auto scalar_ids = std::to_array<ScalarId>({
    {"warpSize", Language::Cuda, lanes_in_warp},
    {"gl_LocalInvocationIndex", Language::Glsl, index_in_group},
    {"gl_SubgroupSize", Language::Glsl, subgroup_size},
    {"gl_SubgroupInvocationID", Language::Glsl, lane_of},
    {"gl_SubgroupID", Language::Glsl, subgroup_id},
    {"gl_NumSubgroups", Language::Glsl, subgroup_count},
});

template <typename Table>
std::optional<Operand> enumerator(const Table& table, const Type& type, std::string_view name, Span span) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i].name == name || table[i].other_name == name)
      return make_value(&type, Expr::constant(static_cast<Value>(i)), span);
  }
  return std::nullopt;
}

template <typename Table>
auto meaning_of(Context& context, const Table& table, const Type& type, const Node& argument) {
  // A plain name, as nearly all are, needs no unit of its own.
  Operand value =
      argument.kind == Node::Kind::Name && context.unit != nullptr ? evaluate(context, argument) : Operand{};
  if (value.is_place || !value.type->is_scalar() || !value.expr.is_constant())
    value = constant_operand(context, argument);
  const auto index = static_cast<std::size_t>(value.expr.value);
  const bool is_literal = argument.kind == Node::Kind::Number;
  if (is_literal || index >= table.size() || (!value.type->name.empty() && value.type->name != type.name)) {
    context.fail(argument.span, "expected a {}, such as {}", type.name, table[2].name);
  }
  return table[index].meaning;
}

std::optional<Operand> id_value(Context& context, std::string_view name, Span span) {
  if (name == "tid") {
    return make_integer(
        int_type, per_thread(context, int_type, span, [](const Coordinates& at) { return at.number; }), span);
  }
  if (const ScalarId* id = find_row(scalar_ids, name); id != nullptr && context.is(id->language))
    return id->value(context, span);
  const VectorId* id = find_row(vector_ids, name);
  if (id == nullptr || !context.is(id->language)) return std::nullopt;
  Operand vector = allocate(context, id, vector_type(context, unsigned_type, 3), id->name, span);
  for (const Field& field : vector.type->record->fields) {
    if (const auto part = id_component(context, name, field.name, span))
      write(context, part_of(context, vector, field), *part);
  }
  return vector;
}

}  // namespace

const Type* order_type() { return &order_enum; }
const Type* scope_type() { return &scope_enum; }

Order memory_order(Context& context, const Node& argument) {
  return meaning_of(context, order_names, order_enum, argument);
}
Scope cuda_scope(Context& context, const Node& argument) {
  return meaning_of(context, cuda_scopes, scope_enum, argument);
}

Scope glsl_scope(Context& context, const Node& argument) {
  constexpr std::array scopes = {Scope::None,     Scope::Device, Scope::Workgroup,
                                 Scope::Subgroup, Scope::None,   Scope::QueueFamily};
  const auto index = static_cast<std::size_t>(constant(context, argument));
  if (index >= scopes.size() || index == 0)
    context.fail(argument.span, "expected a scope, such as gl_ScopeWorkgroup");
  return scopes[index];
}

Operand subgroup_size(Context& context, Span span) {
  if (context.unit->threads.empty())
    context.fail(span, "this is an option of the check, so it is not a constant");
  std::optional<RegisterId>& id = context.code().body().subgroup_size;
  if (!id) id = context.code().add_registers();
  return make_integer(unsigned_type, Expr::of(*id, unsigned_type), span);
}

Operand index_in_group(Context& context, Span span) {
  return make_integer(
      unsigned_type,
      per_thread(context, unsigned_type, span, [](const Coordinates& at) { return at.in_group; }), span);
}

Operand threads_in_group(Context& context, Span span) {
  const auto size = [](const Coordinates& at) {
    return at.group_size[0] * at.group_size[1] * at.group_size[2];
  };
  return make_integer(unsigned_type, per_thread(context, unsigned_type, span, size), span);
}

Operand lane_of(Context& context, Span span) {
  return unless_named(context, &NamedSubgroup::lane,
                      with_subgroup_size(context, Op::Remainder, index_in_group(context, span).expr, span));
}

std::optional<Operand> id_component(Context& context, std::string_view name, std::string_view axis,
                                    Span span) {
  const VectorId* id = find_row(vector_ids, name);
  if (id == nullptr || !context.is(id->language) || !is_one_of(axis, {"x", "y", "z"})) return std::nullopt;
  // It is a constant, unless a specialization constant gives it.
  if (name == "gl_WorkGroupSize" && context.local_size && (*context.local_size)[axes.find(axis)] != 0)
    return make_constant((*context.local_size)[axes.find(axis)], span, unsigned_type);
  const auto component = [&](const Coordinates& at) { return id->component(at, axes.find(axis)); };
  return make_integer(unsigned_type, per_thread(context, unsigned_type, span, component), span);
}

std::optional<Operand> builtin_value(Context& context, std::string_view name, Span span) {
  if (name.empty()) return std::nullopt;
  if (std::optional<Operand> order = enumerator(order_names, order_enum, name, span)) return order;
  if (std::optional<Operand> scope = enumerator(cuda_scopes, scope_enum, name, span)) return scope;
  const Constant* constant = find_row(common_constants, name);
  if (constant == nullptr && context.is(Language::Glsl)) constant = find_row(glsl_constants, name);
  if (constant != nullptr) return make_constant(constant->value, span, constant->type);
  if (name == "nullptr")
    return make_value(context.types.pointer_to(void_type()), Expr::constant(0, long_type), span);
  if (context.is(Language::Glsl)) {
    if (std::optional<Operand> mask = subgroup_mask(context, name, span)) return mask;
  }
  return id_value(context, name, span);
}

void add_value_names(Language language, std::vector<std::string>& names) {
  names.insert(names.end(), {"tid", "nullptr"});
  add_names(common_constants, names);
  add_names(order_names, names);
  add_names(cuda_scopes, names);
  if (language == Language::Glsl) add_names(glsl_constants, names);
  const auto add_own = [&](const auto& ids) {
    for (const auto& id : ids) {
      if (id.language == language) names.emplace_back(id.name);
    }
  };
  add_own(vector_ids);
  add_own(scalar_ids);
}

}  // namespace fenceline::parse::clike
