// What a program with one thread computes, against the C++ compiler.

#include "parse/native.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "parse/helpers.hpp"

namespace fenceline {
namespace {

/// The test keeps the program's line numbers, but for the one line before it.
std::string as_litmus_test(const std::string& name) {
  constexpr std::string_view marker = "SHOW(";
  std::ifstream file(FENCELINE_ROOT "/tests/parse/native/" + name + ".inc");
  std::string code;
  std::vector<std::string> variables;
  int number = 0;
  for (std::string line; std::getline(file, line); code += line + '\n') {
    ++number;
    const std::size_t at = line.find(marker);
    if (at == std::string::npos) continue;
    variables.push_back(fmt::format("line{}", number));
    line.replace(at, marker.size(), variables.back() + " = (long)(");
  }
  return fmt::format("C++ {}\n{}long {};\nP0 {{ run(); }}\nlocations [{}]", name, code,
                     fmt::join(variables, ", "), fmt::join(variables, "; "));
}

TEST(Native, ProgramsComputeWhatTheCompilerMakesThemCompute) {
  const std::map<std::string, Shown> programs = run_native_programs();
  EXPECT_FALSE(programs.empty());
  for (const auto& [name, expected] : programs) {
    SCOPED_TRACE(name);
    const Result result = check(fenceline::Test::parse(as_litmus_test(name)), Model::builtin("cpp20"),
                                {.ask = {"states", "assert_fails"}});
    EXPECT_EQ(result.assert_fails, Verdict::No);
    EXPECT_TRUE(result.states_complete);
    ASSERT_EQ(result.states.size(), 1U);
    Shown computed;
    for (std::size_t i = 0; i < result.variables.size(); ++i)
      computed[std::stoi(result.variables[i].name.substr(4))] =
          std::stol(result.value_text(result.states[0], i));
    EXPECT_EQ(computed, expected);
  }
}

}  // namespace
}  // namespace fenceline
