#include <fenceline/refines.hpp>

#include "refine/refine.hpp"

namespace fenceline {

Refinement refines(const Test& before, const Model& before_model, const Test& after, const Model& after_model,
                   const RefineOptions& how, const Options& options) {
  return refine::run(before.program(), before_model.compiled(), after.program(), after_model.compiled(), how,
                     options);
}

}  // namespace fenceline
