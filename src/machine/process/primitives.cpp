// The functions of `runtime/primitives.h`.

#include <fmt/format.h>

#include "machine/process/flows.hpp"
#include "machine/process/set_up.hpp"

namespace fenceline::machine {

bool Process::run_primitive(const Routine& routine, const Transfer& transfer) {
  const Primitive primitive = set_up_.primitives[&routine - image_.routines.data()];
  arguments_.resize(3);
  const auto argument = [&](std::size_t index) { return use(arguments_[index]); };
  const auto texts = [&] { return text_at(argument(0)) + text_at(argument(1)); };
  const auto form_of_new = [&] { return argument(1) != 0 ? Body::Maker::NewArray : Body::Maker::New; };
  switch (primitive) {
    case Primitive::Fail:
      return fail({.failure = FailureKind::User, .text = texts()});
    case Primitive::MemoryError:
      return fail({.failure = FailureKind::Memory, .text = texts()});
    case Primitive::Refuse:
      return refuse(texts());
    case Primitive::Discard:
      return stop_for_good(Stop::Ending::Discarded);
    case Primitive::Exit:
      return stop_for_good(Stop::Ending::Quit);
    case Primitive::EndThread:
      while (now_.call != 0) pop_call();
      return stop_for_good(Stop::Ending::Returned);
    case Primitive::Choose:
    case Primitive::ByChance:
      return choose(primitive == Primitive::ByChance);
    case Primitive::WaitAtLastRead:
      return wait_at_last_read(transfer);
    case Primitive::NoteSleep:
      return sleep(transfer);
    case Primitive::Incomplete:
      if (omission_.empty()) omission_ = text_at(argument(0));
      return give(transfer, 0);
    case Primitive::Allocate:
    case Primitive::New: {
      const Body* const body = primitive == Primitive::New
                                   ? allocate(argument(0), false, form_of_new())
                                   : allocate(argument(0), argument(1) != 0, Body::Maker::Malloc);
      return body != nullptr && give(transfer, body->start);
    }
    case Primitive::Free:
      return free(argument(0), Body::Maker::Malloc) && give(transfer, 0);
    case Primitive::Delete:
      return free(argument(0), form_of_new()) && give(transfer, 0);
    case Primitive::SizeOf: {
      const Body* const body = objects_.find(argument(0));
      return give(transfer, body != nullptr ? body->size : 0);
    }
    case Primitive::TryCopy:
      return run_copy(transfer, argument(1));
    case Primitive::TryFill:
      return run_copy(transfer, std::nullopt);
    case Primitive::Companion:
      return give(transfer, companion_of(argument(0) % (2 * large_bit)));
    case Primitive::Watch:
      if (blueprint_ == nullptr || blueprint_->shape.watched.contains(argument(0)) || is_alone())
        return give(transfer, 0);
      needs_ = {.watched = {argument(0)}};
      return needs_shape();
    case Primitive::IsWatched:
      return give(transfer,
                  std::uint64_t{blueprint_ != nullptr && blueprint_->shape.watched.contains(argument(0))});
    case Primitive::Thread:
      return give(transfer, thread_);
    case Primitive::NewThread:
      return new_thread(transfer);
    case Primitive::Send:
      return use_box(Opcode::Store);
    case Primitive::Receive:
      return use_box(Opcode::Receive);
    case Primitive::Unwind:
      return unwind() || give(transfer, 0);
    case Primitive::NoteThrow:
      if (is_traced_) throws_[thread_] = arguments_[0].bits != 0 ? std::optional(here()) : std::nullopt;
      return give(transfer, 0);
    default:
      return refuse(
          fmt::format("'{}' is defined outside the program, and fenceline has no model of it: give its "
                      "source with --with",
                      routine.name));
  }
}

/// With no source, it fills the bytes with the second argument.
bool Process::run_copy(const Transfer& transfer, std::optional<Address> source) {
  const std::optional<bool> is_done = try_copy(use(arguments_[0]), source, arguments_[1], use(arguments_[2]));
  if (flows_ != nullptr && is_done.value_or(false))
    flows_->copy(arguments_[0].bits, source, arguments_[2].bits);
  return is_done && give(transfer, std::uint64_t{*is_done});
}

bool Process::give(const Transfer& transfer, std::uint64_t result) {
  for (const Register id : transfer.results) registers_[id] = {result};
  ++now_.at;
  return true;
}

bool Process::new_thread(const Transfer& transfer) {
  if (blueprint_ == nullptr) return end_set_up();
  const auto& known = blueprint_->shape.threads;
  const std::pair child{thread_, now_.children};
  const std::size_t index = std::ranges::find(known, child) - known.begin();
  if (index == known.size()) {
    if (index + 1 == most_threads)
      return stop_for_good(Stop::Ending::Cut,
                           fmt::format("starts more than the limit of {} threads", most_threads - 1));
    needs_ = {.threads = {child}};
    return needs_shape();
  }
  now_.written += mix(2, ++now_.children);
  if (is_traced_) starts_[index + 1] = here();
  return give(transfer, index + 1);
}

bool Process::use_box(Opcode op) {
  if (blueprint_ == nullptr) return end_set_up();
  const Address address = address_of_box(use(arguments_[0]) % most_threads, use(arguments_[1]) != 0);
  const Claim* const cell = cell_holding(nullptr, address);
  if (cell == nullptr) return claim(Claim::Kind::AtomicWrite, address, 8);
  const bool sends = op == Opcode::Store;
  if (sends && address == address_of_box(thread_, true)) end_thread_locals();
  const LabelId label =
      sends ? program_label(op, Order::Release) : program_label(Opcode::Load, Order::Acquire);
  return stop_at_cell({op, label}, nullptr, *cell, sends ? arguments_[2] : Word());
}

bool Process::choose(bool is_chance) {
  if (blueprint_ == nullptr) return end_set_up();
  if (!is_chance) spin_.reset();
  if (is_chance && !spin_) {
    now_.state = mix(mix(state_of_callers(now_.call), now_.at), now_.written);
    for (const Register id : image_.live_at(now_.at)) now_.state = mix(now_.state, registers_[id].bits);
    for (std::size_t step = 0; step < steps_; ++step) {
      const Pause& earlier = own_->pauses[step];
      if (!(*stops_)[step].is_chance || earlier.state != now_.state || told(step) == 0 ||
          !has_undone_its_writes(step))
        continue;
      const std::vector<Difference> counters = differences_from({.flips = earlier.sizes.flips}, true);
      // A loop that has only counted may be about to give up, which a spin finds out.
      if (!counters.empty() && (*stops_)[step].changes == stop_.changes) continue;
      ignore(counters);
      return stop_for_good(Stop::Ending::Wasted);
    }
  }
  if (stop_at_step({Opcode::Choose})) return true;
  stop_.is_chance = is_chance && stop_.op == Opcode::Choose;
  return false;
}

bool Process::wait_at_last_read(const Transfer& transfer) {
  if (steps_ == 0 || spin_ || !is_read((*stops_)[steps_ - 1].op)) return give(transfer, 0);
  stop_.earlier_sleeps = stop_.sleeps;
  return stop_in_a_loop(Opcode::Idle, steps_ - 1, 1);
}

/// Whether what it has added to each cell since a step comes to 0. A store is taken to replace the value that
/// the thread has last seen there.
bool Process::has_undone_its_writes(std::size_t step) const {
  std::map<CellId, std::uint64_t> seen;
  std::map<CellId, std::uint64_t> added;
  for (std::size_t index = 0; index < steps_; ++index) {
    const Stop& stop = (*stops_)[index];
    if (!is_access(stop.op)) continue;
    const auto value = static_cast<std::uint64_t>(is_write(stop.op) ? stop.value : told(index));
    if (index > step && is_write(stop.op)) {
      if (!seen.contains(stop.cell)) return false;
      added[stop.cell] += value - seen[stop.cell];
    }
    seen[stop.cell] = value;
  }
  return std::ranges::all_of(added, [](const auto& sum) { return sum.second == 0; });
}

std::string Process::text_at(Address address) {
  constexpr std::size_t longest = 1000;
  const Body* const body = objects_.find(address);
  std::string text;
  for (std::uint64_t offset = offset_of(address);
       body != nullptr && offset < body->size && text.size() < longest; ++offset) {
    const auto letter = static_cast<char>(body->read(offset, 1).bits);
    if (letter == '\0') break;
    text += letter;
  }
  return text;
}

}  // namespace fenceline::machine
