#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "report/table.hpp"
#include "vocabulary/questions.hpp"

/// The words in which every format gives a result's answers.
namespace fenceline::report {

struct Answer {
  /// As `--ask` spells it. For a query, or a hang on other hardware, it is the same as `label`.
  std::string question;
  QuestionKind kind = QuestionKind::Holds;
  Verdict verdict = Verdict::Unknown;
  /// "data race", or the test's condition.
  std::string label;
  /// "none", "RACE".
  Cell word;
};

/// The verdicts that `result` has, in the order in which reports give them.
std::vector<Answer> answers(const Result& result);

/// How the answer "yes" stands out, and the word for a verdict. Neither is for `holds`.
Tone tone_of_yes(QuestionKind kind);
Cell verdict_word(QuestionKind kind, Verdict verdict);

/// Whether `deadlock_prone` is "yes" for threads that hold no lock (see `Finding::is_handshake`).
bool is_only_handshake(const Result& result);
/// Whether it is "yes" for calls that no compiler reorders (see `Finding::is_in_library`).
bool is_only_in_library(const Result& result);

/// The answer to each expectation line of a Khronos test.
std::vector<Answer> query_answers(const Result& result);

/// The number of executions, which must have been asked for.
Cell executions_word(const Result& result);
/// The number of final states.
Cell states_word(const Result& result);

/// "yes", "no" or "unknown".
std::string_view name(Verdict verdict);
std::string_view name(Scheduler scheduler);

}  // namespace fenceline::report
