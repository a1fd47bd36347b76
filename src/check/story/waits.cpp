// Hangs and deadlock-prone reorderings of a real program, in words: who waits for what, and who withholds it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "check/findings/fence_after.hpp"
#include "check/story/causes.hpp"
#include "check/story/findings.hpp"
#include "check/story/gpu.hpp"
#include "questions/reordering.hpp"

namespace fenceline::checks::story {
namespace {

/// The steps that a thread repeats for ever.
std::vector<StepId> endless_steps(const Story& story, ThreadId thread) {
  const Execution::Thread& its = story.execution.threads[thread];
  std::vector<StepId> steps;
  for (std::size_t id = its.first_repeated; id < its.end_event; ++id) {
    const StepId step = story.steps.of_event(id);
    if (story.execution.events[id].is_access() && std::ranges::count(steps, step) == 0) steps.push_back(step);
  }
  return steps;
}

class HangTeller {
 public:
  explicit HangTeller(Story& story) : story_(story), steps_(story.steps), execution_(story.execution) {}

  void tell(ThreadId id) {
    const Execution::Thread& thread = execution_.threads[id];
    const std::vector<StepId> endless = endless_steps(story_, id);
    if (thread.fate == Fate::Blocked) return tell_join(id);
    if (endless.empty()) {
      const StepId loop = steps_.add({id, thread.end_event}, thread.place, "loops for ever", true);
      story_.point_at(loop);
      return story_.say(story_.clause(loop) + ", and reads nothing that another thread could change");
    }
    if (endless.size() > 1 || steps_[endless.front()].call == nullptr) return tell_loop(id, endless);
    const StepId wait = endless.front();
    story_.point_at(wait);
    const Call::Kind kind = steps_[wait].call->kind;
    story_.say(story_.clause(wait) + (kind <= Call::Kind::TryLock ? holders(wait)
                                      : kind == Call::Kind::Sleep ? wake_ups(wait)
                                                                  : supplies(wait)));
    if (kind == Call::Kind::Sleep) tell_outdated_reason(wait);
    if (kind == Call::Kind::Await) tell_of_ended_threads(wait);
  }

 private:
  void tell_join(ThreadId id) {
    const Execution::Thread& thread = execution_.threads[id];
    const std::string_view other =
        thread.awaited.empty() ? "a thread" : story_.thread(thread.awaited.front());
    const StepId join =
        steps_.add({id, thread.end_event}, thread.place, fmt::format("waits to join {}", other), true);
    story_.show(join);
    story_.say(story_.clause(join));
  }

  /// A loop of the user's own.
  void tell_loop(ThreadId id, const std::vector<StepId>& endless) {
    std::vector<std::string> awaited;
    std::optional<std::size_t> first_read;
    for (const StepId step : endless) {
      story_.blame(step);
      const std::size_t read = steps_[step].first_event;
      if (!steps_[step].is_access() || !execution_.events[read].is_read()) continue;
      if (!first_read) first_read = read;
      const std::string words = fmt::format("{} to change from {}", steps_.name(read), steps_.value(read));
      if (std::ranges::count(awaited, words) == 0) awaited.push_back(words);
    }
    const StepId step = first_read ? steps_.of_event(*first_read) : endless.front();
    const bool only_waits = first_read && execution_.threads[id].fate == Fate::Idle;
    const std::string words = only_waits ? fmt::format("waits for {}", fmt::join(awaited, ", or "))
                                         : "livelocks: it goes round a loop for ever, and gets nowhere";
    story_.point_at(step, words);
    story_.say(fmt::format("{} {} ({}){}", story_.thread(id), words, story_.place(step),
                           only_waits ? last_change(*first_read) : ""));
  }

  /// Who has left a location with the value that a read keeps seeing. For a spin lock that is its holder.
  std::string last_change(std::size_t read) {
    const std::vector<Execution::Event>& events = execution_.events;
    std::size_t write = events[read].source.value();
    while (events[write].partner && events[*events[write].partner].value == events[write].value)
      write = events[*events[write].partner].source.value();
    if (!events[write].thread) return ", but no thread writes it";
    const StepId step = steps_.of_event(write);
    story_.blame(step);
    if (events[write].thread == events[read].thread)
      return fmt::format(", which it has written itself ({})", story_.place(step));
    return fmt::format(", which {} has written ({}){}", story_.thread_of(step), story_.place(step),
                       has_ended(step) ? " before it ended" : "");
  }

  [[nodiscard]] bool has_ended(StepId step) const {
    return execution_.threads[steps_[step].thread].fate == Fate::Ended;
  }

  std::string holders(StepId wait) {
    std::vector<std::string> all;
    for (std::size_t id = 0; id < execution_.threads.size(); ++id) {
      for (const StepId lock : locks_held(story_, {ThreadId(id), execution_.threads[id].end_event})) {
        if (!execution_.same_location(*steps_[lock].subject, *steps_[wait].subject)) continue;
        story_.point_at(lock);
        story_.blame_edge("blocks", lock, wait);
        all.push_back(steps_[lock].thread == steps_[wait].thread
                          ? fmt::format("it has locked itself ({})", story_.place(lock))
                          : fmt::format("{} has locked ({}){}", story_.thread_of(lock), story_.place(lock),
                                        has_ended(lock) ? " and did not unlock before it ended" : ""));
      }
    }
    return all.empty() ? "" : fmt::format(", which {}", fmt::join(all, " and "));
  }

  /// The last call of a kind that touches what a wait does.
  [[nodiscard]] std::optional<StepId> last_call(Call::Kind kind, StepId wait) const {
    std::set<Value> addresses;
    for (std::size_t id = steps_[wait].first_event; id < steps_[wait].end_event; ++id) {
      if (execution_.events[id].is_access()) addresses.insert(execution_.events[id].address);
    }
    std::optional<StepId> last;
    for (StepId id = 0; id < steps_.size(); ++id) {
      if (!steps_[id].is(kind) || steps_[id].is_endless ||
          !addresses.contains(execution_.events[*steps_[id].subject].address))
        continue;
      if (!last || story_.time(id) > story_.time(*last)) last = id;
    }
    return last;
  }

  std::string wake_ups(StepId wait) {
    const std::optional<StepId> notify = last_call(Call::Kind::Notify, wait);
    if (!notify) return ", and no thread wakes it";
    story_.point_at(*notify);
    const std::string last =
        fmt::format(", and the last wake-up, by {} ({}), ", story_.thread_of(*notify), story_.place(*notify));
    if (story_.time(wait) < story_.time(*notify)) return last + "goes to " + woken_by(*notify);
    story_.blame_edge("too early", *notify, wait);
    return last + "comes before it sleeps";
  }

  std::string woken_by(StepId notify) {
    for (std::size_t id = 0; id < execution_.events.size() && execution_.events[id].thread; ++id) {
      const std::optional<std::size_t> source = execution_.events[id].source;
      const StepId step = steps_.of_event(id);
      if (!source || !execution_.events[*source].thread || steps_.of_event(*source) != notify ||
          !steps_[step].is(Call::Kind::Sleep) || steps_[step].is_endless)
        continue;
      // What it does next shows why it does not pass the wake-up on.
      story_.show(step);
      if (steps_[step].end_event < execution_.threads[steps_[step].thread].end_event)
        story_.blame(steps_.of_event(steps_[step].end_event));
      return std::string(story_.thread_of(step));
    }
    return "another thread";
  }

  std::string supplies(StepId wait) {
    const std::optional<StepId> taker = last_call(Call::Kind::Await, wait);
    if (const std::optional<StepId> giver = last_call(Call::Kind::Supply, wait)) story_.show(*giver);
    if (!taker || steps_[wait].call->words.find("permit") == std::string_view::npos ||
        !execution_.events[*steps_[*taker].subject].partner)
      return "";
    story_.blame_edge("blocks", *taker, wait);
    const bool is_own = steps_[*taker].thread == steps_[wait].thread;
    return fmt::format(", and {} has taken the last{} ({})", is_own ? "it" : story_.thread_of(*taker),
                       is_own ? " itself" : "", story_.place(*taker));
  }

  [[nodiscard]] bool has_supplied(ThreadId thread) const {
    for (StepId id = 0; id < steps_.size(); ++id) {
      if (steps_[id].thread == thread && steps_[id].is(Call::Kind::Supply)) return true;
    }
    return false;
  }

  void tell_of_ended_threads(StepId wait) {
    const bool wants_permit = steps_[wait].call->words.find("permit") != std::string_view::npos;
    std::vector<std::string_view> ended;
    for (std::size_t id = 0; id < execution_.threads.size(); ++id) {
      const bool has_run = id == 0 || execution_.layout->threads[id].started_at != nullptr;
      if (!has_run || execution_.threads[id].fate != Fate::Ended) continue;
      if (wants_permit && !has_supplied(ThreadId(id))) {
        story_.say(fmt::format("{} has ended without giving a permit", story_.thread(ThreadId(id))));
      } else {
        ended.push_back(story_.thread(ThreadId(id)));
      }
    }
    if (!ended.empty())
      story_.say(fmt::format("{} {} ended", fmt::join(ended, " and "), ended.size() == 1 ? "has" : "have"));
    if (steps_[wait].call->functions.starts_with("Receiver::"))
      story_.say("the channel stays open, since some Sender has not been dropped");
  }

  void tell_change_in_sleep(StepId wait, std::size_t look) {
    std::optional<std::size_t> last;
    for (auto write = story_.timeline.next_write(look); write; write = story_.timeline.next_write(*write))
      last = write;
    if (!last || execution_.events[*last].value == execution_.events[look].value) return;
    const StepId change = steps_.of_event(*last);
    story_.point_at(change);
    story_.say(fmt::format("the wake-up is lost: {}, but {} sleeps on", story_.clause(change),
                           story_.thread_of(wait)));
  }

  /// A sleeper has looked at something in order to decide to sleep. If that has changed since, the change was
  /// the reason to wake it.
  void tell_outdated_reason(StepId wait) {
    if (const std::optional<std::size_t> look = steps_.look_before_sleep(steps_[wait]))
      return tell_change_in_sleep(wait, *look);
    const std::size_t first = execution_.threads[steps_[wait].thread].first_event;
    for (std::size_t id = steps_[wait].first_event;
         id-- > first && steps_[steps_.of_event(id)].call == nullptr;) {
      const StepId look = steps_.of_event(id);
      const std::optional<std::size_t> write =
          steps_[look].kind == Witness::Kind::Read ? story_.timeline.next_write(id) : std::nullopt;
      if (!write || execution_.events[*write].thread == steps_[wait].thread ||
          execution_.events[*write].value == execution_.events[id].value)
        continue;
      const StepId change = steps_.of_event(*write);
      story_.blame_edge("fr", look, change);
      return story_.say(fmt::format("the wake-up is lost: {} and so decides to sleep, but {}",
                                    story_.clause(look), story_.clause(change)));
    }
  }

  Story& story_;
  Steps& steps_;
  const Execution& execution_;
};

/// Threads that have stopped alike are told once. The host is only held up by the others.
Finding hang_on_gpu(Story& story, HangTeller& teller) {
  const Execution& execution = story.execution;
  const bool only_host_waits = std::ranges::none_of(execution.threads.begin() + 1, execution.threads.end(),
                                                    is_stuck, &Execution::Thread::fate);
  for (const Fate fate : {Fate::Idle, Fate::Cycle, Fate::Blocked, Fate::Parked, Fate::Preempted}) {
    std::set<std::uint32_t> places;
    for (std::size_t index = 0; index < execution.threads.size(); ++index) {
      const ThreadId id(index);
      const Execution::Thread& thread = execution.threads[id];
      const bool is_held_up =
          fate == Fate::Blocked && execution.layout->threads[id].placement.device < 0 && !only_host_waits;
      if (thread.fate != fate || is_held_up ||
          !places.insert(thread.place != nullptr ? thread.place->span.begin : UINT32_MAX).second)
        continue;
      loops(fate) ? teller.tell(id) : tell_held_thread(story, id);
      tell_twins(story, id);
    }
  }
  if (!story.timeline.is_interleaving()) tell_reorderings(story);
  return story.finish();
}

/// Returns whether a library's call keeps the write in its place.
bool tell_denial(Story& story, const questions::Denial& denial) {
  const StepId write = story.steps.of_event(denial.write);
  const std::vector<StepId> endless = endless_steps(story, story.steps[write].thread);
  const std::string& written = story.steps.name(denial.write);
  story.point_at(write);
  if (endless.empty()) {
    story.say(fmt::format("in {}, {} is not ordered before a loop that never ends", story.thread_of(write),
                          story.noun(write)));
    return false;
  }
  const StepId wait = endless.front();
  const std::string& awaited = story.steps.name(*story.steps[wait].subject);
  story.point_at(wait, "waits for " + awaited);
  story.blame_edge("reordered", write, wait);
  story.say(fmt::format(
      fmt::runtime(denial.releases_lock ? "{} holds {} and waits for {}: {} is not ordered before {}"
                                        : "{} relies on its store to {} becoming visible while it waits for "
                                          "{}: {} is not ordered before {}"),
      story.thread_of(write), written, awaited, story.noun(write), story.noun(wait)));
  return story.steps[write].call != nullptr || story.steps[wait].call != nullptr;
}

}  // namespace

Finding hang_finding(cat::Evaluator& witness) {
  Story story(witness, name_of(QuestionKind::Hang));
  HangTeller teller(story);
  if (is_on_gpu(story.execution)) return hang_on_gpu(story, teller);
  // A thread that joins is only held up by the others, so it comes last.
  for (const bool joins : {false, true}) {
    for (std::size_t id = 0; id < story.execution.threads.size(); ++id) {
      const Fate fate = story.execution.threads[id].fate;
      if (is_stuck(fate) && (fate == Fate::Blocked) == joins) teller.tell(ThreadId(id));
    }
  }
  tell_chances(story);
  tell_reorderings(story);
  return story.finish();
}

Finding reordering_finding(cat::Evaluator& witness) {
  Story story(witness, name_of(QuestionKind::DeadlockProne));
  const std::vector<questions::Denial> denials = questions::denials_in(witness);
  bool is_in_library = false;
  std::set<std::size_t> told;
  for (const questions::Denial& denial : denials) {
    if (told.insert(denial.write).second) is_in_library = tell_denial(story, denial) || is_in_library;
  }
  const bool is_handshake = std::ranges::none_of(denials, &questions::Denial::releases_lock);
  if (!is_in_library && !is_handshake)
    story.say(
        "so a compiler may move those writes below the waiting loops, and then the threads wait for each "
        "other for ever");
  if (is_in_library) {
    story.say(
        "the reordering is safe in practice: a compiler cannot see through the library's calls, so it moves "
        "neither past the other, and hardware delays a store only briefly");
  }
  for (const std::size_t write : told) {
    const std::vector<Frame> fence = own_frames(fence_after(story.execution, write));
    if (is_in_library || fence.empty()) continue;
    story.say(
        fmt::format("in {} it is safe in practice: no compiler moves the store past the fence ({}), and "
                    "hardware delays it only briefly",
                    story.thread_of(story.steps.of_event(write)), short_place(fence.front())));
  }
  Finding finding = story.finish();
  finding.is_handshake = is_handshake;
  finding.is_in_library = is_in_library;
  return finding;
}

}  // namespace fenceline::checks::story
