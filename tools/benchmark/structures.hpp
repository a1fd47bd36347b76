#pragma once

#include <array>
#include <string>
#include <string_view>

namespace fenceline::bench {

/// A lock or a lock-free structure. Whole, it has no race, no failed assertion and no hang. Broken, one order
/// is relaxed and it has a race.
struct Structure {
  std::string_view name;
  /// The largest size that GenMC decides in about 30 s.
  int genmc_size;
  /// The size that `--engine auto` should decide in that time.
  int target_size;
  /// It defines `work(id)`. `N` is the size, and `KEY` is the order that the broken form relaxes.
  std::string_view code;
  std::string_view threads = "N";
  /// `work` ignores its id, so every thread gets the same one and a checker can use the symmetry.
  bool alike = false;
  /// Two writes to one location can be unordered, which GenMC has to be told.
  bool has_unordered_writes = false;

  [[nodiscard]] std::string litmus_test(int size, bool broken) const;
  [[nodiscard]] std::string c_program(int size, bool broken) const;
};

extern const std::array<Structure, 7> structures;

}  // namespace fenceline::bench
