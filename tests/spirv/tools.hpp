#pragma once

#include "compile/helpers.hpp"

namespace fenceline::compile {

inline fs::path glslang() { return find_tool("FENCELINE_GLSLANG", {"glslangValidator"}, "glslang-tools"); }
inline fs::path spirv_opt() { return find_tool("FENCELINE_SPIRV_OPT", {"spirv-opt"}, "spirv-tools"); }

/// Skips a test if the compilers of shaders are missing.
class ShaderTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      glslang();
      spirv_opt();
    } catch (const Error& error) {
      GTEST_SKIP() << error.message();
    }
  }

  /// A `.spv` file.
  fs::path compile(const fs::path& source, const std::string& debug_flag, bool optimises) {
    fs::path binary = project.scratch.fresh(".spv");
    project.run(glslang(), {debug_flag, "--target-env", "vulkan1.1", source.string(), "-o", binary.string()});
    if (optimises) project.run(spirv_opt(), {"-O", binary.string(), "-o", binary.string()});
    return binary;
  }

  Project project;
};

}  // namespace fenceline::compile
