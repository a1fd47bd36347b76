#pragma once

#include <stdexcept>
#include <string>

namespace fenceline {

/// A place in a file. Lines and columns count from 1; both are 0 when the whole file is meant.
struct Position {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Bad input: a test, a model or an option that fenceline cannot accept.
/// `what()` reads like a compiler's error: `file:line:column: error: message`, the line and a caret.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const Position& position = {}, const std::string& excerpt = {});

  /// What is wrong, without the position.
  [[nodiscard]] const std::string& message() const { return message_; }
  [[nodiscard]] const Position& position() const { return position_; }

 private:
  std::string message_;
  Position position_;
};

/// The test uses something that the model's vocabulary cannot express, such as a proxy under `cpp20`.
class NotExpressible : public Error {
 public:
  explicit NotExpressible(const Error& error) : Error(error) {}
};

/// A fault in fenceline itself, such as an execution that fails its second check. Never a verdict.
class InternalError : public Error {
 public:
  explicit InternalError(const std::string& message) : Error("internal error: " + message) {}
};

}  // namespace fenceline
