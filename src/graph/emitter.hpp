#pragma once

#include "graph/barriers.hpp"
#include "graph/path.hpp"
#include "graph/skip_ahead.hpp"
#include "graph/unroll.hpp"

namespace fenceline::graph {

/// Adds the steps, events and stops of one thread to a graph, an instruction at a time.
class Emitter {
 public:
  Emitter(EventGraph& graph, Rendezvous& rendezvous, ThreadId thread, const Unrolling& unrolling);

  /// Runs any instruction but a jump.
  void run(std::size_t at, Path& path);
  /// If the instruction is a load, a store or an unconditional RMW whose address is sure to be one of the
  /// `UntrackedCells`, runs it without making an event. Otherwise does nothing, and returns false.
  bool run_untracked(std::size_t at, Path& path);
  /// Records that an instruction was skipped on this pass over it.
  void skip(std::size_t at) { latest_[at] = {}; }

  /// Stops the thread when `condition` is true, and narrows the path's guard to when it is false. Returns the
  /// new stop, for the caller to fill in its details, or null if it cannot happen.
  Stop* stop(Path& path, Term condition, Fate fate, std::size_t at);
  /// A new Boolean variable that is free on this path, and 0 in executions that do not take the path.
  Term choice(const Path& path);
  Term pending(IntType type);

  /// The loops that the unroller is in.
  Iterations iterations;
  /// The reads that may see a write of a skipped iteration. See `SkipAhead`.
  std::vector<SkippedAccess> skipped_reads;

 private:
  /// Where an access goes. `valid` is true when the instruction runs and its address is that of a cell.
  struct Target {
    const Access& access;
    Term address;
    Term valid;
    std::vector<Value> cells;
    Sources sources;
  };

  void run(const Assign& assign, Path& path);
  void run(const Load& load, Path& path);
  void run(const Store& store, Path& path);
  void run(const Update& update, Path& path);
  void run(const Fence& fence, Path& path);
  void run(const Barrier& barrier, Path& path);
  void run(const Choose& choose, Path& path);
  void run(const Assert& assertion, Path& path);
  void run(const Wait& wait, Path& path);
  void run(const Notify& notify, Path& path);
  void run(const Lifetime& lifetime, Path& path);
  static void run(const Jump&, Path&) {}

  [[nodiscard]] const InstructionLabels& labels() const { return labels_[at_]; }
  Step& step() { return graph_.steps.back(); }
  Term value(const Expr& expression, const Path& path) { return terms_.of(expression, path.registers); }
  /// Also records the failure of an access that is out of bounds.
  Target locate(const Access& access, const Path& path);
  Term new_read(IntType type);
  Term any_value(IntType type);
  /// Whether a read of `target` sees a write of an iteration that a thread skips.
  Term sees_skipped(const Target& target, const Path& path);
  /// The value that a read of `target` returns: a new unknown if `sees_skipped`, and otherwise `read`, the
  /// variable of its event.
  Term value_read(const Target& target, Term sees_skipped, Term read);
  std::optional<EventId> add(const EventLabel& label, Term guard, const Path& path);
  std::optional<EventId> add_access(const EventLabel& label, const Target& target, Term guard, Term value,
                                    const Path& path);
  /// Adds a read event whose result is the variable `value`. If dependencies are tracked, appends it to
  /// `reads`.
  std::optional<EventId> add_read(const EventLabel& label, const Target& target, Term guard, Term value,
                                  const Path& path, Sources& reads);
  void depend(Base base, const Sources& sources, std::optional<EventId> event);
  /// For the branches that the code for a CPU has: before an operation, and after its accesses.
  void branch_on_operands(const Operation& operation, Path& path);
  void branch_on_accesses(const Sources& reads, std::optional<EventId> write, Path& path);
  /// A mask for `__activemask()`: this lane, and any subset of the subgroup's other lanes that run the same
  /// code.
  Term any_lanes(const Path& path);

  EventGraph& graph_;
  Terms& terms_;
  const LoweredProgram& lowered_;
  Rendezvous& rendezvous_;
  ThreadId thread_;
  const Unrolling& unrolling_;
  const std::vector<InstructionLabels>& labels_;
  std::size_t at_ = 0;
  /// For each instruction, the range of event ids that it made on the latest pass over it.
  std::vector<std::pair<std::size_t, std::size_t>> latest_;
  /// The latest exclusive loads, and whether a store-exclusive has come after them.
  std::vector<EventId> exclusive_loads_;
  bool has_tried_store_ = false;
};

}  // namespace fenceline::graph
