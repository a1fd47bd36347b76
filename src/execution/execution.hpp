#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "execution/failure_kind.hpp"
#include "execution/layout.hpp"
#include "support/bit_matrix.hpp"
#include "vocabulary/labels.hpp"

namespace fenceline {

/// One run of a test: the events that happened, the write that each read saw, and how each thread stopped.
/// Every engine gives its answers in this form. An event is named by its index in `events`.
struct Execution {
  struct Event {
    enum class Kind : std::uint8_t { Read, Write, Fence, Barrier };

    Kind kind = Kind::Read;
    EventLabel label;
    /// An initial write has neither.
    std::optional<ThreadId> thread;
    const Origin* origin = nullptr;

    // The rest is about a read or a write.

    /// It covers `type.bytes()` bytes from `address` on.
    Value address = 0;
    IntType type;
    Value value = 0;
    /// The virtual address or Vulkan reference that it goes through.
    int reference = 0;
    /// Of a read: the write that it takes its value from.
    std::optional<std::size_t> source;
    /// Of the write of an RMW: its read.
    std::optional<std::size_t> partner;
    /// Of a read in a loop that can wait, or in `atomic::wait`: the first event of that try.
    std::optional<std::size_t> wait_begins;

    /// It is a plain read, and its value decides whether a waiting loop goes round again.
    bool is_plain_poll = false;
    /// It is the read of a weak compare-exchange that fails although the value matches.
    bool fails_spuriously = false;
    /// What it reads is only copied, so it may be of a cell that nothing has set.
    bool only_copies = false;
    /// It reads through a cache that writes do not reach.
    bool is_non_coherent = false;

    [[nodiscard]] bool is_read() const { return kind == Kind::Read; }
    [[nodiscard]] bool is_write() const { return kind == Kind::Write; }
    [[nodiscard]] bool is_access() const { return is_read() || is_write(); }
  };

  /// A pair of a dependency, of `syncbar` or of `syncwait`.
  struct Edge {
    Base base;
    std::size_t from = 0;
    std::size_t to = 0;

    friend bool operator==(const Edge&, const Edge&) = default;
  };

  /// Something that a thread does and that matters beyond its events, of which it may have none.
  struct Action {
    /// `Chance` is a wake-up for no reason, or a timeout, in a real program.
    enum class Kind : std::uint8_t { Fence, Barrier, Wait, Notify, LifeBegins, LifeEnds, Chance };

    Kind kind = Kind::Fence;
    ThreadId thread;
    const Origin* origin = nullptr;
    /// Its events. If it has none, both are the index of the next event.
    std::size_t first_event = 0;
    std::size_t end_event = 0;
    /// It is in the iterations that its thread repeats.
    bool repeats = false;
    /// What is notified, or the local variable whose life begins or ends.
    Value address = 0;
    /// Of a barrier that repeats: the actions that it meets.
    std::vector<std::size_t> meets;
    /// Of a notification: the reads in `atomic::wait` whose sleep it ends.
    std::vector<std::size_t> wakes;
  };

  /// Something that a thread does wrong.
  struct Failure {
    FailureKind kind = FailureKind::User;
    ThreadId thread;
    const Origin* origin = nullptr;
    /// What it does, where the kind does not say.
    std::string_view reason;
    /// The events that led to it.
    std::vector<std::size_t> causes;

    // The rest is about a real program.

    /// The index of the thread's next event.
    std::size_t next_event = 0;
    /// Something else that the failure is about: "allocates node", "frees node", "throws it".
    struct Related {
      std::string_view what;
      ThreadId thread;
      const Origin* origin = nullptr;
      std::size_t next_event = 0;
    };
    std::vector<Related> related;
  };

  /// A write in a thread's code, which the thread may or may not have made.
  struct PossibleWrite {
    const Origin* origin = nullptr;
    /// The addresses that it can have, sorted.
    std::vector<Value> addresses;
    /// Set if it always writes the same.
    std::optional<Value> value;
    /// It lies beyond the place where the thread has stopped.
    bool is_ahead = false;
  };

  struct Thread {
    Fate fate = Fate::Ended;
    std::size_t first_event = 0;
    /// The events from here to `end_event` are those of the iterations that it repeats.
    std::size_t first_repeated = 0;
    std::size_t end_event = 0;

    // The rest is about a thread that has not ended.

    /// The loop, barrier or wait at which it has stopped. Null at the start or the end of its code.
    const Origin* place = nullptr;
    /// It has done something that a scheduler can see.
    bool has_started = true;
    /// The iterations that it repeats only compute on registers.
    bool repeats_nothing = false;
    /// If it is blocked: the threads that the barrier lacks.
    std::vector<ThreadId> awaited;
    std::vector<PossibleWrite> possible_writes;
  };

  const TestLayout* layout = nullptr;
  /// Each execution of a real program has its own layout, origins and texts. This keeps them.
  std::shared_ptr<const void> storage;
  /// Thread by thread, in an order that program order respects; then the initial writes.
  std::vector<Event> events;
  /// The pairs of one thread's events that program order leaves out.
  std::vector<std::pair<std::size_t, std::size_t>> unsequenced;
  std::vector<Edge> edges;
  BitMatrix coherence;
  /// The order of the seq_cst fences that are in each other's scope, where the vocabulary has one.
  BitMatrix fence_order;

  std::vector<Thread> threads;
  /// Thread by thread, in program order.
  std::vector<Action> actions;
  std::vector<Failure> failures;
  /// For each of `layout->observed`, its value where the threads have stopped.
  std::vector<Value> observed;

  [[nodiscard]] bool has_fate(Fate fate) const {
    return std::ranges::find(threads, fate, &Thread::fate) != threads.end();
  }
  [[nodiscard]] bool all_end() const {
    return std::ranges::all_of(threads, [](const Thread& thread) { return thread.fate == Fate::Ended; });
  }
  /// Whether the event is in the iterations that its thread repeats.
  [[nodiscard]] bool repeats(std::size_t event) const {
    const std::optional<ThreadId> thread = events[event].thread;
    return thread && event >= threads[*thread].first_repeated;
  }
  [[nodiscard]] bool same_location(std::size_t first, std::size_t second) const {
    return events[first].is_access() && events[second].is_access() &&
           events[first].address == events[second].address;
  }
};

/// Of an access, in any vocabulary.
inline bool is_atomic(const Execution::Event& access) {
  return std::ranges::any_of(
      std::array{Tag::Atomic, Tag::Relaxed, Tag::Acquire, Tag::Release, Tag::AcqRel, Tag::SeqCst},
      [&](Tag tag) { return access.label.tags.has(tag); });
}

/// For each thread, the values that it has read, in order.
using ValuesRead = std::vector<std::vector<Value>>;
ValuesRead values_read(const Execution& execution);

}  // namespace fenceline
