#include <fenceline/compare.hpp>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "compare/time_share.hpp"
#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"
#include "vocabulary/result.hpp"

namespace fenceline {
namespace {

Comparison::Column check_column(const Test& test, const ColumnSpec& spec, const Options& options) {
  Comparison::Column column{spec.name.empty() ? spec.model.name() : spec.name};
  try {
    column.result = check(test, spec.model, spec.options.applied_to(options));
    column.result->model = column.model;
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

bool share_hardware(const std::vector<ColumnSpec>& specs, const Options& options) {
  const auto hardware_of = [&](const ColumnSpec& spec) {
    const Options own = spec.options.applied_to(options);
    return std::tuple(own.scheduler, own.subgroup_scheduler, own.lockstep, own.subgroup_size);
  };
  return std::ranges::adjacent_find(specs, std::not_equal_to(), hardware_of) == specs.end();
}

/// Each model gets a share of the time, so that a slow one cannot use it all. A model that runs out is
/// checked again at the end, if a longer share is left for it then.
std::vector<Comparison::Column> check_columns(const Test& test, const std::vector<ColumnSpec>& specs,
                                              const Options& options) {
  std::vector<Comparison::Column> columns;
  std::vector<std::pair<std::size_t, std::chrono::duration<double>>> cut_short;
  for (std::size_t c = 0; c < specs.size(); ++c) {
    const Options share = with_share_of_time(options, specs.size() - c);
    const auto given = share.time_left();
    const auto& result = columns.emplace_back(check_column(test, specs[c], share)).result;
    if (given && is_out_of_time(share) && result && result->has_unknown()) cut_short.emplace_back(c, *given);
  }
  for (std::size_t i = 0; i < cut_short.size(); ++i) {
    const auto [c, had] = cut_short[i];
    const Options share = with_share_of_time(options, cut_short.size() - i);
    if (share.time_left() > had && !options.cancel.stop_requested())
      columns[c] = check_column(test, specs[c], share);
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
Explanation try_explain(const Test& test, const ColumnSpec& spec, const std::string& state,
                        const Options& options) {
  try {
    return explain(test, spec.model, {.state = state}, spec.options.applied_to(options));
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return {.notes = {"there is no explanation: " + error.message()}};
  }
}

void add_explanations(Comparison& comparison, const Test& test, const std::vector<ColumnSpec>& specs,
                      const Options& options, std::size_t most_states) {
  Options outcome_only = options;
  outcome_only.ask = {name_of(QuestionKind::Holds)};
  const std::vector<std::size_t> states = states_to_explain(comparison.states, most_states);
  for (std::size_t c = 0; c < specs.size(); ++c) {
    Comparison::Column& column = comparison.columns[c];
    if (!column.result) continue;
    column.explanation = test.is_program() ? Explanation() : try_explain(test, specs[c], "", outcome_only);
    column.explanation->result = *column.result;
    for (const std::size_t state : states) {
      const std::string& text = comparison.states[state].text;
      if (text.empty() || options.cancel.stop_requested() || is_out_of_time(options)) continue;
      Explanation explanation = try_explain(test, specs[c], as_proposition(text), outcome_only);
      explanation.result.findings.clear();
      explanation.result.model = column.model;
      column.state_explanations.emplace(state, std::move(explanation));
    }
  }
}

}  // namespace

Comparison compare(const Test& test, const std::vector<ColumnSpec>& columns, const Options& options,
                   const CompareOptions& how) {
  Comparison comparison{test.file(), test.name()};
  Options shared = with_clock_started(options);
  // Each model might stop at another violation, which would leave nothing to compare.
  shared.keep_going = true;
  // Which other hardware a survey covers depends on what is assumed, so its rows would not line up.
  const bool is_one_hardware = share_hardware(columns, options);
  shared.survey_progress = options.survey_progress && is_one_hardware;
  comparison.columns = check_columns(test, columns, shared);
  for (Comparison::Column& column : comparison.columns) {
    if (column.result && !is_one_hardware) column.result->needs = {};
  }
  comparison.states = merge_states(comparison.columns);
  if (how.explain) add_explanations(comparison, test, columns, shared, how.explained_states);
  return comparison;
}

Comparison compare(const Test& test, const std::vector<Model>& models, const Options& options,
                   const CompareOptions& how) {
  std::vector<ColumnSpec> columns;
  columns.reserve(models.size());
  for (const Model& model : models) columns.push_back({model});
  return compare(test, columns, options, how);
}

}  // namespace fenceline
