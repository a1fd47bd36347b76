// The only file outside the engines that sees their headers.

#include "engines/engines.hpp"

#include "solve/engine.hpp"

namespace fenceline {

Engines::Engines() : workspace_(std::make_unique<solve::Workspace>()) {}
Engines::~Engines() = default;

// The direct search and Z3 work on the same unrolling, and can hand a goal from one to the other. So they are
// one `Engine`, which reads `Options::engine` itself.
std::unique_ptr<questions::Engine> Engines::pick(const questions::Task& task) {
  return solve::make_unrolling_engine(task, *workspace_);
}

}  // namespace fenceline
