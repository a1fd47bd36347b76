#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <csignal>

#include "commands.hpp"
#include "output.hpp"
#include "overwrite.hpp"
#include "status.hpp"

namespace fenceline::command {
namespace {

void dispatch(const Arguments& arguments) {
  switch (arguments.command) {
    case Command::Check:
      return run_check(arguments);
    case Command::Compare:
      return run_compare(arguments);
    case Command::Explain:
      return run_explain(arguments);
    case Command::Fix:
      return run_fix(arguments);
    case Command::Contrast:
      return run_contrast(arguments);
    case Command::Refines:
      return run_refines(arguments);
    case Command::Translate:
      return run_translate(arguments);
    case Command::Models:
      return run_models(arguments);
    case Command::Print:
      return Output().write(arguments.message);
  }
}

/// A script that reads JSON also gets a line for each path when the whole run fails, as with a bad model.
void run(const Arguments& arguments) {
  try {
    dispatch(arguments);
  } catch (const WouldOverwrite&) {
    throw;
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
    run(parse_arguments(count, words));
    return 0;
  } catch (...) {
    if (is_out_of_memory()) {
      complain("fenceline: memory ran out, so everything is unknown\n");
      return exit_code(Status::Unknown);
    }
    complain(fmt::format("{}\n", current_error("fenceline").what()));
    return exit_code(Status::Error);
  }
}
