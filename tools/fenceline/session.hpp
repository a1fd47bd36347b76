#pragma once

#include <fenceline/error.hpp>
#include <fenceline/result.hpp>

#include <exception>
#include <string>

#include "arguments.hpp"
#include "batch.hpp"
#include "inputs.hpp"
#include "interrupt.hpp"
#include "model_cache.hpp"
#include "output.hpp"
#include "progress_bar.hpp"

namespace fenceline::command {

/// In rising order of precedence.
enum class Status { Fine, Unknown, Violation, Error };

Status status_of(const Result& result);
int exit_code(Status status);

/// `error`, with `file` as its position if it has none.
Error in_file(const Error& error, const std::string& file);
/// The exception that is being handled, as an error about `file`.
Error current_error(const std::string& file);

/// What every command that checks tests needs. The members are in the order in which they must be made.
struct Session {
  explicit Session(const Arguments& command_line);

  /// Runs `job` for each input. Its deliveries may print.
  void for_each_input(const Job& job);
  /// Runs a command that takes one test, and gives the exit code.
  int with_only_test(const std::function<void(const Test&, const Model&)>& job);
  /// Writes to the output, outside a delivery.
  void print(std::string_view text);
  /// Reports an input that could not be checked, in the output's format.
  void report(const Error& error, const std::string& file, const std::string& model);
  void record(Status next) { status = std::max(status, next); }
  /// Puts the output in place, unless the run was interrupted or gave only errors, and gives the exit code.
  int finish();

  const Arguments& arguments;
  ModelCache models;
  Inputs inputs;
  Interrupt interrupt;
  Output output;
  ProgressBar progress;
  /// The command line's options, with cancellation and progress.
  Options options;
  Status status = Status::Fine;
};

}  // namespace fenceline::command
