// CUDA's runtime API.
#include <thread>
#include <vector>

#include "scenario.cuh"

__global__ void put(int* cell, int value) { *cell = value; }
__global__ void add(int* cell, int value) { *cell += value; }
__global__ void expect(const int* cell, int value) { assert(*cell == value); }
__global__ void number(int* cells) { cells[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * 100 + threadIdx.x; }

cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t new_event() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  return event;
}

int* pinned() {
  int* memory;
  OK(cudaMallocHost(&memory, sizeof(int)));
  *memory = 0;
  return memory;
}

// Memory.

CORRECT(copies_both_ways) {
  const std::vector<int> sent = {1, 2, 3, 4};
  std::vector<int> back(4);
  int *first = on_device(4), *second = on_device(4);
  OK(cudaMemcpy(first, sent.data(), 16, cudaMemcpyHostToDevice));
  add<<<1, 1>>>(first + 2, 30);
  OK(cudaMemcpy(second, first, 16, cudaMemcpyDeviceToDevice));
  OK(cudaMemset(second, 0xFF, 1));
  OK(cudaMemcpy(back.data(), second, 16, cudaMemcpyDefault));
  assert((back == std::vector{255, 2, 33, 4}));
  OK(cudaFree(first));
  OK(cudaFree(second));
  OK(cudaFree(nullptr));
}

FAULTY(gets_a_wrong_sum, "assert_fails: .*fetch.cell. == 4") {
  int* cell = on_device();
  add<<<1, 1>>>(cell, 3);
  assert(fetch(cell) == 4);
}

CORRECT(copies_rows) {
  int rows[2][3] = {{1, 2, 3}, {4, 5, 6}}, column[2];
  int* matrix;
  size_t pitch;
  OK(cudaMallocPitch(&matrix, &pitch, sizeof rows[0], 2));
  OK(cudaMemcpy2D(matrix, pitch, rows, sizeof rows[0], sizeof rows[0], 2, cudaMemcpyHostToDevice));
  add<<<1, 1>>>(matrix + pitch / sizeof(int) + 1, 10);
  OK(cudaMemcpy2D(column, sizeof(int), matrix + 1, pitch, sizeof(int), 2, cudaMemcpyDeviceToHost));
  assert(column[0] == 2 && column[1] == 15);
}

CORRECT(reuses_the_source_of_a_copy) {
  int* cell = on_device();
  int value = 1;
  OK(cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice));
  value = 2;
  assert(fetch(cell) == 1);
}

FAULTY(uses_what_was_never_written, "memory_error: ") {
  int* cell;
  OK(cudaMalloc(&cell, sizeof(int)));
  expect<<<1, 1>>>(cell, 0);
}

FAULTY(writes_past_the_end, "memory_error: .*thread 3") { number<<<1, 4>>>(on_device(3)); }

FAULTY(copies_too_much, "memory_error: ") {
  int back[4];
  cudaMemcpy(back, on_device(3), sizeof back, cudaMemcpyDeviceToHost);
}

FAULTY(launches_on_freed_memory, "memory_error: .*free") {
  int* cell = on_device();
  OK(cudaFree(cell));
  put<<<1, 1>>>(cell, 1);
}

CORRECT(frees_while_a_kernel_runs) {
  int* cell = on_device();
  put<<<1, 1>>>(cell, 1);
  OK(cudaFree(cell));
}

FAULTY(frees_twice, "memory_error: .*free") {
  int* cell = on_device();
  cudaFree(cell);
  cudaFree(cell);
}

FAULTY(reads_device_memory_on_the_host, "memory_error: ") { assert(*on_device() == 0); }

FAULTY(gives_a_kernel_host_memory, "memory_error: ") {
  static int cell;
  put<<<1, 1>>>(&cell, 1);
}

FAULTY(copies_the_wrong_way, "assert_fails: .*cudaMemcpy to the device, but the target is host memory") {
  int value;
  cudaMemcpy(&value, on_device(), sizeof value, cudaMemcpyHostToDevice);
}

CORRECT(shares_managed_memory) {
  int* cell = managed();
  *cell = 1;
  add<<<1, 1>>>(cell, 2);
  OK(cudaDeviceSynchronize());
  assert(*cell == 3);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, cell));
  assert(attributes.type == cudaMemoryTypeManaged);
}

FAULTY(reads_managed_memory_too_soon, "race: .*the host reads") {
  int* cell = managed();
  put<<<1, 1>>>(cell, 1);
  assert(*cell < 2);
}

FAULTY(writes_managed_memory_too_late, "race: ") {
  int* cell = managed();
  expect<<<1, 1>>>(cell, 0);
  *cell = 0;
}

CORRECT(maps_host_memory) {
  static int cell = 5;
  int* mapped;
  OK(cudaHostRegister(&cell, sizeof cell, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&mapped, &cell, 0));
  add<<<1, 1>>>(mapped, 1);
  OK(cudaDeviceSynchronize());
  OK(cudaHostUnregister(&cell));
  assert(cell == 6);
}

__constant__ int factors[2] = {2, 3};
__device__ int product;
__managed__ int offset = 7;
__global__ void multiply() { offset = product = factors[0] * factors[1] + offset; }

CORRECT(reaches_symbols) {
  const int factor = 5;
  OK(cudaMemcpyToSymbol(factors, &factor, sizeof factor, sizeof(int)));
  offset += 1;
  multiply<<<1, 1>>>();
  int result, *address;
  OK(cudaMemcpyFromSymbol(&result, product, sizeof result));
  OK(cudaGetSymbolAddress((void**)&address, product));
  assert(result == 18 && fetch(address) == 18 && offset == 18);
}

CORRECT(allocates_in_a_stream) {
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  int* cell;
  OK(cudaMallocAsync(&cell, sizeof(int), stream));
  put<<<1, 1, 0, stream>>>(cell, 1);
  expect<<<1, 1, 0, stream>>>(cell, 1);
  OK(cudaFreeAsync(cell, stream));
}

FAULTY(frees_in_another_stream, "(memory_error|race): ") {
  int* cell = on_device();
  put<<<1, 1, 0, new_stream()>>>(cell, 1);
  OK(cudaFreeAsync(cell, new_stream()));
}

// Streams and events.

CORRECT(keeps_the_order_of_a_stream) {
  const cudaStream_t stream = new_stream();
  int *cell = on_device(), *result = pinned();
  put<<<1, 1, 0, stream>>>(cell, 1);
  add<<<1, 1, 0, stream>>>(cell, 2);
  OK(cudaMemcpyAsync(result, cell, sizeof(int), cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  assert(*result == 3);
  OK(cudaStreamDestroy(stream));
}

FAULTY(overlaps_two_streams, "race: ") {
  int* cell = on_device();
  put<<<1, 1, 0, new_stream()>>>(cell, 1);
  put<<<1, 1, 0, new_stream()>>>(cell, 2);
}

struct Link {
  Link* next;
  float weight;
};
__global__ void weigh(Link* links) { links[1].weight = 2.5f + threadIdx.x; }

FAULTY(is_named_by_the_type_of_its_pointer, "race: .*graph.links.1..weight ") {
  struct {
    int count;
    Link* links;
  } graph;
  OK(cudaMalloc(&graph.links, 2 * sizeof(Link)));
  weigh<<<1, 2>>>(graph.links);
}

CORRECT(orders_streams_through_the_legacy_one) {
  int* cell = on_device();
  put<<<1, 1, 0, new_stream()>>>(cell, 1);
  add<<<1, 1>>>(cell, 2);
  expect<<<1, 1, 0, new_stream()>>>(cell, 3);
}

FAULTY(counts_on_that_for_a_non_blocking_stream, "race: ") {
  int* cell = on_device();
  put<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cell, 1);
  fetch(cell);
}

FAULTY(counts_on_a_memset_to_wait, "race: .*cudaMemset") {
  int* cell = on_device();
  OK(cudaMemset(cell, 1, sizeof(int)));
  put<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cell, 1);
}

FAULTY(reads_before_the_copy_ends, "race: .*cudaMemcpyAsync") {
  int* result = pinned();
  OK(cudaMemcpyAsync(result, on_device(), sizeof(int), cudaMemcpyDeviceToHost, new_stream()));
  assert(*result == 0);
}

FAULTY(waits_for_the_wrong_stream, "race: ") {
  int* cell = managed();
  put<<<1, 1, 0, new_stream()>>>(cell, 1);
  OK(cudaStreamSynchronize(new_stream()));
  *cell = 2;
}

CORRECT(outlives_its_stream) {
  int* cell = on_device();
  const cudaStream_t stream = new_stream();
  put<<<1, 1, 0, stream>>>(cell, 1);
  OK(cudaStreamDestroy(stream));
  assert(fetch(cell) == 1);
}

FAULTY(uses_a_destroyed_stream, "memory_error: ") {
  const cudaStream_t stream = new_stream();
  OK(cudaStreamDestroy(stream));
  put<<<1, 1, 0, stream>>>(on_device(), 1);
}

CORRECT(waits_for_an_event) {
  int* cell = managed();
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t start = new_event(), written = new_event(), added = new_event();
  OK(cudaEventRecord(start, first));
  put<<<1, 1, 0, first>>>(cell, 1);
  OK(cudaEventRecord(written, first));
  OK(cudaStreamWaitEvent(second, written));
  add<<<1, 1, 0, second>>>(cell, 2);
  OK(cudaEventRecord(added, second));
  OK(cudaEventSynchronize(added));
  float milliseconds;
  OK(cudaEventElapsedTime(&milliseconds, start, added));
  assert(*cell == 3 && milliseconds >= 0);
}

FAULTY(waits_before_it_records, "race: ") {
  int* cell = on_device();
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t written = new_event();
  put<<<1, 1, 0, first>>>(cell, 1);
  OK(cudaStreamWaitEvent(second, written));
  OK(cudaEventRecord(written, first));
  add<<<1, 1, 0, second>>>(cell, 2);
}

CORRECT(polls_a_stream) {
  int* cell = managed();
  const cudaStream_t stream = new_stream();
  put<<<1, 1, 0, stream>>>(cell, 1);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {}
  assert(*cell == 1);
}

FAULTY(polls_only_once, "race: ") {
  int* cell = managed();
  const cudaStream_t stream = new_stream();
  put<<<1, 1, 0, stream>>>(cell, 1);
  cudaStreamQuery(stream);
  *cell = 2;
}

CORRECT(runs_a_host_function) {
  int* cell = managed();
  const cudaStream_t stream = new_stream();
  put<<<1, 1, 0, stream>>>(cell, 1);
  OK(cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 10; }, cell));
  expect<<<1, 1, 0, stream>>>(cell, 10);
}

FAULTY(calls_cuda_in_a_host_function, "assert_fails: .*calls CUDA in a host function") {
  OK(cudaLaunchHostFunc(nullptr, [](void*) { cudaDeviceSynchronize(); }, nullptr));
}

__global__ void wait_for(int* flag) { while (atomicAdd(flag, 0) == 0) {} }
__global__ void raise_flag(int* flag) { atomicExch(flag, 1); }

FAULTY(waits_for_a_later_launch, "hang: ") {
  int* flag = on_device();
  wait_for<<<1, 1>>>(flag);
  raise_flag<<<1, 1>>>(flag);
  cudaDeviceSynchronize();
}

// Launches.

struct Shape { char tag; double scale; short sides[3]; };
template <class T>
__global__ void measure(Shape shape, char more, T* result) {
  if (threadIdx.z == 2 && threadIdx.y == 1 && blockIdx.y == 1)
    *result = shape.tag + shape.scale * shape.sides[2] + more + gridDim.y * blockDim.z;
}

CORRECT(passes_arguments_and_sides) {
  double* result = on_device<double>();
  measure<<<dim3(1, 2), dim3(1, 2, 3)>>>(Shape{1, 0.5, {0, 0, 5}}, 10, result);
  assert(fetch(result) == 19.5);
}

template <class Body>
__global__ void for_each(Body body) { body(threadIdx.x); }

CORRECT(launches_a_lambda) {
  int* cells = on_device(2);
  const int base = 40;
  for_each<<<1, 2>>>([=] __device__(int i) { cells[i] = base + i; });
  assert(fetch(cells + 1) == 41);
}

CORRECT(launches_by_a_call) {
  int* cells = on_device(4);
  void* arguments[] = {&cells};
  OK(cudaLaunchKernel((void*)number, 2, 2, arguments, 0, nullptr));
  const cudaLaunchConfig_t configuration = {.gridDim = 1, .blockDim = 1};
  OK(cudaLaunchKernelEx(&configuration, add, cells + 3, 5));
  assert(fetch(cells + 3) == 106);
}

__global__ void reverse(int* cells) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  cells[threadIdx.x] = slots[blockDim.x - 1 - threadIdx.x];
}

CORRECT(sizes_shared_memory) {
  int* cells = on_device(4);
  reverse<<<1, 4, 4 * sizeof(int)>>>(cells);
  assert(fetch(cells) == 3);
}

FAULTY(counts_shared_memory_in_elements, "memory_error: .*slots") { reverse<<<1, 4, 4>>>(on_device(4)); }

FAULTY(ignores_a_failed_launch, "assert_fails: .*put has failed: a block has more than 1024 threads") {
  put<<<1, 2048>>>(on_device(), 1);
}

CORRECT(handles_a_failed_launch) {
  int* cells = on_device(4);
  reverse<<<1, 4, 100 << 10>>>(cells);
  assert(cudaGetLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaSuccess);
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
  reverse<<<1, 4, 100 << 10>>>(cells);
  assert(fetch(cells) == 3);
}

__global__ void meet(int* count) {
  atomicAdd(count, 1);
  while (atomicAdd(count, 0) < gridDim.x) {}
}

FAULTY(meets_across_blocks, "hang: ") { meet<<<2, 1>>>(on_device()); }

CORRECT(meets_across_cooperating_blocks) {
  int* count = on_device();
  void* arguments[] = {&count};
  OK(cudaLaunchCooperativeKernel((void*)meet, 2, 1, arguments));
  assert(fetch(count) == 2);
}

CORRECT(sizes_a_grid_by_the_device) {
  cudaDeviceProp device;
  int blocks, devices;
  OK(cudaGetDeviceCount(&devices));
  OK(cudaSetDevice(devices - 1));
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, number, device.warpSize, 0));
  int* cells = on_device(64);
  number<<<blocks * device.multiProcessorCount, device.warpSize>>>(cells);
  assert(fetch(cells + 63) == 131 && device.major == 9);
  OK(cudaDeviceReset());
}

FAULTY(makes_a_graph, "refused: .*cudaGraphCreate") {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
}

FAULTY(picks_a_second_gpu, "refused: .*several GPUs") { cudaSetDevice(1); }

FAULTY(starts_a_second_host_thread, "refused: .*thread") { std::thread([] {}).join(); }

FAULTY(gives_up_at_an_error, "assert_fails: .*gives up after cudaFree has returned cudaErrorInvalidValue") {
  static int cell;
  if (cudaFree(&cell) != cudaSuccess) exit(1);
}

FAULTY(lets_a_launch_start_early, "unknown: .*programmatic dependent launch") {
  cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration = {.gridDim = 1, .blockDim = 1, .attrs = &attribute, .numAttrs = 1};
  OK(cudaLaunchKernelEx(&configuration, put, on_device(), 1));
}

// Only warp 0 may read `s[0]` and `s[2]`, but nvcc has every thread load them.
#define AFTER_WARP_0(name, code)                 \
  __global__ void name(int* out, int rounds) {   \
    __shared__ int s[64];                        \
    const int t = threadIdx.x;                   \
    s[t] = out[t];                               \
    __syncthreads();                             \
    if (t == 0) s[0] += s[1], s[2] = 5;          \
    __syncwarp();                                \
    code;                                        \
  }
AFTER_WARP_0(select_one, out[t] = t < 32 ? s[0] + s[2] : t)
AFTER_WARP_0(test_one, if (t < 32 && s[0] == 0 && s[2] == 5) out[t] = 3)
AFTER_WARP_0(sum_in_a_loop, int sum = 0; for (int i = 0; i < rounds; ++i) sum += t < 32 ? s[0] * i : 1; out[t] = sum)
AFTER_WARP_0(select_too_many, out[t] = t < 33 ? s[0] : t)
AFTER_WARP_0(test_too_late, if (t == 63 && s[0] == 7) out[t] = 3)

CORRECT(hoisted_loads_whose_values_are_dropped) {
  select_one<<<1, 64>>>(on_device(64), 0);
  test_one<<<1, 64>>>(on_device(64), 0);
  sum_in_a_loop<<<1, 64>>>(on_device(64), 9);
  OK(cudaDeviceSynchronize());
}

FAULTY(hoisted_load_that_is_selected, "race: .*thread 32 of block 0 reads s") {
  select_too_many<<<1, 64>>>(on_device(64), 0);
  OK(cudaDeviceSynchronize());
}

FAULTY(hoisted_load_that_is_tested, "race: .*thread 63 of block 0 reads s") {
  test_too_late<<<1, 64>>>(on_device(64), 0);
  OK(cudaDeviceSynchronize());
}

// nvcc reads all of the neighbour's float4.
__global__ void weigh(float4* bodies) {
  const float4& other = bodies[threadIdx.x ^ 1];
  bodies[threadIdx.x].w = other.x + other.y + other.z;
}

CORRECT(widened_load) {
  weigh<<<1, 2>>>(on_device<float4>(2));
  OK(cudaDeviceSynchronize());
}
