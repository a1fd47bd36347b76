#include <fenceline/compare.hpp>

#include <algorithm>
#include <numeric>

#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"
#include "vocabulary/result.hpp"

namespace fenceline {
namespace {

Comparison::Column check_column(const Test& test, const Model& model, const Options& options) {
  Comparison::Column column{model.name()};
  try {
    column.result = check(test, model, options);
  } catch (const NotExpressible& error) {
    column.error = error;
    column.not_expressible = true;
  } catch (const Error& error) {
    column.error = error;
  }
  return column;
}

bool is_out_of_time(const Options& options) {
  const auto left = options.time_left();
  return left && left->count() <= 0;
}

/// Divides the time that is left into `parts` equal shares, and gives options that time out after one share.
Options with_share_of_time(Options options, std::size_t parts) {
  if (const auto left = options.time_left(); left && left->count() > 0) {
    const auto kept_back = std::min<std::chrono::duration<double>>(*left, std::chrono::hours(24)) *
                           (1 - 1 / static_cast<double>(parts));
    options.started =
        options.started.value() - std::chrono::duration_cast<std::chrono::steady_clock::duration>(kept_back);
  }
  return options;
}

/// Each model gets a share of the time, so that a slow one cannot use it all. A model that runs out is
/// checked again at the end, if a longer share is left for it then.
std::vector<Comparison::Column> check_columns(const Test& test, const std::vector<Model>& models,
                                              const Options& options) {
  std::vector<Comparison::Column> columns;
  std::vector<std::pair<std::size_t, std::chrono::duration<double>>> cut_short;
  for (std::size_t c = 0; c < models.size(); ++c) {
    const Options share = with_share_of_time(options, models.size() - c);
    const auto given = share.time_left();
    const auto& result = columns.emplace_back(check_column(test, models[c], share)).result;
    if (given && is_out_of_time(share) && result && result->has_unknown()) cut_short.emplace_back(c, *given);
  }
  for (std::size_t i = 0; i < cut_short.size(); ++i) {
    const auto [c, had] = cut_short[i];
    const Options share = with_share_of_time(options, cut_short.size() - i);
    if (share.time_left() > had && !options.cancel.stop_requested())
      columns[c] = check_column(test, models[c], share);
  }
  return columns;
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
      if (is_new) row->second = {state_text(result, result.states[i]), result.satisfies[i], unlisted};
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
  outcome_only.ask = {name_of(QuestionKind::Holds)};
  const std::vector<std::size_t> states = states_to_explain(comparison.states, most_states);
  for (std::size_t c = 0; c < models.size(); ++c) {
    Comparison::Column& column = comparison.columns[c];
    if (!column.result) continue;
    column.explanation = test.is_program() ? Explanation() : try_explain(test, models[c], "", outcome_only);
    column.explanation->result = *column.result;
    for (const std::size_t state : states) {
      const std::string& text = comparison.states[state].text;
      if (text.empty() || options.cancel.stop_requested() || is_out_of_time(options)) continue;
      Explanation explanation = try_explain(test, models[c], as_proposition(text), outcome_only);
      explanation.result.findings.clear();
      column.state_explanations.emplace(state, std::move(explanation));
    }
  }
}

}  // namespace

Comparison compare(const Test& test, const std::vector<Model>& models, const Options& options,
                   const CompareOptions& how) {
  Comparison comparison{test.file(), test.name()};
  Options shared = with_clock_started(options);
  // Each model might stop at another violation, which would leave nothing to compare.
  shared.keep_going = true;
  comparison.columns = check_columns(test, models, shared);
  comparison.states = merge_states(comparison.columns);
  if (how.explain) add_explanations(comparison, test, models, shared, how.explained_states);
  return comparison;
}

}  // namespace fenceline
