#include <fenceline/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/answers.hpp"
#include "report/comparison_table.hpp"
#include "report/document.hpp"
#include "report/hardware.hpp"
#include "report/html.hpp"

namespace fenceline {
namespace report {

/// What is kept of one comparison.
struct SuiteEntry {
  std::string test;
  std::string file;
  /// Among the models that can express the test.
  Agreement agreement = Agreement::Same;
  /// The hardware that a GPU test is assumed to run on.
  std::vector<Assumption> assumptions;
  /// These four have an entry for each model. `ran` is false if the model cannot express the test, and
  /// `counts` is false if it is then left out of the comparison.
  Row cells;
  std::vector<bool> ran;
  std::vector<bool> counts;
  std::vector<bool> listed_all_states;
  /// `exceeds[a][b]`: model `a` allows a state that model `b` forbids.
  std::vector<std::vector<bool>> exceeds;
  /// With `only_differences`: the first states on which the models differ, and the number of all those.
  std::vector<Comparison::StateRow> changed_states;
  std::size_t changes = 0;
  std::string panels;
};

namespace {

using Entries = std::vector<std::shared_ptr<const SuiteEntry>>;

/// The agreement among the `shown` models. If one that counts cannot express the test, it is at best
/// undecided.
Agreement agreement_among(const SuiteEntry& entry, const std::vector<std::size_t>& shown) {
  const bool all_ran =
      std::ranges::all_of(shown, [&](std::size_t c) { return entry.ran[c] || !entry.counts[c]; });
  return std::max(entry.agreement, all_ran ? Agreement::Same : Agreement::Undecided);
}

/// The hardware that a finding needs, as in "race with subgroups of 4/8".
std::string needed_hardware(const Result& result, const Answer& answer) {
  const Finding* const finding = finding_on(result, answer.question);
  if (finding == nullptr) return {};
  std::string text = finding->needs_lockstep ? " in lockstep" : "";
  const std::pair fair_ends{Scheduler::Fair, Verdict::No};
  if (answer.kind == QuestionKind::Hang && text.empty() &&
      std::ranges::count(result.needs.schedulers, fair_ends) > 0)
    text = fmt::format(" under {}", name(result.scheduler));
  if (!finding->subgroup_sizes.empty())
    text += fmt::format(" with subgroups of {}", fmt::join(finding->subgroup_sizes, "/"));
  return text;
}

/// The hardware, other than that assumed, on which a test that ends may hang.
std::string may_hang_elsewhere(const ProgressNeeds& needs) {
  std::vector<std::string_view> kinds;
  for (const auto& [scheduler, hang] : needs.schedulers) {
    if (hang != Verdict::No) kinds.push_back(name(scheduler));
  }
  if (needs.lockstep.value_or(Verdict::No) != Verdict::No) kinds.emplace_back("lockstep");
  if (needs.unfair_subgroups.value_or(Verdict::No) != Verdict::No) kinds.emplace_back("unfair subgroups");
  return kinds.empty() ? "" : fmt::format("may hang under {}", fmt::join(kinds, "/"));
}

/// One cell: the condition's answer, each question that is a fault or unknown, and the number of states.
/// `flags` has the flags of all the models.
Cell summary(const Comparison::Column& column, const std::set<std::string>& flags) {
  if (!column.result) return column.not_expressible ? Cell{"n/a", Tone::Faint} : Cell{"ERROR", Tone::Bad};
  const Result& result = *column.result;
  std::vector<std::string> words;
  for (const Answer& answer : answers(result)) {
    const std::string hardware = needed_hardware(result, answer);
    if (answer.kind == QuestionKind::Holds) {
      if (!answer.label.empty()) words.push_back(answer.word.text + hardware);
    } else if (answer.kind == QuestionKind::DeadlockProne && is_only_handshake(result)) {
      words.push_back(answer.word.text);
    } else if (answer.verdict != Verdict::No) {
      words.push_back(answer.question + (answer.verdict == Verdict::Unknown ? "?" : hardware));
    }
  }
  if (const std::string text = may_hang_elsewhere(result.needs); result.hang == Verdict::No && !text.empty())
    words.push_back(text);
  const bool is_decided = std::ranges::none_of(
      result.queries, [](const Query& query) { return query.satisfiable == Verdict::Unknown; });
  if (!result.queries.empty())
    words.emplace_back(result.has_violation() ? "DIFFERS" : is_decided ? "as expected" : "queries?");
  // If a flag that this model lacks were left out, the cell would suggest that it is not raised.
  for (const std::string& flag : flags) {
    if (!result.flags.contains(flag)) words.push_back(flag + " n/a");
  }
  if (words.empty()) words.emplace_back(result.has_unknown() ? "UNKNOWN" : "fine");
  if (result.executions_asked) words.push_back(executions_word(result).text + " executions");
  const bool cautious =
      result.has_unknown() || (result.deadlock_prone == Verdict::Yes && !is_only_handshake(result));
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

void keep_changed_states(SuiteEntry& entry, const Comparison& comparison) {
  constexpr std::size_t most = 32;
  for (const Comparison::StateRow& state : comparison.states) {
    if (state.differs() && ++entry.changes <= most) entry.changed_states.push_back(state);
  }
}

void add_panels(SuiteEntry& entry, const Comparison& comparison, const Options& limits) {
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
  entry.panels = html_panels(panels, limits);
}

/// How the states of model `a` stand to those of `b`. It is a subset only if both have listed the states of
/// every test that counts for both.
Cell inclusion(const Entries& entries, std::size_t a, std::size_t b) {
  std::size_t shared = 0;
  std::size_t open = 0;
  std::size_t more = 0;
  std::size_t fewer = 0;
  for (const auto& entry : entries) {
    if (!entry->counts[a] || !entry->counts[b]) continue;
    ++shared;
    open += entry->listed_all_states[a] && entry->listed_all_states[b] ? 0 : 1;
    more += entry->exceeds[a][b] ? 1 : 0;
    fewer += entry->exceeds[b][a] ? 1 : 0;
  }
  if (shared == 0) return {"n/a", Tone::Faint};
  if (open > 0) {
    return {
        fmt::format("{} (+{} -{} ?{})", more > 0 && fewer > 0 ? "neither" : "undecided", more, fewer, open),
        Tone::Caution};
  }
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
  const auto is_open = [&](const auto& entry) {
    return std::ranges::any_of(
        shown, [&](std::size_t c) { return entry->counts[c] && !entry->listed_all_states[c]; });
  };
  const auto leaves_out = [&](const auto& entry) {
    return std::ranges::any_of(shown, [&](std::size_t c) { return !entry->counts[c]; });
  };
  if (std::ranges::any_of(entries, leaves_out))
    section.notes.emplace_back("Two models are compared only on the tests that both can run.");
  if (std::ranges::any_of(entries, is_open))
    section.notes.emplace_back("?N: on N tests one of the two has no whole list of states.");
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
    const Agreement agreement = agreement_among(*entry, shown);
    if (options.only_differences && agreement == Agreement::Same) continue;
    Line& line = section.blocks.front().emplace_back(Line{{{entry->test}}, agreement});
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
  std::vector<std::string> hidden;
  for (std::size_t c = 0; c < models.size(); ++c) {
    if (std::ranges::count(shown, c) == 0) hidden.push_back(models[c]);
  }
  if (!hidden.empty())
    section.notes.push_back(
        fmt::format("Not compared: {} can express none of the tests.", fmt::join(hidden, ", ")));
  std::map<Assumption, std::size_t> tests_that_assume;
  for (const auto& entry : entries) {
    for (const Assumption& assumption : entry->assumptions) ++tests_that_assume[assumption];
  }
  for (const auto& [assumption, tests] : tests_that_assume) {
    section.notes.push_back(fmt::format("Assumed for {}{}{}: {}.", count_of(tests, "test"),
                                        assumption.columns.empty() ? "" : " under ", assumption.columns,
                                        assumption.hardware));
  }
  return section;
}

Section changes_section(const Entries& entries, const std::vector<std::string>& models,
                        const std::vector<std::size_t>& shown) {
  Section section{"The states that changed", {{"test"}, {"state"}}, {{}}};
  for (const std::size_t c : shown) section.header.push_back({models[c]});
  for (const auto& entry : entries) {
    for (const Comparison::StateRow& state : entry->changed_states) {
      // A test that observes nothing has one state, which a model allows if the test can end.
      Row row = {{entry->test}, {state.text.empty() ? "(it ends)" : state.text}};
      for (const std::size_t c : shown)
        row.push_back(entry->ran[c] ? allowed_word(state.allowed[c]) : Cell{"n/a", Tone::Faint});
      section.blocks.front().push_back({std::move(row)});
    }
    if (const std::size_t more = entry->changes - entry->changed_states.size(); more > 0) {
      section.notes.push_back(
          fmt::format("{} has {} more: compare {} alone to see them all.", entry->test, more, entry->file));
    }
  }
  return section;
}

std::string suite_title(const Entries& entries, const std::vector<std::size_t>& shown) {
  const auto count = [&](Agreement agreement) {
    return std::ranges::count_if(
        entries, [&](const auto& entry) { return agreement_among(*entry, shown) == agreement; });
  };
  std::string tests = count_of(entries.size(), "test");
  const auto undecided_tests = count(Agreement::Undecided);
  if (shown.size() < 2 && undecided_tests == 0) return tests;
  return fmt::format("The models differ on {} of {}{}", count(Agreement::Differs), tests,
                     undecided_tests == 0 ? "" : fmt::format(", and may differ on {} more", undecided_tests));
}

}  // namespace
}  // namespace report

void SuiteTable::add(const Comparison& comparison) {
  SuiteTable one(options_);
  report::SuiteEntry entry{comparison.test, comparison.file, comparison.agreement_where_expressible()};
  std::set<std::string> flags;
  for (const Comparison::Column& column : comparison.columns) {
    if (!column.result) continue;
    for (const auto& [flag, verdict] : column.result->flags) flags.insert(flag);
  }
  for (const Comparison::Column& column : comparison.columns) {
    one.models_.push_back(column.model);
    entry.cells.push_back(report::summary(column, flags));
    entry.ran.push_back(!column.not_expressible);
    entry.counts.push_back(!column.is_left_out());
    entry.listed_all_states.push_back(column.result && column.result->states_complete);
  }
  entry.assumptions = report::assumptions_of(comparison);
  report::compare_states(entry, comparison);
  if (options_.only_differences) report::keep_changed_states(entry, comparison);
  if (options_.format == TableFormat::Html &&
      (comparison.agreement() != Agreement::Same || !options_.only_differences)) {
    report::add_panels(entry, comparison, options_.limits);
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
  Document document{suite_title(entries_, shown), {test_section(entries_, models_, shown, options_)}};
  if (shown.size() > 1 && has_states(entries_))
    document.sections.push_back(inclusion_section(entries_, models_, shown));
  if (std::ranges::any_of(entries_, [](const auto& entry) { return entry->changes > 0; }))
    document.sections.push_back(changes_section(entries_, models_, shown));
  for (const auto& entry : entries_) document.panels += entry->panels;
  return render(document, options_);
}

}  // namespace fenceline
