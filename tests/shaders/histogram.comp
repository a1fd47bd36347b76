// A histogram of an image, through workgroup memory.
// expect vulkan --groups 2,2: race=no memory_error=no hang=no
// expect vulkan --groups 2,2 -D NO_CLEARING=1: memory_error=yes
// expect vulkan --groups 2,2 -D NO_BARRIER=1: race=yes
// expect vulkan --groups 2,2 --set picture.size=12,9: race=no memory_error=no
// expect vulkan --groups 2,2 --set picture.size=12,9 -D NO_GUARD=1: memory_error=yes
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D picture;
layout(binding = 1, r32ui) uniform uimageBuffer totals;
shared uint bins[64];

void main() {
  const uint id = gl_LocalInvocationIndex;
#ifndef NO_CLEARING
  bins[id] = 0u;
#endif
  barrier();
  const ivec2 place = ivec2(gl_GlobalInvocationID.xy);
#ifndef NO_GUARD
  if (all(lessThan(place, imageSize(picture))))
#endif
    atomicAdd(bins[uint(dot(imageLoad(picture, place).rgb, vec3(21.0)))], 1u);
#ifndef NO_BARRIER
  barrier();
#endif
  if (bins[id] != 0u) imageAtomicAdd(totals, int(id), bins[id]);
}
