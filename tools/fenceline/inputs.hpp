#pragma once

#include <fenceline/test.hpp>

#include <mutex>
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
  explicit Inputs(const Arguments& arguments);

  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return inputs_[index].path; }
  [[nodiscard]] const std::vector<std::string>& of_all_shards() const { return all_paths_; }
  /// Throws `Error`. Threads may call it at the same time.
  [[nodiscard]] Test load(std::size_t index);

 private:
  std::vector<Input> inputs_;
  ParseOptions options_;
  std::vector<std::string> all_paths_;
  std::mutex standard_input_mutex_;
  std::optional<std::string> standard_input_;
};

}  // namespace fenceline::command
