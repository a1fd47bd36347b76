// A dot product whose blocks add up their sums under a spin lock with no fences, as "CUDA by Example" has it.
#include <cassert>

struct Lock {
  int* state;

  __device__ void lock() {
    while (atomicCAS(state, 0, 1) != 0);
  }
  __device__ void unlock() {
    atomicExch(state, 0);
  }
};

constexpr int blocks = 3, threads = 32, count = 200;

__global__ void dot(Lock lock, const float* a, const float* b, float* total) {
  __shared__ float sums[threads];
  float sum = 0;
  for (int i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads) sum += a[i] * b[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (int half = threads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    lock.lock();
    *total += sums[0];
    lock.unlock();
  }
}

int main() {
  float a[count], b[count], total = 0;
  for (int i = 0; i < count; ++i) a[i] = i, b[i] = 2;

  Lock lock;
  float *device_a, *device_b, *device_total;
  cudaMalloc(&lock.state, sizeof(int));
  cudaMalloc(&device_a, sizeof a);
  cudaMalloc(&device_b, sizeof b);
  cudaMalloc(&device_total, sizeof total);
  cudaMemset(lock.state, 0, sizeof(int));
  cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice);
  cudaMemcpy(device_total, &total, sizeof total, cudaMemcpyHostToDevice);

  dot<<<blocks, threads>>>(lock, device_a, device_b, device_total);

  cudaMemcpy(&total, device_total, sizeof total, cudaMemcpyDeviceToHost);
  assert(total == count * (count - 1));
  cudaFree(lock.state);
  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_total);
}
