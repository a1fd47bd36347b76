#include "check/story/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/story/stacks.hpp"

namespace fenceline::checks::story {
namespace {

using Role = Object::Role;

std::string update_mode(const std::string& of_read, const std::string& of_write) {
  if (of_read == "acquire" && of_write == "release") return "acq_rel";
  return of_read == "relaxed" ? of_write : of_read;
}

std::string chance_words(const Origin* origin) {
  const auto has_limit = [](const Frame& frame) {
    return std::ranges::any_of(
        std::array{"timed", "clock", "timeout", "_until", "_for"}, [&](const char* word) {
          return without_template_arguments(frame.function).find(word) != std::string::npos;
        });
  };
  const Call* const call = calls_of(origin).told;
  const bool is_timed = std::ranges::any_of(library_frames(origin), has_limit);
  if (call != nullptr && call->kind == Call::Kind::Sleep)
    return is_timed ? "times out, or wakes for no reason" : "wakes for no reason";
  return is_timed ? "times out" : "gives up for no reason";
}

}  // namespace

Steps::Steps(const Execution& execution) : execution_(execution), of_event_(execution.events.size()) {
  for (const Execution::Event& event : execution.events) {
    if (!calls_.contains(event.origin)) calls_[event.origin] = calls_of(event.origin);
  }
  for (const Execution::Action& action : execution.actions) {
    if (action.kind == Execution::Action::Kind::Chance && !action.repeats)
      chances_.push_back(
          add({action.thread, action.first_event}, action.origin, chance_words(action.origin)));
  }
  for (std::size_t id = 0; id < execution.events.size() && execution.events[id].thread;) {
    const Execution::Event& event = execution.events[id];
    Step step{.thread = *event.thread,
              .origin = event.origin,
              .first_event = id,
              .end_event = end_of_step(id),
              .call = calls(id).told};
    step.is_endless = execution.repeats(step.end_event - 1);
    step.is_internal = own_frames(event.origin).empty();
    if (step.call != nullptr) {
      describe_call(step);
    } else {
      describe_access(step);
    }
    for (; id < step.end_event; ++id) of_event_[id] = steps_.size();
    steps_.push_back(std::move(step));
  }
}

StepId Steps::add(Moment moment, const Origin* origin, std::string action, bool is_endless) {
  steps_.push_back({.thread = moment.thread,
                    .origin = origin,
                    .first_event = moment.next_event,
                    .end_event = moment.next_event,
                    .action = std::move(action),
                    .is_endless = is_endless});
  return steps_.size() - 1;
}

const Object& Steps::object(std::size_t event) const {
  return execution_.layout->objects[object_of(execution_.events[event].address)];
}

std::string Steps::value(std::size_t event) const {
  const Execution::Event& access = execution_.events[event];
  const TestLayout& layout = *execution_.layout;
  const auto text = layout.value_texts.find({access.address, access.value});
  return text != layout.value_texts.end() ? text->second
                                          : layout.value_text(access.value, object(event).cells.front().type);
}

std::size_t Steps::end_of_step(std::size_t first) const {
  const std::vector<Execution::Event>& events = execution_.events;
  const ThreadId thread = *events[first].thread;
  const std::size_t limit = execution_.threads[thread].end_event;
  std::size_t end = first + 1;
  if (calls(first).told == nullptr) return end < limit && events[end].partner == first ? end + 1 : end;

  const std::vector<Frame> caller = own_frames(events[first].origin);
  const auto follows_chance = [&](StepId chance) {
    return steps_[chance].thread == thread && steps_[chance].first_event == end;
  };
  while (end < limit && calls(end).told == calls(first).told && own_frames(events[end].origin) == caller &&
         std::ranges::none_of(chances_, follows_chance)) {
    // A loop may take several locks, one after the other.
    const bool has_written = events[end - 1].is_write() && events[end].is_access();
    if (calls(first).told->kind <= Call::Kind::Unlock && has_written && object(end).role == Role::Data &&
        name(end) != name(end - 1))
      break;
    ++end;
  }
  return end;
}

/// A lock is taken by its last write. Any other call is seen by its first.
std::size_t Steps::subject_of_call(const Step& step) const {
  const bool is_about_lock = step.call->kind <= Call::Kind::Unlock;
  const auto rank = [&](std::size_t id) {
    const Execution::Event& event = execution_.events[id];
    if (!event.is_access()) return 0;
    if (!is_about_lock && calls(id).on_lock != nullptr) return 1;
    if (is_about_lock && object(id).role != Role::Data) return 1;
    const bool is_asleep = step.call->kind == Call::Kind::Sleep;
    if (step.is_endless && !is_asleep && object(id).role == Role::Data) return 4;
    return event.is_write() ? 3 : 2;
  };
  const bool wants_last = step.call->kind < Call::Kind::Unlock || step.call->kind == Call::Kind::Await;
  std::size_t best = step.first_event;
  for (std::size_t id = best + 1; id < step.end_event; ++id) {
    if (rank(id) > rank(best) || (wants_last && rank(id) == rank(best))) best = id;
  }
  return best;
}

void Steps::describe_call(Step& step) const {
  step.subject = subject_of_call(step);
  const Execution::Event& subject = execution_.events[*step.subject];
  std::string_view words = step.call->words;
  if (step.call->kind <= Call::Kind::TryLock && step.is_endless) {
    words = "waits to lock {}";
  } else if (step.call->kind <= Call::Kind::TryLock && !subject.is_write()) {
    words = "finds {} locked";
  }
  step.action = fmt::format(fmt::runtime(words), subject.is_access() ? name(*step.subject) : "it");
}

void Steps::describe_access(Step& step) const {
  const std::size_t last = step.end_event - 1;
  const Execution::Event& event = execution_.events[last];
  const auto mode = [&](std::size_t id) {
    return mode_text(execution_.events[id].label, execution_.layout->vocabulary);
  };
  step.subject = last;
  if (!event.is_access()) {
    step.kind = Witness::Kind::Fence;
    step.mode = mode(last);
    step.action = "has a fence";
    return;
  }
  const Role role = object(last).role;
  if (role == Role::ThreadStart || role == Role::ThreadEnd) {
    const bool is_about_another = event.is_write() == (role == Role::ThreadStart);
    const std::string_view verb = role == Role::ThreadStart ? "starts" : is_about_another ? "joins" : "ends";
    step.action = is_about_another ? fmt::format("{} {}", verb, name(last)) : std::string(verb);
    step.is_internal = !is_about_another;
    return;
  }
  step.is_internal = step.is_internal || role == Role::Sleepers;
  if (last != step.first_event) {
    step.kind = Witness::Kind::Update;
    step.mode = update_mode(mode(step.first_event), mode(last));
    step.action = fmt::format("updates {} from {} to {}", name(last), value(step.first_event), value(last));
    return;
  }
  step.kind = event.is_write() ? Witness::Kind::Write : Witness::Kind::Read;
  step.mode = mode(last);
  step.action = fmt::format("{} {} = {}", event.is_write() ? "writes" : "reads", name(last), value(last));
}

}  // namespace fenceline::checks::story
