#pragma once

#include "cat/model.hpp"

namespace fenceline::explore {

/// The model that a search of C code runs under. That is the one that is asked for, but for the built-in
/// model of a CPU. For that it is a model of C that allows all that the mapping does, and whose `hb` and
/// `ordered` the CPU keeps. This is not derived from the axioms, but held by the tests.
const cat::Model& guide_for(const cat::Model& model);

}  // namespace fenceline::explore
