// expect vulkan --subgroup-size 4: assert_fails=no memory_error=no hang=no
// expect vulkan --subgroup-size 32: assert_fails=no memory_error=no
// expect vulkan --subgroup-size 128: assert_fails=no memory_error=no
// expect vulkan --subgroup-size 2: assert_fails=yes
// expect vulkan --subgroup-size 32 -D VARYING_ID=1: assert_fails=yes
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#include "expect.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

void main() {
  const uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize;
  EXPECT(gl_SubgroupID * size + lane == gl_LocalInvocationID.y * 16u + gl_LocalInvocationID.x);
  EXPECT(gl_NumSubgroups * size == 128u);
  EXPECT(subgroupElect() == (lane == 0u));
  EXPECT(subgroupAny(lane == 1u));
  EXPECT(!subgroupAll(lane != 1u));
  EXPECT(subgroupAllEqual(vec2(gl_SubgroupID, 1)));
  EXPECT(!subgroupAllEqual(uvec2(1, lane)));

  EXPECT(subgroupAdd(uvec2(1, lane)) == uvec2(size, size * (size - 1u) / 2u));
  EXPECT(subgroupExclusiveAdd(0.5) == 0.5 * lane);
  EXPECT(subgroupInclusiveMin(-int(lane)) == -int(lane));
  EXPECT(subgroupExclusiveMax(int(lane)) == (lane == 0u ? int(0x80000000u) : int(lane) - 1));
  EXPECT(subgroupMax(-1.0 - lane) == -1.0);
  EXPECT(subgroupOr(lane) == size - 1u);
  EXPECT(subgroupInclusiveXor(true) == (lane % 2u == 0u));
  EXPECT(subgroupClusteredMul(2u, 4) == 16u);

  const uvec4 odd = subgroupBallot(lane % 2u == 1u);
  EXPECT(subgroupBallotBitCount(odd) == size / 2u && subgroupBallotExclusiveBitCount(odd) == lane / 2u);
  EXPECT(subgroupBallotFindLSB(odd) == 1u && subgroupBallotFindMSB(odd) == size - 1u);
  EXPECT(subgroupInverseBallot(odd) == subgroupBallotBitExtract(odd, lane));
  EXPECT(subgroupBallotBitCount(gl_SubgroupGtMask) == size - 1u - lane);
  EXPECT(subgroupBallotFindMSB(gl_SubgroupLeMask) == lane && subgroupBallotFindLSB(gl_SubgroupEqMask) == lane);

  EXPECT(subgroupBroadcast(lane, U(2u)) == 2u);
  EXPECT(subgroupBroadcastFirst(gl_LocalInvocationIndex) == gl_SubgroupID * size);
  EXPECT(subgroupShuffle(lane, size - 1u - lane) == size - 1u - lane);
  EXPECT(subgroupShuffleXor(lane, 3u) == (lane ^ 3u));
  EXPECT(subgroupQuadBroadcast(lane, 2u) == (lane & ~3u) + 2u);
  EXPECT(subgroupQuadSwapVertical(lane) == (lane ^ 2u));
  // The first and the last lane get values that they must not use.
  const uint before = subgroupShuffleUp(lane, 1u), after = subgroupShuffleDown(lane, 1u);
#ifdef VARYING_ID
  quotients[gl_LocalInvocationIndex] = subgroupBroadcast(lane, lane);
#endif
  if (lane > 0u && lane < size - 1u) EXPECT(before + 2u == after);
}
