#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness.hpp"

namespace fenceline {
namespace {

// inputs/PARSER holds a valid "seed" for each parser, and the shrunk inputs that once made it fail.
TEST(Fuzz, EachKeptInputIsAcceptedOrRefusedAtEveryLength) {
  int seeds = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(FENCELINE_ROOT "/tests/fuzz/inputs")) {
    if (!entry.is_regular_file()) continue;
    SCOPED_TRACE(entry.path().string());
    const std::string parser = entry.path().parent_path().filename().string();
    std::ostringstream stream;
    stream << std::ifstream(entry.path()).rdbuf();
    const std::string text = stream.str();
    for (std::size_t length = 0; length <= text.size(); ++length) {
      ASSERT_NO_THROW(fuzz::parse(parser, text.substr(0, length))) << length;
    }
    if (entry.path().filename() == "seed") {
      EXPECT_TRUE(fuzz::parse(parser, text));
      ++seeds;
    }
  }
  EXPECT_EQ(seeds, 15);
}

}  // namespace
}  // namespace fenceline
