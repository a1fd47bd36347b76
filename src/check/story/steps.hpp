#pragma once

#include <fenceline/witness.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/story/calls.hpp"
#include "execution/execution.hpp"

namespace fenceline::checks::story {

/// A moment in a thread's life: after all its events before `next_event`.
struct Moment {
  ThreadId thread;
  std::size_t next_event = 0;
};

/// One thing that a thread does, as its author would tell it: an access, or a whole call of `lock`.
struct Step {
  Witness::Kind kind = Witness::Kind::Step;
  ThreadId thread;
  const Origin* origin = nullptr;
  /// Its events. If it has none, both are the index of the thread's next event.
  std::size_t first_event = 0;
  std::size_t end_event = 0;
  /// The event at which it takes effect, which is on what it is about.
  std::optional<std::size_t> subject;
  const Call* call = nullptr;
  /// "reads head = 1", "locks queue.mutex".
  std::string action;
  /// "acquire". Empty but for an atomic access or a fence.
  std::string mode;
  /// The thread never gets past it.
  bool is_endless = false;
  /// It is the standard library's own business, such as the count of a `shared_ptr`.
  bool is_internal = false;

  [[nodiscard]] bool is_access() const {
    return subject && kind != Witness::Kind::Step && kind != Witness::Kind::Fence;
  }
  [[nodiscard]] bool is(Call::Kind wanted) const { return call != nullptr && call->kind == wanted; }
};

using StepId = std::size_t;

/// The events of an execution, gathered into steps.
class Steps {
 public:
  explicit Steps(const Execution& execution);

  [[nodiscard]] const Step& operator[](StepId id) const { return steps_[id]; }
  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  /// The event must not be an initial write.
  [[nodiscard]] StepId of_event(std::size_t event) const { return of_event_[event]; }
  [[nodiscard]] const Calls& calls(std::size_t event) const {
    return calls_.at(execution_.events[event].origin);
  }
  /// The wake-ups for no reason, and the timeouts.
  [[nodiscard]] const std::vector<StepId>& chances() const { return chances_; }

  /// Adds a step that has no event.
  StepId add(Moment moment, const Origin* origin, std::string action, bool is_endless = false);

  /// The read with which a wait on a futex or an atomic makes sure of the value, once it has enlisted.
  [[nodiscard]] std::optional<std::size_t> look_before_sleep(const Step& step) const;

  /// Of an access.
  [[nodiscard]] const Object& object(std::size_t event) const;
  [[nodiscard]] const std::string& name(std::size_t event) const { return object(event).cells.front().name; }
  [[nodiscard]] std::string value(std::size_t event) const;

 private:
  [[nodiscard]] std::size_t end_of_step(std::size_t first) const;
  [[nodiscard]] std::size_t subject_of_call(const Step& step) const;
  /// Whether it is a wait on a condition variable whose only event gives up the mutex.
  [[nodiscard]] bool only_unlocks(const Step& step) const;
  /// Whether a sleeper stops waiting although nothing has woken it.
  [[nodiscard]] bool times_out(const Step& step) const;
  void describe_call(Step& step) const;
  void describe_access(Step& step) const;

  const Execution& execution_;
  std::map<const Origin*, Calls> calls_;
  std::vector<Step> steps_;
  std::vector<StepId> of_event_;
  std::vector<StepId> chances_;
};

}  // namespace fenceline::checks::story
