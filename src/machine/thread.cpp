#include "machine/thread.hpp"

#include <utility>

#include "machine/arithmetic.hpp"
#include "machine/process/process.hpp"
#include "support/limits.hpp"

namespace fenceline::machine {
namespace {

/// An iteration is compared with this many earlier visits to loops, at most.
constexpr std::size_t most_compared = 32;
/// No loop starts another iteration after this many steps of its thread, or this many iterations.
constexpr std::size_t most_steps = limits::explored_steps / 2;
constexpr Value most_iterations = 100'000;

}  // namespace

Thread::Thread(const Code& code, std::size_t index, Process* process)
    : code_(code),
      entry_(code.threads[index]),
      function_(code.function_of(index)),
      process_(process),
      index_(index) {}

void Thread::start(LoopLimits limits, const Watcher* watcher) {
  limits_ = {std::min(limits.open, limits.any), std::min(limits.any, most_iterations), limits.repeats};
  if (process_ != nullptr) {
    work_ += process_->start(index_, limits_, stops_);
    return;
  }
  watcher_ = watcher;
  registers_ = entry_.frame;
  stops_.cut(0);
  stops_.push({});
  cut_stacks(now());
  watcher_ == nullptr ? run<false>(stops_.back()) : run<true>(stops_.back());
}

void Thread::undo_in_process() { process_->undo(index_); }

void Thread::cut_stacks(const Stop& stop) {
  visits_.cut(stop.visits);
  saved_.cut(stop.saved);
}

inline void Thread::save_live_registers(std::size_t at) {
  const std::vector<Register>& live = function_.sites[at].live;
  Value* value = saved_.extend(live.size());
  for (const Register id : live) *value++ = registers_[id];
}

inline void Thread::restore_live_registers(std::size_t at, std::size_t end) {
  const std::vector<Register>& live = function_.sites[at].live;
  const Value* value = saved_.begin() + (end - live.size());
  for (const Register id : live) registers_[id] = *value++;
}

void Thread::resume(Answer answer) {
  if (process_ != nullptr) {
    work_ += process_->resume(index_, answer, stops_);
    return;
  }
  stops_.push(now());
  Stop& stop = stops_.back();
  cut_stacks(stop);
  restore_live_registers(stop.at, stop.saved);
  const std::size_t next = finish_step(stop, answer);
  if (stop.op == Opcode::Asleep || stop.op == Opcode::Bound) return;
  stop.at = static_cast<std::uint32_t>(next);
  watcher_ == nullptr ? run<false>(stop) : run<true>(stop);
}

/// Returns the next instruction. It may instead change the kind of the stop to one that is final.
inline std::size_t Thread::finish_step(Stop& stop, Answer answer) {
  const Instruction& step = instruction(stop);
  switch (stop.op) {
    case Opcode::Load:
    case Opcode::Update:
    case Opcode::Choose:
      registers_[step.target] = answer.value;
      break;
    case Opcode::Wait:
      registers_[step.target] = answer.value;
      if (answer.value == stop.value) stop.op = Opcode::Asleep;
      break;
    case Opcode::CompareExchange: {
      const bool succeeds = answer.value == stop.value && !answer.fails_spuriously;
      registers_[step.target] = answer.value;
      registers_[step.c] = static_cast<Value>(succeeds);
      if (!succeeds) return step.other;
      break;
    }
    case Opcode::Store:
    case Opcode::FinishUpdate:
    case Opcode::Notify:
      stop.changes += static_cast<std::uint32_t>(!stop.writes_back && !answer.is_unseen);
      break;
    case Opcode::Arrive:
      stop.stale_visits = stop.visits;
      break;
    case Opcode::Repeat:
      ++stop.repeats;
      [[fallthrough]];
    case Opcode::Idle:
      starts_iteration(stop, step);
      break;
    default:
      break;
  }
  return stop.at + 1;
}

template <bool IsWatched>
void Thread::run(Stop& stop) {
  const Instruction* const code = function_.code.data();
  Value* const registers = registers_.data();
  std::size_t at = stop.at;
  std::uint64_t work = 0;
  for (bool goes_on = true; goes_on; ++work) {
    const Instruction& next = code[at];
    if (IsWatched && !is_step(next.op)) (*watcher_)(at, registers_);
    if (next.op <= Opcode::Less) {
      registers[next.target] = compute(next.op, next.type, registers[next.a], registers[next.b]);
      ++at;
      continue;
    }
    switch (next.op) {
      case Opcode::Select:
        registers[next.target] = registers[registers[next.a] != 0 ? next.b : next.c];
        break;
      case Opcode::Jump:
        at = next.other;
        continue;
      case Opcode::JumpIf:
        at = registers[next.a] != 0 ? next.other : at + 1;
        continue;
      case Opcode::JumpUnless:
        at = registers[next.a] == 0 ? next.other : at + 1;
        continue;
      case Opcode::Check:
        if (registers[next.a] != 0) break;
        ++stop.failures;
        stop.is_refused = stop.is_refused || function_.sites[at].failure == FailureKind::Unsupported;
        break;
      case Opcode::CompilerFence:
        break;
      case Opcode::Loop:
        goes_on = !comes_back(stop, next) && starts_iteration(stop, next);
        if (goes_on && work < limits::unrolled_instructions) break;
        if (std::exchange(goes_on, false)) stop.op = Opcode::Bound;
        continue;
      default:
        if (!is_step(next.op)) {
          registers[next.target] = compute_rare(next, registers[next.a], registers[next.b]);
          break;
        }
        goes_on = !prepare_step(stop, next);
        if (IsWatched && goes_on) (*watcher_)(at, registers_);
        if (goes_on) at = miss_memory(stop, at);
        continue;
    }
    ++at;
  }
  work_ += work;
  save_live_registers(at);
  stop.at = static_cast<std::uint32_t>(at);
  stop.visits = static_cast<std::uint32_t>(visits_.size());
  stop.saved = static_cast<std::uint32_t>(saved_.size());
}

/// Returns false for an access to an address that is no cell's.
inline bool Thread::prepare_step(Stop& stop, const Instruction& step) {
  stop.op = step.op;
  stop.writes_back = false;
  if (!is_access(step.op)) {
    stop.cell = no_cell;
    stop.value = registers_[step.a];
    return true;
  }
  stop.cell = code_.memory.find(registers_[step.a]);
  if (stop.cell == no_cell) return false;
  if (code_.memory.cell(stop.cell).type.bytes() != step.type.bytes()) stop.is_refused = true;
  stop.value = wrap(registers_[step.b], step.type);
  stop.writes_back = step.op == Opcode::FinishUpdate && stop.value == registers_[step.c];
  return true;
}

/// Such an access is a failure. It writes nothing, and reads 0. Returns the next instruction.
std::size_t Thread::miss_memory(Stop& stop, std::size_t at) {
  const Instruction& access = function_.code[at];
  // A byte may legally be taken from the middle of a cell.
  if (access.type.bits == 8 && code_.memory.is_in_an_object(registers_[access.a])) stop.is_refused = true;
  ++stop.failures;
  const bool fails = access.op == Opcode::CompareExchange && registers_[access.b] != 0;
  if (is_read(access.op)) registers_[access.target] = 0;
  if (access.op == Opcode::CompareExchange) registers_[access.c] = static_cast<Value>(!fails);
  return fails ? access.other : at + 1;
}

/// Whether the thread has been at this header before, in this run of the loop and with this state. If so, it
/// fills in the stop.
inline bool Thread::comes_back(Stop& stop, const Instruction& header) {
  const std::vector<Register>& state = function_.loops[header.other].state;
  const std::size_t first = std::max<std::size_t>(stop.stale_visits + most_compared, visits_.size());
  Value iterations = registers_[header.a];
  for (std::size_t index = visits_.size(); iterations > 0 && index-- > first - most_compared;) {
    const Visit& visit = visits_[index];
    if (visit.loop != header.other) continue;
    --iterations;
    const Value* value = saved_.begin() + visit.state;
    if (!std::ranges::all_of(state, [&](Register id) { return registers_[id] == *value++; })) continue;
    stop.op = visit.changes == stop.changes ? Opcode::Idle : Opcode::Repeat;
    stop.since = visit.step;
    stop.value = registers_[header.a];
    return true;
  }
  return false;
}

/// Returns false, and fills in the stop, if the loop has reached a limit.
inline bool Thread::starts_iteration(Stop& stop, const Instruction& header) {
  const Loop& loop = function_.loops[header.other];
  const Value done = registers_[header.a];
  if (done >= (loop.is_open ? limits_.open : limits_.any) || (done > 0 && steps() >= most_steps)) {
    stop.op = Opcode::Bound;
    stop.value = done;
    return false;
  }
  ++registers_[header.a];
  visits_.push({header.other, static_cast<std::uint32_t>(steps()), stop.changes,
                static_cast<std::uint32_t>(saved_.size())});
  Value* value = saved_.extend(loop.state.size());
  for (const Register id : loop.state) *value++ = registers_[id];
  return true;
}

Value Thread::result(Register id) const {
  const std::vector<Register>& live = function_.sites[now().at].live;
  const auto found = std::ranges::lower_bound(live, id);
  // What no instruction writes is never saved.
  if (found == live.end() || *found != id) return entry_.frame[id];
  return saved_[now().saved - (live.end() - found)];
}

std::size_t Thread::last_iteration() const {
  if (process_ != nullptr) return process_->last_iteration(index_);
  std::size_t index = now().visits - 1;
  while (visits_[index].loop != instruction(now()).other) --index;
  return visits_[index].step;
}

std::vector<std::size_t> Thread::visits_alike() const {
  if (process_ != nullptr) return process_->visits_alike(index_, now().since);
  const std::uint32_t loop = instruction(now()).other;
  const std::size_t size = function_.loops[loop].state.size();
  std::vector<std::size_t> found;
  const Value* state = nullptr;
  Value iterations = now().value;
  for (std::size_t index = now().visits; iterations > 0 && index-- > now().stale_visits;) {
    const Visit& visit = visits_[index];
    if (visit.loop != loop) continue;
    --iterations;
    const Value* const its_state = saved_.begin() + visit.state;
    if (found.empty() ? visit.step != now().since : !std::equal(state, state + size, its_state)) continue;
    state = its_state;
    found.push_back(visit.step);
  }
  return found;
}

bool Thread::may_be_repeated(std::size_t step) const {
  const std::size_t next = stops_[step + 1].at;
  return std::ranges::any_of(function_.loops, [&](const Loop& loop) {
    return loop.can_repeat && loop.contains(stops_[step].at) && loop.contains(next) &&
           loop.leads_round[next - loop.header];
  });
}

void Thread::shelve(std::size_t step, Shelf& shelf) {
  if (process_ != nullptr) process_->shelve(index_, step);
  cut_stacks(now());
  const std::array counts = {steps() - step, saved_.size() - stops_[step].saved,
                             visits_.size() - stops_[step].visits};
  std::ranges::copy(counts, shelf.counts.extend(counts.size()));
  stops_.move_top(counts[0], shelf.stops);
  saved_.move_top(counts[1], shelf.saved);
  visits_.move_top(counts[2], shelf.visits);
}

void Thread::take_back(Shelf& shelf) {
  cut_stacks(now());
  shelf.visits.move_top(shelf.counts.pop(), visits_);
  shelf.saved.move_top(shelf.counts.pop(), saved_);
  const std::size_t steps = shelf.counts.pop();
  shelf.stops.move_top(steps, stops_);
  if (process_ != nullptr) process_->take_back(index_, steps);
}

}  // namespace fenceline::machine
