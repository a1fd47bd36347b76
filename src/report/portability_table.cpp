#include <fenceline/portability.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compare/agreement.hpp"
#include "report/answers.hpp"
#include "report/document.hpp"

namespace fenceline {
namespace report {
namespace {

using HangRow = Portability::HangRow;

class PortabilityTable {
 public:
  PortabilityTable(const Portability& table, const TableOptions& options)
      : table_(table), options_(options) {}

  [[nodiscard]] Document build() const {
    Section section{.header = {{options_.format == TableFormat::Csv ? table_.test : "subgroup size"}}};
    for (const int size : table_.subgroup_sizes) section.header.push_back({std::to_string(size)});
    section.blocks = {size_lines()};
    add_hang_blocks(section.blocks);
    for (std::vector<Line>& block : section.blocks) {
      // The marks of the other formats have a legend that speaks of models.
      for (Line& line : block) {
        if (options_.format != TableFormat::Csv) line.agreement = Agreement::Same;
      }
    }
    section.notes = conclusions();
    section.notes.insert(section.notes.end(), table_.notes.begin(), table_.notes.end());
    return {fmt::format("{}  ({})", table_.test, table_.model), {section}};
  }

 private:
  template <class Member>
  [[nodiscard]] bool varies(Member member) const {
    return std::ranges::adjacent_find(table_.hangs, std::not_equal_to(), member) != table_.hangs.end();
  }

  /// Whether two rows that differ only in lockstep, or else only in the scheduler of subgroups, have
  /// different answers.
  [[nodiscard]] bool matters(bool of_lockstep) const {
    return std::ranges::any_of(table_.hangs, [&](const HangRow& row) {
      return std::ranges::any_of(table_.hangs, [&](const HangRow& other) {
        return row.scheduler == other.scheduler && row.hang != other.hang &&
               (of_lockstep ? row.subgroup_scheduler == other.subgroup_scheduler
                            : row.lockstep == other.lockstep);
      });
    });
  }

  [[nodiscard]] std::vector<Line> size_lines() const {
    std::vector<Line> lines;
    if (table_.results.empty()) return lines;
    for (const Answer& first : answers(table_.results.front())) {
      if (first.label.empty()) continue;
      const bool is_long = display_width(first.label) > 44;
      Line line{{{is_long ? std::string(info_of(first.kind).words.label) : first.label}}};
      std::vector<Verdict> verdicts;
      for (const Result& result : table_.results) {
        const std::vector<Answer> own = answers(result);
        const Answer& answer = *std::ranges::find(own, first.question, &Answer::question);
        line.cells.push_back(answer.word);
        verdicts.push_back(answer.verdict);
      }
      line.agreement = agreement_of(verdicts);
      lines.push_back(std::move(line));
    }
    return lines;
  }

  /// A block has a line for each scheduler. What changes no answer gets no blocks of its own.
  void add_hang_blocks(std::vector<std::vector<Line>>& blocks) const {
    const bool by_lanes = matters(/*of_lockstep=*/true);
    const bool by_subgroups = matters(/*of_lockstep=*/false);
    for (const HangRow& row : table_.hangs) {
      const HangRow& first = table_.hangs.front();
      if ((!by_lanes && row.lockstep != first.lockstep) ||
          (!by_subgroups && row.subgroup_scheduler != first.subgroup_scheduler))
        continue;
      std::string label = fmt::format("hang under {}", name(row.scheduler));
      if (by_lanes) label += row.lockstep ? ", in lockstep" : ", independent lanes";
      if (by_subgroups) label += fmt::format(", {} subgroups", name(row.subgroup_scheduler));
      if (row.scheduler == first.scheduler) blocks.emplace_back();
      Line& line = blocks.back().emplace_back(Line{{{label}}, agreement_of(row.hang)});
      for (const Verdict hang : row.hang) line.cells.push_back(verdict_word(QuestionKind::Hang, hang));
    }
  }

  /// What `promise` rules out of the hardware that was tried.
  [[nodiscard]] std::string promise_text(const Promise& promise) const {
    std::vector<std::string> parts;
    if (varies(&HangRow::scheduler) && promise.scheduler != Scheduler::Unfair)
      parts.push_back(fmt::format("the scheduler {}", name(promise.scheduler)));
    if (varies(&HangRow::subgroup_scheduler) && promise.subgroup_scheduler != Scheduler::Unfair)
      parts.push_back(fmt::format("{} scheduling of subgroups", name(promise.subgroup_scheduler)));
    if (varies(&HangRow::lockstep) && promise.lockstep != promise.independent_lanes)
      parts.emplace_back(promise.lockstep ? "lanes in lockstep" : "independent lanes");
    if (promise.subgroup_sizes != table_.subgroup_sizes)
      parts.push_back(fmt::format("subgroups of {}", fmt::join(promise.subgroup_sizes, ", ")));
    return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, "; "));
  }

  [[nodiscard]] std::vector<std::string> conclusions() const {
    std::vector<std::string> lines;
    const bool is_proved = table_.weakest_is_proved;
    if (table_.weakest.empty()) {
      lines.emplace_back(is_proved ? "No promise is enough: it has a violation on all of this hardware."
                                   : "It is unknown whether any promise is enough.");
    }
    for (const Promise& promise : table_.weakest) {
      const char* const start = !lines.empty() ? "Or else" : is_proved ? "It needs" : "This is enough";
      lines.push_back(fmt::format("{}: {}.", start, promise_text(promise)));
    }
    if (!is_proved && !table_.weakest.empty()) lines.emplace_back("It is unknown whether less would do.");
    if (table_.subgroup_sizes.empty()) return lines;
    const Verdict fails = table_.fails_as_assumed;
    lines.push_back(fmt::format("What check assumes: {}. {}", promise_text(table_.assumed),
                                fails == Verdict::No    ? "That is enough."
                                : fails == Verdict::Yes ? "That is NOT ENOUGH."
                                                        : "It is unknown whether that is enough."));
    if (!table_.hangs.empty()) add_coverage(lines);
    return lines;
  }

  /// What the labels of the rows leave unsaid.
  void add_coverage(std::vector<std::string>& lines) const {
    const HangRow& first = table_.hangs.front();
    std::vector<std::string> only;
    std::vector<std::string> same;
    if (!varies(&HangRow::scheduler)) only.push_back(fmt::format("the scheduler {}", name(first.scheduler)));
    if (!varies(&HangRow::subgroup_scheduler)) {
      only.push_back(fmt::format("{} scheduling of subgroups", name(first.subgroup_scheduler)));
    } else if (!matters(/*of_lockstep=*/false)) {
      same.emplace_back("with fair or unfair subgroups");
    }
    if (!varies(&HangRow::lockstep)) {
      only.emplace_back(first.lockstep ? "lanes in lockstep" : "independent lanes");
    } else if (!matters(/*of_lockstep=*/true)) {
      same.emplace_back("in lockstep or not");
    }
    if (table_.subgroup_sizes.size() == 1)
      only.push_back(fmt::format("subgroups of {}", table_.subgroup_sizes.front()));
    if (!same.empty()) lines.push_back(fmt::format("The rows hold {}.", fmt::join(same, ", and ")));
    if (!only.empty()) lines.push_back(fmt::format("Tried only with: {}.", fmt::join(only, "; ")));
  }

  const Portability& table_;
  const TableOptions& options_;
};

}  // namespace
}  // namespace report

std::string to_table(const Portability& portability, const TableOptions& options) {
  return report::render(report::PortabilityTable(portability, options).build(), options);
}

}  // namespace fenceline
