// expect vulkan: assert_fails=no memory_error=no hang=no
// expect vulkan -D UNSET=1: memory_error=yes
// also optimised
#version 460
#extension GL_GOOGLE_include_directive : require
#include "expect.glsl"

struct Pair { ivec2 sides; bool is_set; };
int calls = 0;

int classify(int x) {
  ++calls;
  int result = 0;
  switch (x) {
    case -1: return 10;
    case 2: result += 1;
    case 3: result += 2; break;
    default: result = 7;
  }
  return result;
}

void swap(inout Pair pair, out int sum) {
  pair = Pair(pair.sides.yx, !pair.is_set);
  sum = pair.sides.x + pair.sides.y;
}

// The second call must not find what the first has left.
int remembered(bool sets) {
  int values[4];
  if (sets) values[zero] = 1;
  return values[zero];
}

void main() {
  EXPECT(classify(I(-1)) == 10 && classify(I(2)) == 3 && classify(I(3)) == 2 && classify(I(9)) == 7 && calls == 4);

  // Optimised, these are phis that read each other.
  uint a = 0u, b = 1u;
  for (uint i = 0u; i < U(12u); ++i) {
    if (i == 3u) continue;
    if (i == 8u) break;
    const uint old = a;
    a = b;
    b = old;
  }
  EXPECT(a == 1u && b == 0u);

  Pair pairs[3] = {Pair(ivec2(1, 2), true), Pair(ivec2(3, 4), false), Pair(ivec2(5, 6), true)};
  int sum;
  swap(pairs[U(1u)], sum);
  EXPECT(sum == 7 && pairs[1] == Pair(ivec2(4, 3), true) && pairs[2].sides[U(1u)] == 6);

  for (int turn = 0; turn < 2; ++turn) {
#ifdef UNSET
    EXPECT(remembered(turn == 0) == 1);
#else
    EXPECT(remembered(true) == 1);
#endif
  }
}
