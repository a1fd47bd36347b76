#include "report/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fenceline::report {
namespace {

struct Wording {
  std::string_view question;
  std::string_view label;
  std::string_view no;
  std::string_view yes;
  Tone yes_tone;
};

constexpr std::array<Wording, 5> wordings = {{
    {"holds", "condition"},
    {"race", "data race", "none", "RACE", Tone::Bad},
    {"assert_fails", "assertion", "none fails", "FAILS", Tone::Bad},
    {"hang", "hang", "none", "HANG", Tone::Bad},
    {"deadlock_prone", "reordering", "safe", "DEADLOCK-PRONE", Tone::Caution},
}};

Wording wording(const std::string& question) {
  const auto* found = std::ranges::find(wordings, question, &Wording::question);
  return found != wordings.end() ? *found : Wording{question, question, "not raised", "RAISED", Tone::Bad};
}

Cell unknown() { return {"UNKNOWN", Tone::Caution}; }

Answer finding(const std::string& question, Verdict verdict) {
  return {question, verdict, question_label(question), verdict_word(question, verdict)};
}

/// A reachable `exists` is an answer, and neither good nor bad.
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

Cell verdict_word(const std::string& question, Verdict verdict) {
  if (verdict == Verdict::Unknown) return unknown();
  const Wording words = wording(question);
  return verdict == Verdict::Yes ? Cell{std::string(words.yes), words.yes_tone}
                                 : Cell{std::string(words.no), Tone::Good};
}

bool is_only_handshake(const Result& result) {
  return std::ranges::any_of(result.findings, &Finding::is_handshake);
}

std::vector<Answer> answers(const Result& result) {
  std::vector<Answer> all;
  if (result.holds) {
    all.push_back(
        {"holds", *result.holds, result.condition, condition_word(result.quantifier, *result.holds)});
  }
  for (const auto& [flag, verdict] : result.flags) all.emplace_back(finding(flag, verdict)).is_flag = true;
  if (result.assert_fails) all.push_back(finding("assert_fails", *result.assert_fails));
  if (result.hang) all.push_back(finding("hang", *result.hang));
  if (result.deadlock_prone) all.push_back(finding("deadlock_prone", *result.deadlock_prone));
  if (result.deadlock_prone == Verdict::Yes && is_only_handshake(result)) all.back().word = {"handshake"};
  return all;
}

std::vector<Answer> query_answers(const Result& result) {
  std::vector<Answer> all;
  for (const Query& query : result.queries) {
    const std::string label = fmt::format("line {}: {}", query.line, query.text);
    all.push_back({label, query.satisfiable.value_or(Verdict::Unknown), label, query_word(query)});
    all.back().is_supported = query.satisfiable.has_value();
  }
  return all;
}

Cell executions_word(const Result& result) {
  return result.executions ? Cell{std::to_string(*result.executions)} : unknown();
}

Cell states_word(const Result& result) {
  const std::string count = std::to_string(result.states.size());
  return result.states_complete ? Cell{count} : Cell{"at least " + count, Tone::Caution};
}

std::string_view name(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names = {"no", "yes", "unknown"};
  return names[static_cast<std::size_t>(verdict)];
}

std::string_view name(Scheduler scheduler) { return scheduler_names[static_cast<std::size_t>(scheduler)]; }

std::string question_label(const std::string& question) { return std::string(wording(question).label); }

std::string state_text(const Result& result, const State& state) {
  std::string text;
  for (std::size_t i = 0; i < result.variables.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : " ", result.variables[i].name, result.value_text(state, i));
  }
  return text;
}

}  // namespace fenceline::report
