// A hang in words: who waits at which line for what, and who could have supplied it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/findings/findings.hpp"
#include "check/findings/narrator.hpp"

namespace fenceline::checks {
namespace {

class HangStory {
 public:
  explicit HangStory(const Narrator& narrator)
      : narrator_(narrator), execution_(narrator.execution), events_(execution_.events) {}

  /// The events that the fates told so far are about.
  std::vector<std::size_t> culprits;

  /// What a thread does for ever. Empty if it has ended.
  std::string fate(ThreadId id) {
    const Thread& thread = execution_.threads[id];
    switch (thread.fate) {
      case Fate::Idle:
        return waiting(thread);
      case Fate::Cycle:
        std::ranges::copy(repeated_accesses(thread), std::back_inserter(culprits));
        return fmt::format("repeats the loop on {} for ever, {}", place(thread),
                           undoes_its_work(thread) ? "undoing its own work (a livelock)"
                                                   : "writing the same again each time");
      case Fate::Blocked:
        return blocked(id);
      case Fate::Asleep:
        return asleep(thread);
      case Fate::Unstarted:
        return "never starts, since a thread that system-synchronizes with it does not end";
      case Fate::Preempted:
        return thread.first_event != thread.end_event ? "is never scheduled again" : "is never scheduled";
      case Fate::Parked:
        return fmt::format("is parked{} until the lanes that took the other side of a branch rejoin it",
                           thread.place != nullptr ? " at " + place(thread) : "");
      default:
        return "";
    }
  }

 private:
  using Thread = Execution::Thread;

  [[nodiscard]] std::string place(const Thread& thread) const { return narrator_.place(*thread.place); }

  [[nodiscard]] std::vector<std::size_t> repeated_accesses(const Thread& thread) const {
    std::vector<std::size_t> accesses;
    for (std::size_t id = thread.first_repeated; id < thread.end_event; ++id) {
      if (events_[id].is_access()) accesses.push_back(id);
    }
    return accesses;
  }

  [[nodiscard]] bool undoes_its_work(const Thread& thread) const {
    std::map<Value, Value> written;
    return std::ranges::any_of(repeated_accesses(thread), [&](std::size_t id) {
      const Execution::Event& event = events_[id];
      return event.is_write() && written.try_emplace(event.address, event.value).first->second != event.value;
    });
  }

  /// A write that another thread makes again and again, and that would end the wait if it were seen.
  [[nodiscard]] std::optional<std::size_t> missed_write(const std::vector<std::size_t>& reads) const {
    for (const Thread& thread : execution_.threads) {
      if (thread.fate != Fate::Cycle) continue;
      for (const std::size_t id : repeated_accesses(thread)) {
        const auto would_end = [&](std::size_t read) {
          return execution_.same_location(read, id) && events_[read].value != events_[id].value;
        };
        if (events_[id].is_write() && std::ranges::any_of(reads, would_end)) return id;
      }
    }
    return std::nullopt;
  }

  /// The kernel's `synchronize_rcu` or `synchronize_srcu`, and a thread whose section holds it up.
  std::string in_grace_period(std::size_t wait) {
    const bool has_domain = events_[wait].label.tags.has(Tag::SyncSrcu);
    std::vector<std::size_t> open;
    std::size_t ended_elsewhere = 0;
    for (std::size_t id = 0; id < events_.size(); ++id) {
      const Tags tags = events_[id].label.tags;
      if (has_domain && events_[id].address != events_[wait].address) continue;
      if (tags.has(has_domain ? Tag::SrcuLock : Tag::RcuLock)) open.push_back(id);
      if (!tags.has(has_domain ? Tag::SrcuUnlock : Tag::RcuUnlock)) continue;
      const bool is_own = !open.empty() && events_[open.back()].thread == events_[id].thread;
      if (is_own) open.pop_back();
      ended_elsewhere += is_own ? 0 : 1;
    }
    const std::size_t lock = open.at(ended_elsewhere);
    culprits.insert(culprits.end(), {wait, lock});
    return fmt::format(
        "waits on {} for a grace period, which cannot end while {} in the read-side section from {}",
        narrator_.place(narrator_.origin(wait)),
        events_[lock].thread == events_[wait].thread ? "it is itself"
                                                     : fmt::format("{} is", narrator_.thread_of(lock)),
        narrator_.place(narrator_.origin(lock)));
  }

  std::string at_spinlock(std::size_t read) {
    const std::size_t taken = events_[read].source.value();
    culprits.insert(culprits.end(), {read, taken});
    return fmt::format("waits on {} for {}, which {} took on {}", narrator_.place(narrator_.origin(read)),
                       narrator_.object(read),
                       events_[taken].thread == events_[read].thread ? "it" : narrator_.thread_of(taken),
                       narrator_.place(narrator_.origin(taken)));
  }

  std::string waiting(const Thread& thread) {
    if (const std::size_t only = thread.first_repeated; only + 1 == thread.end_event) {
      const Tags tags = events_[only].label.tags;
      if (tags.has(Tag::Fence) && tags.has(Tag::Failed)) return in_grace_period(only);
      if (tags.has(Tag::LockFail) && events_[events_[only].source.value()].label.tags.has(Tag::LockWrite) &&
          !missed_write({only}))
        return at_spinlock(only);
    }
    std::vector<std::size_t> reads = repeated_accesses(thread);
    std::erase_if(reads, [&](std::size_t id) { return !events_[id].is_read(); });
    if (reads.empty()) {
      const bool is_undefined = narrator_.layout.forbids_empty_loops && thread.repeats_nothing;
      return fmt::format("spins for ever in the loop on {}, which reads no shared memory{}", place(thread),
                         is_undefined ? "; C++20 makes such a loop undefined ([intro.progress])" : "");
    }
    culprits.insert(culprits.end(), reads.begin(), reads.end());
    std::set<std::string> awaited;
    for (const std::size_t read : reads)
      awaited.insert(fmt::format("{} to change from {}", narrator_.object(read), narrator_.value(read)));
    return fmt::format("waits on {} for {}{}", narrator_.place(narrator_.origin(reads[0])),
                       fmt::join(awaited, ", or "), supplier(reads));
  }

  /// Says who could give one of these reads another value, and why that does not help.
  [[nodiscard]] std::string supplier(const std::vector<std::size_t>& reads) const {
    if (const auto write = missed_write(reads)) {
      return fmt::format(
          "; it starves: {} does change it on {}, but each time changes it back before it is seen",
          narrator_.thread_of(*write), narrator_.place(narrator_.origin(*write)));
    }
    for (std::size_t other = 0; other < execution_.threads.size(); ++other) {
      if (events_[reads[0]].thread == ThreadId(other)) continue;
      for (const Execution::PossibleWrite& write : execution_.threads[other].possible_writes) {
        const auto supplies = [&](std::size_t read) {
          return std::ranges::binary_search(write.addresses, events_[read].address) &&
                 write.value != events_[read].value;
        };
        if (write.is_ahead && std::ranges::any_of(reads, supplies))
          return fmt::format("; {} could write it on {}, but never gets there",
                             narrator_.thread(ThreadId(other)), narrator_.place(*write.origin));
      }
    }
    return "; no other thread has a write to it left";
  }

  std::string blocked(ThreadId id) {
    const Thread& thread = execution_.threads[id];
    const Execution::Action& barrier = *std::ranges::find(
        execution_.actions.rbegin(), execution_.actions.rend(), id, &Execution::Action::thread);
    if (barrier.first_event != barrier.end_event) culprits.push_back(barrier.first_event);
    std::vector<std::string_view> missing;
    for (const ThreadId other : thread.awaited) missing.push_back(narrator_.thread(other));
    const std::string where =
        fmt::format("is blocked at {} on {}", narrator_.text(barrier.origin->span), place(thread));
    if (missing.empty()) return where + ": too few threads arrive";
    return fmt::format("{}: {} never arrive{}", where, fmt::join(missing, " and "),
                       missing.size() == 1 ? "s" : "");
  }

  std::string asleep(const Thread& thread) {
    const std::size_t read = thread.end_event - 1;
    culprits.push_back(read);
    const bool changes = execution_.coherence.count(events_[read].source.value()) > 0;
    return fmt::format(
        "sleeps on {} until {} changes from {}{}", place(thread), narrator_.object(read),
        narrator_.value(read),
        changes ? "; it does change, but no notification reaches the sleeper" : supplier({read}));
  }

  const Narrator& narrator_;
  const Execution& execution_;
  const std::vector<Execution::Event>& events_;
};

}  // namespace

Finding hang_finding(cat::Evaluator& witness) {
  const Narrator narrator(witness);
  HangStory story(narrator);
  // Threads that share a fate share a line, and those that are stuck come before those that they hold up.
  std::vector<std::pair<std::string, std::vector<std::string_view>>> fates;
  for (const bool stuck : {true, false}) {
    for (std::size_t id = 0; id < narrator.execution.threads.size(); ++id) {
      const Fate how = narrator.execution.threads[id].fate;
      if (how == Fate::Ended || is_stuck(how) != stuck) continue;
      const std::string fate = story.fate(ThreadId(id));
      const auto known = std::ranges::find(fates, fate, &decltype(fates)::value_type::first);
      (known == fates.end() ? fates.emplace_back(fate, std::vector<std::string_view>()) : *known)
          .second.push_back(narrator.thread(ThreadId(id)));
    }
  }
  Finding finding{name_of(QuestionKind::Hang), {}, narrator.witness(story.culprits)};
  for (const auto& [fate, threads] : fates) {
    const std::string others = threads.size() == 2 ? fmt::format(" (as does {})", threads[1])
                                                   : fmt::format(" (as do {} others)", threads.size() - 1);
    finding.lines.push_back(fmt::format("{} {}{}", threads[0], fate, threads.size() > 1 ? others : ""));
  }
  return finding;
}

}  // namespace fenceline::checks
