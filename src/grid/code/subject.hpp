#pragma once

#include "grid/code/facts.hpp"
#include "machine/primitive.hpp"
#include "questions/engine.hpp"

namespace fenceline::grid {

/// An index into `Subject::labels`.
using Label = std::uint16_t;
inline constexpr Label no_label = UINT16_MAX;

/// All that a model can tell of an event, but for its thread and its location.
struct LabelInfo {
  EventLabel event;
  int reference = 0;
  bool is_on_host = false;
  bool is_non_coherent = false;

  [[nodiscard]] bool writes() const { return event.tags.has(Tag::Write); }
  [[nodiscard]] bool acquires() const { return has_order(Tag::Acquire); }
  [[nodiscard]] bool releases() const { return has_order(Tag::Release); }
  friend bool operator==(const LabelInfo&, const LabelInfo&) = default;

 private:
  [[nodiscard]] bool has_order(Tag half) const {
    return event.tags.has(half) || event.tags.has(Tag::AcqRel) || event.tags.has(Tag::SeqCst);
  }
};

/// An operation under one model. See `InstructionLabels` and `machine::GpuOperation`.
struct Operation {
  Label leading_fence = no_label;
  Label first = no_label;
  Label write = no_label;
  Label failed_read = no_label;
  Label trailing_fence = no_label;
  bool is_atomic = false;
  std::uint8_t commutes_as = 0;
  bool rounds = false;
  bool is_phased = false;
  bool may_be_hoisted = false;
};

using machine::Primitive;

/// A GPU program under one model. All its runs share it.
class Subject {
 public:
  Subject(const questions::Task& its_task, const machine::GpuProgram& its_gpu);

  const questions::Task& task;
  const machine::GpuProgram& gpu;
  const Facts facts;
  /// The program has been made from a litmus test, whose threads and memory it has.
  const bool is_litmus;
  /// Lanes need not run together even if they all take one way.
  const bool lanes_may_split;
  const bool has_several_devices;
  std::vector<LabelInfo> labels;
  /// Of the start of a task or of an asynchronous copy, and of a wait for one.
  Label handover = no_label;

  [[nodiscard]] const Image& image(bool is_on_host) const { return is_on_host ? *gpu.host : gpu.device; }
  /// Of an access or a fence.
  [[nodiscard]] const Operation& operation_at(bool is_on_host, Index at) const {
    return operations_[operations_at_[static_cast<std::size_t>(is_on_host)][at]];
  }
  [[nodiscard]] const Operation& operation_of(const machine::Collective& collective) const {
    return operations_[collective.label.value() - machine::program_labels().size()];
  }
  [[nodiscard]] Label plain(bool is_on_host, bool writes) const {
    return plain_[static_cast<std::size_t>(is_on_host)][static_cast<std::size_t>(writes)];
  }
  [[nodiscard]] Primitive primitive(std::size_t host_routine) const { return primitives_[host_routine]; }
  /// See `Image::pointees`.
  [[nodiscard]] machine::TypeId pointee(Index host_instruction) const { return pointees_[host_instruction]; }

  [[nodiscard]] bool starts_with_any_value(Address address) const;

  /// A number for a call stack: that of the caller's, with one more call. 0 is the empty one.
  [[nodiscard]] Index path_through(Index caller, Index call) const;
  /// The calls that lead to an instruction, innermost first, with those that a compiler has inlined.
  [[nodiscard]] std::vector<machine::PlaceId> stack_at(bool is_on_host, Index at, Index path) const;

 private:
  Label label_of(const LabelInfo& info);
  std::uint16_t add(const machine::GpuOperation& operation, bool is_on_host);
  void index_operations(bool is_on_host);

  std::vector<Operation> operations_;
  std::array<std::vector<std::uint16_t>, 2> operations_at_;
  std::array<std::array<Label, 2>, 2> plain_{};
  std::vector<Primitive> primitives_;
  std::vector<machine::TypeId> pointees_;
  mutable std::vector<std::pair<Index, Index>> paths_ = {{none, none}};
  mutable std::unordered_map<std::uint64_t, Index> known_paths_;
};

}  // namespace fenceline::grid
