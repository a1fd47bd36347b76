// An endless execution is a finite one whose last iterations can be run again. They can if they read only
// what is last in memory or what they write themselves, and if they leave the same values there (Haas et al.,
// "Recurrence Sets for Proving Fair Non-termination", POPL 2026).

#include "questions/endless.hpp"

#include <algorithm>

namespace fenceline::questions {
namespace {

/// Whether a write for which `counts` is true follows `write` in coherence.
template <typename Counts>
bool is_followed(const Execution& execution, std::size_t write, const Counts& counts) {
  bool found = false;
  for_each_bit(execution.coherence.row(write), [&](std::size_t later) { found = found || counts(later); });
  return found;
}

/// No weak compare-exchange fails spuriously for ever, and a barrier repeats only with all its threads.
bool is_steady(const Execution& execution, const EventSet& repeated) {
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (repeated[id] && execution.events[id].fails_spuriously) return false;
  }
  return std::ranges::all_of(execution.actions, [&](const Execution::Action& action) {
    return std::ranges::all_of(action.meets,
                               [&](std::size_t other) { return execution.actions[other].repeats; });
  });
}

/// No write that is made only once comes after a repeated write, or after one that a repeated read sees.
bool sees_last_writes(const Execution& execution, const EventSet& repeated, const EventSet& withheld) {
  const auto is_made_once = [&](std::size_t write) { return !repeated[write] && !withheld[write]; };
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    if (repeated[id] && is_followed(execution, execution.events[id].source.value_or(id), is_made_once))
      return false;
  }
  return true;
}

/// Where a repeated read sees a write from before the repetition, the repeated writes leave that value there.
bool restores_memory(const Execution& execution, const EventSet& repeated, const EventSet& withheld) {
  const std::vector<Execution::Event>& events = execution.events;
  for (std::size_t write = 0; write < events.size(); ++write) {
    if (!repeated[write] || !events[write].is_write() ||
        is_followed(execution, write, [&](std::size_t later) { return !withheld[later]; }))
      continue;
    for (std::size_t read = 0; read < events.size(); ++read) {
      const bool looks_back = repeated[read] && events[read].is_read() && !repeated[*events[read].source];
      if (looks_back && execution.same_location(write, read) && events[write].value != events[read].value)
        return false;
    }
  }
  return true;
}

}  // namespace

EventSet repeated_events(const Execution& execution) {
  EventSet repeated(execution.events.size());
  for (std::size_t id = 0; id < repeated.size(); ++id) repeated[id] = execution.repeats(id);
  return repeated;
}

bool can_repeat_for_ever(const Execution& execution, const EventSet& repeated, const EventSet& withheld) {
  // An idle iteration writes only what it has just read, so it leaves memory as it was.
  return is_steady(execution, repeated) && sees_last_writes(execution, repeated, withheld) &&
         (!execution.has_fate(Fate::Cycle) || restores_memory(execution, repeated, withheld));
}

}  // namespace fenceline::questions
