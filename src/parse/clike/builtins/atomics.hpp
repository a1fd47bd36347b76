#pragma once

// Atomic operations and fences, however a language spells them.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

enum class AtomicOp : std::uint8_t {
  // clang-format off
  Load, Store, Exchange, Add, Subtract, And, Or, Xor, Nand, Min, Max,
  /// CUDA's, which wrap at their operand.
  Increment, Decrement,
  /// These take the place of the expected value, update it, and say whether they succeeded.
  CompareStrong, CompareWeak,
  /// These take the expected value. The first gives the old value, the second whether it succeeded.
  CompareValue, CompareBool,
  TestAndSet, Clear, Wait, NotifyOne, NotifyAll,
  // clang-format on
};

struct Atomic {
  AtomicOp op = AtomicOp::Load;
  /// It gives the value that it wrote, not the one that it read.
  bool gives_new = false;
  Mode mode{Order::SeqCst, Scope::System};
  Order failure = Order::SeqCst;
  std::optional<VulkanMode> failure_semantics;
  /// GCC's built-ins add bytes to a pointer, not elements.
  bool counts_bytes = false;
  /// Set if the scope is that of the object's type. See `Access::declared`.
  std::optional<std::uint32_t> declared;
};

/// How many values an operation takes, besides its object and its orders.
std::size_t value_count(AtomicOp op);
bool is_comparison(AtomicOp op);
OperationSite::Kind site_kind(AtomicOp op);

/// The cell of an atomic, of an `atomic_ref`, or of a plain variable that is accessed atomically.
Operand atomic_cell(Context& context, const Operand& place);

/// An operation's evaluated arguments.
struct AtomicOperands {
  Operand cell;
  std::vector<Operand> values;
  /// Those of the object's type.
  Scope scope = Scope::System;
  std::optional<std::uint32_t> declared;
};
/// How a call names its object.
enum class AtomicObject : std::uint8_t { Self, Pointer, Variable };
AtomicOperands evaluate_operands(Context& context, const Call& call, AtomicOp op, AtomicObject object);

Operand emit_atomic(Context& context, const Atomic& atomic, const AtomicOperands& operands, Span span);

/// `x`, `x = value`, `x += value` or `x++` on an atomic. `node` is null for a bare read.
Operand atomic_operator(Context& context, Atomic atomic, const Operand& place, const Operand* value,
                        const Node* node);

/// A site with the call's spans filled in.
OperationSite site_of(const Call& call, OperationSite::Kind kind, OperationSite::Spelling spelling,
                      const Mode& mode);

}  // namespace fenceline::parse::clike
