#pragma once

#include <string>
#include <vector>

namespace fenceline::bench {

struct Limits {
  int cpu_seconds = 30;
  int mebibytes = 2048;
};

struct Measurement {
  std::string output;
  double cpu_seconds = 0;
  double wall_seconds = 0;
  double peak_mebibytes = 0;
  /// It kept to the limits, and no signal ended it.
  bool finished = true;
};

/// Runs the program whose path is the first word. Throws `std::runtime_error` if it cannot be started.
Measurement measure(const std::vector<std::string>& command, const Limits& limits);

}  // namespace fenceline::bench
