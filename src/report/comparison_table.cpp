#include "report/comparison_table.hpp"

#include <fenceline/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "compare/agreement.hpp"
#include "report/answers.hpp"
#include "report/document.hpp"
#include "report/hardware.hpp"
#include "report/html.hpp"

namespace fenceline {
namespace report {
namespace {

std::map<std::string, Answer> answers_by_name(const Result& result) {
  std::map<std::string, Answer> all;
  for (const auto answers_of : {answers, hardware_answers, query_answers}) {
    for (const Answer& answer : answers_of(result)) all.emplace(answer.question, answer);
  }
  return all;
}

/// Builds the table of one test. A model that gave no result has a note in place of a column.
class ComparisonTable {
 public:
  ComparisonTable(const Comparison& comparison, const TableOptions& options)
      : comparison_(comparison), options_(options) {
    for (std::size_t c = 0; c < comparison.columns.size(); ++c) {
      if (!comparison.columns[c].result) continue;
      shown_.push_back(c);
      results_.push_back(&*comparison.columns[c].result);
    }
  }

  Document build() {
    // A CSV file has no title, so its top left cell names the test.
    Section section{.header = {{options_.format == TableFormat::Csv ? comparison_.test : ""}}};
    for (const std::size_t c : shown_) section.header.push_back({comparison_.columns[c].model});
    section.blocks = {state_lines(), verdict_lines()};
    // One model has nothing to differ from.
    for (std::vector<Line>& block : section.blocks) {
      for (Line& line : block) line.agreement = shown_.size() > 1 ? line.agreement : Agreement::Same;
    }
    section.notes = notes();
    return {comparison_.test,
            {section},
            options_.format == TableFormat::Html ? html_panels(panels(), options_.limits) : ""};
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
    std::vector<Line> lines;
    for (std::size_t s = 0; s < comparison_.states.size(); ++s) {
      const Comparison::StateRow& state = comparison_.states[s];
      std::vector<Verdict> allowed;
      Line line{{{state.text}}};
      for (const std::size_t c : shown_) {
        allowed.push_back(state.allowed[c]);
        line.cells.emplace_back(allowed_word(state.allowed[c])).link = link(c, s);
      }
      line.agreement = agreement_of(allowed);
      if (!state.text.empty() && !(options_.only_differences && line.agreement == Agreement::Same))
        lines.push_back(std::move(line));
    }
    if (std::ranges::any_of(results_,
                            [](const Result* one) { return one->states_asked && !one->states_complete; }))
      lines.push_back(unlisted_states_line());
    return lines;
  }

  [[nodiscard]] Line unlisted_states_line() const {
    Line line{{{"other states"}}, Agreement::Undecided};
    for (const Result* const one : results_)
      line.cells.push_back(allowed_word(one->states_complete ? Verdict::No : Verdict::Unknown));
    return line;
  }

  [[nodiscard]] std::vector<Line> verdict_lines() const {
    std::vector<Line> lines;
    std::vector<std::map<std::string, Answer>> by_model;
    for (const Result* const one : results_) by_model.push_back(answers_by_name(*one));
    for (const ComparedVerdict& row : compare_verdicts(results_)) {
      Line& line = lines.emplace_back(Line{Row(1), row.agreement});
      for (std::size_t i = 0; i < shown_.size(); ++i) {
        const auto found = by_model[i].find(row.name);
        if (found == by_model[i].end()) {
          line.cells.push_back({"n/a", Tone::Faint});
        } else {
          const Answer& answer = found->second;
          line.cells.front().text = short_label(answer);
          line.cells.push_back({answer.word.text, answer.word.tone, link(shown_[i])});
        }
      }
    }
    if (!results_.empty() && results_.front()->executions_asked) {
      Line& line =
          lines.emplace_back(Line{{{name_of(QuestionKind::Executions)}}, agreement_on_executions(results_)});
      for (const Result* const one : results_) line.cells.push_back(executions_word(*one));
    }
    return lines;
  }

  static bool is_long(const std::string& label) { return display_width(label) > 44; }

  /// A long condition goes into the notes, so that it does not widen the table.
  static std::string short_label(const Answer& answer) {
    const bool is_long_condition = answer.kind == QuestionKind::Holds && is_long(answer.label);
    return is_long_condition ? std::string(info_of(answer.kind).words.label) : answer.label;
  }

  static std::vector<std::string> notes_on(const Comparison::Column& column) {
    if (!column.result) return {"not run: " + column.error->message()};
    std::vector<std::string> notes = column.result->notes;
    for (const Finding& finding : column.result->findings) {
      if (finding.subgroup_sizes.empty()) continue;
      const std::string label = about(info_of(kind_of(finding.question)).words.label, finding.question);
      notes.push_back(
          fmt::format("{}: found with subgroups of {}", label, fmt::join(finding.subgroup_sizes, ", ")));
    }
    return notes;
  }

  /// Each note once, after the models that it is about.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::pair<std::string, std::vector<std::string>>> grouped;
    for (const Comparison::Column& column : comparison_.columns) {
      for (const std::string& note : notes_on(column)) {
        auto entry = std::ranges::find_if(grouped, [&](const auto& other) { return other.first == note; });
        if (entry == grouped.end()) entry = grouped.insert(entry, {note, {}});
        entry->second.push_back(column.model);
      }
    }
    std::vector<std::string> lines;
    if (!shown_.empty() && is_long(result(shown_.front()).condition)) {
      lines.push_back("condition: " + result(shown_.front()).condition);
    }
    for (const auto& [columns, hardware] : assumptions_of(comparison_))
      lines.push_back(fmt::format("assumed{}{}: {}", columns.empty() ? "" : " for ", columns, hardware));
    if (std::ranges::any_of(results_, [](const Result* one) { return is_only_handshake(*one); }))
      lines.emplace_back("handshake: it relies on stores becoming visible");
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
  /// The columns that have a result, and those results.
  std::vector<std::size_t> shown_;
  std::vector<const Result*> results_;
};

}  // namespace

Cell allowed_word(Verdict allowed) {
  constexpr std::array tones = {Tone::Faint, Tone::Plain, Tone::Caution};
  return {std::string(name(allowed)), tones[static_cast<std::size_t>(allowed)]};
}

}  // namespace report

std::string to_table(const Comparison& comparison, const TableOptions& options) {
  return report::render(report::ComparisonTable(comparison, options).build(), options);
}

}  // namespace fenceline
