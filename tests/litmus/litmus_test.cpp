// Runs every file under litmus/ and tests/cases/ against its lines `// expect MODEL [options]:
// QUESTION=ANSWER ...`. A line that ends in `// refused: WORDS` must get an error that has those words.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <fenceline/check.hpp>
#include <fenceline/error.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace fenceline {
namespace {

namespace fs = std::filesystem;

struct Expectation {
  std::string model;
  ModelOptions model_options;
  ParseOptions parse_options;
  Options options;
  std::map<std::string, std::string> answers;
};

std::vector<std::string> files() {
  std::vector<std::string> found;
  const fs::path root = FENCELINE_ROOT;
  for (const char* const folder : {"litmus", "tests/cases"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
      if (entry.path().extension() == ".litmus" || entry.path().extension() == ".test")
        found.push_back(entry.path().lexically_relative(root).string());
    }
  }
  std::ranges::sort(found);
  return found;
}

std::pair<std::string, std::string> split(const std::string& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) throw std::invalid_argument(fmt::format("no '{}' in '{}'", separator, text));
  return {text.substr(0, at), text.substr(at + 1)};
}

Scheduler scheduler_named(const std::string& name) {
  const auto* const found = std::ranges::find(scheduler_names, name);
  if (found == scheduler_names.end()) throw std::invalid_argument("unknown scheduler " + name);
  return static_cast<Scheduler>(found - scheduler_names.begin());
}

void read_option(const std::string& option, std::istream& words, Expectation& expectation) {
  std::string value;
  if (!option.ends_with("lockstep")) words >> value;
  if (option == "--lockstep" || option == "--no-lockstep") {
    expectation.options.lockstep = option == "--lockstep";
  } else if (option == "--scheduler") {
    expectation.options.scheduler = scheduler_named(value);
  } else if (option == "--subgroup-scheduler") {
    expectation.options.subgroup_scheduler = scheduler_named(value);
  } else if (option == "--subgroup-size") {
    expectation.options.subgroup_size = std::stoi(value);
  } else if (option == "--bound") {
    expectation.options.bound = std::stoi(value);
  } else if (option == "--variant") {
    expectation.model_options.variants.push_back(value);
  } else if (option == "-D") {
    expectation.parse_options.defines.insert(split(value, '='));
  } else {
    throw std::invalid_argument("unknown option " + option);
  }
}

Expectation read_expectation(const std::string& line) {
  const auto [setup, answers] = split(line, ':');
  Expectation expectation;
  expectation.options.survey_progress = false;
  std::istringstream words(setup);
  words >> expectation.model;
  for (std::string option; words >> option;) read_option(option, words, expectation);
  words = std::istringstream(answers);
  for (std::string answer; words >> answer;)
    expectation.options.ask.push_back(expectation.answers.insert(split(answer, '=')).first->first);
  return expectation;
}

std::string text_of(std::optional<Verdict> verdict) {
  return verdict ? std::array{"no", "yes", "unknown"}.at(static_cast<std::size_t>(*verdict)) : "unanswered";
}

std::string answer(const Result& result, const std::string& question) {
  if (question == "states")
    return result.states_complete ? std::to_string(result.states.size()) : "incomplete";
  if (question == "executions") return result.executions ? std::to_string(*result.executions) : "unknown";
  if (question == "queries") {
    std::vector<std::string> verdicts;
    verdicts.reserve(result.queries.size());
    for (const Query& query : result.queries) verdicts.push_back(text_of(query.satisfiable));
    return fmt::format("{}", fmt::join(verdicts, ","));
  }
  std::map<std::string, std::optional<Verdict>> verdicts = {{"holds", result.holds},
                                                            {"assert_fails", result.assert_fails},
                                                            {"hang", result.hang},
                                                            {"deadlock_prone", result.deadlock_prone}};
  verdicts.insert(result.flags.begin(), result.flags.end());
  return text_of(verdicts[question]);
}

void expect_refusal(const fs::path& path, int line, const std::string& words) {
  try {
    const auto test = Test::load(path);
    check(test, Model::builtin(test.default_model()));
    ADD_FAILURE() << "line " << line << " was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.position().line, line) << error.what();
    EXPECT_NE(error.message().find(words), std::string::npos) << error.what();
  }
}

class Litmus : public testing::TestWithParam<std::string> {};

TEST_P(Litmus, GivesItsExpectedAnswersUnderBothEngines) {
  constexpr std::string_view marker = "// expect ";
  constexpr std::string_view refusal = "// refused: ";
  const fs::path path = fs::path(FENCELINE_ROOT) / GetParam();
  std::ifstream file(path);
  Checker checker;
  std::size_t answers = 0;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (const std::size_t at = line.find(refusal); at != std::string::npos) {
      expect_refusal(path, number, line.substr(at + refusal.size()));
      ++answers;
    }
    if (!line.starts_with(marker)) continue;
    SCOPED_TRACE(line);
    Expectation expectation = read_expectation(line.substr(marker.size()));
    const auto test = fenceline::Test::load(path, expectation.parse_options);
    const Model model = Model::builtin(expectation.model, expectation.model_options);
    std::vector<std::vector<State>> states;
    for (const Engine engine : {Engine::Auto, Engine::Z3}) {
      SCOPED_TRACE(engine == Engine::Auto ? "engine auto" : "engine z3");
      expectation.options.engine = engine;
      const Result result = checker.check(test, model, expectation.options);
      for (const auto& [question, expected] : expectation.answers)
        EXPECT_EQ(answer(result, question), expected) << question;
      states.push_back(result.states);
    }
    EXPECT_EQ(states.front(), states.back());
    answers += expectation.answers.size();
  }
  EXPECT_GT(answers, 0U) << "the file has no expect line";
}

INSTANTIATE_TEST_SUITE_P(, Litmus, testing::ValuesIn(files()), [](const auto& file) {
  std::string name = file.param;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace fenceline
