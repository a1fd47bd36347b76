#pragma once

#include <fenceline/frame.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fenceline {

/// One execution, in the user's terms.
struct Witness {
  /// Only a real program has the last two. `Update` is a read-modify-write as one event. `Step` is anything
  /// else that a thread does, such as to lock a mutex or to free memory.
  enum class Kind { Read, Write, Fence, Barrier, Update, Step };

  struct Thread {
    /// "P0", or "block 1, thread 0".
    std::string name;
    /// "block 1" or "workgroup 1". Empty if the test does not group its threads.
    std::string group;
    /// Empty if the thread ended. Otherwise how it stopped: "waits", "blocked", "not scheduled", ...
    std::string fate;
    /// In a real program: the function that it was started in, if that is known.
    std::string function;
  };

  struct Event {
    Kind kind = Kind::Read;
    /// An index into `threads`. Initial writes have none.
    std::optional<std::size_t> thread;
    /// Of a read or write: "x" or "nodes[1].next", and "42" or "&nodes[0]".
    std::string location;
    std::string value;
    /// The order and scope that the model sees: "acquire", "relaxed.gpu". Empty for a plain access.
    std::string mode;
    /// Where it is in the test, and what is typed there. Initial writes have line 0.
    int line = 0;
    int column = 0;
    std::string text;
    /// The lines of the calls that led here, innermost first.
    std::vector<int> called_from;
    /// The finding is about this event.
    bool culprit = false;
    /// It is part of an iteration that repeats for ever.
    bool repeats = false;
    /// In a real program: the file that `line` is in; and the calls that led here, innermost first, with
    /// those inside the standard library left out.
    std::string file;
    std::vector<Frame> stack;
    /// In a real program: what the thread does, in words. "reads head = &node", "locks queue.mutex".
    std::string action;
  };

  struct Edge {
    /// "po", "rf", "co", "fr", "rmw", "sw" (the model's synchronisation), "barrier", "fence-order",
    /// "race" (which has no direction) or "reordered"; in a forbidden cycle, any name of the model. A real
    /// program also has "unordered", "blocks" (from a lock to its waiter) and "too early" (from a wake-up).
    std::string relation;
    /// Indices into `events`.
    std::size_t from = 0;
    std::size_t to = 0;
    /// The finding, or the forbidden cycle, is about this edge.
    bool culprit = false;
  };

  std::vector<Thread> threads;
  /// Initial writes, then each thread's events in program order. Those of a real program are
  /// interleaved, as nearly in the order of time as the execution allows.
  std::vector<Event> events;
  /// An edge that follows from others by transitivity is left out.
  std::vector<Edge> edges;
  /// The final value of each observed variable, if every thread ended.
  std::vector<std::pair<std::string, std::string>> state;
  /// The lanes in a subgroup. Set only if the test was checked with several sizes that can differ.
  std::optional<int> subgroup_size;
  /// Of a real program, only the events that matter are shown. This counts the others.
  std::size_t events_left_out = 0;
};

}  // namespace fenceline
