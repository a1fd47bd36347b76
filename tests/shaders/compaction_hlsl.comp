// HLSL: each group counts what it keeps, reserves room for that, and writes it.
// expect vulkan --groups 2 --set count=50 --cflag -D --cflag -e --cflag main: race=no memory_error=no hang=no
// expect vulkan --groups 2 --set count=50 --cflag -D --cflag -e --cflag main -D NO_SYNC=1: race=yes

cbuffer Parameters : register(b0) { uint count; };
StructuredBuffer<float4> points : register(t1);
RWStructuredBuffer<float4> kept : register(u2);
RWByteAddressBuffer total : register(u3);
groupshared uint in_group;
groupshared uint first;

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  if (index == 0) in_group = 0;
  GroupMemoryBarrierWithGroupSync();
  const bool keeps = id.x < count && id.x % 16 == 1 && points[id.x].w >= 0;
  uint slot;
  if (keeps) InterlockedAdd(in_group, 1, slot);
  GroupMemoryBarrierWithGroupSync();
  if (index == 0) total.InterlockedAdd(0, in_group, first);
#ifndef NO_SYNC
  GroupMemoryBarrierWithGroupSync();
#endif
  if (keeps) kept[first + slot] = points[id.x];
}
