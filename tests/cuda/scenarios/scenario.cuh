// A scenario is the body of a `main`. `fenceline check FILE -D LINE=N` checks the one that starts on line N.
// A faulty one has a regular expression for its first finding: see `first_fault_of`.
#include <cassert>
#include <cstdlib>
#include <cstring>

#ifndef LINE
#define LINE 0
#endif

int chosen_line = LINE;
void (*chosen)();

#define CORRECT(name)                                                          \
  void name();                                                                 \
  const bool is_##name = chosen_line == __LINE__ && (chosen = name) != nullptr; \
  void name()
#define FAULTY(name, finding) CORRECT(name)

#define OK(call) assert((call) == cudaSuccess)

int main() { chosen(); }

template <class T = int>
T* on_device(int count = 1) {
  T* memory;
  OK(cudaMalloc(&memory, count * sizeof(T)));
  OK(cudaMemset(memory, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return memory;
}

template <class T = int>
T* managed(int count = 1) {
  T* memory;
  OK(cudaMallocManaged(&memory, count * sizeof(T)));
  memset(memory, 0, count * sizeof(T));
  return memory;
}

template <class T>
T fetch(const T* memory) {
  T value;
  OK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
