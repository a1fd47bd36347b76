// The order of the work: the entry point, types and constants, the launch, variables, and then the code.

#include "spirv/reader.hpp"

#include <fmt/ranges.h>

#include "spirv/variables.hpp"
#include "support/limits.hpp"

namespace fenceline::spirv {
namespace {

using machine::Triple;

/// More than any device allows.
constexpr std::uint64_t most_invocations = 4096;

Triple triple_of(const std::vector<unsigned>& sides) {
  Triple triple = {1, 1, 1};
  std::copy_n(sides.begin(), std::min(sides.size(), triple.size()), triple.begin());
  return triple;
}

/// Without overflow.
double count_of(const Triple& sides) { return static_cast<double>(sides[0]) * sides[1] * sides[2]; }

const Instruction& choose_entry_point(const Module& module, const std::string& wanted) {
  std::vector<std::string> names;
  const Instruction* chosen = nullptr;
  const Instruction* other = nullptr;
  for (const Instruction& instruction : module.instructions) {
    if (instruction.op != "OpEntryPoint") continue;
    if (module.word(instruction, 0) != "GLCompute") {
      other = &instruction;
      continue;
    }
    names.push_back(module.string(instruction, 2));
    if (wanted.empty() || names.back() == wanted) chosen = &instruction;
  }
  if (names.empty() && other != nullptr) {
    throw module.error(other->span,
                       fmt::format("only compute shaders are supported, and this entry point is {}",
                                   module.word(*other, 0)));
  }
  if (names.empty()) throw module.error("the module has no entry point");
  if (chosen == nullptr)
    throw module.error(fmt::format("there is no entry point '{}', only: {}", wanted, fmt::join(names, ", ")));
  if (wanted.empty() && names.size() > 1)
    throw module.error(fmt::format("choose an entry point with --entry: {}", fmt::join(names, ", ")));
  if (module.follow(*chosen, 1, "OpFunction") == nullptr)
    throw module.error(chosen->span, "the entry point is not a function");
  return *chosen;
}

/// The ids that a function names, with those that it calls.
std::vector<bool> ids_used_by(const Module& module, Id function) {
  std::vector<bool> is_used(module.id_count());
  const Instruction* const end = module.instructions.data() + module.instructions.size();
  for (std::vector<Id> todo = {function}; !todo.empty();) {
    const Instruction* at = module.definition(todo.back());
    todo.pop_back();
    for (++at; at != end && at->op != "OpFunctionEnd" && at->op != "OpFunction"; ++at) {
      for (const Operand& operand : at->operands) {
        if (operand.id == absent || is_used[operand.id]) continue;
        is_used[operand.id] = true;
        const Instruction* const definition = module.definition(operand.id);
        if (definition != nullptr && definition->op == "OpFunction") todo.push_back(operand.id);
      }
    }
  }
  return is_used;
}

class Reader {
 public:
  Reader(const Assembly& assembly, const ParseOptions& options, machine::GpuProgram& gpu)
      : options_(options),
        module_(assembly),
        entry_(choose_entry_point(module_, options.entry)),
        function_(module_.id(entry_, 1)),
        header_(read_header(module_)),
        settings_(module_, options, header_),
        reflection_(module_, function_),
        in_(module_, gpu) {}

  void read(Program& program) {
    const std::string name = module_.string(entry_, 2);
    if (module_.name(function_).empty()) module_.set_name(function_, absent, name);
    in_.draft.image.routines.push_back({.symbol = name, .name = name});
    in_.body.parameters = {in_.body.fresh()};
    in_.out.place = place_of_entry_point(name);
    read_modes();
    read_declarations();
    choose_launch();
    declare_globals(in_, variables_, settings_, reflection_);
    settings_.finish();
    program.condition = read_condition(in_, header_);
    try {
      translate_entry_point(in_, *module_.definition(function_));
    } catch (const Refusal& refusal) {
      throw module_.error(entry_.span, refusal.message);
    }
    finish(name, program);
  }

 private:
  assemble::PlaceId place_of_entry_point(const std::string& name) {
    const Instruction& function = *module_.definition(function_);
    Locator locator(module_, in_.draft.places, in_.scopes, name, assemble::no_id);
    if (&function != module_.instructions.data()) locator.note(*(&function - 1));
    return locator.place_of(function);
  }

  void read_modes() {
    std::size_t entry_points = 0;
    std::string_view model;
    for (const Instruction& instruction : module_.instructions) {
      const std::string& op = instruction.op;
      if (op == "OpEntryPoint") ++entry_points;
      if (op == "OpMemoryModel") {
        model = module_.word(instruction, 1);
        if (model != "GLSL450" && model != "Simple" && !model.starts_with("Vulkan"))
          throw module_.error(instruction.span, fmt::format("the memory model {} is not supported", model));
      }
      if (op.starts_with("OpExecutionMode") && module_.id(instruction, 0) == function_) {
        const std::string_view mode = module_.word(instruction, 1);
        if (mode == "LocalSize" || mode == "LocalSizeId") size_mode_ = &instruction;
        in_.gpu.reconverges |= mode == "MaximallyReconvergesKHR";
      }
      if (op.ends_with("ConstantComposite") &&
          module_.decoration(instruction.result, "BuiltIn") == "WorkgroupSize")
        size_constant_ = &instruction;
      const std::optional<std::uint32_t> spec_id = module_.decoration_number(instruction.result, "SpecId");
      if (spec_id && names_of_spec_ids_[*spec_id].empty())
        names_of_spec_ids_[*spec_id] = module_.name(instruction.result);
    }
    if (model.empty()) throw module_.error("the module has no OpMemoryModel");
    in_.has_vulkan_model = model.starts_with("Vulkan");
    has_one_entry_point_ = entry_points == 1;
    note_size();
  }

  /// Finds the size that a test asks for, and the specialization constants that make up the size.
  void note_size() {
    if (header_.config) wanted_size_ = {(*header_.config)[0] * (*header_.config)[1], 1, 1};
    if (header_.is_present && !header_.config && size_mode_ == nullptr) wanted_size_ = {1, 1, 1};
    for (std::size_t axis = 0; axis < std::tuple_size_v<Triple>; ++axis) {
      for (const auto& [user, first] : {std::pair{size_constant_, 0}, {size_mode_, 2}}) {
        const Instruction* const side =
            user == nullptr ? nullptr : module_.follow(*user, first + axis, "OpSpecConstant");
        if (side == nullptr) continue;
        if (const std::optional<std::uint32_t> spec_id = module_.decoration_number(side->result, "SpecId"))
          axes_of_spec_ids_[*spec_id] = axis;
      }
    }
  }

  void read_declarations() {
    const std::vector<bool> is_used = ids_used_by(module_, function_);
    std::vector<const Instruction*> unused;
    bool is_in_function = false;
    for (const Instruction& instruction : module_.instructions) {
      const std::string& op = instruction.op;
      if (op == "OpFunction" || op == "OpFunctionEnd") is_in_function = op == "OpFunction";
      const bool is_type = op.starts_with("OpType");
      if (is_in_function || (instruction.type == absent && !is_type) || op.starts_with("Debug ") ||
          op.starts_with("Clspv ") || op == "NonSemantic")
        continue;
      if (op != "OpVariable") {
        declare(instruction, is_type);
      } else if (is_used[instruction.result]) {
        variables_.push_back(&instruction);
      } else if (header_.is_present || (has_one_entry_point_ && is_supplied(instruction))) {
        unused.push_back(&instruction);
      }
    }
    // The user may still name one of these, but a finding should not.
    variables_.insert(variables_.end(), unused.begin(), unused.end());
  }

  [[nodiscard]] bool is_supplied(const Instruction& variable) const {
    return module_.decoration(variable.result, "Binding") || module_.word(variable, 0) == "PushConstant";
  }

  void declare(const Instruction& instruction, bool is_type) {
    in_.now = &instruction;
    try {
      if (is_type)
        return in_.types.declare(instruction, instruction.op == "OpTypeArray" ? in_.constant(1) : 0);
      in_.translate(instruction);
      if (instruction.op.starts_with("OpSpecConstant") && in_.type().is_scalar())
        specialize(instruction.result);
      // A test's launch overrules the module.
      if (&instruction == size_constant_ && header_.is_present && wanted_size_) {
        const auto [x, y, z] = *wanted_size_;
        in_.define(Numbers{in_.out.number(x), in_.out.number(y), in_.out.number(z)});
      }
    } catch (const Refusal& refusal) {
      if (is_type) in_.types.refuse_uses(instruction.result, refusal);
      in_.refusals[instruction.result] = refusal;
    }
  }

  void specialize(Id id) {
    const std::optional<std::uint32_t> spec_id = module_.decoration_number(id, "SpecId");
    Settings::Names names = {std::string(module_.spelling(id))};
    if (spec_id) names = {std::to_string(*spec_id), names[0], std::to_string(*spec_id)};
    // glslang declares several constants with one number, and names only one of them.
    const std::string name = spec_id ? names_of_spec_ids_[*spec_id] : module_.name(id);
    if (!name.empty()) names.push_back(name);
    std::optional<std::uint64_t> value = settings_.scalar(id, names, in_.type());
    if (spec_id && axes_of_spec_ids_.contains(*spec_id)) {
      if (!value && wanted_size_) value = (*wanted_size_)[axes_of_spec_ids_.at(*spec_id)];
      has_given_size_ |= value.has_value();
    }
    if (spec_id && !value) value = reflection_.specialization(*spec_id);
    if (value) in_.define_one(in_.result_scalar().pattern(*value));
  }

  std::optional<Triple> declared_size() {
    in_.now = size_constant_ != nullptr ? size_constant_ : size_mode_;
    if (in_.now == nullptr) return std::nullopt;
    Triple size{};
    try {
      for (std::size_t axis = 0; axis < size.size(); ++axis) {
        const std::size_t at = size_constant_ != nullptr ? axis : 2 + axis;
        size[axis] =
            size_constant_ == nullptr && in_.word(1) == "LocalSize" ? in_.literal(at) : in_.constant(at);
      }
    } catch (const Refusal& refusal) {
      in_.fail(refusal.message);
    }
    return size;
  }

  /// A compiler gives such a constant the default 1, with which most races would go unseen.
  void require_size() const {
    const auto is_one = [&](const auto& side) { return in_.launch.threads[side.second] == 1; };
    if (has_given_size_ || axes_of_spec_ids_.empty() || !std::ranges::all_of(axes_of_spec_ids_, is_one))
      return;
    const std::uint32_t first =
        std::ranges::min_element(axes_of_spec_ids_, {}, [](const auto& side) { return side.second; })->first;
    const std::string& name = names_of_spec_ids_.at(first);
    throw module_.error(
        fmt::format("the workgroup size is a specialization constant: give it, as in --set {}=64",
                    name.empty() ? std::to_string(first) : name));
  }

  void choose_launch() {
    machine::Launch& launch = in_.launch;
    const std::optional<Triple> declared = declared_size();
    launch.threads = wanted_size_.value_or(declared.value_or(launch.threads));
    if (!header_.is_present) require_size();
    if (header_.config) launch.groups = {(*header_.config)[2], 1, 1};
    if (!options_.groups.empty()) launch.groups = triple_of(options_.groups);
    if (options_.groups.empty()) in_.gpu.defaults.emplace_back("--groups 1");
    if (count_of(launch.threads) == 0 || count_of(launch.threads) > most_invocations) {
      throw module_.error(fmt::format("a workgroup must have from 1 to {} invocations, and its size is {}",
                                      most_invocations, fmt::join(launch.threads, ",")));
    }
    const double all = count_of(launch.groups) * count_of(launch.threads);
    if (all == 0 || all > limits::gpu_threads)
      throw module_.error(fmt::format("a launch must have from 1 to {} invocations", limits::gpu_threads));
  }

  void finish(const std::string& name, Program& program) {
    assemble::Draft& draft = in_.draft;
    draft.bodies.resize(draft.image.routines.size());
    draft.bodies[0] = std::move(in_.body);
    draft.roots = {0};
    assemble::assemble(draft);
    draft.image.finish();
    machine::GpuProgram& gpu = in_.gpu;
    gpu.device = std::move(draft.image);
    gpu.kernels = {{.symbol = name, .name = name, .most_threads = most_invocations}};
    gpu.launch = in_.launch;
    program.names_subgroups = in_.names_subgroups;
    program.largest_workgroup = static_cast<int>(machine::volume_of(in_.launch.threads));
    if (header_.is_present) {
      // A test's comments give its launch and its inputs.
      gpu.defaults.clear();
      // Dartagnan lets every thread run, whatever the others do.
      program.assumptions = {.scheduler = Scheduler::Fair,
                             .subgroup_scheduler = Scheduler::Fair,
                             .lockstep = false,
                             .subgroup_size = header_.config ? static_cast<int>((*header_.config)[0]) : 1};
    }
  }

  const ParseOptions& options_;
  Module module_;
  const Instruction& entry_;
  Id function_;
  TestHeader header_;
  Settings settings_;
  Reflection reflection_;
  Translation in_;

  bool has_one_entry_point_ = true;
  std::vector<const Instruction*> variables_;
  /// The execution mode that gives the workgroup size, and the constant that overrules it.
  const Instruction* size_mode_ = nullptr;
  const Instruction* size_constant_ = nullptr;
  std::optional<Triple> wanted_size_;
  /// The constants that make up the size; and whether one of them has been given a value.
  std::map<std::uint32_t, std::size_t> axes_of_spec_ids_;
  bool has_given_size_ = false;
  std::map<std::uint32_t, std::string> names_of_spec_ids_;
};

}  // namespace

void read(const Assembly& assembly, Program& program) {
  const auto gpu = std::make_shared<machine::GpuProgram>();
  Reader(assembly, program.options, *gpu).read(program);
  program.gpu = gpu;
}

}  // namespace fenceline::spirv
