// Google Benchmark for the operations that evaluating a model spends its time in.

#include <benchmark/benchmark.h>

#include <random>

#include "support/bit_matrix.hpp"

namespace fenceline {
namespace {

/// Shaped like an execution: threads of eight events in program order, and a few edges forwards between them.
BitMatrix execution_like(std::size_t size, unsigned seed) {
  constexpr std::size_t thread = 8;
  std::mt19937 random(seed);
  BitMatrix relation(size);
  for (std::size_t from = 0; from + 1 < size; ++from) {
    for (std::size_t to = from + 1; to % thread != 0 && to < size; ++to) relation.add(from, to);
    if (random() % 2 == 0) relation.add(from, from + 1 + random() % (size - from - 1));
  }
  return relation;
}

template <class Kernel>
void add(const char* name, Kernel kernel) {
  const auto run = [kernel](benchmark::State& state) {
    const BitMatrix first = execution_like(state.range(0), 1);
    const BitMatrix second = execution_like(state.range(0), 2);
    BitMatrix result = first;
    for ([[maybe_unused]] auto iteration : state) {
      kernel(result, first, second);
      benchmark::DoNotOptimize(result);
    }
  };
  benchmark::RegisterBenchmark(name, run)->RangeMultiplier(4)->Range(16, 1024);
}

}  // namespace
}  // namespace fenceline

int main(int count, char** words) {
  using fenceline::add;
  add("union", [](auto& result, const auto&, const auto& second) { result |= second; });
  add("sequence",
      [](auto& result, const auto& first, const auto& second) { result.assign_sequence(first, second); });
  add("inverse", [](auto& result, const auto& first, const auto&) { result.assign_inverse(first); });
  add("closure", [](auto& result, const auto& first, const auto&) { result.assign_closure(first); });
  benchmark::Initialize(&count, words);
  if (benchmark::ReportUnrecognizedArguments(count, words)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
