#pragma once

#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "program/instruction.hpp"
#include "program/sites.hpp"

namespace fenceline {

using ThreadId = Id<struct ThreadTag>;

/// One scalar of shared memory.
struct Cell {
  /// "x", "a[1]" or "nodes[0].next".
  std::string name;
  IntType type = int_type;
  Value initial = 0;
  bool is_pointer = false;
};

/// A shared variable: a scalar, or an array or struct flattened into its scalars.
struct Object {
  std::string name;
  std::vector<Cell> cells;
  /// The workgroup whose copy of a `__shared__` or `shared` variable this is.
  std::optional<int> workgroup;
};

/// Pointer arithmetic counts cells. Objects lie far apart, so that no index leads from one to another.
inline constexpr Value object_stride = Value{1} << 40;
constexpr Value address_of(std::size_t object, std::size_t cell = 0) {
  return static_cast<Value>(object + 1) * object_stride + static_cast<Value>(cell);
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

/// A test, in no particular language.
struct Program {
  std::shared_ptr<const Source> source;
  ParseOptions options;
  Language language = Language::C;
  std::string name;

  std::vector<Object> objects;
  std::vector<Body> bodies;
  std::vector<Thread> threads;
  /// Every event of the first thread system-synchronizes with every event of the second.
  std::vector<std::pair<ThreadId, ThreadId>> system_synchronized;

  Condition condition;
  std::vector<Expectation> expectations;
  Sites sites;

  /// The cell at `address`, or null if there is none.
  [[nodiscard]] const Cell* cell_at(Value address) const {
    const auto object = static_cast<std::size_t>(address / object_stride - 1);
    const auto cell = static_cast<std::size_t>(address % object_stride);
    return object < objects.size() && cell < objects[object].cells.size() ? &objects[object].cells[cell]
                                                                          : nullptr;
  }
};

}  // namespace fenceline
