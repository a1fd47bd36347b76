#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

class CheckTask final : public Task {
 public:
  explicit CheckTask(Session& session) : session_(session) {
    style_.colour = session.output.wants_colour();
    style_.show_file = session.inputs.size() > 1;
    if (std::ranges::count(session.arguments.options.ask, "states") > 0)
      style_.listed_states = session.arguments.options.max_states;
  }

  Delivery work(const Test& test, const Options& options, Checker& checker) override {
    const Result result = checker.check(test, session_.models.for_test(test), options);
    return deliver(result, Clock::now() - options.started.value());
  }

  Delivery give_up(const Result& result) override { return deliver(result, {}); }

  void conclude() override {
    if (session_.arguments.format != Format::Text || session_.inputs.size() < 2) return;
    const auto [fine, unknown, violations, errors] = session_.counts;
    session_.print(
        fmt::format("{} tests: {} with no violation, {} with a violation, {} unknown, {} with an error\n",
                    fine + unknown + violations + errors, fine, violations, unknown, errors));
  }

 private:
  Delivery deliver(const Result& result, Seconds time) {
    return [this, status = status_of(result), text = render(result, time)] {
      session_.record(status);
      session_.output.write(text);
    };
  }

  [[nodiscard]] std::string render(const Result& result, Seconds time) const {
    if (session_.arguments.format == Format::Json) return to_json(result);
    if (session_.arguments.format == Format::Herd) return to_herd(result, time);
    TextOptions style = style_;
    if (result.file != "-") style.arguments = repeat_arguments(session_.arguments, result.file);
    return to_text(result, style) + (style.show_file ? "\n" : "");
  }

  Session& session_;
  TextOptions style_;
};

}  // namespace

void run_check(const Arguments& arguments) {
  Session session(arguments);
  CheckTask task(session);
  session.run(task);
}

}  // namespace fenceline::command
