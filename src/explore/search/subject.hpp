#pragma once

#include <memory>

#include "explore/model/guide.hpp"
#include "explore/search/hidden_cycles.hpp"
#include "machine/process/process.hpp"
#include "questions/engine.hpp"

namespace fenceline::explore {

/// Threads that nothing tells apart.
struct Twins {
  std::vector<std::size_t> threads;
  /// They are tried only in the order in which they first change this cell.
  CellId cell = 0;
};

/// A test's code and its model, with all that can be known of them before a search. The threads of a search
/// share it.
struct Subject {
  /// The guide and the blueprint must outlive it.
  Subject(const questions::Task& its_task, const Guide& guide, machine::Code its_code);
  Subject(const questions::Task& its_task, const Guide& guide, const machine::Blueprint& its_blueprint);

  /// It has the guide's model.
  const questions::Task task;
  /// Set if that is not the model that is asked for. This one then has the last word on each leaf.
  const cat::Model* const cpu_model;
  /// Its labels also have that of the initial writes, and those of orderings that are in doubt.
  machine::Code code;
  /// Set for a real program. Nothing can then be learnt from `code` but the labels of its steps.
  const machine::Blueprint* const blueprint = nullptr;
  const bool has_barriers = false;
  const bool has_lives = false;
  const bool has_waits = false;
  /// A `notify_one` may have several sleepers to pick from.
  const bool has_rival_sleepers = false;
  bool has_unsequenced = false;
  /// Some loop is not sure to be able to wait in every iteration.
  bool has_loops_with_state = false;
  /// Some cell starts without a given value, or belongs to a workgroup.
  bool has_special_memory = false;
  /// The model may allow a cycle of causes.
  bool may_buffer_loads = false;
  std::unique_ptr<const Rules> rules;
  HiddenCycles hidden_cycles;

  std::vector<Twins> twins;
  /// For each object, the thread whose local variable it is.
  std::vector<std::optional<std::size_t>> owners;

  [[nodiscard]] bool is_program() const { return blueprint != nullptr; }
  [[nodiscard]] const Condition& condition() const { return task.lowered.program().condition; }
  [[nodiscard]] const TestLayout& layout() const { return task.lowered.layout(); }
  [[nodiscard]] const cat::Properties& properties() const { return task.model.properties; }
  [[nodiscard]] std::size_t object_of(CellId cell) const {
    return fenceline::object_of(code.memory.address(cell));
  }
};

}  // namespace fenceline::explore
