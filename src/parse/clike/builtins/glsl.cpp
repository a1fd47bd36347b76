// GLSL's atomics and barriers, with the scopes and semantics of the SPIR-V that glslang
// emits for them under `#pragma use_vulkan_memory_model`.

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/collectives.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using SiteKind = OperationSite::Kind;

/// Bits of `VulkanMode::semantics`.
constexpr std::uint8_t buffers = 1;
constexpr std::uint8_t shared = 2;
constexpr std::uint8_t images = 4;
constexpr std::uint8_t everything = buffers | shared | images;

/// Reads the arguments `storage, semantics`, and holds them to the rules of GL_KHR_memory_scope_semantics.
Mode read_semantics(Context& context, Scope scope, std::span<const Node> arguments, SiteKind kind) {
  Value storage = constant(context, arguments[0]);
  const Value semantics = constant(context, arguments[1]);
  VulkanMode vulkan{.make_available = (semantics & glsl::make_available) != 0,
                    .make_visible = (semantics & glsl::make_visible) != 0};
  for (std::size_t i = 0; i < glsl::storage.size(); ++i) {
    if ((storage & glsl::storage[i]) != 0) vulkan.semantics |= 1U << i;
    storage &= ~glsl::storage[i];
  }
  if (storage != 0) context.fail(arguments[0].span, "expected gl_StorageSemantics constants");
  const Span span = arguments[1].span;
  const Value strength = semantics & ~(glsl::make_available | glsl::make_visible | glsl::is_volatile);
  if (strength != 0 && strength != glsl::acquire && strength != glsl::release &&
      strength != glsl::acquire_release) {
    context.fail(span,
                 "expected one of gl_SemanticsRelaxed, gl_SemanticsAcquire, gl_SemanticsRelease and "
                 "gl_SemanticsAcquireRelease");
  }
  const Order order = strength == 0               ? Order::Relaxed
                      : strength == glsl::acquire ? Order::Acquire
                      : strength == glsl::release ? Order::Release
                                                  : Order::AcqRel;
  if (kind == SiteKind::Load && releases(order)) context.fail(span, "a load cannot have release semantics");
  if (kind == SiteKind::Store && acquires(order)) context.fail(span, "a store cannot have acquire semantics");
  if (kind == SiteKind::Fence && order == Order::Relaxed)
    context.fail(span, "a memory barrier needs acquire or release semantics");
  if (vulkan.make_available && !releases(order))
    context.fail(span, "gl_SemanticsMakeAvailable needs release semantics");
  if (vulkan.make_visible && !acquires(order))
    context.fail(span, "gl_SemanticsMakeVisible needs acquire semantics");
  if (kind >= SiteKind::Fence && order != Order::Relaxed && vulkan.semantics == 0) {
    context.fail(arguments[0].span,
                 "a barrier with an order needs a storage class, such as gl_StorageSemanticsBuffer");
  }
  if (kind >= SiteKind::Fence && (semantics & glsl::is_volatile) != 0)
    context.fail(span, "a barrier cannot have gl_SemanticsVolatile");
  if (scope == Scope::None && order != Order::Relaxed)
    context.fail(span, "at gl_ScopeInvocation the semantics must be gl_SemanticsRelaxed");
  if (order == Order::Relaxed) vulkan.semantics = 0;
  return {order, scope, Proxy::Generic, vulkan};
}

/// `explicit_part` is the arguments `scope, storage, semantics...`, if the call has them.
void note(Context& context, const Call& call, SiteKind kind, const Mode& mode,
          std::span<const Node> explicit_part, Order failure = Order::Relaxed) {
  OperationSite site = site_of(call, kind, OperationSite::Spelling::Glsl, mode);
  site.failure = failure;
  if (!explicit_part.empty()) {
    site.scope = explicit_part[0].span;
    site.order = explicit_part[2].span;
    if (explicit_part.size() > 3) site.failure_order = explicit_part.back().span;
  }
  note_operation(context, std::move(site));
}

struct GlslAtomic {
  std::string_view name;
  AtomicOp op;
};
constexpr auto glsl_atomics = std::to_array<GlslAtomic>({
    {"atomicLoad", AtomicOp::Load},
    {"atomicStore", AtomicOp::Store},
    {"atomicAdd", AtomicOp::Add},
    {"atomicMin", AtomicOp::Min},
    {"atomicMax", AtomicOp::Max},
    {"atomicAnd", AtomicOp::And},
    {"atomicOr", AtomicOp::Or},
    {"atomicXor", AtomicOp::Xor},
    {"atomicExchange", AtomicOp::Exchange},
    {"atomicCompSwap", AtomicOp::CompareValue},
});

Operand atomic_function(Context& context, const Call& call, AtomicOp op) {
  const std::size_t plain = 1 + value_count(op);
  const std::size_t full = plain + (is_comparison(op) ? 5 : 3);
  const SiteKind kind = site_kind(op);
  if (call.arguments.size() != plain || kind <= SiteKind::Store) expect_arguments(context, call, full, full);
  const AtomicOperands operands = evaluate_operands(context, call, op, AtomicObject::Variable);
  if (operands.cell.local != nullptr)
    context.fail(operands.cell.span, "an atomic operation needs a buffer or shared variable");
  const std::span<const Node> rest = call.arguments.subspan(plain);
  Atomic atomic{op, false, {Order::Relaxed, Scope::QueueFamily}, Order::Relaxed};
  if (!rest.empty())
    atomic.mode = read_semantics(context, glsl_scope(context, rest[0]), rest.subspan(1), kind);
  if (rest.size() > 3) {
    const Mode failure = read_semantics(context, atomic.mode.scope, rest.subspan(3), SiteKind::Load);
    atomic.failure = failure.order;
    atomic.failure_semantics = failure.vulkan;
  }
  VulkanMode vulkan = atomic.mode.vulkan.value_or(VulkanMode{});
  vulkan.storage_class = operands.cell.type->qualifiers.per_workgroup ? 1 : 0;
  atomic.mode.vulkan = vulkan;
  note(context, call, kind, atomic.mode, rest, atomic.failure);
  return emit_atomic(context, atomic, operands, call.span);
}

/// A barrier with no arguments. All are acquire-release.
struct FixedBarrier {
  std::string_view name;
  Scope scope;
  std::uint8_t semantics;
  /// It also waits for the invocations of its scope.
  bool waits = false;
};
constexpr auto barriers = std::to_array<FixedBarrier>({
    {"barrier", Scope::Workgroup, shared, true},
    {"memoryBarrier", Scope::QueueFamily, everything},
    {"memoryBarrierBuffer", Scope::QueueFamily, buffers},
    {"memoryBarrierShared", Scope::QueueFamily, shared},
    {"memoryBarrierImage", Scope::QueueFamily, images},
    {"groupMemoryBarrier", Scope::Workgroup, everything},
    {"subgroupBarrier", Scope::Subgroup, everything, true},
    {"subgroupMemoryBarrier", Scope::Subgroup, everything},
    {"subgroupMemoryBarrierBuffer", Scope::Subgroup, buffers},
    {"subgroupMemoryBarrierShared", Scope::Subgroup, shared},
    {"subgroupMemoryBarrierImage", Scope::Subgroup, images},
});

/// `among` is the execution scope of a control barrier, and `None` for a memory barrier.
Operand emit_barrier(Context& context, const Call& call, Scope among, Mode mode,
                     std::span<const Node> explicit_part) {
  if (mode.order == Order::Relaxed) mode.order = Order::Plain;
  note(context, call, among == Scope::None ? SiteKind::Fence : SiteKind::Barrier, mode, explicit_part);
  if (among == Scope::None) {
    context.code().emit(Fence{Fence::Kind::Memory, mode}, call.span);
  } else {
    const auto members = among == Scope::Workgroup ? Barrier::Members::Workgroup : Barrier::Members::AnyLanes;
    context.code().emit(Barrier{.members = members, .mode = mode}, call.span);
  }
  return {};
}

Operand explicit_barrier(Context& context, const Call& call, bool waits) {
  const std::size_t count = waits ? 4 : 3;
  expect_arguments(context, call, count, count);
  const Scope among = waits ? glsl_scope(context, call.arguments[0]) : Scope::None;
  if (waits && among != Scope::Subgroup && among != Scope::Workgroup) {
    context.fail(call.arguments[0].span, "a control barrier can wait only for a workgroup or a subgroup");
  }
  const std::span<const Node> rest = call.arguments.last(3);
  const Mode mode = read_semantics(context, glsl_scope(context, rest[0]), rest.subspan(1),
                                   waits ? SiteKind::Barrier : SiteKind::Fence);
  return emit_barrier(context, call, among, mode, rest);
}

std::optional<Operand> call_glsl(Context& context, const Call& call) {
  if (const GlslAtomic* row = find_row(glsl_atomics, call.name))
    return atomic_function(context, call, row->op);
  if (call.name == "controlBarrier") return explicit_barrier(context, call, true);
  if (call.name == "memoryBarrier" && !call.arguments.empty()) return explicit_barrier(context, call, false);
  if (const FixedBarrier* row = find_row(barriers, call.name)) {
    expect_arguments(context, call, 0, 0);
    const Mode mode{Order::AcqRel, row->scope, Proxy::Generic, VulkanMode{.semantics = row->semantics}};
    return emit_barrier(context, call, row->waits ? row->scope : Scope::None, mode, {});
  }
  return call_subgroup_function(context, call);
}

void add_glsl_names(std::vector<std::string>& names) {
  add_names(glsl_atomics, names);
  add_names(barriers, names);
  add_subgroup_names(names);
  names.emplace_back("controlBarrier");
}

}  // namespace

const Library glsl_library{call_glsl, add_glsl_names};

}  // namespace fenceline::parse::clike
