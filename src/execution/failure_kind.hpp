#pragma once

#include <cstdint>

namespace fenceline {

/// What a thread can do wrong by itself. Each counts as a failed assertion.
enum class FailureKind : std::uint8_t {
  User,
  DivisionByZero,
  OutOfBounds,
  NullPointer,
  OutsideMask,
  /// Any other undefined behaviour. Its reason follows the code's text: "shifts past the width of its type".
  Undefined,
  /// No failed assertion: if it can happen, the test is refused. Its reason is the whole message.
  Unsupported,
};

}  // namespace fenceline
