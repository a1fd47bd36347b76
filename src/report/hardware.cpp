#include "report/hardware.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "report/answers.hpp"
#include "vocabulary/result.hpp"

namespace fenceline::report {
namespace {

std::string scheduler_text(const Result& result) {
  if (result.subgroup_scheduler == Scheduler::Fair) return std::string(name(result.scheduler));
  return fmt::format("{} ({} for subgroups)", name(result.scheduler), name(result.subgroup_scheduler));
}

/// The answer "no hang" is true only under assumptions, which the report puts after it.
std::string hang_assumption(const Result& result) {
  return fmt::format("{}, if the scheduler is {}{} and stores become visible",
                     result.lockstep && result.independent_lanes ? ", in lockstep or not" : "",
                     scheduler_text(result), result.independent_lanes ? "" : ", lanes run in lockstep");
}

void add_schedulers(std::vector<Row>& rows, const Result& result) {
  const ProgressNeeds& needs = result.needs;
  std::string label = "schedulers";
  const auto add = [&](Verdict hang, std::string_view what, Tone tone) {
    std::vector<std::string_view> names;
    for (const auto& [scheduler, verdict] : needs.schedulers) {
      if (verdict == hang) names.push_back(name(scheduler));
    }
    if (!names.empty())
      rows.push_back(
          {{std::exchange(label, {})}, {fmt::format("{} {}", what, fmt::join(names, ", ")), tone}});
  };
  const bool may_hang_in_lockstep = needs.lockstep.value_or(Verdict::No) != Verdict::No;
  add(Verdict::No, may_hang_in_lockstep ? "without lockstep, ends under" : "ends under", Tone::Good);
  add(Verdict::Yes, "MAY HANG under", Tone::Caution);
  add(Verdict::Unknown, "unknown under", Tone::Caution);
  const std::pair obe_hangs{Scheduler::Obe, Verdict::Yes};
  const std::pair lobe_hangs{Scheduler::Lobe, Verdict::Yes};
  if (std::ranges::count(needs.schedulers, lobe_hangs) > 0) {
    rows.push_back({{}, {"so it ends only if all its blocks (workgroups) are resident at once"}});
  } else if (std::ranges::count(needs.schedulers, obe_hangs) > 0) {
    rows.push_back({{}, {"so it ends only if its blocks (workgroups) start in order, or are all resident"}});
  }
}

}  // namespace

bool depends_on_hardware(const Result& result) {
  return result.scheduler != Scheduler::Fair || result.subgroup_scheduler != Scheduler::Fair ||
         result.lockstep || !result.subgroup_sizes.empty() || !hangs_elsewhere(result.needs).empty();
}

std::vector<Row> hang_rows(const Result& result) {
  if (!result.hang) return {};
  Cell word = verdict_word(QuestionKind::Hang, *result.hang);
  if (result.hang == Verdict::No) word.text += hang_assumption(result);
  std::vector<Row> rows = {{{std::string(info_of(QuestionKind::Hang).words.label)}, word}};
  add_schedulers(rows, result);
  const auto add = [&](const char* label, std::optional<Verdict> hang, const char* need) {
    if (hang == Verdict::Yes) rows.push_back({{label}, {fmt::format("MAY HANG: {}", need), Tone::Caution}});
    if (hang == Verdict::Unknown) rows.push_back({{label}, {"unknown whether it ends", Tone::Caution}});
  };
  add("in lockstep", result.needs.lockstep,
      "it ends only with independent thread scheduling (Volta and later)");
  add("unfair subgroups", result.needs.unfair_subgroups,
      "it ends only if the subgroups (warps) of a workgroup are scheduled fairly");
  return rows;
}

std::vector<Row> size_rows(const Result& result) {
  const std::vector<int>& sizes = result.subgroup_sizes;
  if (sizes.empty()) return {};
  return {{{sizes.size() == 1 ? "subgroup size" : "subgroup sizes"},
           {fmt::format("{}", fmt::join(sizes, ", "))}}};
}

std::vector<Row> hardware_rows(const Result& result) {
  if (!depends_on_hardware(result)) return {};
  std::vector<Row> rows = hang_rows(result);
  std::ranges::copy(size_rows(result), std::back_inserter(rows));
  return rows;
}

std::vector<Answer> hardware_answers(const Result& result) {
  std::vector<Answer> all;
  for (const auto& [label, verdict] : hangs_elsewhere(result.needs)) {
    const Cell word =
        verdict == Verdict::Yes ? Cell{"MAY HANG", Tone::Caution} : verdict_word(QuestionKind::Hang, verdict);
    all.push_back({label, QuestionKind::Hang, verdict, label, word});
  }
  return all;
}

std::string assumed_hardware_text(const Result& result) {
  std::string text = "the scheduler " + scheduler_text(result);
  if (result.lockstep)
    text += result.independent_lanes ? "; lanes in lockstep or not" : "; lanes in lockstep";
  if (!result.subgroup_sizes.empty())
    text += fmt::format("; subgroups of {}", fmt::join(result.subgroup_sizes, ", "));
  return text;
}

std::vector<Assumption> assumptions_of(const Comparison& comparison) {
  std::vector<Assumption> all;
  bool matters = false;
  for (const Comparison::Column& column : comparison.columns) {
    if (!column.result) continue;
    matters = matters || depends_on_hardware(*column.result);
    const std::string hardware = assumed_hardware_text(*column.result);
    if (const auto same = std::ranges::find(all, hardware, &Assumption::hardware); same != all.end()) {
      same->columns += ", " + column.model;
    } else {
      all.push_back({column.model, hardware});
    }
  }
  if (!matters) return {};
  if (all.size() == 1) all.front().columns.clear();
  return all;
}

}  // namespace fenceline::report
