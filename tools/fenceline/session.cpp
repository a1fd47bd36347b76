#include "session.hpp"

#include <fenceline/report.hpp>

#include <fmt/core.h>

#include <array>
#include <new>

namespace fenceline::command {

Status status_of(const Result& result) {
  if (result.has_violation()) return Status::Violation;
  return result.has_unknown() ? Status::Unknown : Status::Fine;
}

int exit_code(Status status) {
  constexpr std::array<int, 4> codes = {0, 3, 1, 2};
  return codes[static_cast<std::size_t>(status)];
}

Error in_file(const Error& error, const std::string& file) {
  return error.position().file.empty() ? Error(error.message(), {file}) : error;
}

Error current_error(const std::string& file) {
  try {
    throw;
  } catch (const Error& error) {
    return in_file(error, file);
  } catch (const std::bad_alloc&) {
    return Error("out of memory", {file});
  } catch (const std::exception& error) {
    return Error(InternalError(error.what()).message(), {file});
  }
}

Session::Session(const Arguments& command_line)
    : arguments(command_line),
      models(arguments),
      inputs(arguments),
      output(arguments.output),
      progress(inputs.size()),
      options(arguments.options) {
  options.cancel = interrupt.source().get_token();
  options.progress = progress.listener();
}

void Session::for_each_input(const Job& job) {
  std::size_t delivered = 0;
  run_batch(inputs.size(), arguments.jobs, interrupt.source(),
            [&](std::size_t index, Checker& checker) -> Delivery {
              Delivery delivery = job(index, checker);
              progress.test_done();
              return [&, print = std::move(delivery)] {
                if (output.closed()) return;
                const auto hidden = progress.hide();
                print();
                ++delivered;
                if (output.closed()) interrupt.source().request_stop();
              };
            });
  if (interrupt.status() != 0) {
    const auto hidden = progress.hide();
    complain(fmt::format("fenceline: interrupted; {} of {} tests were not started\n",
                         inputs.size() - delivered, inputs.size()));
  }
}

int Session::with_only_test(const std::function<void(const Test&, const Model&)>& job) {
  const std::string& path = arguments.paths.front();
  if (inputs.size() != 1 || inputs.path(0) != path)
    throw Error("this command takes one test, not a folder", {path});
  try {
    const Test test = inputs.load(0);
    job(test, models.for_test(test));
  } catch (...) {
    const auto hidden = progress.hide();
    report(current_error(path), path, arguments.models.empty() ? "" : arguments.models.front());
  }
  return finish();
}

void Session::print(std::string_view text) {
  const auto hidden = progress.hide();
  output.write(text);
}

void Session::report(const Error& error, const std::string& file, const std::string& model) {
  record(Status::Error);
  if (arguments.format == Format::Json) {
    output.write(to_json(error, file, model));
  } else {
    complain(fmt::format("{}\n", error.what()));
  }
}

int Session::finish() {
  if (interrupt.status() != 0) return interrupt.status();
  if (status != Status::Error || output.written()) output.commit();
  return exit_code(status);
}

}  // namespace fenceline::command
