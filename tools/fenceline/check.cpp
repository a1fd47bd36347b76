#include <fenceline/report.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

class CheckCommand {
 public:
  explicit CheckCommand(const Arguments& arguments) : session_(arguments) {
    style_.colour = session_.output.wants_colour();
    if (std::ranges::count(arguments.options.ask, "states") > 0)
      style_.listed_states = arguments.options.max_states;
  }

  int run() {
    session_.for_each_input([this](std::size_t index, Checker& checker) { return check(index, checker); });
    if (session_.arguments.format == Format::Text && session_.inputs.size() > 1) {
      session_.print(summary());
    }
    return session_.finish();
  }

 private:
  Delivery check(std::size_t index, Checker& checker) {
    const std::string& path = session_.inputs.path(index);
    std::string model_name = session_.arguments.models.empty() ? "" : session_.arguments.models.front();
    try {
      const auto start = std::chrono::steady_clock::now();
      const Test test = session_.inputs.load(index);
      const Model model = session_.models.for_test(test);
      model_name = model.name();
      const Result result = checker.check(test, model, session_.options);
      return [this, status = status_of(result),
              text = render(result, path, std::chrono::steady_clock::now() - start)] {
        count(status);
        session_.output.write(text);
      };
    } catch (...) {
      return [this, &path, model_name, error = current_error(path)] {
        count(Status::Error);
        session_.report(error, path, model_name);
      };
    }
  }

  [[nodiscard]] std::string render(const Result& result, const std::string& path,
                                   std::chrono::duration<double> time) const {
    if (session_.arguments.format == Format::Json) return to_json(result);
    if (session_.arguments.format == Format::Herd) return to_herd(result, time);
    TextOptions style = style_;
    if (path != "-") style.arguments = repeat_arguments(session_.arguments, path);
    style.show_file = session_.inputs.size() > 1;
    return to_text(result, style) + (style.show_file ? "\n" : "");
  }

  void count(Status status) {
    session_.record(status);
    ++counts_[static_cast<std::size_t>(status)];
  }

  [[nodiscard]] std::string summary() const {
    const auto [fine, unknown, violations, errors] = counts_;
    return fmt::format("{} tests: {} with no violation, {} with a violation, {} unknown, {} with an error\n",
                       fine + unknown + violations + errors, fine, violations, unknown, errors);
  }

  Session session_;
  TextOptions style_;
  /// The tests so far, by `Status`.
  std::array<std::size_t, 4> counts_{};
};

}  // namespace

int run_check(const Arguments& arguments) { return CheckCommand(arguments).run(); }

}  // namespace fenceline::command
