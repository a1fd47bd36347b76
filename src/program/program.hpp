#pragma once

#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "execution/memory.hpp"
#include "execution/threads.hpp"
#include "program/instruction.hpp"
#include "program/sites.hpp"
#include "program/traits.hpp"

namespace fenceline {

namespace machine {
struct GpuProgram;
struct Image;
}  // namespace machine

/// Code that one or more threads run. Registers start at 0, unless the thread says otherwise.
struct Body {
  std::vector<Instruction> code;
  std::size_t registers = 0;
  /// Starts as the subgroup size, which is an option of the check.
  std::optional<RegisterId> subgroup_size;

  friend bool operator==(const Body&, const Body&) = default;
};

struct Thread {
  /// "P0", or "block 1, thread 0".
  std::string name;
  std::size_t body = 0;
  Placement placement;
  /// Its ids, and whatever else tells it from other threads with the same body.
  std::vector<std::pair<RegisterId, Value>> initial;

  friend bool operator==(const Thread&, const Thread&) = default;
};

/// A register or cell that the condition, the filter or `locations` names.
struct Observable {
  /// "1:r0", "x" or "a[1]".
  std::string name;
  IntType type = int_type;
  bool is_pointer = false;
  /// Set for a register; a cell has an address.
  std::optional<ThreadId> thread;
  RegisterId id;
  Value address = 0;
  /// False if only the filter names it, so that states leave it out.
  bool listed = true;

  friend bool operator==(const Observable&, const Observable&) = default;
};

/// In these expressions, register `i` is the final value of `observed[i]`.
struct Condition {
  Quantifier quantifier = Quantifier::Forall;
  Expr proposition = Expr::constant(1);
  Expr filter = Expr::constant(1);
  std::vector<Observable> observed;
  /// The quantifier with the proposition, and the latter alone. Empty if the test has none.
  Span span;
  Span proposition_span;

  friend bool operator==(const Condition&, const Condition&) = default;
};

/// An expectation line of a Khronos test. The values that its loads must see are the program's filter.
struct Expectation {
  Span span;
  bool satisfiable = false;
  bool supported = true;
  bool no_chains = false;
  /// Whether the execution must have a race, or must have none. Unset, either will do.
  std::optional<bool> race;
};

/// What a test's `Key=value` lines assume of the hardware. `Options` has the same members, which win.
struct Assumptions {
  std::optional<Scheduler> scheduler;
  std::optional<Scheduler> subgroup_scheduler;
  std::optional<bool> lockstep;
  std::optional<int> subgroup_size;
};

/// A test, in no particular language.
struct Program {
  std::shared_ptr<const Source> source;
  ParseOptions options;
  /// Only for users of the library to read. What differs between the languages is in `traits`.
  Language language = Language::C;
  Traits traits;
  std::string name;

  /// A real program has one of these two. Its threads and objects come as it runs, so of what follows it has
  /// at most assumptions and a condition.
  std::shared_ptr<const machine::Image> image;
  std::shared_ptr<const machine::GpuProgram> gpu;
  /// Of the latter: whether its code can tell subgroups apart; and a bound on the threads of a workgroup.
  bool names_subgroups = false;
  int largest_workgroup = 0;

  std::vector<Object> objects;
  std::vector<Body> bodies;
  std::vector<Thread> threads;
  /// Every event of the first thread system-synchronizes with every event of the second.
  std::vector<std::pair<ThreadId, ThreadId>> system_synchronized;

  Assumptions assumptions;
  Condition condition;
  std::vector<Expectation> expectations;
  Sites sites;

  [[nodiscard]] bool is_real() const { return image != nullptr || gpu != nullptr; }
  /// The cell at `address`, or null if there is none.
  [[nodiscard]] const Cell* cell_at(Value address) const { return find_cell(objects, address); }
  [[nodiscard]] Cell* cell_at(Value address) {
    return const_cast<Cell*>(std::as_const(*this).cell_at(address));
  }
};

}  // namespace fenceline
