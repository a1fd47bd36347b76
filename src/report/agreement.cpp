#include "report/agreement.hpp"

#include <algorithm>
#include <set>

#include "report/hardware.hpp"

namespace fenceline::report {
namespace {

/// The answers to `hang` on other hardware than was assumed.
std::vector<Answer> hardware_answers(const Result& result) {
  std::vector<Answer> all;
  for (const auto& [label, verdict] : hangs_elsewhere(result.needs)) {
    const Cell word =
        verdict == Verdict::Yes ? Cell{"MAY HANG", Tone::Caution} : verdict_word("hang", verdict);
    all.push_back({label, verdict, label, word});
  }
  return all;
}

}  // namespace

Agreement agreement_of(const std::vector<Verdict>& verdicts) {
  const auto has = [&](Verdict verdict) { return std::ranges::count(verdicts, verdict) > 0; };
  if (has(Verdict::Yes) && has(Verdict::No)) return Agreement::Differs;
  return has(Verdict::Unknown) ? Agreement::Undecided : Agreement::Same;
}

Agreement AnswerRow::agreement() const {
  // A query that is not supported has no answer under any model.
  if (std::ranges::all_of(answers, [](const auto& answer) { return answer && !answer->is_supported; }))
    return Agreement::Same;
  std::vector<Verdict> verdicts;
  bool is_raised = false;
  for (const std::optional<Answer>& answer : answers) {
    verdicts.push_back(answer ? answer->verdict : Verdict::Unknown);
    is_raised = is_raised || (answer && answer->is_flag && answer->verdict == Verdict::Yes);
  }
  const bool is_missing = std::ranges::any_of(answers, [](const auto& answer) { return !answer; });
  return is_raised && is_missing ? Agreement::Differs : agreement_of(verdicts);
}

std::vector<AnswerRow> answer_rows(const std::vector<const Result*>& results) {
  std::vector<AnswerRow> rows;
  for (const auto some_answers : {answers, hardware_answers, query_answers}) {
    for (std::size_t model = 0; model < results.size(); ++model) {
      for (Answer& answer : some_answers(*results[model])) {
        if (answer.label.empty()) continue;
        auto row = std::ranges::find(rows, answer.question, &AnswerRow::question);
        if (row == rows.end()) {
          row = rows.insert(row, {answer.question, answer.label});
          row->answers.resize(results.size());
        }
        row->answers[model] = std::move(answer);
      }
    }
  }
  return rows;
}

Agreement agreement_on_executions(const std::vector<const Result*>& results) {
  std::set<std::uint64_t> counts;
  bool is_unknown = false;
  for (const Result* const result : results) {
    if (result->executions) counts.insert(*result->executions);
    is_unknown = is_unknown || (result->executions_asked && !result->executions);
  }
  if (counts.size() > 1) return Agreement::Differs;
  return is_unknown ? Agreement::Undecided : Agreement::Same;
}

}  // namespace fenceline::report
