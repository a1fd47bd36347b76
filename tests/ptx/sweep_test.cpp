#include "ptx/sweep/sweep.hpp"

#include <fstream>

#include "compile/helpers.hpp"

namespace fenceline::sweep {
namespace {

TEST(PtxInstructions, GiveWhatAGpuGives) {
  compile::Project project;
  const Model model = Model::builtin("ptx");
  std::ifstream file(FENCELINE_ROOT "/tests/ptx/sweep/instructions.txt");
  int sweeps = 0;
  for (std::string line; std::getline(file, line);) {
    if (!is_sweep(line)) continue;
    const std::string ending = fmt::format("setp.ne.u32 %p, %digest, 0x{}; @%p trap;", line.substr(0, 8));
    const fenceline::Test test =
        fenceline::Test::load(project.write("sweep.ptx", kernel_of(pattern_in(line), ending)));
    const Result result = check(test, model, {.ask = {"assert_fails", "memory_error"}});
    EXPECT_TRUE(result.findings.empty() && !result.has_unknown()) << line;
    ++sweeps;
  }
  EXPECT_GT(sweeps, 100);
}

}  // namespace
}  // namespace fenceline::sweep
