// The last workgroup to finish checks what all have done.
// expect vulkan --groups 2: race=no assert_fails=no memory_error=no
// expect vulkan --groups 2 -D ORDER=gl_SemanticsRelaxed: assert_fails=yes
#version 460
#extension GL_GOOGLE_include_directive : require
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "expect.glsl"

#ifndef ORDER
#define ORDER gl_SemanticsAcquireRelease
#endif
#define READ(x) atomicLoad(x, gl_ScopeDevice, 0, gl_SemanticsRelaxed)

layout(binding = 0) buffer Totals { uint done; int least; uint most; uint bits; float sum; uint64_t wide; };

void main() {
  const uint id = gl_WorkGroupID.x;
  atomicMin(least, -1 - int(id));
  atomicMax(most, 0x80000000u + id);
  atomicXor(bits, 3u << id);
  atomicAdd(sum, 0.25);
  atomicAdd(wide, 0xFFFFFFFFul);
  if (atomicAdd(done, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, ORDER) == 0u) return;
  EXPECT(READ(least) == -2 && READ(most) == 0x80000001u && READ(sum) == 0.5 && READ(wide) == 0x1FFFFFFFEul);
  EXPECT(atomicCompSwap(bits, 4u, 9u) == 5u && atomicCompSwap(bits, 5u, 9u) == 5u && atomicExchange(bits, 0u) == 9u);
}
