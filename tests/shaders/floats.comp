// expect vulkan: assert_fails=no memory_error=no
// expect vulkan --set real_zero=0.5: assert_fails=yes
// also optimised
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "expect.glsl"

#define NEAR(a, b) (distance(a, b) < 1e-5)

void main() {
  const float infinite = 1.0 / real_zero, invalid = infinite - infinite;
  EXPECT(F(1.5) * 4.0 - 1.0 == 5.0 && F(1.0) / 8.0 == 0.125 && -F(2.0) < 0.0 && mod(F(-1.0), 3.0) == 2.0);
  EXPECT(isinf(-infinite) && isnan(invalid) && !(invalid >= 0.0) && invalid != invalid && infinite > 3e38);
  EXPECT(int(F(-2.9)) == -2 && uint(F(4e9)) == 4000000000u && float(I(-3)) == -3.0 && float(U(~0u)) > 4e9);
  EXPECT(floor(F(-1.5)) == -2.0 && ceil(F(1.2)) == 2.0 && roundEven(F(2.5)) == 2.0 && fract(F(-0.25)) == 0.75);
  EXPECT(abs(F(-2.0)) == 2.0 && sign(F(-2.0)) == -1.0 && clamp(F(3.0), 0.0, 1.0) == 1.0 && step(1.0, F(1.0)) == 1.0);
  EXPECT(mix(F(2.0), 4.0, 0.25) == 2.5 && smoothstep(0.0, 2.0, F(1.0)) == 0.5 && fma(F(2.0), 3.0, 1.0) == 7.0);
  EXPECT(NEAR(pow(F(2.0), 10.0), 1024.0) && NEAR(log(exp(F(2.0))), 2.0) && inversesqrt(F(4.0)) == 0.5);
  EXPECT(NEAR(sin(radians(F(30.0))), 0.5) && NEAR(atan(F(1.0), -1.0), 2.3561945));

  float whole;
  int exponent;
  EXPECT(modf(F(2.75), whole) == 0.75 && whole == 2.0 && frexp(F(24.0), exponent) == 0.75 && exponent == 5);
  EXPECT(ldexp(F(0.75), -1) == 0.375 && floatBitsToUint(F(1.0)) == 0x3F800000u);
  EXPECT(packUnorm4x8(F(vec4(0, 1, 2, 0.2))) == 0x33FFFF00u && unpackSnorm2x16(U(0x80007FFFu)) == vec2(1, -1));
  EXPECT(packHalf2x16(F(vec2(1, -65504))) == 0xFBFF3C00u && unpackHalf2x16(U(0x00013800u)) == vec2(0.5, 5.9604645e-8));

  EXPECT(float16_t(F(2048.0)) + 1.0hf == 2048.0hf && float16_t(F(0.5)) * 3.0hf == 1.5hf && isinf(float16_t(F(1e5))));
  EXPECT(double(F(1.0)) + 1e-12lf > 1.0lf && int64_t(double(F(-1e10))) == -10000000000l);

  const vec3 v = F(vec3(3, 0, 4));
  EXPECT(length(v) == 5.0 && NEAR(normalize(v), vec3(0.6, 0, 0.8)) && dot(v, v.zyx) == 24.0);
  EXPECT(cross(v, vec3(0, 1, 0)) == vec3(-4, 0, 3) && reflect(v, vec3(0, 0, 1)) == vec3(3, 0, -4));
  EXPECT(faceforward(v, v, v) == -v && NEAR(refract(v / 5.0, vec3(0, 0, -1), 1.0), v / 5.0));

  const mat2x3 m = mat2x3(F(vec3(1, 2, 3)), vec3(4, 5, 6));
  EXPECT(m * vec2(1, 10) == vec3(41, 52, 63) && vec3(1, 10, 100) * m == vec2(321, 654));
  EXPECT(transpose(m) * m == mat2(14, 32, 32, 77) && outerProduct(v, vec2(1, 2))[1] == 2.0 * v && (m * 2.0)[1].z == 12.0);
  const mat3 square = mat3(F(vec3(2, 0, 0)), vec3(1, 4, 0), vec3(3, 5, 8));
  EXPECT(determinant(square) == 64.0 && inverse(square) * square == mat3(1));
}
