// Starting, stopping and going back.

#include "machine/process/process.hpp"

#include "machine/process/flows.hpp"
#include "machine/process/set_up.hpp"
#include "support/limits.hpp"

namespace fenceline::machine {
namespace {

Stacks::Sizes sizes_of(const Stacks& stacks) {
  Stacks::Sizes sizes;
  Stacks::for_each(
      [&](auto stack, auto size) { sizes.*size = static_cast<std::uint32_t>((stacks.*stack).size()); });
  return sizes;
}

}  // namespace

Process::Process(const SetUp& set_up, const Deadline& deadline)
    : set_up_(set_up),
      image_(set_up.image),
      deadline_(deadline),
      is_traced_(true),
      objects_(image_, set_up.no_shape, {}, nullptr),
      histories_(1),
      starts_(1),
      throws_(1),
      unset_reads_(1) {
  registers_.reserve(image_.registers.size());
  for (const Value value : image_.registers) registers_.push_back({static_cast<std::uint64_t>(value)});
  registers_[image_.unset] = {0, UINT64_MAX};
  Stack<Stop> stops;
  start(0, {}, stops);
}

Process::Process(const Blueprint& blueprint, const Ordering& ordering, const Options& options, bool is_traced,
                 Flows* flows)
    : set_up_(blueprint.set_up),
      image_(set_up_.image),
      blueprint_(&blueprint),
      ordering_(&ordering),
      deadline_(options),
      is_traced_(is_traced),
      flows_(flows),
      objects_(image_, blueprint.shape, blueprint.cells, &set_up_.process.objects_),
      histories_(blueprint.shape.threads.size() + 1),
      registers_(set_up_.process.registers_),
      texts_(set_up_.process.texts_),
      omission_(set_up_.process.omission_),
      faults_(set_up_.process.faults_),
      starts_(histories_.size()),
      throws_(set_up_.process.throws_),
      unset_reads_(set_up_.process.unset_reads_) {
  throws_.resize(histories_.size());
  unset_reads_.resize(histories_.size());
}

// The first thread must be started first, while the registers are as the set-up has left them.
std::uint64_t Process::start(std::size_t thread, LoopLimits limits, Stack<Stop>& stops) {
  limits_ = limits;
  enter(thread, stops);
  if (thread == 0 && blueprint_ != nullptr) {
    const Process& origin = set_up_.process;
    static_cast<Stacks&>(*own_) = origin.histories_[0];
    now_ = origin.now_;
    stop_ = origin.stop_;
    floor_ = origin.floor_;
    if (origin.can_go_on_) run();
    return leave();
  }
  const Routine& routine = image_.routines[thread == 0 ? image_.main_routine : image_.thread_routine];
  for (const Register id : routine.parameters) registers_[id] = {thread};
  own_->calls.push({.state = 1});
  now_ = {.at = routine.first};
  stop_ = {};
  floor_ = {};
  run();
  return leave();
}

std::uint64_t Process::resume(std::size_t thread, const Answer& answer, Stack<Stop>& stops) {
  const std::size_t faults = faults_.size();
  enter(thread, stops);
  most_spun_ = UINT64_MAX;
  run_on(answer);
  if (unsettled_spin_ && stop_.op != Opcode::Bound) {
    most_spun_ = *unsettled_spin_;
    drop_run(thread);
    faults_.resize(faults);
    if (flows_ != nullptr) flows_->take_back();
    enter(thread, stops);
    run_on(answer);
  }
  return leave();
}

void Process::run_on(const Answer& answer) {
  now_ = own_->pauses.back();
  stop_ = stops_->back();
  floor_ = now_.sizes;
  stop_.is_chance = false;
  stop_.history = mix(mix(stop_.history, stop_.site),
                      2 * static_cast<std::uint64_t>(answer.value) + std::uint64_t{answer.fails_spuriously});
  now_.told = answer.value;
  now_.was_spurious = answer.fails_spuriously;
  const Instruction& instruction = image_.code[now_.at];
  const std::span<const Register> live = image_.live_at(now_.at);
  restore(live, now_.sizes.saved - live.size());
  if (now_.phase == Pause::Phase::FenceAfter) {
    const Few results = results_of(instruction);
    restore({results.items.data(), results.count}, now_.sizes.saved - live.size() - results.count);
  }
  if (flows_ != nullptr) flows_->take_step(steps_ - 1, is_read(stop_.op));
  if (finish_step(instruction, answer)) run();
}

void Process::enter(std::size_t thread, Stack<Stop>& stops) {
  thread_ = static_cast<std::uint32_t>(thread);
  steps_ = static_cast<std::uint32_t>(stops.size());
  own_ = &histories_[thread];
  stops_ = &stops;
  work_ = 0;
  next_look_ = 1U << 16U;
  most_flips_ = own_->flips.size() + (1U << 16U);
  spin_.reset();
  spun_ = 0;
  unsettled_spin_.reset();
  if (flows_ != nullptr) flows_->enter(thread);
}

std::uint64_t Process::leave() {
  if (now_.phase == Pause::Phase::FenceAfter) {
    const Few results = results_of(image_.code[now_.at]);
    save({results.items.data(), results.count});
  }
  if (!can_go_on_) save(image_.live_at(now_.at));
  now_.sizes = sizes_of(*own_);
  now_.stamp = ++clock_;
  stop_.site = static_cast<std::uint32_t>(mix(own_->calls[now_.call].path, now_.at) >> 32U);
  own_->pauses.push(now_);
  stops_->push(stop_);
  return work_;
}

void Process::flip_since(const History& history, std::size_t first) {
  for (std::size_t index = first; index < history.flips.size(); ++index)
    *history.flips[index].word ^= history.flips[index].bits;
}

void Process::undo(std::size_t thread) {
  histories_[thread].pauses.pop();
  drop_run(thread);
}

/// Takes back what the thread has done since its last stop.
void Process::drop_run(std::size_t thread) {
  History& history = histories_[thread];
  const Stacks::Sizes& sizes = history.pauses.back().sizes;
  flip_since(history, sizes.flips);
  Stacks::for_each([&](auto stack, auto size) { (history.*stack).cut(sizes.*size); });
}

void Process::shelve(std::size_t thread, std::size_t step) {
  History& history = histories_[thread];
  const Stacks::Sizes sizes = history.pauses[step].sizes;
  flip_since(history, sizes.flips);
  Stacks::for_each([&](auto stack, auto size) {
    (history.*stack).move_top((history.*stack).size() - sizes.*size, shelf_.*stack);
  });
  history.pauses.move_top(history.pauses.size() - 1 - step, shelf_.pauses);
}

void Process::take_back(std::size_t thread, std::size_t steps) {
  History& history = histories_[thread];
  const std::size_t flips = history.flips.size();
  shelf_.pauses.move_top(steps, history.pauses);
  const Stacks::Sizes& sizes = history.pauses.back().sizes;
  Stacks::for_each([&](auto stack, auto size) {
    (shelf_.*stack).move_top(sizes.*size - (history.*stack).size(), history.*stack);
  });
  flip_since(history, flips);
}

bool Process::stop_at_step(const Form& form, CellId cell, Value value, bool writes_back) {
  if (steps_ >= limits::explored_steps / 2)
    return stop_for_good(Stop::Ending::Cut, "takes more than the limit of " +
                                                std::to_string(limits::explored_steps / 2) + " steps");
  const std::uint32_t index = blueprint_->index_of(form);
  if (index == no_id) {
    needs_ = {.forms = {form}};
    return needs_shape();
  }
  stop_.op = form.op;
  stop_.at = index;
  stop_.cell = cell;
  stop_.value = value;
  stop_.writes_back = writes_back;
  if (!spin_) return false;
  const std::optional<Answer> answer = answer_alone();
  return answer && finish_step(image_.code[now_.at], *answer);
}

bool Process::stop_for_good(Stop::Ending ending, const std::string& why) {
  stop_.op = ending >= Stop::Ending::Cut ? Opcode::Bound : Opcode::End;
  stop_.at = 0;
  stop_.ending = ending;
  now_.has_ended = ending == Stop::Ending::Returned;
  stop_.is_refused = ending == Stop::Ending::Refused;
  now_.phase = Pause::Phase::Start;
  now_.why = static_cast<std::uint32_t>(std::ranges::find(texts_, why) - texts_.begin());
  if (now_.why == texts_.size()) texts_.push_back(why);
  return false;
}

bool Process::end_set_up() {
  can_go_on_ = true;
  return false;
}

Spot Process::here() {
  floor_.calls = std::max(floor_.calls, now_.call + 1);
  return {thread_, steps_, now_.at, now_.call};
}

Spot Process::spot_of(std::size_t thread, std::size_t step) const {
  const Pause& its = pause(thread, step);
  return {static_cast<std::uint32_t>(thread), static_cast<std::uint32_t>(step), its.at, its.call};
}

void Process::report(Fault fault) {
  constexpr std::ptrdiff_t most_kept = 100;
  ++stop_.failures;
  const bool is_memory_error = fault.failure == FailureKind::Memory;
  (is_memory_error ? stop_.has_memory_error : stop_.has_failed) = true;
  if (!is_traced_) return;
  // The model of a CPU may drop those that are about order, so they take the place of no other.
  const auto is_certain = [](const Fault& one) { return !one.is_about_order(); };
  if (is_memory_error && is_certain(fault) && std::ranges::count_if(faults_, is_certain) >= most_kept) return;
  fault.spot = here();
  if (!is_memory_error) fault.thrown = throws_[thread_];
  if (fault.body != nullptr) {
    fault.birth = fault.body->story.birth;
    fault.death = fault.body->story.death;
  }
  faults_.push_back(std::move(fault));
}

bool Process::fail(Fault fault) {
  report(std::move(fault));
  return stop_for_good(Stop::Ending::Quit);
}

bool Process::was_spurious(std::size_t step) const {
  return step + 1 == steps_ ? now_.was_spurious : own_->pauses[step + 1].was_spurious;
}

Value Process::told(std::size_t step) const {
  return step + 1 == steps_ ? now_.told : own_->pauses[step + 1].told;
}

}  // namespace fenceline::machine
