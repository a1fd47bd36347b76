#pragma once

#include <functional>
#include <optional>

#include "lower/lowered_program.hpp"
#include "questions/question.hpp"

namespace fenceline::questions {

class Inquiry;

/// Narrows a search to the executions in which each thread starts by reading these values, as far as it
/// reads at all.
struct Prefix {
  ValuesRead reads;
  /// If set, each thread need be followed only until it has made this many accesses, however long its loops
  /// go on. A "no" then says nothing of what the threads do later.
  std::optional<std::vector<std::size_t>> accesses;
};

/// What an engine is made for: one test, under one model, on one kind of hardware.
struct Task {
  const LoweredProgram& lowered;
  const cat::Model& model;
  /// Each assumption about the hardware has a value.
  const Options& options;
  const Deadline& deadline;
  std::optional<Prefix> prefix;
  /// Set if the asker has many such tasks, and would rather have "unknown" for one than wait without end. It
  /// is the budget of each last resort.
  std::optional<Work> patience;
};

/// What an engine has learnt of a test as a whole.
struct Coverage {
  /// Its search takes in every execution, so it can prove that a question has no witness.
  bool is_complete = false;
  /// Some loop can wait for another thread.
  bool has_waiting_loops = false;
};

/// A way to find the executions of a test. It answers a question with an execution, with a proof that there
/// is none, or with the reason why it cannot say. It may keep what it has worked out from call to call.
///
/// Each call may throw `Interrupted`, or `Error` for a test that the engine refuses. After that the engine is
/// of no further use. An execution that it gives out is valid only during the call that receives it.
class Engine {
 public:
  /// Says whether to go on.
  using Visitor = std::function<bool(const Execution&)>;
  /// Gives the facts that the next candidates must not all share with this one, or nothing to stop.
  using CandidateVisitor = std::function<std::optional<cat::Grounds>(const Execution&)>;

  virtual ~Engine() = default;

  /// Answers all that it can of the inquiry. The questions come together, since one search may serve many.
  virtual void answer(Inquiry& inquiry) = 0;
  /// As far as the inquiries so far have taken it.
  virtual Coverage coverage() = 0;

  /// Visits each execution that is a witness of `ending`, without its idle iterations and with its
  /// dependencies. Returns whether those were all.
  virtual bool each_execution(const Ends& ending, const Visitor& visit) = 0;

  /// Visits witnesses of `ending` that break an axiom of the task's model, but that a `weaker` model allows.
  /// That one has the same relations and fewer axioms. Loops run only as long as the task's model lets them.
  /// Returns false if the visitor stopped it.
  virtual bool each_candidate(const Ends& ending, const cat::Check& broken, const cat::Model& weaker,
                              const CandidateVisitor& visit) = 0;
};

}  // namespace fenceline::questions
