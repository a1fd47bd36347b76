// Checks the kernels in this folder against their comments `expect MODEL [options]: QUESTION=ANSWER ...` and
// `refuse MODEL [options]: WORDS`. A `.cu` file is read as the PTX that nvcc makes of it, in several ways.
// `unless sm_75,-G` before a comment leaves it out for those flags.

#include <fstream>

#include "compile/helpers.hpp"
#include "litmus/expectation.hpp"

namespace fenceline::compile {
namespace {

const fs::path kernel_folder = fs::path(FENCELINE_ROOT) / "tests/ptx";

std::vector<std::string> stems_of(const std::string& extension) {
  std::vector<std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(kernel_folder)) {
    if (entry.path().extension() == extension) found.push_back(entry.path().stem().string());
  }
  std::ranges::sort(found);
  return found;
}

Result run_kernel(const fs::path& ptx, const ExpectedAnswers& expectation) {
  return check(Test::load(ptx, expectation.parse_options), Model::builtin(expectation.model),
               expectation.options);
}

void expect_answers(const fs::path& ptx, const std::string& line) {
  const ExpectedAnswers expectation = read_expectation(line);
  const Result result = run_kernel(ptx, expectation);
  for (const auto& [question, expected] : expectation.answers)
    EXPECT_EQ(answer(result, question), expected)
        << question << fmt::format(" {}", fmt::join(result.notes, "\n"));
}

void expect_refusal(const fs::path& ptx, const std::string& line) {
  const std::size_t colon = line.find(": ");
  EXPECT_THAT([&] { run_kernel(ptx, read_expectation(line.substr(0, colon) + ": assert_fails=no")); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(line.substr(colon + 2))));
}

void follow_comments(const fs::path& source, const fs::path& ptx, const Words& flags = {}) {
  std::ifstream file(source);
  int followed = 0;
  for (std::string text; std::getline(file, text);) {
    SCOPED_TRACE(text);
    std::istringstream words(text);
    std::string comment;
    std::string verb;
    std::string exceptions;
    std::string line;
    if (words >> comment >> verb && verb == "unless") words >> exceptions >> verb;
    const auto is_excepted = [&](const std::string& flag) {
      return exceptions.find(flag) != std::string::npos;
    };
    if (comment != "//" || !std::getline(words, line) || std::ranges::any_of(flags, is_excepted)) continue;
    if (verb == "refuse") expect_refusal(ptx, line);
    if (verb != "expect") continue;
    EXPECT_NO_THROW(expect_answers(ptx, line));
    ++followed;
  }
  EXPECT_GT(followed, 0);
}

using WrittenPtx = testing::TestWithParam<std::string>;

TEST_P(WrittenPtx, GivesItsExpectedAnswers) {
  const fs::path file = kernel_folder / (GetParam() + ".ptx");
  follow_comments(file, file);
}

using CompiledPtx = testing::TestWithParam<std::string>;

TEST_P(CompiledPtx, GivesItsExpectedAnswers) {
  fs::path nvcc;
  try {
    nvcc = find_tool("FENCELINE_NVCC", {"nvcc", "/usr/local/cuda/bin/nvcc"}, "cuda-toolkit");
  } catch (const Error& error) {
    GTEST_SKIP() << error.message();
  }
  Project project;
  const fs::path source = kernel_folder / (GetParam() + ".cu");
  for (const auto& [target, debug_flag] :
       {std::pair{"sm_75", "-lineinfo"}, {"sm_90", "-lineinfo"}, {"sm_90", "-G"}}) {
    SCOPED_TRACE(fmt::format("{} {}", target, debug_flag));
    const fs::path ptx = project.scratch.fresh(".ptx");
    project.run(nvcc, {"-ptx", "-std=c++17", "-allow-unsupported-compiler", "-DCCCL_DISABLE_NVTX", "-arch",
                       target, debug_flag, source.string(), "-o", ptx.string()});
    follow_comments(source, ptx, {target, debug_flag});
  }
}

const auto own_name = [](const auto& file) { return file.param; };
INSTANTIATE_TEST_SUITE_P(, WrittenPtx, testing::ValuesIn(stems_of(".ptx")), own_name);
INSTANTIATE_TEST_SUITE_P(, CompiledPtx, testing::ValuesIn(stems_of(".cu")), own_name);

}  // namespace
}  // namespace fenceline::compile
