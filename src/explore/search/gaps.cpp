#include "explore/search/gaps.hpp"

namespace fenceline::explore {
namespace {

void add_use(CellUse& use, const CellUse& other) {
  use.labels |= other.labels;
  use.late_labels |= other.late_labels;
  use.idle_labels |= other.idle_labels;
  use.pruned_labels |= other.pruned_labels;
  use.commuted |= other.commuted;
  use.is_polled_local |= other.is_polled_local;
  use.keeps_changing |= other.keeps_changing;
  use.relied_on |= other.relied_on;
  use.refuted |= other.refuted;
}

}  // namespace

void Gaps::add(const Gaps& other) {
  if (!bound) bound = other.bound;
  if (!repeat) repeat = other.repeat;
  if (undefined_value == nullptr) undefined_value = other.undefined_value;
  if (undecided_dependency == nullptr) undecided_dependency = other.undecided_dependency;
  most_noticed = std::max(most_noticed, other.most_noticed);
  most_noticed_by_any = std::max(most_noticed_by_any, other.most_noticed_by_any);
  most_guessers = std::max(most_guessers, other.most_guessers);
  for (bool Gaps::*const fact : {&Gaps::has_idled, &Gaps::has_written_back, &Gaps::may_hang,
                                 &Gaps::may_reorder, &Gaps::may_end_in_a_circle, &Gaps::has_unsure_wait,
                                 &Gaps::has_undefined_result, &Gaps::is_count_undecided, &Gaps::needs_order})
    this->*fact = this->*fact || other.*fact;
  for (const auto& [place, values] : other.guesses) guesses[place].insert(values.begin(), values.end());
  undecided_goals.insert(other.undecided_goals.begin(), other.undecided_goals.end());
  undecided_states.insert(other.undecided_states.begin(), other.undecided_states.end());
  untracked_writes.insert(other.untracked_writes.begin(), other.untracked_writes.end());
  for (Assumption Gaps::*const assumption : {&Gaps::sinking_writes, &Gaps::repeated_writes, &Gaps::hazards}) {
    (this->*assumption).relied_on.add((other.*assumption).relied_on);
    (this->*assumption).refuted.add((other.*assumption).refuted);
  }
  needs.add(other.needs);
  counter_uses.add(other.counter_uses);
  if (omission.empty()) omission = other.omission;
  cells.resize(std::max(cells.size(), other.cells.size()));
  for (std::size_t cell = 0; cell < other.cells.size(); ++cell) add_use(cells[cell], other.cells[cell]);
}

}  // namespace fenceline::explore
