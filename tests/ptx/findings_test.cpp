// What the findings and the notes about a kernel say.

#include "compile/helpers.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The lines of the findings and the notes, for a kernel with this body.
std::string words_on(const std::string& code, const ParseOptions& options = {}) {
  Project project;
  const fs::path file = project.write("k.ptx", R"(.version 8.8 .target sm_90 .address_size 64
      .global .u32 flag; .global .u32 data; .shared .u32 a[8]; .shared .u32 b[8];
      .entry k(.param .u64 .ptr in, .param .u64 .ptr out, .param .u32 n, .param .f32 scale) {
        .reg .pred p; .reg .b32 r; .reg .b64 x, y;
        ld.param.u64 x, [in]; ld.param.u64 y, [out];
      )" + code + "\n}");
  const Result result = check(Test::load(file, options), Model::builtin("ptx"));
  std::string words = fmt::to_string(fmt::join(result.notes, "\n"));
  for (const Finding& finding : result.findings) words += fmt::format("\n{}", fmt::join(finding.lines, "\n"));
  return words;
}

TEST(KernelFindings, BlameAStrayIndexOnItsOwnArray) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"st.shared.u32 [a-4], 1;", "4 bytes at offset -4 of a "},
      {"st.shared.u32 [a], 1; st.shared.u32 [b-8], 1;", "4 bytes at offset -8 of b "},
      {"st.shared.u32 [a+32], 1; st.shared.u32 [b], 1;", "4 bytes at offset 32 of a "},
      {"st.global.u32 [x-4], 1;", "4 bytes at offset -4 of in "},
      {"st.global.u32 [y-4], 1;", "4 bytes at offset -4 of out "},
      {"mad.wide.u32 y, -1, 4, y; st.global.u32 [y], 1;", "an unsigned index"},
      {"st.global.u32 [0xDEADBEEFDEADBEE0], 1;", "a pointer to no object"},
  };
  for (const auto& [code, words] : cases) EXPECT_THAT(words_on(code, {.threads = {1}}), HasSubstr(words));
}

TEST(KernelFindings, NameTheDefaultsOfTheLaunch) {
  EXPECT_THAT(words_on(""), HasSubstr("the defaults --groups 1 --threads 32 --set n=0\n"));
  EXPECT_THAT(words_on("", {.groups = {1}, .values = {{"n", {"0"}}}}),
              HasSubstr("the defaults --threads 32\n"));
  EXPECT_THAT(words_on("", {.groups = {1}, .threads = {4}, .values = {{"n", {"3"}}}}),
              Not(HasSubstr("defaults")));
}

TEST(KernelFindings, AdviseOnABlockThatNeverStarts) {
  const std::string wait_for_all = R"(red.relaxed.gpu.add.u32 [flag], 1;
      wait: ld.relaxed.gpu.u32 r, [flag]; setp.lt.u32 p, r, 2; @p bra wait;)";
  EXPECT_THAT(
      words_on(wait_for_all, {.groups = {2}, .threads = {1}}),
      AllOf(HasSubstr("is never scheduled"), HasSubstr("--scheduler fair"), Not(HasSubstr("in the test"))));
}

TEST(KernelFindings, NameTheFencesThatALockLacks) {
  const std::string lock = "wait: atom.cas.b32 r, [flag], 0, 1; setp.ne.u32 p, r, 0; @p bra wait;\n";
  const std::string work = "st.u32 [data], 1;\n";
  const std::string unlock = "atom.exch.b32 r, [flag], 0;";
  const ParseOptions launch = {.groups = {2}, .threads = {1}};
  EXPECT_THAT(words_on(lock + work + unlock, launch),
              HasSubstr("put __threadfence() before that write and after that read"));
  EXPECT_THAT(words_on(lock + work + "membar.gl;" + unlock, launch),
              HasSubstr("put __threadfence() after that read"));
}

}  // namespace
}  // namespace fenceline::compile
