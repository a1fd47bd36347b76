// Whatever an edit point can be changed to must read back as just that, in every example of the project.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "fix/writer.hpp"
#include "parse/parse.hpp"

namespace fenceline::fixes {
namespace {

std::vector<Features> features_in(const Program& program) {
  std::vector<Features> found;
  for (const OperationSite& site : program.sites.operations)
    found.push_back(features_of({site.mode, site.failure}));
  for (const DeclarationSite& site : program.sites.declarations) found.push_back(features_of({site.mode}));
  return found;
}

Program rewritten(const Program& program, const std::vector<EditPoint>& points, const Candidate& candidate) {
  std::string text = apply_edits(*program.source, write_candidate(program, points, candidate));
  return parse::parse_test(std::make_shared<Source>(program.source->name(), std::move(text)), {});
}

void expect_points_to_read_back(const Program& program, Direction direction, std::size_t& turn) {
  const std::vector<EditPoint> points = find_edit_points(
      program, AllowedStrengths(program, Vocabulary::Vulkan, SubgroupScope::Offered), direction);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Candidate one(points.size());
    one[i] = 1 + turn++ % (points[i].alternatives.size() - 1);
    SCOPED_TRACE(describe_change(program, points[i], one[i]));
    const Features wanted = points[i].alternatives[one[i]].features;
    const std::vector<Features> found = features_in(rewritten(program, points, one));
    if (wanted == 0) {
      EXPECT_EQ(found.size() + 1, features_in(program).size());
    } else {
      EXPECT_GT(std::ranges::count(found, wanted), std::ranges::count(features_in(program), wanted));
    }
  }
}

TEST(Writer, EveryChangeReadsBack) {
  std::size_t turn = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FENCELINE_ROOT "/litmus")) {
    if (entry.path().extension() != ".litmus") continue;
    SCOPED_TRACE(entry.path());
    const Program program =
        parse::for_editing(parse::parse_test(std::make_shared<Source>(Source::read(entry.path())), {}));
    expect_points_to_read_back(program, Direction::Stronger, turn);
    expect_points_to_read_back(program, Direction::Weaker, turn);
  }
  EXPECT_GT(turn, 0U);
}

}  // namespace
}  // namespace fenceline::fixes
