#pragma once

#include <fenceline/options.hpp>

#include <algorithm>

namespace fenceline {

/// Divides the time that is left into `parts` equal shares, and gives options that time out after one share.
/// The clock of `options` must have started.
inline Options with_share_of_time(Options options, std::size_t parts) {
  if (const auto left = options.time_left(); left && left->count() > 0) {
    const auto kept_back = std::min<std::chrono::duration<double>>(*left, std::chrono::hours(24)) *
                           (1 - 1 / static_cast<double>(parts));
    options.started =
        options.started.value() - std::chrono::duration_cast<std::chrono::steady_clock::duration>(kept_back);
  }
  return options;
}

}  // namespace fenceline
