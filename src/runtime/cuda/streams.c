// Streams, events and host functions. A stream is only its last task, and an event the task that it has
// recorded. Both are freed when they are destroyed, so a later use of one is a memory error.

#include "services.h"

struct CUstream_st {
  int last;
  /// The last task of the legacy stream that this one has come after; and the reverse.
  int legacy_task_seen;
  int task_seen_by_legacy;
  unsigned flags;
  int priority;
  unsigned long long id;
  struct CUstream_st* next;
  struct CUstream_st* previous;
};

struct CUevent_st {
  int task;
  int is_recorded;
  unsigned flags;
  long time;
};

enum { greatest_priority = -5 };

cudaStream_t fenceline_default_stream = cudaStreamLegacy;

// All but the legacy stream are in one list. These stay at its end.

/// What was left in destroyed streams, of either kind.
static struct CUstream_st left_non_blocking = {.flags = cudaStreamNonBlocking};
static struct CUstream_st left_blocking = {.next = &left_non_blocking};
static struct CUstream_st per_thread_stream = {.id = 2, .next = &left_blocking};
static struct CUstream_st* streams = &per_thread_stream;
static struct CUstream_st legacy_stream = {.id = 1};
static unsigned long long last_stream_id = 2;

static _Thread_local int is_in_host_function;

void fenceline_require_host_thread(void) {
  if (is_in_host_function) fenceline_fail("calls CUDA in a host function", NULL);
}

static int is_pending(int task) { return task != 0 && !fenceline_has_awaited(task); }

static int after_both(int first, int second) {
  if (first == second || !is_pending(first)) return second;
  return is_pending(second) ? fenceline_after_both(first, second) : first;
}

static cudaError_t wait_for(int task) {
  if (is_pending(task)) fenceline_await(task);
  return cudaSuccess;
}

/// "Not ready" is an answer, and does not become the last error.
static cudaError_t query(int task) {
  return is_pending(task) && fenceline_by_chance() ? cudaErrorNotReady : wait_for(task);
}

static struct CUstream_st* stream_of(cudaStream_t handle) {
  fenceline_require_host_thread();
  if (!handle) handle = fenceline_default_stream;
  if (handle == cudaStreamLegacy) return &legacy_stream;
  return handle == cudaStreamPerThread ? &per_thread_stream : handle;
}

static int is_blocking(const struct CUstream_st* stream) { return !(stream->flags & cudaStreamNonBlocking); }

int fenceline_next_in(cudaStream_t handle) {
  struct CUstream_st* stream = stream_of(handle);
  if (stream == &legacy_stream) {
    for (struct CUstream_st* other = streams; other; other = other->next) {
      if (!is_blocking(other) || other->task_seen_by_legacy == other->last) continue;
      stream->last = after_both(stream->last, other->last);
      other->task_seen_by_legacy = other->last;
    }
  } else if (is_blocking(stream) && stream->legacy_task_seen != legacy_stream.last) {
    stream->last = after_both(stream->last, legacy_stream.last);
    stream->legacy_task_seen = legacy_stream.last;
  }
  return stream->last;
}

void fenceline_set_last(cudaStream_t stream, int task) { stream_of(stream)->last = task; }

int fenceline_run_in(cudaStream_t stream, void (*routine)(void*), void* argument, const char* name) {
  const int task = fenceline_enqueue(routine, argument, fenceline_next_in(stream), name);
  fenceline_set_last(stream, task);
  return task;
}

int fenceline_all_work(void) {
  int task = stream_of(cudaStreamLegacy)->last;
  for (const struct CUstream_st* stream = streams; stream; stream = stream->next)
    task = after_both(task, stream->last);
  return is_pending(task) ? task : 0;
}

void fenceline_await_all(void) { wait_for(fenceline_all_work()); }

cudaError_t cudaDeviceSynchronize(void) { return wait_for(fenceline_all_work()); }

// Streams.

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* handle, unsigned flags, int priority) {
  if (!handle || flags > cudaStreamNonBlocking)
    return fenceline_cuda_error("cudaStreamCreate", cudaErrorInvalidValue);
  struct CUstream_st* stream = fenceline_allocate(sizeof *stream, 1);
  fenceline_name_after(stream, handle);
  stream->flags = flags;
  stream->priority = priority > 0 ? 0 : priority < greatest_priority ? greatest_priority : priority;
  stream->id = ++last_stream_id;
  stream->next = streams;
  *handle = streams = streams->previous = stream;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

/// It does not wait for the stream's work.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (!stream || stream != stream_of(stream))
    return fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
  struct CUstream_st* heir = is_blocking(stream) ? &left_blocking : &left_non_blocking;
  heir->last = after_both(heir->last, stream->last);
  stream->next->previous = stream->previous;
  *(stream->previous ? &stream->previous->next : &streams) = stream->next;
  fenceline_free(stream);
  return cudaSuccess;
}

/// Whatever is done with the legacy stream takes in the blocking streams.
static int work_of(cudaStream_t stream) {
  return stream_of(stream) == &legacy_stream ? fenceline_next_in(stream) : stream_of(stream)->last;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return wait_for(work_of(stream)); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(work_of(stream)); }

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  *flags = stream_of(stream)->flags;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  *priority = stream_of(stream)->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  *id = stream_of(stream)->id;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) { return cudaGetDevice(device); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = greatest_priority;
  return cudaSuccess;
}

// Events.

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
  if (!handle || (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)))
    return fenceline_cuda_error("cudaEventCreate", cudaErrorInvalidValue);
  struct CUevent_st* event = fenceline_allocate(sizeof *event, 1);
  fenceline_name_after(event, handle);
  event->flags = flags;
  *handle = event;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (!event) return fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
  fenceline_free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (!event) return fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
  event->task = fenceline_next_in(stream);
  event->is_recorded = 1;
  event->time = fenceline_read_clock();
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return cudaEventRecord(event, stream);
}

/// An event that has not been recorded stands for no work.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  if (!event) return fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
  fenceline_set_last(stream, after_both(fenceline_next_in(stream), event->task));
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  fenceline_require_host_thread();
  return event ? wait_for(event->task) : fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  fenceline_require_host_thread();
  return event ? query(event->task) : fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
}

static int is_timed(cudaEvent_t event) {
  return event && event->is_recorded && !(event->flags & cudaEventDisableTiming);
}

/// The time is that between the host's two calls.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!is_timed(start) || !is_timed(end))
    return fenceline_cuda_error(__func__, cudaErrorInvalidResourceHandle);
  if (query(after_both(start->task, end->task)) != cudaSuccess)
    return fenceline_cuda_error(__func__, cudaErrorNotReady);
  *milliseconds = (float)(end->time - start->time) / 1e6F;
  return cudaSuccess;
}

// Host functions.

struct host_call {
  cudaHostFn_t function;
  cudaStreamCallback_t callback;
  cudaStream_t stream;
  void* data;
};

static void run_host_function(void* argument) {
  const struct host_call* call = argument;
  is_in_host_function = 1;
  if (call->function) {
    call->function(call->data);
  } else {
    call->callback(call->stream, cudaSuccess, call->data);
  }
  is_in_host_function = 0;
}

static cudaError_t add_host_call(struct host_call call, const char* name) {
  if (!call.function && !call.callback) return fenceline_cuda_error(name, cudaErrorInvalidValue);
  struct host_call* kept = fenceline_allocate(sizeof call, 0);
  *kept = call;
  fenceline_run_in(call.stream, run_host_function, kept, name);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return add_host_call((struct host_call){function, NULL, stream, data}, __func__);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  if (flags != 0) return fenceline_cuda_error(__func__, cudaErrorInvalidValue);
  return add_host_call((struct host_call){NULL, callback, stream, data}, __func__);
}
