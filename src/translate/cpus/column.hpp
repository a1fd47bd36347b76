#pragma once

#include "translate/cpus/expressions.hpp"

namespace fenceline::cpus {

/// One thread of a test that is being written.
struct Column {
  const Program& program;
  const Body& body;
  const columns::ThreadCode& code;
  /// Those of its body.
  const std::vector<InstructionLabels>& labels;
  Vocabulary cpu;
  const Locations& locations;
  const Allocation& allocation;
};

void write_column(const Column& column, Instructions& out);

}  // namespace fenceline::cpus
