#pragma once

#include "parse/assembly/assembler.hpp"

namespace fenceline::parse::assembly::x86 {

inline constexpr int accumulator = 0;

std::optional<Register> find_register(std::string_view name);
/// "eax" on 32 bits, and "rax" on 64.
std::string_view register_name(int number, int bits);

struct Operand {
  enum class Kind : std::uint8_t { Constant, Register, Memory };
  Kind kind = Kind::Constant;
  /// The constant, or the address.
  Expr value;
  Register named;
  /// 0 if the operand does not say.
  int bits = 0;
  Span span;
};

/// In Intel's syntax or AT&T's, which herd7 lets a test mix.
Operand read_operand(Assembler& out);

}  // namespace fenceline::parse::assembly::x86
