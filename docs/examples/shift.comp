#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint cells[64];

void main() {
  const uint own = gl_LocalInvocationIndex;
  cells[own] = data[gl_GlobalInvocationID.x];
  data[gl_GlobalInvocationID.x] = cells[(own + 1) % 64];
}
