// A deadlock-prone reordering in words: which store of each thread is not ordered before which wait.

#include "questions/reordering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/findings/fence_after.hpp"
#include "check/findings/findings.hpp"
#include "check/findings/narrator.hpp"

namespace fenceline::checks {
namespace {

/// The first read with which a thread waits, if its loop reads at all.
std::optional<std::size_t> waiting_read(const Execution& execution, const Execution::Thread& thread) {
  if (thread.fate == Fate::Asleep) return thread.end_event - 1;
  for (std::size_t id = thread.first_repeated; id < thread.end_event; ++id) {
    if (execution.events[id].is_read()) return id;
  }
  return std::nullopt;
}

std::string denial_text(const Narrator& narrator, const questions::Denial& denial, const Origin& wait,
                        const std::string& awaited) {
  const Origin& store = narrator.origin(denial.write);
  const std::string unordered = fmt::format("{}, is not ordered before {}", narrator.statement(store, wait),
                                            narrator.statement(wait, store));
  const std::string_view thread = narrator.thread_of(denial.write);
  const std::string& written = narrator.object(denial.write);
  if (denial.releases_lock)
    return fmt::format("{} holds {} and waits for {}: {}", thread, written, awaited, unordered);
  return fmt::format("{} relies on its store to {} becoming visible while it waits for {}: {}", thread,
                     written, awaited, unordered);
}

}  // namespace

Finding reordering_finding(cat::Evaluator& witness) {
  const Narrator narrator(witness);
  const Execution& execution = witness.execution();
  const std::vector<questions::Denial> denials = questions::denials_in(witness);
  Finding finding{name_of(QuestionKind::DeadlockProne)};
  finding.is_handshake = std::ranges::none_of(denials, &questions::Denial::releases_lock);
  std::vector<std::string> comforts;
  std::vector<std::size_t> culprits;
  std::vector<Witness::Edge> edges;
  for (const questions::Denial& denial : denials) {
    if (std::ranges::count(culprits, denial.write) > 0) continue;
    const Execution::Thread& thread = execution.threads[execution.events[denial.write].thread.value()];
    const std::optional<std::size_t> read = waiting_read(execution, thread);
    finding.lines.push_back(
        read ? denial_text(narrator, denial, narrator.origin(*read), narrator.object(*read))
             : denial_text(narrator, denial, *thread.place, "ever"));
    culprits.insert(culprits.end(), {denial.write, denial.read});
    if (read) edges.push_back({"reordered", denial.write, *read, true});
    if (const Origin* const fence = fence_after(execution, denial.write)) {
      comforts.push_back(
          fmt::format("in {} it is safe in practice: no compiler moves the store past {}, and hardware "
                      "delays it only briefly",
                      narrator.thread_of(denial.write), narrator.statement(*fence)));
    }
  }
  std::ranges::move(comforts, std::back_inserter(finding.lines));
  finding.witness = narrator.witness(culprits, edges);
  return finding;
}

}  // namespace fenceline::checks
