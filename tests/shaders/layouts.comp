// Two views of one binding must agree on where each value is.
// expect vulkan --set scale=2.5 --set pair=3,-4 --set list=7,8,9 --set COUNT=3: assert_fails=no memory_error=no race=no
// expect vulkan --set Push.scale=2.5 --set pair=3,-4 --set Input.list=7,8,9 --set 5=3: assert_fails=no
// expect vulkan --set scale=2.5 --set pair=3,-4 --set list=7,8,9: assert_fails=yes
// expect vulkan --set scale=2.5 --set pair=3,-4 --set list=7,8 --set list.length=2 --set COUNT=3: memory_error=yes
// refuse vulkan --set scal=1: did you mean 'scale'?
// refuse vulkan --set pair=1,2,3: has 3 values, but there is room for 2
// refuse vulkan --set pair=1.5: needs an integer of 32 bits, not '1.5'
// refuse vulkan --entry other: there is no entry point 'other', only: main
#version 460
#extension GL_GOOGLE_include_directive : require
#include "expect.glsl"

layout(constant_id = 5) const int COUNT = 1;
const int TWICE = COUNT * 2 + (COUNT > 2 ? 1 : 0);

struct Item { float weight; vec3 place; };
layout(push_constant) uniform Push { float scale; ivec2 pair; };
layout(std140, binding = 0) buffer Typed {
  float sparse[2];
  mat2x3 by_column;
  layout(row_major) mat2x3 by_row;
  Item items[2];
};
layout(std430, binding = 0) buffer Raw { float words[]; };
layout(std430, binding = 1) buffer Input { uint header; uint list[]; };
layout(std430, binding = 2) buffer Each { uint value; } each[3];
shared int doubled[TWICE];

void main() {
  EXPECT(scale == 2.5 && pair == ivec2(3, -4) && doubled.length() == 7);
  EXPECT(header == 0u && list[2] == 9u && list.length() == 3);

  sparse[1] = 1.0;
  by_column = by_row = mat2x3(2, 3, 4, 5, 6, 7);
  items[U(1u)] = Item(8.0, vec3(9, 10, 11));
  EXPECT(words[4] == 1.0 && words[9] == 3.0 && words[12] == 5.0 && words[17] == 5.0 && words[20] == 3.0);
  EXPECT(by_row[U(1u)] == vec3(5, 6, 7) && words[36] == 8.0 && words[42] == 11.0);

  each[U(2u)].value = 1u;
  EXPECT(each[0].value == 0u && each[1].value == 0u && each[2].value == 1u);
}
