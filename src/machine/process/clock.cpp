// A loop that sleeps or reads the clock is never back in a state, since the time has moved on.
//
// So the thread's clock is marked like a counter, with `time_counter`, and so are the values that an
// iteration takes from it. Which times a loop sees is up to us: all that must not be missed is that a
// deadline comes. Before a loop that reads the clock counts as going on for ever, the clock leaps ahead by
// weeks. If that may pass two deadlines at once, the search proves nothing.
//
// A value that an iteration computes from its own old value is no mere time. It gets a counter of its own.

#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

/// The granules of `fenceline_clock`, in `runtime/c/clock.c`.
constexpr std::size_t present_time = 0;
constexpr std::size_t last_reading = 1;

/// 22 days, which an `int` of milliseconds still holds.
constexpr std::uint64_t longest_leap = 1'900'000'000'000'000;

}  // namespace

Body* Process::own_clock() {
  return set_up_.clock == no_id ? nullptr : objects_.find(address_in_slot(thread_ + 1, set_up_.clock, 0));
}

Time Process::own_time() {
  const Body* const clock = own_clock();
  return clock == nullptr ? Time()
                          : Time{clock->granules[present_time].bits, clock->granules[last_reading].bits};
}

/// At a header. `last` is the last visit to it.
bool Process::watch_clock(std::uint32_t last) {
  if (blueprint_ == nullptr) return true;
  if (blueprint_->shape.timed_loops.contains(now_.at)) {
    mark_clock();
    return true;
  }
  if (last == 0 || own_->visits[last - 1].step == steps_ || own_->visits[last - 1].time.now == own_time().now)
    return true;
  needs_ = {.timed_loops = {now_.at}};
  return needs_shape();
}

void Process::mark_clock() {
  Body& clock = *own_clock();
  for (std::size_t index = 0; index < clock.size / 8; ++index) {
    Granule granule = clock.granules[index];
    granule.counters = time_counter * 0x0101'0101'0101'0101U;
    set_granule(clock, index, granule, 0);
  }
  has_marks_ = true;
}

bool Process::is_in_clock(const Difference& changed) {
  return changed.body != nullptr && changed.body == own_clock();
}

void Process::advance_clock(std::uint64_t nanoseconds) {
  Body& clock = *own_clock();
  Granule granule = clock.granules[present_time];
  granule.bits = std::min<std::uint64_t>(granule.bits + nanoseconds, INT64_MAX);
  set_granule(clock, present_time, granule, 0xFF);
}

bool Process::stop_at_repeat(std::uint32_t since, const Time& then, Value iterations) {
  stop_.awaits_leap =
      own_time().last_read != then.last_read && (stop_.leapt_at == 0 || stop_.leapt_at < since);
  return stop_in_a_loop(Opcode::Repeat, since, iterations);
}

/// The leap comes last, so that the search sees as many repeats as it would with no deadline.
void Process::leave_repeat() {
  if (++stop_.repeats >= limits_.repeats && stop_.awaits_leap) {
    advance_clock(longest_leap);
    stop_.leapt_at = steps_;
  }
  stop_.awaits_leap = false;
  if (now_.sleep.repeat == Sleep::Repeat::StopsHere)
    now_.sleep = {now_.sleep.state, steps_, stop_.changes, own_time()};
}

void Process::note_branch_on_time(const LoopVisit& visit, CounterUses::Way way) {
  const PlaceId place = image_.place_of[now_.at];
  if (place != no_id && image_.places[place].frame.owner >= Frame::Owner::Standard) return;
  counter_uses_.on_time.insert({visit.at, stop_.leapt_at > first_visit(visit).step, {now_.at, way}});
}

/// A thread that spins alone takes no steps, so it can afford to see each deadline come in its turn.
void Process::leap_while_spinning() {
  Spin& spin = spin_.value();
  if (spin.next_leap > longest_leap / 2) return;
  advance_clock(spin.next_leap);
  spin.next_leap *= 2;
  spin.last_doubt = spin.iterations;
}

}  // namespace fenceline::machine
