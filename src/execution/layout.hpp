#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "execution/memory.hpp"
#include "execution/threads.hpp"
#include "support/source.hpp"
#include "vocabulary/mode.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline {

/// The threads and the memory of a test, which all its executions share. It points into the test.
struct TestLayout {
  struct Thread {
    std::string_view name;
    /// Its `subgroup` is always set.
    Placement placement;
    /// In a real program: where it was started. Null for the first.
    const Origin* started_at = nullptr;
    /// In a GPU program: how many others do as it does, and are left out.
    std::size_t twins = 0;
    /// The same, if it is blocked: "the barrier".
    std::string_view waits_at;
  };

  /// A register or cell whose final value the test asks about.
  struct Observed {
    std::string_view name;
    IntType type;
    /// Set for a register. A cell has an address.
    std::optional<ThreadId> thread;
    Value address = 0;
    /// Whether a final state shows it.
    bool is_listed = true;
  };

  const Source* source = nullptr;
  /// That of the events' labels.
  Vocabulary vocabulary = Vocabulary::C;
  std::span<const Object> objects;
  std::vector<Thread> threads;
  /// Every event of the first thread system-synchronizes with every event of the second.
  std::span<const std::pair<ThreadId, ThreadId>> system_synchronized;
  std::vector<Observed> observed;

  /// What reports call a workgroup. Empty if the test does not group its threads.
  std::string_view workgroup_noun;
  /// A loop that does nothing for ever is undefined behaviour.
  bool forbids_empty_loops = false;

  /// It is that of one execution of a real program. Each object is then one cell, with an address of its own
  /// that no value holds.
  bool is_program = false;
  /// Of such an execution, by the address of a cell and a value: its text, where that is no integer.
  std::map<std::pair<Value, Value>, std::string> value_texts;
  /// Of such an execution on a GPU, by the index of a barrier: "launches sum". One that has none is internal.
  std::map<std::size_t, std::string> deeds;

  [[nodiscard]] const Cell* cell_at(Value address) const { return find_cell(objects, address); }
  /// The thread's group at that level, as a number that orders groups as the test does.
  [[nodiscard]] int group(ThreadId thread, Scope scope) const;
  [[nodiscard]] bool together(ThreadId first, ThreadId second, Scope scope) const {
    return scope != Scope::None && group(first, scope) == group(second, scope);
  }
  /// "&nodes[2]" for an address in shared memory; otherwise the number.
  [[nodiscard]] std::string value_text(Value value, IntType type) const;
};

}  // namespace fenceline
