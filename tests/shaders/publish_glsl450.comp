// Without the Vulkan memory model, it takes a coherent buffer and a barrier on each side to pass a message.
// expect vulkan --groups 2 -D QUALIFIER=coherent -D FENCE=memoryBarrierBuffer: race=no hang=no
// expect vulkan --groups 2 -D QUALIFIER=volatile -D FENCE=memoryBarrier: race=no
// expect vulkan --groups 2 -D QUALIFIER=restrict -D FENCE=memoryBarrierBuffer: race=yes
// expect vulkan --groups 2 -D QUALIFIER=coherent -D FENCE=memoryBarrierShared: race=yes
// expect vulkan --groups 2 -D QUALIFIER=coherent -D FENCE=groupMemoryBarrier: race=yes
#version 450

layout(binding = 0) buffer Control { uint ticket; uint ready; uint copy; };
layout(binding = 1) QUALIFIER buffer Message { uint message; };

void main() {
  if (atomicAdd(ticket, 1u) == 0u) {
    message = 1u;
    FENCE();
    atomicExchange(ready, 1u);
  } else {
    while (atomicOr(ready, 0u) == 0u) {}
    FENCE();
    copy = message;
  }
}
