// Lanes that have disagreed in a switch, or about a continue, may be apart until that construct ends.
// expect vulkan -D CASE=NEXT_TURN: race=yes
// expect vulkan -D CASE=NEXT_TURN --set spread=0: race=no hang=no
// expect vulkan -D CASE=LATE_BREAK: race=yes
// expect vulkan -D CASE=LATE_BREAK --set spread=0: race=no hang=no
// expect vulkan -D CASE=SWITCH: race=yes
// expect vulkan -D CASE=SWITCH --set spread=0: race=no hang=no
// expect vulkan -D CASE=NESTED: race=yes
// expect vulkan -D CASE=NESTED --set spread=0: race=no hang=no
// expect vulkan -D CASE=BARRIER --no-lockstep: race=yes
// expect vulkan -D CASE=BARRIER --no-lockstep --set spread=0: race=no hang=no
// expect vulkan -D CASE=AFTER: race=no hang=no
// expect vulkan -D CASE=WAIT --groups 2 --scheduler fair: race=no hang=no
// expect vulkan -D CASE=WAIT --scheduler fair: hang=yes
// expect vulkan -D CASE=WAIT_ALONE --groups 2 --scheduler fair --no-lockstep: race=yes
// Lanes may leave a wait in different iterations, even if none leaves it in the first.
// expect vulkan -D CASE=WAIT_LONGER -D MEET=lead() --groups 2 --scheduler fair --no-lockstep: race=unknown
// expect vulkan -D CASE=WAIT_LONGER -D MEET=barrier() --groups 2 --scheduler fair --no-lockstep: hang=unknown
// expect vulkan -D CASE=WAIT_FIRST --groups 2 --scheduler fair --no-lockstep: race=no hang=no
#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 2) in;
layout(constant_id = 0) const uint spread = 1u;
layout(binding = 0) coherent buffer Result { uint leader, flag, own[2]; };

void lead() {
  if (subgroupElect()) leader = gl_LocalInvocationIndex;
}

void NEXT_TURN(uint way) {
  for (uint i = 0u; i < 3u; ++i) {
    if (i == 2u) lead();
    if (i == way) continue;
    own[gl_LocalInvocationIndex] = i;
  }
}

void LATE_BREAK(uint way) {
  for (uint i = 0u;; ++i) {
    if (i < 2u) {
      if (i == way) continue;
    } else {
      lead();
      break;
    }
  }
}

void SWITCH(uint way) {
  switch (way) {
    case 0u: own[gl_LocalInvocationIndex] = 1u;
    case 1u: lead();
  }
}

void NESTED(uint way) {
  switch (way + 1u) {
    default: SWITCH(0u);
  }
}

void BARRIER(uint way) {
  if (gl_LocalInvocationIndex == 0u) leader = 1u;
  switch (way) {
    case 0u:
    case 1u: subgroupBarrier();
  }
  if (gl_LocalInvocationIndex == 1u) leader = 2u;
}

void AFTER(uint way) {
  for (uint round = 0u; round < 2u; ++round) {
    for (uint i = 0u; i < 2u; ++i) {
      if (i == 0u) lead();
      if (i == way) continue;
      own[gl_LocalInvocationIndex] = i;
    }
    switch (way) {
      case 0u: own[gl_LocalInvocationIndex] = 1u;
    }
    lead();
  }
}

void WAIT(uint way) {
  if (gl_WorkGroupID.x == 1u) {
    atomicExchange(flag, 1u);
    return;
  }
  while (true) {
    if (!subgroupAll(atomicLoad(flag, gl_ScopeDevice, 0, 0) == 1u)) continue;
    if (subgroupAny(atomicLoad(flag, gl_ScopeDevice, 0, 0) == 1u)) break;
  }
  lead();
}

void WAIT_ALONE(uint way) {
  if (gl_WorkGroupID.x == 1u) {
    atomicExchange(flag, 1u);
    return;
  }
  while (true) {
    if (atomicLoad(flag, gl_ScopeDevice, 0, 0) == 0u) continue;
    lead();
    break;
  }
}

#ifdef MEET
void WAIT_LONGER(uint way) {
  if (gl_WorkGroupID.x == 1u) {
    atomicExchange(flag, 1u);
    return;
  }
  for (uint turned = 0u;; turned = 1u) {
    if ((atomicLoad(flag, gl_ScopeDevice, 0, 0) & turned) != 0u) {
      MEET;
      break;
    }
  }
}
#endif

void WAIT_FIRST(uint way) {
  if (gl_WorkGroupID.x == 1u) {
    atomicExchange(flag, 1u);
    return;
  }
  for (uint round = 0u; round < 2u; ++round) {
    while (atomicLoad(flag, gl_ScopeDevice, 0, 0) == 0u) {}
    lead();
    barrier();
  }
}

void main() { CASE(gl_LocalInvocationIndex * spread); }
