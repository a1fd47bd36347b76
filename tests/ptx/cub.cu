// CUB's block and warp primitives. With `--set param_1=1`, a kernel leaves out what makes it right.
// expect ptx --entry reduce_and_scan --threads 64: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry reduce_and_scan --threads 64 --set param_1=1: race=yes
// expect ptx --entry raking --threads 64: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry sort --threads 64: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry warps: race=no assert_fails=no memory_error=no hang=no

#include <cassert>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

__global__ void reduce_and_scan(int*, int is_wrong) {
  using Reduce = cub::BlockReduce<float, 64>;
  using Scan = cub::BlockScan<long long, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
  } room;
  const float sum = Reduce(room.reduce).Sum(0.5f * threadIdx.x, 40);
  assert(threadIdx.x != 0 || sum == 390);
  if (!is_wrong) __syncthreads();
  long long before = 0;
  Scan(room.scan).ExclusiveSum(1LL << 31, before);
  assert(before == threadIdx.x * (1LL << 31));
}

__global__ void raking() {
  using Reduce = cub::BlockReduce<int, 64, cub::BLOCK_REDUCE_RAKING>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Reduce::TempStorage for_reduce;
  __shared__ Scan::TempStorage for_scan;
  const int sum = Reduce(for_reduce).Sum(int(threadIdx.x), 45);
  assert(threadIdx.x != 0 || sum == 990);
  int items[2] = {1, 2};
  int total = 0;
  Scan(for_scan).InclusiveSum(items, items, total);
  assert(total == 192 && items[1] == 3 * threadIdx.x + 3);
}

__global__ void sort(int* data) {
  using Load = cub::BlockLoad<int, 64, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 64, 2>;
  __shared__ Load::TempStorage for_load;
  __shared__ Sort::TempStorage for_sort;
  for (int at = threadIdx.x; at < 128; at += 64) data[at] = at * 37 % 128;
  __syncthreads();
  int keys[2];
  Load(for_load).Load(data, keys);
  Sort(for_sort).Sort(keys, 0, 7);
  assert(keys[0] == 2 * threadIdx.x && keys[1] == keys[0] + 1);
}

__global__ void warps() {
  using Reduce = cub::WarpReduce<int>;
  // A size that is no power of 2 goes through shared memory.
  using Scan = cub::WarpScan<double, 7>;
  __shared__ Reduce::TempStorage for_reduce;
  __shared__ Scan::TempStorage for_scan;
  const int sum = Reduce(for_reduce).HeadSegmentedSum(1, threadIdx.x % 8 == 0);
  assert(threadIdx.x % 8 != 0 || sum == 8);
  if (threadIdx.x >= 7) return;
  double up_to = 0;
  Scan(for_scan).InclusiveSum(0.5, up_to);
  assert(up_to == 0.5 * (threadIdx.x + 1));
}
