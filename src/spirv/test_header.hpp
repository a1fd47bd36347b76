#pragma once

#include "spirv/translation.hpp"

/// The comments that make a module a test, as Dartagnan writes them:
///
///     ; @Config: 2, 1, 2
///     ; @Input: %flags = {{0, 0}}, %count = 4
///     ; @Filter: %out[0][0] == 1
///     ; @Output: forall (%out[0][1] == 1)
namespace fenceline::spirv {

/// A number, or a list in braces.
struct Initial {
  Span span;
  std::vector<Initial> parts;
  bool is_list = false;
};

struct TestHeader {
  /// It has some such comment.
  bool is_present = false;
  /// Lanes in a subgroup, subgroups in a workgroup, and workgroups.
  std::optional<machine::Triple> config;
  std::map<Id, Initial> inputs;
  /// What follows each colon.
  std::vector<Span> outputs;
  std::vector<Span> filters;
};

/// Both throw `Error`. The variables must have their addresses before the condition is read.
TestHeader read_header(const Module& module);
Condition read_condition(Translation& in, const TestHeader& header);

}  // namespace fenceline::spirv
