#pragma once

#include <fenceline/test.hpp>

#include <optional>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace fenceline::command {

/// A test that is yet to be read.
struct Input {
  /// As given, or found in a folder. "-" is standard input.
  std::string path;
  /// Why a folder gave no tests. It is reported in its turn, so that it does not stop the rest.
  std::string problem;
};

/// The tests that the command line names, in order, each folder's sorted by path.
class Inputs {
 public:
  /// Reads standard input now if it is named, while Ctrl-C still ends the process.
  explicit Inputs(const Arguments& arguments);

  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return inputs_[index].path; }
  /// Throws `Error`.
  [[nodiscard]] Test load(std::size_t index) const;

 private:
  std::vector<Input> inputs_;
  ParseOptions options_;
  std::optional<std::string> standard_input_;
};

}  // namespace fenceline::command
