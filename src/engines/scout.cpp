#include "engines/scout.hpp"

#include "grid/engine.hpp"
#include "questions/inquiry.hpp"

namespace fenceline {
namespace {

constexpr Work scouting_work = 300'000'000;

class ScoutingEngine final : public questions::Engine {
 public:
  ScoutingEngine(const questions::Task& task, std::shared_ptr<const machine::GpuProgram> gpu,
                 solve::Workspace& workspace)
      : task_(task), gpu_(std::move(gpu)), workspace_(workspace) {}

  void answer(questions::Inquiry& inquiry) override {
    const Deadline budget = task_.deadline.with_budget(scouting_work);
    const questions::Task turn{task_.lowered, task_.model, task_.options, budget};
    const std::unique_ptr<questions::Engine> scout =
        grid::make_engine(turn, gpu_, grid::Proofs::OnlyWithoutCycles);
    if (interruption_of([&] { scout->answer(inquiry); })) task_.deadline.poll();
    if (scout->coverage().is_complete) coverage_ = scout->coverage();
    inquiry.take_notes();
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
  questions::Engine& unrolling() {
    if (!unrolling_) unrolling_ = solve::make_unrolling_engine(task_, workspace_);
    return *unrolling_;
  }

  const questions::Task& task_;
  std::shared_ptr<const machine::GpuProgram> gpu_;
  solve::Workspace& workspace_;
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
