// libcu++, cooperative groups and CUB, from the toolkit's own headers.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

#include "scenario.cuh"

namespace cg = cooperative_groups;

// libcu++.

template <cuda::thread_scope Scope>
__global__ void pass_message(int* cells) {
  cuda::atomic_ref<int, Scope> flag(cells[0]);
  if (blockIdx.x == 0) {
    cells[1] = 42;
    flag.store(1, cuda::memory_order_release);
  } else if (flag.load(cuda::memory_order_acquire) == 1) {
    assert(cells[1] == 42);
  }
}

CORRECT(passes_a_message) { pass_message<cuda::thread_scope_device><<<2, 1>>>(on_device(2)); }
FAULTY(passes_it_in_too_narrow_a_scope, "race: ") { pass_message<cuda::thread_scope_block><<<2, 1>>>(on_device(2)); }

struct Mailbox {
  cuda::atomic<int, cuda::thread_scope_system> is_full;
  int letter;
};

__global__ void post(Mailbox* box, cuda::memory_order order) {
  box->letter = 42;
  box->is_full.store(1, order);
}

void receive(cuda::memory_order order) {
  Mailbox* box = managed<Mailbox>();
  post<<<1, 1>>>(box, order);
  if (box->is_full.load(cuda::memory_order_acquire) == 1) assert(box->letter == 42);
}

CORRECT(posts_to_the_host) { receive(cuda::memory_order_release); }
FAULTY(posts_without_releasing, "race: .*letter") { receive(cuda::memory_order_relaxed); }

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);

__global__ void take_turns(int* count) {
  turn.acquire();
  ++*count;
  turn.release();
}

CORRECT(holds_a_semaphore) {
  int* count = on_device();
  take_turns<<<2, 1>>>(count);
  assert(fetch(count) == 2);
}

using Latch = cuda::latch<cuda::thread_scope_device>;

__global__ void swap_at_latch(Latch* both, int* cells) {
  cells[threadIdx.x] = threadIdx.x + 1;
  both->arrive_and_wait();
  assert(cells[1 - threadIdx.x] == 2 - threadIdx.x);
}

CORRECT(waits_at_a_latch) { swap_at_latch<<<1, 2>>>(new (managed<Latch>()) Latch(2), on_device(2)); }

__global__ void copy_behind_barrier(const int* source, bool waits) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> copied;
  __shared__ int slots[4];
  if (threadIdx.x == 0) init(&copied, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(cg::this_thread_block(), slots, source, cuda::aligned_size_t<4>(sizeof slots), copied);
  if (waits) copied.arrive_and_wait();
  assert(slots[3 - threadIdx.x] == 0);
}

CORRECT(waits_for_a_copy) { copy_behind_barrier<<<1, 4>>>(on_device(4), true); }
FAULTY(reads_while_it_copies, "(race|memory_error): .*slots") { copy_behind_barrier<<<1, 4>>>(on_device(4), false); }

// Cooperative groups.

__global__ void use_tiles() {
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int rank = tile.thread_rank(), first = threadIdx.x - rank;
  assert(cg::reduce(tile, int(threadIdx.x), cg::plus<int>()) == 8 * first + 28);
  assert(cg::inclusive_scan(tile, 2) == 2 * rank + 2);
  assert(tile.shfl(threadIdx.x, 3) == first + 3 && tile.ballot(rank < 2) == 3);
}

CORRECT(works_in_tiles) { use_tiles<<<1, 32>>>(); }

__global__ void copy_in_block(const int* source) {
  __shared__ int slots[4];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, slots, source, sizeof slots);
  cg::wait(block);
  assert(slots[3 - threadIdx.x] == 0);
}

CORRECT(copies_in_a_block) { copy_in_block<<<1, 4>>>(on_device(4)); }

__global__ void swap_in_grid(int* cells) {
  const cg::grid_group grid = cg::this_grid();
  cells[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  assert(cells[3 - grid.thread_rank()] == 3 - grid.thread_rank());
}

CORRECT(syncs_a_grid) {
  int* cells = on_device(4);
  void* arguments[] = {&cells};
  OK(cudaLaunchCooperativeKernel((void*)swap_in_grid, 2, 2, arguments));
}

FAULTY(syncs_a_grid_that_does_not_cooperate, "assert_fails: ") { swap_in_grid<<<2, 2>>>(on_device(4)); }

__global__ void __cluster_dims__(2, 1, 1) swap_in_cluster(bool stays) {
  __shared__ int slot;
  const cg::cluster_group cluster = cg::this_cluster();
  slot = cluster.block_rank();
  cluster.sync();
  assert(*cluster.map_shared_rank(&slot, 1 - cluster.block_rank()) == 1 - slot);
  if (stays) cluster.sync();
}

CORRECT(shares_memory_in_a_cluster) { swap_in_cluster<<<2, 1>>>(true); }
FAULTY(leaves_a_cluster_too_soon, "memory_error: .*slot") { swap_in_cluster<<<2, 1>>>(false); }

// CUB.

__global__ void scan_and_reduce() {
  using Scan = cub::BlockScan<int, 64>;
  using Reduce = cub::WarpReduce<float>;
  __shared__ Scan::TempStorage of_scan;
  __shared__ Reduce::TempStorage of_reduce[2];
  const int i = threadIdx.x;
  int below, total;
  Scan(of_scan).ExclusiveSum(i, below, total);
  assert(below == i * (i - 1) / 2 && total == 2016);
  const float sum = Reduce(of_reduce[i / 32]).Sum(0.5f * i);
  if (i == 32) assert(sum == 760.0f);
}

CORRECT(scans_and_reduces) { scan_and_reduce<<<1, 64>>>(); }

__global__ void sort() {
  using Sort = cub::BlockRadixSort<unsigned char, 32, 2>;
  __shared__ Sort::TempStorage storage;
  unsigned char keys[2] = {(unsigned char)(threadIdx.x * 10 % 64), (unsigned char)((threadIdx.x * 10 + 5) % 64)};
  Sort(storage).Sort(keys);
  assert(keys[0] == 2 * threadIdx.x && keys[1] == 2 * threadIdx.x + 1);
}

CORRECT(sorts) { sort<<<1, 32>>>(); }
