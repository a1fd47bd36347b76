#pragma once

#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "program/instruction.hpp"
#include "program/sites.hpp"
#include "program/traits.hpp"

namespace fenceline {

using ThreadId = Id<struct ThreadTag>;

/// One scalar of shared memory.
struct Cell {
  /// What it holds before anything writes it.
  enum class Start : std::uint8_t {
    /// The value `initial`.
    Given,
    /// Any value, as in `__shared__` memory.
    Any,
    /// Nothing: to use it is a failed assertion.
    Unset,
  };

  /// "x", "a[1]" or "nodes[0].next".
  std::string name;
  IntType type = int_type;
  Value initial = 0;
  bool is_pointer = false;
  /// In bytes, from the start of its object.
  Value offset = 0;
  Start start = Start::Given;
};

/// A shared variable: a scalar, or an array or struct flattened into its scalars.
struct Object {
  std::string name;
  /// By offset.
  std::vector<Cell> cells;
  /// In bytes.
  Value size = 0;
  /// The workgroup whose copy of a `__shared__` or `shared` variable this is.
  std::optional<int> workgroup;
};

/// Addresses count bytes. Objects lie far apart, so that no index leads from one to another.
inline constexpr Value object_stride = Value{1} << 40;
constexpr Value address_of(std::size_t object, Value offset = 0) {
  return static_cast<Value>(object + 1) * object_stride + offset;
}
/// The index of the object that an address lies in or after.
constexpr std::size_t object_of(Value address) {
  return static_cast<std::size_t>(address / object_stride - 1);
}

/// Code that one or more threads run. Registers start at 0, unless the thread says otherwise.
struct Body {
  std::vector<Instruction> code;
  std::size_t registers = 0;
  /// Starts as the subgroup size, which is an option of the check.
  std::optional<RegisterId> subgroup_size;
};

/// Where a thread runs. Each number is unique in the whole test, not only within the next wider group.
struct Placement {
  int workgroup = 0;
  int cluster = 0;
  int queue_family = 0;
  int device = 0;
  /// Unset, subgroups are runs of consecutive threads of the workgroup.
  std::optional<int> subgroup;
};

struct Thread {
  /// "P0", or "block 1, thread 0".
  std::string name;
  std::size_t body = 0;
  Placement placement;
  /// Its ids, and whatever else tells it from other threads with the same body.
  std::vector<std::pair<RegisterId, Value>> initial;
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

  std::vector<Object> objects;
  std::vector<Body> bodies;
  std::vector<Thread> threads;
  /// Every event of the first thread system-synchronizes with every event of the second.
  std::vector<std::pair<ThreadId, ThreadId>> system_synchronized;

  Assumptions assumptions;
  Condition condition;
  std::vector<Expectation> expectations;
  Sites sites;

  /// The cell at `address`, or null if there is none.
  [[nodiscard]] const Cell* cell_at(Value address) const {
    if (object_of(address) >= objects.size()) return nullptr;
    const std::vector<Cell>& cells = objects[object_of(address)].cells;
    const auto found = std::ranges::lower_bound(cells, address % object_stride, {}, &Cell::offset);
    return found != cells.end() && found->offset == address % object_stride ? &*found : nullptr;
  }
  [[nodiscard]] Cell* cell_at(Value address) {
    return const_cast<Cell*>(std::as_const(*this).cell_at(address));
  }
};

}  // namespace fenceline
