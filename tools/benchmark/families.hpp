#pragma once

#include <array>
#include <string>
#include <string_view>

namespace fenceline::bench {

/// Tests that grow with the number of threads, in a syntax that herd7 or Dartagnan also reads.
struct Family {
  std::string_view name;
  /// Its claim holds, unless it is `broken`. It starts after the header's line.
  std::string (*body)(int threads, bool broken);
  /// The size that a run tries unless told otherwise.
  int size;
  /// Sizes are multiples of this, and at least twice it.
  int step = 1;

  /// A C family is asked for its states under rc11. A PTX family is asked only whether its claim holds.
  [[nodiscard]] bool is_c() const { return name.starts_with("c-"); }
  [[nodiscard]] std::string text(int threads, bool broken) const;
};

extern const std::array<Family, 8> families;

}  // namespace fenceline::bench
