#include "ptx/reader.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>

namespace fenceline::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

machine::GpuProgram program_in(const std::string& text, const Request& request = {}) {
  return read(Source("t.ptx", ".version 8.8 .target sm_90 .address_size 64\n" + text), request);
}

/// The code is on line 3.
std::string kernel_with(const std::string& code) {
  return ".shared .u32 s; .entry k() { .reg .pred p; .reg .b32 r; .reg .b64 d;\n" + code + "\n}";
}

std::string error_in(const std::string& text, const Request& request = {}) {
  try {
    program_in(text, request);
    return "no error";
  } catch (const Error& error) {
    return error.what();
  }
}

template <typename Number>
Number number_in(const machine::GpuProgram& program, const std::string& name, std::size_t offset = 0) {
  const auto global = std::ranges::find(program.device.globals, name, &machine::Variable::name);
  Number number{};
  if (global == program.device.globals.end() || global->bytes.size() < offset + sizeof number) {
    ADD_FAILURE() << name << " has no such bytes";
  } else {
    std::memcpy(&number, global->bytes.data() + offset, sizeof number);
  }
  return number;
}

TEST(PtxReader, PointsAtABadInstruction) {
  const Cases cases = {
      {"add.u32 r, r, q;", "3:15: error: 'q' is not declared"},
      {"add.u32 r, r;", "3:1: error: 'add.u32' takes 3 operands, not 2"},
      {"add.u32 r, r, r", "3:16: error: expected ';'"},
      {"add.u64 d, r, 1;", "3:12: error: 'r' has fewer than the 64 bits that are read"},
      {"add.u64 r, d, 1;", "3:9: error: 'r' has fewer than the 64 bits that are written"},
      {"mov.u32 1, r;", "3:9: error: expected a register"},
      {"mov.u32 r, %tid;", "3:12: error: '%tid' needs '.x', '.y' or '.z'"},
      {"mov.u32 r, 09;", "3:12: error: '09' is not a number"},
      {"mov.u32 r, 1 / 0;", "3:14: error: this cannot be worked out as a constant"},
      {"@r ret;", "3:2: error: 'r' is no predicate"},
      {"bra r;", "3:5: error: expected a label"},
      {"L: L: ret;", "3:4: error: 'L' is already declared"},
      {"{ .reg .b32 t; } mov.u32 t, 0;", "3:26: error: 't' is not declared"},
      {"ld.global.u32 r, [s];", "3:19: error: 's' is in another state space"},
      {"ld.global.u32 r, d;", "3:18: error: expected an address"},
      {"ld.global.v2.u32 {r, r, r}, [d];", "3:18: error: expected a vector of 2 elements"},
      {"st.const.u32 [d], r;", "3:1: error: a kernel cannot write to constant memory"},
      {"call k;", "3:6: error: a kernel cannot be called"},
      {"cp.async.ca.shared.global [s], [d], 5;", "3:37: error: the size of a copy must be 4, 8 or 16"},
      {"vadd2.u32.u32.u32 r, r.h4, r, r;", "3:22: error: expected a selector such as '.h10'"},
      {"mov.u32 r, " + std::string(300, '(') + "1;", "error: this is nested past the limit"},
  };
  for (const auto& [code, error] : cases) EXPECT_THAT(error_in(kernel_with(code)), HasSubstr(error));
}

TEST(PtxReader, PointsAtABadDeclaration) {
  const Cases cases = {
      {".address_size 32", "2:15: error: only addresses of 64 bits are supported"},
      {"#include <x>", "2:1: error: PTX has no preprocessor"},
      {"/* ", "2:1: error: this comment has no end"},
      {".global .u33 x;", "2:9: error: '.u33' is not a type"},
      {".global .align 3 .u8 x;", "2:16: error: an alignment must be a power of 2"},
      {".global .u8 x[1] = {1, 2};", "2:24: error: 'x' has no room for this value"},
      {".global .u8 x[2][2] = {{1}, {2}};", "2:30: error: fill the row before this value"},
      {".global .u8 x[1 << 40];", "2:15: error: 'x' has more than the limit"},
      {".shared .u8 x = 1;", "2:15: error: only a '.global' or a '.const' variable can have an initialiser"},
      {".entry k() { ret;", "2:18: error: expected '}' before the end of the file"},
      {".func f() {}", "t.ptx: error: the file has no kernel"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(error_in(text), HasSubstr(error));
}

TEST(PtxReader, LeavesWhatItLacksToTheThreadThatReachesIt) {
  const Cases cases = {
      {"wgmma.fence.sync.aligned;", "the instruction 'wgmma.fence.sync.aligned' is not supported"},
      {"tex.1d.v4.u32.s32 {r, r, r, r}, [d, {r}];", "'tex.1d.v4.u32.s32' is not supported"},
      {"add.new.u32 r, r, 1;", "'.new' is not known there"},
      {"ld.release.gpu.u32 r, [d];", "it cannot have that order"},
      {"ld.acquire.u32 r, [d];", "it needs a modifier such as '.gpu'"},
      {"shfl.up.b32 r, r, 1, 0;", "it needs '.sync' and a mask"},
      {"st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [r], r, [r];",
       "'.async' is not known there"},
      {"cp.async.bulk.commit_group;", "it uses the async proxy"},
      {"fence.acquire.sync_restrict::shared::cluster.cluster;",
       "'.sync_restrict::shared::cluster' is not known"},
      {"mov.u32 r, %smid;", "the register '%smid' is not supported"},
      {"@%is_explicit_cluster ret;", "the register '%is_explicit_cluster' is not supported"},
      {"call _Z5outeri, (r);", "the function 'outer' is not defined in this file"},
  };
  for (const auto& [code, reason] : cases) {
    const machine::Image image =
        program_in(".extern .func _Z5outeri(.reg .b32 n); " + kernel_with(code)).device;
    const auto fail = std::ranges::find(image.code, machine::Opcode::Fail, &machine::Instruction::op);
    ASSERT_NE(fail, image.code.end()) << code;
    EXPECT_EQ(image.messages[fail->other].kind, FailureKind::Unsupported);
    EXPECT_THAT(image.messages[fail->other].reason, HasSubstr(reason));
    EXPECT_EQ(image.places[image.place_of[fail - image.code.begin()]].frame.line, 3);
  }
}

TEST(PtxReader, WorksOutConstantExpressions) {
  const std::vector<std::pair<std::string, std::int64_t>> cases = {
      {"1 + 2 * 3 << 1", 14}, {"010 + 0x10 + 0b10", 26}, {"-7 / 2", -3},        {"-8 >> 1", -4},
      {"-1 < 1U", 0},         {"(.s64)~0 < 0", 1},       {"2 && 4 ? 5 : 6", 5}, {"0.5 * 3.0 >= 1.5", 1},
      {"WARP_SZ - 1", 31},    {"0xFF00(0x1234)", 0x12}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(number_in<std::int64_t>(program_in(".global .s64 x = " + text + "; .entry k() {}"), "x"), value)
        << text;
}

TEST(PtxReader, FollowsLinesThroughInlinedCalls) {
  const machine::Image image = program_in(R"(.entry _Z4mainv() {
      .loc 1 20 5
      .loc 2 7 3, function_name name, inlined_at 1 20 5
      trap;
    }
    .file 1 "caf\303\251.cu"
    .file 2 "/toolkit/header.h"
    .section .debug_str { name: .b8 95, 90, 49, 102, 118, 0 })",
                                          {.system_folders = {"/toolkit"}})
                                   .device;
  const machine::Place& inner = image.places[image.place_of.at(0)];
  const Frame& outer = image.places.at(inner.inlined_at).frame;
  const auto text = [](const Frame& at) { return fmt::format("{} {}:{}", at.function, at.file, at.line); };
  EXPECT_EQ(text(inner.frame), "f /toolkit/header.h:7");
  EXPECT_EQ(inner.frame.owner, Frame::Owner::Standard);
  EXPECT_EQ(text(outer), "main café.cu:20");
  EXPECT_EQ(outer.owner, Frame::Owner::User);
}

TEST(PtxLaunch, ChoosesAKernel) {
  const std::string text =
      ".entry _ZN2ns3oneIiEEvv() {} .entry _Z3twoi(.param .u32 a) {} .entry _Z3twof(.param .f32 a) {}";
  EXPECT_EQ(program_in(text, {.entry = "one"}).kernels.at(0).name, "ns::one<int>");
  EXPECT_EQ(program_in(text, {.entry = "_Z3twof"}).kernels.at(0).symbol, "_Z3twof");
  EXPECT_EQ(program_in(text, {.has_host = true}).kernels.size(), 3);
  EXPECT_THAT(error_in(text), HasSubstr("choose one of ns::one<int>, _Z3twoi, _Z3twof with --entry"));
  EXPECT_THAT(error_in(text, {.entry = "tow"}), HasSubstr("the file has no kernel 'tow'"));
}

TEST(PtxLaunch, KeepsToWhatTheKernelRequires) {
  const std::string text = ".entry k() .reqntid 8, 2 .reqnctapercluster 2 {}";
  const machine::Launch launch = program_in(text).launch.value();
  EXPECT_THAT(launch.threads, ElementsAre(8, 2, 1));
  EXPECT_THAT(launch.groups, ElementsAre(2, 1, 1));
  EXPECT_THAT(program_in(".entry k() {}").launch.value().threads, ElementsAre(32, 1, 1));
  EXPECT_THAT(error_in(text, {.threads = {16}}), HasSubstr("'k' requires --threads 8,2,1"));
  EXPECT_THAT(error_in(text, {.groups = {3}}), HasSubstr("--groups must be a multiple of the cluster"));
  EXPECT_THAT(error_in(".entry k() {}", {.threads = {64, 32}}), HasSubstr("at most 1024 threads"));
}

TEST(PtxLaunch, RefusesTooManyLiveRegisters) {
  const auto sum_of = [](int count) {
    std::string loads = fmt::format(".reg .b32 v<{}>; ld.shared.u32 r, [s];", count);
    std::string sums;
    for (int id = 0; id < count; ++id) {
      loads += fmt::format("ld.shared.u32 v{}, [s];\n", id);
      sums += fmt::format("add.u32 r, r, v{};\n", id);
    }
    return kernel_with(loads + sums + "st.shared.u32 [s], r;");
  };
  EXPECT_EQ(error_in(sum_of(1000)), "no error");
  EXPECT_THAT(error_in(sum_of(40'000)), HasSubstr("'k' keeps too many registers live: the limit is 16384"));
}

TEST(PtxLaunch, SetsNumbersBuffersAndMembers) {
  // `k(float*, short, S)`, where S has a number and a pointer.
  const std::string text = R"(.entry _Z1kPfs1S(.param .u64 data, .param .u16 n, .param .align 8 .b8 s[16]) {
      .reg .b64 d; .reg .f32 f;
      ld.param.f32 f, [s]; ld.param.u64 d, [s+8]; st.global.u8 [d], 1;
    })";
  const machine::GpuProgram program = program_in(
      text, {.values = {{"data", {"1", "2.5"}}, {"n", {"-3"}}, {"s+0", {"0.25"}}, {"s+8", {"1", "2"}}}});
  EXPECT_EQ(number_in<float>(program, "data", 4), 2.5);
  EXPECT_EQ(number_in<std::int16_t>(program, "the arguments", 8), -3);
  EXPECT_EQ(number_in<float>(program, "the arguments", 16), 0.25);
  EXPECT_EQ(number_in<std::uint16_t>(program, "s+8"), 0x0201);
  EXPECT_THAT(error_in(text, {.values = {{"n", {"70000"}}}}),
              HasSubstr("'70000' is not an integer of 16 bits"));
  EXPECT_THAT(error_in(text, {.values = {{"n", {"1", "2"}}}}), HasSubstr("too many values"));
  EXPECT_THAT(error_in(text, {.values = {{"m", {"1"}}}}), HasSubstr("only data, n, s+0, s+8"));
}

}  // namespace
}  // namespace fenceline::ptx
