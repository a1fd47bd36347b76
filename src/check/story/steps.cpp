#include "check/story/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/story/stacks.hpp"

namespace fenceline::checks::story {
namespace {

using Role = Object::Role;

std::string update_mode(const std::string& of_read, const std::string& of_write) {
  if (of_read.starts_with("acquire") && of_write.starts_with("release"))
    return "acq_rel" + of_read.substr(std::string_view("acquire").size());
  return of_read.starts_with("relaxed") || (of_read.starts_with("atom") && of_write.size() > of_read.size())
             ? of_write
             : of_read;
}

std::string chance_words(const Origin* origin) {
  const Call* const call = calls_of(origin).told;
  if (call != nullptr && call->kind == Call::Kind::Sleep) return "wakes for no reason";
  const std::span<const Frame> library = library_frames(origin);
  return fmt::format("sees {} fail for no reason",
                     library.empty() ? "a call" : without_template_arguments(library.back().function));
}

/// Whether an access is one that the user has typed, or made through an atomic type.
bool is_typed(const Origin* origin) {
  const std::span<const Frame> library = library_frames(origin);
  if (library.empty()) return true;
  const std::string callee = without_template_arguments(library.back().function);
  return callee.find("atomic") != std::string::npos || callee.starts_with("__threadfence");
}

/// The code that nvcc writes for a launch initialises a static variable, which is none of the user's.
bool is_in_launch_stub(const Origin* origin) {
  return std::ranges::any_of(library_frames(origin), [](const Frame& frame) {
    return frame.function.find("__device_stub_") != std::string::npos;
  });
}

/// Rust's library parks and unparks threads for its own ends. Unset for any other step.
std::optional<std::string_view> parking_words(const Step& step) {
  const std::string callee = without_template_arguments(library_frames(step.origin).back().function);
  if (!step.call->functions.ends_with("park") || callee.find("park") != std::string::npos)
    return std::nullopt;
  if (step.is(Call::Kind::Supply)) return "wakes a thread";
  return callee.ends_with("::scope") ? "waits for the threads of its scope" : "waits in the standard library";
}

}  // namespace

Steps::Steps(const Execution& execution) : execution_(execution), of_event_(execution.events.size()) {
  for (const Execution::Event& event : execution.events) {
    if (!calls_.contains(event.origin)) calls_[event.origin] = calls_of(event.origin);
  }
  for (const Execution::Action& action : execution.actions) {
    if (action.kind != Execution::Action::Kind::Chance || action.repeats) continue;
    // A wait on a condition variable makes its choice before it gives up the mutex.
    std::size_t next = action.first_event;
    while (next < execution.threads[action.thread].end_event &&
           calls(next).told == calls_of(action.origin).told && calls(next).on_lock != nullptr &&
           calls(next).on_lock != calls(next).told)
      ++next;
    chances_.push_back(add({action.thread, next}, action.origin, chance_words(action.origin)));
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
    const bool fails_by_chance = step.call == nullptr && !step.is_internal && event.fails_spuriously;
    if ((fails_by_chance || times_out(step)) && !step.is_endless) chances_.push_back(steps_.size());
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
  std::optional<std::size_t> written;
  for (; end < limit && calls(end).told == calls(first).told; ++end) {
    if (own_frames(events[end].origin) != caller || std::ranges::any_of(chances_, follows_chance)) break;
    if (events[end - 1].is_write() && object(end - 1).role == Role::Data) written = end - 1;
    // A loop may take several locks, one after the other.
    const bool starts_anew = events[end].is_write() || (end + 1 < limit && events[end + 1].partner == end) ||
                             execution_.repeats(end);
    const bool is_about_one = calls(first).told->kind <= Call::Kind::Unlock;
    if (is_about_one && written && starts_anew && events[end].is_access() && object(end).role == Role::Data &&
        name(end) != name(*written))
      break;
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
    const bool is_data = object(id).role == Role::Data;
    if (step.is(Call::Kind::Sleep) || step.is(Call::Kind::Notify)) return event.is_write() ? 3 : 2;
    return 2 + (is_data ? 2 : 0) + (event.is_write() && !step.is_endless ? 1 : 0);
  };
  const bool wants_last = step.call->kind < Call::Kind::Unlock || step.call->kind == Call::Kind::Await;
  std::size_t best = step.first_event;
  for (std::size_t id = best + 1; id < step.end_event; ++id) {
    if (rank(id) > rank(best) || (wants_last && rank(id) == rank(best))) best = id;
  }
  return best;
}

std::optional<std::size_t> Steps::look_before_sleep(const Step& step) const {
  for (std::size_t id = *step.subject + 1; step.call->compares && id < step.end_event; ++id) {
    const Execution::Event& event = execution_.events[id];
    if (event.is_read() && !event.label.tags.has(Tag::NonAtomic) && object(id).role == Role::Data &&
        calls(id).on_lock == nullptr)
      return id;
  }
  return std::nullopt;
}

bool Steps::only_unlocks(const Step& step) const {
  return step.is(Call::Kind::Sleep) && calls(*step.subject).on_lock != nullptr;
}

bool Steps::times_out(const Step& step) const {
  const auto is_its_chance = [&](const Execution::Action& action) {
    return action.kind == Execution::Action::Kind::Chance && action.thread == step.thread &&
           step.first_event <= action.first_event && action.first_event < step.end_event;
  };
  // A wait that does not enlist ends for no reason, or at its deadline.
  if (only_unlocks(step)) return std::ranges::none_of(execution_.actions, is_its_chance);
  const Execution::Event* const events = execution_.events.data();
  return std::any_of(events + step.first_event, events + step.end_event, [&](const Execution::Event& event) {
    return event.partner && events[*event.partner].value != event.value &&
           std::ranges::count(library_frames(event.origin), "fenceline_withdraw", &Frame::function) > 0;
  });
}

void Steps::describe_call(Step& step) const {
  step.subject = subject_of_call(step);
  const Execution::Event& subject = execution_.events[*step.subject];
  std::string words(step.is_endless ? step.call->endless_words : step.call->words);
  if (step.call->kind <= Call::Kind::TryLock && !step.is_endless && !subject.is_write())
    words = "finds {} locked";
  if (only_unlocks(step)) words = "unlocks {} in order to wait";
  if (const std::optional<std::string_view> wait = parking_words(step)) {
    words = *wait;
    step.is_internal = true;
  }
  if (times_out(step)) words += ", and times out";
  std::string what = subject.is_access() ? name(*step.subject) : "it";
  if (what.starts_with("byte ") && calls(*step.subject).on_lock != nullptr) what.insert(0, "the lock at ");
  step.action = fmt::format(fmt::runtime(words), what);
  if (is_in_launch_stub(step.origin)) step.is_internal = true;
  // Such as the lock on Rust's environment.
  if (subject.is_access() && name(*step.subject).find("std::") != std::string::npos) step.is_internal = true;
  if (const std::optional<std::size_t> look = look_before_sleep(step))
    step.action += ", which is " + value(*look);
}

void Steps::describe_access(Step& step) const {
  const std::size_t last = step.end_event - 1;
  const Execution::Event& event = execution_.events[last];
  const auto mode = [&](std::size_t id) {
    return mode_text(execution_.events[id].label, execution_.layout->vocabulary);
  };
  step.subject = last;
  if (event.kind == Execution::Event::Kind::Barrier) {
    const auto deed = execution_.layout->deeds.find(last);
    step.action = deed != execution_.layout->deeds.end() ? deed->second : "";
    step.is_internal = step.action.empty();
    return;
  }
  if (!event.is_access()) {
    step.kind = Witness::Kind::Fence;
    step.mode = mode(last);
    step.action = "runs a fence";
    const bool is_of_an_access =
        is_of_cpu(execution_.layout->vocabulary) && event.label.written == Order::Plain;
    step.is_internal = step.is_internal || is_of_an_access || !is_typed(event.origin);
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
  step.is_internal = step.is_internal || !is_typed(event.origin);
  if (last != step.first_event) {
    step.kind = Witness::Kind::Update;
    step.mode = update_mode(mode(step.first_event), mode(last));
    step.action = fmt::format("updates {} from {} to {}", name(last), value(step.first_event), value(last));
    return;
  }
  step.kind = event.is_write() ? Witness::Kind::Write : Witness::Kind::Read;
  step.mode = mode(last);
  step.action = fmt::format("{} {} = {}", event.is_write() ? "writes" : "reads", name(last), value(last));
  if (event.fails_spuriously)
    step.action = fmt::format("fails a weak compare-exchange of {} for no reason", name(last));
}

}  // namespace fenceline::checks::story
