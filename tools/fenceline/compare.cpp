#include <fenceline/compare.hpp>
#include <fenceline/report.hpp>

#include <algorithm>

#include "commands.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

class CompareCommand {
 public:
  explicit CompareCommand(const Arguments& arguments)
      : session_(arguments), style_(table_options()), suite_(style_), is_suite_(names_a_suite()) {
    for (const std::string& name : arguments.models.empty() ? Model::builtin_names() : arguments.models) {
      models_.push_back(session_.models.get(name));
    }
    // No table shows what progress a test needs.
    session_.options.survey_progress = is_json();
  }

  int run() {
    session_.for_each_input(
        [this](std::size_t index, Checker& checker) { return compare_input(index, checker); });
    if (is_suite_ && !is_json()) session_.print(suite_.text());
    return session_.finish();
  }

 private:
  [[nodiscard]] bool is_json() const { return session_.arguments.format == Format::Json; }

  /// A folder or a shard gives the table of many tests even if it has one, so that scripts see one shape.
  [[nodiscard]] bool names_a_suite() const {
    const std::vector<std::string>& paths = session_.arguments.paths;
    return paths.size() > 1 || session_.inputs.size() != 1 || session_.inputs.path(0) != paths.front();
  }

  [[nodiscard]] TableOptions table_options() const {
    const Format format = session_.arguments.format;
    return {format == Format::Markdown ? TableFormat::Markdown
            : format == Format::Csv    ? TableFormat::Csv
            : format == Format::Html   ? TableFormat::Html
                                       : TableFormat::Text,
            session_.output.wants_colour(), session_.arguments.only_differences};
  }

  Delivery compare_input(std::size_t index, Checker& checker) {
    const std::string& path = session_.inputs.path(index);
    try {
      CompareOptions how{.explain = style_.format == TableFormat::Html, .checker = &checker};
      if (is_suite_) how.explained_states = 0;
      return digest(compare(session_.inputs.load(index), models_, session_.options, how));
    } catch (...) {
      return [this, &path, error = current_error(path)] {
        const std::vector<std::string>& named = session_.arguments.models;
        if (named.empty() || !is_json()) return session_.report(error, path, "");
        for (const std::string& model : named) session_.report(error, path, model);
      };
    }
  }

  /// That a model cannot express a test is an error only if the user chose the model.
  [[nodiscard]] bool failed(const Comparison::Column& column) const {
    return column.error && !(column.not_expressible && session_.arguments.models.empty());
  }

  /// Renders on the worker's thread, and keeps only what is to be printed.
  Delivery digest(const Comparison& comparison) {
    Status status = Status::Fine;
    std::string text;
    std::string errors;
    for (const Comparison::Column& column : comparison.columns) {
      if (failed(column)) {
        status = Status::Error;
        if (is_json()) text += to_json(*column.error, comparison.file, column.model);
        const std::string message = std::string(in_file(*column.error, comparison.file).what()) + '\n';
        if (!is_json() && errors.find(message) == std::string::npos) errors += message;
      } else if (column.result) {
        status = std::max(status, status_of(*column.result));
        if (is_json() && (!style_.only_differences || comparison.differs())) text += to_json(*column.result);
      }
    }
    SuiteTable part(style_);
    const auto ran = [](const Comparison::Column& column) { return column.result.has_value(); };
    if (!is_json() && is_suite_) part.add(comparison);
    if (!is_json() && !is_suite_ && std::ranges::any_of(comparison.columns, ran))
      text = to_table(comparison, style_);
    return [this, status, text, errors, part] {
      session_.record(status);
      complain(errors);
      session_.output.write(text);
      suite_.add(part);
    };
  }

  Session session_;
  TableOptions style_;
  SuiteTable suite_;
  bool is_suite_;
  std::vector<Model> models_;
};

}  // namespace

int run_compare(const Arguments& arguments) { return CompareCommand(arguments).run(); }

}  // namespace fenceline::command
