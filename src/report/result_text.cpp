#include <fenceline/report.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/answers.hpp"

namespace fenceline {
namespace report {
namespace {

/// "None" rests on what the scheduler promises, so the report says what that was.
std::string hang_assumption(const Result& result) {
  std::string text = fmt::format(", if the scheduler is {}", name(result.scheduler));
  if (result.subgroup_scheduler != Scheduler::Fair) {
    text += fmt::format(" ({} for subgroups)", name(result.subgroup_scheduler));
  }
  return text + (result.lockstep ? ", lanes run in lockstep" : "") + " and stores become visible";
}

void add_row(std::vector<Row>& rows, const std::string& label, const Cell& word) {
  constexpr std::size_t widest_label = 56;
  if (width(label) <= widest_label) {
    rows.push_back({{label}, word});
  } else {
    rows.push_back({{label}});
    rows.push_back({{}, word});
  }
}

void add_schedulers(std::vector<Row>& rows, const ProgressNeeds& needs) {
  std::string label = "schedulers";
  const auto add = [&](Verdict hang, const std::string& what, Tone tone) {
    std::string names;
    for (const auto& [scheduler, verdict] : needs.schedulers) {
      if (verdict == hang) names += fmt::format("{}{}", names.empty() ? "" : ", ", name(scheduler));
    }
    if (!names.empty()) rows.push_back({{std::exchange(label, {})}, {what + names, tone}});
  };
  add(Verdict::No, "ends under ", Tone::Good);
  add(Verdict::Yes, "MAY HANG under ", Tone::Caution);
  add(Verdict::Unknown, "unknown under ", Tone::Caution);
  const std::pair obe_hangs{Scheduler::Obe, Verdict::Yes};
  const std::pair lobe_hangs{Scheduler::Lobe, Verdict::Yes};
  if (std::ranges::count(needs.schedulers, lobe_hangs) > 0) {
    rows.push_back({{}, {"so it ends only if all its blocks (workgroups) are resident at once"}});
  } else if (std::ranges::count(needs.schedulers, obe_hangs) > 0) {
    rows.push_back({{}, {"so it ends only if its blocks (workgroups) start in order, or are all resident"}});
  }
}

void add_needs(std::vector<Row>& rows, const ProgressNeeds& needs) {
  add_schedulers(rows, needs);
  const auto add = [&](const char* label, std::optional<Verdict> hang, const char* need) {
    if (hang == Verdict::Yes) rows.push_back({{label}, {fmt::format("MAY HANG: {}", need), Tone::Caution}});
    if (hang == Verdict::Unknown) rows.push_back({{label}, {"unknown whether it ends", Tone::Caution}});
  };
  add("in lockstep", needs.lockstep, "it ends only with independent thread scheduling (Volta and later)");
  add("unfair subgroups", needs.unfair_subgroups,
      "it ends only if the subgroups (warps) of a workgroup are scheduled fairly");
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

std::vector<Row> verdict_rows(const Result& result, const TextOptions& options) {
  std::vector<Row> rows;
  for (Answer& answer : answers(result)) {
    if (answer.label.empty()) continue;
    if (answer.question == "hang" && answer.verdict == Verdict::No)
      answer.word.text += hang_assumption(result);
    add_row(rows, answer.label, answer.word);
    if (answer.question == "hang") add_needs(rows, result.needs);
  }
  for (const Answer& answer : query_answers(result)) add_row(rows, answer.label, answer.word);
  if (result.executions_asked) rows.push_back({{"executions"}, executions_word(result)});
  add_states(rows, result, options.listed_states);
  return rows;
}

std::vector<Row> detail_rows(const Result& result, const std::string& arguments) {
  std::vector<Row> rows;
  for (const Finding& finding : result.findings) {
    for (const std::string& line : finding.lines) rows.push_back({{line}});
  }
  for (const std::string& note : result.notes) rows.push_back({{"note: " + note}});
  const bool wrong = result.has_violation() || result.deadlock_prone == Verdict::Yes;
  if (wrong && result.queries.empty() && !arguments.empty()) {
    rows.push_back({{fmt::format("See it: fenceline explain {0}     Mend it: fenceline fix {0}", arguments),
                     Tone::Faint}});
  }
  return rows;
}

}  // namespace
}  // namespace report

std::string to_text(const Result& result, const TextOptions& options) {
  using namespace report;
  const std::string file = options.show_file ? "  " + paint({result.file, Tone::Faint}, options.colour) : "";
  const std::string details = align(detail_rows(result, options.arguments), options.colour);
  return fmt::format("{}{}\n\n{}{}{}", heading(result.test, result.model, options.colour), file,
                     align(verdict_rows(result, options), options.colour), details.empty() ? "" : "\n",
                     details);
}

}  // namespace fenceline
