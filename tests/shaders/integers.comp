// expect vulkan: assert_fails=no memory_error=no
// expect vulkan --set zero=1: assert_fails=yes
// also optimised
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "expect.glsl"

void main() {
  EXPECT(U(7u) - 9u == 0xFFFFFFFEu && U(0x80000001u) * 2u == 2u);
  EXPECT(U(0xFFFFFFFFu) / 2u == 0x7FFFFFFFu && U(17u) % 5u == 2u && I(-7) / 2 == -3 && I(17) % 5 == 2);
  EXPECT(I(-1) < 0 && !(U(0xFFFFFFFFu) < 1u) && I(-2) <= -2 && I(3) > -3 && U(3u) >= 3u && -I(4) == -4);
  EXPECT(I(-8) >> 1 == -4 && U(0x80000000u) >> 31 == 1u && U(3u) << 31 == 0x80000000u && ~U(1u) == 0xFFFFFFFEu);
  EXPECT(min(I(-1), 1) == -1 && max(U(0xFFFFFFFFu), 1u) > 1u && clamp(I(-9), -2, 2) == -2);
  EXPECT(abs(I(-3)) == 3 && sign(I(-3)) == -1 && sign(I(0)) == 0);
  EXPECT(bitCount(I(-1)) == 32 && findLSB(U(24u)) == 3 && findLSB(U(0u)) == -1);
  EXPECT(findMSB(U(24u)) == 4 && findMSB(U(0u)) == -1 && findMSB(I(-1)) == -1 && findMSB(I(-9)) == 3);
  EXPECT(bitfieldReverse(U(0x12345678u)) == 0x1E6A2C48u);
  EXPECT(bitfieldExtract(U(0xABCDu), 4, 8) == 0xBCu && bitfieldExtract(I(0xABCD), 4, 8) == -0x44);
  EXPECT(bitfieldExtract(I(-5), 0, 32) == -5 && bitfieldExtract(I(-5), 32, 0) == 0);
  EXPECT(bitfieldInsert(U(0xFFFFu), 0x12u, 4, 8) == 0xF12Fu && bitfieldInsert(U(1u), 9u, 0, 32) == 9u);

  uint carry, high, low;
  EXPECT(uaddCarry(U(0xFFFFFFFFu), 2u, carry) == 1u && carry == 1u);
  EXPECT(usubBorrow(U(1u), 2u, carry) == 0xFFFFFFFFu && carry == 1u);
  umulExtended(U(0xFFFFFFFFu), 16u, high, low);
  EXPECT(high == 15u && low == 0xFFFFFFF0u);
  ivec2 upper, lower;
  imulExtended(I(ivec2(-2, 0x40000000)), ivec2(3, 8), upper, lower);
  EXPECT(upper == ivec2(-1, 2) && lower == ivec2(-6, 0));

  EXPECT(int(int8_t(I(200))) == -56 && uint(uint8_t(U(250u)) + uint8_t(10)) == 4u);
  EXPECT(int16_t(I(-300)) / int16_t(7) == int16_t(-42) && int64_t(I(-1)) == -1l);
  EXPECT(uint64_t(U(1u)) << 40 == 0x10000000000ul && int64_t(I(-256)) >> 4u == -16l);
  EXPECT(unpack32(0x100000002ul + zero) == uvec2(2, 1) && pack32(u8vec4(U(uvec4(1, 2, 3, 4)))) == 0x04030201u);

  const bvec3 less = lessThan(I(ivec3(1, 5, -2)), ivec3(2));
  EXPECT(any(less) && !all(less) && mix(ivec3(7), ivec3(8), less) == ivec3(8, 7, 8) && (less.x ^^ less.y));
}
