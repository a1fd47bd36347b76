#include "check/story/gpu.hpp"

#include <fmt/format.h>

namespace fenceline::checks::story {
namespace {

bool is_shader(const Execution& execution) { return execution.layout->workgroup_noun != "block"; }

bool reaches(const Execution& execution, std::size_t event, ThreadId other) {
  return execution.layout->together(*execution.events[event].thread, other,
                                    execution.events[event].label.scope);
}

std::string too_narrow(const Story& story, std::size_t event, ThreadId other) {
  return fmt::format("the scope of {} does not include {}", story.noun(story.steps.of_event(event)),
                     story.thread(other));
}

/// Empty if the two threads meet at none between their accesses.
std::string what_the_barrier_lacks(const Story& story, std::size_t first, std::size_t second) {
  const std::vector<Execution::Event>& events = story.execution.events;
  const auto edge = std::ranges::find_if(story.execution.edges, [&](const Execution::Edge& one) {
    return events[one.from].thread == events[first].thread && one.from > first &&
           events[one.to].thread == events[second].thread && one.to < second;
  });
  if (edge == story.execution.edges.end()) return {};
  const auto covers = [&](std::size_t begin, std::size_t end, Tag half) {
    return std::any_of(&events[begin], &events[end], [&](const Execution::Event& event) {
      const Tags& tags = event.label.tags;
      return !event.is_access() && tags.has(half) &&
             std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int kind) {
               return events[first].label.tags.has(Tag::Class0 + kind) && tags.has(Tag::Semantics0 + kind);
             });
    });
  };
  const bool releases = covers(first, edge->from + 1, Tag::Release);
  const bool acquires = covers(edge->to, second, Tag::Acquire);
  const std::string barrier =
      fmt::format("the barrier between the two ({})", story.place(story.steps.of_event(edge->to)));
  if (releases && acquires) return barrier + " orders this memory at too narrow a scope";
  if (releases)
    return fmt::format("{} has a memory barrier before it, but none after it: add one there too", barrier);
  if (acquires)
    return fmt::format("{} has a memory barrier after it, but none before it: add one there too", barrier);
  return fmt::format(
      "{} does not order {}: barrier() alone orders only shared variables, so put memoryBarrier() before "
      "and after it",
      barrier, story.steps.name(first));
}

}  // namespace

bool tell_fault_of_accesses(Story& story, std::size_t first, std::size_t second) {
  const Execution& execution = story.execution;
  const std::vector<Execution::Event>& events = execution.events;
  const std::string& name = story.steps.name(first);
  const BitMatrix& order = story.evaluator.value(story.evaluator.model().happens_before);
  const bool is_synchronised = order.has(first, second) || order.has(second, first);
  bool has_told = false;
  const auto say = [&](std::string sentence) {
    story.say(std::move(sentence));
    has_told = true;
  };
  for (const auto& [own, other] : {std::pair(first, second), std::pair(second, first)}) {
    if (events[own].is_non_coherent)
      say(fmt::format(
          "{} is read through the non-coherent cache, so nothing may write it while the kernel runs", name));
    if (is_atomic(events[own]) && is_atomic(events[other]) && !reaches(execution, own, *events[other].thread))
      say(too_narrow(story, own, *events[other].thread));
  }
  if (has_told || !is_synchronised) return has_told;
  if (execution.layout->vocabulary != Vocabulary::Vulkan) {
    say("the two go through different proxies, and no proxy fence lies between them");
  } else if (!events[first].label.tags.has(Tag::NonPrivate) ||
             !events[second].label.tags.has(Tag::NonPrivate)) {
    say(fmt::format("{} is not declared coherent, so the synchronisation between the two does not cover it",
                    name));
  } else {
    say(fmt::format(
        "the two are synchronised, but nothing makes {} available and visible at a scope that has both",
        name));
  }
  return true;
}

std::string what_would_order(const Story& story, std::size_t first_access, std::size_t second_access) {
  const Execution& execution = story.execution;
  const ThreadId first = *execution.events[first_access].thread;
  const ThreadId second = *execution.events[second_access].thread;
  const TestLayout& layout = *execution.layout;
  if (layout.together(first, second, Scope::Workgroup)) {
    if (std::string lack = what_the_barrier_lacks(story, first_access, second_access); !lack.empty())
      return lack;
    if (is_shader(execution)) return "no barrier lies between the two: they need barrier()";
    return layout.together(first, second, Scope::Subgroup)
               ? "no barrier lies between the two: they need __syncthreads(), or at least __syncwarp(), "
                 "since the "
                 "lanes of a warp need not run together"
               : "no barrier lies between the two: they need __syncthreads()";
  }
  if (layout.together(first, second, Scope::QueueFamily))
    return fmt::format(
        "they are in different {0}s, and a barrier orders only one {0}: make both accesses atomic, hand the "
        "data over with a release and an acquire, or use a second launch",
        layout.workgroup_noun);
  return first == 0 || second == 0
             ? "the host does not wait for that work: it needs cudaDeviceSynchronize(), or a wait for the "
               "stream"
             : "neither waits for the other: they need one stream, or an event between their streams";
}

std::string why_not_synchronised(const Story& story, std::size_t write, std::size_t read) {
  const Execution& execution = story.execution;
  const ThreadId writer = *execution.events[write].thread;
  const ThreadId reader = *execution.events[read].thread;
  if (!reaches(execution, write, reader)) return too_narrow(story, write, reader);
  if (!reaches(execution, read, writer)) return too_narrow(story, read, writer);
  const auto is_fence = [&](std::size_t id) {
    return execution.events[id].kind == Execution::Event::Kind::Fence;
  };
  for (std::size_t id = write; id-- > execution.threads[writer].first_event;) {
    if (is_fence(id) && !reaches(execution, id, reader)) return too_narrow(story, id, reader);
  }
  for (std::size_t id = read; id < execution.threads[reader].end_event; ++id) {
    if (is_fence(id) && !reaches(execution, id, writer)) return too_narrow(story, id, writer);
  }
  return execution.layout->vocabulary == Vocabulary::Vulkan
             ? "their semantics leave out a storage class"
             : "a barrier orders only the threads that meet at it, so this needs a fence";
}

void tell_missing_fences(Story& story, std::size_t write, std::size_t read, bool releases, bool acquires) {
  const Execution& execution = story.execution;
  if (releases && acquires) return;
  const bool is_one_gpu = execution.layout->together(*execution.events[write].thread,
                                                     *execution.events[read].thread, Scope::Device);
  story.say(fmt::format("to order them, put {} {}",
                        is_shader(execution) ? "memoryBarrier()"
                        : is_one_gpu         ? "__threadfence()"
                                             : "a fence for the whole system",
                        releases   ? "after that read"
                        : acquires ? "before that write"
                                   : "before that write and after that read"));
}

void tell_twins(Story& story, ThreadId thread) {
  const std::size_t twins = story.execution.layout->threads[thread].twins;
  if (twins == 0) return;
  story.say(fmt::format("{} other {}{} as {} does", twins,
                        is_shader(story.execution) ? "invocation" : "thread", twins == 1 ? " does" : "s do",
                        story.thread(thread)));
}

void tell_held_thread(Story& story, ThreadId id) {
  const Execution::Thread& thread = story.execution.threads[id];
  if (thread.fate == Fate::Preempted && !thread.has_started) {
    story.show(story.steps.add({id, thread.end_event}, nullptr, "is never scheduled"));
    return story.say(fmt::format("{} is never scheduled", story.thread(id)));
  }
  const std::string words =
      thread.fate == Fate::Preempted ? "is never scheduled again"
      : thread.fate == Fate::Parked
          ? "is parked until the lanes that took the other side of a branch rejoin it"
          : fmt::format("is blocked at {}", story.execution.layout->threads[id].waits_at);
  const StepId step = story.steps.add({id, thread.end_event}, thread.place, words, true);
  story.point_at(step);
  if (thread.awaited.empty()) return story.say(story.clause(step));
  const ThreadId other = thread.awaited.front();
  story.say(fmt::format(
      "{}: {} {}", story.clause(step), story.thread(other),
      story.execution.threads[other].fate == Fate::Ended ? "has ended without arriving" : "never arrives"));
}

}  // namespace fenceline::checks::story
