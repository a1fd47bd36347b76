#include <random>

#include "compile/compile.hpp"
#include "machine/gpu_program.hpp"
#include "spirv/literals.hpp"
#include "spirv/reader.hpp"
#include "spirv/tools.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(SpirvLiterals, KeepEveryHalf) {
  for (std::uint64_t pattern = 0; pattern <= UINT16_MAX; ++pattern) {
    const double value = spirv::decode(pattern, 16);
    ASSERT_TRUE(std::isnan(value) || spirv::encode(value, 16) == pattern) << pattern;
  }
  EXPECT_EQ(spirv::decode(0x7BFF, 16), 65504);
  EXPECT_EQ(spirv::encode(2049, 16), spirv::encode(2048, 16));
  EXPECT_EQ(spirv::encode(65520, 16), 0x7C00);
}

TEST(SpirvLiterals, AreThoseOfTheDisassembler) {
  EXPECT_EQ(spirv::read_float("-0x1p+128", 32), 0xFF800000);
  EXPECT_EQ(spirv::read_float("0x1.8p+128", 32), 0x7FC00000);
  EXPECT_EQ(spirv::read_float("0x1p-149", 32), 1);
  EXPECT_EQ(spirv::read_integer("-128", 8), 0x80);
  for (const char* const text : {"256", "-129", "--1", "", "1x"})
    EXPECT_EQ(spirv::read_integer(text, 8), std::nullopt) << text;
}

/// The error that reading a text gives, or nothing.
std::string error_in(const std::string& text) {
  try {
    Program program;
    spirv::read({std::make_shared<const Source>("t.spvasm", text), true}, program);
    return "";
  } catch (const InternalError&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

/// The code starts on line 4.
std::string module_with(const std::string& code, const std::string& more = "") {
  return "OpMemoryModel Logical Vulkan OpEntryPoint GLCompute %main \"main\"\n"
         "%void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %yes = OpConstantTrue %bool\n"
         "%1 = OpConstant %uint 1 %main = OpFunction %void None %void %start = OpLabel\n" +
         code + "\nOpReturn OpFunctionEnd " + more;
}

TEST(SpirvReader, PointsAtWhatIsInvalid) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"%a = OpIAdd %uint %1 %b", "4:1: error: %b has no value here"},
      {"%a = OpIAdd %uint %1", "4:1: error: OpIAdd needs more operands"},
      {"%a = OpIAdd %bool %1 %1", "4:1: error: OpIAdd needs operands that fit"},
      {"%a = OpFAdd %uint %1 %1", "4:1: error: OpFAdd needs floats"},
      {"%1 = OpCopyObject %uint %1", "4:1: error: %1 is defined twice"},
      {"OpStore %1 %1", "4:1: error: OpStore needs a pointer"},
      {"OpBranch %1 %b = OpLabel", "4:1: error: %1 is not a label of this function"},
      {"OpReturn OpLabel", "4:10: error: a label needs an id"},
      {"%a = OpFunctionCall %void %main", "4:1: error: SPIR-V does not allow recursion"},
      {"OpBranchConditional %yes %b %c %b = OpLabel %a = OpNot %uint %1 OpBranch %c %c = OpLabel\n"
       "%d = OpNot %uint %a",
       "5:1: error: %a has no value here"},
      {"; @Config: 0, 1, 1", "4:12: error: expected a number from 1 to 128"},
      {"; @Output: forall (%x == 1)", "4:20: error: the module does not define %x"},
      {"; @Output: forall " + std::string(1000, '('), "nests deeper than the limit"},
  };
  for (const auto& [code, message] : cases) EXPECT_THAT(error_in(module_with(code)), HasSubstr(message));
  EXPECT_EQ(error_in("\xEF\xBB\xBF" + module_with("; @Config: 1, 2, 3\r\n%a = OpNot %uint %1\r")), "");
}

TEST(SpirvReader, TakesALoopInTheFirstBlock) {
  EXPECT_EQ(error_in(module_with(
                "OpLoopMerge %end %start None OpBranchConditional %yes %end %start %end = OpLabel")),
            "");
}

TEST(SpirvReader, LimitsCallsThatDouble) {
  std::string functions;
  for (int level = 0; level < 40; ++level) {
    functions += fmt::format(
        "%f{0} = OpFunction %void None %void %l{0} = OpLabel %a{0} = OpFunctionCall %void %f{1} "
        "%b{0} = OpFunctionCall %void %f{1} OpReturn OpFunctionEnd\n",
        level, level + 1);
  }
  functions += "%f40 = OpFunction %void None %void %l40 = OpLabel OpReturn OpFunctionEnd";
  EXPECT_THAT(error_in(module_with("%a = OpFunctionCall %void %f0", functions)),
              HasSubstr("more than the limit"));
}

TEST(SpirvReader, AnswersForAnyWordInAnyPlace) {
  std::mt19937 random(1);
  int errors = 0;
  for (const char* const name : {"variable_pointers.spvasm", "opencl_kernels.spvasm"}) {
    std::string text = read_file(fs::path(FENCELINE_ROOT) / "tests/shaders" / name);
    if (const std::size_t second = text.find("OpEntryPoint GLCompute %idle"); second != std::string::npos)
      text[second] = ';';
    Words words;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
      end = text.find_first_of(" \n", at);
      words.push_back(text.substr(at, end + 1 - at));
    }
    for (int round = 0; round < 1000; ++round) {
      Words changed = words;
      for (int change = 0; change < 2; ++change)
        changed[random() % words.size()] = words[random() % words.size()];
      errors += error_in(fmt::to_string(fmt::join(changed, ""))).empty() ? 0 : 1;
    }
  }
  EXPECT_THAT(errors, AllOf(testing::Gt(500), testing::Lt(2000)));
}

class ShaderFiles : public ShaderTest {
 protected:
  static std::string findings_in(const fs::path& file, const ParseOptions& options = {}) {
    try {
      const Result result =
          check(fenceline::Test::load(file, options), Model::builtin("vulkan"), {.ask = {"race"}});
      return result.findings.empty() ? "" : fmt::to_string(fmt::join(result.findings[0].lines, "\n"));
    } catch (const Error& error) {
      return error.what();
    }
  }

  const fs::path header = project.write("put.glsl", "void put(uint value) {\n  cells[1].high = value;\n}\n");
  const fs::path shader =
      project.write("main.comp",
                    "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
                    "layout(local_size_x = 2) in;\nstruct Cell { uint low, high; };\n"
                    "layout(binding = 0) buffer Table { Cell cells[4]; };\n"
                    "#include \"put.glsl\"\nvoid main() {\n  put(gl_LocalInvocationIndex);\n}\n");
};

TEST_F(ShaderFiles, NameTheSizesThatAreLeftAtZero) {
  const fs::path file = project.write("sizes.comp", R"(#version 450
      layout(push_constant) uniform Sizes { uint count; float scale; ivec2 extent; };
      layout(binding = 0) buffer Out { uint total; };
      void main() { total = count + uint(scale) + extent.x; })");
  const auto notes_with = [&](const ParseOptions& options) {
    return check(fenceline::Test::load(file, options), Model::builtin("vulkan")).notes;
  };
  using testing::ElementsAre;
  using testing::EndsWith;
  EXPECT_THAT(notes_with({}), ElementsAre(EndsWith("defaults --groups 1 --set count=0 --set extent=0")));
  EXPECT_THAT(notes_with({.groups = {1}, .values = {{"Sizes", {"4"}}}}),
              ElementsAre(EndsWith("defaults --set extent=0")));
  EXPECT_THAT(notes_with({.groups = {1}, .values = {{"count", {"0"}}, {"extent", {"1"}}}}), ElementsAre());
}

TEST_F(ShaderFiles, NameTheSourceInFindings) {
  for (const fs::path& file :
       {shader, compile(shader, "-g", false), compile(shader, "-gV", false), compile(shader, "-g", true)})
    EXPECT_THAT(findings_in(file), AllOf(HasSubstr("Table.cells[1].high"), HasSubstr("put.glsl:2")));
}

TEST_F(ShaderFiles, NameABufferByItsBindingIfTheyAreStripped) {
  EXPECT_THAT(findings_in(compile(shader, "-g0", false), {.values = {{"binding0", {"1", "2"}}}}),
              HasSubstr("writes binding0[1]._m1"));
}

TEST_F(ShaderFiles, InOtherLanguagesMustBeCompiledFirst) {
  for (const char* const name : {"a.hlsl", "a.wgsl", "a.slang"}) {
    EXPECT_THAT(findings_in(project.write(name, "void main() {}\n")),
                AllOf(HasSubstr("check the .spv file"), testing::Not(HasSubstr("\n"))));
  }
}

TEST_F(ShaderFiles, MayBeSavedOnWindows) {
  project.write("größe.glsl",
                "\xEF\xBB\xBF"
                "void put() {\r\n  x = 1;\r\n}\r\n");
  // The last letter must come at each place in a word.
  for (const char* const end : {"ü", " ü", "  ü", "   ü"}) {
    const fs::path file = project.write(
        "für.comp",
        fmt::format(
            "\xEF\xBB\xBF#version 450\r\nlayout(local_size_x = 2) in;\r\nbuffer B {{ uint x, y; }};\r\n"
            "#include \"größe.glsl\"\r\nvoid main() {{\r\n  if (gl_LocalInvocationIndex == 0) put();\r\n"
            "  else y = x;\r\n}} //{}",
            end));
    EXPECT_THAT(findings_in(file),
                AllOf(HasSubstr("writes B.x (größe.glsl:2)"), HasSubstr("reads B.x (für.comp:7)")));
  }
}

TEST_F(ShaderFiles, KeepTheirLinesIfTheyDoNotAskForIncludes) {
  project.write("cells.glsl", "layout(local_size_x = 2) in;\nbuffer B { uint x; };\n");
  const std::string start = "// A comment.\n#version 450\nuint y;\n";
  EXPECT_THAT(
      findings_in(project.write(
          "a.comp", start + "\nbuffer C { uint z; };\n"
                            "void set() { z = 1; }\n#include \"cells.glsl\"\nvoid main() { set(); }\n")),
      HasSubstr("writes C.z (a.comp:6)"));
  EXPECT_THAT(findings_in(project.write("a.comp", start + "uint z = w;\n#include \"cells.glsl\"\n")),
              HasSubstr("a.comp:4: 'w' : undeclared identifier"));
}

TEST_F(ShaderFiles, KeepLanesTogetherIfTheyAskForThat) {
  const fs::path source =
      project.write("a.comp",
                    "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n"
                    "layout(local_size_x = 4) in;\nlayout(binding = 0) buffer B { uint x; };\n"
                    "void main() { if (gl_LocalInvocationIndex < 3) if (subgroupElect()) x = 1; }\n");
  const fs::path disassembler = find_tool("FENCELINE_SPIRV_DIS", {"spirv-dis"}, "spirv-tools");
  std::string text = project.run(disassembler, {compile(source, "-g", false).string()});
  const auto race = [&] {
    return check(fenceline::Test::load(project.write("a.spvasm", text)), Model::builtin("vulkan"),
                 {.ask = {"race"}});
  };
  EXPECT_FALSE(race().findings.empty());
  text.insert(text.find("OpExecutionMode"), "OpExecutionMode %main MaximallyReconvergesKHR\n");
  const Result together = race();
  EXPECT_TRUE(together.findings.empty() && !together.has_unknown());
}

TEST_F(ShaderFiles, AreReadWithReplacements) {
  const std::string before = read_file(header);
  const Program program =
      load_program(shader, {}, {{header, "void put(uint value) {\n\n  cells[value].low = 1;\n}\n"}});
  EXPECT_EQ(read_file(header), before);
  EXPECT_TRUE(std::ranges::any_of(program.gpu->device.places, [&](const machine::Place& place) {
    return place.frame.line == 3 && place.frame.function == "put" && fs::equivalent(place.frame.file, header);
  }));
}

TEST_F(ShaderFiles, PassOnTheErrorsOfTheTools) {
  EXPECT_THAT(findings_in(project.write("a.comp", "#version 450\nvoid main() { x = 1; }")),
              AllOf(HasSubstr("a.comp:2"), HasSubstr("undeclared identifier")));
  EXPECT_THAT(findings_in(project.write("a.spvasm", module_with("  OpStor %1 %1"))),
              HasSubstr("a.spvasm:4:3: error: Invalid Opcode name 'OpStor'"));
  EXPECT_THAT(findings_in(project.write("a.comp", std::string("#\0v\0", 4))), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(findings_in(project.write("a.spv", module_with(""))), HasSubstr("belongs in a .spvasm file"));
  const std::string binary = read_file(compile(shader, "-g", false));
  for (const std::size_t size : {std::size_t{0}, std::size_t{7}, binary.size() - 4})
    EXPECT_THAT(findings_in(project.write("a.spv", binary.substr(0, size))), HasSubstr("not valid SPIR-V"));
}

}  // namespace
}  // namespace fenceline::compile
