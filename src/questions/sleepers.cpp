#include "questions/sleepers.hpp"

#include <algorithm>

#include "questions/happens_before.hpp"

namespace fenceline::questions {
namespace {

using Action = Execution::Action;

/// [atomics.wait]/4: the read saw a write that precedes, in coherence, one that happens before the
/// notification. That makes its sleeper eligible to be woken.
bool is_eligible(cat::Evaluator& evaluator, std::size_t read, const Action& notification) {
  const Execution& execution = evaluator.execution();
  if (execution.events[read].address != notification.address) return false;
  bool found = false;
  for_each_bit(execution.coherence.row(execution.events[read].source.value()),
               [&](std::size_t later) { found = found || happens_before(evaluator, later, notification); });
  return found;
}

/// The look that follows a wake-up comes after the notification, and so sees what was written before that.
bool sees_the_news(cat::Evaluator& evaluator, std::size_t read, const Action& notification) {
  const std::vector<Action>& actions = evaluator.execution().actions;
  const auto wait = std::ranges::find_if(actions, [&](const Action& action) {
    return action.kind == Action::Kind::Wait && action.first_event <= read && read < action.end_event;
  });
  for (std::size_t next = read + 1; wait != actions.end() && next < wait->end_event; ++next) {
    if (is_eligible(evaluator, next, notification)) return false;
  }
  return wait != actions.end();
}

bool may_wake(cat::Evaluator& evaluator, const Action& notification, std::size_t read) {
  return is_eligible(evaluator, read, notification) && !happens_before(evaluator, read, notification) &&
         sees_the_news(evaluator, read, notification);
}

}  // namespace

bool sleepers_stay_asleep(cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  for (const Action& notification : execution.actions) {
    if (notification.kind != Action::Kind::Notify) continue;
    for (const std::size_t read : notification.wakes) {
      if (!may_wake(evaluator, notification, read)) return false;
    }
    // Only `notify_one` lists whom it wakes, and it passes a sleeper by only if it wakes another.
    const auto must_wake = [&](const Execution::Thread& thread) {
      return thread.fate == Fate::Asleep && is_eligible(evaluator, thread.end_event - 1, notification);
    };
    if (notification.wakes.empty() && std::ranges::any_of(execution.threads, must_wake)) return false;
  }
  return true;
}

}  // namespace fenceline::questions
