#pragma once

#include <string>

#include "explore/model/cycles.hpp"

namespace fenceline::explore {

/// Tells, as each event is added, whether the flags of one name may be raised.
struct FlagWatch {
  std::string name;
  /// An event may raise one of the flags together with its partners in these.
  std::vector<Selection> pairs;
  /// Any execution may raise one.
  bool is_always_possible = false;
  /// The flags are about two threads' accesses to one cell, and `pairs` says exactly which. They then stay
  /// raised as events are added, and also as others are taken away.
  bool is_about_conflicts = true;
  /// Besides, no pair raises one if its second event, or one before that in its thread, happens after the
  /// first.
  bool is_cleared_by_order = true;

  /// The labels that can raise a flag together with this one.
  [[nodiscard]] Labels partners_of(std::size_t label) const;
};

/// A model, compiled for the labels of one program, so that it can be checked one event at a time.
///
/// An axiom that says that a `Path` leads from no event to itself is checked at each step. Of any other
/// axiom, the search checks a weaker one, or nothing, and the evaluator must judge each finished execution.
class Rules {
 public:
  /// One label is that of the initial writes. `weakened` is for `allows_cycle_into`: see `CycleSearch`. It is
  /// empty if that is never called.
  Rules(const cat::Model& model, std::span<const EventLabel> labels, bool has_barriers,
        std::span<const LabelId> weakened);
  Rules(const Rules&) = delete;

  /// Whether the model allows each graph without a cycle of causes that passes the steps' checks.
  [[nodiscard]] bool are_exact() const { return are_exact_; }
  /// The write of an update comes right after the one that it reads. The search must see to that.
  [[nodiscard]] bool keep_updates_whole() const { return keep_updates_whole_; }
  /// No access comes, in coherence, before one in this column of it.
  [[nodiscard]] std::optional<Column> coherent_with() const { return coherent_with_; }
  /// The same, with no help from an ordering that is in doubt.
  [[nodiscard]] std::optional<Column> surely_coherent_with() const { return surely_coherent_with_; }
  /// The column of `hb`, if it is what `FlagWatch::is_cleared_by_order` speaks of.
  [[nodiscard]] std::optional<Column> happens_before() const { return happens_before_; }

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] const std::vector<FlagWatch>& flags() const { return flags_; }
  /// It is past the last if the model has no such flag.
  [[nodiscard]] std::size_t index_of(std::string_view flag) const {
    return std::ranges::find(flags_, flag, &FlagWatch::name) - flags_.begin();
  }
  /// Null if the model has no such flag.
  [[nodiscard]] const FlagWatch* find_flag(std::string_view flag) const {
    const std::size_t index = index_of(flag);
    return index < flags_.size() ? &flags_[index] : nullptr;
  }
  /// Whether the program's labels alone rule the flag out.
  [[nodiscard]] bool is_never_raised(std::string_view flag) const;

  /// Whether a read that sees a write of another thread, and then perhaps a fence, orders that write before
  /// all that follows, in the sense of `coherent_with`.
  [[nodiscard]] bool synchronizes(LabelId write, LabelId read, std::optional<LabelId> fence) const;
  /// Whether a write happens before a read of it in another thread.
  [[nodiscard]] bool happens_before_acquire(LabelId write, LabelId read) const;

  /// Whether a graph keeps the axioms, given that it did before this access was added. Some write must come
  /// after the access in coherence.
  bool allow(const Graph& graph, Slot access, CycleSearch::Scratch& scratch) const;
  /// Whether the axioms may allow a read to have a source that it is a cause of. If `is_alone`, the other
  /// accesses to its cell have no say.
  bool allow_cycle_into(const Graph& graph, Slot read, bool is_alone, CycleSearch::Scratch& scratch) const;

 private:
  [[nodiscard]] bool leads_through_read(Column order, LabelId write, LabelId read,
                                        std::optional<LabelId> fence) const;
  void add_axiom(const cat::Check& axiom, std::span<const LabelId> weakened);
  void add_flag(const cat::Check& flag);
  [[nodiscard]] bool is_atomicity(const cat::Node& node) const;

  const cat::Model& model_;
  Paths paths_;
  Columns columns_;
  bool are_exact_ = true;
  bool keep_updates_whole_;
  std::optional<Column> coherent_with_;
  std::optional<Column> surely_coherent_with_;
  std::optional<Column> happens_before_;
  std::vector<CycleSearch> through_overwrites_;
  std::vector<CycleSearch> through_reads_from_;
  std::vector<FlagWatch> flags_;
};

}  // namespace fenceline::explore
