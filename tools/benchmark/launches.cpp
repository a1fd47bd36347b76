#include "launches.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <optional>

namespace fenceline::bench {
namespace {

constexpr int block_size = 256;

/// Each block has 256 threads, and its own part of the output. The broken forms lack a barrier.
constexpr std::string_view kernels = R"(
#ifdef BROKEN
#define BARRIER()
#else
#define BARRIER() __syncthreads()
#endif

extern "C" __global__ void reduction(const float* in, float* out) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  for (unsigned stride = 128; stride > 0; stride /= 2) {
    BARRIER();
    if (threadIdx.x < stride) sums[threadIdx.x] += sums[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// Of a matrix that is 16 high.
extern "C" __global__ void transpose(const float* in, float* out) {
  __shared__ float tile[16][17];
  const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, left = blockIdx.x * 16;
  tile[y][x] = in[y * gridDim.x * 16 + left + x];
  BARRIER();
  out[(left + y) * 16 + x] = tile[x][y];
}

// Of a matrix that is 16 by 64, and one that is 64 high.
extern "C" __global__ void product(const float* a, const float* b, float* out) {
  __shared__ float rows[16][16], columns[16][16];
  const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, width = gridDim.x * 16, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (unsigned start = 0; start < 64; start += 16) {
    rows[y][x] = a[y * 64 + start + x];
    columns[y][x] = b[(start + y) * width + column];
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum += rows[y][k] * columns[k][x];
    BARRIER();
  }
  out[y * width + column] = sum;
}
)";

std::string compile(const std::string& folder, bool broken) {
  const std::string source = folder + "/kernels.cu";
  std::string ptx = folder + (broken ? "/broken.ptx" : "/whole.ptx");
  std::ofstream(source) << kernels;
  measure({"/usr/bin/env", "nvcc", "-ptx", broken ? "-DBROKEN" : "-DWHOLE", source, "-o", ptx},
          {.mebibytes = 1 << 16});
  if (!std::ifstream(ptx)) throw std::runtime_error("--gpu needs nvcc, from the CUDA toolkit");
  return ptx;
}

bool is_right(const Measurement& run, bool broken) {
  const auto answer = nlohmann::json::parse(run.output, nullptr, false);
  if (!run.finished || !answer.contains("verdicts")) return false;
  const nlohmann::json& verdicts = answer["verdicts"];
  return broken ? verdicts["race"] == "yes"
                : std::ranges::all_of(verdicts, [](const auto& verdict) { return verdict == "no"; });
}

}  // namespace

bool measure_launches(const std::string& fenceline, const std::string& folder, const std::vector<int>& blocks,
                      const Limits& limits) {
  const std::string whole = compile(folder, false);
  const std::string with_bug = compile(folder, true);
  bool all_right = true;
  for (const std::string kernel : {"reduction", "transpose", "product"}) {
    std::optional<Measurement> last;
    const auto line = [&](int count, bool broken) {
      const Measurement run =
          measure({fenceline, "check", "--format", "json", broken ? with_bug : whole, "--entry", kernel,
                   "--groups", std::to_string(count), "--threads", std::to_string(block_size)},
                  limits);
      const std::string growth =
          !last || broken
              ? ""
              : fmt::format(", {:.1f} times the time and {:.1f} times the memory",
                            run.cpu_seconds / last->cpu_seconds, run.peak_mebibytes / last->peak_mebibytes);
      fmt::print("{:<28}{:<26}{:>9.3f}{:>7.0f}{:>9.3f}{:>22}  {}{}\n",
                 fmt::format("{} {}x{}{}", kernel, count, block_size, broken ? " broken" : ""), "fenceline",
                 run.cpu_seconds, run.peak_mebibytes, run.wall_seconds, "",
                 is_right(run, broken) ? "right" : "WRONG", growth);
      all_right = all_right && is_right(run, broken);
      last = run;
    };
    for (const int count : blocks) line(count, false);
    line(blocks.front(), true);
  }
  return all_right;
}

}  // namespace fenceline::bench
