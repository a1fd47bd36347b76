#pragma once

#include "explore/leaves/execution_builder.hpp"

/// What is special about an execution of a real program.
namespace fenceline::explore {

class CpuJudge;

/// Whether it is a thread that nothing has started in this execution.
inline bool is_unstarted(const State& state, std::size_t thread) {
  return thread > 0 && state.threads[thread].steps() == 0 &&
         state.threads[thread].now().op == Opcode::Receive;
}

/// Gives the builder's execution a layout and origins, with just what the questions need.
void lay_out_program(const State& state, ExecutionBuilder& builder);

/// Adds its failures, its names and its call stacks, and sets the layout's `source`. Returns the work that it
/// took to run the threads again for that. With `cpu`, the failures are those that this CPU has.
Work describe_program(const State& state, ExecutionBuilder& builder, const BitMatrix& happens_before,
                      CpuJudge* cpu);

/// For a thread that has stopped at a limit, or at a repeat.
Gaps::Cut cut_of_program(const State& state, std::size_t thread, std::size_t step);
/// Some thread must have been refused.
Error refusal_of_program(const State& state);

}  // namespace fenceline::explore
