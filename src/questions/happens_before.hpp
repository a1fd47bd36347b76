#pragma once

#include "cat/evaluator.hpp"

namespace fenceline::questions {

// A model's `hb` relates events, and an action may have none. So another thread's event happens before an
// action if it happens before an event that precedes the action, and likewise the other way round.

inline bool happens_before(cat::Evaluator& evaluator, std::size_t event, const Execution::Action& action) {
  const Execution& execution = evaluator.execution();
  if (execution.events[event].thread == action.thread) return event < action.first_event;
  const BitMatrix& order = evaluator.value(evaluator.model().happens_before);
  for (std::size_t id = execution.threads[action.thread].first_event; id < action.first_event; ++id) {
    if (order.has(event, id)) return true;
  }
  return false;
}

inline bool happens_before(cat::Evaluator& evaluator, const Execution::Action& action, std::size_t event) {
  const Execution& execution = evaluator.execution();
  if (execution.events[event].thread == action.thread) return event >= action.end_event;
  const BitMatrix& order = evaluator.value(evaluator.model().happens_before);
  for (std::size_t id = action.end_event; id < execution.threads[action.thread].end_event; ++id) {
    if (order.has(id, event)) return true;
  }
  return false;
}

}  // namespace fenceline::questions
