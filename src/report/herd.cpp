// herd7's tools stop reading a log at the first state that they cannot parse, and skip a test whose name they
// cannot. So names are written in the few forms that they know.

#include <fenceline/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "report/answers.hpp"

namespace fenceline {
namespace {

/// `text` with `_` for each character that is not a letter, a digit or one of `others`.
std::string only_with(std::string text, std::string_view others) {
  const auto is_strange = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && others.find(c) == std::string_view::npos;
  };
  std::ranges::replace_if(text, is_strange, '_');
  return text;
}

/// "nodes.1.next" for "nodes[1].next".
std::string dotted(std::string name) {
  std::erase(name, ']');
  std::ranges::replace(name, '[', '.');
  return only_with(std::move(name), ".");
}

/// "1:r0", "[x]", "a[1]" or "[nodes.1.next]".
std::string log_name(const Variable& variable) {
  const std::string& name = variable.name;
  if (variable.is_register) {
    const std::size_t after_thread = name.find(':') + 1;
    return name.substr(0, after_thread) + dotted(name.substr(after_thread));
  }
  const std::size_t bracket = name.find('[');
  const bool is_element = bracket != std::string::npos && name.find(']') + 1 == name.size();
  return is_element ? dotted(name.substr(0, bracket)) + name.substr(bracket) : '[' + dotted(name) + ']';
}

std::string state_lines(const Result& result) {
  std::vector<std::string> names;
  std::ranges::transform(result.variables, std::back_inserter(names), log_name);
  std::string text;
  for (const State& state : result.states) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string value = result.value_text(state, i);
      if (i > 0) text += ' ';
      text += names[i] + '=' + (value.starts_with('&') ? dotted(value.substr(1)) : value) + ';';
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

bool undefines(const Result& result, const std::string& flag) {
  return std::ranges::count(result.undefined_flags, flag) > 0;
}

/// Whether all that an entry claims is proved: its verdict, and "Never", "Sometimes" or "Always".
bool is_decided(const Result& result) {
  if (result.holds.value_or(Verdict::Unknown) == Verdict::Unknown) return false;
  for (const auto& [flag, verdict] : result.flags) {
    if (verdict == Verdict::Unknown && undefines(result, flag)) return false;
  }
  const auto [positive, negative] = witnesses(result);
  if (result.states_complete || result.executions || (positive > 0 && negative > 0)) return true;
  // The list is incomplete, but the verdict may prove that no state is an example for `exists`, or a
  // counterexample to a claim.
  const bool is_exists = result.quantifier == Quantifier::Exists;
  const bool none_settles = result.holds == (is_exists ? Verdict::No : Verdict::Yes);
  return none_settles && (result.quantifier != Quantifier::Forall || positive > 0);
}

/// A "Warning:" line that names what is unknown, like the one that herd7 writes when it gives up on a test.
std::string warning(const Result& result) {
  std::vector<std::string> open;
  if (!result.states_complete) open.push_back(name_of(QuestionKind::States));
  if (!result.holds) open.push_back(name_of(QuestionKind::Holds));
  for (const report::Answer& answer : report::answers(result)) {
    if (answer.verdict == Verdict::Unknown) open.push_back(answer.question);
  }
  if (open.empty()) return {};
  return printable(fmt::format("Warning: File \"{}\": unknown: {}{}{}", result.file, fmt::join(open, ", "),
                               result.notes.empty() ? "" : "; ", fmt::join(result.notes, "; "))) +
         "\n\n";
}

}  // namespace

std::string to_herd(const Result& result, std::chrono::duration<double> time) {
  if (!is_decided(result)) return warning(result);
  constexpr std::array<std::string_view, 3> kinds = {"Allowed", "Forbidden", "Required"};
  std::string name = only_with(result.test, "/.-+[]:");
  // herd7 drops this from a test's own name. Where the file stands in for that, it keeps the two apart.
  if (name.ends_with(".litmus") && result.test != result.file) name.erase(name.rfind('.'));

  bool undefined = false;
  std::string flags;
  for (const auto& [flag, verdict] : result.flags) {
    if (verdict != Verdict::Yes) continue;
    if (!undefines(result, flag)) {
      flags += fmt::format("Flag {}\n", kind_of(flag) == QuestionKind::Race ? result.name_of_race : flag);
    } else if (!std::exchange(undefined, true)) {
      flags += "Flag *undef*\n";
    }
  }
  // herd7 has only flags, so the other violations are written as flags too.
  for (const report::Answer& answer : report::answers(result)) {
    const bool is_violation =
        answer.verdict == Verdict::Yes && info_of(answer.kind).yes == QuestionInfo::Yes::IsAViolation;
    if (is_violation && !is_flag(answer.kind)) flags += fmt::format("Flag {}\n", answer.question);
  }

  // "Loop" is how herd7 marks a list of states that may not be whole.
  const bool cut_short = !result.states_complete;
  const std::string_view verdict = undefined ? "Undef" : result.holds == Verdict::Yes ? "Ok" : "No";
  const auto [positive, negative] = witnesses(result);
  const bool negated = result.quantifier == Quantifier::NotExists;
  const std::string_view observation = positive == 0 ? "Never" : negative == 0 ? "Always" : "Sometimes";

  std::string text =
      fmt::format("Test {} {}\nStates {}\n{}", name, kinds[static_cast<std::size_t>(result.quantifier)],
                  result.states.size(), state_lines(result));
  text += fmt::format("{}{}\nWitnesses\nPositive: {} Negative: {}\n{}", cut_short ? "Loop " : "", verdict,
                      negated ? negative : positive, negated ? positive : negative, flags);
  text +=
      fmt::format("Condition {}\n", result.condition.empty() ? "forall (true)" : printable(result.condition));
  text += fmt::format("Observation {0} {1} {2} {3}\nTime {0} {4:.2f}\n\n", name, observation, positive,
                      negative, time.count());
  return text + warning(result);
}

}  // namespace fenceline
