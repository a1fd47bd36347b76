// Writes instructions.txt again, with the digests that this machine's GPU gives. It needs sm_90 or later.
//
//     nvcc -std=c++20 record.cu -o record && ./record < instructions.txt > new.txt

#include <iomanip>
#include <iostream>

#include "sweep.hpp"

using namespace fenceline::sweep;

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

unsigned digest_of(const std::string& pattern) {
  const std::string text = kernel_of(pattern, "ld.param.u64 %part, [out]; st.u32 [%part], %digest;");
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  unsigned* out = nullptr;
  unsigned digest = 0;
  void* arguments[] = {&out};
  require(cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  require(cudaLibraryGetKernel(&kernel, library, "sweep"));
  require(cudaMalloc(&out, sizeof digest));
  require(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 32, arguments));
  require(cudaMemcpy(&digest, out, sizeof digest, cudaMemcpyDeviceToHost));
  require(cudaFree(out));
  require(cudaLibraryUnload(library));
  return digest;
}

int main() {
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
    if (is_sweep(line)) {
      line = pattern_in(line);
      std::cout << std::hex << std::setfill('0') << std::setw(8) << digest_of(line) << ' ';
    }
    std::cout << line;
  }
}
