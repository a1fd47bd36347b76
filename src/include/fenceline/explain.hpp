#pragma once

#include <fenceline/model.hpp>
#include <fenceline/result.hpp>
#include <fenceline/test.hpp>

#include <string>
#include <vector>

namespace fenceline {

/// Why two events are related.
struct Step {
  /// The model's name for the relation.
  std::string relation;
  /// Indices into the events of the reason's candidate.
  std::size_t from = 0;
  std::size_t to = 0;
  /// The same as a sentence, with source lines.
  std::string text;
  /// What it follows from. Empty for program order, reads-from and the other base relations.
  std::vector<Step> because;
};

/// Why candidate executions with the outcome are not allowed.
struct Reason {
  /// The axiom that they break, and where the model states it.
  std::string axiom;
  std::string file;
  int line = 0;
  /// The axiom as typed there.
  std::string text;
  /// The shortest cycle, or the pair that should not exist.
  std::vector<Step> cycle;
  /// One such candidate, with the cycle's edges marked as culprits.
  Witness candidate;
};

struct ExplainOptions {
  /// The outcome, as a proposition of the condition language. Empty means the test's own: the proposition of
  /// `exists` or `~exists`, or the negation of that of `forall`.
  std::string state;
  /// Give every allowed execution (with the outcome, if `state` is set), up to `max_executions`.
  bool all = false;
  std::size_t max_executions = 1000;
};

struct Explanation {
  /// The check, without states. Its findings are the races, failed assertions, hangs and reorderings.
  Result result;
  /// The outcome that is explained. Empty if the test has no condition and none was given.
  std::string outcome;
  Verdict allowed = Verdict::Unknown;
  /// One execution with the outcome, if it is allowed; or all that were asked for.
  std::vector<Witness> executions;
  /// Each distinct reason, if it is forbidden.
  std::vector<Reason> reasons;
  std::vector<std::string> notes;
  /// The outcome is that of `ExplainOptions::state`, so reports put it before the findings.
  bool outcome_was_given = false;
  /// Time or memory ran out before all the executions or reasons were found.
  bool is_cut_short = false;
};

/// Explains an outcome and the findings of `test` under `model`. Throws as `check` does.
Explanation explain(const Test& test, const Model& model, const ExplainOptions& what = {},
                    const Options& options = {});

}  // namespace fenceline
