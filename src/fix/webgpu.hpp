#pragma once

#include "fix/edit_point.hpp"

/// What WGSL can say: relaxed atomics, plain accesses that are coherent within a workgroup, and barriers that
/// acquire and release for a workgroup. It has no fence.
namespace fenceline::fixes {

/// Leaves a point only those alternatives. A new fence keeps none.
void keep_to_wgsl(EditPoint& point);

/// How many new barriers a column can have at one place.
inline constexpr std::size_t most_new_barriers = 3;
/// The same for the points of a litmus test, where each place for a fence becomes one for a barrier.
std::vector<EditPoint> wgsl_points(const Program& program, std::vector<EditPoint> points);

/// A sentence for each line with an order, a fence or a barrier that WGSL lacks.
std::vector<std::string> beyond_wgsl(const Program& program);

}  // namespace fenceline::fixes
