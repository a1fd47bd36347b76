// Device, managed and page-locked memory. Its bytes start unset.

#include <string.h>

#include "services.h"

enum allocation_kind { on_device, from_pool, managed, page_locked, registered };

struct allocation {
  char* start;
  size_t size;
  enum allocation_kind kind;
  unsigned flags;
  struct allocation* next;
};

enum { allocation_buckets = 251, pitch_alignment = 512 };
static struct allocation* allocations[allocation_buckets];
static size_t bytes_in_use;

/// The link to the allocation that starts there, which holds null if there is none.
static struct allocation** link_to(const void* start) {
  fenceline_require_host_thread();
  struct allocation** link = &allocations[(size_t)start % allocation_buckets];
  while (*link && (*link)->start != start) link = &(*link)->next;
  return link;
}

static const struct allocation* allocation_around(const void* pointer) {
  if (*link_to(pointer)) return *link_to(pointer);
  for (int bucket = 0; bucket < allocation_buckets; bucket++) {
    for (const struct allocation* one = allocations[bucket]; one; one = one->next) {
      if ((size_t)pointer - (size_t)one->start < one->size) return one;
    }
  }
  return NULL;
}

static void add_allocation(void* start, size_t size, enum allocation_kind kind, unsigned flags) {
  struct allocation* added = fenceline_allocate(sizeof *added, 0);
  *added = (struct allocation){start, size, kind, flags, NULL};
  *link_to(start) = added;
  bytes_in_use += size;
  fenceline_set_reach(start,
                      kind <= from_pool ? fenceline_by_device : fenceline_by_host | fenceline_by_device);
}

static void forget(struct allocation** link) {
  struct allocation* old = *link;
  *link = old->next;
  bytes_in_use -= old->size;
  fenceline_free(old);
}

static cudaError_t allocate(const char* call, void** pointer, size_t size, enum allocation_kind kind,
                            unsigned flags) {
  if (!pointer) return fenceline_cuda_error(call, cudaErrorInvalidValue);
  if (size > fenceline_device_bytes) return fenceline_cuda_error(call, cudaErrorMemoryAllocation);
  void* start = NULL;
  if (size != 0) {
    start = fenceline_allocate(size, 0);
    add_allocation(start, size, kind, flags);
    fenceline_name_after(start, pointer);
  }
  *pointer = start;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate(__func__, pointer, size, on_device, 0);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  return allocate(__func__, pointer, size, managed, 0);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocate(__func__, pointer, size, page_locked, 0);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return allocate(__func__, pointer, size, page_locked, flags);
}

static size_t saturating_product(size_t first, size_t second) {
  return first != 0 && second > (size_t)-1 / first ? (size_t)-1 : first * second;
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  *pitch = saturating_product(width / pitch_alignment + (width % pitch_alignment != 0), pitch_alignment);
  return allocate(__func__, pointer, saturating_product(*pitch, height), on_device, 0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr* pointer, struct cudaExtent extent) {
  if (!pointer) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  pointer->xsize = extent.width;
  pointer->ysize = extent.height;
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
                         saturating_product(extent.height, extent.depth));
}

/// The memory exists only from this point of its stream on. Writing it all makes any other use a race.
static void make_unset(void* start) {
  const size_t size = fenceline_size_of(start);
  void* unset = fenceline_allocate(size, 0);
  memcpy(start, unset, size);
  fenceline_free(unset);
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  const cudaError_t error = allocate(__func__, pointer, size, from_pool, 0);
  if (error == cudaSuccess && size != 0) fenceline_run_in(stream, make_unset, *pointer, __func__);
  return error;
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocAsync(pointer, size, stream);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  static char the_pool;
  *pool = (cudaMemPool_t)&the_pool;
  return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

static void free_in_task(void* start) { fenceline_free(start); }

/// Forgets the allocation, if it is of a kind from `first` to `last`. A second free is no mere error code,
/// since on a GPU the address may be another allocation's by then.
static int take_back(void* start, enum allocation_kind first, enum allocation_kind last) {
  struct allocation** link = link_to(start);
  if (!*link && fenceline_reach_of(start) == 0) fenceline_free(start);
  if (!*link || (*link)->kind < first || (*link)->kind > last) return 0;
  forget(link);
  return 1;
}

/// The memory lasts for the work that is under way. The call only "may" synchronize, so nothing else can
/// count on that.
static void free_after_all_work(void* start, const char* call) {
  const int work = fenceline_all_work();
  if (work != 0) {
    fenceline_enqueue(free_in_task, start, work, call);
  } else {
    fenceline_free(start);
  }
}

cudaError_t cudaFree(void* pointer) {
  if (!pointer) return cudaSuccess;
  if (take_back(pointer, from_pool, from_pool)) {
    fenceline_free(pointer);
  } else if (take_back(pointer, on_device, managed)) {
    free_after_all_work(pointer, __func__);
  } else {
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  }
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) {
  if (!pointer) return cudaSuccess;
  if (!take_back(pointer, page_locked, page_locked))
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  free_after_all_work(pointer, __func__);
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  if (!pointer) return cudaSuccess;
  if (!take_back(pointer, on_device, from_pool)) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  fenceline_run_in(stream, free_in_task, pointer, __func__);
  return cudaSuccess;
}

void fenceline_free_allocations(void) {
  for (int bucket = 0; bucket < allocation_buckets; bucket++) {
    for (struct allocation** link = &allocations[bucket]; *link; forget(link)) {
      if ((*link)->kind != registered) fenceline_free((*link)->start);
    }
  }
}

/// The device can then reach the whole object that the range is in.
cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  if (size == 0 || !(fenceline_reach_of(pointer) & fenceline_by_host))
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  if (allocation_around(pointer)) return fenceline_cuda_error(__func__, cudaErrorHostMemoryAlreadyRegistered);
  add_allocation(pointer, size, registered, flags);
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
  struct allocation** link = link_to(pointer);
  if (!*link || (*link)->kind != registered)
    return fenceline_cuda_error(__func__, cudaErrorHostMemoryNotRegistered);
  forget(link);
  fenceline_await_all();
  if (fenceline_reach_of(pointer) != 0) fenceline_set_reach(pointer, fenceline_by_host);
  return cudaSuccess;
}

enum cudaMemoryType fenceline_memory_type(const void* pointer) {
  const int reach = fenceline_reach_of(pointer);
  if (!(reach & fenceline_by_device)) return cudaMemoryTypeUnregistered;
  if (!(reach & fenceline_by_host)) return cudaMemoryTypeDevice;
  const struct allocation* around = allocation_around(pointer);
  if (around) return around->kind == managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
  return fenceline_is_in_managed_symbol(pointer) ? cudaMemoryTypeManaged : cudaMemoryTypeUnregistered;
}

cudaError_t cudaHostGetDevicePointer(void** on_the_device, void* pointer, unsigned flags) {
  if (flags != 0 || fenceline_memory_type(pointer) != cudaMemoryTypeHost)
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  *on_the_device = pointer;
  return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  if (fenceline_memory_type(pointer) != cudaMemoryTypeHost)
    return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  *flags = allocation_around(pointer)->flags | cudaHostAllocMapped;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes* attributes, const void* pointer) {
  const enum cudaMemoryType type = fenceline_memory_type(pointer);
  *attributes = (struct cudaPointerAttributes){
      .type = type,
      .device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0,
      .devicePointer = type == cudaMemoryTypeUnregistered ? NULL : (void*)pointer,
      .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void*)pointer};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  if (available) *available = fenceline_device_bytes - bytes_in_use;
  if (total) *total = fenceline_device_bytes;
  return cudaSuccess;
}
