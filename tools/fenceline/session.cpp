#include "session.hpp"

#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "overwrite.hpp"

namespace fenceline::command {

Session::Session(const Arguments& command_line)
    : arguments(command_line),
      watchdog(arguments.options.timeout),
      models(arguments),
      inputs(arguments),
      output(arguments.output, &watchdog),
      progress(inputs.size()) {
  refuse_overwriting(arguments, inputs, models);
  watchdog.expect_tests(inputs.size());
}

void Session::run(Task& task) {
  try {
    for_each_input(task);
    task.conclude();
    // The old file stays if the run was interrupted, or failed before it wrote anything.
    const bool can_be_empty = status != Status::Error && arguments.command != Command::Explain;
    if (watchdog.status() == 0 && (output.written() || can_be_empty)) output.commit();
  } catch (...) {
    const Watchdog::Pause pause(watchdog);
    const auto hidden = progress.hide();
    const bool is_unknown = is_out_of_memory();
    complain(is_unknown ? "fenceline: memory ran out, so the rest is unknown\n"
                        : fmt::format("{}\n", current_error("fenceline").what()));
    record(is_unknown ? Status::Unknown : Status::Error);
  }
  const auto hidden = progress.hide();
  watchdog.exit(watchdog.status() != 0 ? watchdog.status() : exit_code(status));
}

void Session::for_each_input(Task& task) {
  Options options = arguments.options;
  options.cancel = watchdog.source().get_token();
  options.progress = progress.listener();
  // Threads that have no test of their own help with the others' searches.
  const unsigned jobs = arguments.jobs != 0 ? arguments.jobs : std::thread::hardware_concurrency();
  options.threads = std::max(1U, static_cast<unsigned>(jobs / std::max<std::size_t>(inputs.size(), 1)));
  const auto in_turn = [this](Delivery print) -> Delivery {
    progress.test_done();
    return [this, print = std::move(print)] {
      if (output.closed()) return;
      const Watchdog::Pause pause(watchdog);
      const auto hidden = progress.hide();
      print();
      if (output.closed()) watchdog.source().request_stop();
    };
  };
  Batch batch{.count = inputs.size(), .threads = arguments.jobs, .stop = watchdog.source()};
  batch.launch = watchdog.launch();
  batch.job = [this, &task, options, in_turn](std::size_t index, Clock::time_point started) {
    Options timed = options;
    timed.started = started;
    return in_turn(attempt(task, index, timed));
  };
  if (const std::optional<Seconds> timeout = options.timeout) {
    batch.patience = *timeout + grace::test;
    batch.overdue = [this, &task, timeout, in_turn](std::size_t index) {
      const std::string why = fmt::format("the check reached its timeout of {:g} s", timeout->count());
      return in_turn(task.give_up(unanswered(index, why)));
    };
  }
  run_batch(std::move(batch));

  if (watchdog.status() == 0) return;
  const auto hidden = progress.hide();
  const std::size_t waiting = inputs.size() - (counts[0] + counts[1] + counts[2] + counts[3]);
  complain(fmt::format("fenceline: interrupted; {} of {} tests were not started\n", waiting, inputs.size()));
}

Delivery Session::attempt(Task& task, std::size_t index, const Options& options) {
  try {
    const Test test = inputs.load(index);
    remember(index, {test.name(), test.default_model(), test.is_program()});
    Delivery delivery = task.work(test, options);
    recall(index);
    return delivery;
  } catch (...) {
    if (is_out_of_memory()) return task.give_up(unanswered(index, "the check ran out of memory"));
    const std::string& path = inputs.path(index);
    return [this, &task, &path, model = recall(index).default_model, error = current_error(path)] {
      task.note_error(error, path);
      report(error, path, arguments.command == Command::Compare ? "" : model);
    };
  }
}

void Session::remember(std::size_t index, Names names) {
  const std::scoped_lock lock(names_mutex_);
  names_[index] = std::move(names);
}

Session::Names Session::recall(std::size_t index) {
  const std::scoped_lock lock(names_mutex_);
  auto entry = names_.extract(index);
  return entry ? std::move(entry.mapped()) : Names{};
}

Result Session::unanswered(std::size_t index, const std::string& why) {
  const std::string& path = inputs.path(index);
  const Names names = recall(index);
  Result result = undecided_result(arguments.options.ask, names.is_program);
  result.file = path;
  result.test = names.test.empty() ? path : names.test;
  result.model = arguments.models.empty() ? names.default_model : arguments.models.front();
  result.notes = {why};
  return result;
}

void Session::require_one_test() const {
  const std::string& path = arguments.paths.front();
  if (inputs.size() != 1 || inputs.path(0) != path)
    throw Error("this command takes one test, not a folder", {path});
}

void Session::print(std::string_view text) {
  const Watchdog::Pause pause(watchdog);
  const auto hidden = progress.hide();
  output.write(text);
}

void Session::record(Status next) {
  status = std::max(status, next);
  ++counts[static_cast<std::size_t>(next)];
}

void Session::report(const Error& error, const std::string& file, const std::string& default_model) {
  record(Status::Error);
  if (arguments.format != Format::Json) return complain(fmt::format("{}\n", error.what()));
  if (arguments.models.empty()) output.write(to_json(error, file, default_model));
  for (const std::string& model : arguments.models) output.write(to_json(error, file, model));
}

Options drawing_limits(Options options) {
  if (options.timeout) *options.timeout += grace::drawing;
  return options;
}

}  // namespace fenceline::command
