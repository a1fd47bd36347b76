#pragma once

#include "explore/model/rules.hpp"
#include "support/deadline.hpp"

namespace fenceline::explore {

/// How far the search for load buffering can be trusted with some code.
struct HiddenCycles {
  /// What a thread reads decides which other steps it takes before a write, and the orders leave room for a
  /// cycle.
  bool are_conceivable = false;
  /// Set to a read for which the search may well miss a cycle. It can then prove nothing.
  const Origin* read = nullptr;
};

HiddenCycles find_hidden_cycles(const machine::Code& code, const Rules& rules, const Deadline& deadline);

}  // namespace fenceline::explore
