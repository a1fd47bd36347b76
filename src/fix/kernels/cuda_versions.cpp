#include "fix/kernels/cuda_versions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fenceline::fixes {
namespace {

std::string mark_of(std::size_t index) { return fmt::format("/* fenceline {} */", index); }

void drop_fences(machine::Image& image, const std::vector<LoadedLine::Operation>& fences) {
  for (const LoadedLine::Operation& fence : fences)
    image.code[fence.at] = {.op = machine::Opcode::Jump, .other = static_cast<std::uint32_t>(fence.at + 1)};
}

void give_mode(machine::GpuProgram& gpu, std::size_t at, const OperationSite& site,
               const Strength& strength) {
  std::vector<machine::Instruction>& code = gpu.device.code;
  machine::GpuOperation operation = gpu.operation_of(code[at].label);
  Mode& mode = operation.shape.mode;
  if (strength.mode.scope != site.mode.scope) mode.scope = strength.mode.scope;
  if (site.spelling != OperationSite::Spelling::CudaIntrinsic) {
    // libcu++ has only two kinds of fence.
    const bool is_weak_fence =
        site.kind == OperationSite::Kind::Fence && strength.mode.order != Order::SeqCst;
    mode.order = is_weak_fence ? Order::AcqRel : strength.mode.order;
    operation.shape.failure = strength.failure;
  }
  const machine::LabelId label = code[at].label = gpu.label_of(operation);
  if (site.kind != OperationSite::Kind::Update && site.kind != OperationSite::Kind::CompareExchange) return;
  while (code.at(at).op != machine::Opcode::FinishUpdate) ++at;
  code[at].label = label;
}

void change_operation(machine::GpuProgram& gpu, const LoadedLines& loaded, const Source& source,
                      const OperationSite& site, const Strength& strength) {
  const auto file = loaded.files.find(source.name());
  if (file == loaded.files.end()) return;
  // A label with `seq_cst` has its own fence.
  const bool has_leading_fence = site.kind != OperationSite::Kind::Fence && site.mode.order == Order::SeqCst;
  if (!strength.present || has_leading_fence) {
    const OperationSite fence{.kind = OperationSite::Kind::Fence, .whole = site.whole};
    drop_fences(gpu.device, operations_of(source, fence, file->second));
  }
  if (!strength.present) return;
  for (const LoadedLine::Operation& operation : operations_of(source, site, file->second)) {
    if (gpu.device.code[operation.at].op != machine::Opcode::Jump)
      give_mode(gpu, operation.at, site, strength);
  }
}

}  // namespace

Program CudaVersions::make(const std::vector<const KernelPoint*>& marked, const KernelChanges& changes) {
  KernelChanges typed;
  std::ranges::copy_if(changes, std::back_inserter(typed), [](const auto& change) {
    return std::holds_alternative<const DeclarationSite*>(change.first->point.place);
  });
  for (std::size_t i = 0; i < marked.size(); ++i)
    typed.push_back({marked[i], {.phrase = fmt::format(R"(asm volatile("{}" ::: "memory"))", mark_of(i))}});
  const compile::Replacements texts = patch_with(typed, NewLines::Avoided).texts;
  if (!compiled_.contains(texts)) compiled_.emplace(texts, compile::compile_kernels(program_, texts));
  const compile::CompiledKernels& kernels = compiled_.at(texts);

  std::string ptx = kernels.ptx;
  for (const auto& [point, strength] : changes) {
    if (!point->is_insertion()) continue;
    const std::string mark = mark_of(std::ranges::find(marked, point) - marked.begin());
    for (std::size_t at = 0; (at = ptx.find(mark, at)) != std::string::npos;)
      ptx.replace(at, mark.size(), ptx_of(strength));
  }
  Program version = kernels.load(ptx);

  machine::GpuProgram gpu = *version.gpu;
  const LoadedLines loaded(gpu);
  for (const auto& [point, strength] : changes) {
    for (const auto& [file, place] : point->places) {
      if (const auto* const site = std::get_if<const OperationSite*>(&place))
        change_operation(gpu, loaded, *file->source, **site, strength);
    }
  }
  version.gpu = std::make_shared<const machine::GpuProgram>(std::move(gpu));
  return version;
}

}  // namespace fenceline::fixes
