#include "ptx/reader.hpp"

namespace fenceline::ptx {

machine::GpuProgram read(const Source& ptx, const Request&) {
  throw Error("PTX cannot be read yet", {ptx.name()});
}

}  // namespace fenceline::ptx
