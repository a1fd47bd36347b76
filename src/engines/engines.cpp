// The only file outside the engines that sees their headers.

#include "engines/engines.hpp"

#include <fmt/format.h>

#include "explore/engine.hpp"
#include "load/litmus.hpp"
#include "solve/engine.hpp"

namespace fenceline {

namespace {

/// Throws `Error` if the explorer cannot take the task.
std::unique_ptr<questions::Engine> explorer_for(const questions::Task& task) {
  const Source& source = *task.lowered.program().source;
  if (const std::optional<std::string> why = explore::why_not_searchable(task.model))
    throw source.error({}, fmt::format("the explorer cannot take {}, since {}: use --engine auto or z3", task.model.name, *why));
  return explore::make_explorer(task, load::load_litmus(task.lowered));
}

}  // namespace

Engines::Engines() : workspace_(std::make_unique<solve::Workspace>()) {}
Engines::~Engines() = default;

// The direct search and Z3 work on the same unrolling, and can hand a goal from one to the other. So they are
// one `Engine`, which reads `Options::engine` itself.
std::unique_ptr<questions::Engine> Engines::pick(const questions::Task& task) {
  const Options& options = task.options;
  if (options.engine == Engine::Explore || options.part || options.sample) return explorer_for(task);
  return solve::make_unrolling_engine(task, *workspace_);
}

}  // namespace fenceline
