// Each block reverses its part of an array, through shared memory. A barrier is missing.
__global__ void reverse(int* data, int count) {
  __shared__ int tile[64];
  const int index = blockIdx.x * 64 + threadIdx.x;
  tile[threadIdx.x] = index < count ? data[index] : 0;
  if (index < count) data[index] = tile[63 - threadIdx.x];
}
