// HLSL counts each kind of register from 0, and its compilers make those numbers the bindings.
// refuse vulkan --cflag -D --cflag -e --cflag main --set count=4: 'source' and 'target' have one binding
// expect vulkan --cflag -D --cflag -e --cflag main --cflag --hlsl-iomap --cflag --suavb --cflag 8 --set count=4: race=no memory_error=no
// expect vulkan --cflag -D --cflag -e --cflag main --cflag --hlsl-iomap --cflag --suavb --cflag 8 --set count=4 --set target.length=3: memory_error=yes

cbuffer Parameters : register(b0) { uint count; };
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> target : register(u0);
Texture2D<float> weights : register(t1);
RWTexture2D<float> picture : register(u1);

[numthreads(4, 1, 1)]
void main(uint index : SV_GroupIndex) {
  if (index >= count) return;
  target[index] = source[index] + source[index + 1];
  picture[uint2(index, 0)] = weights[uint2(index + 1, 0)];
}
