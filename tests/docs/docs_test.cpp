// Runs each ```console block of the manual. A line that starts with "$ " is a command, and the lines after it
// are its output, in which "..." stands for any lines. The commands of one page share a copy of the
// checkout's files.

#include <gmock/gmock.h>

#include <algorithm>
#include <span>

#include "shell.hpp"

namespace fenceline {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  return lines;
}

Lines trimmed(Lines lines) {
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

bool matches(std::span<const std::string> pattern, std::span<const std::string> lines) {
  if (pattern.empty()) return lines.empty();
  if (pattern.front().ends_with("...") &&
      pattern.front().find_first_not_of(' ') + 3 == pattern.front().size()) {
    return matches(pattern.subspan(1), lines) || (!lines.empty() && matches(pattern, lines.subspan(1)));
  }
  return !lines.empty() && pattern.front() == lines.front() && matches(pattern.subspan(1), lines.subspan(1));
}

struct Example {
  std::string command;
  Lines output;
};

std::vector<Example> examples(const fs::path& page) {
  std::vector<Example> found;
  bool inside = false;
  for (const std::string& line : lines_of(file_text(page))) {
    if (line.starts_with("```")) {
      inside = line == "```console";
    } else if (inside && line.starts_with("$ ")) {
      found.push_back({line.substr(2)});
    } else if (inside && !found.empty()) {
      found.back().output.push_back(line);
    }
  }
  return found;
}

std::vector<fs::path> pages() {
  std::vector<fs::path> all = {FENCELINE_ROOT "/README.md"};
  for (const auto& entry : fs::directory_iterator(FENCELINE_ROOT "/docs")) {
    if (entry.path().extension() == ".md") all.push_back(entry.path());
  }
  return all;
}

TEST(Manual, ShowsRealOutput) {
  std::size_t count = 0;
  for (const fs::path& page : pages()) {
    const Shell shell;
    ASSERT_EQ(
        shell
            .run(
                R"(cp -r "$ROOT"/{litmus,models,docs} .; mkdir tools; ln -s "$BUILD/bin/fenceline" tools/run)")
            .status,
        0);
    for (const Example& example : examples(page)) {
      const auto [status, output, errors] = shell.run("exec 2>&1\n" + example.command);
      // The manual shows no statuses, and its "..." would match an error message or the silence of a crash.
      const bool shows_an_error = std::ranges::any_of(
          example.output, [](const std::string& line) { return line.find("error: ") != std::string::npos; });
      EXPECT_THAT(status, testing::AnyOfArray(shows_an_error ? std::vector{2} : std::vector{0, 1, 3}))
          << page.string() << ": " << example.command << '\n'
          << output;
      EXPECT_TRUE(matches(trimmed(example.output), trimmed(lines_of(output))))
          << page.string() << ": the output is now\n$ " << example.command << '\n'
          << output;
      ++count;
    }
  }
  EXPECT_GT(count, 0U);
}

TEST(Manual, HasNoBrokenLink) {
  const Shell shell;
  std::size_t count = 0;
  for (const fs::path& page : pages()) {
    shell.write("page", file_text(page));
    const std::string links =
        R"(sed '/^```/,/^```/d; s/`[^`]*`//g' page | grep -oE '\]\([^):#]+[)#]' | sed 's/^..//; s/.$//')";
    for (const std::string& target : lines_of(shell.run(links).out)) {
      EXPECT_TRUE(fs::exists(page.parent_path() / target)) << page.string() << ": " << target;
      ++count;
    }
  }
  EXPECT_GT(count, 0U);
}

TEST(Manual, AndTheManPageNameEveryOption) {
  const Shell shell;
  const std::string manual = file_text(FENCELINE_ROOT "/docs/command.md");
  // Without its changes of font, and the backslashes before its hyphens.
  const std::string man_page =
      shell.run(R"(sed 's/\\f[A-Z]//g; s/\\//g' "$ROOT/tools/package/fenceline.1")").out;
  const Lines options = lines_of(shell
                                     .run("for c in check compare contrast refines translate explain fix; do "
                                          "fenceline $c --help; done | grep -oE -- '--[a-z-]+' | sort -u")
                                     .out);
  EXPECT_THAT(options, testing::Contains("--weaken"));
  for (const std::string& option : options) {
    // The whole name, since "--model" is also the start of "--models".
    const testing::Matcher<const std::string&> names_it = testing::ContainsRegex(option + "[^a-z-]");
    EXPECT_TRUE(names_it.Matches(manual)) << option << " is not in docs/command.md";
    EXPECT_TRUE(names_it.Matches(man_page)) << option << " is not in the man page";
  }
}

}  // namespace
}  // namespace fenceline
