// A call keeps the caller's live registers once. So a stop saves only those of the innermost routine.

#include <fmt/format.h>

#include "machine/process/set_up.hpp"
#include "support/limits.hpp"

namespace fenceline::machine {

void Process::save(std::span<const Register> live) {
  Word* word = own_->saved.extend(live.size());
  for (const Register id : live) *word++ = registers_[id];
}

void Process::restore(std::span<const Register> live, std::size_t first) {
  const Word* word = own_->saved.begin() + first;
  for (const Register id : live) registers_[id] = *word++;
}

bool Process::call(const Instruction& instruction) {
  const Address address = use(registers_[instruction.a]);
  const std::size_t index = routine_at(address);
  if (index >= image_.routines.size()) return fail({Fault::Kind::BadCall, address});
  const Routine& routine = image_.routines[index];
  const Transfer& transfer = image_.transfers[instruction.other];
  arguments_.clear();
  for (const Register id : transfer.arguments) arguments_.push_back(registers_[id]);
  if (routine.first == routine.end) return run_primitive(routine, transfer);
  const Activation& caller = own_->calls[now_.call];
  if (caller.depth == limits::call_depth)
    return stop_for_good(Stop::Ending::Cut, fmt::format("nests more than {} calls", limits::call_depth));
  if (!keeps_to_budget()) return false;
  const auto size = [](const auto& stack) { return static_cast<std::uint32_t>(stack.size()); };
  own_->calls.push({now_.call, now_.at, size(own_->saved), now_.local, size(own_->locals), size(own_->visits),
                    caller.depth + 1, user_place(now_.at, caller), is_the_users(now_.at, caller),
                    mix(caller.path, now_.at)});
  save(image_.live_at(now_.at));
  now_.call = size(own_->calls) - 1;
  now_.at = routine.first;
  for (std::size_t i = 0; i < routine.parameters.size(); ++i)
    registers_[routine.parameters[i]] = i < arguments_.size() ? arguments_[i] : Word();
  return true;
}

bool Process::return_from_call(const Instruction& instruction) {
  arguments_.clear();
  for (const Register id : image_.transfers[instruction.other].arguments)
    arguments_.push_back(registers_[id]);
  if (now_.call == 0) return stop_for_good(Stop::Ending::Returned);
  pop_call();
  const std::vector<Register>& results = image_.transfers[image_.code[now_.at].other].results;
  for (std::size_t i = 0; i < results.size(); ++i)
    registers_[results[i]] = i < arguments_.size() ? arguments_[i] : Word{0, UINT64_MAX};
  if (is_traced_) note_pointee(now_.at);
  ++now_.at;
  return true;
}

/// Goes back to the caller's `Call`. What no stop refers to is dropped.
void Process::pop_call() {
  const Activation call = own_->calls[now_.call];
  for (; now_.local != call.local; now_.local = own_->locals[now_.local - 1].previous) {
    Body& body = *objects_.find(own_->locals[now_.local - 1].address);
    if (body.is_alive()) end_life(body);
    flip(body.life, 0);
  }
  restore(image_.live_at(call.from), call.saved);
  own_->saved.cut(std::max(call.saved, floor_.saved));
  own_->locals.cut(std::max(call.locals, floor_.locals));
  own_->calls.cut(std::max(now_.call, floor_.calls));
  if (const std::size_t visits = std::max(call.visits, floor_.visits); visits < own_->visits.size()) {
    own_->states.cut(own_->visits[visits].registers);
    own_->visits.cut(visits);
  }
  now_.call = call.caller;
  now_.at = call.from;
}

/// Returns whether there is a landing pad.
bool Process::unwind() {
  const auto landing_of = [&](std::uint32_t at) { return image_.transfers[image_.code[at].other].landing; };
  std::size_t levels = 0;
  for (std::uint32_t at = now_.at, call = now_.call; landing_of(at) == no_id; ++levels) {
    if (call == 0) return false;
    at = own_->calls[call].from;
    call = own_->calls[call].caller;
  }
  for (; levels > 0; --levels) pop_call();
  now_.at = landing_of(now_.at);
  return true;
}

std::uint64_t Process::state_of_callers(std::uint32_t call) {
  std::vector<std::uint32_t> unknown;
  for (; own_->calls[call].state == 0; call = own_->calls[call].caller) unknown.push_back(call);
  std::uint64_t state = own_->calls[call].state;
  for (; !unknown.empty(); unknown.pop_back()) {
    Activation& next = own_->calls[unknown.back()];
    state = mix(state, next.from);
    for (std::size_t i = 0; i < image_.live_at(next.from).size(); ++i)
      state = mix(mix(state, own_->saved[next.saved + i].bits), own_->saved[next.saved + i].unset);
    next.state = state |= 1U;
  }
  return state;
}

PlaceId Process::user_place(std::uint32_t at, const Activation& call) const {
  return set_up_.user_places[at] != no_id ? set_up_.user_places[at] : call.user_place;
}

PlaceId Process::user_place_at(const Spot& spot) const {
  const PlaceId place = user_place(spot.at, histories_[spot.thread].calls[spot.call]);
  return place != no_id ? place : image_.place_of[spot.at];
}

bool Process::is_in_the_runtime(const Spot& spot) const {
  const PlaceId place = image_.place_of[spot.at];
  return place != no_id && image_.places[place].frame.owner == Frame::Owner::Runtime;
}

bool Process::is_the_users(const Spot& spot) const {
  return is_the_users(spot.at, histories_[spot.thread].calls[spot.call]);
}

bool Process::is_the_users(std::uint32_t at, const Activation& call) const {
  const Author author = set_up_.authors[at];
  return author == Author::Caller ? call.is_the_users : author == Author::User;
}

std::vector<PlaceId> Process::stack_at(const Spot& spot) const {
  const Stack<Activation>& calls = histories_[spot.thread].calls;
  std::vector<PlaceId> places;
  for (std::uint32_t at = spot.at, call = spot.call;; at = calls[call].from, call = calls[call].caller) {
    for (PlaceId place = image_.place_of[at]; place != no_id; place = image_.places[place].inlined_at)
      places.push_back(place);
    if (call == 0) return places;
  }
}

}  // namespace fenceline::machine
