#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <vector>

#include "cat/evaluator.hpp"
#include "check/story/stacks.hpp"
#include "check/story/steps.hpp"
#include "check/story/timeline.hpp"

namespace fenceline::checks::story {

/// A finding in the making: its sentences, its places, and the steps that those speak of.
class Story {
 public:
  Story(cat::Evaluator& its_evaluator, std::string question);

  cat::Evaluator& evaluator;
  const Execution& execution;
  Steps steps;
  const Timeline timeline;

  [[nodiscard]] std::string_view thread(ThreadId id) const { return execution.layout->threads[id].name; }
  [[nodiscard]] std::string_view thread_of(StepId step) const { return thread(steps[step].thread); }
  /// The user's calls that led to a step. If there are none, those that started its thread.
  [[nodiscard]] std::vector<Frame> stack(StepId step) const;
  /// "queue.hpp:41".
  [[nodiscard]] std::string place(StepId step) const;
  /// "thread 1 locks m (queue.hpp:41)", "thread 1 reads head = 1 (acquire, queue.hpp:41)".
  [[nodiscard]] std::string clause(StepId step) const;
  /// The same, without the thread.
  [[nodiscard]] std::string deed(StepId step) const;
  /// "the release write of tail (queue.hpp:41)", "the unlock of m (queue.hpp:41)".
  [[nodiscard]] std::string noun(StepId step) const;
  /// Steps come in the order of these.
  [[nodiscard]] std::pair<std::size_t, std::size_t> time(StepId step) const;

  /// Puts a step as early as it can be while it follows another. It has no event.
  void tell_after(StepId step, StepId earlier);

  /// A sentence that is there already is left out.
  void say(std::string sentence);
  /// The witness will have the step; and will mark it as at fault.
  void show(StepId step);
  void blame(StepId step);
  /// Blames the step, and gives its call stack under the heading `what`, or else under its action.
  void point_at(StepId step, const std::string& what = {});
  /// Gives a call stack under a heading, with no step in the witness.
  void add_place(std::string what, std::vector<Frame> frames);
  /// The same for where the object that an event accesses was allocated, if it is on the heap.
  void point_at_allocation(std::size_t event);
  /// Marks an edge of the witness as at fault.
  void blame_edge(std::string relation, StepId from, StepId to);

  [[nodiscard]] Finding finish();

 private:
  /// The time of the event before a step in its thread.
  [[nodiscard]] std::size_t time_before(const Step& step) const;

  Finding finding_;
  SourceLines source_;
  std::vector<StepId> shown_;
  std::vector<StepId> culprits_;
  std::vector<StepId> pointed_at_;
  std::map<StepId, std::pair<std::size_t, std::size_t>> moved_;
  /// Between steps.
  std::vector<Witness::Edge> edges_;
};

}  // namespace fenceline::checks::story
