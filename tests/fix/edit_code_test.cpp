// A trial changes code, and the patch changes text. For any candidate, the two must come to the same program.

#include "fix/edit_code.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "fix/outline.hpp"
#include "fix/same_program.hpp"
#include "fix/writer.hpp"
#include "parse/parse.hpp"

namespace fenceline::fixes {
namespace {

std::vector<std::filesystem::path> tests_in(const std::string& folder) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FENCELINE_ROOT "/" + folder)) {
    if (entry.path().extension() == ".litmus") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

/// Changes about one edit point in `rarity`.
Candidate random_candidate(const std::vector<EditPoint>& points, unsigned rarity, std::mt19937& random) {
  Candidate candidate;
  for (const EditPoint& point : points)
    candidate.push_back(random() % rarity == 0 ? 1 + random() % (point.alternatives.size() - 1) : 0);
  return candidate;
}

void expect_code_to_match_text(const Program& editable, const std::vector<EditPoint>& points,
                               const Candidate& candidate, Direction direction) {
  const std::string text = apply_edits(*editable.source, write_candidate(editable, points, candidate));
  SCOPED_TRACE(text);
  Program written;
  ASSERT_NO_THROW(written = parse::parse_test(std::make_shared<Source>(editable.source->name(), text), {}));
  const Program edited = edit_code(editable, points, candidate);
  // Only a weakening turns an operator into a call, which computes in other registers.
  if (direction == Direction::Stronger) {
    EXPECT_TRUE(take_origins(written, edited));
    EXPECT_TRUE(is_same_program(written, edited));
  }
  const std::vector<Outline> wanted = outlines_of(written);
  const std::vector<Outline> found = outlines_of(edited);
  ASSERT_EQ(found.size(), wanted.size());
  for (std::size_t body = 0; body < found.size(); ++body) {
    ASSERT_TRUE(found[body] == wanted[body])
        << "body " << body << " differs at step "
        << std::ranges::mismatch(found[body], wanted[body]).in1 - found[body].begin();
  }
}

/// Gives the number of candidates that changed something.
std::size_t compare_on(const std::string& folder, unsigned rounds) {
  std::mt19937 random(1);
  std::size_t compared = 0;
  for (const std::filesystem::path& path : tests_in(folder)) {
    SCOPED_TRACE(path);
    const Program typed = parse::parse_test(std::make_shared<Source>(Source::read(path)), {});
    const Program editable = parse::for_editing(typed);
    EXPECT_TRUE(outlines_of(edit_code(editable, {}, {})) == outlines_of(typed));
    // The vocabulary that sees the most, and the one that sees the least.
    for (const Vocabulary vocabulary : {Vocabulary::Vulkan, Vocabulary::C}) {
      const AllowedStrengths allowed(editable, vocabulary, SubgroupScope::Offered);
      for (const Direction direction : {Direction::Stronger, Direction::Weaker}) {
        const std::vector<EditPoint> points = find_edit_points(editable, allowed, direction);
        for (unsigned round = 0; round < rounds; ++round) {
          const Candidate candidate = random_candidate(points, 1 + round % 4, random);
          if (candidate == Candidate(points.size())) continue;
          expect_code_to_match_text(editable, points, candidate, direction);
          if (testing::Test::HasFailure()) return compared;
          ++compared;
        }
      }
    }
  }
  return compared;
}

TEST(EditCode, MatchesTheTextInEveryExample) { EXPECT_GT(compare_on("litmus", 4), 1000U); }

TEST(EditCode, MatchesTheTextInAwkwardPlaces) { EXPECT_GT(compare_on("tests/fix/programs", 40), 500U); }

Program with_thread(const std::string& code) {
  const std::string text = "C++ t\n{ std::atomic<int> x = 0; }\nP0 { " + code + " }";
  return parse::parse_test(std::make_shared<Source>("t", text), {});
}

TEST(SameProgram, IgnoresOnlyPositions) {
  const auto is_same = [](const std::string& code) {
    Program written = with_thread(code);
    const Program edited = with_thread("if (x == 1) x.store(2);");
    return take_origins(written, edited) && is_same_program(written, edited);
  };
  EXPECT_TRUE(is_same("\n if (x == 1) { x.store(2, std::memory_order_seq_cst); }"));
  EXPECT_FALSE(is_same("if (x == 1) x.store(2, std::memory_order_release);"));
  EXPECT_FALSE(is_same("if (x == 1) x.store(3);"));
  EXPECT_FALSE(is_same("if (x != 1) x.store(2);"));
  EXPECT_FALSE(is_same("x.store(2);"));
}

std::vector<Outline> outlines_of_thread(const std::string& code) { return outlines_of(with_thread(code)); }

TEST(Outline, ShowsModesAndJumpsButNotRegisters) {
  EXPECT_TRUE(outlines_of_thread("x++;") == outlines_of_thread("int one = 1; x.fetch_add(one);"));
  EXPECT_FALSE(outlines_of_thread("x++;") ==
               outlines_of_thread("x.fetch_add(1, std::memory_order_relaxed);"));
  EXPECT_FALSE(outlines_of_thread("if (x) { x = 1; x = 2; }") == outlines_of_thread("if (x) x = 1; x = 2;"));
  EXPECT_FALSE(outlines_of_thread("int r = x + x;") == outlines_of_thread("int r = x; r += x;"));
}

}  // namespace
}  // namespace fenceline::fixes
