#include "check/story/findings.hpp"

#include <fmt/format.h>

#include "questions/failures.hpp"
#include "questions/reordering.hpp"

namespace fenceline::checks::story {
namespace {

std::string place_of(const Origin* origin) {
  if (origin == nullptr || origin->frames.empty()) return "an unknown place";
  const auto own = std::ranges::find_if(
      origin->frames, [](const Frame& frame) { return frame.owner < Frame::Owner::Standard; });
  const Frame& frame = own == origin->frames.end() ? origin->frames.front() : *own;
  return fmt::format("{}:{}", frame.file, frame.line);
}

std::string event_text(const Execution& execution, std::size_t id) {
  const Execution::Event& event = execution.events[id];
  if (!event.thread) return "an initial value";
  return fmt::format("{} {} {} at {}", execution.layout->threads[*event.thread].name,
                     event.is_write()  ? "writes"
                     : event.is_read() ? "reads"
                                       : "has a fence",
                     event.is_access() ? execution.layout->cell_at(event.address)->name : "",
                     place_of(event.origin));
}

}  // namespace

Finding failure_finding(const questions::FailsAssertion& assertion, cat::Evaluator& witness) {
  const Execution::Failure failure = first_failure(assertion, witness).value();
  return {questions::name_of(assertion),
          {fmt::format("{} {} at {}", witness.execution().layout->threads[failure.thread].name,
                       failure.reason, place_of(failure.origin))}};
}

Finding flag_finding(const questions::RaisesFlag& flag, cat::Evaluator& witness) {
  Finding finding{flag.name};
  for (const cat::Fact& pair : raising_pairs(flag, witness, 1))
    finding.lines = {event_text(witness.execution(), pair.from), event_text(witness.execution(), pair.to)};
  return finding;
}

Finding hang_finding(cat::Evaluator& witness) {
  const Execution& execution = witness.execution();
  Finding finding{name_of(QuestionKind::Hang)};
  for (std::size_t id = 0; id < execution.threads.size(); ++id) {
    if (is_stuck(execution.threads[id].fate))
      finding.lines.push_back(fmt::format("{} waits at {}", execution.layout->threads[id].name,
                                          place_of(execution.threads[id].place)));
  }
  return finding;
}

Finding reordering_finding(cat::Evaluator& witness) {
  const std::vector<questions::Denial> denials = questions::denials_in(witness);
  Finding finding{name_of(QuestionKind::DeadlockProne)};
  finding.is_handshake = std::ranges::none_of(denials, &questions::Denial::releases_lock);
  for (const questions::Denial& denial : denials)
    finding.lines.push_back(event_text(witness.execution(), denial.write) +
                            ", which is not ordered before its wait");
  return finding;
}

}  // namespace fenceline::checks::story
