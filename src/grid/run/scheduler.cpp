// Threads that have no choice to make run first. So a read sees as many writes as it can before it chooses.

#include <fmt/format.h>

#include "grid/run/machine.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {

Machine::Machine(const Subject& subject, const Plan& plan, Notes& notes, Choices& choices, Oracle& oracle)
    : subject_(subject),
      plan_(plan),
      notes_(notes),
      choices_(choices),
      oracle_(oracle),
      paths_(subject, oracle, state_) {
  for (const bool is_on_host : {false, true}) {
    if (is_on_host && !subject.gpu.host) continue;
    const Image& image = subject.image(is_on_host);
    std::vector<Word>& registers = register_files_.at(static_cast<std::size_t>(is_on_host));
    for (const Value value : image.registers) registers.push_back({static_cast<std::uint64_t>(value)});
    registers[image.unset] = {0, UINT64_MAX};
  }
  subject.is_litmus ? start_litmus_test() : start();
}

void Machine::go_back_to(const State& earlier) {
  state_ = earlier;
  counted_ = state_.instructions;
}

bool Machine::step() {
  subject_.task.deadline.spend(100 +
                               3 * (state_.instructions - std::exchange(counted_, state_.instructions)));
  // A step must follow from the state alone, or a run could not be repeated from a snapshot.
  paths_.forget();
  if (!state_.ready.empty()) {
    const Index thread = state_.ready.front();
    state_.ready.pop_front();
    run_thread(thread);
    return true;
  }
  if (open_lanes(false) || start_part()) return true;
  if ((state_.choosing.empty() || state_.choosing.begin()->first > UINT32_MAX || plan_.seed != 0) &&
      wake(false))
    return true;
  if (state_.choosing.empty()) return force() || wake(true) || open_lanes(true);
  select(state_.choosing.begin()->second);
  state_.choosing.erase(state_.choosing.begin());
  choose_source();
  return true;
}

void Machine::select(Index thread) {
  id_ = thread;
  self_ = &state_.threads[thread];
  image_ = &subject_.image(self_->is_on_host);
  registers_ = register_files_[static_cast<std::size_t>(self_->is_on_host)].data();
}

void Machine::load_registers(const Thread& thread) {
  const Word* word = thread.saved.data() + thread.saved.size() - thread.kept.size();
  for (const Register id : thread.kept) registers_[id] = *word++;
}

void Machine::run_thread(Index thread) {
  select(thread);
  load_registers(*self_);
  self_->saved.resize(self_->saved.size() - std::exchange(self_->kept, {}).size());
  self_->has_started = true;
  patience_ = state_.instructions + longest_run();
  if (const auto results = std::exchange(self_->results, std::nullopt)) give((*results)[0], (*results)[1]);
  run_instructions();
}

bool Machine::stop(Status status, std::span<const Register> kept) {
  self_->status = status;
  self_->kept = kept;
  for (const Register id : kept) self_->saved.push_back(registers_[id]);
  return false;
}

bool Machine::stop_in_call(Status status) {
  self_->results.emplace();
  return stop_before(status);
}

bool Machine::cut(std::string why) {
  state_.gaps.insert(std::move(why));
  return stop(Status::Cut);
}

std::uint64_t Machine::longest_run() const {
  return self_->is_on_host ? limits::set_up_instructions : limits::private_instructions;
}

bool Machine::cut_long_run() {
  return cut(fmt::format("a thread runs for more than {} instructions on its own", longest_run()));
}

void Machine::make_ready(Index thread) {
  state_.threads[thread].status = Status::Ready;
  state_.ready.push_back(thread);
}

void Machine::make_choosing(Index thread) {
  state_.threads[thread].status = Status::Choosing;
  const Index turn =
      plan_.seed == 0
          ? 0
          : static_cast<Index>(mix(mix(plan_.seed, thread), plan_.seed % 2 == 0 ? state_.tick : 0) >> 32U);
  state_.choosing.emplace(std::uint64_t{state_.threads[thread].rereads} << 32U | turn, thread);
}

Index Machine::add_event(Event::Kind kind, Label label, Index detail) {
  const auto id = static_cast<Index>(log_.events.size());
  log_.events.push_back({kind, label, here(), detail});
  ++state_.tick;
  self_->events.push_back(id);
  if (subject_.labels[label].releases()) self_->released = self_->events.size();
  return id;
}

}  // namespace fenceline::grid
