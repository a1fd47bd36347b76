#include <fenceline/error.hpp>

#include "compile/gpu.hpp"

namespace fenceline::compile {

void load_cuda(Program& program, const Replacements& /*replacements*/) {
  throw Error("CUDA and PTX files cannot be read yet", {program.options.file});
}

}  // namespace fenceline::compile
