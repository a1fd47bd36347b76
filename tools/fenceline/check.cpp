#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

  Delivery work(const Test& test, const Options& options) override {
    if (test.is_program() && session_.arguments.format == Format::Herd)
      throw Error("herd's format is for litmus tests: use text, json or sarif");
    const Result result = check(test, session_.models.for_test(test), options);
    return deliver(result, Clock::now() - options.started.value());
  }

  Delivery give_up(const Result& result) override { return deliver(result, {}); }

  void note_error(const Error& error, const std::string& file) override { sarif_.add(error, file); }

  void conclude() override {
    if (session_.arguments.format == Format::Sarif) session_.print(sarif_.text());
    if (session_.arguments.format != Format::Text || session_.inputs.size() < 2) return;
    const auto [fine, unknown, violations, errors] = session_.counts;
    session_.print(
        fmt::format("{} tests: {} with no violation, {} with a violation, {} unknown, {} with an error\n",
                    fine + unknown + violations + errors, fine, violations, unknown, errors));
  }

 private:
  Delivery deliver(const Result& result, Seconds time) {
    if (session_.arguments.format == Format::Herd)
      return [this, result, time] { write_log_entry(result, time); };
    if (session_.arguments.format == Format::Sarif) {
      return [this, result] {
        session_.record(status_of(result));
        sarif_.add(result);
      };
    }
    return [this, status = status_of(result), text = render(result)] {
      session_.record(status);
      session_.output.write(text);
    };
  }

  /// herd7's tools drop a log in which two tests have one name, so the later one is named by its file.
  void write_log_entry(Result result, Seconds time) {
    constexpr std::string_view opening = "Test ";
    std::string entry = to_herd(result, time);
    if (entry.starts_with(opening) &&
        !logged_.insert(entry.substr(0, entry.find(' ', opening.size()))).second) {
      result.test = result.file;
      entry = to_herd(result, time);
    }
    session_.record(status_of(result));
    session_.output.write(entry);
  }

  [[nodiscard]] std::string render(const Result& result) const {
    if (session_.arguments.format == Format::Json) return to_json(result);
    TextOptions style = style_;
    if (result.file != "-") style.arguments = repeat_arguments(session_.arguments, result.file);
    return to_text(result, style) + (style.show_file ? "\n" : "");
  }

  Session& session_;
  TextOptions style_;
  std::set<std::string> logged_;
  SarifLog sarif_;
};

}  // namespace

void run_check(const Arguments& arguments) {
  Session session(arguments);
  CheckTask task(session);
  session.run(task);
}

}  // namespace fenceline::command
