#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/id.hpp"
#include "vocabulary/operators.hpp"

namespace fenceline {

using RegisterId = Id<struct RegisterTag>;

/// A pure, total expression over registers. Operands already have the type of their operator.
struct Expr {
  Op op = Op::Constant;
  IntType type = int_type;
  /// The constant, or the register's id.
  Value value = 0;
  std::vector<Expr> operands;

  static Expr constant(Value value, IntType type = int_type);
  static Expr of(RegisterId id, IntType type = int_type);
  /// These fold operators whose operands are all constants.
  static Expr make(Op op, IntType type, Expr operand);
  static Expr make(Op op, IntType type, Expr left, Expr right);
  static Expr make(Op op, IntType type, std::vector<Expr> operands);
  static Expr negation(Expr operand) { return make(Op::Not, bool_type, std::move(operand)); }

  [[nodiscard]] bool is_constant() const { return op == Op::Constant; }
  [[nodiscard]] Value evaluate(std::span<const Value> registers) const;

  template <typename Visit>
  void for_each_register(const Visit& visit) const {
    if (op == Op::Register) visit(RegisterId(value));
    for (const Expr& operand : operands) operand.for_each_register(visit);
  }

  friend bool operator==(const Expr&, const Expr&) = default;
};

}  // namespace fenceline
