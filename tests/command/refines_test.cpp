#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {
namespace {

TEST(RefinesCommand, SaysItsVerdictInItsExitStatus) {
  Shell shell;
  const std::string start = "C++ t\n{ std::atomic<int> x; int data; }\n";
  shell.write("once.litmus", start + "P0 { x = 2; }\n");
  shell.write("twice.litmus", start + "P0 { x = 1; x = 2; }\n");
  shell.write("racy.litmus", start + "P0 { data = 1; }\nP1 { data = 2; }\n");
  shell.write("counts.litmus", start + "P0 { while (x < 9) x++; }\n");
  const auto status = [&](const std::string& words) {
    return shell.run("fenceline refines " + words).status;
  };
  EXPECT_EQ(status("once.litmus twice.litmus"), 0);
  EXPECT_EQ(status("once.litmus twice.litmus --context 1"), 1);
  EXPECT_EQ(status("twice.litmus once.litmus --context 2 --models cpp20,ptx"), 0);
  EXPECT_EQ(status("racy.litmus once.litmus"), 0);
  EXPECT_EQ(status("once.litmus racy.litmus"), 1);
  EXPECT_EQ(status("counts.litmus counts.litmus --bound 1"), 3);
  EXPECT_EQ(status("once.litmus missing.litmus"), 2);
  EXPECT_EQ(status("once.litmus ."), 2);
  EXPECT_EQ(status("once.litmus twice.litmus --models sc,tso,ptx"), 2);
  EXPECT_EQ(status("once.litmus twice.litmus --format json --output twice.litmus"), 2);
}

}  // namespace
}  // namespace fenceline
