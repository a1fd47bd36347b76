#pragma once

#include <vector>

#include "machine/code.hpp"

namespace fenceline::machine {

/// Fills in what follows from the instructions: the live registers and the inputs, the uses of reads, and the
/// `is_open` and `leads_round` of loops. A loader calls it last.
void analyse(Function& function, std::size_t registers);

/// What can influence what, within one function.
class Influence {
 public:
  explicit Influence(const Function& function);

  /// Whether something that the thread reads or chooses can change an access's operands, or keep it from
  /// running at all. Going round a loop more often does not count.
  [[nodiscard]] bool has_varying_operands(std::size_t at) const;
  [[nodiscard]] bool has_varying_address(std::size_t at) const;
  [[nodiscard]] bool may_be_skipped(std::size_t at) const;
  /// Whether it can change an event's address, or how often it happens.
  [[nodiscard]] bool may_happen_otherwise(std::size_t at) const;
  /// Whether that can change the way that a branch goes.
  [[nodiscard]] bool is_varying_branch(std::size_t at) const { return is_varying_branch_[at]; }

  /// For each instruction, whether what it reads or computes can change the operands of `at`, or whether that
  /// runs.
  [[nodiscard]] std::vector<bool> slice(std::size_t at) const;
  /// The same for its address and the branches around it alone.
  [[nodiscard]] std::vector<bool> deciders_of(std::size_t at) const;

 private:
  /// A register, where an instruction reads it.
  using Use = std::pair<std::uint32_t, Register>;

  [[nodiscard]] std::vector<bool> follow_back(std::vector<std::uint32_t> instructions,
                                              std::vector<Use> uses) const;
  void find_deciders();
  void find_varying_registers();
  [[nodiscard]] bool dominates(std::size_t first, std::size_t second) const;

  const Function& function_;
  std::vector<std::vector<std::uint32_t>> predecessors_;
  /// For each instruction, the branches that decide whether it runs.
  std::vector<std::vector<std::uint32_t>> deciders_;
  mutable std::vector<std::size_t> dominators_;
  std::vector<bool> is_varying_register_;
  std::vector<bool> is_varying_branch_;
  std::vector<bool> is_under_varying_branch_;
};

/// For each instruction, whether it can run after `at`.
std::vector<bool> instructions_after(const Function& function, std::size_t at);

}  // namespace fenceline::machine
