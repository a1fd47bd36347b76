#include "fix/fix.hpp"

namespace fenceline {

Fix fix(const Test& test, const Model& model, const Options& options) {
  return fixes::strengthen(test.program(), model.compiled(), options);
}

Fix fix_for_webgpu(const Test& test, const Model& model, const Options& options) {
  return fixes::strengthen_for_webgpu(test.program(), model.compiled(), options);
}

Fix weaken(const Test& test, const Model& model, const Options& options) {
  return fixes::weaken(test.program(), model.compiled(), options);
}

}  // namespace fenceline
