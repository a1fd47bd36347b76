#pragma once

#include <fenceline/options.hpp>

#include <cstdint>
#include <span>
#include <string_view>

#include "vocabulary/mode.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline {

/// What can be written in a language, and how, for `fix`. The defaults are those of C.
struct Notation {
  enum class Layout : std::uint8_t {
    Statements,
    /// A column of instructions for each thread.
    Columns,
  };
  enum class FenceForm : std::uint8_t {
    /// `atomic_thread_fence(order)`.
    TakesOrder,
    /// `fence(Ordering::Acquire)`.
    Rust,
    /// `__threadfence_block()`.
    ScopeInName,
    /// `memoryBarrier(scope, storage, semantics)`.
    TakesSemantics,
    /// `smp_wmb()`. An access has its order in its name too, as in `smp_load_acquire`.
    OrderInName,
    /// `fence.sc.gpu`.
    Mnemonic,
    /// `DMB ISHLD`, which is one of the few fences that a CPU has.
    CpuInstruction,
  };

  Layout layout = Layout::Statements;
  /// Narrowest first. Empty if the language has no scopes.
  std::span<const Scope> scopes;
  /// The orders of a new fence; its scope where there is no choice, or the model sees none; its spelling.
  std::span<const Order> fence_orders;
  Scope fence_scope = Scope::System;
  FenceForm fence_form = FenceForm::TakesOrder;
  /// An order covers only the storage classes that it names.
  bool has_storage_classes = false;
  /// Two names for one location need a proxy fence between them.
  bool has_alias_fences = false;
  /// What comes before "relaxed", in a test that has no order to take the style from.
  std::string_view order_prefix = "memory_order_";
  /// An atomic has methods, such as `x.load()`.
  bool has_methods = false;

  [[nodiscard]] constexpr bool has_orders_in_names() const { return fence_form == FenceForm::OrderInName; }
  [[nodiscard]] constexpr bool is_cpu_assembly() const { return fence_form == FenceForm::CpuInstruction; }
};

/// All that the later stages need to know of the language that a test was written in. The front end sets
/// them (see `parse/languages.cpp`), and the defaults are those of C.
struct Traits {
  enum class Subgroups : std::uint8_t {
    /// The language has none, or a test does not say which of its threads share one.
    Unstated,
    /// They have 32 lanes, unless the test or an option says otherwise.
    Known,
    /// The device chooses their size, so a verdict must hold for each.
    AnySize,
  };

  /// The vocabulary that its operations belong to, and the built-in model of that vocabulary.
  Vocabulary vocabulary = Vocabulary::C;
  std::string_view default_model = "cpp20";
  /// Some of its operations have no equal even in that vocabulary, as CUDA's warp scope has none in PTX.
  bool says_more_than_its_vocabulary = false;

  /// It runs on a GPU, where progress depends on how workgroups are scheduled.
  bool has_workgroups = false;
  Subgroups subgroups = Subgroups::Unstated;
  /// Its threads come from the launch of one kernel, and are not written out one by one.
  bool is_launched = false;
  /// What it promises of the progress of workgroups.
  Scheduler scheduler = Scheduler::Fair;
  /// It lets the lanes of a subgroup run in lockstep.
  bool may_run_in_lockstep = false;

  /// A loop that does nothing for ever is undefined behaviour.
  bool forbids_empty_loops = true;
  /// A control dependency ends where the arms of its branch join, and not with the thread.
  bool control_ends_at_join = false;
  /// A test has a list of queries in place of a claim.
  bool has_queries = false;
  /// A plain variable takes part in synchronisation only if it is declared `coherent`.
  bool has_coherent_qualifier = false;

  /// What its users call a workgroup.
  std::string_view workgroup_noun = "workgroup";

  Notation notation;
};

}  // namespace fenceline
