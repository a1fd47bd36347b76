// expect vulkan --set member=3 --set element=7 --set count=31 --set divisor=1: memory_error=no assert_fails=no
// expect vulkan --set member=4 --set divisor=1: memory_error=yes
// expect vulkan --set member=-1 --set divisor=1: memory_error=yes
// expect vulkan --set element=8 --set divisor=1: memory_error=yes
// expect vulkan --set element=131072 --set divisor=1: memory_error=yes
// expect vulkan --set far=268435456 --set divisor=1: memory_error=yes
// expect vulkan --set count=32 --set divisor=1: memory_error=yes
// expect vulkan: assert_fails=yes
#version 450

layout(push_constant) uniform Indices { int member; int element; int far; uint count; uint divisor; };
layout(binding = 0) buffer Record { uint fixed_part[4]; uint rest[]; };
layout(binding = 1) buffer Next { uint next[]; };
shared uint tile[8];
shared uint neighbour[8];

void main() {
  fixed_part[member] = 1u;
  tile[element] = neighbour[0] = 2u;
  rest[far] = next[0];
  if (1u << count != 0u) rest[1] = 6u / divisor;
}
