#pragma once

#include "parse/assembly/assembler.hpp"

namespace fenceline::parse::assembly::aarch64 {

/// A constant or a register, with any shift or extension after it, for an operation on `bits` bits.
Expr read_shifted_operand(Assembler& out, int bits);

/// Loads, stores, atomics and barriers. False if the mnemonic is none of those.
bool read_memory_instruction(std::string_view mnemonic, Assembler& out);

}  // namespace fenceline::parse::assembly::aarch64
