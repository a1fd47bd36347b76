#include <fenceline/fix.hpp>
#include <fenceline/report.hpp>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {

int run_fix(const Arguments& arguments) {
  Session session(arguments);
  // Opened first, so that a bad path is found before the search.
  Output new_test(arguments.new_test);
  return session.with_only_test([&](const Test& test, const Model& model) {
    const Fix result =
        arguments.weaken ? weaken(test, model, session.options) : fix(test, model, session.options);
    if (result.status == Fix::Status::Impossible) session.record(Status::Violation);
    if (result.status == Fix::Status::Unknown) session.record(Status::Unknown);

    const std::string report = arguments.format == Format::Json
                                   ? to_json(result, test, model)
                                   : to_text(result, test, model, {.colour = session.output.wants_colour()});
    const auto hidden = session.progress.hide();
    if (!arguments.new_test.empty() && new_test.is_standard()) {
      complain(report);
    } else {
      session.output.write(report);
    }
    if (!arguments.new_test.empty() && session.status == Status::Fine) {
      new_test.write(result.text);
      new_test.commit();
    }
  });
}

}  // namespace fenceline::command
