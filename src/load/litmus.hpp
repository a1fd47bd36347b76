#pragma once

#include "lower/lowered_program.hpp"
#include "machine/code.hpp"

/// Turns programs into code for the machine.
namespace fenceline::load {

/// The program uses something that the machine lacks.
class NotLoadable : public Error {
 public:
  explicit NotLoadable(const Error& error) : Error(error) {}
};

/// The code points into the program. A register of the program keeps its number. Throws `NotLoadable` and
/// `Interrupted`.
machine::Code load_litmus(const LoweredProgram& lowered);

}  // namespace fenceline::load
