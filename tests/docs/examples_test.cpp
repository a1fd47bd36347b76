// Runs every example of the manual. The word after a block's opening fence says how:
//
// - console: a line that starts with "$ " is a command, and the lines after it are its output, in which "..."
//   stands for any lines. The commands of one page share a copy of the checkout's files.
// - litmus: the block is a test, which must get definite answers.
// - cpp, cmake: tests/package builds the block against an installation.

#include <gmock/gmock.h>

#include <regex>
#include <set>
#include <span>

#include "docs/manual.hpp"

namespace fenceline::manual {
namespace {

bool matches(std::span<const std::string> pattern, std::span<const std::string> lines) {
  if (pattern.empty()) return std::ranges::all_of(lines, &std::string::empty);
  if (pattern.front() == "...")
    return matches(pattern.subspan(1), lines) || (!lines.empty() && matches(pattern, lines.subspan(1)));
  return !lines.empty() && pattern.front() == lines.front() && matches(pattern.subspan(1), lines.subspan(1));
}

struct Command {
  std::string text;
  Lines output;
};

std::vector<Command> commands_in(const Block& block) {
  std::vector<Command> commands;
  for (const std::string& line : block.lines) {
    if (line.starts_with("$ ")) {
      commands.push_back({line.substr(2)});
    } else {
      commands.at(commands.size() - 1).output.push_back(line);
    }
  }
  return commands;
}

class Examples : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell_
                  .run(R"(mkdir tests tools && ln -s "$BUILD/bin/fenceline" tools/run &&
                          cp -r "$ROOT"/{litmus,models,docs} . && cp -r "$ROOT/tests/shaders" tests)")
                  .status,
              0);
  }

  void run(const Command& command) {
    static const std::regex needs_nvcc(R"([.](cu|ptx)\b)");
    if (command.text.starts_with("cd ")) {
      moves_ += command.text + " || exit 2\n";
      return;
    }
    if (std::regex_search(command.text, needs_nvcc) && shell_.run("command -v nvcc").status != 0) {
      has_skipped = true;
      return;
    }
    const auto [status, output, errors] = shell_.run("exec 2>&1\n" + moves_ + command.text);
    // The manual shows no statuses, and its "..." would match an error message or the silence of a crash.
    EXPECT_THAT(status, testing::AnyOf(0, 1, 3)) << command.text << '\n' << output;
    EXPECT_TRUE(matches(command.output, lines_of(output))) << "The output is now\n$ " << command.text << '\n'
                                                           << output;
  }

  void check_litmus_test(const Block& block) const {
    shell_.write("example.litmus", block.text());
    const auto [status, output, errors] = shell_.run("fenceline check example.litmus");
    EXPECT_EQ(status, 0) << block.text() << output << errors;
  }

  bool has_skipped = false;

 private:
  Shell shell_;
  /// The page's `cd` commands so far.
  std::string moves_;
};

TEST_P(Examples, AreAllRunAndShowRealOutput) {
  // The README's `sh` block has the commands that build these tests and run them. `text` is a diagram.
  const std::set<std::pair<std::string, std::string>> not_run_here = {{"README.md", "sh"},
                                                                      {"docs/architecture.md", "text"},
                                                                      {"docs/ci.md", "cmake"},
                                                                      {"docs/library.md", "cmake"},
                                                                      {"docs/library.md", "cpp"}};
  for (const Block& block : read_page(GetParam()).blocks) {
    if (block.kind == "console") {
      for (const Command& command : commands_in(block)) run(command);
    } else if (block.kind == "litmus") {
      check_litmus_test(block);
    } else {
      EXPECT_TRUE(not_run_here.contains({GetParam(), block.kind})) << "No test runs\n" << block.text();
    }
  }
  if (has_skipped) GTEST_SKIP() << "The examples with CUDA need nvcc.";
}

INSTANTIATE_TEST_SUITE_P(Manual, Examples, testing::ValuesIn(pages()), [](const auto& page) {
  return std::regex_replace(fs::path(page.param).stem().string(), std::regex("-"), "_");
});

}  // namespace
}  // namespace fenceline::manual
