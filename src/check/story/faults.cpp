// Failed assertions, memory errors, races and other flags of a real program, in words.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "check/story/causes.hpp"
#include "check/story/findings.hpp"
#include "check/story/gpu.hpp"
#include "questions/failures.hpp"

namespace fenceline::checks::story {
namespace {

/// "writes counter", "reads items.size in std::vector::push_back".
std::string access_words(const Story& story, std::size_t id) {
  const Execution::Event& event = story.execution.events[id];
  if (!event.is_access()) return story.steps[story.steps.of_event(id)].action;
  const bool is_plain = !is_atomic(event);
  const std::span<const Frame> library = library_frames(event.origin);
  const bool names_callee = !library.empty() && (is_plain || story.steps.calls(id).told != nullptr) &&
                            !own_frames(event.origin).empty();
  return fmt::format("{}{} {}{}", is_plain ? "" : "atomically ", event.is_write() ? "writes" : "reads",
                     story.steps.name(id),
                     names_callee ? " in " + without_template_arguments(library.back().function) : "");
}

/// Points at one of the two events that raise a flag, and gives its clause.
std::string tell_access(Story& story, std::size_t event) {
  if (!story.execution.events[event].thread) return fmt::format("{} is initialised", story.steps.name(event));
  const StepId step = story.steps.of_event(event);
  const std::string words = access_words(story, event);
  story.point_at(step, words);
  return fmt::format("{} {} ({})", story.thread_of(step), words, story.place(step));
}

/// Empty if it holds none.
std::string names_of_locks(Story& story, StepId step) {
  std::vector<std::string> names;
  for (const StepId lock : locks_held(story, {story.steps[step].thread, story.steps[step].first_event})) {
    story.show(lock);
    names.push_back(story.steps.name(*story.steps[lock].subject));
  }
  return fmt::format("{}", fmt::join(names, " and "));
}

void tell_why_unordered(Story& story, StepId first, StepId second) {
  const bool is_gpu = is_on_gpu(story.execution);
  if (is_gpu && tell_fault_of_accesses(story, *story.steps[first].subject, *story.steps[second].subject))
    return;
  const std::string first_locks = names_of_locks(story, first);
  const std::string second_locks = names_of_locks(story, second);
  const bool has_locks = !first_locks.empty() || !second_locks.empty();
  if (has_locks) {
    story.say(fmt::format("{} holds {}, and {} holds {}", story.thread_of(first),
                          first_locks.empty() ? "no lock" : first_locks, story.thread_of(second),
                          second_locks.empty() ? "no lock" : second_locks));
  }
  if (tell_missing_link(story, first, second) || tell_missing_link(story, second, first) || has_locks) return;
  if (is_gpu)
    return story.say(what_would_order(story, *story.steps[first].subject, *story.steps[second].subject));
  story.say(
      "the two threads do not synchronise between these accesses: they need a lock, a join, or a release "
      "that the other acquires");
}

/// What the author may have taken for safe.
void tell_pitfalls(Story& story, std::size_t first, std::size_t second) {
  const std::string& name = story.steps.name(first);
  const auto is_plain = [&](std::size_t id) { return !is_atomic(story.execution.events[id]); };
  if (name.ends_with('}')) story.say("bit-fields that lie next to each other are one memory location");
  if (is_plain(first) != is_plain(second) &&
      story.steps[story.steps.of_event(is_plain(first) ? second : first)].is_access())
    story.say("only one of the two is atomic, and an atomic access races with a plain one" +
              std::string(is_on_gpu(story.execution) ? "" : ", even if that is volatile"));
}

/// The step for something that a failure is about. A use of an object may have an event, which says more.
StepId step_of_related(Story& story, const Execution::Failure::Related& related) {
  const Execution& execution = story.execution;
  const std::size_t next = related.next_event;
  if (related.what.starts_with("uses") && next < execution.threads[related.thread].end_event) {
    const StepId step = story.steps.of_event(next);
    const bool is_same =
        story.steps[step].is_access() && own_frames(story.steps[step].origin) == own_frames(related.origin);
    if (is_same && story.steps.name(next).starts_with(related.what.substr(related.what.find(' ') + 1)))
      return step;
  }
  return story.steps.add({related.thread, next}, related.origin, std::string(related.what));
}

}  // namespace

Finding flag_finding(const questions::RaisesFlag& flag, cat::Evaluator& witness) {
  Story story(witness, flag.name);
  const std::vector<cat::Fact> pairs = raising_pairs(flag, witness, 1);
  if (pairs.empty()) {
    story.say(fmt::format("{} is raised by an execution as a whole", flag.name));
    for (std::size_t thread = 0; thread < story.execution.threads.size(); ++thread) {
      const Execution::Thread& its = story.execution.threads[thread];
      if (its.first_event != its.end_event) story.show(story.steps.of_event(its.end_event - 1));
    }
    return story.finish();
  }
  const bool is_race = kind_of(flag.name) == QuestionKind::Race;
  std::size_t first = pairs.front().from;
  std::size_t second = pairs.front().to;
  if (is_race && story.timeline.time(second) < story.timeline.time(first)) std::swap(first, second);
  std::string both = tell_access(story, first);
  if (first != second) both += " and " + tell_access(story, second);
  story.say(is_race ? both + ", and nothing orders them"
                    : fmt::format("{} is raised where {}", flag.name, both));
  story.point_at_allocation(first);
  if (first != second && story.execution.events[first].thread && story.execution.events[second].thread) {
    story.blame_edge(flag.name, story.steps.of_event(first), story.steps.of_event(second));
    if (is_race) tell_why_unordered(story, story.steps.of_event(first), story.steps.of_event(second));
    if (is_race) tell_pitfalls(story, first, second);
    for (const std::size_t event : {first, second}) tell_twins(story, *story.execution.events[event].thread);
  }
  if (is_race) tell_chances(story);
  return story.finish();
}

Finding outcome_finding(cat::Evaluator& witness) {
  Story story(witness, name_of(QuestionKind::Holds));
  const Execution& execution = story.execution;
  std::string state;
  for (std::size_t index = 0; index < execution.observed.size(); ++index) {
    const TestLayout::Observed& observed = execution.layout->observed[index];
    if (observed.is_listed)
      state += fmt::format(" {}={}", observed.name,
                           execution.layout->value_text(execution.observed[index], observed.type));
    for (std::size_t id = 0; id < execution.events.size() && execution.events[id].thread; ++id) {
      if (execution.events[id].is_write() && execution.events[id].address == observed.address)
        story.show(story.steps.of_event(id));
    }
  }
  story.say("an execution ends with" + state);
  return story.finish();
}

Finding failure_finding(const questions::FailsAssertion& assertion, cat::Evaluator& witness) {
  Story story(witness, questions::name_of(assertion));
  Execution::Failure failure = first_failure(assertion, witness).value();
  // An exception that has left all the user's code has only the place of its throw.
  if (own_frames(failure.origin).empty() && !failure.related.empty() &&
      failure.related.back().what.starts_with("throws")) {
    failure.origin = failure.related.back().origin;
    failure.related.pop_back();
  }
  std::vector<StepId> related;
  for (const Execution::Failure::Related& one : failure.related) {
    // Most faults are long after the allocation, which then only tells which object is meant.
    if (one.what.starts_with("allocates") && failure.reason.find("its allocation") == std::string_view::npos)
      continue;
    related.push_back(step_of_related(story, one));
  }
  // What is wrong with a use of memory goes after its place.
  const std::size_t comma = assertion.is_memory_error
                                ? std::min(failure.reason.find(", and "), failure.reason.find(", which "))
                                : std::string_view::npos;
  const std::string_view deed = failure.reason.substr(0, comma);
  const StepId fault =
      story.steps.add({failure.thread, failure.next_event}, failure.origin, std::string(deed));
  story.point_at(fault);
  story.say(fmt::format("{}{}", story.clause(fault), failure.reason.substr(deed.size())));
  for (const StepId step : related) {
    story.tell_after(fault, step);
    story.point_at(step);
    story.say(story.clause(step));
  }
  for (const Execution::Failure::Related& one : failure.related) {
    if (one.what.starts_with("allocates"))
      story.add_place(fmt::format("{} {}", story.thread(one.thread), one.what), own_frames(one.origin));
  }
  const bool is_unordered =
      !related.empty() && failure.reason.find("nothing orders") != std::string_view::npos;
  if (is_unordered) story.blame_edge("unordered", related.front(), fault);
  const bool lacks_link =
      assertion.is_memory_error && std::ranges::any_of(related, [&](StepId step) {
        return story.steps[step].thread != failure.thread &&
               (tell_missing_link(story, fault, step) || tell_missing_link(story, step, fault));
      });
  if (is_unordered && !lacks_link && story.timeline.is_interleaving())
    story.say(fmt::format("from then on, {} does not synchronise with {}", story.thread_of(fault),
                          story.thread_of(related.front())));
  tell_twins(story, failure.thread);
  tell_chances(story);
  if (!lacks_link) tell_reorderings(story);
  return story.finish();
}

}  // namespace fenceline::checks::story
