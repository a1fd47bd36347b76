#pragma once

#include "spirv/translation.hpp"

namespace fenceline::spirv {

/// Lanes that have disagreed on the value of a `switch`, or about a `continue`, may stay apart until that
/// construct ends. This gives them different keys for `Builtin::Meet`. There is one for each call.
class Partings {
 public:
  Partings(Translation& in, const Function& function);

  // Blocks are given by their indices. These emit code.

  void enter(std::size_t block);
  void go_to(std::size_t block);
  /// The current block ends in a `switch`.
  void part_by(Register selector);
  /// For the current block, and the calls that lead to it. The operation may be under a branch in a callee.
  Register key(bool may_be_skipped = false);
  /// Once all blocks are translated. It leaves the builder in any block.
  void finish();

 private:
  struct Construct {
    /// Null if nothing leads there.
    const Block* merge = nullptr;
    /// Not the same in all lanes once they have disagreed.
    Register mark = 0;
    /// Some key has its mark.
    bool matters = false;
    /// Of a loop: its continue target, and whether the lane is past its first iteration.
    const Block* next = nullptr;
    Register has_turned = 0;
    /// Of a loop: the blocks that go to its continue target; which of them a lane has come from; and the
    /// block in which the lanes compare that.
    std::set<std::size_t> ways;
    Register way = 0;
    assemble::BlockId vote = assemble::no_id;
    assemble::PlaceId place = assemble::no_id;
  };

  [[nodiscard]] const Instruction* find(std::size_t block, std::string_view op) const;
  [[nodiscard]] const Block* block_at(const Instruction* instruction, std::size_t operand) const;

  Translation& in_;
  const Function& function_;
  Partings* caller_;
  /// By their headers, so an outer one comes first; and the loops by their continue targets.
  std::map<std::size_t, Construct> constructs_;
  std::unordered_map<const Block*, Construct*> continued_;
  std::size_t block_ = 0;
};

}  // namespace fenceline::spirv
