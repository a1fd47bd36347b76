// A thread whose iteration has changed only counters spins on alone: each read finds what it found before,
// and is no step. That ends when a branch on a counter has led to another read or another state, so that the
// search sees the loop in each phase that differs. If no branch has a new way left to go, the thread is idle.
//
// An iteration that ends the spin after a read might have gone on with some other value. So the thread is run
// again, and spins alone only up to the start of that iteration. The same is done at each new way of a
// counter that is late: one that some iteration has branched on after a read, and then not been quiet.

#include <utility>

#include "machine/process/flows.hpp"
#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

bool can_be_told_again(const Stop& stop) { return is_event(stop.op) || stop.is_chance; }

}  // namespace

/// Whether the reads of the last iteration may surely find the same again. One read may keep an earlier one
/// from that, unless it has not done so before.
bool Process::can_spin_alone(const LoopVisit& earlier) const {
  const Stack<Stop>& stops = *stops_;
  const std::size_t length = steps_ - earlier.step;
  if (length == 1 || (length == 2 && stops[steps_ - 1].writes_back))
    return can_be_told_again(stops[earlier.step]);
  return has_read_as_before(earlier);
}

bool Process::has_read_as_before(const LoopVisit& earlier) const {
  const Stack<Stop>& stops = *stops_;
  const std::size_t length = steps_ - earlier.step;
  if (earlier.previous == 0 || own_->visits[earlier.previous - 1].step + length != earlier.step) return false;
  for (std::size_t step = earlier.step; step < steps_; ++step) {
    if (!can_be_told_again(stops[step]) || stops[step].site != stops[step - length].site ||
        stops[step].cell != stops[step - length].cell || told(step) != told(step - length) ||
        was_spurious(step) != was_spurious(step - length))
      return false;
  }
  return true;
}

std::optional<Answer> Process::answer_alone() {
  const std::size_t step = spin_.value().step++;
  if (step < steps_ && own_->pauses[step].at == now_.at && (*stops_)[step].op == stop_.op &&
      (*stops_)[step].cell == stop_.cell && (*stops_)[step].value == stop_.value &&
      (!std::exchange(spin_->may_have_changed, false) || is_as_it_was(step))) {
    if (!unsettled_spin_) unsettled_spin_ = spun_;
    if (flows_ != nullptr) flows_->repeat_step(static_cast<std::uint32_t>(step), is_read(stop_.op));
    return Answer{told(step), was_spurious(step)};
  }
  spin_.reset();
  return std::nullopt;
}

/// Whether the thread's state is the one that it had at an earlier step, but for counters.
bool Process::is_as_it_was(std::size_t step) const {
  const auto are_alike = [](const Word& a, const Word& b) {
    return a.counter == b.counter && (a.counter != 0 || (a.bits == b.bits && a.unset == b.unset));
  };
  const Pause& then = own_->pauses[step];
  const std::span<const Register> live = image_.live_at(now_.at);
  const Word* const saved = own_->saved.begin() + then.sizes.saved - live.size();
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (!are_alike(saved[i], registers_[live[i]])) return false;
  }
  for (std::uint32_t call = now_.call, earlier = then.call; call != earlier;) {
    const Activation& own = own_->calls[call];
    const Activation& other = own_->calls[earlier];
    const Word* const first = own_->saved.begin() + own.saved;
    if (own.depth != other.depth || own.from != other.from ||
        !std::equal(first, first + image_.live_at(own.from).size(), own_->saved.begin() + other.saved,
                    are_alike))
      return false;
    call = own.caller;
    earlier = other.caller;
  }
  return now_.written == then.written;
}

/// Whether the thread goes on; or nothing if it no longer spins alone.
std::optional<bool> Process::pass_header_alone() {
  constexpr std::uint64_t rounds_to_be_sure = 16;
  Spin& spin = spin_.value();
  const LoopVisit earlier = own_->visits[spin.visit];
  if (earlier.at != now_.at || earlier.call != now_.call) {
    ++now_.at;
    return true;
  }
  if (earlier.time.now != own_time().now) mark_clock();
  if (spin.has_turned || spin.step != steps_ || hash_of_state(image_.live_at(now_.at)) != earlier.state) {
    spin_.reset();
    return std::nullopt;
  }
  spin.step = earlier.step;
  if (unsettled_spin_ == spun_++) unsettled_spin_.reset();
  if (std::exchange(spin.has_new_uses, false)) note_quiet_uses(earlier);
  const std::uint32_t last = last_visit(*own_, now_);
  if (own_->visits[last - 1].time.last_read != own_time().last_read) leap_while_spinning();
  if (++spin.iterations > 2 * spin.last_doubt + rounds_to_be_sure ||
      differences_from(own_->visits[last - 1]).empty())
    return come_back(earlier, last);
  if (spun_ == most_spun_) spin_.reset();
  return start_iteration(last);
}

}  // namespace fenceline::machine
