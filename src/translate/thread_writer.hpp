#pragma once

#include "lower/translation.hpp"
#include "translate/cells.hpp"
#include "translate/thread_code.hpp"

namespace fenceline::columns {

/// Appends a thread's code to `cells`. `labels` are those of its body.
void write_thread(const Program& program, const Body& body, const ThreadCode& code,
                  const std::vector<InstructionLabels>& labels, Vocabulary vocabulary,
                  LocationNames& locations, Cells& cells);

}  // namespace fenceline::columns
