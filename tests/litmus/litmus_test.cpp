// Runs every file under litmus/ and tests/cases/ against its lines `// expect MODEL [options]:
// QUESTION=ANSWER ...`. A line that ends in `// refused: WORDS` must get an error that has those words.
//
// Each engine must give the expected answers. The engines must also list the same final states, whether or
// not the file expects anything of those.

#include <gtest/gtest.h>
#include <fenceline/check.hpp>
#include <fenceline/error.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <tuple>

#include "litmus/expectation.hpp"
#include "litmus/hard_tests.hpp"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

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

/// The verdict on the condition that follows from a complete list of states.
std::string verdict_from_states(const Result& result) {
  const bool wanted = result.quantifier != Quantifier::Forall;
  const bool is_found = std::ranges::find(result.satisfies, wanted) != result.satisfies.end();
  return is_found == (result.quantifier == Quantifier::Exists) ? "yes" : "no";
}

void expect_same_states(const Result& first, const Result& second) {
  ASSERT_TRUE(first.states_asked && second.states_asked);
  EXPECT_EQ(first.states_complete, second.states_complete);
  EXPECT_EQ(first.states_capped, second.states_capped);
  // The engines find states in different orders, so they may have different ones when they reach the cap.
  if (!first.states_capped) {
    EXPECT_EQ(first.states, second.states);
  }
}

class Litmus : public testing::TestWithParam<std::string> {
 protected:
  void check_expectation(const ExpectedAnswers& expectation) {
    const auto test = fenceline::Test::load(path, expectation.parse_options);
    const Model model = Model::builtin(expectation.model, expectation.model_options);
    expect_answers(test, model, expectation);
    // Many expectations of a file differ only in the scheduler, which has no effect on the final states.
    const bool is_new =
        listed_
            .emplace(expectation.model, expectation.model_options.variants, expectation.parse_options.defines,
                     expectation.options.subgroup_size, expectation.options.bound)
            .second;
    if (is_new && !is_slow_ && !expectation.answers.contains("states"))
      compare_listings(test, model, expectation);
  }

  const fs::path path = fs::path(FENCELINE_ROOT) / GetParam();

 private:
  static bool is_for_the_explorer(const fenceline::Test& test, const ExpectedAnswers& expectation) {
    const std::set<Language> without_explorer = {Language::X86, Language::AArch64, Language::Riscv,
                                                 Language::Power, Language::Linux};
    return expectation.model != "ptx" && expectation.model != "vulkan" && expectation.model != "linux" &&
           !without_explorer.contains(test.language()) &&
           !hard_tests::beyond_the_explorer.contains(GetParam());
  }

  /// Nothing, if the direct engine refuses a file that it is allowed to refuse.
  std::optional<Result> run(const fenceline::Test& test, const Model& model, Options options, Engine engine) {
    options.engine = engine;
    try {
      return check(test, model, options);
    } catch (const Error& error) {
      const bool is_refusal =
          engine == Engine::Direct && error.message().starts_with("the direct engine cannot");
      if (!is_refusal || !hard_tests::need_z3.contains(GetParam())) throw;
      return std::nullopt;
    }
  }

  void expect_answers(const fenceline::Test& test, const Model& model, const ExpectedAnswers& expectation) {
    std::optional<Result> first;
    for (const Engine engine : {Engine::Auto, Engine::Z3, Engine::Direct, Engine::Explore}) {
      if (engine == Engine::Direct && is_slow_) continue;
      if (engine == Engine::Explore && !is_for_the_explorer(test, expectation)) continue;
      SCOPED_TRACE(engine_names.at(static_cast<std::size_t>(engine)));
      const std::optional<Result> result = run(test, model, expectation.options, engine);
      if (!result) continue;
      for (const auto& [question, expected] : expectation.answers)
        EXPECT_EQ(answer(*result, question), expected) << question;
      if (!first) {
        first = result;
      } else if (expectation.answers.contains("states")) {
        expect_same_states(*first, *result);
      }
    }
  }

  /// These are checks of their own, because a check that lists states takes `holds` from the list, and the
  /// search for `holds` would then go untested.
  void compare_listings(const fenceline::Test& test, const Model& model, const ExpectedAnswers& expectation) {
    Options options = expectation.options;
    options.ask = {"states"};
    options.max_states = 64;
    const Result by_z3 = run(test, model, options, Engine::Z3).value();
    std::optional<Result> other = run(test, model, options, Engine::Direct);
    if (!other) other = run(test, model, options, Engine::Auto);
    expect_same_states(by_z3, other.value());
    if (is_for_the_explorer(test, expectation))
      expect_same_states(by_z3, run(test, model, options, Engine::Explore).value());
    if (by_z3.states_complete && expectation.answers.contains("holds")) {
      EXPECT_EQ(verdict_from_states(by_z3), expectation.answers.at("holds")) << "by the list of states";
    }
  }

  /// The parts of an expectation that the final states depend on.
  using Setup = std::tuple<std::string, std::vector<std::string>, decltype(ParseOptions::defines),
                           std::optional<int>, std::optional<int>>;

  const bool is_slow_ = hard_tests::slow.contains(GetParam());
  std::set<Setup> listed_;
};

TEST_P(Litmus, GivesItsExpectedAnswersUnderEachEngine) {
  constexpr std::string_view marker = "// expect ";
  constexpr std::string_view refusal = "// refused: ";
  std::ifstream file(path);
  bool expects_something = false;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    SCOPED_TRACE(line);
    if (const std::size_t at = line.find(refusal); at != std::string::npos) {
      expect_refusal(path, number, line.substr(at + refusal.size()));
      expects_something = true;
    } else if (line.starts_with(marker)) {
      check_expectation(read_expectation(line.substr(marker.size())));
      expects_something = true;
    }
  }
  EXPECT_TRUE(expects_something) << "the file has no expect line";
}

INSTANTIATE_TEST_SUITE_P(, Litmus, testing::ValuesIn(files()), [](const auto& file) {
  std::string name = file.param;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

TEST(HardTests, AllExist) {
  for (const std::set<std::string>& names :
       {hard_tests::slow, hard_tests::need_z3, hard_tests::beyond_the_explorer}) {
    for (const std::string& name : names) EXPECT_TRUE(fs::exists(fs::path(FENCELINE_ROOT) / name)) << name;
  }
}

}  // namespace
}  // namespace fenceline
