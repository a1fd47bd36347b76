#pragma once

#include <functional>

#include "machine/stop.hpp"
#include "support/stack.hpp"

namespace fenceline::machine {

class Process;

/// One thread, with every stop that it has made. It can go back to any of them at no cost, since each has
/// saved the few registers that were live there.
class Thread {
 public:
  /// Sees each instruction that is no step, and each access to an address that is no cell's, before it runs.
  using Watcher = std::function<void(std::size_t at, std::span<const Value> registers)>;

  /// The start of an iteration.
  struct Visit {
    std::uint32_t loop = 0;
    std::uint32_t step = 0;
    std::uint32_t changes = 0;
    /// Where the loop's state is in `saved_`.
    std::uint32_t state = 0;
  };

  /// Holds the later parts of threads, until they are taken back in the reverse order.
  struct Shelf {
    Stack<Stop> stops;
    Stack<Value> saved;
    Stack<Visit> visits;
    Stack<std::size_t> counts;
  };

  /// A thread of a real program is run by its process. It is started once, and has no watcher.
  Thread(const Code& code, std::size_t index, Process* process = nullptr);

  /// Forgets everything, and runs to the first stop. The watcher, if any, must last until the next call.
  void start(LoopLimits limits, const Watcher* watcher = nullptr);
  /// Takes the step at which it has stopped, or goes on from `Idle` or `Repeat`, and runs to the next stop.
  void resume(Answer answer = {});

  /// How many stops it has gone on from.
  [[nodiscard]] std::size_t steps() const { return stops_.size() - 1; }
  [[nodiscard]] const Stop& stop(std::size_t step) const { return stops_[step]; }
  [[nodiscard]] const Stop& now() const { return stops_.back(); }
  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] const Instruction& instruction(const Stop& stop) const { return function_.code[stop.at]; }
  /// One of the function's results, once the thread has ended.
  [[nodiscard]] Value result(Register id) const;
  /// Exact for all registers only if the thread has not gone back since it started.
  [[nodiscard]] std::span<const Value> registers() const { return registers_; }
  /// The instructions that it has run, in all its lives.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  /// How many steps it had taken when the iteration began that its present stop at a loop has ended.
  [[nodiscard]] std::size_t last_iteration() const;
  /// The same for each earlier visit to that loop with the present state, latest first.
  [[nodiscard]] std::vector<std::size_t> visits_alike() const;
  /// Whether a step that it has taken may turn out to be in iterations that bring it back to a state.
  [[nodiscard]] bool may_be_repeated(std::size_t step) const;

  void undo() {
    stops_.pop();
    if (process_ != nullptr) undo_in_process();
  }
  /// Goes back to an earlier stop, in such a way that `take_back` can return.
  void shelve(std::size_t step, Shelf& shelf);
  void take_back(Shelf& shelf);

 private:
  template <bool IsWatched>
  void run(Stop& stop);
  std::size_t finish_step(Stop& stop, Answer answer);
  bool prepare_step(Stop& stop, const Instruction& instruction);
  std::size_t miss_memory(Stop& stop, std::size_t at);
  bool comes_back(Stop& stop, const Instruction& header);
  bool starts_iteration(Stop& stop, const Instruction& header);
  void save_live_registers(std::size_t at);
  void restore_live_registers(std::size_t at, std::size_t end);
  void cut_stacks(const Stop& stop);
  void undo_in_process();

  const Code& code_;
  const Entry& entry_;
  const Function& function_;
  Process* process_;
  std::size_t index_;
  LoopLimits limits_;
  const Watcher* watcher_ = nullptr;
  std::uint64_t work_ = 0;

  std::vector<Value> registers_;
  Stack<Stop> stops_;
  Stack<Visit> visits_;
  /// The live registers of each stop, and the state of each visit. A later stop only adds to them.
  Stack<Value> saved_;
};

}  // namespace fenceline::machine
