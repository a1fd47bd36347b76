#include <fenceline/report.hpp>

#include <fmt/core.h>

#include <csignal>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

int dispatch(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::Check:
      return run_check(arguments);
    case Command::Compare:
      return run_compare(arguments);
    case Command::Explain:
      return run_explain(arguments);
    case Command::Fix:
      return run_fix(arguments);
    case Command::Models:
      return run_models(arguments);
    case Command::Print:
      break;
  }
  Output().write(arguments.message);
  return 0;
}

/// A script that reads JSON also gets a line for each path when the whole run fails, as with a bad model.
int run(const Arguments& arguments) {
  try {
    return dispatch(arguments);
  } catch (const Error& error) {
    if (arguments.format == Format::Json && arguments.output.empty()) {
      const std::string model = arguments.models.size() == 1 ? arguments.models.front() : "";
      for (const std::string& path : arguments.paths) Output().write(to_json(error, path, model));
    }
    throw;
  }
}

}  // namespace
}  // namespace fenceline::command

int main(int count, char** words) {
  using namespace fenceline::command;
  // A failed write is then an error code, which `Output` handles.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run(parse_arguments(count, words));
  } catch (...) {
    complain(fmt::format("{}\n", current_error("fenceline").what()));
    return exit_code(Status::Error);
  }
}
