#include "vocabulary/questions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fenceline {
namespace {

using Yes = QuestionInfo::Yes;

/// In the order of `QuestionKind`.
constexpr auto question_table = std::to_array<QuestionInfo>({
    {.kind = QuestionKind::States, .name = "states", .asked_of = AskedOf::LitmusTest},
    {.kind = QuestionKind::Holds,
     .name = "holds",
     .asked_of = AskedOf::LitmusTest,
     .verdict = &Result::holds,
     .words = {.label = "condition", .noun = "an outcome that breaks the claim"}},
    {.kind = QuestionKind::Race,
     .name = "race",
     .yes = Yes::IsAViolation,
     .words = {"data race", "none", "RACE", "a data race", "A data race", "There is a data race."}},
    {.kind = QuestionKind::MemoryError,
     .name = "memory_error",
     .asked_of = AskedOf::Program,
     .verdict = &Result::memory_error,
     .yes = Yes::IsAViolation,
     .words = {"memory error", "none", "ERROR", "a memory error", "A memory error",
               "There is a memory error."}},
    {.kind = QuestionKind::AssertFails,
     .name = "assert_fails",
     .verdict = &Result::assert_fails,
     .yes = Yes::IsAViolation,
     .words = {"assertion", "none fails", "FAILS", "a failed assertion", "An assertion fails",
               "An assertion can fail."}},
    {.kind = QuestionKind::Hang,
     .name = "hang",
     .verdict = &Result::hang,
     .yes = Yes::IsAViolation,
     .words = {"hang", "none", "HANG", "a hang", "A hang", "It can hang."}},
    {.kind = QuestionKind::OtherFlag,
     .yes = Yes::IsAViolation,
     .words = {"{}", "not raised", "RAISED", "the flag '{}'", "The flag {} is raised",
               "The flag {} is raised."}},
    {.kind = QuestionKind::DeadlockProne,
     .name = "deadlock_prone",
     .verdict = &Result::deadlock_prone,
     .yes = Yes::IsACaution,
     .words = {"reordering", "safe", "DEADLOCK-PRONE", "a deadlock-prone reordering",
               "A deadlock-prone reordering", "It is deadlock-prone."}},
    {.kind = QuestionKind::Executions,
     .name = "executions",
     .asked_of = AskedOf::LitmusTest,
     .is_asked_by_default = false},
    {.kind = QuestionKind::Queries, .name = "queries", .asked_of = AskedOf::LitmusTest},
});

}  // namespace

const QuestionInfo& info_of(QuestionKind kind) { return question_table.at(static_cast<std::size_t>(kind)); }

std::string name_of(QuestionKind kind) { return std::string(info_of(kind).name); }

QuestionKind kind_of(std::string_view question) {
  const auto* const row = std::ranges::find(question_table, question, &QuestionInfo::name);
  return row == question_table.end() ? QuestionKind::OtherFlag : row->kind;
}

std::string about(std::string_view words, const std::string& question) {
  return fmt::format(fmt::runtime(words), question);
}

bool has_verdict(QuestionKind kind) { return is_flag(kind) || info_of(kind).verdict != nullptr; }

std::vector<std::string> known_questions(const std::vector<std::string>& flags) {
  std::vector<std::string> names;
  for (const QuestionInfo& row : question_table) {
    if (!is_flag(row.kind)) names.emplace_back(row.name);
  }
  names.insert(names.end(), flags.begin(), flags.end());
  return names;
}

std::vector<std::string> default_questions(const std::vector<std::string>& flags, AskedOf subject) {
  std::vector<std::string> names = known_questions(flags);
  std::erase_if(names, [&](const std::string& name) {
    return !info_of(kind_of(name)).is_asked_by_default || !can_be_asked(kind_of(name), subject);
  });
  return names;
}

bool can_be_asked(QuestionKind kind, AskedOf subject) {
  return info_of(kind).asked_of == AskedOf::Both || info_of(kind).asked_of == subject;
}

void mark_asked(Result& result, const std::string& question) {
  const QuestionKind kind = kind_of(question);
  if (kind == QuestionKind::States) result.states_asked = true;
  if (kind == QuestionKind::Executions) result.executions_asked = true;
  if (has_verdict(kind)) set_verdict(result, question, Verdict::Unknown);
}

std::optional<Verdict> verdict_on(const Result& result, const std::string& question) {
  if (const auto member = info_of(kind_of(question)).verdict) return result.*member;
  const auto flag = result.flags.find(question);
  return flag == result.flags.end() ? std::nullopt : std::optional(flag->second);
}

void set_verdict(Result& result, const std::string& question, Verdict verdict) {
  if (const auto member = info_of(kind_of(question)).verdict) {
    result.*member = verdict;
  } else {
    result.flags[question] = verdict;
  }
}

std::vector<std::string> questions_with_verdicts(const Result& result) {
  std::vector<std::string> names;
  for (const QuestionInfo& row : question_table) {
    if (row.verdict != nullptr && (result.*row.verdict).has_value()) names.emplace_back(row.name);
    if (row.kind != QuestionKind::Holds) continue;
    for (const auto& [flag, verdict] : result.flags) names.push_back(flag);
  }
  return names;
}

bool has_failed(const Result& result, const std::string& question) {
  const bool wants_yes = info_of(kind_of(question)).yes == Yes::IsAnAnswer;
  return verdict_on(result, question) == (wants_yes ? Verdict::No : Verdict::Yes);
}

const Finding* finding_on(const Result& result, std::string_view question) {
  const auto found = std::ranges::find(result.findings, question, &Finding::question);
  return found == result.findings.end() ? nullptr : &*found;
}

}  // namespace fenceline
