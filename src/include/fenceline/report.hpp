#pragma once

#include <fenceline/error.hpp>
#include <fenceline/result.hpp>

#include <chrono>
#include <cstddef>
#include <string>

namespace fenceline {

struct TextOptions {
  /// Use the escape sequences of a terminal.
  bool colour = false;
  /// Name the file in the heading, as a run of many tests needs.
  bool show_file = false;
  /// Final states past this many are counted, but not listed.
  std::size_t listed_states = 16;
  /// What follows `fenceline explain` and `fenceline fix` in the report's last line, already quoted for the
  /// shell. Empty leaves that line out.
  std::string arguments;
};

/// A report for a person to read.
std::string to_text(const Result& result, const TextOptions& options = {});

/// An entry of herd7's log format. Its counts are of executions if those were asked for, or else of states.
std::string to_herd(const Result& result, std::chrono::duration<double> time = {});

/// One line of JSON, with its line end.
std::string to_json(const Result& result);
/// The line that stands for a result when `file` could not be checked under `model`.
std::string to_json(const Error& error, const std::string& file, const std::string& model);

}  // namespace fenceline
