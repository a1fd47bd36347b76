// This folder is the only one outside the engines that sees their headers.

#include "engines/engines.hpp"

#include <fmt/format.h>

#include "engines/scout.hpp"
#include "engines/shared.hpp"
#include "explore/engine.hpp"
#include "grid/engine.hpp"
#include "load/gpu_litmus.hpp"
#include "load/litmus.hpp"

namespace fenceline {
namespace {

/// Whether some execution may do what the front end does not support. Only unrolling is sure to refuse such a
/// test before it answers anything.
bool may_be_refused(const Program& program) {
  return std::ranges::any_of(program.bodies, [](const Body& body) {
    return std::ranges::any_of(body.code, [](const Instruction& instruction) {
      const auto* const assertion = std::get_if<Assert>(&instruction.operation);
      return assertion != nullptr && assertion->kind == FailureKind::Unsupported;
    });
  });
}

/// Unrolling is slow on so many threads, and one run often settles the matter.
bool has_whole_warps(const questions::Task& task) {
  constexpr std::size_t least_threads = 16;
  return is_of_gpu(task.model.vocabulary) && task.lowered.threads() >= least_threads && !task.prefix &&
         task.options.optimise && !task.options.bound && !grid::why_not_for_kernels(task.model) &&
         !may_be_refused(task.lowered.program());
}

/// Under the model of a CPU too, the explorer runs the operations of C.
machine::Code code_of(const questions::Task& task) {
  if (task.model.vocabulary == Vocabulary::C) return load::load_litmus(task.lowered);
  return load::load_litmus(LoweredProgram(task.lowered.program(), Vocabulary::C,
                                          task.options.subgroup_size.value_or(1), task.deadline));
}

std::unique_ptr<questions::Engine> make_kernel_engine(const questions::Task& task) {
  const Program& program = task.lowered.program();
  if (task.options.engine == Engine::Z3 || task.options.engine == Engine::Direct)
    throw program.source->error({}, "only the explorer takes a real program: leave out --engine");
  if (task.options.part || task.options.sample)
    throw program.source->error({}, "--part and --sample do not apply to a GPU");
  if (const std::optional<std::string> why = grid::why_not_for_kernels(task.model))
    throw NotExpressible(program.source->error(
        {}, fmt::format("the explorer cannot take {} on a GPU, since {}", task.model.name, *why)));
  return grid::make_engine(task, program.gpu ? program.gpu : load::load_gpu_litmus(task.lowered));
}

}  // namespace

Engines::Engines() : workspace_(std::make_unique<solve::Workspace>()) {}
Engines::~Engines() = default;

// The direct search and Z3 work on the same unrolling, and can hand a goal from one to the other. So they are
// one `Engine`, which reads `Options::engine` itself.
std::unique_ptr<questions::Engine> Engines::pick(const questions::Task& task) {
  if (task.lowered.program().image) return explore::make_program_explorer(task);
  const Options& options = task.options;
  if (task.lowered.program().gpu) return make_kernel_engine(task);
  if (is_of_gpu(task.model.vocabulary) &&
      (options.engine == Engine::Explore || options.part || options.sample)) {
    // A prefix comes from a witness whose cause is sought, and may have iterations that the explorer leaves
    // out.
    return task.prefix ? solve::make_unrolling_engine(task, *workspace_) : make_kernel_engine(task);
  }
  if (options.engine == Engine::Auto && has_whole_warps(task)) {
    try {
      return make_scouting_engine(task, load::load_gpu_litmus(task.lowered), *workspace_);
    } catch (const load::NotLoadable&) {
    }
  }
  const std::optional<std::string> why_not = is_of_cpu(task.lowered.program().traits.vocabulary)
                                                 ? "it runs no assembly"
                                                 : explore::why_not_searchable(task.model);
  if (options.engine == Engine::Explore || options.part || options.sample) {
    if (!why_not) return explore::make_explorer(task, code_of(task));
    throw task.lowered.program().source->error(
        {}, fmt::format("the explorer cannot take {}, since {}: use --engine auto or z3{}", task.model.name,
                        *why_not, options.part || options.sample ? ", with no --part or --sample" : ""));
  }
  if (options.engine == Engine::Auto && !why_not && !may_be_refused(task.lowered.program())) {
    try {
      return make_shared_engine(task, code_of(task), *workspace_);
    } catch (const load::NotLoadable&) {
    }
  }
  return solve::make_unrolling_engine(task, *workspace_);
}

}  // namespace fenceline
