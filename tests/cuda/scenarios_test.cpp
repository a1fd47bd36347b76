// Each file in `scenarios` has many small programs, since one run of nvcc takes longer than all their checks.
// See `scenarios/scenario.cuh`.

#include <fstream>

#include "cuda/tools.hpp"
#include "machine/gpu_program.hpp"
#include "program/program.hpp"

namespace fenceline::compile {
namespace {

const fs::path scenario_folder = fs::path(FENCELINE_ROOT) / "tests/cuda/scenarios";

std::vector<std::string> scenario_files() {
  std::vector<std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(scenario_folder)) {
    if (entry.path().extension() == ".cu") found.push_back(entry.path().stem().string());
  }
  std::ranges::sort(found);
  return found;
}

/// As if it had been compiled with `-D LINE=...`.
Test scenario_at(const Test& all, std::int32_t line) {
  Program program = all.program();
  machine::GpuProgram gpu = *program.gpu;
  machine::Image host = *gpu.host;
  const auto chosen = std::ranges::find(host.globals, "chosen_line", &machine::Variable::name);
  host.globals.at(chosen - host.globals.begin())
      .bytes.assign(reinterpret_cast<const char*>(&line), sizeof line);
  gpu.host = std::make_shared<const machine::Image>(std::move(host));
  program.gpu = std::make_shared<const machine::GpuProgram>(std::move(gpu));
  return Test(std::make_shared<const Program>(std::move(program)));
}

class Scenarios : public CudaTest, public testing::WithParamInterface<std::string> {};

TEST_P(Scenarios, HaveTheFaultsThatTheyName) {
  const fs::path path = scenario_folder / (GetParam() + ".cu");
  const fenceline::Test all = fenceline::Test::load(path);
  std::ifstream file(path);
  int number = 0;
  int scenarios = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    const bool is_correct = line.starts_with("CORRECT(");
    if (!is_correct && !line.starts_with("FAULTY(")) continue;
    SCOPED_TRACE(fmt::format("-D LINE={}: {}", number, line));
    ++scenarios;
    const std::string fault = first_fault_of(scenario_at(all, number));
    const std::size_t quote = line.find('"');
    if (is_correct) {
      EXPECT_EQ(fault, "");
    } else {
      EXPECT_THAT(fault, testing::ContainsRegex('^' + line.substr(quote + 1, line.rfind('"') - quote - 1)));
    }
  }
  EXPECT_GT(scenarios, 0);
}

INSTANTIATE_TEST_SUITE_P(, Scenarios, testing::ValuesIn(scenario_files()),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace fenceline::compile
