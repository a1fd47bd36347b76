#pragma once

#include "explore/leaves/execution_builder.hpp"
#include "machine/process/flows.hpp"

namespace fenceline::explore {

/// An execution of C code, with the events that the mapping for a CPU makes of its operations.
struct CompiledExecution {
  Execution execution;
  /// By thread: the event of each of its actions that has one.
  std::vector<std::vector<std::optional<std::size_t>>> event_of_action;
};

/// Compiles the execution that the builder has last built, for the subject's CPU. That of a real program gets
/// its dependencies from `flows`. An action that is no step then becomes a plain access to a location of its
/// own, which has no place in `rf` or `co`.
CompiledExecution compile_execution(const State& state, ExecutionBuilder& builder,
                                    const machine::Flows* flows = nullptr);

}  // namespace fenceline::explore
