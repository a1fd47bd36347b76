#pragma once

#include "translate/cpus/instructions.hpp"
#include "translate/cpus/locations.hpp"

namespace fenceline::cpus {

/// How a register holds a value: `int_type`, `unsigned_type` or `long_type`. A narrower value is extended to
/// an `int`.
IntType holder_of(IntType type);

/// The CPU's registers that one thread keeps its variables and its addresses in.
struct Allocation {
  /// By `RegisterId`.
  std::vector<Register> registers;
  std::vector<IntType> holders;
  /// By the start of a location or an array.
  std::map<Value, Register> addresses;
  Register first_free = 0;

  /// That of the expression's value.
  [[nodiscard]] IntType holder(const Expr& expression) const;
};

/// `initial` has the first value of each register. A register that an operation sets shares none with the
/// others that it uses, unless it only copies one.
Allocation allocate(const columns::ThreadCode& code, const std::vector<Value>& initial,
                    const Locations& locations, bool can_name_locations);

}  // namespace fenceline::cpus
