#include <fenceline/error.hpp>

#include "compile/gpu.hpp"

namespace fenceline::compile {

void load_shader(Program& program, const Replacements& /*replacements*/) {
  throw Error("shaders cannot be read yet", {program.options.file});
}

}  // namespace fenceline::compile
