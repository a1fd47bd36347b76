#include "vocabulary/result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vocabulary/questions.hpp"

namespace fenceline {
namespace {

/// Whether a flag, `memory_error`, `assert_fails` or `hang` has this verdict.
bool some_fault_is(const Result& result, Verdict verdict) {
  return result.memory_error == verdict || result.assert_fails == verdict || result.hang == verdict ||
         std::ranges::any_of(result.flags, [&](const auto& flag) { return flag.second == verdict; });
}

}  // namespace

std::optional<Verdict> Result::race() const {
  const auto found = flags.find(name_of(QuestionKind::Race));
  return found == flags.end() ? std::nullopt : std::optional(found->second);
}

bool Result::has_violation() const {
  if (is_khronos) {
    return std::ranges::any_of(queries, [](const Query& query) {
      return query.satisfiable == (query.expected ? Verdict::No : Verdict::Yes);
    });
  }
  return (holds == Verdict::No && quantifier != Quantifier::Exists) || some_fault_is(*this, Verdict::Yes);
}

bool Result::has_unknown() const {
  return holds == Verdict::Unknown || deadlock_prone == Verdict::Unknown ||
         some_fault_is(*this, Verdict::Unknown) || (states_asked && !states_complete && !states_capped) ||
         (executions_asked && !executions) || std::ranges::any_of(queries, [](const Query& query) {
           return query.satisfiable == Verdict::Unknown;
         });
}

std::string Result::value_text(const State& state, std::size_t variable) const {
  const std::int64_t value = state[variable];
  if (const auto found = addresses.find(value); variables[variable].is_pointer && found != addresses.end())
    return found->second;
  return variables[variable].is_unsigned ? std::to_string(static_cast<std::uint64_t>(value))
                                         : std::to_string(value);
}

std::string state_text(const Result& result, const State& state) {
  std::string text;
  for (std::size_t i = 0; i < result.variables.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : " ", result.variables[i].name, result.value_text(state, i));
  }
  return text;
}

std::string query_name(const Query& query) { return fmt::format("line {}: {}", query.line, query.text); }

std::vector<std::pair<std::string, Verdict>> hangs_elsewhere(const ProgressNeeds& needs) {
  std::vector<std::pair<std::string, Verdict>> all;
  all.reserve(needs.schedulers.size() + 2);
  for (const auto& [scheduler, verdict] : needs.schedulers)
    all.emplace_back(fmt::format("hang under {}", scheduler_names[static_cast<std::size_t>(scheduler)]),
                     verdict);
  if (needs.lockstep) all.emplace_back("hang in lockstep", *needs.lockstep);
  if (needs.unfair_subgroups) all.emplace_back("hang with unfair subgroups", *needs.unfair_subgroups);
  return all;
}

Result undecided_result(const std::vector<std::string>& ask, bool is_program) {
  Result result{.is_program = is_program};
  const AskedOf subject = is_program ? AskedOf::Program : AskedOf::LitmusTest;
  for (const std::string& question :
       ask.empty() ? default_questions({name_of(QuestionKind::Race)}, subject) : ask)
    mark_asked(result, question);
  return result;
}

}  // namespace fenceline
