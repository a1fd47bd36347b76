// What the manual refers to exists, and it names every option.

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "docs/manual.hpp"

namespace fenceline::manual {
namespace {

/// What may follow `#` in a link to the page.
Lines anchors_of(const fs::path& path) {
  static const std::regex dropped("^#+ |[^A-Za-z0-9_ -]");
  Lines anchors;
  for (const std::string& line : read_page(path).prose) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back(std::regex_replace(line, dropped, ""));
    for (char& letter : anchor) letter = letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
  }
  return anchors;
}

/// The first group of each match in a page's prose.
Lines all_in(const Lines& prose, const std::regex& pattern) {
  Lines found;
  for (const std::string& line : prose) {
    for (std::sregex_iterator match(line.begin(), line.end(), pattern), end; match != end; ++match) {
      if ((*match)[1].matched) found.push_back(match->str(1));
    }
  }
  return found;
}

Lines links_of(const fs::path& path) {
  static const std::regex code_or_link(R"(`[^`]*`|\]\(([^):]+)\))");
  return all_in(read_page(path).prose, code_or_link);
}

TEST(Manual, HasNoBrokenLink) {
  Lines files = lines_of(Shell().run(R"(cd "$ROOT" && ls CHANGELOG.md src/*/README.md)").out);
  std::ranges::copy(pages(), std::back_inserter(files));
  for (const fs::path file : files) {
    for (const std::string& link : links_of(file)) {
      SCOPED_TRACE(file.string() + ": " + link);
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? file : file.parent_path() / link.substr(0, mark);
      EXPECT_TRUE(fs::exists(FENCELINE_ROOT / target));
      if (mark == std::string::npos) continue;
      EXPECT_THAT(anchors_of(target), testing::Contains(link.substr(mark + 1)));
    }
  }
}

TEST(Manual, HasEachPageInTheReadme) {
  Lines linked = links_of("README.md");
  linked.emplace_back("README.md");
  EXPECT_THAT(linked, testing::IsSupersetOf(pages()));
}

TEST(Manual, NamesTheOptionsThatHelpNames) {
  const Lines in_help =
      lines_of(Shell()
                   .run(R"(for c in "" check compare contrast refines translate explain fix; do
                                               fenceline $c --help; done | grep -oE -- '--[a-z-]+' | sort -u)")
                   .out);
  const Lines mentions = all_in(read_page("docs/command.md").prose, std::regex("[` ](--[a-z-]+)"));
  const std::set<std::string> in_manual(mentions.begin(), mentions.end());
  EXPECT_THAT(in_help, testing::Contains("--weaken"));
  EXPECT_THAT(in_manual, testing::UnorderedElementsAreArray(in_help));
}

}  // namespace
}  // namespace fenceline::manual
