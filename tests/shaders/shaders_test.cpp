// Checks each shader in this folder against its comments `expect MODEL [options]: QUESTION=ANSWER ...`
// and `refuse MODEL [options]: WORDS`. With `also optimised`, the first must hold after spirv-opt too.

#include <fstream>

#include "compile/compile.hpp"
#include "litmus/expectation.hpp"
#include "machine/gpu_program.hpp"
#include "spirv/tools.hpp"

namespace fenceline::compile {
namespace {

const fs::path shader_folder = fs::path(FENCELINE_ROOT) / "tests/shaders";

std::vector<std::string> shader_files() {
  std::vector<std::string> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(shader_folder)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".comp" || extension == ".spvasm") found.push_back(entry.path().filename().string());
  }
  std::ranges::sort(found);
  return found;
}

Result run_shader(const fs::path& path, const ExpectedAnswers& expectation) {
  return check(Test::load(path, expectation.parse_options), Model::builtin(expectation.model),
               expectation.options);
}

void expect_answers(const fs::path& path, const std::string& line) {
  const ExpectedAnswers expectation = read_expectation(line);
  const Result result = run_shader(path, expectation);
  for (const auto& [question, expected] : expectation.answers)
    EXPECT_EQ(answer(result, question), expected) << question;
}

void expect_refusal(const fs::path& path, const std::string& line) {
  const std::size_t colon = line.find(": ");
  try {
    run_shader(path, read_expectation(line.substr(0, colon) + ": assert_fails=no"));
    ADD_FAILURE() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_THAT(error.message(), testing::HasSubstr(line.substr(colon + 2)));
  }
}

class Shaders : public ShaderTest, public testing::WithParamInterface<std::string> {};

TEST_P(Shaders, GiveTheirExpectedAnswers) {
  const fs::path path = shader_folder / GetParam();
  std::ifstream file(path);
  std::vector<std::string> expectations;
  for (std::string line, comment, verb; file >> comment >> verb && std::getline(file >> std::ws, line);) {
    SCOPED_TRACE(line);
    if (comment != "//" && comment != ";") break;
    if (verb == "expect") expect_answers(path, expectations.emplace_back(line));
    if (verb == "refuse") expect_refusal(path, line);
    if (verb == "also") expect_answers(compile(path, "-g", true), expectations.at(0));
  }
  EXPECT_FALSE(expectations.empty());
}

INSTANTIATE_TEST_SUITE_P(, Shaders, testing::ValuesIn(shader_files()),
                         [](const auto& file) { return fs::path(file.param).stem().string(); });

// The interpreter fetches operands before it knows how many the instruction has.
TEST_F(ShaderTest, EveryFieldOfAnInstructionNamesARegister) {
  for (const char* const name : {"integers.comp", "floats.comp", "layouts.comp", "images.comp"}) {
    const Program program = load_program(shader_folder / name, {});
    const machine::Image& image = program.gpu->device;
    for (const machine::Instruction& next : image.code)
      ASSERT_LT(std::max({next.target, next.a, next.b, next.c}), image.registers.size()) << name;
  }
}

TEST(GlslLitmusTests, HaveLanesApartUnderTheExplorerToo) {
  const fs::path cases = fs::path(FENCELINE_ROOT) / "tests/cases/glsl";
  ExpectedAnswers how = read_expectation("vulkan --subgroup-size 4 --scheduler fair: assert_fails=no");
  how.options.engine = Engine::Explore;
  for (const auto& [name, fails] : {std::pair{"apart-after-a-continue.litmus", "yes"},
                                    {"apart-after-a-fall-through.litmus", "yes"},
                                    {"apart-after-a-wait.litmus", "yes"},
                                    {"together-in-a-uniform-switch.litmus", "no"}})
    EXPECT_EQ(answer(run_shader(cases / name, how), "assert_fails"), fails) << name;
}

}  // namespace
}  // namespace fenceline::compile
