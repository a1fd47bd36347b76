// This folder is the only one outside the engines that sees their headers.

#include "engines/engines.hpp"

#include <fmt/format.h>

#include "engines/shared.hpp"
#include "explore/engine.hpp"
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

}  // namespace

Engines::Engines() : workspace_(std::make_unique<solve::Workspace>()) {}
Engines::~Engines() = default;

// The direct search and Z3 work on the same unrolling, and can hand a goal from one to the other. So they are
// one `Engine`, which reads `Options::engine` itself.
std::unique_ptr<questions::Engine> Engines::pick(const questions::Task& task) {
  if (task.lowered.program().image) return explore::make_program_explorer(task);
  const Options& options = task.options;
  const std::optional<std::string> why_not = explore::why_not_searchable(task.model);
  if (options.engine == Engine::Explore || options.part || options.sample) {
    if (!why_not) return explore::make_explorer(task, load::load_litmus(task.lowered));
    const Error refusal = task.lowered.program().source->error(
        {}, fmt::format("the explorer cannot take {}, since {}: use --engine auto or z3{}", task.model.name,
                        *why_not, options.part || options.sample ? ", with no --part or --sample" : ""));
    // A comparison passes over a model of another vocabulary.
    if (task.model.vocabulary != Vocabulary::C) throw NotExpressible(refusal);
    throw Error(refusal);
  }
  if (options.engine == Engine::Auto && !why_not && !may_be_refused(task.lowered.program())) {
    try {
      return make_shared_engine(task, load::load_litmus(task.lowered), *workspace_);
    } catch (const load::NotLoadable&) {
    }
  }
  return solve::make_unrolling_engine(task, *workspace_);
}

}  // namespace fenceline
