#pragma once

#include "spirv/translation.hpp"

/// What an invocation knows of its place in the launch.
namespace fenceline::spirv {

/// The value of a variable with this `BuiltIn` decoration. Throws `Refusal` for one that is not supported.
Numbers built_in_input(Translation& in, std::string_view name);

Number subgroup_size(Translation& in);
Number own_lane(Translation& in);
/// A ballot, of four words, with a bit for each lane that is below the limit.
Numbers lanes_below(const Number& limit);

}  // namespace fenceline::spirv
