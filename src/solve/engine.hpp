#pragma once

#include <memory>

#include "questions/engine.hpp"
#include "solve/workspace.hpp"

namespace fenceline::solve {

/// The engine that unrolls a test's loops into an event graph, and searches that directly or with Z3.
std::unique_ptr<questions::Engine> make_unrolling_engine(const questions::Task& task, Workspace& workspace);

}  // namespace fenceline::solve
