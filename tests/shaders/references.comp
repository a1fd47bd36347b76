// Buffers that are reached through their addresses.
// expect vulkan --groups 2 --set raw=buffer --set source.values=1,2: race=no memory_error=no assert_fails=no
// expect vulkan --groups 2 --set raw=buffer --set source.values=1,1: race=yes
// expect vulkan --set source.values=1: memory_error=yes
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(buffer_reference) buffer Values { uint values[]; };
layout(push_constant) uniform Addresses { Values source; Values target; uint64_t raw; };

void main() {
  const uint index = source.values[gl_WorkGroupID.x];
  target.values[index] = 1u / index;
  Values(raw + 16u * gl_WorkGroupID.x).values[1] = index;
}
