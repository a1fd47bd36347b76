#pragma once

#include <fenceline/result.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// Collects the final states that an engine lists.
class StateList {
 public:
  explicit StateList(const Context& context) : context_(context) {}

  /// Returns false, and does not add the state, if the list already has `Options::max_states`.
  bool add(const Execution& execution);
  [[nodiscard]] bool empty() const { return states_.empty(); }
  /// Sorts them into the result.
  void move_into(Result& result);

 private:
  const Context& context_;
  /// With each, whether it makes the condition's proposition true.
  std::vector<std::pair<State, bool>> states_;
};

/// Why the test has no final state, given that it has none.
std::string why_vacuous(const Context& context);

}  // namespace fenceline::checks
