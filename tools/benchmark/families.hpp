#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "structures.hpp"

namespace fenceline::bench {

/// Tests that grow with a size, in a syntax that herd7, Dartagnan or GenMC also reads.
struct Family {
  std::string_view name;
  /// Its claim holds, unless it is `broken`. It starts after the header's line.
  std::string (*body)(int threads, bool broken);
  /// The size that a run tries unless told otherwise.
  int size;
  /// Sizes are multiples of this, and at least twice it.
  int step = 1;
  /// If set, it takes the place of `body`.
  const Structure* structure = nullptr;

  /// A C family is asked for its states under rc11. A PTX family is asked only whether its claim holds.
  [[nodiscard]] bool is_c() const { return name.starts_with("c-"); }
  [[nodiscard]] std::string text(int chosen_size, bool broken) const;
};

extern const std::vector<Family> families;

}  // namespace fenceline::bench
