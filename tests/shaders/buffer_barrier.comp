// A memory barrier before barrier() only releases. It takes another after it to acquire.
// expect vulkan: race=yes
// expect vulkan -D ACQUIRES=1: race=no assert_fails=no hang=no
#version 450
#include "expect.glsl"

layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Cells { uint cells[4]; };

void main() {
  const uint id = gl_LocalInvocationIndex;
  cells[id] = id;
  memoryBarrierBuffer();
  barrier();
#ifdef ACQUIRES
  memoryBarrierBuffer();
#endif
  EXPECT(cells[3u - id] == 3u - id);
}
