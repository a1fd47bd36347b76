#pragma once

#include <cstdint>
#include <string>

#include "vocabulary/mode.hpp"

namespace fenceline::fixes {

/// How strong one operation, declaration or fence is.
struct Strength {
  Mode mode;
  /// Of a compare-exchange.
  Order failure = Order::Relaxed;
  /// False for a fence that is not there.
  bool present = true;
  /// Set for a fence or a barrier that is written as a fixed phrase, such as `memoryBarrierShared()`.
  std::string phrase;
};

/// A bit for each thing that a strength promises. A strength is at least as strong as another if it has all
/// of the other's bits, and then it allows no more executions.
using Features = std::uint32_t;

/// Zero for a fence that is not there.
Features features_of(const Strength& strength);
constexpr bool includes(Features all, Features some) { return (some & ~all) == 0; }

/// How much the features cost at run time, roughly. More features always weigh more.
int weight_of(Features features);

}  // namespace fenceline::fixes
