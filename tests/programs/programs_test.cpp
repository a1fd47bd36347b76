// Compiles and checks every program in the folders here, against its lines `// expect MODEL [options]:
// QUESTION=ANSWER ...`. A line `// refuse MODEL [options]: WORDS` must get an error that has those words.

#include <gmock/gmock.h>
#include <fenceline/check.hpp>
#include <fenceline/error.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "litmus/expectation.hpp"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

const fs::path folder = fs::path(FENCELINE_ROOT) / "tests/programs";

std::vector<std::string> files() {
  const std::set<fs::path> extensions = {".c", ".cpp", ".rs"};
  std::vector<std::string> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().parent_path() != folder && extensions.contains(entry.path().extension()))
      found.push_back(entry.path().lexically_relative(folder).string());
  }
  std::ranges::sort(found);
  return found;
}

Result run(const fs::path& path, const ExpectedAnswers& expectation) {
  return check(Test::load(path, expectation.parse_options),
               Model::builtin(expectation.model, expectation.model_options), expectation.options);
}

void expect_answers(const fs::path& path, const std::string& line) {
  const ExpectedAnswers expectation = read_expectation(line);
  const Result result = run(path, expectation);
  for (const auto& [question, expected] : expectation.answers)
    EXPECT_EQ(answer(result, question), expected) << question;
}

void expect_refusal(const fs::path& path, const std::string& line) {
  const std::size_t colon = line.find(": ");
  try {
    run(path, read_expectation(line.substr(0, colon) + ": assert_fails=no"));
    ADD_FAILURE() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_THAT(error.message(), testing::HasSubstr(line.substr(colon + 2)));
  }
}

class Programs : public testing::TestWithParam<std::string> {};

TEST_P(Programs, GiveTheirExpectedAnswers) {
  constexpr std::string_view expect = "// expect ";
  constexpr std::string_view refuse = "// refuse ";
  const fs::path path = folder / GetParam();
  std::ifstream file(path);
  int checks = 0;
  for (std::string line; std::getline(file, line);) {
    SCOPED_TRACE(line);
    if (line.starts_with(expect)) {
      expect_answers(path, line.substr(expect.size()));
      ++checks;
    } else if (line.starts_with(refuse)) {
      expect_refusal(path, line.substr(refuse.size()));
      ++checks;
    }
  }
  EXPECT_GT(checks, 0) << "the file has no expect line";
}

INSTANTIATE_TEST_SUITE_P(, Programs, testing::ValuesIn(files()), [](const auto& file) {
  std::string name = file.param;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace fenceline
