// A forbidden outcome has candidate executions, and each breaks some axiom. They are sorted by the first that
// they break: for each axiom, the search runs under the axioms before it. Each reason found rules out all the
// candidates that share its edges, so the next one is different. Most are absurd, such as a read of its own
// thread's later write; so those that break one axiom only, and are coherent at each location, are given
// first.

#include "check/explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/context.hpp"
#include "check/explain/derivation.hpp"
#include "check/hardware/cases.hpp"
#include "check/hardware/everywhere.hpp"
#include "parse/parse.hpp"
#include "questions/second_check.hpp"

namespace fenceline::checks {
namespace {

constexpr std::size_t most_reasons_for_an_axiom = 6;
constexpr std::size_t most_candidates_for_an_axiom = 60;

/// A model whose only flag is one of the axioms of `model`.
cat::Model breaking(const cat::Model& model, std::size_t axiom, bool alone) {
  cat::Model weaker = model;
  weaker.flags = {model.axioms[axiom]};
  if (alone) {
    weaker.axioms[axiom] = {.node = model.names.at("per-location-cycle")};
  } else {
    weaker.axioms.resize(axiom);
  }
  weaker.properties = cat::derive_properties(weaker);
  return weaker;
}

/// `seen` has the signatures of the axiom's reasons so far. Returns whether it gave all the others.
bool add_reasons(const Context& context, const questions::Ends& outcome, const cat::Model& weaker,
                 std::set<std::string>& seen, std::vector<Reason>& reasons) {
  const cat::Check& broken = weaker.flags.front();
  questions::SecondCheck second_check(context.task, weaker);
  std::size_t tried = 0;
  return context.engine->each_candidate(
      outcome, broken, weaker, [&](const Execution& candidate) -> std::optional<cat::Grounds> {
        if (tried++ == most_candidates_for_an_axiom) return std::nullopt;
        Derivation derivation = derive(second_check.confirm(outcome, candidate), broken, context.deadline);
        if (seen.insert(derivation.signature).second) {
          if (seen.size() > most_reasons_for_an_axiom) return std::nullopt;
          reasons.push_back(std::move(derivation.reason));
        }
        return std::move(derivation.grounds);
      });
}

/// `seen` has, for each axiom, the signatures of its reasons so far.
void explain_forbidden(const Context& context, bool proposition, std::vector<std::set<std::string>>& seen,
                       Explanation& explanation) {
  const std::vector<cat::Check>& axioms = context.model.axioms;
  for (const bool alone : {true, false}) {
    for (std::size_t axiom = 0; axiom < axioms.size(); ++axiom) {
      const bool gave_all =
          add_reasons(context, {.proposition = proposition}, breaking(context.model, axiom, alone),
                      seen[axiom], explanation.reasons);
      if (!alone && (!gave_all || seen[axiom].size() > most_reasons_for_an_axiom))
        explanation.notes.push_back(
            fmt::format("further candidates break {} in other ways", axioms[axiom].name));
    }
  }
}

void explain_forbidden_everywhere(const Program& program, const cat::Model& model, Options options,
                                  Engines& engines, Explanation& explanation) {
  // With fewer axioms, values can come out of thin air, which takes Z3.
  if (options.engine != Engine::Z3) options.engine = Engine::Auto;
  const std::vector<Case> cases = cases_of(program, model, options);
  std::vector<std::set<std::string>> seen(model.axioms.size());
  for (const Case& one : cases) {
    const std::size_t earlier = explanation.reasons.size();
    explain_forbidden({program, model, one.options, engines},
                      program.condition.quantifier != Quantifier::Forall, seen, explanation);
    for (std::size_t i = earlier; i < explanation.reasons.size() && cases.size() > 1; ++i)
      explanation.reasons[i].candidate.subgroup_size = one.options.subgroup_size;
  }
  if (explanation.reasons.empty())
    explanation.notes.emplace_back(fmt::format(
        "no axiom is needed: the threads cannot end with these values{}, whichever writes they read",
        program.condition.filter.is_constant() ? "" : " and pass the filter"));
}

void add_every_execution(const Program& program, const cat::Model& model, const ExplainOptions& what,
                         const Options& options, Engines& engines, Explanation& explanation) {
  explanation.executions.clear();
  const auto add = [&](const ExecutionView& view) {
    if (explanation.executions.size() == what.max_executions) return false;
    explanation.executions.push_back(view.witness());
    return true;
  };
  const std::optional<bool> proposition = what.state.empty() ? std::nullopt : std::optional(true);
  if (!visit_everywhere(program, model, options, engines, proposition, add))
    explanation.notes.push_back(
        fmt::format("there may be more executions than these {}", explanation.executions.size()));
}

/// Moves what `holds` says of the outcome into the explanation.
void settle_outcome(Result& result, Explanation& explanation) {
  const bool exists = result.quantifier == Quantifier::Exists;
  explanation.allowed = result.holds == Verdict::Unknown           ? Verdict::Unknown
                        : (result.holds == Verdict::Yes) == exists ? Verdict::Yes
                                                                   : Verdict::No;
  const auto finding = std::ranges::find(result.findings, name_of(QuestionKind::Holds), &Finding::question);
  if (finding == result.findings.end()) return;
  explanation.executions.push_back(std::move(finding->witness));
  result.findings.erase(finding);
}

/// A program has no outcome, so there are only its findings to explain.
Explanation explain_program(const Program& program, const cat::Model& model, const ExplainOptions& what,
                            const Options& options) {
  if (what.all || !what.state.empty()) {
    throw Error(fmt::format("{} is for litmus tests: of a program, explain shows how each finding happens",
                            what.all ? "--all" : "--state"),
                {program.source->name()});
  }
  Engines engines;
  return {run_everywhere(program, model, options, engines)};
}

}  // namespace

Explanation explain(const Program& program, const cat::Model& model, const ExplainOptions& what,
                    const Options& options) {
  if (program.is_real()) return explain_program(program, model, what, options);
  const std::optional<Program> restated =
      what.state.empty() ? std::nullopt : std::optional(parse::with_outcome(program, what.state));
  const Program& asked_about = restated ? *restated : program;
  Engines engines;
  Options asking = with_clock_started(options);
  if (asking.ask.empty()) asking.ask = default_questions(model.flag_names());
  std::erase(asking.ask, name_of(QuestionKind::States));
  asking.ask.push_back(name_of(QuestionKind::Holds));

  Explanation explanation{run_everywhere(asked_about, model, asking, engines)};
  explanation.outcome_was_given = restated.has_value();
  const Condition& condition = asked_about.condition;
  const bool proposition = condition.quantifier != Quantifier::Forall;
  if (condition.span != Span()) {
    const std::string text = asked_about.source->flat_text(condition.proposition_span);
    const bool is_bracketed = text.starts_with('(') && text.find(')') + 1 == text.size();
    explanation.outcome = proposition ? text : is_bracketed ? "~" + text : fmt::format("~({})", text);
    settle_outcome(explanation.result, explanation);
  }
  const std::optional<Interrupted> interrupted = interruption_of([&] {
    if (what.all) add_every_execution(asked_about, model, what, asking, engines, explanation);
    if (explanation.allowed == Verdict::No)
      explain_forbidden_everywhere(asked_about, model, asking, engines, explanation);
  });
  explanation.is_cut_short = interrupted.has_value();
  if (interrupted) explanation.notes.push_back(interrupted->reason);
  return explanation;
}

}  // namespace fenceline::checks
