#include "report/answers.hpp"

#include <algorithm>
#include <array>

#include "vocabulary/result.hpp"

namespace fenceline::report {
namespace {

Cell unknown() { return {"UNKNOWN", Tone::Caution}; }

/// An `exists` condition asks a question and makes no claim, so neither answer is shown as good or bad.
Cell condition_word(Quantifier quantifier, Verdict holds) {
  if (holds == Verdict::Unknown) return unknown();
  if (quantifier == Quantifier::Exists)
    return {holds == Verdict::Yes ? "allowed" : "forbidden", Tone::Strong};
  return holds == Verdict::Yes ? Cell{"holds", Tone::Good} : Cell{"VIOLATED", Tone::Bad};
}

Cell query_word(const Query& query) {
  if (!query.satisfiable) return {"not supported", Tone::Faint};
  if (query.satisfiable == Verdict::Unknown) return unknown();
  const bool satisfiable = query.satisfiable == Verdict::Yes;
  if (satisfiable == query.expected) return {"as expected", Tone::Good};
  return {satisfiable ? "DIFFERS: satisfiable" : "DIFFERS: no solution", Tone::Bad};
}

}  // namespace

Tone tone_of_yes(QuestionKind kind) {
  return info_of(kind).yes == QuestionInfo::Yes::IsACaution ? Tone::Caution : Tone::Bad;
}

Cell verdict_word(QuestionKind kind, Verdict verdict) {
  if (verdict == Verdict::Unknown) return unknown();
  const QuestionInfo::Words& words = info_of(kind).words;
  return verdict == Verdict::Yes ? Cell{std::string(words.yes), tone_of_yes(kind)}
                                 : Cell{std::string(words.no), Tone::Good};
}

bool is_only_handshake(const Result& result) {
  return std::ranges::any_of(result.findings, &Finding::is_handshake);
}

bool is_only_in_library(const Result& result) {
  return std::ranges::any_of(result.findings, &Finding::is_in_library);
}

std::vector<Answer> answers(const Result& result) {
  std::vector<Answer> all;
  for (const std::string& question : questions_with_verdicts(result)) {
    const QuestionKind kind = kind_of(question);
    const Verdict verdict = verdict_on(result, question).value();
    Answer& answer = all.emplace_back(Answer{question, kind, verdict});
    if (kind == QuestionKind::Holds) {
      answer.label = result.condition;
      answer.word = condition_word(result.quantifier, verdict);
    } else {
      const bool reorders = kind == QuestionKind::DeadlockProne && verdict == Verdict::Yes;
      answer.label = about(info_of(kind).words.label, question);
      answer.word = reorders && is_only_handshake(result)    ? Cell{"handshake"}
                    : reorders && is_only_in_library(result) ? Cell{"safe in practice"}
                                                             : verdict_word(kind, verdict);
    }
  }
  return all;
}

std::vector<Answer> query_answers(const Result& result) {
  std::vector<Answer> all;
  for (const Query& query : result.queries) {
    const std::string label = query_name(query);
    all.push_back({label, QuestionKind::Queries, query.satisfiable.value_or(Verdict::Unknown), label,
                   query_word(query)});
  }
  return all;
}

Cell executions_word(const Result& result) {
  return result.executions ? Cell{std::to_string(*result.executions)} : unknown();
}

Cell states_word(const Result& result) {
  if (result.states.empty() && !result.states_complete) return unknown();
  const std::string count = std::to_string(result.states.size());
  return result.states_complete ? Cell{count} : Cell{"at least " + count, Tone::Caution};
}

std::string_view name(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names = {"no", "yes", "unknown"};
  return names[static_cast<std::size_t>(verdict)];
}

std::string_view name(Scheduler scheduler) { return scheduler_names[static_cast<std::size_t>(scheduler)]; }

}  // namespace fenceline::report
