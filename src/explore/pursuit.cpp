#include "explore/pursuit.hpp"

#include <fmt/format.h>

#include "explore/any_depth.hpp"

namespace fenceline::explore {
namespace {

using questions::Asked;
using questions::Hangs;

/// What a search that can prove nothing may still spend: before the next plan is tried, and in all once there
/// is no next plan.
constexpr Work patience_between_plans = 10'000'000;
constexpr Work patience_at_last = 3'000'000'000;
constexpr Work work_to_settle_a_plan = 100'000'000;

}  // namespace

Pursuit::Pursuit(const Subject& subject, questions::Inquiry& inquiry, Partner* partner, Aims aims)
    : subject_(subject),
      options_(subject.task.options),
      inquiry_(inquiry),
      partner_(partner),
      aims_(std::move(aims)) {}

Goals Pursuit::open_goals() const {
  Goals goals{.known_states = aims_.wants_listing && inquiry_.wants_states() ? &known_states_ : nullptr,
              .wants_count = aims_.wants_listing && inquiry_.wants_count()};
  for (const Asked* const asked : aims_.questions)
    goals.questions.push_back(asked->is_open() ? &asked->question : nullptr);
  return goals;
}

bool Pursuit::is_answered() const {
  return std::ranges::none_of(aims_.questions, &Asked::is_open) &&
         (!aims_.wants_listing || (!inquiry_.wants_states() && !inquiry_.wants_count()));
}

std::string Pursuit::first_open_question() const {
  const auto open = std::ranges::find_if(aims_.questions, &Asked::is_open);
  if (open != aims_.questions.end()) return name_of((*open)->question);
  return name_of(inquiry_.wants_states() ? QuestionKind::States : QuestionKind::Executions);
}

bool Pursuit::run(Plan::Preemption preemption) {
  Plan plan = first_plan(subject_, open_goals());
  plan.preemption = preemption;
  if (preemption != Plan::Preemption::Never) plan.reductions.symmetry = false;
  if (options_.part) run_part(plan);
  if (options_.sample) run_samples(plan);
  try {
    return !options_.part && !options_.sample && run_whole(std::move(plan));
  } catch (const Interrupted& interrupted) {
    if (interrupted.cause != Interrupted::Cause::Cancelled) note_long_loop();
    throw;
  }
}

/// A search that a long loop has made too large stops at some other limit, which does not tell what to
/// change.
void Pursuit::note_long_loop() {
  if (!long_loop_ || is_answered()) return;
  inquiry_.note(
      fmt::format("the loop at {} can run more than {} times: let the test run it less often (see "
                  "also --bound)",
                  long_loop_->place, long_loop_->iterations));
}

/// After a search that has taken in every execution.
void Pursuit::note_if_vacuous() {
  if (discarded_ == leaves_)
    inquiry_.note("an assumption fails in every execution, so the code after it was never checked");
  if (subject_.code.threads.size() == 1)
    inquiry_.note("the program starts no thread, so nothing in it can race");
}

bool Pursuit::run_whole(Plan plan) {
  std::vector<Plan> unfinished;
  bool is_complete = false;
  while (true) {
    const bool is_limited = subject_.task.patience && !plan.guesses.empty();
    const End end = search(plan, {patience_between_plans, is_limited ? patience_at_last : UINT64_MAX});
    if (end == End::Answered) return true;
    const Proofs proofs(subject_, plan, gaps_);
    is_complete = end == End::Finished && proofs.why_not_all_executions().empty();
    if (end == End::Finished) close_what_is_proved(plan);
    for (Asked* const asked : aims_.questions) {
      if (asked->is_open() && is_ruled_out_by_the_code(subject_, asked->question)) inquiry_.answer_no(*asked);
    }
    if (!subject_.is_program() && proofs.is_short_of_iterations() &&
        (end == End::Finished || plan.limits.repeats > 1 || gaps_.bound))
      prove_ending_at_any_depth(plan);
    if (is_complete && is_answered() && subject_.is_program()) note_if_vacuous();
    if (is_answered()) return is_complete;
    if (end == End::GaveUp && !proofs.is_void()) unfinished.push_back(plan);
    std::optional<Plan> next = proofs.next_plan(open_goals(), end == End::Finished);
    if (!next) break;
    if (subject_.is_program() && gaps_.bound && gaps_.bound->why.empty()) long_loop_ = gaps_.bound;
    // Guesses multiply the executions, and Z3 needs none.
    if (partner_ != nullptr && plan.guesses.empty() && !next->guesses.empty() && partner_->when_stuck())
      return false;
    plan = std::move(*next);
  }
  const bool has_met_another_limit = gaps_.bound && !gaps_.bound->why.empty();
  std::vector<std::string> reasons = why_open(plan);
  if (reasons.empty()) reasons = {"the search has used up its budget of work (see --timeout)"};
  if (!unfinished.empty() && (partner_ == nullptr || !partner_->when_stuck()))
    search_for_witnesses(unfinished);
  for (std::size_t i = 0; i < reasons.size() && !is_answered(); ++i) inquiry_.note(reasons[i]);
  if (has_met_another_limit) note_long_loop();
  return is_complete;
}

/// All parts must share out the same tree. So each first settles the plan by the same short tries of the
/// whole.
void Pursuit::run_part(Plan plan) {
  while (true) {
    const End end = search(plan, {.when_hopeless = patience_between_plans, .in_all = work_to_settle_a_plan});
    if (end == End::Answered) return;
    if (can_prove_something(plan)) break;
    std::optional<Plan> next = Proofs(subject_, plan, gaps_).next_plan(open_goals(), end == End::Finished);
    if (!next) break;
    plan = std::move(*next);
  }
  const Gaps shared = gaps_;
  plan.part = options_.part;
  if (search(plan, {}) == End::Answered) return;
  gaps_.add(shared);
  const std::string part = fmt::format("part {} of {}", plan.part->index, plan.part->count);
  const bool is_whole =
      why_open(plan).empty() && Proofs(subject_, plan, gaps_).combines_with_other_parts(shared);
  inquiry_.note(
      is_whole
          ? part + " has no other finding; if every part says so, then what all leave unknown does not happen"
          : part + " has no other finding, but may have missed some: a proof takes a search with no --part");
}

/// A later plan is for what the first cannot reach, such as load buffering.
void Pursuit::run_samples(Plan plan) {
  for (std::optional<Plan> next = std::move(plan); next;
       next = Proofs(subject_, plan, gaps_).next_plan(open_goals(), true)) {
    plan = std::move(*next);
    if (search(plan, {}) == End::Answered) return;
  }
  inquiry_.note(fmt::format("a sample of {} executions proves nothing of the others (see --sample)",
                            options_.sample.value()));
}

/// Goes back to the searches that were given up, the smallest first.
void Pursuit::search_for_witnesses(const std::vector<Plan>& plans) {
  // A partner may yet prove what this cannot.
  const bool is_limited = partner_ != nullptr || (!options_.bound && !options_.timeout);
  Work left = partner_ != nullptr ? patience_at_last / 4 : patience_at_last;
  for (const Plan& plan : plans) {
    if (search(plan, {.in_all = is_limited ? left : UINT64_MAX}) != End::Finished) return;
    left -= std::min(left, work_);
  }
}

Pursuit::End Pursuit::search(const Plan& plan, Patience patience) {
  inquiry_.announce(first_open_question(), 0);
  Rounds rounds(subject_, plan);
  gaps_ = {};
  count_ = {};
  leaves_ = discarded_ = work_ = 0;
  started_ = last_report_ = Deadline::Clock::now();
  // The partner's estimates must not depend on whether anyone is watching.
  for_display_ = {};
  Rounds::Guessed for_partner;
  std::optional<Work> hopeless_since;
  bool is_given_up = false;
  const auto take_and_go_on = [&](Rounds::Outcome& outcome) {
    take(outcome);
    if (is_answered()) return false;
    // Most searches end in their first turn.
    if (outcome.rest.empty() && work_ == outcome.work) return true;
    if (!hopeless_since && !can_prove_something(plan)) hopeless_since = work_;
    const bool is_void = hopeless_since && !plan.part && Proofs(subject_, plan, gaps_).is_void();
    is_given_up = is_void || work_ >= patience.in_all ||
                  (hopeless_since && work_ - *hopeless_since >= patience.when_hopeless);
    return !is_given_up;
  };
  while (!rounds.is_finished()) {
    const Work before = work_;
    rounds.run(open_goals(), take_and_go_on);
    known_states_.merge(new_states_);
    if (is_answered()) return End::Answered;
    const bool is_over = rounds.is_finished() || is_given_up;
    if (is_over || work_ > patience_between_plans) {
      if (std::set<machine::Counter> counters = gaps_.counter_uses.that_matter(is_over); !counters.empty())
        throw ShapeIsShort{{.exact_counters = std::move(counters)}};
    }
    if (is_over) {
      if (std::set<machine::Counter> counters = gaps_.counter_uses.that_are_late(); !counters.empty())
        throw ShapeIsShort{{.late_counters = std::move(counters)}};
    }
    if (rounds.is_finished()) break;
    if (is_given_up) return End::GaveUp;
    report_progress(rounds);
    const Forecast forecast = [&](Work work) {
      return rounds.estimate(work, for_partner).work - static_cast<double>(work_);
    };
    // No engine lists states faster than one for every few executions.
    const bool lists_well = open_goals().known_states != nullptr && 4 * known_states_.size() >= leaves_;
    if (partner_ != nullptr && !hopeless_since && !lists_well)
      partner_->after_round(work_ - before, forecast);
    if (is_answered()) return End::Answered;
  }
  return End::Finished;
}

void Pursuit::take(Rounds::Outcome& outcome) {
  Findings& findings = outcome.findings;
  if (findings.refusal) throw Refusal(*findings.refusal);
  for (const auto& [goal, witness] : findings.witnesses) {
    if (aims_.questions[goal]->is_open()) inquiry_.answer_yes(*aims_.questions[goal], witness);
  }
  for (const Execution& execution : findings.executions) {
    if (inquiry_.wants_states() && new_states_.insert(final_state_of(execution)).second)
      inquiry_.add_state(execution);
  }
  if (outcome.gaps.needs.size() > 0 && !is_answered())
    throw ShapeIsShort{std::move(outcome.gaps.needs), work_};
  gaps_.add(outcome.gaps);
  count_.all += findings.count.all;
  count_.satisfying += findings.count.satisfying;
  leaves_ += findings.leaves;
  discarded_ += findings.discarded;
  work_ += outcome.work;
}

void Pursuit::report_progress(Rounds& rounds) {
  using namespace std::chrono_literals;
  constexpr Work work_for_a_report = 2'000'000;
  const Deadline::Clock::time_point now = Deadline::Clock::now();
  if (!options_.progress || (now - last_report_ < 200ms && last_report_ != started_)) return;
  last_report_ = now;
  const double estimate = options_.sample ? static_cast<double>(*options_.sample)
                                          : rounds.estimate(work_for_a_report, for_display_).leaves;
  options_.progress({first_open_question(), 0, known_states_.size(), leaves_,
                     std::chrono::duration<double>(now - started_).count(),
                     std::max(estimate, static_cast<double>(leaves_))});
}

bool Pursuit::can_prove_something(const Plan& plan) const {
  const Proofs proofs(subject_, plan, gaps_);
  const Goals goals = open_goals();
  for (std::size_t goal = 0; goal < goals.questions.size(); ++goal) {
    if (goals.questions[goal] != nullptr && proofs.why_not_absent(goal, *goals.questions[goal]).empty())
      return true;
  }
  return (goals.known_states != nullptr && proofs.why_not_all_executions().empty()) ||
         (goals.wants_count && proofs.why_not_counted().empty());
}

void Pursuit::close_what_is_proved(const Plan& plan) {
  const Proofs proofs(subject_, plan, gaps_);
  const Goals goals = open_goals();
  for (std::size_t goal = 0; goal < goals.questions.size(); ++goal) {
    if (goals.questions[goal] != nullptr && proofs.why_not_absent(goal, *goals.questions[goal]).empty())
      inquiry_.answer_no(*aims_.questions[goal]);
  }
  if (goals.known_states != nullptr && proofs.why_not_all_states(known_states_).empty())
    inquiry_.close_states();
  if (goals.wants_count && proofs.why_not_counted().empty()) inquiry_.answer_count(count_);
}

void Pursuit::prove_ending_at_any_depth(const Plan& plan) {
  std::set<CellId> cells;
  for (CellId cell = 0; cell < gaps_.cells.size(); ++cell) {
    if (gaps_.cells[cell].keeps_changing) cells.insert(cell);
  }
  if (cells == tried_untracked_) return;
  tried_untracked_ = cells;
  for (Asked* const asked : aims_.questions) {
    if (asked->is_open() && std::holds_alternative<Hangs>(asked->question) &&
        ends_at_any_depth(subject_, plan, cells, asked->question))
      inquiry_.answer_no(*asked);
  }
}

std::vector<std::string> Pursuit::why_open(const Plan& plan) const {
  const Proofs proofs(subject_, plan, gaps_);
  const Goals goals = open_goals();
  std::vector<std::string> reasons;
  for (std::size_t goal = 0; goal < goals.questions.size(); ++goal) {
    if (goals.questions[goal] != nullptr)
      reasons.push_back(proofs.why_not_absent(goal, *goals.questions[goal]));
  }
  if (goals.known_states != nullptr) reasons.push_back(proofs.why_not_all_states(known_states_));
  if (goals.wants_count) reasons.push_back(proofs.why_not_counted());
  std::erase(reasons, "");
  return reasons;
}

}  // namespace fenceline::explore
