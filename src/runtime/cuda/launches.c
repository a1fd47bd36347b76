// Launches, and what a program may ask about a kernel.

#include <limits.h>

#include "services.h"

/// A cooperative grid must fit the GPU. No program can count on more than the largest has.
enum { most_multiprocessors = 192, portable_cluster = 8, largest_cluster = 16 };

static unsigned long volume(const unsigned sides[3]) { return (unsigned long)sides[0] * sides[1] * sides[2]; }

struct objection {
  const char* reason;
  cudaError_t error;
};

static struct objection objection_to(const struct fenceline_kernel* kernel,
                                     const struct fenceline_grid* grid) {
  const unsigned* groups = grid->groups;
  const unsigned* threads = grid->threads;
  // CUDA 13 has stopped telling a bad shape from any other bad argument.
  const cudaError_t bad_shape =
      CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  if (!groups[0] || !groups[1] || !groups[2]) return (struct objection){"the grid is empty", bad_shape};
  if (!threads[0] || !threads[1] || !threads[2]) return (struct objection){"the block is empty", bad_shape};
  if (groups[0] > INT_MAX || groups[1] > fenceline_grid_height || groups[2] > fenceline_grid_height)
    return (struct objection){"the grid is too large", bad_shape};
  if (threads[2] > fenceline_block_depth)
    return (struct objection){"a block has more than 64 threads along z", bad_shape};
  if ((unsigned long)threads[0] * threads[1] > fenceline_threads_per_block / threads[2])
    return (struct objection){"a block has more than 1024 threads", bad_shape};
  if (volume(threads) > (unsigned long)kernel->most_threads)
    return (struct objection){"a block has more threads than __launch_bounds__ allows",
                              cudaErrorInvalidValue};
  if (grid->shared_bytes > (unsigned long)kernel->most_dynamic_bytes) {
    return (struct objection){
        "it needs more shared memory than cudaFuncAttributeMaxDynamicSharedMemorySize allows",
        cudaErrorInvalidValue};
  }
  const unsigned long resident = fenceline_threads_per_multiprocessor / volume(threads);
  if (grid->is_cooperative &&
      volume(groups) > most_multiprocessors * (resident < fenceline_blocks_per_multiprocessor
                                                   ? resident
                                                   : fenceline_blocks_per_multiprocessor))
    return (struct objection){"no GPU can run so many blocks at once", cudaErrorCooperativeLaunchTooLarge};
#if CUDART_VERSION >= 11080
  for (int axis = 0; axis < 3; axis++) {
    if (grid->cluster[axis] && groups[axis] % grid->cluster[axis] != 0)
      return (struct objection){"the grid is no multiple of the cluster", cudaErrorInvalidClusterSize};
  }
  if (volume(grid->cluster) > (kernel->allows_large_clusters ? largest_cluster : portable_cluster))
    return (struct objection){"the cluster is too large", cudaErrorInvalidClusterSize};
#endif
  return (struct objection){NULL, cudaSuccess};
}

static cudaError_t launch(const void* function, const struct fenceline_grid* grid, void** arguments,
                          cudaStream_t stream) {
  const struct fenceline_kernel* kernel = fenceline_find_kernel(function);
  if (!kernel) return fenceline_launch_error("a function", "it is no kernel", cudaErrorInvalidDeviceFunction);
  const struct objection objection = objection_to(kernel, grid);
  if (objection.reason) return fenceline_launch_error(kernel->name, objection.reason, objection.error);
  const int task = fenceline_launch(kernel->symbol, grid, arguments, fenceline_next_in(stream));
  if (task == 0)
    return fenceline_launch_error(kernel->name, "its shape does not suit the kernel", cudaErrorInvalidValue);
  fenceline_set_last(stream, task);
  fenceline_note_launch();
  return cudaSuccess;
}

static struct fenceline_grid grid_of(dim3 groups, dim3 threads, size_t shared_bytes) {
  return (struct fenceline_grid){.groups = {groups.x, groups.y, groups.z},
                                 .threads = {threads.x, threads.y, threads.z},
                                 .shared_bytes = shared_bytes};
}

cudaError_t cudaLaunchKernel(const void* function, dim3 groups, dim3 threads, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const struct fenceline_grid grid = grid_of(groups, threads, shared_bytes);
  return launch(function, &grid, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 groups, dim3 threads, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  struct fenceline_grid grid = grid_of(groups, threads, shared_bytes);
  grid.is_cooperative = 1;
  return launch(function, &grid, arguments, stream);
}

#if CUDART_VERSION >= 11080
static void apply_attribute(const cudaLaunchAttribute* attribute, struct fenceline_grid* grid) {
  switch (attribute->id) {
    case cudaLaunchAttributeCooperative:
      grid->is_cooperative = attribute->val.cooperative != 0;
      return;
    case cudaLaunchAttributeClusterDimension:
      grid->cluster[0] = attribute->val.clusterDim.x;
      grid->cluster[1] = attribute->val.clusterDim.y;
      grid->cluster[2] = attribute->val.clusterDim.z;
      return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      // The kernel may start before the last has ended. Here it starts only after that.
      if (attribute->val.programmaticStreamSerializationAllowed)
        fenceline_incomplete("the start of a programmatic dependent launch");
      return;
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePriority:
#if CUDART_VERSION >= 12050
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
#endif
      return;
    default:
      fenceline_refuse("a launch has an attribute that is not supported, such as an event or a memory domain",
                       NULL);
  }
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function,
                                void** arguments) {
  struct fenceline_grid grid =
      grid_of(configuration->gridDim, configuration->blockDim, configuration->dynamicSmemBytes);
  for (unsigned at = 0; at < configuration->numAttrs; at++) apply_attribute(&configuration->attrs[at], &grid);
  return launch(function, &grid, arguments, configuration->stream);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* function,
                                                 const cudaLaunchConfig_t* configuration) {
  *size = fenceline_multiprocessors;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveClusters(int* count, const void* function,
                                           const cudaLaunchConfig_t* configuration) {
  *count = 1;
  return cudaSuccess;
}
#endif

// `<<<>>>`. It is a stack, since the arguments of one launch may make another.

static struct configuration {
  dim3 groups;
  dim3 threads;
  size_t shared_bytes;
  cudaStream_t stream;
  struct configuration* below;
} * configurations;

unsigned __cudaPushCallConfiguration(dim3 groups, dim3 threads, size_t shared_bytes, cudaStream_t stream) {
  fenceline_require_host_thread();
  struct configuration* top = fenceline_allocate(sizeof *top, 0);
  *top = (struct configuration){groups, threads, shared_bytes, stream, configurations};
  configurations = top;
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* groups, dim3* threads, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  struct configuration* top = configurations;
  if (!top) return fenceline_launch_error("a kernel", "it has no <<<>>>", cudaErrorMissingConfiguration);
  *groups = top->groups;
  *threads = top->threads;
  *shared_bytes = top->shared_bytes;
  *stream = top->stream;
  configurations = top->below;
  fenceline_free(top);
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 groups, dim3 threads, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, groups, threads, arguments, shared_bytes, stream);
}

// A kernel's attributes.

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes* attributes, const void* function) {
  const struct fenceline_kernel* kernel = fenceline_find_kernel(function);
  if (!kernel) return fenceline_cuda_error(__func__, cudaErrorInvalidDeviceFunction);
  *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = kernel->most_threads,
                                            .numRegs = 32,
                                            .ptxVersion = fenceline_architecture,
                                            .binaryVersion = fenceline_architecture,
                                            .maxDynamicSharedSizeBytes = kernel->most_dynamic_bytes,
                                            .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, enum cudaFuncAttribute attribute, int value) {
  struct fenceline_kernel* kernel = fenceline_find_kernel(function);
  if (!kernel) return fenceline_cuda_error(__func__, cudaErrorInvalidDeviceFunction);
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
      if ((unsigned)value > fenceline_most_shared_bytes)
        return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
      kernel->most_dynamic_bytes = value;
      return cudaSuccess;
#if CUDART_VERSION >= 11080
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      kernel->allows_large_clusters = value != 0;
      return cudaSuccess;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
#endif
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      return cudaSuccess;
    default:
      fenceline_refuse("cudaFuncSetAttribute cannot set the size of a cluster: give it to the launch", NULL);
  }
}

/// One block, if any fits, so that a grid that fills the GPU stays small.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  const struct fenceline_kernel* kernel = fenceline_find_kernel(function);
  if (!kernel) return fenceline_cuda_error(__func__, cudaErrorInvalidDeviceFunction);
  if (threads <= 0) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  *blocks = threads <= kernel->most_threads && shared_bytes <= (size_t)kernel->most_dynamic_bytes;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function, int blocks,
                                                      int threads) {
  const struct fenceline_kernel* kernel = fenceline_find_kernel(function);
  if (!kernel) return fenceline_cuda_error(__func__, cudaErrorInvalidDeviceFunction);
  if (blocks <= 0) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  *bytes = kernel->most_dynamic_bytes / blocks;
  return cudaSuccess;
}
