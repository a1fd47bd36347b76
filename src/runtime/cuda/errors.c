// Error codes. A program whose launch has failed has run none of the code that was to be checked, and one
// that gives up at an error has run only some. Either would get a "no" that says nothing, so here it fails
// when it ends.

#include <stdio.h>

#include "services.h"

#define ERROR_ROW(error, text) \
  { error, #error, text }

static const struct error_row {
  cudaError_t error;
  const char* name;
  const char* text;
} error_rows[] = {
    ERROR_ROW(cudaSuccess, "no error"),
    ERROR_ROW(cudaErrorInvalidValue, "invalid argument"),
    ERROR_ROW(cudaErrorMemoryAllocation, "out of memory"),
    ERROR_ROW(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR_ROW(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR_ROW(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR_ROW(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR_ROW(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    ERROR_ROW(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR_ROW(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    ERROR_ROW(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR_ROW(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    ERROR_ROW(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    ERROR_ROW(cudaErrorNotReady, "device not ready"),
    ERROR_ROW(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR_ROW(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR_ROW(cudaErrorAssert, "device-side assert triggered"),
    ERROR_ROW(cudaErrorHostMemoryAlreadyRegistered,
              "part or all of the requested memory range is already mapped"),
    ERROR_ROW(cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    ERROR_ROW(cudaErrorLaunchFailure, "unspecified launch failure"),
    ERROR_ROW(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR_ROW(cudaErrorNotSupported, "operation not supported"),
#if CUDART_VERSION >= 11080
    ERROR_ROW(cudaErrorInvalidClusterSize,
              "a kernel launch error has occurred due to cluster misconfiguration"),
#endif
    ERROR_ROW(cudaErrorUnknown, "unknown error"),
};

static const struct error_row* row_of(cudaError_t error) {
  static const struct error_row other = {cudaErrorUnknown, "unrecognized error code",
                                         "unrecognized error code"};
  for (size_t at = 0; at < sizeof error_rows / sizeof *error_rows; at++) {
    if (error_rows[at].error == error) return &error_rows[at];
  }
  return &other;
}

const char* cudaGetErrorName(cudaError_t error) { return row_of(error)->name; }
const char* cudaGetErrorString(cudaError_t error) { return row_of(error)->text; }

static cudaError_t last_error;
/// The latest, even if it has been cleared.
static struct {
  const char* call;
  cudaError_t error;
} failed_call;
static struct {
  const char* kernel;
  const char* reason;
  int is_unnoticed;
} failed_launch;
static int has_launched;

cudaError_t fenceline_cuda_error(const char* call, cudaError_t error) {
  failed_call.call = call;
  return last_error = failed_call.error = error;
}

cudaError_t fenceline_launch_error(const char* kernel, const char* reason, cudaError_t error) {
  failed_launch.kernel = kernel;
  failed_launch.reason = reason;
  failed_launch.is_unnoticed = 1;
  return last_error = error;
}

void fenceline_note_launch(void) { has_launched = 1; }

cudaError_t cudaPeekAtLastError(void) {
  failed_launch.is_unnoticed = 0;
  return last_error;
}

cudaError_t cudaGetLastError(void) {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

void fenceline_cuda_misuse(const char* call, const char* rest) {
  char text[256];
  snprintf(text, sizeof text, "%s %s", call, rest);
  fenceline_fail("calls ", text);
}

void fenceline_check_end(int status) {
  char text[384];
  if (failed_launch.kernel && (failed_launch.is_unnoticed || !has_launched || status != 0)) {
    snprintf(text, sizeof text, "%.200s has failed: %s", failed_launch.kernel, failed_launch.reason);
    fenceline_fail("ends after its launch of ", text);
  }
  if (failed_call.call && status != 0) {
    snprintf(text, sizeof text, "%s has returned %s", failed_call.call, cudaGetErrorName(failed_call.error));
    fenceline_fail("gives up after ", text);
  }
}
