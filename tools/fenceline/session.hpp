#pragma once

#include <fenceline/error.hpp>
#include <fenceline/result.hpp>

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "arguments.hpp"
#include "batch.hpp"
#include "inputs.hpp"
#include "model_cache.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "status.hpp"
#include "watchdog.hpp"

namespace fenceline::command {

/// What a command does with each of its tests.
class Task {
 public:
  Task() = default;
  virtual ~Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// Runs on a worker's thread. `options` have the test's own clock.
  virtual Delivery work(const Test& test, const Options& options) = 0;
  /// Stands in for `work` when that has run out of time or memory. Every verdict of `result` is unknown.
  virtual Delivery give_up(const Result& result) = 0;
  /// Learns of a test that could not be checked, before that is reported.
  virtual void note_error(const Error& /*error*/, const std::string& /*file*/) {}
  /// Prints what follows the last test.
  virtual void conclude() {}
};

/// What every command that checks tests needs. The members are in the order in which they must be made.
class Session {
 public:
  /// Throws `Error` if an output would overwrite an input.
  explicit Session(const Arguments& command_line);

  /// Does the task for each input, and ends the process with the exit code.
  [[noreturn]] void run(Task& task);
  /// Throws `Error` if the command line names a folder.
  void require_one_test() const;
  /// Writes to the output. A `Delivery` writes to `output` directly instead.
  void print(std::string_view text);
  /// Counts one test, and raises `status` to `next` if that is worse.
  void record(Status next);

  const Arguments& arguments;
  Watchdog watchdog;
  ModelCache models;
  Inputs inputs;
  Output output;
  ProgressBar progress;
  Status status = Status::Fine;
  /// The tests so far, by `Status`.
  std::array<std::size_t, 4> counts{};

 private:
  struct Names {
    std::string test;
    std::string default_model;
    bool is_program = false;
  };

  void for_each_input(Task& task);
  Delivery attempt(Task& task, std::size_t index, const Options& options);
  [[nodiscard]] Result unanswered(std::size_t index, const std::string& why);
  /// Reports an input that could not be checked, in the output's format.
  void report(const Error& error, const std::string& file, const std::string& default_model);
  void remember(std::size_t index, Names names);
  /// Takes the names that `remember` stored. They are empty if the test has not been read yet.
  Names recall(std::size_t index);

  /// The names of the tests that are being checked, by index. The report on a test that is stuck needs them.
  std::map<std::size_t, Names> names_;
  std::mutex names_mutex_;
};

/// `options` with some more time, so that a check that used up its timeout can still be drawn.
Options drawing_limits(Options options);

}  // namespace fenceline::command
