#pragma once

#include <cstddef>

/// The limits on input. Past one, the refusal names it.
namespace fenceline::limits {

inline constexpr std::size_t file_bytes = 4 << 20;
/// With debug information, nvcc writes megabytes for a few lines.
inline constexpr std::size_t ptx_bytes = 64 << 20;
/// Of brackets, statements, operators and inlined calls.
inline constexpr int nesting = 256;
inline constexpr std::size_t threads = 1024;
/// Scalars in one array or struct, and in all shared memory.
inline constexpr std::size_t array_cells = 4096;
inline constexpr std::size_t memory_cells = 65536;
/// In one thread, after inlining.
inline constexpr std::size_t instructions = 100'000;
/// In a test for a CPU.
inline constexpr std::size_t symbolic_registers = 256;
/// Tokens that macros produce; expressions and statements of all threads, after inlining; and steps that one
/// constant or initial value takes to compute.
inline constexpr std::size_t macro_tokens = 1'000'000;
inline constexpr std::size_t inlined_nodes = 1'000'000;
inline constexpr std::size_t constant_steps = 1'000'000;
/// After unrolling: events, and instructions of all threads.
inline constexpr std::size_t events = 20'000;
inline constexpr std::size_t unrolled_instructions = 2'000'000;
/// The steps of all threads in one execution of the explorer.
inline constexpr std::size_t explored_steps = 5000;
/// In a real program: nested calls; and instructions before the first thread starts, and between two steps.
inline constexpr std::size_t call_depth = 10'000;
inline constexpr std::size_t set_up_instructions = 300'000'000;
inline constexpr std::size_t private_instructions = 30'000'000;
/// In one execution of a GPU program: threads; instructions of them all; and accesses that are events, but
/// for updates that commute.
inline constexpr std::size_t gpu_threads = 1U << 22U;
inline constexpr std::size_t gpu_instructions = 1'000'000'000;
inline constexpr std::size_t gpu_events = 60'000;
/// The events on which a finding in such a program is checked again.
inline constexpr std::size_t gpu_witness_events = 3000;
/// What the bounds on a model's relations may take, which can grow with the square of the events.
inline constexpr std::size_t relation_bytes = 640 << 20;
inline constexpr int include_depth = 32;
/// Nested calls of cat functions and procedures, and the operators that a model expands to.
inline constexpr int cat_recursion = 128;
inline constexpr std::size_t cat_operators = 20'000;
/// The expressions and statements that expanding it visits, and how deeply they nest across calls.
inline constexpr std::size_t cat_steps = 200'000;
inline constexpr int cat_depth = 2048;
/// The rounds in which a recursion that is not monotone has to settle.
inline constexpr int cat_rounds = 8;

}  // namespace fenceline::limits
