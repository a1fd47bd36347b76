#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "program/expression.hpp"
#include "program/mode.hpp"
#include "support/source.hpp"

namespace fenceline {

/// Where and how an instruction touches one cell of shared memory. An address that is not a cell's counts
/// as a failed assertion.
struct Access {
  Expr address;
  IntType type = int_type;
  Mode mode;
  /// The virtual address or Vulkan reference: 0, or a number for each alias that is one of its own.
  int reference = 0;
};

struct Assign {
  RegisterId target;
  Expr value;
};

struct Load {
  RegisterId target;
  Access access;
};

struct Store {
  Access access;
  Expr value;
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
};

struct Fence {
  enum class Kind : std::uint8_t { Memory, Compiler, AvailableToDevice, VisibleFromDevice };
  Kind kind = Kind::Memory;
  Mode mode;
};

/// A barrier, or a warp or subgroup operation. A thread's n-th arrival with some `name` and `id` meets the
/// n-th such arrival of each other member.
struct Barrier {
  enum class Members : std::uint8_t {
    /// The threads of the workgroup whose code has a barrier of this name, with an equal id (PTX, Vulkan).
    Declared,
    /// The threads of the whole test whose code has one (Khronos).
    DeclaredAnywhere,
    /// Every thread of the workgroup, even if it has exited (GLSL).
    Workgroup,
    /// The threads of the workgroup that have not exited (CUDA).
    LiveWorkgroup,
    /// The lanes in the mask `id` that have not exited (CUDA).
    LiveLanes,
    /// Any set of lanes that arrive, the caller among them (GLSL). It never blocks, and has no `id`.
    AnyLanes,
  };
  /// What `target` receives.
  enum class Result : std::uint8_t {
    None,
    /// A bit for each member, by its lane, whose `operand` is not 0.
    Ballot,
    /// How many members have an `operand` that is not 0.
    Count,
    /// The `operand` of the member in lane `lane`, or an undefined value if there is none.
    Shuffle,
    /// A bit for each member that has an `operand` equal to the caller's.
    Match,
  };

  Members members = Members::Declared;
  int name = 0;
  std::optional<Expr> id;
  /// It opens once this many have arrived.
  std::optional<int> quorum;
  /// False for PTX's `arrive`, which publishes and goes on.
  bool waits = true;
  /// False for votes and shuffles, which the memory model does not see.
  bool is_event = true;
  Mode mode;

  Result result = Result::None;
  RegisterId target;
  Expr operand;
  Expr lane;
};

/// A value that the program does not determine.
struct Choose {
  enum class Kind : std::uint8_t {
    /// 0 or 1: which of two indeterminately sequenced calls runs first.
    Either,
    /// `__activemask()`.
    ActiveLanes,
  };
  RegisterId target;
  Kind kind = Kind::Either;
};

/// Goes to the instruction `target` if `condition` is not 0. The target may be the size of the code: the end.
struct Jump {
  Expr condition = Expr::constant(1);
  std::size_t target = 0;
};

/// The thread goes on whether or not it holds.
struct Assert {
  enum class Kind : std::uint8_t { User, DivisionByZero, OutOfBounds, NullPointer, OutsideMask };
  Expr condition;
  Kind kind = Kind::User;
};

/// `atomic::wait`: blocks while the cell holds `old`.
struct Wait {
  Access access;
  Expr old;
};

struct Notify {
  Expr address;
  bool all = false;
};

/// Where an instruction was typed.
struct Origin {
  Span span;
  /// The inlined calls that led there, innermost first.
  std::vector<Span> calls;
};

using Operation =
    std::variant<Assign, Load, Store, Update, Fence, Barrier, Choose, Jump, Assert, Wait, Notify>;

/// Null if the operation accesses no memory.
inline const Access* access_of(const Operation& operation) {
  return std::visit(
      [](const auto& one) -> const Access* {
        if constexpr (requires { one.access; }) return &one.access;
        return nullptr;
      },
      operation);
}

struct Instruction {
  Operation operation;
  Origin origin;
  /// Earlier instructions of the same full expression that are not sequenced before this one.
  std::vector<std::size_t> unsequenced;
};

}  // namespace fenceline
