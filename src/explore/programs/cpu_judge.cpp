#include "explore/programs/cpu_judge.hpp"

#include "explore/programs/rerun.hpp"
#include "machine/process/set_up.hpp"

namespace fenceline::explore {
namespace {

using machine::Fault;
using FlowAction = machine::Flows::Action;

/// The actions that touch watched objects, in the order in which they were run.
class Lives {
 public:
  Lives(const machine::Flows& flows, const CompiledExecution& compiled, const BitMatrix& happens_before)
      : happens_before_(happens_before) {
    for (std::size_t thread = 0; thread < compiled.event_of_action.size(); ++thread) {
      for (std::size_t index = 0; index < compiled.event_of_action[thread].size(); ++index) {
        const FlowAction& action = flows.actions(thread)[index];
        const std::optional<std::size_t> event = compiled.event_of_action[thread][index];
        if (action.place != 0 && event) touches_.push_back({action, *event});
      }
    }
    std::ranges::sort(touches_, {}, [](const Touch& touch) { return touch.action.time; });
  }

  /// A use of the object at that spot that its birth is not ordered before.
  [[nodiscard]] const FlowAction* use_before_birth(machine::Address object, const machine::Spot& spot) const {
    const Touch* birth = nullptr;
    for (const Touch& touch : touches_) {
      if (!touch.is_of(object) || touch.action.kind == FlowAction::Kind::Death) continue;
      if (touch.action.kind == FlowAction::Kind::Birth) birth = &touch;
      if (birth != nullptr && touch.is_at(spot) && !is_before(*birth, touch)) return &touch.action;
    }
    return nullptr;
  }

  /// A use that is not ordered before the object's death at that spot.
  [[nodiscard]] const FlowAction* use_after_death(machine::Address object, const machine::Spot& spot) const {
    const Touch* death = nullptr;
    for (std::size_t index = touches_.size(); index-- > 0;) {
      const Touch& touch = touches_[index];
      if (!touch.is_of(object) || touch.action.kind == FlowAction::Kind::Birth) continue;
      if (touch.action.kind == FlowAction::Kind::Death && touch.is_at(spot)) death = &touch;
      if (death != nullptr && !is_before(touch, *death)) return &touch.action;
    }
    return nullptr;
  }

 private:
  struct Touch {
    FlowAction action;
    std::size_t event = 0;

    [[nodiscard]] bool is_of(machine::Address object) const {
      return machine::start_of(action.place) == object;
    }
    /// A step is made by an instruction that has begun before it.
    [[nodiscard]] bool is_at(const machine::Spot& spot) const {
      return action.spot.thread == spot.thread && action.spot.step == spot.step;
    }
  };

  [[nodiscard]] bool is_before(const Touch& first, const Touch& second) const {
    return first.action.spot.thread == second.action.spot.thread ||
           happens_before_.has(first.event, second.event);
  }

  const BitMatrix& happens_before_;
  std::vector<Touch> touches_;
};

}  // namespace

CpuJudge::CpuJudge(State& state, ExecutionBuilder& builder, const cat::Model& model, const Deadline& deadline)
    : state_(state), builder_(builder), model_(model), evaluator_(model, deadline) {}

machine::Flows CpuJudge::follow(std::set<machine::Address> watched_objects) {
  machine::Flows flows(state_.subject.blueprint->set_up.image, state_.threads.size(),
                       model_.uses(Base::PickAddress), std::move(watched_objects));
  const AnyOrder any_order;
  Rerun rerun(state_, any_order, true, &flows);
  rerun.take_steps([](Slot) { return true; });
  state_.work += 2 * rerun.work();
  return flows;
}

bool CpuJudge::is_allowed() {
  if (is_allowed_) return *is_allowed_;
  if (has_dependencies()) flows_.emplace(follow({}));
  take_words();
  return is_allowed_.emplace(evaluator_.is_consistent());
}

void CpuJudge::take_words() {
  execution_ = compile_execution(state_, builder_, flows_ ? &*flows_ : nullptr).execution;
  evaluator_.load(execution_);
  state_.work += 2000 * execution_.events.size();
}

// A birth and a death count as writes. The search has only the steps, so the uses and the ends of the lives
// in question become events too.
void CpuJudge::drop_ordered_uses(std::vector<Fault>& faults) {
  std::set<machine::Address> objects;
  for (const Fault& fault : faults) {
    if (fault.is_about_order()) objects.insert(fault.body->start);
  }
  // Without dependencies, the search's own `hb` is that of the CPU.
  if (objects.empty() || !has_dependencies()) return;
  const machine::Flows flows = follow(std::move(objects));
  const CompiledExecution compiled = compile_execution(state_, builder_, &flows);
  evaluator_.load(compiled.execution);
  state_.work += 2000 * compiled.execution.events.size();
  const Lives lives(flows, compiled, evaluator_.value(model_.happens_before));
  std::vector<Fault> kept;
  for (Fault& fault : faults) {
    const bool is_of_death = fault.kind == Fault::Kind::UnorderedDeath;
    if (fault.is_about_order()) {
      const FlowAction* const use = is_of_death ? lives.use_after_death(fault.body->start, fault.spot)
                                                : lives.use_before_birth(fault.body->start, fault.spot);
      if (use == nullptr) continue;
      (is_of_death ? fault.access.emplace() : fault.spot) = use->spot;
      fault.address = use->place;
      fault.size = use->size;
    }
    kept.push_back(std::move(fault));
  }
  faults = std::move(kept);
  evaluator_.load(execution_);
}

}  // namespace fenceline::explore
