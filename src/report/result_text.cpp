#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "report/answers.hpp"
#include "report/figure.hpp"
#include "report/hardware.hpp"
#include "report/program.hpp"
#include "vocabulary/result.hpp"

namespace fenceline {
namespace report {
namespace {

void add_row(std::vector<Row>& rows, const std::string& label, const Cell& word) {
  constexpr std::size_t widest_label = 56;
  if (display_width(label) <= widest_label) {
    rows.push_back({{label}, word});
  } else {
    rows.push_back({{label}});
    rows.push_back({{}, word});
  }
}

void add_states(std::vector<Row>& rows, const Result& result, std::size_t most) {
  if (!result.states_asked || (result.variables.empty() && !result.states.empty())) return;
  const std::size_t count = result.states.size();
  rows.push_back({{"final states"}, states_word(result)});
  if (count > most) {
    rows.back().back().text += " (--ask states lists them)";
    return;
  }
  const bool forall = result.quantifier == Quantifier::Forall;
  const Cell mark = result.quantifier == Quantifier::Exists ? Cell{"  <- the outcome", Tone::Strong}
                                                            : Cell{"  <- violates the claim", Tone::Bad};
  for (std::size_t i = 0; i < count; ++i) {
    const bool marked = !result.condition.empty() && result.satisfies[i] != forall;
    const std::string state = state_text(result, result.states[i]);
    rows.push_back({{}, marked ? Cell{state + mark.text, mark.tone} : Cell{state}});
  }
}

/// Where many flags are not raised, they share one row, which comes after the others.
void join_quiet_flags(std::vector<Answer>& all) {
  constexpr int most_rows = 4;
  const auto is_quiet = [](const Answer& one) {
    return one.kind == QuestionKind::OtherFlag && one.verdict == Verdict::No;
  };
  if (std::ranges::count_if(all, is_quiet) <= most_rows) return;
  Answer joined = *std::ranges::find_if(all, is_quiet);
  joined.label = "other flags";
  std::erase_if(all, is_quiet);
  all.insert(
      std::find_if(all.rbegin(), all.rend(), [](const Answer& one) { return is_flag(one.kind); }).base(),
      joined);
}

std::vector<Row> verdict_rows(const Result& result, const TextOptions& options) {
  std::vector<Row> rows;
  std::vector<Answer> all = answers(result);
  join_quiet_flags(all);
  for (Answer& answer : all) {
    if (answer.label.empty()) continue;
    if (answer.kind == QuestionKind::DeadlockProne && is_only_handshake(result))
      answer.word.text = "a handshake relies on stores becoming visible";
    if (answer.kind == QuestionKind::DeadlockProne && !is_only_handshake(result) &&
        is_only_in_library(result))
      answer.word.text = "deadlock-prone on paper, but safe in practice";
    if (answer.kind == QuestionKind::Hang) {
      std::ranges::copy(hang_rows(result), std::back_inserter(rows));
    } else {
      add_row(rows, answer.label, answer.word);
    }
  }
  std::ranges::copy(size_rows(result), std::back_inserter(rows));
  for (const Answer& answer : query_answers(result)) add_row(rows, answer.label, answer.word);
  if (result.executions_asked) rows.push_back({{name_of(QuestionKind::Executions)}, executions_word(result)});
  add_states(rows, result, options.listed_states);
  return rows;
}

/// A program's fault is told in full, since its lines are spread over files, and a log may be all that there
/// is.
bool has_figure(const Result& result, const Finding& finding) {
  return result.is_program && !finding.is_handshake && !finding.is_in_library;
}

std::string figures_text(const Result& result, bool colour) {
  std::string text;
  for (const Figure& figure : fault_figures(result)) {
    const auto finding =
        std::ranges::find(result.findings, figure.witness, [](const Finding& one) { return &one.witness; });
    if (has_figure(result, *finding)) text += figure_text(figure, colour);
  }
  return text;
}

std::string next_commands(const Result& result, const std::string& arguments) {
  const std::string mend = "     Mend it: fenceline fix " + arguments;
  if (!result.is_program) return "See it: fenceline explain " + arguments + mend;
  const auto is_mendable = [&](const Finding& finding) {
    // In GPU code, `fix` can also put a barrier between two plain accesses.
    const bool barrier_may_help =
        kind_of(finding.question) == QuestionKind::Race && depends_on_hardware(result);
    return has_figure(result, finding) && (orders_may_help(finding) || barrier_may_help);
  };
  return fmt::format("Draw it: fenceline explain {} -o finding.html{}", arguments,
                     std::ranges::any_of(result.findings, is_mendable) ? mend : "");
}

std::vector<Row> detail_rows(const Result& result, const std::string& arguments) {
  std::vector<Row> rows;
  for (const Finding& finding : result.findings) {
    if (has_figure(result, finding) || (result.is_program && result.has_violation())) continue;
    for (const std::string& line : finding.lines) {
      // Advice that several findings share comes once, after the last of them.
      std::erase_if(rows, [&](const Row& row) { return row.front().text == line; });
      rows.push_back({{line}});
    }
  }
  for (const std::string& note : result.notes) rows.push_back({{"note: " + note}});
  const bool wrong = result.has_violation() || (result.deadlock_prone == Verdict::Yes &&
                                                !is_only_handshake(result) && !is_only_in_library(result));
  if (wrong && result.queries.empty() && !arguments.empty())
    rows.push_back({{next_commands(result, arguments), Tone::Faint}});
  return rows;
}

}  // namespace
}  // namespace report

std::string to_text(const Result& result, const TextOptions& options) {
  using namespace report;
  const std::string file = options.show_file ? "  " + paint({result.file, Tone::Faint}, options.colour) : "";
  const std::string details = align(detail_rows(result, options.arguments), options.colour);
  return fmt::format("{}{}\n\n{}{}{}{}", heading(result.test, result.model, options.colour), file,
                     align(verdict_rows(result, options), options.colour),
                     figures_text(result, options.colour), details.empty() ? "" : "\n", details);
}

}  // namespace fenceline
