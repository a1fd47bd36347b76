#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "lower/lowered_program.hpp"
#include "terms/term.hpp"

/// The parts of an event graph that say what the threads may do. Each has a guard: a Boolean term that is
/// true in just those executions that have it.
namespace fenceline::graph {

/// An event that may run. It does if its guard is true.
struct Event {
  EventLabel label;
  /// Initial writes have no thread.
  std::optional<ThreadId> thread;
  std::size_t instruction = 0;
  Term guard = always;

  // These four fields are set only for a read or a write.
  Term address;
  /// What is written, or the variable that is read into.
  Term value;
  int reference = 0;
  /// The addresses that it may have, sorted.
  std::vector<Value> cells;
  /// If this is the write of an RMW: the RMW's read, and whether the write stores the value that was read.
  std::optional<EventId> partner;
  Term writes_back = never;
  /// If this is the read of a weak compare-exchange: whether it fails although the value matches.
  Term spurious = never;

  [[nodiscard]] bool is_read() const { return label.tags.has(Tag::Read); }
  [[nodiscard]] bool is_write() const { return label.tags.has(Tag::Write); }
  [[nodiscard]] bool is_access() const { return is_read() || is_write(); }
  [[nodiscard]] bool may_access(Value cell) const { return std::ranges::binary_search(cells, cell); }
};

/// Whether two lists of cells have one in common.
inline bool overlap(const std::vector<Value>& first, const std::vector<Value>& second) {
  return std::ranges::find_first_of(first, second) != first.end();
}

/// The constant `written - old`, wrapped to `type`, if `written` has the form `old + c` or `old - c`.
std::optional<Value> increment(const Terms& terms, Term written, Term old, IntType type);

/// A leaf of the terms, whose value differs from execution to execution.
struct Variable {
  enum class Kind : std::uint8_t {
    /// What one of `events` reads; 0 if none runs.
    Read,
    /// A Boolean that the program leaves open; 0 unless `guard` is true.
    Choice,
    /// A placeholder for something that depends on other threads, such as whether a barrier opens. It is
    /// replaced once all the threads are unrolled, and the engines never give it a value.
    Pending,
    /// The value of a coherence-last write to `address`.
    Final,
    /// Any value of its type: what the language leaves undefined, or what a goal may choose.
    Free,
  };
  Kind kind = Kind::Read;
  Term term;
  Term guard = always;
  std::optional<ThreadId> thread;
  /// For a `Read`: the read events, of which at most one runs.
  /// For a `Free` Boolean: the event that it is about, if any.
  /// For a `Free` number: the reads whose values it can have, or none if it can have any value.
  std::vector<EventId> events;
  Value address = 0;
};

/// A run of an instruction that does more than compute on registers.
struct Step {
  ThreadId thread;
  std::size_t instruction = 0;
  Term guard;
  /// The range of its events. If it has none, both are the id of the next event.
  EventId first_event;
  EventId end_event;
  /// What its register receives. For a notification or a lifetime, the address.
  Term result = never;
  /// Whether a compare-exchange succeeds, a barrier opens, or an assertion holds.
  Term success = always;
};

/// A step that counts as a failed assertion, if `when` is true.
struct Failure {
  std::size_t step = 0;
  FailureKind kind = FailureKind::User;
  Term when;
  /// For an access that is out of bounds, the address that it used.
  Term address = never;
  /// What the step does wrong. Empty if the kind or the instruction says that.
  std::string reason;
};

/// A pair of a dependency, of `syncbar` or of `syncwait`, if both events run and `when` is true.
struct Edge {
  Base base;
  EventId from;
  EventId to;
  Term when;
};

}  // namespace fenceline::graph
