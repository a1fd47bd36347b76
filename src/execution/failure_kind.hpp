#pragma once

#include <cstdint>

namespace fenceline {

/// What a thread can do wrong by itself. Each but `Memory` counts as a failed assertion.
enum class FailureKind : std::uint8_t {
  User,
  DivisionByZero,
  OutOfBounds,
  NullPointer,
  OutsideMask,
  /// Any other undefined behaviour. Its reason follows the code's text: "shifts past the width of its type".
  Undefined,
  /// A memory error of a real program. Its reason follows the thread's name.
  Memory,
  /// No failed assertion: if it can happen, the test is refused. Its reason is the whole message.
  Unsupported,
};

}  // namespace fenceline
