#pragma once

#include <optional>

#include "program/expression.hpp"
#include "vocabulary/mode.hpp"

namespace fenceline {

/// A barrier, or a warp or subgroup operation.
struct Barrier {
  enum class Members : std::uint8_t {
    // A thread's n-th arrival with some `name` and `id` meets the n-th such arrival of each other member.

    /// The threads of the workgroup whose code has a barrier of this name, with an equal id (PTX, Vulkan).
    Declared,
    /// The threads of the whole test whose code has one (Khronos).
    DeclaredAnywhere,
    /// As `Declared`, with a `quorum` that is at least the number of those threads (PTX).
    Counted,
    /// The threads of the workgroup that have not exited (CUDA, PTX).
    LiveWorkgroup,
    /// The lanes in the mask `id` that have not exited (CUDA).
    LiveLanes,

    // These meet at one instruction, in one iteration of each loop around it (GLSL).

    /// Every thread of the workgroup, even if it has exited.
    Workgroup,
    /// Every lane of the subgroup. But if some lane goes another way, the rest form any groups, which last
    /// until the next branch or join.
    AnyLanes,
  };
  /// What `target` receives.
  enum class Result : std::uint8_t {
    None,
    /// The `operand`s of the members in `lanes`, combined by `fold`.
    Fold,
    /// The `operand` of the member in lane `lane`, or any value if there is none.
    Shuffle,
    /// A bit for each member that has an `operand` equal to the caller's.
    Match,
  };
  enum class Fold : std::uint8_t { Add, Multiply, Minimum, Maximum, And, Or, Xor };
  enum class Lanes : std::uint8_t { All, UpToOwn, BelowOwn, OwnCluster };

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
  /// Numbers the call of an aligned barrier. To meet a thread that runs the same code, but is at another call
  /// or in another iteration, is a failed assertion.
  std::optional<int> aligned_call;

  Result result = Result::None;
  RegisterId target;
  /// Of the result.
  IntType type = int_type;
  Expr operand;
  Expr lane;
  Fold fold = Fold::Add;
  Lanes lanes = Lanes::All;
  int cluster_size = 1;

  [[nodiscard]] bool meets_by_place() const { return members >= Members::Workgroup; }
  /// The group that its members are in.
  [[nodiscard]] Scope reach() const {
    if (members == Members::DeclaredAnywhere) return Scope::System;
    return members == Members::LiveLanes || members == Members::AnyLanes ? Scope::Subgroup : Scope::Workgroup;
  }

  friend bool operator==(const Barrier&, const Barrier&) = default;
};

}  // namespace fenceline
