#pragma once

#include <string>
#include <vector>

#include "program/program.hpp"
#include "vocabulary/labels.hpp"

namespace fenceline {

/// The labels of a program's events, in the vocabulary of one model.
struct Translation {
  Vocabulary vocabulary = Vocabulary::C;
  /// For each instruction of each body.
  std::vector<std::vector<InstructionLabels>> bodies;
  /// Whether a weak compare-exchange may fail for no reason. No GPU instruction does.
  bool spurious_failures = true;
  /// Notes for the user on what the translation weakened or dropped.
  std::vector<std::string> notes;
};

/// Throws `NotExpressible`.
Translation translate(const Program& program, Vocabulary vocabulary);

}  // namespace fenceline
