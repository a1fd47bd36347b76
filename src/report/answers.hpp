#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "report/table.hpp"

/// The words in which every format gives a result's answers.
namespace fenceline::report {

struct Answer {
  /// As `--ask` spells it.
  std::string question;
  Verdict verdict = Verdict::Unknown;
  /// "data race", or the test's condition.
  std::string label;
  /// "none", "RACE".
  Cell word;
  bool is_flag = false;
  bool is_supported = true;
};

/// The verdicts that `result` has, in the order in which reports give them.
std::vector<Answer> answers(const Result& result);

/// The word for a verdict on any question but `holds`.
Cell verdict_word(const std::string& question, Verdict verdict);

/// `deadlock_prone` is "yes", but only for a handshake.
bool is_only_handshake(const Result& result);

/// The answer to each expectation line of a Khronos test.
std::vector<Answer> query_answers(const Result& result);

/// The number of executions, which must have been asked for.
Cell executions_word(const Result& result);
/// The number of final states.
Cell states_word(const Result& result);

/// "yes", "no" or "unknown".
std::string_view name(Verdict verdict);
std::string_view name(Scheduler scheduler);

/// "data race" for "race", and so on. A flag of a user's model keeps its name.
std::string question_label(const std::string& question);

/// "1:r0=1 1:r1=0".
std::string state_text(const Result& result, const State& state);

}  // namespace fenceline::report
