#include "check/states.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/final_state.hpp"

namespace fenceline::checks {

bool StateList::add(const Execution& execution) {
  if (states_.size() == context_.options.max_states) return false;
  const bool satisfies = context_.program.condition.proposition.evaluate(execution.observed) != 0;
  states_.emplace_back(final_state_of(execution), satisfies);
  return true;
}

void StateList::move_into(Result& result) {
  std::ranges::sort(states_);
  result.states.reserve(states_.size());
  for (auto& [state, satisfies] : states_) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      // In the kernel's tests, one variable may hold addresses and numbers.
      const bool is_number = context_.program.traits.vocabulary == Vocabulary::Linux &&
                             context_.program.cell_at(state[i]) == nullptr;
      if (result.variables[i].is_pointer && state[i] != 0 && !is_number)
        result.addresses[state[i]] = context_.lowered.layout().value_text(state[i], long_type);
    }
    result.states.push_back(std::move(state));
    result.satisfies.push_back(satisfies);
  }
  states_.clear();
}

std::string why_vacuous(const Context& context) {
  if (context.program.traits.has_queries)
    return "no execution has the loads read the values that the test gives";
  if (context.ask(questions::Ends{.is_filtered = false}) == Verdict::Yes)
    return "the filter removes every execution, so nothing was checked";
  return fmt::format(
      "no execution has every thread end{}, so there is no final state and the condition is vacuous",
      context.ask(questions::Blocks()) == Verdict::Yes ? " (threads block at a barrier)" : "");
}

}  // namespace fenceline::checks
