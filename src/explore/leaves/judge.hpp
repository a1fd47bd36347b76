#pragma once

#include "explore/leaves/execution_builder.hpp"
#include "explore/programs/cpu_judge.hpp"
#include "questions/inquiry.hpp"

namespace fenceline::explore {

/// What a search looks for.
struct Goals {
  /// Each is null once it needs no more work.
  std::vector<const questions::Question*> questions;
  /// Set if final states are wanted: those that are known already.
  const StateSet* known_states = nullptr;
  bool wants_count = false;
  /// Set if each of its witnesses is wanted.
  const questions::Ends* each = nullptr;
};

/// What a part of a search has found.
struct Findings {
  /// Each with the index of its question.
  std::vector<std::pair<std::size_t, Execution>> witnesses;
  /// Those with new final states, or those for `Goals::each`.
  std::vector<Execution> executions;
  questions::Count count;
  std::uint64_t leaves = 0;
  /// The leaves at which a thread of a real program has discarded its execution.
  std::uint64_t discarded = 0;
  std::optional<Error> refusal;
};

/// Looks at each leaf of a search. Most can be seen at a glance to answer nothing. The rest become
/// executions, and are put to the questions' own predicates.
class Judge {
 public:
  Judge(State& state, const Deadline& deadline);

  /// Starts on a new part of the search.
  void begin(const Goals& goals);
  /// Returns whether anything is still looked for.
  bool look_at_leaf();
  Findings take_findings() { return std::move(findings_); }

 private:
  enum class Standing : std::uint8_t { Unknown, Allowed, Forbidden, Undecided };

  /// How the threads have stopped.
  struct Stops {
    bool all_end = true;
    bool has_bound = false;
    bool has_repeat = false;
    bool has_stuck = false;
    bool has_blocked = false;
    bool has_failure = false;
    bool has_memory_error = false;
    bool has_quit = false;
    bool is_discarded = false;
    bool is_refused = false;
  };

  // In `judge.cpp`.
  bool survey_stops();
  void note_cut(std::size_t thread);
  void look_at_fulfilments();
  void look_at_execution();
  void look_at_ending();
  void find_final_values();
  void look_for_faults();
  [[nodiscard]] bool may_outlive_a_variable() const;
  /// Whether it is a litmus test under the model of a CPU. The evaluator then has that model.
  [[nodiscard]] bool is_compiled_test() const { return subject_.cpu_model != nullptr && !state_.process; }
  Execution& execution_for(const ExecutionBuilder::Request& request);
  Standing build(std::span<const std::size_t> repeated_from = {});
  Standing standing();
  bool try_witness(std::size_t goal);
  bool try_witness_on_cpu(std::size_t goal);
  void put_into_words();
  bool is_free_of_thin_air();
  bool is_ruled_out_on_cpu();
  std::optional<Error> refusal_of_program();

  // In `endless.cpp`.
  void look_for_endless();
  bool keeps_promises(const questions::Promises& promises);
  void try_repeating(std::size_t goal, std::vector<std::size_t>& repeated_from);
  void look_for_unsure_reordering(std::span<const std::size_t> repeated_from);
  void look_for_untracked_hang(const questions::Hangs& hang);
  [[nodiscard]] bool sees_endless_writes() const;

  State& state_;
  const Graph& graph_;
  const Subject& subject_;
  ExecutionBuilder builder_;
  cat::Evaluator evaluator_;
  /// Null, unless it is a real program under the model of a CPU.
  const std::unique_ptr<CpuJudge> cpu_;
  CycleSearch::Scratch scratch_;

  Goals goals_;
  Findings findings_;
  StateSet new_states_;

  // About the present leaf.

  Stops stops_;
  /// The steps' checks are all that the model asks of it.
  bool is_surely_allowed_ = false;
  bool has_guesses_ = false;
  bool has_commuted_ = false;
  std::vector<Value> observed_;
  FinalState listed_;
  /// Of the execution that was last built.
  Standing standing_ = Standing::Unknown;
  const Execution* execution_ = nullptr;
  Execution compiled_;
  bool is_loaded_ = false;
};

}  // namespace fenceline::explore
