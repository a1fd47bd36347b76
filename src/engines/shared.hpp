#pragma once

#include <memory>

#include "machine/code.hpp"
#include "questions/engine.hpp"
#include "solve/engine.hpp"

namespace fenceline {

/// An engine that shares the work between the explorer and the engine that unrolls.
std::unique_ptr<questions::Engine> make_shared_engine(const questions::Task& task, machine::Code code,
                                                      solve::Workspace& workspace);

}  // namespace fenceline
