#pragma once

#include "assemble/draft.hpp"

namespace fenceline::assemble {

/// Appends to the blocks of a body, and folds constants as it goes.
class Builder {
 public:
  Builder(Draft& draft, Body& body) : draft_(draft), body_(body) {}

  /// Of what is added from now on.
  PlaceId place = no_id;

  BlockId add_block();
  void enter(BlockId block) { current_ = block; }
  Block& block() { return body_.blocks[current_]; }

  Register fresh() { return body_.fresh(); }
  Register constant(std::uint64_t value) { return draft_.constants.of(value); }
  [[nodiscard]] std::optional<std::uint64_t> value_of(Register id) const {
    return draft_.constants.value_of(id);
  }

  Step& emit(const machine::Instruction& instruction);
  /// The result of an instruction that has no target yet.
  Register compute(machine::Instruction instruction);
  Register apply(Opcode op, Register a, Register b = 0, IntType type = word_type) {
    return compute({.op = op, .type = type, .a = a, .b = b});
  }
  Register select(Register condition, Register yes, Register no) {
    return compute({.op = Opcode::Select, .type = word_type, .a = condition, .b = yes, .c = no});
  }
  Register offset(Register address, std::uint64_t bytes) {
    return apply(Opcode::Add, address, constant(bytes));
  }
  /// The low bits of a register.
  Register cut(Register whole, unsigned bits);
  void move(Register target, Register source) { emit({.op = Opcode::Move, .target = target, .a = source}); }
  /// The address of `Image::locals[index]`, which is made as the routine starts.
  Register local(std::uint32_t index);

  // Each of these ends the block.

  void jump(BlockId target) { block().exit = Exit::to(target, place); }
  void branch(Register tested, std::uint64_t value, BlockId if_equal, BlockId otherwise) {
    block().exit = {{if_equal, otherwise}, tested, value, place};
  }
  void fail(FailureKind kind, const std::string& reason);

 private:
  Draft& draft_;
  Body& body_;
  BlockId current_ = 0;
};

/// Whether an `IntType` can have so many bits.
constexpr bool is_machine_width(unsigned bits) {
  return bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

}  // namespace fenceline::assemble
