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

  // Of an access.
  Term address;
  /// What is written, or the variable that is read into.
  Term value;
  int reference = 0;
  /// The addresses that it may have, sorted.
  std::vector<Value> cells;
  /// Of the write of an RMW: its read, and whether it writes what that read.
  std::optional<EventId> partner;
  Term writes_back = never;
  /// Of the read of a weak compare-exchange: it fails although the value matches.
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

/// By how much `written` is more than `old`, as values of `type`, if its shape shows that to be a constant.
std::optional<Value> increment(const Terms& terms, Term written, Term old, IntType type);

/// An unknown of the terms.
struct Variable {
  enum class Kind : std::uint8_t {
    /// What one of `events` reads; 0 if none runs.
    Read,
    /// A Boolean that the program leaves open; 0 unless `guard` is true.
    Choice,
    /// Stands for something that depends on other threads, until they are all unrolled.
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
  /// Of a `Read`: the reads, of which at most one runs.
  /// Of a `Free` Boolean: the event that it is about, if any.
  /// Of a `Free` number: the reads whose values it can have. Empty if it can have any value.
  std::vector<EventId> events;
  Value address = 0;
};

/// A run of an instruction that does more than compute on registers.
struct Step {
  ThreadId thread;
  std::size_t instruction = 0;
  Term guard;
  /// Its events. If it has none, both are the id of the next event.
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
  /// Of an access to no cell.
  Term address = never;
  /// What it does wrong, unless the kind or the instruction says.
  std::string reason;
};

/// A pair of `addr`, `data`, `ctrl` or `syncbar`, if both events run and `when` is true.
struct Edge {
  Base base;
  EventId from;
  EventId to;
  Term when;
};

}  // namespace fenceline::graph
