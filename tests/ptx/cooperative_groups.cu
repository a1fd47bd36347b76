// Cooperative groups. With `--set param_1=1`, a kernel leaves out what makes it right.
// expect ptx --entry tiles --threads 64: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry tiles --threads 64 --set param_1=1: race=yes
// expect ptx --entry partitions: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry coalesced --threads 8: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry tiles_of_warps --threads 64: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry tiles_of_warps --threads 64 --set param_1=1: race=yes
// expect ptx --entry copy --threads 8: race=no assert_fails=no memory_error=no hang=no
// unless sm_75 expect ptx --entry copy --threads 8 --set param_1=1: race=yes
// expect ptx --entry grid --groups 2 --threads 4: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry grid --groups 2 --threads 4 --set param_1=1: race=yes
// unless sm_75 expect ptx --entry cluster --groups 4 --threads 4: race=no assert_fails=no memory_error=no hang=no
// unless sm_75 expect ptx --entry cluster --groups 4 --threads 4 --set param_1=1: race=yes

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cassert>

namespace cg = cooperative_groups;

__global__ void tiles(int*, int is_wrong) {
  __shared__ int slots[64];
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());
  const int rank = tile.thread_rank();
  assert(cg::reduce(tile, rank, cg::plus<int>()) == 28);
  assert(cg::reduce(tile, 0.5f * rank, cg::greater<float>()) == 3.5f);
  assert(cg::exclusive_scan(tile, 2) == 2 * rank);
  assert(tile.shfl(double(threadIdx.x), 3) == threadIdx.x - rank + 3);
  assert(tile.ballot(rank < 3) == 7 && tile.match_any(rank / 4) == (rank < 4 ? 0x0F : 0xF0));
  slots[threadIdx.x] = rank;
  if (!is_wrong) tile.sync();
  assert(slots[threadIdx.x ^ 7] == 7 - rank);
}

__global__ void partitions() {
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group third = cg::labeled_partition(warp, threadIdx.x % 3);
  assert(third.size() == (threadIdx.x % 3 == 2 ? 10 : 11) && third.thread_rank() == threadIdx.x / 3);
  assert(cg::inclusive_scan(third, 1) == third.thread_rank() + 1);
  assert(third.shfl(threadIdx.x, 1) == threadIdx.x % 3 + 3);
}

__global__ void coalesced(int* count) {
  if (threadIdx.x % 4 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(count, active.size());
  }
  __syncthreads();
  assert(*count == 2);
}

__global__ void tiles_of_warps(int* data, int is_wrong) {
  __shared__ cg::block_tile_memory<64> memory;
  const cg::thread_block_tile<64> tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  data[threadIdx.x] = 1;
  is_wrong ? __syncwarp() : tile.sync();
  assert(data[threadIdx.x ^ 32] == 1);
}

__global__ void copy(int* data, int is_wrong) {
  __shared__ int tile[8];
  const cg::thread_block block = cg::this_thread_block();
  data[threadIdx.x] = threadIdx.x;
  block.sync();
  cg::memcpy_async(block, tile, data, sizeof tile);
  is_wrong ? block.sync() : cg::wait(block);
  assert(tile[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
}

__global__ void grid(int* data, int is_wrong) {
  const cg::grid_group all = cg::this_grid();
  data[all.thread_rank()] = 1;
  is_wrong ? __syncthreads() : all.sync();
  assert(data[all.size() - 1 - all.thread_rank()] == 1);
}

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2) cluster(int*, int is_wrong) {
  __shared__ int own;
  const cg::cluster_group both = cg::this_cluster();
  if (threadIdx.x == 0) own = blockIdx.x;
  is_wrong ? __syncthreads() : both.sync();
  int* const other = both.map_shared_rank(&own, both.block_rank() ^ 1);
  assert(*other == (blockIdx.x ^ 1) && both.query_shared_rank(other) == (both.block_rank() ^ 1));
  both.sync();
}
#endif
