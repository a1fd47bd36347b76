#include "questions/second_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/defects.hpp"

namespace fenceline::questions {
namespace {

bool starts_with(const Execution& execution, const Prefix& prefix) {
  const ValuesRead reads = values_read(execution);
  for (std::size_t thread = 0; thread < prefix.reads.size(); ++thread) {
    const auto [read, given] = std::ranges::mismatch(reads[thread], prefix.reads[thread]);
    if (read != reads[thread].end() && given != prefix.reads[thread].end()) return false;
  }
  return true;
}

}  // namespace

SecondCheck::SecondCheck(const Task& task, const cat::Model& model)
    : task_(task), evaluator_(model, task.deadline) {}

cat::Evaluator& SecondCheck::confirm(const Question& question, const Execution& execution) {
  const auto failure = [](std::string_view what) {
    return InternalError(fmt::format("an execution fails its second check: {}", what));
  };
  if (const auto defect = defect_of(execution, evaluator_.model().properties.total_coherence))
    throw failure(*defect);
  if (task_.prefix && !starts_with(execution, *task_.prefix))
    throw failure("it reads other values than it was given");
  evaluator_.load(execution);
  if (!evaluator_.is_consistent()) throw failure("the model does not allow it");
  if (!is_witness(question, task_.lowered.program().condition, evaluator_))
    throw failure(fmt::format("it is no answer to '{}'", name_of(question)));
  return evaluator_;
}

}  // namespace fenceline::questions
