#pragma once

#include "explore/engine.hpp"
#include "explore/proofs.hpp"
#include "explore/rounds.hpp"

namespace fenceline::explore {

/// Ends the searches of a real program, which must start again with a larger shape.
struct ShapeIsShort {
  machine::Shape needs;
  /// What the last search had taken.
  Work lost = 0;
};

/// Works on some questions of an inquiry, with one search after another, until it has proved all that it can.
class Pursuit {
 public:
  /// What it is after. Each part is dropped once it is answered.
  struct Aims {
    std::vector<questions::Asked*> questions;
    bool wants_listing = false;
  };

  Pursuit(const Subject& subject, questions::Inquiry& inquiry, Partner* partner, Aims aims);

  /// Returns whether its last search took in every execution.
  bool run(Plan::Preemption preemption);

 private:
  enum class End : std::uint8_t { Finished, Answered, GaveUp };

  /// The work that a search may take: once it is clear that it can prove nothing, and in all.
  struct Patience {
    Work when_hopeless = UINT64_MAX;
    Work in_all = UINT64_MAX;
  };

  [[nodiscard]] Goals open_goals() const;
  [[nodiscard]] bool is_answered() const;
  [[nodiscard]] std::string first_open_question() const;
  bool run_whole(Plan plan);
  void note_long_loop();
  void note_if_vacuous();
  void run_part(Plan plan);
  void run_samples(Plan plan);
  End search(const Plan& plan, Patience patience);
  void take(Rounds::Outcome& outcome);
  void report_progress(Rounds& rounds);
  [[nodiscard]] bool can_prove_something(const Plan& plan) const;
  void close_what_is_proved(const Plan& plan);
  void prove_ending_at_any_depth(const Plan& plan);
  void search_for_witnesses(const std::vector<Plan>& plans);
  [[nodiscard]] std::vector<std::string> why_open(const Plan& plan) const;

  const Subject& subject_;
  const Options& options_;
  questions::Inquiry& inquiry_;
  Partner* partner_;
  Aims aims_;
  /// The cells with which the proof at any depth was last tried.
  std::set<CellId> tried_untracked_;
  /// In a real program: the loop whose limit the last deeper search was made for.
  std::optional<Gaps::Cut> long_loop_;

  /// The final states that were known when the round began, and those that it has found since.
  StateSet known_states_;
  StateSet new_states_;

  // About the present search.

  Gaps gaps_;
  questions::Count count_;
  std::uint64_t leaves_ = 0;
  std::uint64_t discarded_ = 0;
  Work work_ = 0;
  Rounds::Guessed for_display_;
  Deadline::Clock::time_point started_;
  Deadline::Clock::time_point last_report_;
};

}  // namespace fenceline::explore
