#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

std::vector<Twins> find_twins(const machine::Code& code, const TestLayout& layout);

/// Whether every execution below this node has some twins out of their order.
bool has_twins_out_of_order(const State& state);

}  // namespace fenceline::explore
