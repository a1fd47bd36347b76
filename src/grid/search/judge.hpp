#pragma once

#include "grid/run/machine.hpp"
#include "grid/witness/orders.hpp"
#include "questions/inquiry.hpp"

namespace fenceline::grid {

/// Turns what the runs of one search have done into answers. The model decides each.
class Judge {
 public:
  Judge(const Subject& subject, Notes& notes, questions::Inquiry& inquiry,
        std::vector<questions::Asked*> aims, bool lists_states);

  /// Whether some question is still open.
  [[nodiscard]] bool has_aims() const;
  /// The run need not be over.
  void judge_suspicions(const State& state);
  void judge_end(Machine& machine);
  /// The next run starts as this one did, up to a choice; or is unlike it, if that is `none`.
  void go_back_to(Index choice);

  /// Why no answer is proved; and why none that depends on values is.
  std::set<std::string> gaps;
  std::set<std::string> gaps_in_values;

 private:
  enum class Verdict : std::uint8_t { Confirmed, Refuted, RefutedForGood };
  void judge(const State& state, Goal goal);
  /// `act` receives the witness.
  Verdict try_goal(const State& state, const Goal& goal, const Orders::Test& survives,
                   const Orders::Test& accepts, const std::function<void(const Execution&)>& act);
  Verdict try_question(const State& state, const Goal& goal, questions::Asked& asked);
  void judge_refusal(const State& state, const Goal& goal);
  void judge_cycles(const State& state, Goal goal);
  void judge_stuck_threads(const State& state, Goal goal);
  void judge_final_state(const State& state, const Goal& goal);
  [[nodiscard]] bool keeps_promises(const State& state, std::vector<Fate>& fates,
                                    const questions::Promises& promises) const;
  std::vector<Value> observe(Machine& machine) const;

  const Subject& subject_;
  const Condition& condition_;
  Notes& notes_;
  questions::Inquiry& inquiry_;
  std::vector<questions::Asked*> aims_;
  bool lists_states_;
  /// Faults count only in runs that pass a filter, or a witness must have all threads.
  bool needs_whole_runs_;
  /// For the suspicions so far that need no second look: how many choices each had.
  std::map<std::size_t, Index> settled_;
  std::set<std::vector<Value>> states_;
  /// An evaluator may remember the last witness by its address.
  std::shared_ptr<const void> last_storage_;
};

}  // namespace fenceline::grid
