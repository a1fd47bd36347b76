// The one GPU, and the calls that only tune it.

#include <limits.h>

#include "services.h"

enum { shared_bytes_per_multiprocessor = 228 << 10, registers = 65536, cache_bytes = 50 << 20 };

static cudaError_t require_the_device(int device) {
  if (device > 0)
    fenceline_refuse("several GPUs are not supported: the program asks for one other than 0", NULL);
  return device == 0 ? cudaSuccess : fenceline_cuda_error("cudaSetDevice", cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return require_the_device(device); }
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return require_the_device(device);
}
cudaError_t cudaChooseDevice(int* device, const struct cudaDeviceProp* wishes) {
  return cudaGetDevice(device);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = 0;
  return require_the_device(device | peer);
}

cudaError_t cudaDeviceReset(void) {
  fenceline_await_all();
  fenceline_free_allocations();
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

/// Each is a member of `cudaDeviceProp`, and an attribute. All that is not here is 0.
#define PROPERTIES(ROW)                                                                               \
  ROW(major, ComputeCapabilityMajor, fenceline_architecture / 10)                                     \
  ROW(minor, ComputeCapabilityMinor, fenceline_architecture % 10)                                     \
  ROW(multiProcessorCount, MultiProcessorCount, fenceline_multiprocessors)                            \
  ROW(warpSize, WarpSize, 32)                                                                         \
  ROW(maxThreadsPerBlock, MaxThreadsPerBlock, fenceline_threads_per_block)                            \
  ROW(maxThreadsDim[0], MaxBlockDimX, fenceline_threads_per_block)                                    \
  ROW(maxThreadsDim[1], MaxBlockDimY, fenceline_threads_per_block)                                    \
  ROW(maxThreadsDim[2], MaxBlockDimZ, fenceline_block_depth)                                          \
  ROW(maxGridSize[0], MaxGridDimX, INT_MAX)                                                           \
  ROW(maxGridSize[1], MaxGridDimY, fenceline_grid_height)                                             \
  ROW(maxGridSize[2], MaxGridDimZ, fenceline_grid_height)                                             \
  ROW(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, fenceline_threads_per_multiprocessor) \
  ROW(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, fenceline_blocks_per_multiprocessor)    \
  ROW(sharedMemPerBlock, MaxSharedMemoryPerBlock, fenceline_usual_shared_bytes)                       \
  ROW(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, fenceline_most_shared_bytes)              \
  ROW(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, shared_bytes_per_multiprocessor)  \
  ROW(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, 1024)                                  \
  ROW(totalConstMem, TotalConstantMemory, 65536)                                                      \
  ROW(regsPerBlock, MaxRegistersPerBlock, registers)                                                  \
  ROW(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, registers)                                \
  ROW(memPitch, MaxPitch, INT_MAX)                                                                    \
  ROW(textureAlignment, TextureAlignment, 512)                                                        \
  ROW(l2CacheSize, L2CacheSize, cache_bytes)                                                          \
  ROW(memoryBusWidth, GlobalMemoryBusWidth, 5120)                                                     \
  ROW(asyncEngineCount, AsyncEngineCount, 3)                                                          \
  ROW(concurrentKernels, ConcurrentKernels, 1)                                                        \
  ROW(canMapHostMemory, CanMapHostMemory, 1)                                                          \
  ROW(unifiedAddressing, UnifiedAddressing, 1)                                                        \
  ROW(managedMemory, ManagedMemory, 1)                                                                \
  ROW(concurrentManagedAccess, ConcurrentManagedAccess, 1)                                            \
  ROW(hostNativeAtomicSupported, HostNativeAtomicSupported, 1)                                        \
  ROW(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem, 1)                        \
  ROW(cooperativeLaunch, CooperativeLaunch, 1)                                                        \
  ROW(streamPrioritiesSupported, StreamPrioritiesSupported, 1)                                        \
  ROW(computePreemptionSupported, ComputePreemptionSupported, 1)                                      \
  ROW(globalL1CacheSupported, GlobalL1CacheSupported, 1)                                              \
  ROW(localL1CacheSupported, LocalL1CacheSupported, 1)

/// These are members only in some versions.
#define OTHER_ATTRIBUTES(ROW)                    \
  ROW(clockRate, ClockRate, 1755000)             \
  ROW(memoryClockRate, MemoryClockRate, 2619000) \
  ROW(deviceOverlap, GpuOverlap, 1)
#define NEWER_PROPERTIES(ROW)                          \
  ROW(memoryPoolsSupported, MemoryPoolsSupported, 1)   \
  ROW(hostRegisterSupported, HostRegisterSupported, 1) \
  ROW(clusterLaunch, ClusterLaunch, fenceline_architecture >= 90)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
  *properties = (struct cudaDeviceProp){.name = "fenceline", .totalGlobalMem = fenceline_device_bytes};
#define SET_MEMBER(member, attribute, value) properties->member = (value);
  PROPERTIES(SET_MEMBER)
#if CUDART_VERSION < 13000
  OTHER_ATTRIBUTES(SET_MEMBER)
#endif
#if CUDART_VERSION >= 12000
  NEWER_PROPERTIES(SET_MEMBER)
#endif
  return require_the_device(device);
}

static int value_of_attribute(enum cudaDeviceAttr attribute) {
  switch (attribute) {
#define GIVE_VALUE(member, attribute, value) \
  case cudaDevAttr##attribute:               \
    return value;
    PROPERTIES(GIVE_VALUE)
    OTHER_ATTRIBUTES(GIVE_VALUE)
#if CUDART_VERSION >= 12000
    NEWER_PROPERTIES(GIVE_VALUE)
#endif
    default:
      return 0;
  }
}

cudaError_t cudaDeviceGetAttribute(int* value, enum cudaDeviceAttr attribute, int device) {
  *value = value_of_attribute(attribute);
  return require_the_device(device);
}

// Settings, which are kept only to be read back.

static unsigned device_flags = cudaDeviceMapHost;
static enum cudaFuncCache cache_preference;
/// In the order of `cudaLimit`.
static size_t limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  device_flags = flags | cudaDeviceMapHost;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  *flags = device_flags;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
  cache_preference = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache* preference) {
  *preference = cache_preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
  if (limit >= sizeof limits / sizeof *limits)
    return fenceline_cuda_error(__func__, cudaErrorUnsupportedLimit);
  limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, enum cudaLimit limit) {
  if (limit >= sizeof limits / sizeof *limits)
    return fenceline_cuda_error(__func__, cudaErrorUnsupportedLimit);
  *value = limits[limit];
  return cudaSuccess;
}

// Hints, which order nothing. Their parameters differ between versions, and the machine lets a routine ignore
// them.

#define HINT(name)                              \
  cudaError_t hint_##name(void) __asm__(#name); \
  cudaError_t hint_##name(void) { return cudaSuccess; }

HINT(cudaMemAdvise)
HINT(cudaMemAdvise_v2)
HINT(cudaMemPrefetchAsync)
HINT(cudaMemPrefetchAsync_v2)
HINT(cudaMemPrefetchAsync_ptsz)
HINT(cudaStreamAttachMemAsync)
HINT(cudaStreamAttachMemAsync_ptsz)
HINT(cudaStreamSetAttribute)
HINT(cudaStreamSetAttribute_ptsz)
HINT(cudaFuncSetCacheConfig)
HINT(cudaFuncSetSharedMemConfig)
HINT(cudaDeviceSetSharedMemConfig)
HINT(cudaCtxResetPersistingL2Cache)
HINT(cudaMemPoolSetAttribute)
HINT(cudaMemPoolTrimTo)
HINT(cudaProfilerStart)
HINT(cudaProfilerStop)
