#include <fenceline/explain.hpp>
#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

class ExplainTask final : public Task {
 public:
  explicit ExplainTask(Session& session) : session_(session) {}

  Delivery work(const Test& test, const Options& options) override {
    const Explanation explanation =
        explain(test, session_.models.for_test(test), session_.arguments.explain, options);
    const bool is_undecided = !explanation.outcome.empty() && explanation.allowed == Verdict::Unknown;
    const Status status = std::max(status_of(explanation.result),
                                   is_undecided || explanation.is_cut_short ? Status::Unknown : Status::Fine);
    try {
      return deliver(status, render(explanation, drawing_limits(options)));
    } catch (const OutOfTime& error) {
      return deliver_no_picture(std::max(status, Status::Unknown), error.message());
    }
  }

  Delivery give_up(const Result& result) override {
    if (session_.arguments.format == Format::Svg)
      return deliver_no_picture(Status::Unknown, result.notes.front());
    return deliver(Status::Unknown, render({result}, {}));
  }

 private:
  Delivery deliver(Status status, std::string text) {
    return [this, status, text = std::move(text)] {
      session_.record(status);
      session_.output.write(text);
    };
  }

  Delivery deliver_no_picture(Status status, const std::string& why) {
    return [this, status, why] {
      session_.record(status);
      complain(fmt::format("fenceline: there is no picture: {}\n", why));
    };
  }

  [[nodiscard]] std::string render(const Explanation& explanation, const Options& limits) const {
    switch (session_.arguments.format) {
      case Format::Json:
        return to_json(explanation);
      case Format::Dot:
        return to_dot(explanation, limits);
      case Format::Svg:
        return to_svg(explanation, limits);
      case Format::Html:
        return to_html(explanation, limits);
      default:
        return to_text(explanation, {.colour = session_.output.wants_colour()});
    }
  }

  Session& session_;
};

}  // namespace

void run_explain(const Arguments& arguments) {
  Session session(arguments);
  session.require_one_test();
  ExplainTask task(session);
  session.run(task);
}

}  // namespace fenceline::command
