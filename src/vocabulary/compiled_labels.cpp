#include <stdexcept>

#include "vocabulary/labels.hpp"

namespace fenceline {

InstructionLabels compiled_events(Vocabulary /*cpu*/, const OperationShape& /*shape*/) {
  throw std::logic_error("no mapping");
}

}  // namespace fenceline
