#pragma once

#include <optional>
#include <string>

#include "vocabulary/mode.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline {

/// What a model sees of an event.
struct EventLabel {
  Tags tags;
  Scope scope = Scope::None;
  /// For reports, of what is compiled for a CPU: its order in the source.
  Order written = Order::Plain;

  /// It is a half of a CPU's exclusive pair, and of no atomic instruction.
  [[nodiscard]] bool is_exclusive() const { return tags.has(Tag::Exclusive) && !tags.has(Tag::Rmw); }

  friend bool operator==(const EventLabel&, const EventLabel&) = default;
};

/// The events of one instruction. Those that are set come in this order.
struct InstructionLabels {
  std::optional<EventLabel> leading_fence;
  /// The read, the fence or the barrier.
  std::optional<EventLabel> first;
  std::optional<EventLabel> write;
  /// Stands in for `first` and `write` when a compare-exchange fails.
  std::optional<EventLabel> failed_read;
  std::optional<EventLabel> trailing_fence;
  /// Its code for a CPU has a branch that depends on its read, or on its write, before the trailing fence.
  bool branches_on_read = false;
  bool branches_on_write = false;

  friend bool operator==(const InstructionLabels&, const InstructionLabels&) = default;
};

/// An operation, as far as its labels depend on it.
struct OperationShape {
  enum class Kind : std::uint8_t { Load, Store, Update, CompareExchange, Fence, Barrier };
  Kind kind = Kind::Load;
  Mode mode;
  Order failure = Order::Relaxed;
  bool reduction = false;
  std::optional<VulkanMode> failure_semantics;
  /// Of a control barrier that has one apart from the scope of its mode.
  Scope execution_scope = Scope::None;

  friend bool operator==(const OperationShape&, const OperationShape&) = default;
};

InstructionLabels c_events(const OperationShape& shape);
InstructionLabels ptx_events(const OperationShape& shape);
InstructionLabels vulkan_events(const OperationShape& shape);
/// What the standard compiler mapping for a CPU makes of an operation of C.
InstructionLabels compiled_events(Vocabulary cpu, const OperationShape& shape);
/// One of the four above. The read of a compare-exchange that fails is marked as such.
InstructionLabels events_in(Vocabulary vocabulary, const OperationShape& shape);

/// The events of an instruction in a CPU's own assembly, and of one of the kernel's macros.
InstructionLabels assembly_events(Vocabulary cpu, const OperationShape& shape);
InstructionLabels linux_events(const OperationShape& shape);

/// The narrowest scope of the vocabulary that includes `scope`, or else its widest.
Scope fit_scope(Scope scope, Vocabulary vocabulary);

/// The order and scope of a label in its vocabulary's words: "acquire", "relaxed.gpu".
std::string mode_text(const EventLabel& label, Vocabulary vocabulary);
/// The parts of `mode_text` for a CPU and for Linux.
std::string assembly_text(const EventLabel& label, Vocabulary cpu);
std::string linux_text(const EventLabel& label);

}  // namespace fenceline
