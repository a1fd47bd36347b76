#include "compare/agreement.hpp"

#include <algorithm>
#include <set>

#include "vocabulary/questions.hpp"
#include "vocabulary/result.hpp"

namespace fenceline {
namespace {

/// What one model says of one thing.
struct NamedVerdict {
  std::string name;
  /// Unset for a query of a form that is not supported.
  std::optional<Verdict> verdict;
  bool is_flag = false;
};

std::vector<NamedVerdict> question_verdicts(const Result& result) {
  std::vector<NamedVerdict> all;
  for (const std::string& question : questions_with_verdicts(result)) {
    const QuestionKind kind = kind_of(question);
    if (kind == QuestionKind::Holds && result.condition.empty()) continue;
    all.push_back({question, verdict_on(result, question), is_flag(kind)});
  }
  return all;
}

std::vector<NamedVerdict> hardware_verdicts(const Result& result) {
  std::vector<NamedVerdict> all;
  for (const auto& [name, verdict] : hangs_elsewhere(result.needs)) all.push_back({name, verdict});
  return all;
}

std::vector<NamedVerdict> query_verdicts(const Result& result) {
  std::vector<NamedVerdict> all;
  all.reserve(result.queries.size());
  for (const Query& query : result.queries) all.push_back({query_name(query), query.satisfiable});
  return all;
}

/// `given` has the verdicts on one thing. There are fewer than `models` if some model has no such question.
Agreement agreement_among(const std::vector<NamedVerdict>& given, std::size_t models) {
  const bool is_missing = given.size() < models;
  const auto is_unsupported = [](const NamedVerdict& one) { return !one.verdict; };
  if (!is_missing && std::ranges::all_of(given, is_unsupported)) return Agreement::Same;
  const auto raises_flag = [](const NamedVerdict& one) { return one.is_flag && one.verdict == Verdict::Yes; };
  if (is_missing && std::ranges::any_of(given, raises_flag)) return Agreement::Differs;
  std::vector<Verdict> verdicts;
  if (is_missing) verdicts.push_back(Verdict::Unknown);
  for (const NamedVerdict& one : given) verdicts.push_back(one.verdict.value_or(Verdict::Unknown));
  return agreement_of(verdicts);
}

}  // namespace

Agreement agreement_of(const std::vector<Verdict>& verdicts) {
  const auto has = [&](Verdict verdict) { return std::ranges::count(verdicts, verdict) > 0; };
  if (has(Verdict::Yes) && has(Verdict::No)) return Agreement::Differs;
  return has(Verdict::Unknown) ? Agreement::Undecided : Agreement::Same;
}

std::vector<ComparedVerdict> compare_verdicts(const std::vector<const Result*>& results) {
  std::vector<ComparedVerdict> rows;
  std::map<std::string, std::vector<NamedVerdict>> by_name;
  for (const auto verdicts_of : {question_verdicts, hardware_verdicts, query_verdicts}) {
    for (const Result* const result : results) {
      for (const NamedVerdict& one : verdicts_of(*result)) {
        if (!by_name.contains(one.name)) rows.push_back({one.name});
        by_name[one.name].push_back(one);
      }
    }
  }
  for (ComparedVerdict& row : rows) row.agreement = agreement_among(by_name.at(row.name), results.size());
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

bool Comparison::StateRow::differs() const { return agreement_of(allowed) == Agreement::Differs; }

Agreement Comparison::agreement() const {
  const auto lacks_answer = [](const Column& column) {
    return column.not_expressible && !column.is_optional;
  };
  const bool is_missing = columns.size() > 1 && std::ranges::any_of(columns, lacks_answer);
  return std::max(agreement_where_expressible(), is_missing ? Agreement::Undecided : Agreement::Same);
}

Agreement Comparison::agreement_where_expressible() const {
  // One model has nothing to differ from.
  if (std::ranges::count(columns, false, &Column::not_expressible) < 2) return Agreement::Same;
  if (std::ranges::any_of(states, &StateRow::differs)) return Agreement::Differs;
  Agreement worst = Agreement::Same;
  std::vector<const Result*> results;
  for (const Column& column : columns) {
    if (column.not_expressible) continue;
    if (column.result) results.push_back(&*column.result);
    if (!column.result || (column.result->states_asked && !column.result->states_complete))
      worst = Agreement::Undecided;
  }
  for (const ComparedVerdict& row : compare_verdicts(results)) worst = std::max(worst, row.agreement);
  return std::max(worst, agreement_on_executions(results));
}

}  // namespace fenceline
