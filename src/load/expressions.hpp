#pragma once

#include <optional>

#include "machine/code.hpp"
#include "program/expression.hpp"

namespace fenceline::load {

inline machine::Register register_of(RegisterId id) { return static_cast<machine::Register>(id); }

/// Turns expressions into instructions, for a loader that says where those go.
class ExpressionLoader {
 public:
  virtual ~ExpressionLoader() = default;

 protected:
  /// The register that has the value. It is `into`, if that is given.
  machine::Register evaluate(const Expr& expression, std::optional<machine::Register> into = {});
  /// A register that keeps the value when `overwritten` changes.
  machine::Register evaluate_apart(const Expr& expression, RegisterId overwritten);

  virtual machine::Register fresh() = 0;
  virtual machine::Register constant(Value value) = 0;
  virtual void append(const machine::Instruction& instruction) = 0;

 private:
  machine::Register connect(const Expr& expression);
};

}  // namespace fenceline::load
