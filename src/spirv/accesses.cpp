// Loads and stores, in both memory models.
//
// In GLSL450 it is the variable that is coherent. The Vulkan specification asks compilers to turn that into
// the flags of each access, and so do we, as `spirv-opt --upgrade-memory-model` does: a coherent or volatile
// variable is available and visible to the queue family, and workgroup memory to the workgroup.

#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

/// A `bool` takes a byte.
IntType stored_type(const Type& leaf) { return assemble::unsigned_of(std::max(leaf.bits, 8U)); }

machine::LabelId label_of_access(Translation& in, Opcode op, const Reference& reference, const Leaf& leaf,
                                 AccessFlags flags) {
  if (reference.space == Space::Own) return machine::program_label(op, Order::Plain);
  if (!in.has_vulkan_model) {
    if (reference.is_coherent || leaf.is_coherent) flags.available = flags.visible = Scope::QueueFamily;
    if (reference.space == Space::Workgroup) flags.available = flags.visible = Scope::Workgroup;
  }
  const bool reads = op == Opcode::Load;
  const Scope scope = (reads ? flags.visible : flags.available).value_or(Scope::None);
  const bool is_coherent = scope != Scope::None;
  const VulkanMode vulkan{.storage_class = static_cast<std::uint8_t>(reference.space),
                          .non_private = flags.is_non_private || is_coherent,
                          .available = is_coherent && !reads,
                          .visible = is_coherent && reads};
  const auto kind = reads ? OperationShape::Kind::Load : OperationShape::Kind::Store;
  return in.gpu.label_of({{kind, {.scope = scope, .vulkan = vulkan}}});
}

/// Reads the memory operands at `at`, if there are any, and moves past them.
AccessFlags read_access_flags(Translation& in, std::size_t& at) {
  if (at >= in.count()) return {};
  const std::string_view mask = in.word(at++);
  AccessFlags flags{.is_non_private = has_flag(mask, "NonPrivatePointer")};
  if (has_flag(mask, "Aligned")) ++at;
  if (has_flag(mask, "MakePointerAvailable")) flags.available = scope_at(in, at++);
  if (has_flag(mask, "MakePointerVisible")) flags.visible = scope_at(in, at++);
  return flags;
}

void translate_load(Translation& in) {
  const Object pointer = in.pointer(0);
  if (in.type().is(Type::Kind::Image) && pointer.reference.space == Space::Image) {
    // An image is the address of its texels.
    return in.define(Object{&in.type(), pointer.leaves, pointer.reference});
  }
  std::size_t at = 1;
  in.define(load(in, pointer, read_access_flags(in, at)));
}

void translate_store(Translation& in) {
  std::size_t at = 2;
  const AccessFlags flags = read_access_flags(in, at);
  store(in, in.pointer(0), escaping_leaves(in, in.operand(1)), flags);
}

void translate_copy(Translation& in) {
  std::size_t at = 2;
  const AccessFlags of_target = read_access_flags(in, at);
  const AccessFlags of_source = at < in.count() ? read_access_flags(in, at) : of_target;
  store(in, in.pointer(0), load(in, in.pointer(1), of_source), of_target);
}

std::vector<Leaf> accessed_leaves(Translation& in, const Reference& reference) {
  const Type& type = *reference.pointee;
  if (type.is_open || type.bound != 0) refuse("an access to a whole array of unknown size is not supported");
  std::vector<Leaf> leaves = leaves_of(type);
  in.spend(leaves.size());
  check_indices(in, reference);
  return leaves;
}

}  // namespace

Scope scope_at(Translation& in, std::size_t index) {
  using enum Scope;
  // In the order of SPIR-V's numbers.
  constexpr std::array scopes = {System, Device, Workgroup, Subgroup, None, QueueFamily};
  const std::uint64_t number = in.constant(index);
  if (number >= scopes.size()) refuse("the scope {} is not supported", number);
  const Scope scope = scopes[number];
  in.names_subgroups |= scope == Subgroup;
  // Before the Vulkan memory model, there was no wider scope for one queue family.
  return scope == Device && !in.has_vulkan_model ? QueueFamily : scope;
}

bool is_declared_coherent(const Translation& in, Id id) {
  return in.module.decoration(id, "Coherent") || in.module.decoration(id, "Volatile");
}

void check_indices(Translation& in, const Reference& reference) {
  for (const Reference::Check& check : reference.checks)
    in.out.require(check.holds, check.kind, check.reason);
}

Registers load(Translation& in, const Object& pointer, const AccessFlags& flags) {
  Registers values;
  for (const Leaf& leaf : accessed_leaves(in, pointer.reference)) {
    const Register value =
        in.out.compute({.op = Opcode::Load,
                        .type = stored_type(*leaf.type),
                        .label = label_of_access(in, Opcode::Load, pointer.reference, leaf, flags),
                        .a = in.out.offset(pointer.leaves[0], leaf.offset)});
    values.push_back(leaf.type->is(Type::Kind::Bool) ? in.out.cut(value, 1) : value);
  }
  return values;
}

void store(Translation& in, const Object& pointer, const Registers& leaves, const AccessFlags& flags) {
  const std::vector<Leaf> targets = accessed_leaves(in, pointer.reference);
  in.expect(targets.size() == leaves.size(), "a value of the type that its pointer points to");
  for (std::size_t at = 0; at < leaves.size(); ++at) {
    in.out.emit({.op = Opcode::Store,
                 .type = stored_type(*targets[at].type),
                 .label = label_of_access(in, Opcode::Store, pointer.reference, targets[at], flags),
                 .a = in.out.offset(pointer.leaves[0], targets[at].offset),
                 .b = leaves[at]});
  }
}

void add_accesses(Handlers& handlers) {
  handlers.insert(
      {{"OpLoad", translate_load}, {"OpStore", translate_store}, {"OpCopyMemory", translate_copy}});
}

}  // namespace fenceline::spirv
