#include "spirv/clspv.hpp"

#include "spirv/literals.hpp"

namespace fenceline::spirv {
namespace {

/// A `local` argument has all the workgroup memory that Vulkan promises.
constexpr std::uint64_t local_argument_bytes = 16'384;

}  // namespace

Reflection::Reflection(Module& module, Id kernel) : module_(module) {
  for (const Instruction& instruction : module.instructions) {
    const std::string& op = instruction.op;
    const auto number = [&](std::size_t index) { return module.number_at(instruction, index); };
    if (op == "OpVariable" && instruction.result != absent) {
      const Id id = instruction.result;
      if (module.word(instruction, 0) == "PushConstant" && push_constants_ == absent) push_constants_ = id;
      if (const std::optional<std::uint32_t> binding = module.decoration_number(id, "Binding"))
        bound_[{module.decoration_number(id, "DescriptorSet").value_or(0), *binding}].push_back(id);
    } else if (op.starts_with("Clspv PushConstant")) {
      launch_fields_.push_back(&instruction);
    } else if (op == "Clspv ConstantDataStorageBuffer" || op == "Clspv ConstantDataUniform" ||
               op == "Clspv ProgramScopeVariablesStorageBuffer") {
      data_[{number(0), number(1)}] = &instruction;
    } else if (op.starts_with("Clspv Argument")) {
      const Instruction* const owner = module.follow(instruction, 0, "Clspv Kernel");
      if (owner != nullptr && module.id(*owner, 0) == kernel) name_argument(instruction);
      if (op == "Clspv ArgumentWorkgroup")
        specializations_[number(2)] =
            std::max<std::uint64_t>(local_argument_bytes / std::max(number(3), 1U), 1);
    }
  }
}

void Reflection::name_argument(const Instruction& argument) {
  const Instruction* const info =
      module_.follow(argument, argument.operands.size() - 1, "Clspv ArgumentInfo");
  if (info == nullptr || argument.op == "Clspv ArgumentWorkgroup") return;
  const std::string name = module_.string_at(*info, 0);
  const auto number = [&](std::size_t index) { return module_.number_at(argument, index); };
  if (argument.op.ends_with("PushConstant")) {
    if (push_constants_ != absent) name_member(push_constants_, number(2), name);
    return;
  }
  // Kernels share bindings, each with variables of its own. Only those of this kernel are used.
  constexpr std::size_t most_kernels = 256;
  const std::vector<Id>& variables = bound_[{number(2), number(3)}];
  for (const Id variable : std::span(variables).first(std::min(variables.size(), most_kernels))) {
    argument.op.starts_with("Clspv ArgumentPod") ? name_member(variable, number(4), name)
                                                 : module_.set_name(variable, absent, name);
  }
}

/// The arguments are the members of a struct that is a member of the block, or of the block itself.
void Reflection::name_member(Id variable, std::uint32_t offset, const std::string& name) {
  constexpr std::uint32_t most_arguments = 256;
  const Instruction* const pointer = module_.definition(module_.definition(variable)->type);
  const Instruction* whole = pointer == nullptr ? nullptr : module_.follow(*pointer, 1, "OpTypeStruct");
  for (int depth = 0; whole != nullptr; ++depth) {
    const auto start = [&](std::uint32_t member) {
      return module_.decoration_number(whole->result, "Offset", member).value_or(UINT32_MAX);
    };
    std::uint32_t member = 0;
    while (member < most_arguments && member + 1 < whole->operands.size() && start(member + 1) <= offset)
      ++member;
    const Instruction* const inner = depth == 0 ? module_.follow(*whole, member, "OpTypeStruct") : nullptr;
    if (inner == nullptr && start(member) == offset) module_.set_name(whole->result, member, name);
    offset -= start(member);
    whole = inner;
  }
}

std::optional<std::uint64_t> Reflection::specialization(std::uint32_t spec_id) const {
  return specializations_.contains(spec_id) ? std::optional(specializations_.at(spec_id)) : std::nullopt;
}

void Reflection::fill_push_constants(const machine::Launch& launch, Contents& contents) const {
  const Type word{.size = 4};
  const auto [x, y, z] = launch.threads;
  const std::map<std::string_view, machine::Triple> fields = {
      {"Clspv PushConstantGlobalSize", {x * launch.groups[0], y * launch.groups[1], z * launch.groups[2]}},
      {"Clspv PushConstantEnqueuedLocalSize", launch.threads},
      {"Clspv PushConstantNumWorkgroups", launch.groups}};
  // The others are offsets, which are 0 for a launch in one piece.
  for (const Instruction* const field : launch_fields_) {
    for (std::size_t axis = 0; fields.contains(field->op) && axis < 3; ++axis)
      contents.write(module_.number_at(*field, 0) + axis * word.size, word, fields.at(field->op)[axis]);
  }
}

void Reflection::fill_buffer(std::uint32_t set, std::uint32_t binding, Contents& contents) const {
  if (!data_.contains({set, binding})) return;
  const Instruction* const text = module_.follow(*data_.at({set, binding}), 2, "OpString");
  const std::string_view digits = text == nullptr ? "" : module_.word(*text, 0);
  // Two hexadecimal digits for each byte, between the quotes.
  for (std::size_t at = 1; at + 2 < digits.size(); at += 2) {
    const std::optional<std::uint64_t> byte = read_integer(fmt::format("0x{}", digits.substr(at, 2)), 8);
    if (!byte) throw module_.error(text->span, "expected hexadecimal digits");
    contents.write(at / 2, Type{.size = 1}, *byte);
  }
}

}  // namespace fenceline::spirv
