#pragma once

#include "spirv/module.hpp"

namespace fenceline::spirv {

struct Block {
  Id label = absent;
  /// Those after its label. The last one says where it goes.
  std::span<const Instruction> instructions;
  /// Its part of a walk over the tree of dominators.
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] bool dominates(const Block& other) const { return first <= other.first && other.first < end; }
};

struct Function {
  std::string name;
  /// What comes before its first label: itself, with the line that is before it, and its parameters.
  std::span<const Instruction> head;
  /// Those that can be reached, in reverse postorder.
  std::vector<Block> blocks;
  std::unordered_map<Id, std::size_t> block_of;
};

/// Cuts the function that this `OpFunction` starts into blocks. Throws `Error`.
Function read_function(const Module& module, const Instruction& start);

}  // namespace fenceline::spirv
