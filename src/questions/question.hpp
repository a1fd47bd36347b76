#pragma once

#include <fenceline/options.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "cat/evaluator.hpp"
#include "program/program.hpp"
#include "vocabulary/questions.hpp"

/// What an engine can be asked. Each question is "is there an execution that ...?", and is defined once, as a
/// predicate on an `Execution`.
namespace fenceline::questions {

/// An operation that takes part in a fault. An initial write takes part as none.
struct FaultSite {
  ThreadId thread;
  const Origin* origin = nullptr;
  bool writes = false;
};
/// Says whether a fault at these sites counts. If it is empty, every fault does.
using FaultFilter = std::function<bool(std::span<const FaultSite>)>;

/// What the hardware promises about progress.
struct Promises {
  Scheduler workgroups = Scheduler::Fair;
  Scheduler subgroups = Scheduler::Fair;
  bool lockstep = false;

  friend bool operator==(const Promises&, const Promises&) = default;
};

/// Every thread ends.
struct Ends {
  /// Where set, whether the proposition of the test's condition is true, and whether there is a data race.
  std::optional<bool> proposition;
  std::optional<bool> races;
  /// Whether the test's filter must pass.
  bool is_filtered = true;

  /// Whether a list of all the final states is enough to answer it.
  [[nodiscard]] bool follows_from_states() const { return !races && is_filtered; }
};

/// One of the model's flags of this name is raised.
struct RaisesFlag {
  std::string name;
  FaultFilter counts;
};

/// An assertion fails, or a thread does something undefined.
struct FailsAssertion {
  FaultFilter counts;
  /// It asks for a memory error of a real program, which otherwise does not count.
  bool is_memory_error = false;
};

/// It never ends, although the hardware keeps its promises and every store becomes visible.
struct Hangs {
  Promises promises;
};

/// Threads would wait for each other for ever if some of their writes sank below their waiting loops.
struct Reorders {
  /// One of those writes must release a lock.
  bool needs_lock = false;
};

/// A thread is blocked at a barrier.
struct Blocks {};

using Question = std::variant<Ends, RaisesFlag, FailsAssertion, Hangs, Reorders, Blocks>;

/// The name of the row in the table of questions that it serves.
std::string name_of(const Question& question);

/// Whether the flag counts only where every thread ends. The kernel's flags, but for a race, are about such
/// things as a lock with no unlock, which the start of any execution may have. They do not depend on how
/// often an iteration repeats, since one that changes the depth of read-side sections is no repeat.
bool needs_an_end(const RaisesFlag& question, const cat::Model& model);

/// Whether the execution in the evaluator makes the answer "yes".
bool is_witness(const Question& question, const Condition& condition, cat::Evaluator& evaluator);

/// The first `most` pairs of events that raise a flag of this name, and that count.
std::vector<cat::Fact> raising_pairs(const RaisesFlag& flag, cat::Evaluator& evaluator,
                                     std::size_t most = SIZE_MAX);
/// The sites of such a pair.
std::vector<FaultSite> sites_of(const Execution& execution, const cat::Fact& pair);

}  // namespace fenceline::questions
