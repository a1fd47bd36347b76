#pragma once

#include "cat/model.hpp"
#include "contrast/space.hpp"
#include "support/deadline.hpp"

namespace fenceline::contrasting {

/// What a model says of the candidates of a space.
struct Judgement {
  Bit is_consistent;
  Bit races;
};

/// A test does not fix the order of its seq_cst fences. That may be the space's, or follow the threads one
/// way.
enum class FenceOrder : std::uint8_t { Chosen, Forwards, Backwards };

/// The solver must have the rules of the space.
Judgement judge(const cat::Model& model, const Space& space, FenceOrder fences, z3::solver& solver,
                const Deadline& deadline);

}  // namespace fenceline::contrasting
