// Variables with one binding are one object only if they are descriptors of one kind.
// expect vulkan -D OTHER=1: race=no assert_fails=no
// expect vulkan -D OTHER=0: race=yes
#version 460
#include "expect.glsl"

layout(local_size_x = 2) in;
layout(binding = 0) uniform Constants { uint constant; };
layout(binding = 0, r32ui) uniform uimage1D line;
layout(binding = 0) buffer First { uint first; };
layout(binding = OTHER) readonly buffer Second { uint second; };

void main() {
  if (gl_LocalInvocationIndex == 0u) first = 1u;
  else EXPECT(constant + second + imageLoad(line, 0).x == 0u);
}
