#pragma once

#include <optional>
#include <string_view>

#include "execution/execution.hpp"

namespace fenceline {

/// What keeps this from being a candidate execution under any model, such as a read whose source has another
/// value; or nothing. Without `total_coherence`, two writes to one location may be unordered.
std::optional<std::string_view> defect_of(const Execution& execution, bool total_coherence);

}  // namespace fenceline
