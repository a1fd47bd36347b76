#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fenceline::parse::assembly {

class Assembler;

/// A register, as an operand names it.
struct Register {
  /// It reads as 0, and drops what is written.
  static constexpr int zero = -1;

  int number = 0;
  int bits = 64;
};

/// Instructions that no model here can judge.
struct LeftOut {
  /// Their mnemonics, with a blank on each side.
  std::string_view mnemonics;
  /// Completes "... are not supported".
  std::string_view feature;
};

/// All that sets one CPU's assembly apart. Names reach it in lower case.
struct Architecture {
  std::optional<Register> (*find_register)(std::string_view name);
  /// What herd7 calls the register in a state.
  std::string (*register_name)(int number);
  /// Reads the operands and emits the instruction. False if there is no such mnemonic.
  bool (*read_instruction)(std::string_view mnemonic, Assembler& out);
  std::span<const LeftOut> left_out;
};

/// x86 has the destination first, as in Intel's manuals. x86-64 has it last, as in AT&T's syntax.
extern const Architecture x86_architecture;
extern const Architecture x86_64_architecture;
extern const Architecture aarch64_architecture;
extern const Architecture riscv_architecture;
extern const Architecture power_architecture;

}  // namespace fenceline::parse::assembly
