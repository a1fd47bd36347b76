#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "report/answers.hpp"
#include "report/document.hpp"
#include "report/html.hpp"

namespace fenceline {
namespace report {
namespace {

/// Builds the table of one test. A model that gave no result has a note in place of a column.
class ComparisonTable {
 public:
  ComparisonTable(const Comparison& comparison, const TableOptions& options)
      : comparison_(comparison), options_(options) {
    for (std::size_t c = 0; c < comparison.columns.size(); ++c) {
      if (comparison.columns[c].result) shown_.push_back(c);
    }
  }

  Document build() {
    // A CSV file has no title, so its corner names the test.
    Section section{.header = {{options_.format == TableFormat::Csv ? comparison_.test : ""}}};
    for (const std::size_t c : shown_) section.header.push_back({comparison_.columns[c].model});
    section.blocks = {state_lines(), verdict_lines()};
    section.notes = notes();
    return {comparison_.test, {section}, options_.format == TableFormat::Html ? html_panels(panels()) : ""};
  }

 private:
  [[nodiscard]] const Result& result(std::size_t column) const { return *comparison_.columns[column].result; }

  [[nodiscard]] std::string link(std::size_t column) const {
    return comparison_.columns[column].explanation ? fmt::format("model-{}", column) : "";
  }

  [[nodiscard]] std::string link(std::size_t column, std::size_t state) const {
    const bool explained = comparison_.columns[column].state_explanations.contains(state);
    return explained ? fmt::format("model-{}-state-{}", column, state) : "";
  }

  [[nodiscard]] std::vector<Line> state_lines() const {
    const std::array<Cell, 3> words = {{{"no", Tone::Faint}, {"yes"}, {"unknown", Tone::Caution}}};
    std::vector<Line> lines;
    for (std::size_t s = 0; s < comparison_.states.size(); ++s) {
      const Comparison::StateRow& state = comparison_.states[s];
      if (state.text.empty() || (options_.only_differences && !state.differs())) continue;
      Line& line = lines.emplace_back(Line{{{state.text}}, state.differs()});
      for (const std::size_t c : shown_) {
        line.cells.emplace_back(words[static_cast<std::size_t>(state.allowed[c])]).link = link(c, s);
      }
    }
    return lines;
  }

  /// Models may have different flags, so a line is made when any of them first answers its question.
  [[nodiscard]] std::vector<Line> verdict_lines() const {
    std::vector<Line> lines;
    std::vector<std::string> questions;
    std::vector<std::vector<Verdict>> verdicts;
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      std::vector<Answer> all = answers(result(shown_[i]));
      std::ranges::copy(query_answers(result(shown_[i])), std::back_inserter(all));
      for (const Answer& answer : all) {
        if (answer.label.empty()) continue;
        const std::size_t row = std::ranges::find(questions, answer.question) - questions.begin();
        if (row == questions.size()) {
          questions.push_back(answer.question);
          verdicts.emplace_back();
          lines.push_back({Row(shown_.size() + 1, {"n/a", Tone::Faint})});
          lines.back().cells.front() = {is_long(answer.label) && answer.question == "holds" ? "condition"
                                                                                            : answer.label};
        }
        verdicts[row].push_back(answer.verdict);
        lines[row].cells[i + 1] = {answer.word.text, answer.word.tone, link(shown_[i])};
        lines[row].differs = disagree(verdicts[row]);
      }
    }
    if (!shown_.empty() && result(shown_.front()).executions_asked) lines.push_back(executions_line());
    return lines;
  }

  [[nodiscard]] Line executions_line() const {
    Line line{{{"executions"}}};
    std::set<std::uint64_t> counts;
    for (const std::size_t c : shown_) {
      line.cells.push_back(executions_word(result(c)));
      if (result(c).executions) counts.insert(*result(c).executions);
    }
    line.differs = counts.size() > 1;
    return line;
  }

  static bool is_long(const std::string& label) { return width(label) > 44; }

  /// Each note once, after the models that it is about.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::pair<std::string, std::vector<std::string>>> grouped;
    for (const Comparison::Column& column : comparison_.columns) {
      for (const std::string& note :
           column.result ? column.result->notes : std::vector{"not run: " + column.error->message()}) {
        auto entry = std::ranges::find_if(grouped, [&](const auto& other) { return other.first == note; });
        if (entry == grouped.end()) entry = grouped.insert(entry, {note, {}});
        entry->second.push_back(column.model);
      }
    }
    std::vector<std::string> lines;
    if (!shown_.empty() && is_long(result(shown_.front()).condition)) {
      lines.push_back("condition: " + result(shown_.front()).condition);
    }
    for (const auto& [note, models] : grouped)
      lines.push_back(fmt::format("{}: {}", fmt::join(models, ", "), note));
    return lines;
  }

  [[nodiscard]] std::vector<Panel> panels() const {
    std::vector<Panel> all;
    for (const std::size_t c : shown_) {
      const Comparison::Column& column = comparison_.columns[c];
      const std::string title = fmt::format("{} ({})", comparison_.test, column.model);
      if (column.explanation) all.push_back({link(c), title, &*column.explanation});
      for (const auto& [state, explanation] : column.state_explanations)
        all.push_back({link(c, state), title, &explanation});
    }
    return all;
  }

  const Comparison& comparison_;
  const TableOptions& options_;
  std::vector<std::size_t> shown_;
};

}  // namespace
}  // namespace report

std::string to_table(const Comparison& comparison, const TableOptions& options) {
  return report::render(report::ComparisonTable(comparison, options).build(), options);
}

}  // namespace fenceline
