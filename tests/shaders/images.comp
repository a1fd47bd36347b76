// expect vulkan --set table=5,6: assert_fails=no memory_error=no race=no
// expect vulkan --set table=5,6 --groups 2: race=yes
// refuse vulkan --set table=5,6 --set source=1: sampling is supported only for an image of zeros
#version 460
#extension GL_GOOGLE_include_directive : require
#include "expect.glsl"

layout(binding = 0, rgba8) uniform image2D colours;
layout(binding = 1, rg16i) uniform iimage2DArray layers;
layout(binding = 2, r32ui) uniform uimageBuffer table;
layout(binding = 3) uniform sampler2D source;

vec4 colour_at(ivec2 place) { return imageLoad(colours, place); }

void main() {
  imageStore(colours, ivec2(3, 2), vec4(0.2, 7, -1, 0.5));
  EXPECT(colour_at(ivec2(3, 2)) == vec4(0.2, 1, 0, 128.0 / 255.0) && colour_at(ivec2(2, 3)) == vec4(0));
  imageStore(layers, ivec3(1, 1, 4), ivec4(-5, 6, 7, 8));
  EXPECT(imageLoad(layers, ivec3(1, 1, 4)) == ivec4(-5, 6, 0, 1) && imageLoad(layers, ivec3(1, 1, 3)).x == 0);
  EXPECT(imageAtomicAdd(table, 1, 2u) == 6u && imageLoad(table, 1).x == 8u);
  EXPECT(textureLod(source, vec2(0.5), 0.0) == texelFetch(source, ivec2(1), 0));
}
