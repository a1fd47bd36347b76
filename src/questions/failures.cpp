#include "questions/failures.hpp"

#include <algorithm>
#include <map>

#include "questions/happens_before.hpp"

namespace fenceline::questions {
namespace {

/// The faults of an access that show only in the execution as a whole.
class MemoryFaults {
 public:
  explicit MemoryFaults(cat::Evaluator& evaluator)
      : evaluator_(evaluator), execution_(evaluator.execution()) {
    for (const Action& action : execution_.actions) {
      if (action.kind == Action::Kind::LifeBegins || action.kind == Action::Kind::LifeEnds)
        lives_[object_of(action.address)].push_back(&action);
    }
  }

  /// What the access does wrong, or nothing.
  std::string_view fault_of(std::size_t access) {
    const Execution::Event& event = execution_.events[access];
    const TestLayout& layout = *execution_.layout;
    const int own = layout.threads[*event.thread].placement.workgroup;
    if (layout.objects[object_of(event.address)].workgroup.value_or(own) != own)
      return "uses the shared memory of another block";
    if (is_outside_a_life(access)) return "uses a local variable whose life may be over";
    if (event.is_read() && !event.only_copies && reads_unset(access))
      return "uses memory that nothing has set";
    return {};
  }

 private:
  using Action = Execution::Action;

  [[nodiscard]] std::span<const Action* const> life_of(std::size_t access) const {
    const auto found = lives_.find(object_of(execution_.events[access].address));
    return found == lives_.end() ? std::span<const Action* const>() : found->second;
  }

  /// An access must happen before each end of a life, or else after some later beginning.
  bool is_outside_a_life(std::size_t access) {
    const std::span<const Action* const> life = life_of(access);
    if (life.empty()) return false;
    const bool is_foreign = life.front()->thread != execution_.events[access].thread;
    if (is_foreign && !evaluator_.model().properties.has_happens_before) return false;
    for (std::size_t i = life.size(); i-- > 0;) {
      const Action& action = *life[i];
      if (action.kind == Action::Kind::LifeBegins) {
        if (happens_before(evaluator_, action, access)) return false;
      } else if (!happens_before(evaluator_, access, action)) {
        return true;
      }
    }
    return false;
  }

  /// Whether the read sees the initial write of a cell that starts unset, or a write of an earlier life.
  bool reads_unset(std::size_t read) {
    const Execution::Event& event = execution_.events[read];
    if (execution_.layout->cell_at(event.address)->start != Cell::Start::Unset) return false;
    const std::size_t write = event.source.value();
    return !execution_.events[write].thread || std::ranges::any_of(life_of(read), [&](const Action* action) {
      return action->kind == Action::Kind::LifeBegins && happens_before(evaluator_, write, *action) &&
             happens_before(evaluator_, *action, read);
    });
  }

  cat::Evaluator& evaluator_;
  const Execution& execution_;
  /// For each local variable, the actions that begin and end its lives, in order.
  std::map<std::size_t, std::vector<const Action*>> lives_;
};

}  // namespace

std::optional<Execution::Failure> first_failure(const FailsAssertion& question, cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  const auto counts = [&](const Execution::Failure& failure) {
    return (failure.kind == FailureKind::Memory) == question.is_memory_error &&
           (!question.counts || question.counts(std::array{FaultSite{failure.thread, failure.origin}}));
  };
  if (const auto own = std::ranges::find_if(execution.failures, counts); own != execution.failures.end())
    return *own;
  if (execution.layout->is_program) return std::nullopt;

  MemoryFaults faults(evaluator);
  for (std::size_t id = 0; id < execution.events.size(); ++id) {
    const Execution::Event& event = execution.events[id];
    const std::string_view reason = event.thread && event.is_access() ? faults.fault_of(id) : "";
    if (reason.empty()) continue;
    const Execution::Failure failure{FailureKind::Undefined, *event.thread, event.origin, reason, {id}};
    if (counts(failure)) return failure;
  }
  return std::nullopt;
}

}  // namespace fenceline::questions
