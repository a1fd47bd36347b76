#include <fenceline/report.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/table.hpp"

namespace fenceline {
namespace {

std::string state_lines(const Result& result) {
  std::string text;
  for (const State& state : result.states) {
    for (std::size_t i = 0; i < result.variables.size(); ++i) {
      const Variable& variable = result.variables[i];
      std::string value = result.value_text(state, i);
      if (value.starts_with('&')) value.erase(0, 1);
      if (i > 0) text += ' ';
      text += variable.is_register ? variable.name : '[' + variable.name + ']';
      text += '=' + value + ';';
    }
    text += '\n';
  }
  return text;
}

/// The witnesses for and against the condition's proposition.
std::pair<std::uint64_t, std::uint64_t> witnesses(const Result& result) {
  if (result.executions && result.satisfying_executions) {
    return {*result.satisfying_executions, *result.executions - *result.satisfying_executions};
  }
  std::uint64_t positive = std::count(result.satisfies.begin(), result.satisfies.end(), true);
  std::uint64_t negative = result.satisfies.size() - positive;
  // The verdict may rest on a state that was not listed.
  if (result.holds == (result.quantifier == Quantifier::Exists ? Verdict::Yes : Verdict::No)) {
    std::uint64_t& count = result.quantifier == Quantifier::Forall ? negative : positive;
    count = std::max<std::uint64_t>(count, 1);
  }
  return {positive, negative};
}

}  // namespace

std::string to_herd(const Result& result, std::chrono::duration<double> time) {
  constexpr std::array<std::string_view, 3> kinds = {"Allowed", "Forbidden", "Required"};
  std::string name = report::printable(result.test);
  std::ranges::replace(name, ' ', '_');

  bool undefined = false;
  std::string flags;
  for (const auto& [flag, verdict] : result.flags) {
    if (verdict != Verdict::Yes) continue;
    const bool undefines = std::ranges::count(result.undefined_flags, flag) > 0;
    if (!undefines || !undefined) flags += fmt::format("Flag {}\n", undefines ? "*undef*" : flag);
    undefined = undefined || undefines;
  }
  if (result.assert_fails == Verdict::Yes) flags += "Flag assert_fails\n";
  if (result.hang == Verdict::Yes) flags += "Flag hang\n";

  // "Loop" is how herd7 marks a search that was cut short.
  const bool cut_short = result.holds == Verdict::Unknown || (result.states_asked && !result.states_complete);
  const std::string_view verdict = undefined ? "Undef" : result.holds == Verdict::Yes ? "Ok" : "No";
  const auto [positive, negative] = witnesses(result);
  const bool negated = result.quantifier == Quantifier::NotExists;
  const std::string_view observation = positive == 0 ? "Never" : negative == 0 ? "Always" : "Sometimes";

  std::string text =
      fmt::format("Test {} {}\nStates {}\n{}", name, kinds[static_cast<std::size_t>(result.quantifier)],
                  result.states.size(), state_lines(result));
  text += fmt::format("{}{}\nWitnesses\nPositive: {} Negative: {}\n{}", cut_short ? "Loop " : "", verdict,
                      negated ? negative : positive, negated ? positive : negative, flags);
  text += fmt::format("Condition {}\n",
                      result.condition.empty() ? "forall (true)" : report::printable(result.condition));
  text += fmt::format("Observation {0} {1} {2} {3}\nTime {0} {4:.2f}\n\n", name, observation, positive,
                      negative, time.count());
  return text;
}

}  // namespace fenceline
