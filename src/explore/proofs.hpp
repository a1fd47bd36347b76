#pragma once

#include "explore/leaves/judge.hpp"

namespace fenceline::explore {

/// Whether no search is needed to see that the answer is "no".
bool is_ruled_out_by_the_code(const Subject& subject, const questions::Question& question);

/// The plan to start with: it prunes all that these goals allow.
Plan first_plan(const Subject& subject, const Goals& goals);

/// What a finished search proves, given its gaps; and how to search next if that is not enough. Gaps only
/// grow, so what a part of a search fails to prove, the whole does too.
class Proofs {
 public:
  Proofs(const Subject& subject, const Plan& plan, const Gaps& gaps)
      : subject_(subject), plan_(plan), gaps_(gaps) {}

  /// Why a search that has found no more is no proof that there is no more. Each is empty if it is one.
  [[nodiscard]] std::string why_not_all_executions() const;
  [[nodiscard]] std::string why_not_all_states(const StateSet& found) const;
  [[nodiscard]] std::string why_not_counted() const;
  [[nodiscard]] std::string why_not_absent(std::size_t goal, const questions::Question& question) const;

  /// For one part of a search, whose gaps include those that all parts `share`: whether its proofs hold
  /// together with the other parts', whatever those have seen.
  [[nodiscard]] bool combines_with_other_parts(const Gaps& shared) const;

  /// Whether only iterations past the plan's limits can hide a hang.
  [[nodiscard]] bool is_short_of_iterations() const;
  /// Whether the search has relied on something that is false, so that going on is of no use.
  [[nodiscard]] bool is_void() const;

  /// A plan that closes some of the gaps, if there is one.
  [[nodiscard]] std::optional<Plan> next_plan(const Goals& goals, bool is_finished) const;

 private:
  [[nodiscard]] std::string line_of(const Origin* origin) const;
  [[nodiscard]] std::string place_of(const Gaps::Cut& cut) const;
  [[nodiscard]] std::string_view see_engine() const { return subject_.is_program() ? "" : " (see --engine)"; }
  [[nodiscard]] std::string why_cut(const Gaps::Cut& cut) const;
  [[nodiscard]] std::string why_undecided() const;
  [[nodiscard]] std::string why_not_absent(const questions::RaisesFlag& flag) const;
  [[nodiscard]] std::string why_not_absent(const questions::Hangs& hang) const;
  [[nodiscard]] bool covers_repeats(std::uint32_t noticed) const;
  [[nodiscard]] bool covers_repeats() const { return covers_repeats(gaps_.most_noticed); }
  [[nodiscard]] bool has_all_guesses() const;
  bool allow_more_repeats(const Goals& goals, Plan& next) const;
  /// Adds the cells at which an idle iteration may be at fault in a way that the search has not tried.
  void watch_cells(const questions::Question& question, Plan& plan) const;

  const Subject& subject_;
  const Plan& plan_;
  const Gaps& gaps_;
};

}  // namespace fenceline::explore
