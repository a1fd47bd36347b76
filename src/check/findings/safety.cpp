// Outcomes, failed assertions and raised flags, in words.

#include <fmt/format.h>

#include "check/findings/findings.hpp"
#include "check/findings/narrator.hpp"
#include "questions/failures.hpp"

namespace fenceline::checks {
namespace {

std::string failure_text(const Narrator& narrator, const Execution::Failure& failure) {
  // By `FailureKind`. A failure of a later kind has a reason of its own.
  constexpr auto verbs = std::to_array<std::string_view>({"fails", "divides by zero", "goes out of bounds",
                                                          "goes through a null pointer",
                                                          "has a mask that leaves out its caller"});
  const std::string_view verb =
      failure.reason.empty() ? verbs.at(static_cast<std::size_t>(failure.kind)) : failure.reason;
  return fmt::format("{}: {} {} on {}", narrator.thread(failure.thread), narrator.text(failure.origin->span),
                     verb, narrator.place(*failure.origin));
}

std::string access_text(const Narrator& narrator, std::size_t id) {
  const Execution::Event& event = narrator.execution.events[id];
  if (!event.thread || !event.is_access()) return narrator.event(id);
  return fmt::format("{} {} {} ({})", narrator.thread_of(id), event.is_write() ? "writes" : "reads",
                     narrator.cell(id).name, narrator.place(narrator.origin(id)));
}

std::string pair_text(const Narrator& narrator, const std::string& flag, const cat::Fact& pair) {
  if (pair.from == pair.to) return fmt::format("{} is raised by {}", flag, narrator.event(pair.from));
  if (kind_of(flag) != QuestionKind::Race)
    return fmt::format("{} is raised by {} and {}", flag, narrator.event(pair.from), narrator.event(pair.to));
  return fmt::format("{} and {}, and nothing orders them", access_text(narrator, pair.from),
                     access_text(narrator, pair.to));
}

}  // namespace

Finding outcome_finding(cat::Evaluator& witness) {
  Finding finding{name_of(QuestionKind::Holds), {}, Narrator(witness).witness()};
  std::string state;
  for (const auto& [name, value] : finding.witness.state) state += fmt::format(" {}={}", name, value);
  if (!state.empty()) finding.lines.push_back("an execution ends with" + state);
  return finding;
}

Finding assertion_finding(const questions::FailsAssertion& assertion, cat::Evaluator& witness) {
  const Narrator narrator(witness);
  const Execution::Failure failure = first_failure(assertion, witness).value();
  const Source& source = *narrator.layout.source;
  return {
      .question = name_of(QuestionKind::AssertFails),
      .lines = {failure_text(narrator, failure)},
      .witness = narrator.witness(failure.causes),
      .position = {source.name(), source.line(failure.origin->span), source.column(failure.origin->span)}};
}

Finding flag_finding(const questions::RaisesFlag& flag, cat::Evaluator& witness) {
  const Narrator narrator(witness);
  const std::vector<cat::Fact> pairs = raising_pairs(flag, witness, 1);
  if (pairs.empty())
    return {
        flag.name, {fmt::format("{} is raised by an execution as a whole", flag.name)}, narrator.witness()};
  const cat::Fact& pair = pairs.front();
  return {flag.name,
          {pair_text(narrator, flag.name, pair)},
          narrator.witness({pair.from, pair.to}, {{flag.name, pair.from, pair.to, true}})};
}

}  // namespace fenceline::checks
