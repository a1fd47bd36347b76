#include <fenceline/refines.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

std::string render_refinement(const Session& session, const Refinement& refinement, const Options& options) {
  if (session.arguments.format == Format::Json) return to_json(refinement);
  if (session.arguments.format == Format::Html) return to_html(refinement, drawing_limits(options));
  return to_text(refinement, {.colour = session.output.wants_colour()});
}

Status status_of_refinement(const Refinement& refinement) {
  if (refinement.status == Refinement::Status::Unknown) return Status::Unknown;
  return refinement.status == Refinement::Status::Adds ? Status::Violation : Status::Fine;
}

Status compare_the_two(Session& session) {
  const Arguments& arguments = session.arguments;
  const Test before = session.inputs.load(0);
  const Test after = session.inputs.load(1);
  const std::vector<std::string>& models = arguments.models;
  const Model before_model = session.models.get(models.empty() ? before.default_model() : models.front());
  const Model after_model = session.models.get(models.empty() ? after.default_model() : models.back());

  Options options = arguments.options;
  options.started = session.watchdog.launch();
  options.cancel = session.watchdog.source().get_token();
  options.threads = arguments.jobs != 0 ? arguments.jobs : std::max(1U, std::thread::hardware_concurrency());
  const Refinement refinement =
      refines(before, before_model, after, after_model, {arguments.context}, options);
  session.print(render_refinement(session, refinement, options));
  if (session.watchdog.status() == 0) session.output.commit();
  return status_of_refinement(refinement);
}

}  // namespace

void run_refines(const Arguments& arguments) {
  if (arguments.models.size() > 2) throw Error("refines takes one model for both tests, or one for each");
  Session session(arguments);
  for (std::size_t i = 0; i < arguments.paths.size(); ++i) {
    if (i >= session.inputs.size() || session.inputs.path(i) != arguments.paths[i])
      throw Error("this command takes two tests, not a folder", {arguments.paths[i]});
  }
  session.watchdog.expect_tests(1);
  Status status = Status::Error;
  try {
    status = compare_the_two(session);
  } catch (...) {
    const Error error = current_error("fenceline");
    if (is_out_of_memory()) {
      complain("fenceline: memory ran out, so the answer is unknown\n");
      status = Status::Unknown;
    } else if (arguments.format == Format::Json && session.output.is_standard()) {
      session.print(to_json(error, error.position().file, ""));
    } else {
      complain(fmt::format("{}\n", error.what()));
    }
  }
  session.watchdog.exit(session.watchdog.status() != 0 ? session.watchdog.status() : exit_code(status));
}

}  // namespace fenceline::command
