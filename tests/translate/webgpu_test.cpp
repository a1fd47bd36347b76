#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

Fix fix_text(const std::string& text) { return fix_for_webgpu(Test::parse(text), Model::builtin("vulkan")); }

std::string message_passing(int second_workgroup, const std::string& order) {
  return "Vulkan mp\n P0@wg 0 | P1@wg " + std::to_string(second_workgroup) + " ;\n" +
         " st x, 1 | ld.atom.qf r0, y ;\n st.atom.qf" + order + " y, 1 | beq r0, 0, END ;\n" +
         " | ld r1, x ;\n | END: ;\n~exists (1:r0 == 1 /\\ 1:r1 == 0)";
}

TEST(WebGpu, PutsABarrierIntoEachColumnOfAWorkgroup) {
  const Fix mended = fix_text(message_passing(0, ""));
  ASSERT_EQ(mended.status, Fix::Status::Changed);
  EXPECT_THAT(mended.text, testing::HasSubstr("cbar.acq_rel.wg.semsc0 0"));
  EXPECT_FALSE(check(fenceline::Test::parse(mended.text), Model::builtin("vulkan")).has_violation());
  EXPECT_EQ(fix_text(mended.text).status, Fix::Status::Unchanged);
}

TEST(WebGpu, CannotPassAMessageBetweenWorkgroups) {
  const std::string text = message_passing(1, "");
  EXPECT_EQ(fix_text(text).status, Fix::Status::Impossible);
  EXPECT_EQ(fix(fenceline::Test::parse(text), Model::builtin("vulkan")).status, Fix::Status::Changed);
}

TEST(WebGpu, PutsABarrierWhereAllInvocationsReachIt) {
  const std::string start = "GLSL t\n{ buffer Data { uint data; }; }\n";
  const std::string code = R"( {
      if (gl_GlobalInvocationID.x == 0) {
        data = 1;
      }
      assert(data == 1);
    })";
  const Fix mended = fix_text(start + "dispatch(1, 2)" + code);
  ASSERT_EQ(mended.status, Fix::Status::Changed);
  EXPECT_THAT(mended.text, testing::HasSubstr("}\n      controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, "
                                              "gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);"));
  EXPECT_THAT(mended.text, testing::HasSubstr("workgroupcoherent"));
  EXPECT_EQ(fix_text(start + "dispatch(2, 2)" + code).status, Fix::Status::Impossible);
}

TEST(WebGpu, PatchesAShader) {
  const auto shader = fenceline::Test::load(FENCELINE_ROOT "/docs/examples/shift.comp");
  const Fix mended = fix_for_webgpu(shader, Model::builtin("vulkan"));
  EXPECT_EQ(mended.status, Fix::Status::Changed);
  EXPECT_THAT(mended.diff, testing::HasSubstr("+  barrier();"));
}

TEST(WebGpu, NamesWhatWgslLacks) {
  const Fix refused = fix_text(message_passing(0, ".rel.semsc0"));
  EXPECT_EQ(refused.status, Fix::Status::Impossible);
  EXPECT_EQ(refused.reasons.at(0), "Line 4 has an atomic that is not relaxed.");
  EXPECT_THROW(fix_text("PTX t\n P0 ;\n st x, 1 ;"), Error);
}

}  // namespace
}  // namespace fenceline
