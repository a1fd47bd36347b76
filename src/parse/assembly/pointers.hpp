#pragma once

#include <cstdint>
#include <vector>

#include "program/program.hpp"

namespace fenceline::parse::assembly {

/// The objects that a value may be an address in. Each has the bit of its index modulo 64, so in a test with
/// more objects the set may be too large.
using Targets = std::uint64_t;

constexpr Targets target_of(std::size_t object) { return Targets{1} << (object % 64); }

/// Where the addresses of a test can get to.
struct Pointers {
  /// Of one instruction.
  struct Use {
    /// What it accesses.
    Targets reaches = 0;
    /// It computes with an address, or moves one, other than to make an access.
    bool handles_address = false;
  };

  /// For each instruction of each thread.
  std::vector<std::vector<Use>> uses;
  /// What each register of each thread ends with, and what each object ever holds.
  std::vector<std::vector<Targets>> in_registers;
  std::vector<Targets> in_objects;
};

Pointers follow_pointers(const Program& program);

}  // namespace fenceline::parse::assembly
