// What nvcc's stubs call before `main`, to tie host functions and variables to those of the device.

#include <stdlib.h>
#include <string.h>

#include "services.h"

static struct known_kernel {
  struct fenceline_kernel kernel;
  const void* function;
  struct known_kernel* next;
} * known_kernels;

static struct fenceline_symbol* known_symbols;

void** __cudaRegisterFatBinary(void* binary) {
  static void* handle;
  return &handle;
}

void __cudaRegisterFatBinaryEnd(void** handle) {}
void __cudaUnregisterFatBinary(void** handle) {}
char __cudaInitModule(void** handle) { return 1; }

void __cudaRegisterFunction(void** handle, const char* function, char* device_function, const char* symbol) {
  struct known_kernel* known = fenceline_allocate(sizeof *known, 1);
  known->kernel.symbol = symbol;
  known->kernel.most_dynamic_bytes = fenceline_usual_shared_bytes;
  known->function = function;
  known->next = known_kernels;
  known_kernels = known;
}

static const char* next_string(const char* text) { return text + strlen(text) + 1; }

/// Templates can make hundreds of kernels that never run, so this is left until one is used.
static void describe(struct fenceline_kernel* kernel) {
  const char* row = fenceline_kernels;
  while (*row && strcmp(row, kernel->symbol) != 0) row = next_string(next_string(next_string(row)));
  if (!*row) fenceline_refuse("the device code has no kernel ", kernel->symbol);
  kernel->name = next_string(row);
  kernel->most_threads = atoi(next_string(kernel->name));
}

struct fenceline_kernel* fenceline_find_kernel(const void* function) {
  for (struct known_kernel* known = known_kernels; known; known = known->next) {
    if (known->function != function && known != function) continue;
    if (!known->kernel.name) describe(&known->kernel);
    return &known->kernel;
  }
  return NULL;
}

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
  *handle = (cudaKernel_t)fenceline_find_kernel(function);
  return *handle ? cudaSuccess : fenceline_cuda_error(__func__, cudaErrorInvalidDeviceFunction);
}

cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return cudaGetKernel(handle, function);
}
#endif

static char* add_symbol(const void* shadow, const char* name, size_t size, int is_managed) {
  char* address = fenceline_device_symbol(name);
  // The compiler may have dropped a variable that no kernel uses.
  if (!address) {
    address = fenceline_allocate(size, 1);
    fenceline_set_reach(address, fenceline_by_device);
  }
  struct fenceline_symbol* symbol = fenceline_allocate(sizeof *symbol, 0);
  *symbol = (struct fenceline_symbol){address, size, is_managed, known_symbols, shadow};
  known_symbols = symbol;
  return address;
}

void __cudaRegisterVar(void** handle, char* shadow, char* device_address, const char* name, int is_external,
                       size_t size) {
  add_symbol(shadow, name, size, 0);
}

/// Host code reaches a managed variable through a pointer.
void __cudaRegisterManagedVar(void** handle, void** pointer, char* device_address, const char* name,
                              int is_external, size_t size) {
  *pointer = add_symbol(pointer, name, size, 1);
  fenceline_set_reach(*pointer, fenceline_by_host | fenceline_by_device);
}

const struct fenceline_symbol* fenceline_find_symbol(const void* shadow) {
  const struct fenceline_symbol* symbol = known_symbols;
  while (symbol && (symbol->is_managed ? symbol->address : symbol->shadow) != shadow) symbol = symbol->next;
  return symbol;
}

int fenceline_is_in_managed_symbol(const void* pointer) {
  for (const struct fenceline_symbol* symbol = known_symbols; symbol; symbol = symbol->next) {
    if (symbol->is_managed && (size_t)pointer - (size_t)symbol->address < symbol->size) return 1;
  }
  return 0;
}

cudaError_t cudaGetSymbolAddress(void** address, const void* shadow) {
  const struct fenceline_symbol* symbol = fenceline_find_symbol(shadow);
  if (!symbol) return fenceline_cuda_error(__func__, cudaErrorInvalidSymbol);
  *address = symbol->address;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* shadow) {
  const struct fenceline_symbol* symbol = fenceline_find_symbol(shadow);
  if (!symbol) return fenceline_cuda_error(__func__, cudaErrorInvalidSymbol);
  *size = symbol->size;
  return cudaSuccess;
}
