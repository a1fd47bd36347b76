#pragma once

#include <optional>

#include "program/expression.hpp"
#include "program/mode.hpp"

namespace fenceline {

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

}  // namespace fenceline
