// One search answers the questions of safety, and that of a hang under one scheduler. Lockstep and
// `deadlock_prone` have searches of their own, which are needed only if some thread has been seen to wait.

#include "grid/engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grid/search/search.hpp"

namespace fenceline::grid {
namespace {

using namespace questions;

/// One block, or a size of 0, hides most faults and makes up others. So the user is told of those defaults.
std::string note_on(std::span<const std::string> defaults) {
  constexpr std::size_t most_listed = 8;
  return fmt::format("these answers are only for the defaults {}{}",
                     fmt::join(defaults.first(std::min(defaults.size(), most_listed)), " "),
                     defaults.size() > most_listed ? " ..." : "");
}

class GridEngine final : public questions::Engine {
 public:
  GridEngine(const questions::Task& task, std::shared_ptr<const machine::GpuProgram> gpu, Proofs proofs)
      : gpu_(std::move(gpu)), subject_(task, *gpu_), oracle_(subject_), proofs_(proofs) {}

  void answer(Inquiry& inquiry) override {
    if (!gpu_->defaults.empty()) inquiry.note(note_on(gpu_->defaults));
    std::vector<Asked*> aims = inquiry.open<Ends, RaisesFlag, FailsAssertion, Hangs, Blocks>();
    std::erase_if(aims, [&](const Asked* asked) {
      const std::string name = name_of(asked->question);
      const bool is_other_flag =
          std::holds_alternative<RaisesFlag>(asked->question) && kind_of(name) != QuestionKind::Race;
      if (is_other_flag)
        inquiry.note(
            fmt::format("'{}' is not a data race, and the explorer looks for no other flag on a GPU", name));
      return is_other_flag;
    });
    if (inquiry.wants_count()) inquiry.note("the explorer does not count the executions of a GPU");
    const std::vector<Asked*> hangs = inquiry.open<Hangs>();
    const std::vector<Asked*> reorders = inquiry.open<Reorders>();
    if (aims.empty() && reorders.empty() && !inquiry.wants_states()) return;

    Plan plan{.wants_races = !inquiry.open<RaisesFlag>().empty() ||
                             (gpu_->litmus && !subject_.task.model.properties.no_thin_air),
              .wants_sinking = !reorders.empty()};
    if (!hangs.empty()) plan.promises = std::get<Hangs>(hangs.front()->question).promises;
    // That the first search runs to its end tells which writes can sink.
    std::ranges::copy(reorders, std::back_inserter(aims));
    const Outcome first = run(plan, inquiry, aims, true);
    is_complete_ = is_complete_ || first.is_proof;
    if (first.is_proof && gpu_->launch && !notes_.has_output)
      inquiry.note(
          "no thread writes global memory in this launch: give it inputs with --set, or more threads with "
          "--groups");
    for (Asked* const asked : aims) {
      const Question& question = asked->question;
      const bool is_about_values = gpu_->litmus || std::holds_alternative<Ends>(question) ||
                                   name_of(question) == name_of(QuestionKind::AssertFails);
      if (!asked->is_open() || std::holds_alternative<Hangs>(question) ||
          std::holds_alternative<Reorders>(question))
        continue;
      if (first.is_proof && (first.has_all_values || !is_about_values)) Inquiry::answer_no(*asked);
    }
    if (inquiry.wants_states() && first.is_proof && first.has_all_values) inquiry.close_states();
    for (Asked* const asked : hangs) {
      if (asked->is_open() && has_no_more_hangs(inquiry, *asked, asked == hangs.front()) && first.is_proof)
        Inquiry::answer_no(*asked);
    }
    if (std::ranges::none_of(reorders, &Asked::is_open)) return;
    const bool is_proof =
        notes_.sinking.empty() || run({.withholds = true}, inquiry, reorders, false).is_proof;
    for (Asked* const asked : reorders) {
      if (asked->is_open() && is_proof && first.is_proof) Inquiry::answer_no(*asked);
    }
  }

  Coverage coverage() override {
    return {is_complete_, gpu_->litmus ? !notes_.waits.empty() : may_wait_in_an_arm()};
  }

  bool each_execution(const Ends&, const Visitor&) override {
    throw subject_.task.lowered.program().source->error(
        {}, subject_.is_litmus ? "the explorer cannot list the executions of a GPU: use --engine auto or z3"
                               : "the executions of a real program cannot be listed");
  }

  bool each_candidate(const Ends&, const cat::Check&, const cat::Model&, const CandidateVisitor&) override {
    throw InternalError("the explorer visits only executions that the model allows");
  }

 private:
  struct Outcome {
    bool is_proof = false;
    bool has_all_values = false;
  };

  Outcome run(Plan plan, Inquiry& inquiry, const std::vector<Asked*>& aims, bool lists_states) {
    for (;;) {
      plan.lessons = notes_.lessons;
      plan.wants_hangs = std::ranges::any_of(aims, [](const Asked* asked) {
        return asked->is_open() && std::holds_alternative<Hangs>(asked->question);
      });
      Judge judge(subject_, notes_, inquiry, aims, lists_states);
      const std::uint64_t runs = search(subject_, plan, notes_, oracle_, judge);
      if (!judge.has_aims()) return {};
      if (notes_.lessons != plan.lessons) continue;
      const cat::Properties& model = subject_.task.model.properties;
      if (proofs_ == Proofs::OnlyWithoutCycles && (notes_.has_guesses || (runs > 1 && !model.no_thin_air)))
        judge.gaps.insert("a read may see a write that comes later (load buffering)");
      // A run leaves out idle iterations, so it cannot tell who is in which.
      if (std::ranges::any_of(notes_.lone_waits,
                              [&](Index loop) { return notes_.loops_with_meetings.contains(loop); }))
        judge.gaps.insert(
            "a waiting loop has a barrier or a subgroup operation, which invocations may reach in different "
            "iterations: for a proof, put it after the loop");
      if (notes_.lacks_guesses)
        judge.gaps.insert(
            "a read may see a write that comes later (load buffering), and there were too many of those to "
            "try");
      if (gpu_->litmus) judge.gaps.insert(gpu_->litmus->gaps.begin(), gpu_->litmus->gaps.end());
      if (!model.no_thin_air && gpu_->litmus && gpu_->litmus->may_cause_itself(notes_.is_well_behaved))
        judge.gaps_in_values.insert(
            "the explorer leaves out values that come from thin air: use --engine auto or z3");
      if (!model.no_thin_air && runs > 1 && !gpu_->litmus && judge.gaps.empty())
        inquiry.note(
            fmt::format("the model {} allows values out of thin air, which no hardware gives: such "
                        "executions are left out",
                        subject_.task.model.name));
      for (const auto* const gaps : {&judge.gaps, &judge.gaps_in_values}) {
        for (const std::string& gap : *gaps) inquiry.note(gap);
      }
      return {judge.gaps.empty(), judge.gaps_in_values.empty()};
    }
  }

  /// Looks for the hangs that the first search could not find.
  bool has_no_more_hangs(Inquiry& inquiry, Asked& asked, bool had_its_scheduler) {
    const Promises promises = std::get<Hangs>(asked.question).promises;
    const bool waits = !notes_.waits.empty();
    bool is_proof =
        had_its_scheduler || !waits || run({.promises = promises}, inquiry, {&asked}, false).is_proof;
    if (asked.is_open() && promises.lockstep && may_wait_in_an_arm())
      is_proof =
          run({.promises = promises, .is_in_lockstep = true}, inquiry, {&asked}, false).is_proof && is_proof;
    return is_proof && asked.is_open();
  }

  /// Lanes come together again before a barrier of a shader.
  [[nodiscard]] bool may_wait_in_an_arm() const {
    return !notes_.waits.empty() ||
           std::ranges::any_of(gpu_->collectives, [&](const machine::Collective& one) {
             return one.members < machine::Collective::Members::Workgroup ||
                    (gpu_->litmus && one.members == machine::Collective::Members::Workgroup);
           });
  }

  std::shared_ptr<const machine::GpuProgram> gpu_;
  Subject subject_;
  Oracle oracle_;
  Proofs proofs_;
  Notes notes_;
  bool is_complete_ = false;
};

}  // namespace

std::optional<std::string> why_not_for_kernels(const cat::Model& model) {
  if (!model.properties.closed_under_removal)
    return "an execution that it allows may become forbidden by losing events";
  if (model.uses(Base::Address) || model.uses(Base::Data) || model.uses(Base::Control))
    return "it uses addr, data or ctrl";
  return std::nullopt;
}

std::unique_ptr<questions::Engine> make_engine(const questions::Task& task,
                                               std::shared_ptr<const machine::GpuProgram> gpu,
                                               Proofs proofs) {
  return std::make_unique<GridEngine>(task, std::move(gpu), proofs);
}

}  // namespace fenceline::grid
