#pragma once

#include "lower/lowered_program.hpp"
#include "translate/thread_code.hpp"

/// What depends on how the threads are grouped.
namespace fenceline::columns {

/// The test's own subgroup size. Unset if its verdicts must hold for every size.
std::optional<int> subgroup_size_of(const Program& program);

/// Refuses barriers, subgroups and lockstep that would not act on columns as they do on the original.
void check_groups(const LoweredProgram& lowered, const std::vector<ThreadCode>& threads);

/// "P1@cta 1,gpu 0".
std::string heading_of(const LoweredProgram& lowered, ThreadId thread);
/// The `Key=value` lines that keep what the original assumes of the hardware.
std::string hardware_lines(const Program& program);

}  // namespace fenceline::columns
