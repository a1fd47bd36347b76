#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "execution/failure_kind.hpp"
#include "program/barrier.hpp"
#include "program/expression.hpp"
#include "support/source.hpp"
#include "vocabulary/mode.hpp"

namespace fenceline {

/// Where and how an instruction touches one cell of shared memory. An address that is not a cell's counts
/// as a failed assertion.
struct Access {
  Expr address;
  IntType type = int_type;
  Mode mode;
  /// The virtual address or Vulkan reference: 0, or a number for each alias that is one of its own.
  int reference = 0;
  /// What it reads is only copied, so it may be of a cell that nothing has set.
  bool copies = false;
  /// If declarations give it its mode: an index into `Sites::declared_modes`. See `parse::for_editing`.
  std::optional<std::uint32_t> declared;

  friend bool operator==(const Access&, const Access&) = default;
};

struct Assign {
  /// What the register then depends on.
  enum class Dependence : std::uint8_t {
    Operands,
    /// The operand that a `Select` takes. The condition only picks it, which is a weaker dependency on Arm.
    Picked,
    None,
  };
  RegisterId target;
  Expr value;
  Dependence dependence = Dependence::Operands;

  friend bool operator==(const Assign&, const Assign&) = default;
};

struct Load {
  RegisterId target;
  Access access;

  friend bool operator==(const Load&, const Load&) = default;
};

struct Store {
  Access access;
  Expr value;
  /// Of a store-exclusive that succeeds: a register that depends on the load that it pairs with, and
  /// afterwards on the store.
  std::optional<RegisterId> reservation;

  friend bool operator==(const Store&, const Store&) = default;
};

/// Reads into `target`, then writes `value`. Both `value` and `condition` see what was read in `target`.
struct Update {
  RegisterId target;
  Access access;
  Expr value;
  /// Set for a compare-exchange, which writes only if it is true.
  std::optional<Expr> condition;
  /// The order of a compare-exchange that fails.
  Order failure = Order::Relaxed;
  /// Receives 1 if a compare-exchange succeeds, and 0 if it fails.
  std::optional<RegisterId> succeeded;
  /// It may fail although the condition is true.
  bool weak = false;
  /// PTX's `red`, whose read takes part in no acquire pattern.
  bool reduction = false;
  /// GLSL gives a compare-exchange that fails its own storage classes and visibility.
  std::optional<VulkanMode> failure_semantics;

  friend bool operator==(const Update&, const Update&) = default;
};

struct Fence {
  enum class Kind : std::uint8_t { Memory, Compiler, AvailableToDevice, VisibleFromDevice };
  Kind kind = Kind::Memory;
  Mode mode;

  friend bool operator==(const Fence&, const Fence&) = default;
};

/// A value that the program does not determine.
struct Choose {
  enum class Kind : std::uint8_t {
    /// 0 or 1: which of two indeterminately sequenced calls runs first.
    Either,
    /// `__activemask()`.
    ActiveLanes,
    /// Any value of `type`.
    AnyValue,
    /// 1 if a store-exclusive fails for no reason. As with a weak compare-exchange, it does not do so for
    /// ever.
    SpuriousFailure,
  };
  RegisterId target;
  Kind kind = Kind::Either;
  IntType type = int_type;

  friend bool operator==(const Choose&, const Choose&) = default;
};

/// Goes to the instruction `target` if `condition` is not 0. The target may be the size of the code: the end.
struct Jump {
  Expr condition = Expr::constant(1);
  std::size_t target = 0;

  friend bool operator==(const Jump&, const Jump&) = default;
};

/// The thread goes on whether or not it holds.
struct Assert {
  using Kind = FailureKind;
  Expr condition;
  Kind kind = Kind::User;
  std::string reason;
  /// It checks that a count by ones does not overflow. That keeps no counter of a loop alive: a thread is not
  /// taken to wait for billions of iterations.
  bool is_incidental = false;

  friend bool operator==(const Assert&, const Assert&) = default;
};

/// The life of a local variable that is in shared memory begins or ends. An access to it by any thread is a
/// failed assertion, unless it happens before the end or after the next beginning.
struct Lifetime {
  /// Of the whole object.
  Expr address;
  bool begins = false;

  friend bool operator==(const Lifetime&, const Lifetime&) = default;
};

/// `atomic::wait`: blocks while the cell holds `old`.
struct Wait {
  Access access;
  Expr old;

  friend bool operator==(const Wait&, const Wait&) = default;
};

struct Notify {
  Expr address;
  bool all = false;

  friend bool operator==(const Notify&, const Notify&) = default;
};

using Operation =
    std::variant<Assign, Load, Store, Update, Fence, Barrier, Choose, Jump, Assert, Wait, Notify, Lifetime>;

/// Null if the operation accesses no memory.
inline const Access* access_of(const Operation& operation) {
  return std::visit(
      [](const auto& one) -> const Access* {
        if constexpr (requires { one.access; }) return &one.access;
        return nullptr;
      },
      operation);
}

/// Whether other threads can tell that it has run.
inline bool is_visible(const Operation& operation) {
  return access_of(operation) != nullptr || std::holds_alternative<Barrier>(operation) ||
         std::holds_alternative<Notify>(operation);
}

/// Of a statement.
enum class Side : std::uint8_t { Before, After };

struct Instruction {
  Operation operation;
  Origin origin;
  /// Earlier instructions of the same full expression that are not sequenced before this one.
  std::vector<std::size_t> unsequenced;
  /// Set if it does nothing but hold a place for a fence, on this side of the statement in `origin`. See
  /// `parse::for_editing`.
  std::optional<Side> placeholder;

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

inline Instruction placeholder(Side side, Origin statement) {
  return {Assert{Expr::constant(1)}, std::move(statement), {}, side};
}

}  // namespace fenceline
