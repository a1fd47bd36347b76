#include "machine/thread.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "machine/flow.hpp"

namespace fenceline::machine {
namespace {

using enum Opcode;

const std::vector<Object> one_cell = {{"x", {{"x", long_type}}, 8}};

Code code_of(std::vector<Instruction> instructions, std::vector<Value> frame, Register result,
             std::vector<machine::Loop> loops = {}) {
  Function function{.code = std::move(instructions), .loops = std::move(loops), .results = {result}};
  function.sites.resize(function.code.size());
  analyse(function, frame.size());
  return {{std::move(function)}, {{0, std::move(frame)}}, {}, Memory(one_cell)};
}

Value result_of(Instruction instruction, Value a, Value b = 0) {
  instruction.a = 1;
  instruction.b = 2;
  const Code code = code_of({instruction, {End}}, {0, a, b}, 0);
  Thread thread(code, 0);
  thread.start({});
  return thread.result(0);
}

Value bits(float number) { return std::bit_cast<std::uint32_t>(number); }
Value bits(double number) { return std::bit_cast<Value>(number); }

TEST(Machine, ComputesWithFloatsAsTheProcessorDoes) {
  EXPECT_EQ(result_of({.op = FloatAdd, .other = 32}, bits(0.1F), bits(0.2F)), bits(0.1F + 0.2F));
  EXPECT_EQ(result_of({.op = FloatSubtract, .other = 64}, bits(0.3), bits(0.1)), bits(0.3 - 0.1));
  EXPECT_EQ(result_of({.op = FloatMultiply, .other = 32}, bits(1e30F), bits(1e30F)), bits(INFINITY));
  EXPECT_EQ(result_of({.op = FloatDivide, .other = 32}, bits(1.0F), bits(3.0F)), bits(1.0F / 3.0F));
  EXPECT_EQ(result_of({.op = FloatEqual, .other = 32}, bits(NAN), bits(NAN)), 0);
  EXPECT_EQ(result_of({.op = FloatEqual, .other = 64}, bits(0.0), bits(-0.0)), 1);
  EXPECT_EQ(result_of({.op = FloatLess, .other = 64}, bits(-2.0), bits(-1.0)), 1);
}

TEST(Machine, ConvertsBetweenFloatsAndIntegers) {
  EXPECT_EQ(result_of({.op = IntegerToFloat, .type = {64, false}, .other = 32}, -1), bits(0x1p64F));
  EXPECT_EQ(result_of({.op = IntegerToFloat, .type = int_type, .other = 64}, -1), bits(-1.0));
  EXPECT_EQ(result_of({.op = FloatToInteger, .type = int_type, .other = 32}, bits(-2.9F)), -2);
  EXPECT_EQ(result_of({.op = FloatToInteger, .type = int_type, .other = 64}, bits(-1e20)), INT32_MIN);
  EXPECT_EQ(result_of({.op = FloatToInteger, .type = unsigned_type, .other = 64}, bits(1e20)), UINT32_MAX);
  EXPECT_EQ(result_of({.op = FloatToFloat, .type = {32}, .other = 64}, bits(0.1)), bits(0.1F));
}

TEST(Machine, GivesTheUpperHalfOfAProduct) { EXPECT_EQ(result_of({MultiplyHigh}, -1, -1), -2); }

TEST(Machine, TellsAnIdleIterationFromOneThatWrites) {
  // `do { old = exchange(x, 1); } while (old != 0);`
  enum : Register { Old, Address, One, Iterations };
  const Code code = code_of({{.op = Opcode::Loop, .a = Iterations},
                             {.op = Update, .target = Old, .a = Address},
                             {.op = FinishUpdate, .a = Address, .b = One, .c = Old},
                             {.op = JumpIf, .a = Old, .other = 0},
                             {End}},
                            {0, address_of(0), 1, 0}, Old, {{.header = 0, .end = 4}});
  for (const auto& [found, stop] : {std::pair(0, End), {1, Idle}, {2, Repeat}}) {
    Thread thread(code, 0);
    thread.start({});
    thread.resume({found});
    thread.resume();
    EXPECT_EQ(thread.now().op, stop) << found;
  }
}

}  // namespace
}  // namespace fenceline::machine
