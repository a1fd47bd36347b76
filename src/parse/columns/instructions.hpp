#pragma once

#include "parse/columns/column.hpp"

namespace fenceline::parse {

// Each reads the operands of an instruction and emits it, or returns false if it is not one of its own.

/// Moves, arithmetic, comparisons and branches, which both languages have.
bool read_register_instruction(Mnemonic& mnemonic, Column& column);
bool read_ptx_instruction(Mnemonic& mnemonic, Column& column);
bool read_vulkan_instruction(Mnemonic& mnemonic, Column& column);

/// Refuses the uses of one barrier's number that cannot stand together.
void check_ptx_barriers(const Program& program);

// What the languages' tables share.

/// What an instruction computes from two values. The last four are for read-modify-writes alone.
enum class Function : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Minimum,
  Maximum,
  Increment,
  Decrement,
  Exchange,
  CompareExchange,
};

inline constexpr auto update_functions = std::to_array<Word<Function>>({{"add", Function::Add},
                                                                        {"sub", Function::Subtract},
                                                                        {"mul", Function::Multiply},
                                                                        {"div", Function::Divide},
                                                                        {"and", Function::And},
                                                                        {"or", Function::Or},
                                                                        {"xor", Function::Xor},
                                                                        {"min", Function::Minimum},
                                                                        {"max", Function::Maximum},
                                                                        {"inc", Function::Increment},
                                                                        {"dec", Function::Decrement},
                                                                        {"exch", Function::Exchange},
                                                                        {"cas", Function::CompareExchange}});

Expr compute(Function function, IntType type, Expr left, Expr right);
/// Asserts that `right` is not 0, if the function divides by it.
void check_divisor(Column& column, Function function, const Expr& right);
/// `.u32` and the like.
std::optional<IntType> take_type(Mnemonic& mnemonic);
/// `.add`, `.cas` and the like.
std::optional<Function> take_update_function(Mnemonic& mnemonic);

/// An access whose modifiers have been read.
struct AccessForm {
  Mode mode;
  std::optional<IntType> type;
  /// Of PTX's `.shared` state spaces: the group that has its own copy.
  Scope shared_within = Scope::None;
  /// Of a compare-exchange: it acquires only if it succeeds.
  bool fails_relaxed = false;
};

/// `r0, x`. A bare `ld` of a constant or register is a move.
void read_load(const Mnemonic& mnemonic, Column& column, const AccessForm& form);
/// `x, value`.
void read_store(const Mnemonic& mnemonic, Column& column, const AccessForm& form);
/// `r0, x, value`, with the expected value before the new one in a compare-exchange. A reduction has no `r0`.
void read_update(const Mnemonic& mnemonic, Column& column, const AccessForm& form, Function function,
                 bool reduction);
/// `N[, id[, quorum]]`.
Barrier read_barrier_operands(Column& column);

}  // namespace fenceline::parse
