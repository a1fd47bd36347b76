#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "report/answers.hpp"
#include "report/document.hpp"
#include "report/html.hpp"

namespace fenceline {
namespace report {

/// What is kept of one comparison.
struct SuiteEntry {
  std::string test;
  std::string file;
  bool differs = false;
  /// For each model.
  Row cells;
  std::vector<bool> ran;
  std::vector<bool> listed_all_states;
  /// `exceeds[a][b]`: model `a` allows a state that model `b` forbids.
  std::vector<std::vector<bool>> exceeds;
  std::string panels;
};

namespace {

using Entries = std::vector<std::shared_ptr<const SuiteEntry>>;

/// The condition's answer, whatever else is not in order, and the number of states.
Cell summary(const Comparison::Column& column) {
  if (!column.result) return column.not_expressible ? Cell{"n/a", Tone::Faint} : Cell{"ERROR", Tone::Bad};
  const Result& result = *column.result;
  std::vector<std::string> words;
  for (const Answer& answer : answers(result)) {
    if (answer.question == "holds") {
      if (!answer.label.empty()) words.push_back(answer.word.text);
    } else if (answer.verdict != Verdict::No) {
      words.push_back(answer.question + (answer.verdict == Verdict::Unknown ? "?" : ""));
    }
  }
  if (!result.queries.empty()) words.emplace_back(result.has_violation() ? "DIFFERS" : "as expected");
  if (words.empty()) words.emplace_back("fine");
  if (result.executions_asked) words.push_back(executions_word(result).text + " executions");
  const bool cautious = result.has_unknown() || result.deadlock_prone == Verdict::Yes;
  return {fmt::format("{}{}", fmt::join(words, ", "),
                      result.states_asked ? fmt::format(" ({})", states_word(result).text) : ""),
          result.has_violation() ? Tone::Bad
          : cautious             ? Tone::Caution
                                 : Tone::Plain};
}

void compare_states(SuiteEntry& entry, const Comparison& comparison) {
  const std::size_t models = comparison.columns.size();
  entry.exceeds.assign(models, std::vector<bool>(models));
  for (const Comparison::StateRow& state : comparison.states) {
    for (std::size_t a = 0; a < models; ++a) {
      for (std::size_t b = 0; b < models; ++b) {
        if (state.allowed[a] == Verdict::Yes && state.allowed[b] == Verdict::No) entry.exceeds[a][b] = true;
      }
    }
  }
}

void add_panels(SuiteEntry& entry, const Comparison& comparison) {
  // Entries are made before their place in the table is known, so the ids come from the test.
  const std::size_t id = std::hash<std::string>()(comparison.file + '\n' + comparison.test);
  std::vector<Panel> panels;
  for (std::size_t c = 0; c < comparison.columns.size(); ++c) {
    const Comparison::Column& column = comparison.columns[c];
    if (!column.explanation) continue;
    entry.cells[c].link = fmt::format("test-{:x}-model-{}", id, c);
    panels.push_back(
        {entry.cells[c].link, fmt::format("{} ({})", comparison.test, column.model), &*column.explanation});
  }
  entry.panels = html_panels(panels);
}

/// How the states of model `a` stand to those of `b`, on the tests for which both listed them all.
Cell inclusion(const Entries& entries, std::size_t a, std::size_t b) {
  std::size_t tests = 0;
  std::size_t more = 0;
  std::size_t fewer = 0;
  for (const auto& entry : entries) {
    if (!entry->listed_all_states[a] || !entry->listed_all_states[b]) continue;
    ++tests;
    more += entry->exceeds[a][b] ? 1 : 0;
    fewer += entry->exceeds[b][a] ? 1 : 0;
  }
  if (tests == 0) return {"n/a", Tone::Faint};
  if (more == 0 && fewer == 0) return {"same"};
  if (more == 0) return {fmt::format("subset (-{})", fewer), Tone::Good};
  if (fewer == 0) return {fmt::format("superset (+{})", more)};
  return {fmt::format("neither (+{} -{})", more, fewer), Tone::Caution};
}

Section inclusion_section(const Entries& entries, const std::vector<std::string>& models,
                          const std::vector<std::size_t>& shown) {
  Section section{"The states that the row's model allows, against the column's", Row(1), {{}}};
  for (const std::size_t a : shown) {
    section.header.push_back({models[a]});
    Line& line = section.blocks.front().emplace_back(Line{{{models[a]}}});
    for (const std::size_t b : shown) line.cells.push_back(a == b ? Cell{} : inclusion(entries, a, b));
  }
  section.notes = {"+N: on N tests it allows a state that the column's model forbids. -N: the reverse."};
  return section;
}

bool has_states(const Entries& entries) {
  return std::ranges::any_of(
      entries, [](const auto& entry) { return std::ranges::count(entry->listed_all_states, true) > 0; });
}

Section test_section(const Entries& entries, const std::vector<std::string>& models,
                     const std::vector<std::size_t>& shown, const TableOptions& options) {
  Section section{"", {{"test"}}, {{}}};
  for (const std::size_t c : shown) section.header.push_back({models[c]});
  section.header.push_back({"file"});
  for (const auto& entry : entries) {
    if (options.only_differences && !entry->differs) continue;
    Line& line = section.blocks.front().emplace_back(Line{{{entry->test}}, entry->differs});
    for (const std::size_t c : shown) line.cells.push_back(entry->cells[c]);
    line.cells.push_back({entry->file, Tone::Faint});
  }
  if (has_states(entries)) section.notes.emplace_back("In brackets is the number of final states.");
  const auto has_unknown = [](const auto& entry) {
    return std::ranges::any_of(entry->cells,
                               [](const Cell& cell) { return cell.text.find('?') != std::string::npos; });
  };
  if (std::ranges::any_of(entries, has_unknown))
    section.notes.emplace_back("A question with '?' is unknown.");
  return section;
}

}  // namespace
}  // namespace report

void SuiteTable::add(const Comparison& comparison) {
  SuiteTable one(options_);
  report::SuiteEntry entry{comparison.test, comparison.file, comparison.differs()};
  for (const Comparison::Column& column : comparison.columns) {
    one.models_.push_back(column.model);
    entry.cells.push_back(report::summary(column));
    entry.ran.push_back(!column.not_expressible);
    entry.listed_all_states.push_back(column.result && column.result->states_complete);
  }
  report::compare_states(entry, comparison);
  if (options_.format == TableFormat::Html && (entry.differs || !options_.only_differences)) {
    report::add_panels(entry, comparison);
  }
  one.entries_.push_back(std::make_shared<const report::SuiteEntry>(std::move(entry)));
  add(one);
}

void SuiteTable::add(const SuiteTable& other) {
  if (other.entries_.empty()) return;
  if (entries_.empty()) models_ = other.models_;
  if (models_ != other.models_) throw Error("the tests of one table must be compared under the same models");
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

std::string SuiteTable::text() const {
  using namespace report;
  std::vector<std::size_t> shown;
  for (std::size_t c = 0; c < models_.size(); ++c) {
    if (std::ranges::any_of(entries_, [&](const auto& entry) { return entry->ran[c]; })) shown.push_back(c);
  }
  const auto differing = std::ranges::count_if(entries_, [](const auto& entry) { return entry->differs; });
  const std::string tests = count_of(entries_.size(), "test");
  Document document{shown.size() > 1 ? fmt::format("The models differ on {} of {}", differing, tests) : tests,
                    {test_section(entries_, models_, shown, options_)}};
  if (shown.size() > 1 && has_states(entries_))
    document.sections.push_back(inclusion_section(entries_, models_, shown));
  for (const auto& entry : entries_) document.panels += entry->panels;
  return render(document, options_);
}

}  // namespace fenceline
