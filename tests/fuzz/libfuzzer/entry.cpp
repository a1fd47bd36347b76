#include <cstddef>
#include <cstdint>

#include "../harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fenceline::fuzz::parse(FENCELINE_PARSER, {reinterpret_cast<const char*>(data), size});
  return 0;
}
