#include "check/hardware/merge.hpp"

#include <algorithm>
#include <map>

#include "vocabulary/questions.hpp"

namespace fenceline::checks {
namespace {

void merge_verdict(std::optional<Verdict>& all, std::optional<Verdict> more) {
  if (more) all = on_either(all.value_or(Verdict::No), *more);
}

/// A claim must hold on all hardware, while one kind is enough for an outcome to exist.
void merge_condition(Result& all, const Result& more) {
  if (all.quantifier == Quantifier::Exists) return merge_verdict(all.holds, more.holds);
  if (all.holds != Verdict::No && more.holds != Verdict::Yes) all.holds = more.holds;
}

void merge_final_states(Result& all, Result& more, std::size_t max_states) {
  std::map<State, bool> states;
  for (Result* const result : {&all, &more}) {
    for (std::size_t i = 0; i < result->states.size(); ++i)
      states.emplace(std::move(result->states[i]), result->satisfies[i]);
  }
  if (states.size() > max_states && !all.states_capped && !more.states_capped)
    all.notes.push_back("the listing of states stopped at " + std::to_string(max_states) +
                        " (see --max-states)");
  all.states_capped = all.states_capped || more.states_capped || states.size() > max_states;
  all.states_complete = all.states_complete && more.states_complete && !all.states_capped;
  all.states.clear();
  all.satisfies.clear();
  for (const auto& [state, satisfied] : states) {
    if (all.states.size() == max_states) break;
    all.states.push_back(state);
    all.satisfies.push_back(satisfied);
  }
  all.addresses.merge(more.addresses);
}

void merge_count(std::optional<std::uint64_t>& all, std::optional<std::uint64_t> more) {
  all = all && more ? std::optional(*all + *more) : std::nullopt;
}

/// A survey is missing where the test hangs even under the fair scheduler, or where that is unknown.
void merge_needs(ProgressNeeds& all, const ProgressNeeds& more, std::optional<Verdict> all_hang,
                 std::optional<Verdict> more_hang) {
  if (all.schedulers.empty()) {
    if (all_hang == Verdict::No) all.schedulers = more.schedulers;
  } else if (more.schedulers.size() == all.schedulers.size()) {
    for (std::size_t i = 0; i < all.schedulers.size(); ++i)
      all.schedulers[i].second = on_either(all.schedulers[i].second, more.schedulers[i].second);
  } else if (more_hang != Verdict::No) {
    all.schedulers.clear();
  }
  merge_verdict(all.lockstep, more.lockstep);
  merge_verdict(all.unfair_subgroups, more.unfair_subgroups);
}

void merge_details(Result& all, Result& more) {
  for (Finding& finding : more.findings) {
    if (std::ranges::count(all.findings, finding.question, &Finding::question) == 0) {
      all.findings.insert(
          kind_of(finding.question) == QuestionKind::Holds ? all.findings.begin() : all.findings.end(),
          std::move(finding));
    } else if (Finding& kept = *std::ranges::find(all.findings, finding.question, &Finding::question);
               kept.is_handshake && !finding.is_handshake) {
      kept = std::move(finding);
    }
  }
  for (std::string& note : more.notes) {
    if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(std::move(note));
  }
}

}  // namespace

Verdict on_either(Verdict first, Verdict second) {
  if (first == Verdict::Yes || second == Verdict::Yes) return Verdict::Yes;
  return first == Verdict::No ? second : first;
}

void merge_results(Result& all, Result more, std::size_t max_states) {
  merge_needs(all.needs, more.needs, all.hang, more.hang);
  merge_condition(all, more);
  for (auto& [flag, verdict] : all.flags) verdict = on_either(verdict, more.flags.at(flag));
  merge_verdict(all.memory_error, more.memory_error);
  merge_verdict(all.assert_fails, more.assert_fails);
  merge_verdict(all.hang, more.hang);
  merge_verdict(all.deadlock_prone, more.deadlock_prone);
  merge_final_states(all, more, max_states);
  merge_count(all.executions, more.executions);
  merge_count(all.satisfying_executions, more.satisfying_executions);
  merge_details(all, more);
}

void merge_hang(Result& all, Result more) {
  merge_verdict(all.hang, more.hang);
  // Its notes tell why `hang` is unknown, or else they repeat those of the whole check.
  if (more.hang != Verdict::Unknown) more.notes.clear();
  merge_details(all, more);
}

}  // namespace fenceline::checks
