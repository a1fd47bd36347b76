#pragma once

#include <fenceline/compare.hpp>
#include <fenceline/model.hpp>

#include <map>
#include <mutex>
#include <string>

#include "arguments.hpp"

namespace fenceline::command {

/// Compiles each model once, when it is first needed. Threads may share it.
class ModelCache {
 public:
  /// Throws `Error` for a model on the command line that is bad, or a variant that no model has.
  explicit ModelCache(const Arguments& arguments);

  /// `name` is built in, or a path, with any `:variant=V`. Throws `Error` if it has another option.
  Model get(const std::string& name);
  /// `name` may have any option of a column.
  ColumnSpec column(const std::string& name);
  /// The model on the command line, or else that of the test's language.
  Model for_test(const Test& test);
  /// The files that the models which may be used are read from, with those that they include.
  std::vector<std::filesystem::path> files();

 private:
  void check_variants();

  const Arguments& arguments_;
  std::mutex mutex_;
  std::map<std::string, ColumnSpec> columns_;
};

}  // namespace fenceline::command
