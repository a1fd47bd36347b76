// The part of the judge that looks for hangs and deadlock-prone executions.

#include "explore/leaves/judge.hpp"
#include "explore/leaves/repeats.hpp"
#include "questions/hangs.hpp"
#include "questions/reordering.hpp"
#include "questions/schedulers.hpp"

namespace fenceline::explore {

using questions::Hangs;
using questions::Reorders;

void Judge::look_for_endless() {
  if (!stops_.has_stuck || stops_.has_bound) return;
  const Staleness staleness = staleness_of(state_);
  for (std::size_t goal = 0; goal < goals_.questions.size(); ++goal) {
    const auto* const hang = std::get_if<Hangs>(goals_.questions[goal]);
    const bool may_hang = hang != nullptr && !staleness.rules_out_hang;
    const bool may_reorder = std::get_if<Reorders>(goals_.questions[goal]) != nullptr &&
                             !staleness.rules_out_reordering && (staleness.has_denial || stops_.has_repeat);
    if (may_hang && !state_.plan.untracked_cells.empty()) return look_for_untracked_hang(*hang);
    if (!may_hang && !may_reorder) continue;
    if (may_reorder && !subject_.properties().has_ordered) continue;
    std::vector<std::size_t> repeated_from;
    if (may_hang ? !staleness.has_moved_on : staleness.has_denial) try_repeating(goal, repeated_from);
    if (goals_.questions[goal] == nullptr || !stops_.has_repeat) continue;
    // The iterations at which the search has stopped do not repeat as they are, but later ones might.
    if (may_reorder) state_.gaps.may_reorder = true;
    if (may_hang && !state_.gaps.may_hang) state_.gaps.may_hang = keeps_promises(hang->promises);
  }
}

bool Judge::keeps_promises(const questions::Promises& promises) {
  if (state_.plan.preemption == Plan::Preemption::Never) return true;
  std::vector<std::size_t> repeated_from;
  for (const machine::Thread& thread : state_.threads) repeated_from.push_back(thread.now().since);
  return questions::keeps_promises(builder_.build({false, repeated_from}), promises);
}

/// A write of an iteration that can wait is not withheld. Whether an iteration can may depend on the loop's
/// state.
void Judge::look_for_unsure_reordering(std::span<const std::size_t> repeated_from) {
  if (!subject_.has_loops_with_state || state_.gaps.has_unsure_wait) return;
  evaluator_.load(execution_for({is_compiled_test(), repeated_from, true}));
  state_.work += 1000 * state_.order.size();
  state_.gaps.has_unsure_wait = !questions::denials_in(evaluator_).empty();
}

/// Tries each choice of the iterations that the remaining threads repeat.
void Judge::try_repeating(std::size_t goal, std::vector<std::size_t>& repeated_from) {
  constexpr std::size_t most_threads_with_a_choice = 4;
  if (repeated_from.size() == state_.threads.size()) {
    build(repeated_from);
    if (!try_witness(goal) && standing_ != Standing::Forbidden &&
        std::holds_alternative<Reorders>(*goals_.questions[goal]))
      look_for_unsure_reordering(repeated_from);
    return;
  }
  const machine::Thread& thread = state_.threads[repeated_from.size()];
  const bool has_come_back = thread.now().op == Opcode::Repeat || thread.now().op == Opcode::Idle;
  const bool has_a_choice =
      has_come_back && stops_.has_repeat && repeated_from.size() < most_threads_with_a_choice;
  for (const std::size_t step :
       has_a_choice ? thread.visits_alike() : std::vector<std::size_t>{thread.now().since}) {
    repeated_from.push_back(step);
    if (goals_.questions[goal] != nullptr) try_repeating(goal, repeated_from);
    repeated_from.pop_back();
  }
}

// With the cells that keep changing untracked, each loop is idle. A real hang, at any depth, is then a wait.
void Judge::look_for_untracked_hang(const Hangs& hang) {
  if (state_.gaps.may_hang || stops_.has_repeat || !sees_endless_writes()) return;
  evaluator_.load(builder_.build({}));
  state_.work += 500 * state_.order.size();
  state_.gaps.may_hang = questions::hangs(hang.promises, evaluator_);
}

/// A cell that is written for ever holds, in the end, only what the endless writers write. A real thread may
/// repeat many different iterations; the one that stands for them here is one that writes, if there is one.
bool Judge::sees_endless_writes() const {
  std::vector<const Event*> repeated;
  for (std::size_t thread = 0; thread < state_.threads.size(); ++thread) {
    const machine::Stop& stop = state_.threads[thread].now();
    if (stop.op != Opcode::Idle || state_.is_halted[thread] != 0) continue;
    for (std::size_t step = stop.since; step < graph_.steps(thread).size(); ++step) {
      const Event& event = graph_[graph_.steps(thread)[step]];
      if (event.kind == Event::Kind::Untracked) repeated.push_back(&event);
    }
  }
  return std::ranges::all_of(repeated, [&](const Event* read) {
    bool is_written = false;
    bool is_supplied = false;
    for (const Event* const write : repeated) {
      if (!is_write(write->op)) continue;
      is_written = is_written || write->cell == read->cell;
      is_supplied =
          is_supplied || state_.plan.untracked_writes.contains({write->thread, read->cell, read->value});
    }
    return !is_read(read->op) || !is_written || is_supplied;
  });
}

}  // namespace fenceline::explore
