// The variables of an invocation, and those of a workgroup.

#include "spirv/variables.hpp"

#include "spirv/inputs.hpp"
#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

/// Gives `Translation::now` memory of the invocation's own.
const Object& define_own(Translation& in, const Type& type, bool starts_dead) {
  if (type.is_open) refuse("a runtime array outside a buffer is not supported");
  if (type.size > machine::largest_small_object)
    refuse("a private variable has more than the limit of {} bytes", machine::largest_small_object);
  const std::string name = name_of_variable(in, in.now->result, type);
  std::vector<machine::Variable>& locals = in.draft.image.locals;
  locals.push_back(
      {.name = name, .size = type.size, .type = in.types.describe(type), .starts_dead = starts_dead});
  const Register address = in.out.local(locals.size() - 1);
  if (starts_dead) in.out.emit({.op = Opcode::BeginLife, .a = address});
  define_variable(in, address, type, Space::Own, {name});
  return in.object(in.now->result);
}

void declare_input(Translation& in, const Type& type, std::string_view built_in) {
  const Numbers values = built_in_input(in, built_in);
  const Type& leaf = type.innermost();
  in.expect(leaf.is(Type::Kind::Integer) && type.leaves == values.size(), "the type of its built-in");
  Registers leaves;
  for (const Number& value : values) leaves.push_back(value.resized(leaf.bits).id);
  store(in, define_own(in, type, false), leaves);
}

void declare_private(Translation& in, const Type& type, bool starts_dead) {
  const Object& variable = define_own(in, type, starts_dead);
  if (in.count() > 1) store(in, variable, escaping_leaves(in, in.operand(1)));
}

void declare_shared(Translation& in, const Aliases& aliases, Settings& settings) {
  std::vector<machine::Variable>& all = in.gpu.shared;
  if (all.size() == machine::most_shared_variables)
    refuse("the shader has more than the limit of {} workgroup variables", machine::most_shared_variables);
  const Register address =
      in.out.offset(in.out.special(machine::Special::OwnSharedMemory).id, machine::shared_offset(all.size()));
  machine::Variable shared;
  Contents contents;
  for (const Instruction* const variable : aliases) {
    const Type& type = type_of_variable(in, *variable);
    const std::string name = name_of_variable(in, variable->result, type);
    if (type.is_open) refuse("a runtime array outside a buffer is not supported");
    if (type.size > machine::largest_shared_variable)
      refuse("'{}' has more than the limit of {} bytes", name, machine::largest_shared_variable);
    if (type.size > shared.size) {
      shared.name = name;
      shared.size = type.size;
      shared.type = in.types.describe(type);
    }
    shared.starts_set |= write_initializer(in, type, contents);
    shared.starts_set |= settings.fill(variable->result, type, contents);
    define_variable(in, address, type, Space::Workgroup, {name});
  }
  shared.bytes = std::move(contents.bytes);
  all.push_back(std::move(shared));
}

std::string name_of_binding(const Module& module, Id variable) {
  const std::uint32_t set = module.decoration_number(variable, "DescriptorSet").value_or(0);
  return fmt::format("{}binding{}", set == 0 ? "" : fmt::format("set{}_", set),
                     module.decoration_number(variable, "Binding").value_or(0));
}

/// The struct or the image that a variable holds, or holds an array of.
const Instruction* resource_of(const Module& module, const Instruction& variable) {
  const Instruction* const pointer = module.definition(variable.type);
  if (pointer == nullptr || pointer->op != "OpTypePointer") return nullptr;
  const Instruction* type = module.definition(module.id(*pointer, 1));
  for (const std::string_view wrapper : {"OpTypeArray", "OpTypeRuntimeArray", "OpTypeSampledImage"}) {
    if (type != nullptr && type->op == wrapper) type = module.definition(module.id(*type, 0));
  }
  return type;
}

/// No descriptor is of two kinds. But HLSL's registers and OpenGL's bindings are counted for each kind.
std::string kind_of_descriptor(const Module& module, const Instruction& variable) {
  const Instruction* const type = resource_of(module, variable);
  if (type == nullptr) return "";
  if (type->op == "OpTypeImage") return module.number(*type, 5) == 1 ? "sampled image" : "storage image";
  const bool is_uniform = module.word(variable, 0) == "Uniform" && module.decoration(type->result, "Block");
  return is_uniform ? "uniform buffer" : type->op;
}

/// The buffers in `t0` and `u0` are two for Direct3D, and one for Vulkan. Nothing says which is meant.
void refuse_merged_registers(Translation& in, const Aliases& aliases) {
  const Module& module = in.module;
  std::map<bool, std::string> names;
  for (const Instruction* const variable : aliases) {
    const Type& type = type_of_variable(in, *variable);
    if (!type.is(Type::Kind::Struct)) return;
    const bool is_read_only =
        module.decoration(variable->result, "NonWritable") || module.decoration(type.id, "NonWritable", 0);
    names[is_read_only] = name_of_variable(in, variable->result, type);
  }
  const auto is_hlsl = [&](const Instruction& one) {
    return one.op == "OpSource" && module.word(one, 0) == "HLSL";
  };
  if (names.size() > 1 && std::ranges::any_of(module.instructions, is_hlsl)) {
    refuse(
        "'{}' and '{}' have one binding, which makes them one buffer: move the u registers, with "
        "-fvk-u-shift for DXC or --hlsl-iomap --shift-uav-binding for glslang",
        names[true], names[false]);
  }
}

/// Variables share memory if they have one descriptor, or if they are blocks in workgroup memory.
std::vector<Aliases> group_aliases(Translation& in, const std::vector<const Instruction*>& variables) {
  const Module& module = in.module;
  std::vector<Aliases> groups;
  std::map<std::string, std::size_t> group_of;
  for (const Instruction* const variable : variables) {
    const Id id = variable->result;
    std::string key(module.spelling(id));
    if (module.decoration(id, "Binding"))
      key = name_of_binding(module, id) + kind_of_descriptor(module, *variable);
    const Instruction* const pointer = module.definition(variable->type);
    const Instruction* const block =
        pointer == nullptr ? nullptr : module.follow(*pointer, 1, "OpTypeStruct");
    if (module.word(*variable, 0) == "Workgroup")
      key = block != nullptr && module.decoration(block->result, "Block") ? "blocks" : module.spelling(id);
    const auto [entry, is_new] = group_of.try_emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(variable);
  }
  return groups;
}

void declare_group(Translation& in, const Aliases& aliases, Settings& settings,
                   const Reflection& reflection) {
  const Type& type = type_of_variable(in, *aliases[0]);
  const std::string_view storage = in.word(0);
  const std::optional<std::string_view> built_in = in.module.decoration(in.now->result, "BuiltIn");
  if (storage == "Workgroup") return declare_shared(in, aliases, settings);
  if (storage == "Private" || storage == "Function") return declare_private(in, type, false);
  if (storage == "Input" && built_in) return declare_input(in, type, *built_in);
  refuse_merged_registers(in, aliases);
  declare_buffer(in, aliases, settings, reflection);
}

}  // namespace

const Type& type_of_variable(Translation& in, const Instruction& variable) {
  in.now = &variable;
  in.expect(in.type().is(Type::Kind::Pointer), "a type that is a pointer");
  return in.types.at(in.type().pointee, variable);
}

std::string name_of_variable(const Translation& in, Id id, const Type& type) {
  std::string name = in.module.name(id);
  const Id block = type.innermost().id;
  if (name.empty() && in.module.word(*in.now, 0) != "Function" && type.innermost().is(Type::Kind::Struct))
    name = in.module.name(block);
  if (!name.empty()) return name;
  // The ids of a binary are numbers that the user has never seen.
  const bool is_typed = in.module.assembly.is_typed;
  if (!is_typed && in.module.decoration(id, "Binding")) return name_of_binding(in.module, id);
  return !is_typed && in.module.word(*in.now, 0) == "PushConstant" ? "push_constants"
                                                                   : std::string(in.module.spelling(id));
}

bool write_initializer(Translation& in, const Type& type, Contents& contents) {
  if (in.count() < 2) return false;
  if (in.module.follow(*in.now, 1, "OpConstantNull") != nullptr) return true;
  const Registers values = in.operand(1).leaves;
  const std::vector<Leaf> leaves = leaves_of(type);
  in.expect(values.size() == leaves.size(), "an initializer of its type");
  for (std::size_t at = 0; at < leaves.size(); ++at) {
    const std::optional<std::uint64_t> value = in.out.value_of(values[at]);
    if (!value) refuse("an initializer that is partly undefined is not supported");
    contents.write(leaves[at].offset, *leaves[at].type, *value);
  }
  return true;
}

void define_variable(Translation& in, Register address, const Type& type, Space space, Root root) {
  const Reference reference{.pointee = &type,
                            .space = space,
                            .is_coherent = is_declared_coherent(in, in.now->result),
                            .root = &in.roots.emplace_back(std::move(root)),
                            .is_whole = true};
  in.define(Object{&in.type(), {address}, reference});
}

/// Each call starts a new life, in which the variable is unset.
void declare_local(Translation& in) { declare_private(in, type_of_variable(in, *in.now), true); }

void declare_globals(Translation& in, const std::vector<const Instruction*>& variables, Settings& settings,
                     const Reflection& reflection) {
  for (const Aliases& aliases : group_aliases(in, variables)) {
    try {
      declare_group(in, aliases, settings, reflection);
    } catch (const Refusal& refusal) {
      for (const Instruction* const variable : aliases) {
        in.globals.definitions.erase(variable->result);
        in.refusals[variable->result] = refusal;
      }
    }
  }
}

}  // namespace fenceline::spirv
