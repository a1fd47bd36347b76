#pragma once

#include "parse/assembly/assembler.hpp"

/// The condition flags of x86 and Arm.
namespace fenceline::parse::assembly {

/// What a conditional instruction can test. After a comparison, each holds of its two operands.
enum class Test : std::uint8_t { Equal, Less, LessOrEqual, Below, BelowOrEqual, Negative, Overflow, Always };

struct FlagCondition {
  std::string_view name;
  Test test;
  bool is_negated = false;
};

Expr holds(Assembler& out, const FlagCondition& condition);

/// How an instruction sets the flag that `Test::Below` reads.
enum class Carry : std::uint8_t {
  /// x86: it is the borrow of a subtraction, and the carry of an addition.
  AsBorrow,
  /// Arm: it is the opposite of the carry, which a subtraction sets unless it borrows.
  Inverted,
  Unchanged,
};

/// Sets the flags as `left FUNCTION right` does. Any function but `Add` and `Subtract` neither carries nor
/// overflows.
void set_flags(Assembler& out, Function function, int bits, const Expr& left, const Expr& right, Carry carry);
/// Changes the flag of `Test::Below` alone.
void set_below(Assembler& out, Expr value);
/// Changes the flag of `Test::Overflow` alone.
void set_overflow(Assembler& out, Expr value);

}  // namespace fenceline::parse::assembly
