// What the parts of CUDA's runtime API do for each other. They are compiled against the toolkit's own
// headers, since its structures differ between versions. Only the host thread touches their state.

#ifndef FENCELINE_CUDA_SERVICES_H
#define FENCELINE_CUDA_SERVICES_H

#include <cuda_runtime_api.h>

#include "../gpu_primitives.h"
#include "../services.h"

// The loader makes these two.

/// The compute capability that the kernels are compiled for, such as 90.
extern const int fenceline_architecture;
/// Three strings for each kernel: its symbol, its name, and the most threads of a block. An empty one ends
/// it.
extern const char fenceline_kernels[];

/// The limits are those of an H100, but for the first. That is small, since programs size their grids by it.
enum {
  fenceline_multiprocessors = 2,
  fenceline_threads_per_multiprocessor = 2048,
  fenceline_blocks_per_multiprocessor = 32,
  fenceline_threads_per_block = 1024,
  fenceline_block_depth = 64,
  fenceline_grid_height = 65535,
  fenceline_usual_shared_bytes = 48 << 10,
  fenceline_most_shared_bytes = 227 << 10,
};
static const size_t fenceline_device_bytes = 80UL << 30;

// errors.c

/// Returns the error, which becomes the last one.
cudaError_t fenceline_cuda_error(const char* call, cudaError_t error);
/// The same for a launch, which must not go unnoticed.
cudaError_t fenceline_launch_error(const char* kernel, const char* reason, cudaError_t error);
void fenceline_note_launch(void);
/// Fails, with the name of a call and then the rest.
__attribute__((noreturn)) void fenceline_cuda_misuse(const char* call, const char* rest);

// streams.c

/// What a null stream stands for.
extern cudaStream_t fenceline_default_stream;
/// Fails in a host function.
void fenceline_require_host_thread(void);
/// The task that the stream's next one must come after.
int fenceline_next_in(cudaStream_t stream);
void fenceline_set_last(cudaStream_t stream, int task);
/// Appends a routine to the stream, and returns its task.
int fenceline_run_in(cudaStream_t stream, void (*routine)(void*), void* argument, const char* name);
/// A task after those of all streams, or 0 if the host has waited for them.
int fenceline_all_work(void);
void fenceline_await_all(void);

// allocations.c

/// Of the allocation that the pointer is into.
enum cudaMemoryType fenceline_memory_type(const void* pointer);
void fenceline_free_allocations(void);

// launches.c

/// No public header declares it.
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 groups, dim3 threads, void** arguments,
                               size_t shared_bytes, cudaStream_t stream);

// registration.c

struct fenceline_kernel {
  const char* symbol;
  const char* name;
  int most_threads;
  int most_dynamic_bytes;
  int allows_large_clusters;
};
/// By its host function or its handle. Null if it is neither.
struct fenceline_kernel* fenceline_find_kernel(const void* function);

struct fenceline_symbol {
  char* address;
  size_t size;
  int is_managed;
  struct fenceline_symbol* next;
  const void* shadow;
};
/// By the variable that stands for it on the host. Null if that is no such variable.
const struct fenceline_symbol* fenceline_find_symbol(const void* shadow);
int fenceline_is_in_managed_symbol(const void* pointer);

#endif
