#include "machine/gpu_program.hpp"

#include <fmt/format.h>

namespace fenceline::machine {

std::string symbol_of(Builtin builtin) { return fmt::format("built-in {}", static_cast<int>(builtin)); }

LabelId GpuProgram::label_of(const GpuOperation& operation) {
  const std::size_t index = std::ranges::find(operations, operation) - operations.begin();
  const std::size_t most = std::numeric_limits<LabelId>::max() - program_labels().size();
  if (index == most)
    throw Error(fmt::format("the kernels have more than the limit of {} kinds of memory operation", most));
  if (index == operations.size()) operations.push_back(operation);
  return static_cast<LabelId>(program_labels().size() + index);
}

const GpuOperation& GpuProgram::operation_of(LabelId label) const {
  return operations.at(label - program_labels().size());
}

}  // namespace fenceline::machine
