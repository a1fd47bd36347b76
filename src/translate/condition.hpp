#pragma once

#include <functional>

#include "program/program.hpp"

namespace fenceline::columns {

/// How a kind of test spells its conditions.
struct ConditionStyle {
  const char* equals = " == ";
  /// Gives the name of a constant that is an address, and nothing for any other.
  std::function<std::string(const Expr&)> name_of_address;
  /// A bare name on the right of a comparison is an address, so the value of a location is `[x]` there.
  bool names_are_addresses = false;
};

/// The `locations`, `filter` and final condition. `names` has one for each observed variable.
std::string write_condition(const Program& program, const std::vector<std::string>& names,
                            const ConditionStyle& style = {});

}  // namespace fenceline::columns
