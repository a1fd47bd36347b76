// The workgroup size is a specialization constant.
// expect vulkan --set SIZE=64: race=no assert_fails=no memory_error=no hang=no
// expect vulkan --set 0=16 --groups 2: race=no assert_fails=no
// expect vulkan --set SIZE=64 -D SYNC=subgroupBarrier --subgroup-size 64: race=no
// expect vulkan --set SIZE=64 -D SYNC=subgroupBarrier --subgroup-size 32: race=yes
// expect vulkan --set SIZE=48: memory_error=yes
// refuse vulkan: give it, as in --set SIZE=64
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_basic : require
#include "expect.glsl"

#ifndef SYNC
#define SYNC barrier
#endif

layout(constant_id = 0) const uint SIZE = 1;
layout(local_size_x_id = 0) in;
shared uint keys[SIZE];

void main() {
  const uint id = gl_LocalInvocationIndex;
  keys[id] = (id * 37u + 11u) % gl_WorkGroupSize.x;
  for (uint run = 2u; run <= SIZE; run *= 2u) {
    for (uint gap = run / 2u; gap > 0u; gap /= 2u) {
      SYNC();
      const uint other = id ^ gap;
      if (other > id && (keys[id] > keys[other]) == ((id & run) == 0u)) {
        const uint key = keys[id];
        keys[id] = keys[other];
        keys[other] = key;
      }
    }
  }
  SYNC();
  EXPECT(keys[id] == id);
}
