// A thread is back in a state if it is at the same header in the same call, with the same live registers, if
// its changes to plain memory cancel out, and if nobody has written the plain memory that it has read since.

#include "machine/process/set_up.hpp"

namespace fenceline::machine {

/// The last visit to the present header, plus 1; or 0. A header that comes earlier in the code is taken to be
/// that of an outer loop, whose next iteration starts this loop afresh.
std::uint32_t Process::last_visit(const History& history, const Pause& pause) {
  for (auto index = static_cast<std::uint32_t>(history.visits.size());
       index > history.calls[pause.call].visits; --index) {
    const LoopVisit& visit = history.visits[index - 1];
    if (visit.call == pause.call && visit.at <= pause.at) return visit.at == pause.at ? index : 0;
  }
  return 0;
}

std::uint64_t Process::hash_of_state(std::span<const Register> live) {
  std::uint64_t hash = now_.written;
  for (const Register id : live) hash = mix_but_for_counters(hash, registers_[id]);
  return hash;
}

bool Process::pass_header() {
  constexpr std::size_t most_compared = 32;
  if (!keeps_to_budget()) return false;
  if (const std::optional<bool> goes_on = spin_ ? pass_header_alone() : std::nullopt) return *goes_on;
  const std::uint32_t last = last_visit(*own_, now_);
  if (!watch_clock(last)) return false;
  if (last == 0) return start_iteration(last);
  const std::uint64_t state = hash_of_state(image_.live_at(now_.at));
  if (own_->visits[last - 1].state == state && has_only_relocked(own_->visits[last - 1]))
    return stop_for_good(Stop::Ending::Wasted);
  std::size_t compared = 0;
  for (std::uint32_t index = last; index != 0 && compared++ < most_compared;
       index = own_->visits[index - 1].previous) {
    const LoopVisit earlier = own_->visits[index - 1];
    if (earlier.state != state || (earlier.step < steps_ && has_missed_a_write(earlier.step))) continue;
    const std::vector<Difference> counters =
        has_marks_ ? differences_from(earlier) : std::vector<Difference>();
    if (counters.empty()) return come_back(earlier, last);
    if (earlier.step < steps_) return come_back_but_for_counters(earlier, last, counters);
  }
  const LoopVisit& earlier = own_->visits[last - 1];
  if (earlier.step == steps_) return start_iteration(last);
  const bool may_count =
      earlier.changes == stop_.changes || earlier.iterations >= 2 || earlier.time.now != own_time().now;
  if (may_count || earlier.uses < own_->uses.size()) {
    const std::vector<Difference> differences = differences_from(earlier);
    return (!may_count || mark_counters(differences)) && start_after_change(last, differences);
  }
  return start_iteration(last);
}

const LoopVisit& Process::first_visit(const LoopVisit& visit) const {
  const LoopVisit* first = &visit;
  while (first->previous != 0) first = &own_->visits[first->previous - 1];
  return *first;
}

bool Process::has_had_a_chance(std::size_t since, std::size_t until) const {
  for (std::size_t step = since; step < std::min<std::size_t>(until, steps_); ++step) {
    if ((*stops_)[step].is_chance && told(step) != 0) return true;
  }
  return false;
}

/// Whether the iteration has had a chance, the one before it none, and an earlier one again. That could go on
/// for ever, and never become a spin.
bool Process::takes_turns_with_chance(const LoopVisit& visit) const {
  if (visit.previous == 0 || !has_had_a_chance(visit.step)) return false;
  const std::size_t before = own_->visits[visit.previous - 1].step;
  return !has_had_a_chance(before, visit.step) && has_had_a_chance(first_visit(visit).step, before);
}

/// Whether the iteration has come right after taking a lock, and has by chance only given that back and taken
/// it again. The thread might as well have taken it later. This is `lock(); while (!ready) wait();`.
bool Process::has_only_relocked(const LoopVisit& visit) {
  const Stack<Stop>& stops = *stops_;
  if (visit.step < 2 || steps_ < visit.step + 4 || stop_.changes != visit.changes + 2 ||
      !has_had_a_chance(visit.step))
    return false;
  const Stop& first = stops[visit.step - 1];
  const Stop& unlock = stops[steps_ - 3];
  const Stop& second = stops[steps_ - 1];
  return first.op == Opcode::FinishUpdate && first.exposures == visit.exposures &&
         unlock.op == Opcode::Store && unlock.cell == first.cell && unlock.value == told(visit.step - 2) &&
         second.at == first.at && second.cell == first.cell && second.value == first.value &&
         !second.writes_back && told(steps_ - 2) == unlock.value && second.exposures == stop_.exposures &&
         visit.shared_writes == now_.shared_writes &&
         std::ranges::all_of(differences_from(visit),
                             [&](const Difference& changed) { return is_in_clock(changed); });
}

// What happens by chance does not happen for ever. If it has led to writes, `choose` puts an end to it.
bool Process::come_back(const LoopVisit& earlier, std::uint32_t last) {
  const bool is_idle = earlier.changes == stop_.changes;
  if (is_idle) note_quiet_uses(earlier);
  if (has_had_a_chance(earlier.step))
    return is_idle ? stop_for_good(Stop::Ending::Wasted) : start_iteration(last);
  if (puts_off_repeat(earlier)) return start_iteration(last);
  stop_.earlier_sleeps = earlier.sleeps;
  const Value iterations = own_->visits[last - 1].iterations + 1;
  return is_idle ? stop_in_a_loop(Opcode::Idle, earlier.step, iterations)
                 : stop_at_repeat(earlier.step, earlier.time, iterations);
}

bool Process::stop_in_a_loop(Opcode op, std::uint32_t since, Value iterations) {
  stop_.op = op;
  stop_.at = 1;
  stop_.cell = no_cell;
  stop_.since = since;
  stop_.value = iterations;
  return false;
}

// Of the iterations since the last step, only the latest is kept.
bool Process::start_iteration(std::uint32_t last) {
  const std::span<const Register> live = image_.live_at(now_.at);
  const auto size = [](const auto& stack) { return static_cast<std::uint32_t>(stack.size()); };
  if (last == 0 || own_->visits[last - 1].step < steps_) {
    const std::uint32_t iterations = last == 0 ? 0 : own_->visits[last - 1].iterations + 1;
    if (iterations > limits_.open) {
      stop_.value = limits_.open;
      return stop_for_good(Stop::Ending::Cut);
    }
    own_->visits.push({.at = now_.at,
                       .call = now_.call,
                       .previous = last,
                       .iterations = iterations,
                       .step = steps_,
                       .changes = stop_.changes,
                       .registers = size(own_->states),
                       .uses = size(own_->uses)});
    own_->states.extend(live.size());
    last = size(own_->visits);
  }
  LoopVisit& visit = own_->visits[last - 1];
  visit.flips = size(own_->flips);
  visit.shared_writes = now_.shared_writes;
  visit.exposures = stop_.exposures;
  visit.sleeps = stop_.sleeps;
  visit.state = hash_of_state(live);
  visit.time = own_time();
  Word* word = own_->states.begin() + visit.registers;
  for (const Register id : live) *word++ = registers_[id];
  ++now_.at;
  return true;
}

std::size_t Process::last_iteration(std::size_t thread) const {
  const History& history = histories_[thread];
  const std::size_t steps = history.pauses.size() - 1;
  if (history.pauses.back().sleep.repeat == Sleep::Repeat::StopsHere) return history.pauses.back().sleep.step;
  if (image_.code[history.pauses.back().at].op != Opcode::Loop) return steps - 1;
  const LoopVisit& last = history.visits[last_visit(history, history.pauses.back()) - 1];
  return last.step < steps || last.previous == 0 ? last.step : history.visits[last.previous - 1].step;
}

std::vector<std::size_t> Process::visits_alike(std::size_t thread, std::size_t since) const {
  const History& history = histories_[thread];
  if (image_.code[history.pauses.back().at].op != Opcode::Loop) return {since};
  std::vector<std::size_t> found;
  std::uint64_t state = 0;
  for (std::uint32_t index = last_visit(history, history.pauses.back()); index != 0;) {
    const LoopVisit& visit = history.visits[index - 1];
    index = visit.previous;
    if (found.empty() ? visit.step != since : visit.state != state) continue;
    state = visit.state;
    found.push_back(visit.step);
  }
  return found;
}

}  // namespace fenceline::machine
