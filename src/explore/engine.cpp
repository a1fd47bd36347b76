#include "explore/engine.hpp"

#include "explore/each.hpp"
#include "explore/pursuit.hpp"

namespace fenceline::explore {
namespace {

using questions::Asked;
using questions::Hangs;

/// Whether the model uses `sdep` for anything but `acyclic sdep | rf`.
bool needs_real_dependencies(const cat::Model& model) {
  if (!model.uses(Base::RealDependency)) return false;
  std::vector<cat::NodeId> others = nodes_of(model.flags);
  others.insert(others.end(), {model.ordered_chain, model.happens_before});
  for (const cat::Check& axiom : model.axioms) {
    if (!axiom.when_empty || !model.is_about_thin_air(axiom)) others.push_back(axiom.node);
  }
  return model.reachable(std::move(others))[model.node_of(Base::RealDependency)];
}

/// Only these schedulers let a thread that has started stop for good.
Plan::Preemption preemption_under(const questions::Promises& promises) {
  if (promises.workgroups == Scheduler::Hsa || promises.workgroups == Scheduler::Unfair ||
      promises.subgroups != Scheduler::Fair)
    return Plan::Preemption::Anywhere;
  return promises.workgroups == Scheduler::Fair ? Plan::Preemption::Never : Plan::Preemption::AtStart;
}

class Explorer final : public questions::Engine {
 public:
  Explorer(const questions::Task& task, machine::Code code, Partner* partner)
      : guide_(task.model), subject_(task, guide_, std::move(code)), partner_(partner) {}

  void answer(questions::Inquiry& inquiry) override {
    using namespace questions;
    if (partner_ != nullptr && (subject_.hidden_cycles.are_conceivable || subject_.has_barriers))
      partner_->when_unsure();
    // A thread is passed over only while another loops.
    const bool can_loop = has_loop([](const machine::Loop& loop) { return loop.can_repeat; });
    Pursuit::Aims together{inquiry.open<Ends, RaisesFlag, FailsAssertion, Hangs, Reorders, Blocks>(), true};
    std::vector<std::pair<Asked*, Plan::Preemption>> apart;
    std::erase_if(together.questions, [&](Asked* asked) {
      const auto* const hang = std::get_if<Hangs>(&asked->question);
      if (hang == nullptr || !can_loop || preemption_under(hang->promises) == Plan::Preemption::Never)
        return false;
      apart.emplace_back(asked, preemption_under(hang->promises));
      return true;
    });
    if (!together.questions.empty() || inquiry.wants_states() || inquiry.wants_count())
      pursue(inquiry, std::move(together), Plan::Preemption::Never);
    for (const auto& [asked, preemption] : apart) {
      if (asked->is_open()) pursue(inquiry, {{asked}}, preemption);
    }
  }

  questions::Coverage coverage() override {
    const Options& options = subject_.task.options;
    return {!is_incomplete_ && !options.part && !options.sample,
            has_loop([](const machine::Loop& loop) { return loop.can_wait(); })};
  }

  bool each_execution(const questions::Ends& ending, const Visitor& visit) override {
    return visit_each(subject_, ending, visit);
  }

  bool each_candidate(const questions::Ends&, const cat::Check&, const cat::Model&,
                      const CandidateVisitor&) override {
    throw InternalError("the explorer visits only executions that the model allows");
  }

 private:
  template <typename Test>
  [[nodiscard]] bool has_loop(const Test& test) const {
    return std::ranges::any_of(subject_.code.functions, [&](const machine::Function& function) {
      return std::ranges::any_of(function.loops, test);
    });
  }

  void pursue(questions::Inquiry& inquiry, Pursuit::Aims aims, Plan::Preemption preemption) {
    if (!Pursuit(subject_, inquiry, partner_, std::move(aims)).run(preemption)) is_incomplete_ = true;
  }

  const Guide guide_;
  const Subject subject_;
  Partner* partner_;
  bool is_incomplete_ = false;
};

}  // namespace

std::optional<std::string> why_not_searchable(const cat::Model& model) {
  if (Guide::stands_in_for(model)) return std::nullopt;
  if (is_of_cpu(model.vocabulary))
    return "only the built-in models of CPUs are known to implement a model of C";
  if (is_of_gpu(model.vocabulary)) return "it is a model of a GPU";
  if (model.vocabulary != Vocabulary::C) return "it is no model of C";
  if (!model.properties.total_coherence) return "its coherence order is not total";
  if (!model.properties.no_thin_air) return "it has no rule against values out of thin air";
  if (model.uses(Base::FenceOrder) || model.uses(Base::Numbering)) return "it chooses an order other than co";
  if (model.uses(Base::SameValue)) return "it compares values";
  if (model.is_herd7s && model.uses(Base::Control)) return "its ctrl ends where the arms of a branch join";
  if (needs_real_dependencies(model)) return "it uses sdep for more than 'acyclic sdep | rf'";
  return std::nullopt;
}

std::unique_ptr<questions::Engine> make_explorer(const questions::Task& task, machine::Code code,
                                                 Partner* partner) {
  return std::make_unique<Explorer>(task, std::move(code), partner);
}

}  // namespace fenceline::explore
