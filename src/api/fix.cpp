#include "fix/fix.hpp"

namespace fenceline {

Fix fix(const Test& test, const Model& model, const Options& options) {
  return fixes::strengthen(test.program(), model.compiled(), options);
}

Fix fix(const Test& test, const Model& model, const Options& options, FixTarget target) {
  if (target == FixTarget::Own) return fix(test, model, options);
  return fixes::strengthen_for_webgpu(test.program(), model.compiled(), options);
}

Fix weaken(const Test& test, const Model& model, const Options& options) {
  return fixes::weaken(test.program(), model.compiled(), options);
}

}  // namespace fenceline
