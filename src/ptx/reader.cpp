#include "ptx/reader.hpp"

#include "ptx/loader.hpp"

namespace fenceline::ptx {

machine::GpuProgram read(const Source& ptx, const Request& request) {
  Loader loader(ptx, request);
  if (request.has_host) {
    for (const Function& function : loader.module.functions) {
      if (function.is_kernel && function.has_body) loader.add_kernel(function);
    }
  } else {
    const Function& kernel = chosen_kernel(loader);
    loader.add_kernel(kernel);
    add_launch(loader, kernel);
  }
  loader.describe_variables();
  assemble::assemble(loader.draft);
  loader.draft.image.finish();
  loader.program.device = std::move(loader.draft.image);
  return std::move(loader.program);
}

}  // namespace fenceline::ptx
