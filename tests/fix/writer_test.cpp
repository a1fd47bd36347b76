// Whatever a knob can be turned to must read back as just that, in every example of the project.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "fix/writer.hpp"
#include "parse/parse.hpp"

namespace fenceline::repair {
namespace {

std::vector<Features> features_in(const Program& program) {
  std::vector<Features> found;
  for (const OperationSite& site : program.sites.operations)
    found.push_back(features_of({site.mode, site.failure}));
  for (const DeclarationSite& site : program.sites.declarations) found.push_back(features_of({site.mode}));
  return found;
}

Program rewritten(const Program& program, const std::vector<Knob>& knobs, const Choice& choice,
                  Layout layout) {
  std::string text = apply_edits(*program.source, write_choice(program, knobs, choice, layout));
  return parse::parse_test(std::make_shared<Source>(program.source->name(), std::move(text)), {});
}

void expect_knobs_to_read_back(const Program& program, Direction direction, std::size_t& turn) {
  const std::vector<Knob> knobs = find_knobs(program, Vocabulary::Vulkan, direction);
  Choice all;
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    Choice one(knobs.size());
    one[i] = 1 + turn++ % (knobs[i].positions.size() - 1);
    all.push_back(one[i]);
    SCOPED_TRACE(describe_change(program, knobs[i], one[i]));
    const Features wanted = knobs[i].positions[one[i]].features;
    const std::vector<Features> found = features_in(rewritten(program, knobs, one, Layout::Tidy));
    if (wanted == 0) {
      EXPECT_EQ(found.size() + 1, features_in(program).size());
    } else {
      EXPECT_GT(std::ranges::count(found, wanted), std::ranges::count(features_in(program), wanted));
    }
  }
  EXPECT_EQ(features_in(rewritten(program, knobs, all, Layout::Tidy)),
            features_in(rewritten(program, knobs, all, Layout::SameLines)));
}

TEST(Writer, EveryChangeReadsBack) {
  std::size_t turn = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FENCELINE_ROOT "/litmus")) {
    if (entry.path().extension() != ".litmus") continue;
    SCOPED_TRACE(entry.path());
    const Program program = parse::parse_test(std::make_shared<Source>(Source::read(entry.path())), {});
    expect_knobs_to_read_back(program, Direction::Stronger, turn);
    expect_knobs_to_read_back(program, Direction::Weaker, turn);
  }
  EXPECT_GT(turn, 0U);
}

}  // namespace
}  // namespace fenceline::repair
