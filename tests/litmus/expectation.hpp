#pragma once

#include <fenceline/check.hpp>

#include <map>
#include <string>

namespace fenceline {

/// One line `// expect MODEL [options]: QUESTION=ANSWER ...` of a test file.
struct ExpectedAnswers {
  std::string model;
  ModelOptions model_options;
  ParseOptions parse_options;
  /// It asks the questions of `answers`.
  Options options;
  std::map<std::string, std::string> answers;
};

/// Reads what follows "// expect ". Throws `std::invalid_argument` if that is malformed or expects nothing.
ExpectedAnswers read_expectation(const std::string& line);

/// The result's answer to a question, spelled as an expectation spells it.
std::string answer(const Result& result, const std::string& question);

}  // namespace fenceline
