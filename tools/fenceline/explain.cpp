#include <fenceline/explain.hpp>
#include <fenceline/report.hpp>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

std::string render(const Explanation& explanation, const Session& session) {
  switch (session.arguments.format) {
    case Format::Json:
      return to_json(explanation);
    case Format::Dot:
      return to_dot(explanation);
    case Format::Svg:
      return to_svg(explanation);
    case Format::Html:
      return to_html(explanation);
    default:
      return to_text(explanation, {.colour = session.output.wants_colour()});
  }
}

}  // namespace

int run_explain(const Arguments& arguments) {
  Session session(arguments);
  return session.with_only_test([&](const Test& test, const Model& model) {
    const Explanation explanation = explain(test, model, arguments.explain, session.options);
    session.print(render(explanation, session));
    session.record(status_of(explanation.result));
    if (!explanation.outcome.empty() && explanation.allowed == Verdict::Unknown)
      session.record(Status::Unknown);
  });
}

}  // namespace fenceline::command
