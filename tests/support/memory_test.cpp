#include "support/memory.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace fenceline {
namespace {

namespace fs = std::filesystem;

std::optional<std::size_t> limit_given(const std::map<std::string, std::string>& files) {
  const fs::path root = testing::TempDir() + "fenceline-groups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const std::optional<std::size_t> limit = control_group_limit(root);
  fs::remove_all(root);
  return limit;
}

TEST(Memory, TheTightestControlGroupCounts) {
  EXPECT_EQ(limit_given({{"proc/self/cgroup", "0::/user/job\n"},
                         {"sys/fs/cgroup/user/memory.max", "1000\n"},
                         {"sys/fs/cgroup/user/job/memory.max", "max\n"}}),
            1000);
  EXPECT_EQ(limit_given({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "2000\n"}}), 2000);
  EXPECT_EQ(limit_given({{"proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/\n"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                         {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000\n"}}),
            3000);
  EXPECT_EQ(limit_given({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            std::nullopt);
}

TEST(Memory, TheDefaultLimitLeavesRoomToWork) {
  EXPECT_TRUE(holds_more_memory_than(1));
  EXPECT_FALSE(holds_more_memory_than(default_memory_limit()));
}

}  // namespace
}  // namespace fenceline
