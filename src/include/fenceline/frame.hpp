#pragma once

#include <string>

namespace fenceline {

/// A place in the source of a real program: one entry of a call stack.
struct Frame {
  /// As the compiler was given it. It is empty, and the line is 0, for code with no debug information.
  std::string file;
  int line = 0;
  int column = 0;
  /// "Ring<int, 1>::push".
  std::string function;

  enum class Owner {
    User,
    /// A header in a system folder that is not the language's own, such as Boost's.
    Library,
    /// The standard library of C, C++ or Rust.
    Standard,
    /// Fenceline's own model of a function such as `pthread_mutex_lock`.
    Runtime,
  };
  Owner owner = Owner::User;

  friend bool operator==(const Frame&, const Frame&) = default;
};

}  // namespace fenceline
