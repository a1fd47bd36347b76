// Invocations meet only in one iteration of each loop around them.
// expect vulkan --no-lockstep -D CASE=BREAK -D MEET=barrier(): hang=yes
// expect vulkan --no-lockstep -D CASE=BREAK -D MEET=barrier() --set spread=0: hang=no
// expect vulkan --no-lockstep -D CASE=RETURN -D MEET=barrier(): hang=yes
// expect vulkan --no-lockstep -D CASE=FOLDED -D MEET=barrier(): hang=yes
// expect vulkan --no-lockstep -D CASE=INNER -D MEET=barrier(): hang=yes
// expect vulkan -D CASE=BREAK -D MEET=lead(): race=yes
// expect vulkan -D CASE=BREAK -D MEET=lead() --set spread=0: race=no hang=no
// expect vulkan -D CASE=RETURN -D MEET=lead(): race=yes
// expect vulkan -D CASE=OUTER -D MEET=barrier(): hang=no
// expect vulkan -D CASE=OUTER -D MEET=lead(): race=no hang=no
#version 450
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 2) in;
layout(constant_id = 0) const uint spread = 1u;
layout(constant_id = 1) const bool stops = true;
layout(binding = 0) buffer Result { uint leader; };

void lead() {
  if (subgroupElect()) leader = gl_LocalInvocationIndex;
}

void BREAK(uint turn) {
  for (uint i = 0u; i < 2u; ++i) {
    if (i != turn) continue;
    MEET;
    break;
  }
}

void RETURN(uint turn) {
  for (uint i = 0u; i < 2u; ++i) {
    for (uint j = 0u; i == turn; ++j) {
      if (j == 0u) continue;
      MEET;
      return;
    }
  }
}

void FOLDED(uint turn) {
  for (uint i = 0u; i < 2u; ++i) {
    if (i != turn) continue;
    MEET;
    if (stops) break;
  }
}

// Nothing comes between the starts of the two loops.
void INNER(uint turn) {
  uint steps = 0u, rounds = 0u;
  do {
    do {
      if (++steps == 2u) MEET;
    } while (steps < 2u && turn == 0u);
  } while (++rounds < 2u);
}

void OUTER(uint turn) {
  uint steps = 0u, rounds = 0u;
  do {
    while (steps < 3u * turn) ++steps;
    MEET;
  } while (++rounds < 2u);
}

void main() { CASE(gl_LocalInvocationIndex * spread); }
