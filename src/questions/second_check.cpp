#include "questions/second_check.hpp"

#include <fmt/format.h>

#include "execution/defects.hpp"

namespace fenceline::questions {

SecondCheck::SecondCheck(const Task& task, const cat::Model& model)
    : condition_(task.lowered.program().condition), evaluator_(model, task.deadline) {}

cat::Evaluator& SecondCheck::confirm(const Question& question, const Execution& execution) {
  const auto failure = [](std::string_view what) {
    return InternalError(fmt::format("an execution fails its second check: {}", what));
  };
  if (const auto defect = defect_of(execution, evaluator_.model().properties.total_coherence))
    throw failure(*defect);
  evaluator_.load(execution);
  if (!evaluator_.is_consistent()) throw failure("the model does not allow it");
  if (!is_witness(question, condition_, evaluator_))
    throw failure(fmt::format("it is no answer to '{}'", name_of(question)));
  return evaluator_;
}

}  // namespace fenceline::questions
