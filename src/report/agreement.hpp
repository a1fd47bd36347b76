#pragma once

#include <fenceline/compare.hpp>

#include <optional>
#include <string>
#include <vector>

#include "report/answers.hpp"

/// Where models agree. An answer that is unknown or missing agrees with nothing.
namespace fenceline::report {

Agreement agreement_of(const std::vector<Verdict>& verdicts);

/// What some models answer to one question.
struct AnswerRow {
  std::string question;
  std::string label;
  /// For each model. Unset if it has no such question.
  std::vector<std::optional<Answer>> answers;

  [[nodiscard]] Agreement agreement() const;
};

/// A row for each question that some of `results` answers.
std::vector<AnswerRow> answer_rows(const std::vector<const Result*>& results);

/// On the number of executions. `Same` if that was not asked.
Agreement agreement_on_executions(const std::vector<const Result*>& results);

}  // namespace fenceline::report
