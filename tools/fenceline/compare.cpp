#include <fenceline/compare.hpp>
#include <fenceline/report.hpp>

#include <algorithm>

#include "commands.hpp"
#include "portability.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

TableOptions table_options(Session& session) {
  const Format format = session.arguments.format;
  return {format == Format::Markdown ? TableFormat::Markdown
          : format == Format::Csv    ? TableFormat::Csv
          : format == Format::Html   ? TableFormat::Html
                                     : TableFormat::Text,
          session.output.wants_colour(), session.arguments.only_differences};
}

/// Every built-in model has the flag `race`, and some have more, as the kernel's does. Where none of those is
/// raised, that is no reason to say that the models may differ.
void drop_unraised_flags(Comparison& comparison) {
  for (Comparison::Column& column : comparison.columns) {
    if (column.result)
      std::erase_if(column.result->flags,
                    [](const auto& flag) { return flag.first != "race" && flag.second == Verdict::No; });
  }
}

class CompareTask final : public Task {
 public:
  explicit CompareTask(Session& session)
      : session_(session), style_(table_options(session)), suite_(style_), is_suite_(names_a_suite()) {
    const std::vector<std::string>& named = session.arguments.models;
    for (const std::string& name : named.empty() ? Model::builtin_names() : named)
      columns_.push_back(session.models.column(name));
    if (session.arguments.status_is_difference && columns_.size() < 2)
      throw Error("--exit-code says whether columns differ, so --models must name two or more");
  }

  Delivery work(const Test& test, const Options& options) override {
    CompareOptions how{.explain = style_.format == TableFormat::Html};
    if (is_suite_) how.explained_states = 0;
    Comparison comparison = session_.arguments.models.empty() ? compare_under_usual_models(test, options, how)
                                                              : compare(test, columns_, options, how);
    if (is_suite_ && !is_json()) add_missing_columns(comparison);
    return digest(comparison, drawing_limits(options));
  }

  Delivery give_up(const Result& result) override {
    Comparison comparison{result.file, result.test};
    for (const ColumnSpec& column : columns_) {
      Result under_model = result;
      under_model.model = column.name;
      comparison.columns.push_back({column.name, std::move(under_model)});
    }
    return digest(comparison, {}, Status::Unknown);
  }

  void conclude() override {
    if (is_suite_ && !is_json()) session_.print(suite_.text());
  }

 private:
  [[nodiscard]] bool is_json() const { return session_.arguments.format == Format::Json; }

  Comparison compare_under_usual_models(const Test& test, const Options& options, const CompareOptions& how) {
    std::vector<ColumnSpec> columns;
    for (const std::string& name : usual_models(test)) columns.push_back(session_.models.column(name));
    Comparison comparison = compare(test, columns, options, how);
    for (Comparison::Column& column : comparison.columns) column.is_optional = true;
    drop_unraised_flags(comparison);
    return comparison;
  }

  /// The tests of one table have the same columns.
  void add_missing_columns(Comparison& comparison) const {
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (c < comparison.columns.size() && comparison.columns[c].model == columns_[c].name) continue;
      comparison.columns.insert(comparison.columns.begin() + c,
                                {.model = columns_[c].name,
                                 .error = Error("it is not a model for this kind of test"),
                                 .not_expressible = true,
                                 .is_optional = true});
      for (Comparison::StateRow& state : comparison.states)
        state.allowed.insert(state.allowed.begin() + c, Verdict::Unknown);
    }
  }

  /// A folder or a shard gives the table of many tests even if it has one, so that scripts see one shape.
  [[nodiscard]] bool names_a_suite() const {
    const std::vector<std::string>& paths = session_.arguments.paths;
    return paths.size() > 1 || session_.inputs.size() != 1 || session_.inputs.path(0) != paths.front();
  }

  /// That a model cannot express a test is an error only if the user chose the model.
  static bool failed(const Comparison::Column& column) { return column.error && !column.is_left_out(); }

  [[nodiscard]] Status status_for(const Comparison& comparison) const {
    if (std::ranges::any_of(comparison.columns, failed)) return Status::Error;
    if (session_.arguments.status_is_difference) return difference_status(comparison.agreement());
    Status status =
        comparison.agreement_where_expressible() == Agreement::Undecided ? Status::Unknown : Status::Fine;
    for (const Comparison::Column& column : comparison.columns) {
      if (column.result) status = std::max(status, status_of(*column.result));
    }
    return status;
  }

  /// Renders on the worker's thread, and keeps only what is to be printed. The status is `least` or worse.
  Delivery digest(const Comparison& comparison, const Options& limits, Status least = Status::Fine) {
    const Status status = std::max(least, status_for(comparison));
    const bool is_listed = !style_.only_differences || comparison.agreement() != Agreement::Same;
    std::string text;
    std::string errors;
    for (std::size_t c = 0; c < comparison.columns.size(); ++c) {
      const Comparison::Column& column = comparison.columns[c];
      if (failed(column)) {
        if (is_json()) text += to_json(comparison, c);
        const std::string message = std::string(in_file(*column.error, comparison.file).what()) + '\n';
        if (!is_json() && errors.find(message) == std::string::npos) errors += message;
      } else if (column.result && is_json() && is_listed) {
        text += style_.only_differences ? to_json(comparison, c) : to_json(*column.result);
      }
    }
    TableOptions style = style_;
    style.limits = limits;
    SuiteTable part(style);
    const auto ran = [](const Comparison::Column& column) { return column.result.has_value(); };
    if (!is_json() && is_suite_) part.add(comparison);
    if (!is_json() && !is_suite_ && std::ranges::any_of(comparison.columns, ran))
      text = to_table(comparison, style);
    return [this, status, text, errors, part] {
      session_.record(status);
      complain(errors);
      session_.output.write(text);
      suite_.add(part);
    };
  }

  Session& session_;
  TableOptions style_;
  SuiteTable suite_;
  bool is_suite_;
  std::vector<ColumnSpec> columns_;
};

}  // namespace

void run_compare(const Arguments& arguments) {
  Session session(arguments);
  if (arguments.portability) run_portability(session, table_options(session));
  CompareTask task(session);
  session.run(task);
}

}  // namespace fenceline::command
