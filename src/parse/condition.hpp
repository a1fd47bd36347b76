#pragma once

#include <functional>
#include <optional>
#include <string>

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse {

/// What only the front end knows about the names in a condition. Cells are found by name in the program.
struct ConditionNames {
  /// A register or local of a thread, such as "r0" or "seen[1]", with `type`, `is_pointer` and `id` set; or,
  /// for a local that lives in memory, `address`. Its `name` is set if states are to call it something else.
  std::function<std::optional<Observable>(ThreadId, const std::string&)> local;
  /// The names that `local` knows, for suggestions.
  std::function<std::vector<std::string>(ThreadId)> locals;
  /// A named constant. May be unset.
  std::function<std::optional<Value>(const std::string&)> constant;
  /// The address that another name for a cell stands for. May be unset.
  std::function<std::optional<Value>(const std::string&)> alias;
  /// As in herd7, a name that a register or a cell is compared with always stands for its address.
  bool names_are_addresses = false;
  /// A constant is compared by its bits, so that `0xffffffff` equals an `int` that is -1.
  bool compares_bits = false;
  /// The place of a register in states, where that is not the order of the names. May be unset.
  std::function<int(std::string_view)> register_number;
  /// `locations` may name a register that its thread does not have.
  bool lists_any_register = false;
};

/// Whether the next token starts `locations`, `filter` or a quantifier.
bool at_condition(const Tokens& tokens);

/// Reads the rest of the test into `program.condition`, once its objects and threads are complete.
/// If `program.condition.span` is set, it is an outcome after the test that replaces the test's own
/// condition.
void parse_condition(Tokens& tokens, const ConditionNames& names, Program& program);

}  // namespace fenceline::parse
