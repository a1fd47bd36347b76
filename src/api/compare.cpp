#include <fenceline/compare.hpp>

#include <algorithm>
#include <numeric>
#include <set>

#include "report/answers.hpp"

namespace fenceline {
namespace {

Comparison::Column check_column(Checker& checker, const Test& test, const Model& model,
                                const Options& options) {
  Comparison::Column column{model.name()};
  try {
    column.result = checker.check(test, model, options);
  } catch (const NotExpressible& error) {
    column.error = error;
    column.not_expressible = true;
  } catch (const Error& error) {
    column.error = error;
  }
  return column;
}

std::vector<Comparison::StateRow> merge_states(const std::vector<Comparison::Column>& columns) {
  std::vector<Verdict> unlisted;
  unlisted.reserve(columns.size());
  for (const auto& column : columns) {
    unlisted.push_back(column.result && column.result->states_complete ? Verdict::No : Verdict::Unknown);
  }
  std::map<State, Comparison::StateRow> merged;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (!columns[c].result) continue;
    const Result& result = *columns[c].result;
    for (std::size_t i = 0; i < result.states.size(); ++i) {
      const auto [row, is_new] = merged.try_emplace(result.states[i]);
      if (is_new) row->second = {report::state_text(result, result.states[i]), result.satisfies[i], unlisted};
      row->second.allowed[c] = Verdict::Yes;
    }
  }
  std::vector<Comparison::StateRow> rows;
  rows.reserve(merged.size());
  for (auto& [state, row] : merged) rows.push_back(std::move(row));
  return rows;
}

std::vector<std::size_t> states_to_explain(const std::vector<Comparison::StateRow>& states,
                                           std::size_t most) {
  std::vector<std::size_t> chosen(states.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::stable_partition(chosen.begin(), chosen.end(), [&](std::size_t i) { return states[i].differs(); });
  chosen.resize(std::min(chosen.size(), most));
  return chosen;
}

std::string as_proposition(const std::string& state) {
  std::string text;
  for (const char c : state) text += c == ' ' ? std::string(" /\\ ") : std::string(1, c);
  return text;
}

/// The verdicts stand even if they cannot be explained, so a refusal becomes the explanation's note.
Explanation try_explain(const Test& test, const Model& model, const std::string& state,
                        const Options& options) {
  try {
    return explain(test, model, {.state = state}, options);
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return {.notes = {"there is no explanation: " + error.message()}};
  }
}

void add_explanations(Comparison& comparison, const Test& test, const std::vector<Model>& models,
                      const Options& options, std::size_t most_states) {
  Options outcome_only = options;
  outcome_only.ask = {"holds"};
  const std::vector<std::size_t> states = states_to_explain(comparison.states, most_states);
  for (std::size_t c = 0; c < models.size(); ++c) {
    Comparison::Column& column = comparison.columns[c];
    if (!column.result) continue;
    column.explanation = try_explain(test, models[c], "", outcome_only);
    column.explanation->result = *column.result;
    for (const std::size_t state : states) {
      const std::string& text = comparison.states[state].text;
      if (text.empty()) continue;
      Explanation explanation = try_explain(test, models[c], as_proposition(text), outcome_only);
      explanation.result.findings.clear();
      column.state_explanations.emplace(state, std::move(explanation));
    }
  }
}

}  // namespace

bool Comparison::StateRow::differs() const { return report::disagree(allowed); }

bool Comparison::differs() const {
  std::map<std::string, std::vector<Verdict>> verdicts;
  std::set<std::uint64_t> counts;
  for (const Column& column : columns) {
    if (!column.result) continue;
    for (const auto& answer : report::answers(*column.result))
      verdicts[answer.question].push_back(answer.verdict);
    for (const auto& answer : report::query_answers(*column.result)) {
      verdicts[answer.question].push_back(answer.verdict);
    }
    if (column.result->executions) counts.insert(*column.result->executions);
  }
  return counts.size() > 1 || std::ranges::any_of(states, &StateRow::differs) ||
         std::ranges::any_of(verdicts, [](const auto& entry) { return report::disagree(entry.second); });
}

Comparison compare(const Test& test, const std::vector<Model>& models, const Options& options,
                   const CompareOptions& how) {
  std::optional<Checker> own;
  Checker& checker = how.checker != nullptr ? *how.checker : own.emplace();
  Comparison comparison{test.file(), test.name()};
  for (const Model& model : models) comparison.columns.push_back(check_column(checker, test, model, options));
  comparison.states = merge_states(comparison.columns);
  if (how.explain) add_explanations(comparison, test, models, options, how.explained_states);
  return comparison;
}

}  // namespace fenceline
