#pragma once

#include <cstdint>
#include <string_view>

#include "support/source.hpp"

namespace fenceline::checks::story {

/// A function of the standard library whose accesses a user thinks of as one thing.
struct Call {
  enum class Kind : std::uint8_t {
    Lock,
    TryLock,
    Unlock,
    /// It ends when it is notified.
    Sleep,
    Notify,
    /// It ends when what it waits for is there: a permit, a message, the other threads.
    Await,
    Supply,
  };

  Kind kind;
  /// For a call that returns, and for one that never does. `{}` stands for what it is called on: "locks {}".
  std::string_view words;
  std::string_view endless_words;
  /// The ends of the functions' names, with blanks between them.
  std::string_view functions;
  /// It sleeps only while what it is called on has a certain value.
  bool compares = false;
};

/// The calls that an operation is part of.
struct Calls {
  /// The outermost, which is what the user asked for. Null if there is none.
  const Call* told = nullptr;
  /// The innermost that takes or gives up a lock, such as within a wait on a condition variable.
  const Call* on_lock = nullptr;
};
Calls calls_of(const Origin* origin);

}  // namespace fenceline::checks::story
