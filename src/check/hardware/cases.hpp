#pragma once

#include <fenceline/options.hpp>

#include <vector>

#include "cat/model.hpp"
#include "program/program.hpp"

namespace fenceline::checks {

/// What a verdict may assume of the hardware: by the options, or else the test's own lines, or else what its
/// language promises.
struct Hardware {
  Scheduler scheduler = Scheduler::Fair;
  Scheduler subgroup_scheduler = Scheduler::Fair;
  /// The ways in which lanes may run. At least one is true.
  bool independent_lanes = true;
  bool lockstep = false;
  /// Rising.
  std::vector<int> subgroup_sizes;
};

/// The sizes that Vulkan's devices have.
std::vector<int> vulkan_subgroup_sizes();

/// Throws `Error` for a size that makes no sense.
Hardware assumed_hardware(const Program& program, const Options& options);

/// One way in which the hardware may run a test.
struct Case {
  /// With a value for each assumption, and a timeout that all cases share.
  Options options;
  /// The sizes that behave as the one in `options` does.
  std::vector<int> subgroup_sizes;
};

/// A case for each subgroup size that can change an answer, with independent lanes if those are possible.
std::vector<Case> cases_of(const Program& program, const cat::Model& model, const Options& options);

/// A case in lockstep for each size that can change the answer to `hang`, which is all that it asks.
std::vector<Case> lockstep_cases_of(const Program& program, const Options& options);

/// Whether the test is a shader so small that no subgroup size splits a workgroup, though none is given. It
/// then cannot show that a scope is too narrow for the real, larger one.
bool hides_subgroups(const Program& program, const Options& options);

}  // namespace fenceline::checks
