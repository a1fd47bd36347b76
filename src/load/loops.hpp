#pragma once

#include "lower/flow.hpp"
#include "machine/code.hpp"

namespace fenceline::load {

/// The machine's account of a loop, as yet without its place in the code.
machine::Loop describe_loop(const Body& body, const Loop& loop);

/// The operator of an update that is `old op something`, with subtraction taken as addition.
std::optional<Op> commuting_operator(const Update& update);

}  // namespace fenceline::load
