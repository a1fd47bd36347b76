// The explorer's time is the number of executions, which random paths can forecast. Z3's time cannot be told
// in advance. So the explorer starts. If it has much left to do, Z3 gets one try with a budget to match, and
// another each time that the forecast has grown a good deal. All is counted in work, so the result is the
// same on any machine.

#include "engines/shared.hpp"

#include "explore/engine.hpp"
#include "graph/unroll.hpp"
#include "machine/constants.hpp"
#include "questions/inquiry.hpp"

namespace fenceline {
namespace {

/// The first forecast is made after this much work.
constexpr Work first_forecast = 4'000'000;

struct Sharing {
  /// With less than this left to explore, Z3 is not tried.
  double least_left = 0;
  /// Z3's budget for each unit of work that the explorer has left.
  double share = 0;
};
/// Z3's units are shorter, and a forecast tends to be too small. So this gives it about the explorer's own
/// time.
constexpr Sharing as_usual{15e6, 24};
constexpr Sharing with_pointers{8e9, 0.25};
/// A budget past this is no budget.
constexpr double greatest_budget = 1e15;
/// Enough for a small test.
constexpr Work budget_for_a_second_opinion = 50'000'000;
/// Where the explorer can prove nothing. It lasts some seconds.
constexpr Work budget_when_stuck = 20'000'000'000;

/// Whether an address may come from memory. Z3 must then consider every cell for each such access.
bool follows_pointers(const machine::Code& code) {
  for (std::size_t thread = 0; thread < code.threads.size(); ++thread) {
    if (thread > 0 && code.threads[thread].function == code.threads[thread - 1].function) continue;
    const machine::Constants constants(code, thread);
    for (const machine::Instruction& instruction : code.function_of(thread).code) {
      if (is_access(instruction.op) && !constants.knows_object(instruction.a)) return true;
    }
  }
  return false;
}

class SharedEngine final : public questions::Engine, explore::Partner {
 public:
  SharedEngine(const questions::Task& task, machine::Code code, solve::Workspace& workspace)
      : task_(task),
        workspace_(workspace),
        follows_pointers_(follows_pointers(code)),
        explorer_(explore::make_explorer(task, std::move(code), this)) {}

  void answer(questions::Inquiry& inquiry) override {
    inquiry_ = &inquiry;
    explored_ = 0;
    next_forecast_ = first_forecast;
    last_budget_ = 0;
    has_solved_ = false;
    solver_notes_.clear();
    try {
      if (explorer_) explorer_->answer(inquiry);
    } catch (const explore::Refusal&) {
      // The other engine may take the test, or else says why not.
      explorer_.reset();
    }
    inquiry.take_notes();
    if (inquiry.is_answered()) return;
    const bool gives_up = task_.patience && follows_pointers_ && !when_stuck();
    if (gives_up) solver_notes_ = {"no engine has decided it within its budget of work (see --timeout)"};
    if (!has_solved_ && !gives_up) return solver().answer(inquiry);
    for (std::string& note : solver_notes_) inquiry.note(std::move(note));
  }

  questions::Coverage coverage() override {
    return solver_ || !explorer_ ? solver().coverage() : explorer_->coverage();
  }

  bool each_execution(const questions::Ends& ending, const Visitor& visit) override {
    return solver().each_execution(ending, visit);
  }
  bool each_candidate(const questions::Ends& ending, const cat::Check& broken, const cat::Model& weaker,
                      const CandidateVisitor& visit) override {
    return solver().each_candidate(ending, broken, weaker, visit);
  }

 private:
  questions::Engine& solver() {
    if (!solver_) solver_ = solve::make_unrolling_engine(task_, workspace_);
    return *solver_;
  }

  void after_round(Work work, const explore::Forecast& forecast) override {
    explored_ += work;
    if (has_solved_ || explored_ < next_forecast_) return;
    next_forecast_ = 2 * explored_;
    // What is left is rarely much less than what is done.
    const double left =
        std::max(forecast(first_forecast / 4 + explored_ / 16), static_cast<double>(explored_) / 2);
    const Sharing& sharing = follows_pointers_ ? with_pointers : as_usual;
    if (left >= sharing.least_left)
      try_solver(static_cast<Work>(std::min(left * sharing.share, greatest_budget)));
  }

  void when_unsure() override { try_solver(budget_for_a_second_opinion); }

  bool when_stuck() override {
    try_solver(task_.patience.value_or(budget_when_stuck));
    return has_solved_;
  }

  /// Z3 starts anew each time, so it is tried again only with a far larger budget.
  void try_solver(Work budget) {
    if (has_solved_ || budget < 8 * last_budget_) return;
    last_budget_ = budget;
    const Deadline deadline = task_.deadline.with_budget(budget);
    const questions::Task task{task_.lowered, task_.model, task_.options, deadline, task_.prefix};
    inquiry_->take_notes();
    try {
      solve::make_unrolling_engine(task, workspace_)->answer(*inquiry_);
      has_solved_ = deadline.work_left() != Work{0};
    } catch (const Interrupted& interrupted) {
      if (interrupted.cause != Interrupted::Cause::Budget) throw;
    } catch (const graph::TooLarge&) {
      next_forecast_ = UINT64_MAX;
    }
    solver_notes_ = inquiry_->take_notes();
  }

  const questions::Task& task_;
  solve::Workspace& workspace_;
  const bool follows_pointers_;
  /// Null once it has refused the test.
  std::unique_ptr<questions::Engine> explorer_;
  /// The one with no budget. It is made when it is first needed.
  std::unique_ptr<questions::Engine> solver_;

  // About the present inquiry.

  questions::Inquiry* inquiry_ = nullptr;
  Work explored_ = 0;
  Work next_forecast_ = 0;
  Work last_budget_ = 0;
  /// Z3 has done all that it can within a budget, and has said this of the rest.
  bool has_solved_ = false;
  std::vector<std::string> solver_notes_;
};

}  // namespace

std::unique_ptr<questions::Engine> make_shared_engine(const questions::Task& task, machine::Code code,
                                                      solve::Workspace& workspace) {
  return std::make_unique<SharedEngine>(task, std::move(code), workspace);
}

}  // namespace fenceline
