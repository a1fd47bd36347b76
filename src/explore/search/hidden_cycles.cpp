// The search finds a cycle through the execution in which one of its reads takes an older value. With that
// value, the thread may take other steps on its way to the next write of the cycle, and those can change what
// it reads:
//
//     r = x; if (r == 0) z = 5; y = z + 1;
//
// `sdep` sees no dependency of `y` on `r` here, yet no execution without a cycle has `y = 1`. So this looks
// for reads that decide a step, where a later write may not depend on them. A read that can keep its thread
// in a loop is taken to be no such read, unless it decides whether a fixed cell is written. That is not
// proved: a cycle that only causes itself can still hide behind it. So `auto` gives Z3 a try first.
//
// That matters only if a cycle is possible at all. It takes two threads that can pass on, with no
// synchronisation, what they have read from another.

#include "explore/search/hidden_cycles.hpp"

#include <map>

#include "machine/constants.hpp"
#include "machine/flow.hpp"

namespace fenceline::explore {
namespace {

using machine::Function;
using machine::Instruction;

/// Past these sizes, the worst is assumed.
constexpr std::size_t most_threads_compared = 32;
constexpr std::size_t most_instructions_sliced = 2000;

class LooseReads {
 public:
  LooseReads(const machine::Code& code, const Rules& rules) : code_(code), rules_(rules) {
    for (std::size_t thread = 0; thread < code.threads.size(); ++thread) {
      constants_.emplace_back(code, thread);
      const auto never = [](const Instruction&) { return false; };
      std::vector<std::uint32_t> reads;
      for (const std::size_t at : steps_from(thread, {0}, never)) {
        if (is_read(code.function_of(thread).code[at].op)) reads.push_back(static_cast<std::uint32_t>(at));
      }
      steps_.push_back(steps_from(thread, std::move(reads), never));
    }
  }

  [[nodiscard]] bool leave_room_for_a_cycle() const {
    std::size_t count = 0;
    for (std::size_t thread = 0; thread < steps_.size() && count < 2; ++thread)
      count += static_cast<std::size_t>(
          std::ranges::any_of(steps_[thread], [&](std::size_t at) { return is_loose(thread, at); }));
    return count >= 2;
  }

 private:
  /// The steps that a thread can get to from `todo`, past none that `bars` the way.
  template <typename Bars>
  std::vector<std::size_t> steps_from(std::size_t thread, std::vector<std::uint32_t> todo,
                                      const Bars& bars) const {
    const Function& function = code_.function_of(thread);
    std::vector<std::size_t> steps;
    for (std::vector<bool> is_seen(function.code.size()); !todo.empty();) {
      const std::uint32_t at = todo.back();
      todo.pop_back();
      const Instruction& instruction = function.code[at];
      if (is_seen[at] || bars(instruction)) continue;
      is_seen[at] = true;
      if (is_step(instruction.op)) steps.push_back(at);
      const bool branches = instruction.op == Opcode::JumpIf || instruction.op == Opcode::JumpUnless;
      if (const std::optional<Value> test =
              branches ? constants_[thread].value(instruction.a) : std::nullopt) {
        todo.push_back((*test != 0) == (instruction.op == Opcode::JumpIf) ? instruction.other : at + 1);
      } else {
        for (const std::uint32_t next : successors(function, at)) todo.push_back(next);
      }
    }
    return steps;
  }

  /// Whether a write can follow the read with no fence between them that would synchronize it with `write`.
  [[nodiscard]] bool passes_on(std::size_t thread, std::vector<std::uint32_t> next, LabelId write,
                               LabelId read) const {
    if (rules_.synchronizes(write, read, std::nullopt)) return false;
    const auto synchronizes = [&](const Instruction& one) {
      return one.op == Opcode::Fence && rules_.synchronizes(write, read, one.label);
    };
    return std::ranges::any_of(steps_from(thread, std::move(next), synchronizes), [&](std::size_t at) {
      return is_write(code_.function_of(thread).code[at].op);
    });
  }

  [[nodiscard]] bool is_loose(std::size_t thread, std::size_t at) const {
    const Function& function = code_.function_of(thread);
    const Instruction& read = function.code[at];
    Labels sources = 0;
    for (std::size_t writer = 0; writer < steps_.size() && is_read(read.op); ++writer) {
      for (const std::size_t step : steps_[writer]) {
        const Instruction& write = code_.function_of(writer).code[step];
        if (writer != thread && is_write(write.op) &&
            constants_[thread].may_alias(read.a, constants_[writer], write.a))
          sources |= Labels{1} << write.label;
      }
    }
    for (; sources != 0; sources &= sources - 1) {
      const auto write = static_cast<LabelId>(std::countr_zero(sources));
      if (passes_on(thread, {static_cast<std::uint32_t>(at + 1)}, write, read.label) ||
          (read.op == Opcode::CompareExchange &&
           passes_on(thread, function.sites[at].after_failure, write, read.failed_label)))
        return true;
    }
    return false;
  }

  const machine::Code& code_;
  const Rules& rules_;
  std::vector<machine::Constants> constants_;
  /// For each thread, those that can be on a cycle: its reads, and the steps after them.
  std::vector<std::vector<std::size_t>> steps_;
};

/// For each instruction, whether it can decide that the thread stays in a loop or a wait.
std::vector<bool> can_hold_the_thread(const Function& function, const machine::Influence& influence) {
  std::vector<bool> holds(function.code.size());
  for (std::size_t at = 0; at < holds.size(); ++at) {
    const Instruction& instruction = function.code[at];
    if (instruction.op != Opcode::Wait &&
        (instruction.op != Opcode::Loop || !function.loops[instruction.other].can_repeat))
      continue;
    const std::vector<bool> slice = influence.slice(at);
    for (std::size_t other = 0; other < holds.size(); ++other) holds[other] = holds[other] || slice[other];
  }
  return holds;
}

void look_at(const Function& function, const Deadline& deadline, HiddenCycles& found) {
  const machine::Influence influence(function);
  const std::size_t size = function.code.size();
  std::optional<std::vector<bool>> holds;
  std::map<std::size_t, std::vector<bool>> slices;
  for (std::size_t step = 0; step < size && found.read == nullptr; ++step) {
    const Opcode op = function.code[step].op;
    // The write of an update goes with its read.
    if (!is_event(op) || op == Opcode::FinishUpdate || !influence.may_happen_otherwise(step)) continue;
    found.are_conceivable = true;
    if (size > most_instructions_sliced) found.read = function.sites[step].origin;
    if (found.read != nullptr) return;
    if (!holds) holds = can_hold_the_thread(function, influence);
    deadline.spend(100 * size);
    const std::vector<bool> deciders = influence.deciders_of(step);
    const std::vector<bool> is_later = instructions_after(function, step);
    const bool is_optional_write = (op == Opcode::Store || op == Opcode::Update) &&
                                   influence.may_be_skipped(step) && !influence.has_varying_address(step);
    for (std::size_t write = 0; write < size; ++write) {
      const bool is_own =
          write == step || (op != Opcode::Store && function.code[write].op == Opcode::FinishUpdate &&
                            function.sites[write].origin == function.sites[step].origin);
      if (!is_write(function.code[write].op) || !is_later[write] || is_own) continue;
      if (!slices.contains(write)) slices[write] = influence.slice(write);
      for (std::size_t read = 0; read < size; ++read) {
        if (read != step && deciders[read] && is_read(function.code[read].op) &&
            (is_optional_write || !(*holds)[read] || !slices[write][read]))
          found.read = function.sites[read].origin;
      }
    }
  }
}

}  // namespace

HiddenCycles find_hidden_cycles(const machine::Code& code, const Rules& rules, const Deadline& deadline) {
  HiddenCycles found;
  for (const Function& function : code.functions) look_at(function, deadline, found);
  const bool is_ruled_out = found.are_conceivable && code.threads.size() <= most_threads_compared &&
                            !LooseReads(code, rules).leave_room_for_a_cycle();
  return is_ruled_out ? HiddenCycles() : found;
}

}  // namespace fenceline::explore
