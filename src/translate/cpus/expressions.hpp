#pragma once

#include "translate/cpus/registers.hpp"

namespace fenceline::cpus {

/// Writes the instructions that compute expressions.
class ExpressionWriter {
 public:
  ExpressionWriter(const Program& program, const Locations& locations, const Allocation& allocation,
                   Instructions& out)
      : program_(program), locations_(locations), allocation_(allocation), out_(out) {}

  /// Where an expression that has no instructions is refused.
  Span span;

  /// The value, as `holder` holds it. It may be left in `into`, which the expression must not use.
  Operand operand(const Expr& expression, IntType holder, std::optional<Register> into = {});
  Register held(const Expr& expression, IntType holder);
  /// The same for what a register has.
  Register convert(Register source, IntType from, IntType to, std::optional<Register> into = {});
  void branch_if(const Expr& condition, const std::string& label);

 private:
  struct Comparison {
    Relation relation;
    bool is_wide;
    Register left;
    Operand right;
  };

  Register target_or_temporary(std::optional<Register> into) { return into ? *into : out_.temporary(); }
  Register evaluate(const Expr& expression, std::optional<Register> into);
  Comparison comparison(const Expr& condition, bool is_negated);
  Register truth(const Expr& condition, std::optional<Register> into);
  Register compute(Op op, IntType type, Register left, Operand right, std::optional<Register> into);
  Register arithmetic(const Expr& expression, std::optional<Register> into);
  Register cut(Register value, IntType type, std::optional<Register> into);

  const Program& program_;
  const Locations& locations_;
  const Allocation& allocation_;
  Instructions& out_;
};

}  // namespace fenceline::cpus
