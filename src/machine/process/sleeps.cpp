// In `lock(); while (!ready) wait_for(...);` the thread holds the lock at the header of the loop. If it
// stopped there, no other could go on, and whatever others do during its sleep would be in the middle of its
// repeat.
//
// So where an iteration writes before a sleep, and has not undone its writes since, the thread goes on to the
// next sleep. If it has the state there that it had at the last, the repeat runs from one to the other: lock,
// look, unlock.

#include "machine/process/set_up.hpp"

namespace fenceline::machine {

/// For a thread that is back in the state of an earlier visit.
bool Process::puts_off_repeat(const LoopVisit& earlier) {
  Sleep& last = now_.sleep;
  const bool puts_off = last.repeat == Sleep::Repeat::None && earlier.changes < last.changes &&
                        !has_undone_its_writes(last.step - 1);
  last.repeat = puts_off ? Sleep::Repeat::IsDue : Sleep::Repeat::None;
  return puts_off;
}

bool Process::sleep(const Transfer& transfer) {
  ++stop_.sleeps;
  Sleep& last = now_.sleep;
  const std::uint64_t state = hash_of_whole_state();
  if (last.repeat == Sleep::Repeat::IsDue) {
    if (state == last.state && !has_missed_a_write(last.step) && !has_had_a_chance(last.step)) {
      last.repeat = Sleep::Repeat::StopsHere;
      stop_.earlier_sleeps = stop_.sleeps - 1;
      return stop_at_repeat(last.step, last.time, stop_.repeats + 1);
    }
    last.repeat = Sleep::Repeat::HasFailed;
  }
  last = {state, steps_, stop_.changes, own_time(), last.repeat};
  return give(transfer, 0);
}

/// Unlike that of a loop's header, it takes in the callers.
std::uint64_t Process::hash_of_whole_state() const {
  std::uint64_t hash = mix(mix(now_.written, own_->calls[now_.call].path), now_.at);
  for (const Register id : image_.live_at(now_.at)) hash = mix_but_for_counters(hash, registers_[id]);
  for (std::uint32_t index = now_.call; index != 0; index = own_->calls[index].caller) {
    const Activation& call = own_->calls[index];
    for (const Word& word : std::span(own_->saved.begin() + call.saved, image_.live_at(call.from).size()))
      hash = mix_but_for_counters(hash, word);
  }
  return hash;
}

}  // namespace fenceline::machine
