#include <stdexcept>

#include "vocabulary/labels.hpp"

namespace fenceline {

InstructionLabels linux_events(const OperationShape& /*shape*/) { throw std::logic_error("no macros"); }
std::string linux_text(const EventLabel& /*label*/) { return {}; }

}  // namespace fenceline
