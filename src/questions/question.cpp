#include "questions/question.hpp"

#include <algorithm>

#include "questions/failures.hpp"
#include "questions/hangs.hpp"
#include "questions/reordering.hpp"

namespace fenceline::questions {
namespace {

/// Whatever the filter says.
bool is_raised(const RaisesFlag& question, cat::Evaluator& evaluator) {
  return std::ranges::any_of(evaluator.model().flags, [&](const cat::Check& flag) {
    const Execution& execution = evaluator.execution();
    const bool can_be_judged = needs_an_end(question, evaluator.model())
                                   ? execution.all_end()
                                   : flag.stays_raised() || !execution.has_fate(Fate::Bound);
    return flag.name == question.name && can_be_judged && evaluator.holds(flag) &&
           (!question.counts || !raising_pairs(question, evaluator, 1).empty());
  });
}

/// A fault counts also where threads have not ended. The filter speaks of final values, so the threads that
/// it names must have got as far as they can. An execution that hangs has no final state for it to reject.
bool passes_filter_so_far(const Condition& condition, cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  bool passes = condition.filter.evaluate(execution.observed) != 0;
  condition.filter.for_each_register([&](RegisterId id) {
    // Any thread may still change a cell.
    const std::optional<ThreadId> named = condition.observed[id].thread;
    for (const Fate cut_short : {Fate::Idle, Fate::Bound})
      passes =
          passes && !(named ? execution.threads[*named].fate == cut_short : execution.has_fate(cut_short));
  });
  return passes || hangs({}, evaluator);
}

bool ends(const Ends& question, const Condition& condition, cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  const auto is_true = [&](const Expr& expression) { return expression.evaluate(execution.observed) != 0; };
  return execution.all_end() && (!question.is_filtered || is_true(condition.filter)) &&
         (!question.proposition || is_true(condition.proposition) == *question.proposition) &&
         (!question.races ||
          is_raised({fenceline::name_of(QuestionKind::Race)}, evaluator) == *question.races);
}

}  // namespace

bool needs_an_end(const RaisesFlag& question, const cat::Model& model) {
  return model.vocabulary == Vocabulary::Linux && kind_of(question.name) != QuestionKind::Race;
}

std::string name_of(const Question& question) {
  using fenceline::name_of;
  return std::visit(
      Overloaded{
          [](const Ends&) { return name_of(QuestionKind::Holds); },
          [](const RaisesFlag& flag) { return flag.name; },
          [](const FailsAssertion& fails) {
            return name_of(fails.is_memory_error ? QuestionKind::MemoryError : QuestionKind::AssertFails);
          },
          [](const Hangs&) { return name_of(QuestionKind::Hang); },
          [](const Reorders&) { return name_of(QuestionKind::DeadlockProne); },
          [](const Blocks&) { return name_of(QuestionKind::Hang); },
      },
      question);
}

bool is_witness(const Question& question, const Condition& condition, cat::Evaluator& evaluator) {
  return std::visit(Overloaded{
                        [&](const Ends& ending) { return ends(ending, condition, evaluator); },
                        [&](const RaisesFlag& flag) {
                          return is_raised(flag, evaluator) && passes_filter_so_far(condition, evaluator);
                        },
                        [&](const FailsAssertion& assertion) {
                          return first_failure(assertion, evaluator) &&
                                 passes_filter_so_far(condition, evaluator);
                        },
                        [&](const Hangs& hang) { return hangs(hang.promises, evaluator); },
                        [&](const Reorders& reordering) {
                          return std::ranges::any_of(denials_in(evaluator), [&](const Denial& denial) {
                            return denial.releases_lock || !reordering.needs_lock;
                          });
                        },
                        [&](const Blocks&) { return evaluator.execution().has_fate(Fate::Blocked); },
                    },
                    question);
}

std::vector<FaultSite> sites_of(const Execution& execution, const cat::Fact& pair) {
  std::vector<FaultSite> sites;
  for (const std::size_t id : {pair.from, pair.to}) {
    const Execution::Event& event = execution.events[id];
    if (event.thread) sites.push_back({*event.thread, event.origin, event.is_write()});
  }
  return sites;
}

std::vector<cat::Fact> raising_pairs(const RaisesFlag& question, cat::Evaluator& evaluator,
                                     std::size_t most) {
  std::vector<cat::Fact> pairs;
  for (const cat::Check& flag : evaluator.model().flags) {
    if (flag.name != question.name || flag.when_empty) continue;
    evaluator.value(flag.node).for_each([&](std::size_t from, std::size_t to) {
      const cat::Fact pair{flag.node, from, to};
      if (pairs.size() < most && (!question.counts || question.counts(sites_of(evaluator.execution(), pair))))
        pairs.push_back(pair);
    });
  }
  return pairs;
}

}  // namespace fenceline::questions
