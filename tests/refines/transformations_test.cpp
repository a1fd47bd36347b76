// Runs each pair of litmus/transformations against the lines `// with --context 3 under MODEL: VERDICT` of
// its second file.

#include <fenceline/refines.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace fenceline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder = FENCELINE_ROOT "/litmus/transformations/";

std::vector<std::string> pairs() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path stem = entry.path().stem();
    if (stem.extension() == ".before") names.push_back(stem.stem().string());
  }
  std::ranges::sort(names);
  return names;
}

/// The verdict, with the size of the smallest context that shows a difference.
std::string verdict_of(const Refinement& refinement) {
  if (refinement.status == Refinement::Status::Refines && refinement.accesses_covered == 3) return "refines";
  if (refinement.status != Refinement::Status::Adds) return to_text(refinement);
  if (refinement.context.empty()) return "adds a behaviour by itself";
  const int size = refinement.accesses_covered + 1;
  return "adds a behaviour beside " + std::to_string(size) + (size == 1 ? " access" : " accesses");
}

class Transformation : public testing::TestWithParam<std::string> {};

TEST_P(Transformation, HasItsVerdictUnderEachModel) {
  const auto before = fenceline::Test::load(std::string(folder) + GetParam() + ".before.litmus");
  const auto after = fenceline::Test::load(std::string(folder) + GetParam() + ".after.litmus");
  constexpr std::string_view marker = "// with --context 3 under ";
  Options options;
  options.threads = 2;
  std::vector<std::string> models;
  std::istringstream text(after.text());
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(marker)) continue;
    const std::size_t colon = line.find(": ");
    const std::string& model = models.emplace_back(line.substr(marker.size(), colon - marker.size()));
    const Refinement refinement = refines(before, after, Model::builtin(model), {.context = 3}, options);
    EXPECT_EQ(verdict_of(refinement), line.substr(colon + 2)) << model;
    const Explanation& evidence = refinement.evidence;
    EXPECT_EQ(evidence.executions.empty(), refinement.added_states.empty());
    EXPECT_EQ(evidence.result.findings.size(), refinement.added_faults.size());
  }
  EXPECT_THAT(models, testing::ElementsAre("cpp20", "ptx", "vulkan"));
}

INSTANTIATE_TEST_SUITE_P(, Transformation, testing::ValuesIn(pairs()), [](const auto& pair) {
  std::string name = pair.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace fenceline
