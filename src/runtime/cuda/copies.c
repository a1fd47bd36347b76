// Copies and memsets. Each is a task in its stream. The host waits for it only where "API synchronization
// behavior" in the runtime's manual says that it does, and not where that says "might" or "may".

#include <string.h>

#include "services.h"

/// Where the rows of a box are.
struct rows {
  char* start;
  size_t pitch;
  /// From one layer to the next.
  size_t layer_pitch;
};

struct transfer {
  struct rows target;
  struct rows source;
  struct cudaExtent extent;
  /// For a memset, which has no source; otherwise -1.
  int byte;
};

static void run_transfer(void* argument) {
  const struct transfer box = *(const struct transfer*)argument;
  for (size_t z = 0; z < box.extent.depth; z++) {
    for (size_t y = 0; y < box.extent.height; y++) {
      char* row = box.target.start + z * box.target.layer_pitch + y * box.target.pitch;
      if (box.byte >= 0) {
        memset(row, box.byte, box.extent.width);
      } else {
        memcpy(row, box.source.start + z * box.source.layer_pitch + y * box.source.pitch, box.extent.width);
      }
    }
  }
}

static void run_staged_transfer(void* argument) {
  run_transfer(argument);
  fenceline_free(((const struct transfer*)argument)->source.start);
}

static int enqueue_transfer(const char* call, void (*routine)(void*), const struct transfer* transfer,
                            cudaStream_t stream) {
  struct transfer* kept = fenceline_allocate(sizeof *kept, 0);
  *kept = *transfer;
  return fenceline_run_in(stream, routine, kept, call);
}

static int is_empty(struct cudaExtent extent) { return !extent.width || !extent.height || !extent.depth; }

/// The stream of a call that has none.
#define SYNCHRONOUS ((cudaStream_t)-1)

/// The host waits for the stream, and copies the source aside. The rest is left to the stream.
static void stage(const char* call, struct transfer transfer) {
  cudaStreamSynchronize(NULL);
  const size_t layer = transfer.extent.width * transfer.extent.height;
  const struct rows aside = {fenceline_allocate(layer * transfer.extent.depth, 0), transfer.extent.width,
                             layer};
  run_transfer(&(struct transfer){aside, transfer.source, transfer.extent, -1});
  transfer.source = aside;
  enqueue_transfer(call, run_staged_transfer, &transfer, NULL);
}

/// A pointer into no object is left to the copy, which makes it a memory error.
static void require_direction(const char* call, int target, int source, enum cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return;
  const int to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const int from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (target == (to_device ? fenceline_by_host : fenceline_by_device)) {
    fenceline_cuda_misuse(call, to_device ? "to the device, but the target is host memory"
                                          : "to the host, but the target is device memory");
  }
  if (source == (from_device ? fenceline_by_host : fenceline_by_device)) {
    fenceline_cuda_misuse(call, from_device ? "from the device, but the source is host memory"
                                            : "from the host, but the source is device memory");
  }
}

static int is_host_memory(const void* pointer) {
  const enum cudaMemoryType type = fenceline_memory_type(pointer);
  return type == cudaMemoryTypeHost || type == cudaMemoryTypeUnregistered;
}

static cudaError_t copy_box(const char* call, struct rows target, struct rows source,
                            struct cudaExtent extent, enum cudaMemcpyKind kind, cudaStream_t stream) {
  if ((unsigned)kind > cudaMemcpyDefault) return fenceline_cuda_error(call, cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent)) return cudaSuccess;
  if (extent.width > target.pitch || extent.width > source.pitch)
    return fenceline_cuda_error(call, cudaErrorInvalidPitchValue);
  const int to = fenceline_reach_of(target.start);
  const int from = fenceline_reach_of(source.start);
  require_direction(call, to, from, kind);
  const struct transfer transfer = {target, source, extent, -1};
  if (stream == SYNCHRONOUS && from == fenceline_by_host && to == fenceline_by_device) {
    stage(call, transfer);
    return cudaSuccess;
  }
  const int waits = stream == SYNCHRONOUS ? to != fenceline_by_device || from != fenceline_by_device
                                          : is_host_memory(target.start) && is_host_memory(source.start);
  const int task = enqueue_transfer(call, run_transfer, &transfer, stream == SYNCHRONOUS ? NULL : stream);
  if (waits) fenceline_await(task);
  return cudaSuccess;
}

static cudaError_t copy_rows(const char* call, void* target, size_t target_pitch, const void* source,
                             size_t source_pitch, size_t width, size_t height, enum cudaMemcpyKind kind,
                             cudaStream_t stream) {
  return copy_box(call, (struct rows){target, target_pitch, 0}, (struct rows){(char*)source, source_pitch, 0},
                  (struct cudaExtent){width, height, 1}, kind, stream);
}

static cudaError_t copy_bytes(const char* call, void* target, const void* source, size_t size,
                              enum cudaMemcpyKind kind, cudaStream_t stream) {
  const size_t distance = target > source ? (size_t)target - (size_t)source : (size_t)source - (size_t)target;
  // A size that is merely wrong is better reported as out of bounds.
  if (distance != 0 && distance < size && fenceline_reach_of((const char*)source + size - 1) != 0)
    fenceline_cuda_misuse(call, "with a source and a target that overlap");
  return copy_rows(call, target, size, source, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void* target, const void* source, size_t size, enum cudaMemcpyKind kind) {
  return copy_bytes(__func__, target, source, size, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_bytes(__func__, target, source, size, kind, stream);
}

cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind) {
  return copy_rows(__func__, target, target_pitch, source, source_pitch, width, height, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(__func__, target, target_pitch, source, source_pitch, width, height, kind, stream);
}

static struct rows rows_at(struct cudaPitchedPtr whole, struct cudaPos corner) {
  const size_t layer = whole.pitch * whole.ysize;
  return (struct rows){(char*)whole.ptr + corner.z * layer + corner.y * whole.pitch + corner.x, whole.pitch,
                       layer};
}

static cudaError_t copy_3d(const char* call, const struct cudaMemcpy3DParms* copy, cudaStream_t stream) {
  if (copy->srcArray || copy->dstArray) return fenceline_cuda_error(call, cudaErrorInvalidValue);
  return copy_box(call, rows_at(copy->dstPtr, copy->dstPos), rows_at(copy->srcPtr, copy->srcPos),
                  copy->extent, copy->kind, stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms* copy) {
  return copy_3d(__func__, copy, SYNCHRONOUS);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copy_3d(__func__, copy, stream);
}

// Symbols.

/// `is_target` says which end of the copy the symbol is.
static cudaError_t copy_symbol(const char* call, int is_target, const void* shadow, const void* other,
                               size_t size, size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  const struct fenceline_symbol* symbol = fenceline_find_symbol(shadow);
  if (!symbol) return fenceline_cuda_error(call, cudaErrorInvalidSymbol);
  if (kind == cudaMemcpyHostToHost || kind == (is_target ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
    return fenceline_cuda_error(call, cudaErrorInvalidMemcpyDirection);
  char* address = symbol->address + offset;
  return copy_bytes(call, is_target ? address : (void*)other, is_target ? other : address, size, kind,
                    stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  return copy_symbol(__func__, 1, symbol, source, size, offset, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(__func__, 1, symbol, source, size, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return copy_symbol(__func__, 0, symbol, target, size, offset, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(__func__, 0, symbol, target, size, offset, kind, stream);
}

// Memsets.

static cudaError_t fill_box(const char* call, struct rows target, int value, struct cudaExtent extent,
                            cudaStream_t stream) {
  if (is_empty(extent)) return cudaSuccess;
  const int reach = fenceline_reach_of(target.start);
  if (reach == fenceline_by_host || extent.width > target.pitch)
    return fenceline_cuda_error(call, cudaErrorInvalidValue);
  const struct transfer transfer = {.target = target, .extent = extent, .byte = (unsigned char)value};
  const int task = enqueue_transfer(call, run_transfer, &transfer, stream == SYNCHRONOUS ? NULL : stream);
  if (stream == SYNCHRONOUS && reach != fenceline_by_device) fenceline_await(task);
  return cudaSuccess;
}

static cudaError_t fill_rows(const char* call, void* target, size_t pitch, int value, size_t width,
                             size_t height, cudaStream_t stream) {
  return fill_box(call, (struct rows){target, pitch, 0}, value, (struct cudaExtent){width, height, 1},
                  stream);
}

cudaError_t cudaMemset(void* target, int value, size_t size) {
  return fill_rows(__func__, target, size, value, size, 1, SYNCHRONOUS);
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t size, cudaStream_t stream) {
  return fill_rows(__func__, target, size, value, size, 1, stream);
}

cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height) {
  return fill_rows(__func__, target, pitch, value, width, height, SYNCHRONOUS);
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill_rows(__func__, target, pitch, value, width, height, stream);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr target, int value, struct cudaExtent extent) {
  return fill_box(__func__, rows_at(target, (struct cudaPos){0, 0, 0}), value, extent, SYNCHRONOUS);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr target, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
  return fill_box(__func__, rows_at(target, (struct cudaPos){0, 0, 0}), value, extent, stream);
}
