// A waiting loop often counts its rounds, to choose between spinning, yielding and sleeping. It is then never
// back in a state, and each round would be one more chance to read a new value.
//
// So what an iteration has changed is taken for a counter. Values that come from it are marked, and are left
// out when states are compared. If the next iteration changes nothing else, the thread spins on alone: see
// `spins.cpp`.
//
// This loses executions only if the counter matters in some other way, as in `assert(rounds < 5)`. Each use
// is recorded. `CounterUses::that_matter` finds those counters, and the next search leaves them unmarked.

#include <utility>

#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

bool is_same_branch(const CounterUse& use, std::uint32_t at, bool outcome) {
  return use.at == at && use.outcome == outcome;
}

CounterUses::Way way_of(bool outcome) { return outcome ? CounterUses::Way::True : CounterUses::Way::False; }

}  // namespace

std::vector<Process::Difference> Process::differences_from(const LoopVisit& visit, bool of_memory_alone) {
  std::vector<Difference> found;
  const std::span<const Register> live = image_.live_at(now_.at);
  for (std::size_t i = 0; i < live.size() && !of_memory_alone; ++i) {
    const Word& then = own_->states[visit.registers + i];
    const Word& word = registers_[live[i]];
    if (word.bits != then.bits && word.unset == then.unset)
      found.push_back({.id = live[i], .counter = word.counter});
  }
  std::vector<Flip> net;
  for (std::size_t index = visit.flips; index < own_->flips.size(); ++index) {
    const Flip& flip = own_->flips[index];
    if (flip.body != no_id && objects_.with_id(flip.body).is_alive()) net.push_back(flip);
  }
  std::ranges::sort(
      net, {}, [&](const Flip& flip) { return std::pair(objects_.with_id(flip.body).start, flip.word); });
  for (auto first = net.begin(); first != net.end();) {
    Flip all = *first;
    for (++first; first != net.end() && first->word == all.word; ++first) {
      all.bits ^= first->bits;
      all.bytes |= first->bytes;
    }
    if (all.bits == 0) continue;
    Body& body = objects_.with_id(all.body);
    const std::size_t index = reinterpret_cast<Granule*>(all.word) - body.granules.get();
    found.push_back(
        {0, &body, index, all.bytes, body.read(8 * index + std::countr_zero(all.bits) / 8, 1).counter});
  }
  return found;
}

bool Process::mark_counters(std::span<const Difference> differences) {
  for (const Difference& changed : differences) {
    const Counter counter{now_.at,
                          changed.body != nullptr ? changed.body->start + 8 * changed.granule : changed.id};
    if (changed.counter > time_counter || is_in_clock(changed)) continue;
    if (blueprint_->shape.exact_counters.contains(counter)) {
      mark(changed, 0);
      continue;
    }
    const std::size_t id = std::ranges::find(counters_, counter) - counters_.begin();
    if (id > std::numeric_limits<CounterId>::max()) {
      needs_ = {.exact_counters = {counter}};
      for (const Counter& known : counters_) {
        if (!counter_uses_.ignored.contains(known)) needs_.exact_counters.insert(known);
      }
      return needs_shape();
    }
    if (id == counters_.size()) counters_.push_back(counter);
    mark(changed, static_cast<CounterId>(id));
    has_marks_ = true;
  }
  return true;
}

void Process::mark(const Difference& changed, CounterId counter) {
  if (changed.body == nullptr) {
    registers_[changed.id].counter = counter;
    return;
  }
  Granule granule = changed.body->granules[changed.granule];
  for (std::size_t byte = 0; byte < 8; ++byte) {
    const std::uint64_t old = granule.counters >> 8 * byte & 0xFFU;
    if ((changed.bytes >> byte & 1) != 0 && old <= time_counter)
      granule.counters ^= (old ^ counter) << 8 * byte;
  }
  set_granule(*changed.body, changed.granule, granule, 0);
}

void Process::ignore(std::span<const Difference> differences) {
  for (const Difference& changed : differences) {
    if (changed.counter > time_counter) counter_uses_.ignored.insert(counters_[changed.counter]);
  }
}

bool Process::come_back_but_for_counters(const LoopVisit& earlier, std::uint32_t last,
                                         std::span<const Difference> differences) {
  const bool is_quiet = earlier.changes == stop_.changes;
  const std::span<const CounterUse> uses(own_->uses.begin() + earlier.uses, own_->uses.end());
  const auto matters = [&](const CounterUse& use) {
    return (!use.is_branch || (!is_quiet && use.counter != time_counter)) &&
           std::ranges::count(differences, use.counter, &Difference::counter) > 0;
  };
  const bool has_read_time = earlier.time.last_read != own_time().last_read;
  // A mark of time from before the loop does not show that the value is a new reading.
  const auto is_unexplained = [&](const Difference& changed) {
    return changed.counter == 0 || (changed.counter == time_counter && !is_in_clock(changed) &&
                                    (!has_read_time || earlier.previous == 0));
  };
  if (!mark_counters(differences)) return false;
  if (std::ranges::any_of(uses, matters) || std::ranges::any_of(differences, is_unexplained))
    return start_after_change(last, differences);
  ignore(differences);
  if (!is_quiet || std::ranges::none_of(uses, &CounterUse::is_branch)) return come_back(earlier, last);
  note_quiet_uses(earlier);
  const bool spins = own_->visits[last - 1].step == earlier.step && can_spin_alone(earlier);
  if (!spins && takes_turns_with_chance(earlier)) return come_back(earlier, last);
  if (!start_iteration(last)) return false;
  if (spins && earlier.change != 0) counter_uses_.spun_after.insert(earlier.change);
  if (spins && spun_ < most_spun_) spin_ = {last - 1, earlier.step};
  return true;
}

void Process::use_counter(CounterId counter, bool is_branch, bool outcome) {
  Stack<CounterUse>& uses = own_->uses;
  const auto has_gone = [&](std::size_t first, bool way) {
    return std::any_of(uses.begin() + first, uses.end(),
                       [&](const CounterUse& use) { return is_same_branch(use, now_.at, way); });
  };
  if (spin_) {
    const LoopVisit& first = first_visit(own_->visits[spin_->visit]);
    const bool may_change = counters_[counter].first == first.at || hides_another_[counter];
    if (is_branch && may_change && !has_gone(first.uses, !outcome)) spin_->last_doubt = spin_->iterations;
    const bool is_new = !has_gone(first.uses, outcome);
    if (is_new) spin_->may_have_changed = spin_->has_new_uses = true;
    if (is_new && unsettled_spin_) {
      counter_uses_.turn_after_reads.insert(counters_[counter]);
      if (blueprint_->shape.late_counters.contains(counters_[counter])) spin_->has_turned = true;
    }
    if (is_new && !is_branch) spin_.reset();
  }
  const std::size_t recent = std::max(floor_.uses, own_->visits.empty() ? 0 : own_->visits.back().uses);
  const auto is_this = [&](const CounterUse& use) {
    return use.counter == counter && is_same_branch(use, now_.at, outcome);
  };
  if (std::any_of(uses.begin() + recent, uses.end(), is_this)) return;
  const LoopVisit* const visit = spin_ ? nullptr : last_visit_for(counter);
  const std::uint64_t after_reads =
      visit != nullptr && visit->step < steps_ ? hash_of_answers(now_.at, visit->step) : 0;
  if (counter == time_counter && is_branch && visit != nullptr) note_branch_on_time(*visit, way_of(outcome));
  uses.push({now_.at, counter, is_branch, outcome, after_reads});
  if (after_reads != 0 && !blueprint_->shape.late_counters.contains(counters_[counter]))
    counter_uses_.after_reads.emplace(counters_[counter], after_reads);
  if (noted_uses_.insert(std::uint64_t{now_.at} << 16U | counter << 2U | std::uint64_t{outcome}).second)
    counter_uses_.uses.insert(
        {counters_[counter], {now_.at, is_branch ? way_of(outcome) : CounterUses::Way::NoBranch}});
}

/// The mark of a value that comes from two, either of which may be 0. Time hides no other mark.
CounterId Process::mix_counters(CounterId kept, CounterId other) {
  if (kept <= time_counter || other <= time_counter) return std::max(kept, other);
  if (other != kept && noted_uses_.insert(std::uint64_t{1} << 63U | kept << 8U | other).second) {
    hides_another_.set(kept);
    counter_uses_.hidden.insert({counters_[kept], counters_[other]});
  }
  return kept;
}

/// To the loop that it counts in, or null. Time counts in any.
const LoopVisit* Process::last_visit_for(CounterId counter) const {
  for (std::size_t index = own_->visits.size(); index-- > 0;) {
    const LoopVisit& visit = own_->visits[index];
    if (counter == time_counter ? blueprint_->shape.timed_loops.contains(visit.at)
                                : visit.at == counters_[counter].first)
      return &visit;
  }
  return nullptr;
}

std::uint64_t Process::hash_of_answers(std::uint64_t hash, std::size_t since) const {
  for (std::size_t step = since; step < steps_; ++step)
    hash = mix(mix(hash, told(step)), std::uint64_t{was_spurious(step)});
  return hash;
}

/// As in `while (turn.load() != rounds++)`, where it is not the same in which iteration a value is read.
void Process::note_mix_with_read(const Word& word) {
  if (word.counter <= time_counter || word.read_at == 0) return;
  const LoopVisit* const visit = last_visit_for(word.counter);
  if (visit != nullptr && word.read_at > visit->step)
    counter_uses_.meet_reads.insert(counters_[word.counter]);
}

void Process::note_quiet_uses(const LoopVisit& visit) {
  for (std::size_t index = visit.uses; index < own_->uses.size(); ++index) {
    const CounterUse& use = own_->uses[index];
    if (use.after_reads != 0) counter_uses_.quiet_after_reads.insert(use.after_reads);
    if (use.is_branch && noted_uses_.insert(std::uint64_t{use.at} << 16U | std::uint64_t{use.outcome}).second)
      counter_uses_.quiet.insert({use.at, way_of(use.outcome)});
  }
}

/// For an iteration that has not come back to a state.
bool Process::start_after_change(std::uint32_t last, std::span<const Difference> differences) {
  const LoopVisit earlier = own_->visits[last - 1];
  if (!start_iteration(last)) return false;
  LoopVisit& visit = own_->visits.back();
  const auto is_counter = [](const Difference& changed) { return changed.counter != 0; };
  // The states differ only in their marks, as when a value was taken for a counter and is now written anew.
  if (earlier.changes == visit.changes && earlier.shared_writes == visit.shared_writes &&
      std::ranges::all_of(differences, is_counter) && has_read_as_before(earlier) && earlier.change != 0) {
    visit.change = earlier.change;
    return true;
  }
  if (earlier.changes == visit.changes)
    visit.change = hash_of_answers(mix(visit.state, own_->calls[now_.call].path), earlier.step);
  for (const Difference& changed : differences) {
    if (changed.counter > time_counter)
      counter_uses_.outlast_changes.emplace(counters_[changed.counter], visit.change);
  }
  return true;
}

}  // namespace fenceline::machine
