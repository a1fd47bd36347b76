// With whole warps, unrolling may take minutes to find what the first run of the threads shows. So the
// explorer for GPUs scouts ahead on a small budget of work, and unrolling answers whatever that leaves open.

#include "engines/scout.hpp"

#include "grid/engine.hpp"
#include "questions/inquiry.hpp"
#include "vocabulary/warp.hpp"

namespace fenceline {
namespace {

constexpr Work scouting_work = 300'000'000;

/// With a whole warp, what unrolling does not settle at once it mostly never does. Fewer threads get about a
/// minute.
Work work_after_violation(const questions::Task& task) {
  return task.lowered.threads() >= warp_size ? 400'000'000 : 60'000'000'000;
}

class ScoutingEngine final : public questions::Engine {
 public:
  ScoutingEngine(const questions::Task& task, std::shared_ptr<const machine::GpuProgram> gpu,
                 solve::Workspace& workspace)
      : task_(task), gpu_(std::move(gpu)), workspace_(workspace) {}

  void answer(questions::Inquiry& inquiry) override {
    if (!hurried_ || !is_beyond_the_scout_) scout(inquiry);
    if (inquiry.is_hurried() && !hurried_ && !unrolling_)
      hurried_.emplace(task_.deadline.with_budget(work_after_violation(task_)));
    if (hurried_) answer_all_but_assertions(inquiry);
    if (!inquiry.is_answered()) unrolling().answer(inquiry);
  }

  questions::Coverage coverage() override {
    return unrolling_ || !coverage_ ? unrolling().coverage() : *coverage_;
  }

  bool each_execution(const questions::Ends& ending, const Visitor& visit) override {
    return unrolling().each_execution(ending, visit);
  }

  bool each_candidate(const questions::Ends& ending, const cat::Check& broken, const cat::Model& weaker,
                      const CandidateVisitor& visit) override {
    return unrolling().each_candidate(ending, broken, weaker, visit);
  }

 private:
  void scout(questions::Inquiry& inquiry) {
    const Deadline budget = task_.deadline.with_budget(scouting_work);
    const questions::Task turn{task_.lowered, task_.model, task_.options, budget};
    const std::unique_ptr<questions::Engine> explorer =
        grid::make_engine(turn, gpu_, grid::Proofs::OnlyWithoutCycles);
    is_beyond_the_scout_ = interruption_of([&] { explorer->answer(inquiry); }).has_value();
    if (is_beyond_the_scout_) task_.deadline.poll();
    if (explorer->coverage().is_complete) coverage_ = explorer->coverage();
    inquiry.take_notes();
  }

  /// Races and hangs often follow from the shape of the code. Assertions need its values, and can use up any
  /// budget.
  void answer_all_but_assertions(questions::Inquiry& inquiry) {
    const std::vector<questions::Asked*> assertions = inquiry.open<questions::FailsAssertion>();
    if (assertions.empty()) return;
    for (questions::Asked* const asked : assertions) asked->put_off(true);
    if (!inquiry.is_answered()) unrolling().answer(inquiry);
    for (questions::Asked* const asked : assertions) asked->put_off(false);
  }

  questions::Engine& unrolling() {
    if (unrolling_) return *unrolling_;
    const questions::Task task{task_.lowered, task_.model,
                               task_.options, hurried_ ? *hurried_ : task_.deadline,
                               task_.prefix,  task_.patience};
    unrolling_ = solve::make_unrolling_engine(task, workspace_);
    return *unrolling_;
  }

  const questions::Task& task_;
  std::shared_ptr<const machine::GpuProgram> gpu_;
  solve::Workspace& workspace_;
  /// Its last turn has ended before its search did.
  bool is_beyond_the_scout_ = false;
  /// The deadline of `unrolling_`, if the scout has found a violation and the asker needs no more.
  std::optional<Deadline> hurried_;
  std::unique_ptr<questions::Engine> unrolling_;
  std::optional<questions::Coverage> coverage_;
};

}  // namespace

std::unique_ptr<questions::Engine> make_scouting_engine(const questions::Task& task,
                                                        std::shared_ptr<const machine::GpuProgram> gpu,
                                                        solve::Workspace& workspace) {
  return std::make_unique<ScoutingEngine>(task, std::move(gpu), workspace);
}

}  // namespace fenceline
