#pragma once

#include <map>

#include "machine/gpu_program.hpp"

/// The engine for GPUs. See src/grid/README.md.
namespace fenceline::grid {

using machine::Address;
using machine::Image;
using machine::Instruction;
using machine::Opcode;
using machine::Register;

/// An index into one of the tables of a run, or into its code.
using Index = std::uint32_t;
inline constexpr Index none = UINT32_MAX;

/// What follows from the flow of control and of data in the kernels.
class Facts {
 public:
  /// In a litmus test, a loop has all the code up to its last jump back, as its source has.
  Facts(const Image& image, bool is_litmus);

  [[nodiscard]] std::optional<machine::Builtin> builtin(std::size_t routine) const {
    return builtins_[routine];
  }
  /// The same, of the routine that an instruction is known to call.
  [[nodiscard]] std::optional<machine::Builtin> builtin_at(Index at) const;
  /// Whether all that the instruction does is to give registers their values.
  [[nodiscard]] bool only_computes(Index at) const;

  /// Whether a branch or a collective depends on what a read gives, before the thread does anything else.
  [[nodiscard]] bool is_tested(Index read) const;

  /// Of a branch: the first instruction that all ways from it come to, or `none` if they only all return.
  [[nodiscard]] Index rejoin(Index at) const { return rejoins_[at]; }
  /// The header of the innermost loop around an instruction, or `none`. A header is in its own loop.
  [[nodiscard]] Index loop_of(Index at) const { return loops_[at]; }
  [[nodiscard]] bool is_in_loop(Index at, Index header) const;
  /// Whether `to` can follow `from`, with no new iteration of a loop that both are in.
  [[nodiscard]] bool leads_to(Index from, Index to) const;

  /// The registers that can affect what a thread does, before an instruction that does more than compute. A
  /// counter that only decides how long to sleep is not one.
  [[nodiscard]] std::span<const Register> state_at(Index at) const { return states_[at]; }
  /// Whether some result of an instruction is among those.
  [[nodiscard]] bool has_useful_result(Index at) const { return has_useful_result_[at]; }
  [[nodiscard]] std::span<const Register> all_registers() const { return all_registers_; }

 private:
  [[nodiscard]] machine::Few successors(Index at) const;
  void find_loops(const machine::Routine& routine, const std::vector<std::vector<Index>>& before,
                  bool is_litmus);
  void find_rejoins(const machine::Routine& routine, const std::vector<std::vector<Index>>& before);
  void find_states(const machine::Routine& routine);
  [[nodiscard]] std::vector<std::vector<Index>> deciding_branches(const machine::Routine& routine) const;

  const Image& image_;
  std::vector<std::optional<machine::Builtin>> builtins_;
  std::vector<Index> rejoins_;
  std::vector<Index> loops_;
  /// Of a header: that of the loop around its own.
  std::vector<Index> outer_loops_;
  std::vector<std::vector<Register>> states_;
  std::vector<bool> has_useful_result_;
  std::vector<Register> all_registers_;
  mutable std::map<std::pair<Index, Index>, bool> leads_;
};

}  // namespace fenceline::grid
