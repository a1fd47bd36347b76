// The names that calls have under `--default-stream per-thread`. Each runs the usual call, with another
// meaning for the null stream.

#include "services.h"

/// The machine passes every argument as one word, and none of these calls has more than eight.
typedef unsigned long word;
typedef cudaError_t (*any_call)(word, word, word, word, word, word, word, word);

#define PER_THREAD(name, suffix)                                                             \
  cudaError_t name##suffix(word a, word b, word c, word d, word e, word f, word g, word h) { \
    fenceline_default_stream = cudaStreamPerThread;                                          \
    const cudaError_t error = ((any_call)name)(a, b, c, d, e, f, g, h);                      \
    fenceline_default_stream = cudaStreamLegacy;                                             \
    return error;                                                                            \
  }

PER_THREAD(cudaMemcpy, _ptds)
PER_THREAD(cudaMemcpyAsync, _ptsz)
PER_THREAD(cudaMemcpy2D, _ptds)
PER_THREAD(cudaMemcpy2DAsync, _ptsz)
PER_THREAD(cudaMemcpy3D, _ptds)
PER_THREAD(cudaMemcpy3DAsync, _ptsz)
PER_THREAD(cudaMemcpyToSymbol, _ptds)
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
PER_THREAD(cudaMemcpyFromSymbol, _ptds)
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
PER_THREAD(cudaMemset, _ptds)
PER_THREAD(cudaMemsetAsync, _ptsz)
PER_THREAD(cudaMemset2D, _ptds)
PER_THREAD(cudaMemset2DAsync, _ptsz)
PER_THREAD(cudaMemset3D, _ptds)
PER_THREAD(cudaMemset3DAsync, _ptsz)
PER_THREAD(cudaMallocAsync, _ptsz)
PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
PER_THREAD(cudaFreeAsync, _ptsz)
PER_THREAD(cudaStreamSynchronize, _ptsz)
PER_THREAD(cudaStreamQuery, _ptsz)
PER_THREAD(cudaStreamWaitEvent, _ptsz)
PER_THREAD(cudaStreamAddCallback, _ptsz)
PER_THREAD(cudaStreamGetFlags, _ptsz)
PER_THREAD(cudaStreamGetPriority, _ptsz)
PER_THREAD(cudaStreamGetId, _ptsz)
PER_THREAD(cudaStreamGetDevice, _ptsz)
PER_THREAD(cudaStreamIsCapturing, _ptsz)
PER_THREAD(cudaEventRecord, _ptsz)
PER_THREAD(cudaEventRecordWithFlags, _ptsz)
PER_THREAD(cudaLaunchHostFunc, _ptsz)
PER_THREAD(cudaLaunchKernel, _ptsz)
PER_THREAD(__cudaLaunchKernel, _ptsz)
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
#if CUDART_VERSION >= 11080
PER_THREAD(cudaLaunchKernelExC, _ptsz)
#endif
