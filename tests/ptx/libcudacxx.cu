// libcu++, from its real headers. With `--set param_1=1`, a kernel leaves out what makes it right.
// On sm_75 a copy is synchronous, and a barrier groups its lanes by the active mask. With -G, the count of a
// back-off is in memory, so a waiting loop never repeats.
// expect ptx --entry publish --groups 2 --threads 1: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry publish --groups 2 --threads 1 --set param_1=1: race=yes
// expect ptx --entry small_atomics --threads 2: race=no assert_fails=no memory_error=no hang=no
// unless -G expect ptx --entry semaphore --groups 2 --threads 1: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry semaphore --groups 2 --threads 1 --set param_1=1: race=yes
// unless -G expect ptx --entry latch --groups 3 --threads 1: race=no assert_fails=no memory_error=no
// expect ptx --entry latch --groups 3 --threads 1 --set param_1=1: race=yes
// unless sm_75,-G expect ptx --entry phases --threads 4: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry phases --threads 4 --set param_1=1: race=yes
// unless -G expect ptx --entry completion --threads 2: race=no assert_fails=no memory_error=no hang=no
// unless sm_75,-G expect ptx --entry copy_with_barrier --threads 4: race=no assert_fails=no memory_error=no hang=no
// unless sm_75 expect ptx --entry copy_with_barrier --threads 4 --set param_1=1: race=yes
// expect ptx --entry thread_pipeline: race=no assert_fails=no memory_error=no hang=no
// unless sm_75 expect ptx --entry thread_pipeline --set param_1=1: race=yes
// unless -G expect ptx --entry block_pipeline --threads 2: race=no assert_fails=no memory_error=no hang=no

#include <cooperative_groups.h>

#include <cassert>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

namespace cg = cooperative_groups;
using BlockBarrier = cuda::barrier<cuda::thread_scope_block>;

__device__ __align__(16) int squares[64] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121};

__global__ void publish(int* data, int is_wrong) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(data[1]);
  if (blockIdx.x == 0) {
    data[0] = 42;
    flag.store(1, is_wrong ? cuda::memory_order_relaxed : cuda::memory_order_release);
    flag.notify_all();
  } else if (flag.load() == 1) {
    flag.wait(0);
    assert(data[0] == 42);
  }
}

__global__ void small_atomics(int* data) {
  __shared__ cuda::atomic<unsigned char, cuda::thread_scope_block> byte;
  __shared__ cuda::atomic<float, cuda::thread_scope_block> sum;
  cuda::atomic_ref<int> most(*data);
  if (threadIdx.x == 0) {
    byte.store(250);
    sum.store(1);
  }
  __syncthreads();
  byte.fetch_add(4);
  sum.fetch_add(0.25f, cuda::memory_order_relaxed);
  most.fetch_max(threadIdx.x + 5, cuda::memory_order_relaxed);
  __syncthreads();
  assert(byte == 2 && sum == 1.5f && most == 6);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__global__ void semaphore(int* count, int is_wrong) {
  lock.acquire();
  const int before = *count;
  if (is_wrong) lock.release();
  *count = before + 1;
  if (!is_wrong) lock.release();
}

__device__ cuda::latch<cuda::thread_scope_device> both(2);

__global__ void latch(int* data, int is_wrong) {
  if (blockIdx.x < 2) {
    data[blockIdx.x] = 1;
    both.count_down();
    return;
  }
  if (!is_wrong) both.wait();
  assert(data[0] + data[1] == 2);
}

__global__ void phases(int*, int is_wrong) {
  __shared__ BlockBarrier barrier;
  __shared__ int slots[32];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 2; ++round) {
    slots[threadIdx.x] = round;
    barrier.wait(barrier.arrive());
    assert(slots[threadIdx.x ^ 1] == round);
    if (!is_wrong) barrier.arrive_and_wait();
  }
}

__global__ void completion(int* data) {
  const auto add_up = [=] { data[2] = data[0] + data[1]; };
  using Barrier = cuda::barrier<cuda::thread_scope_block, decltype(add_up)>;
  __shared__ __align__(8) char room[sizeof(Barrier)];
  if (threadIdx.x == 0) new (room) Barrier(2, add_up);
  __syncthreads();
  data[threadIdx.x] = 3;
  reinterpret_cast<Barrier*>(room)->arrive_and_wait();
  assert(data[2] == 6);
}

__global__ void copy_with_barrier(int*, int is_wrong) {
  __shared__ BlockBarrier barrier;
  __shared__ __align__(16) int tile[4];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int first = 0; first < 8; first += 4) {
    cuda::memcpy_async(cg::this_thread_block(), tile, squares + first,
                       cuda::aligned_size_t<4>(sizeof tile), barrier);
    is_wrong ? __syncthreads() : barrier.arrive_and_wait();
    const int root = first + (threadIdx.x ^ 1);
    assert(tile[threadIdx.x ^ 1] == root * root);
    __syncthreads();
  }
}

__global__ void thread_pipeline(int*, int is_wrong) {
  __shared__ int stages[2][32];
  cuda::pipeline<cuda::thread_scope_thread> pipeline = cuda::make_pipeline();
  for (int stage = 0; stage < 2; ++stage) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stages[stage][threadIdx.x], &squares[2 + stage], sizeof(int), pipeline);
    pipeline.producer_commit();
  }
  cuda::pipeline_consumer_wait_prior<1>(pipeline);
  assert(stages[0][threadIdx.x] == 4);
  if (!is_wrong) cuda::pipeline_consumer_wait_prior<0>(pipeline);
  assert(stages[1][threadIdx.x] == 9);
}

__global__ void block_pipeline() {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stages[2][2];
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int batch = 0, fetched = 0; batch < 3; ++batch) {
    for (; fetched < 3 && fetched < batch + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], squares + 2 * fetched, 2 * sizeof(int), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    const int root = 2 * batch + (threadIdx.x ^ 1);
    assert(stages[batch % 2][threadIdx.x ^ 1] == root * root);
    pipeline.consumer_release();
  }
  // The destructor lets one lane leave for its warp, with nothing that orders the others before it.
  block.sync();
}
