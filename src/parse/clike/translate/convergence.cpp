#include "parse/clike/translate/convergence.hpp"

#include "parse/clike/builtins/collectives.hpp"

namespace fenceline::parse::clike {
namespace {

/// Whether the statement has a `continue` for the loop around it.
bool continues(const Statement& statement) {
  using enum Statement::Kind;
  if (statement.kind == While || statement.kind == DoWhile || statement.kind == ForEach) return false;
  return statement.kind == Continue || std::ranges::any_of(statement.children, continues) ||
         std::ranges::any_of(statement.else_ifs, continues);
}

}  // namespace

Convergence::Convergence(Context& context, const Statement& statement)
    : context_(context), statement_(statement), start_(context.code().size()) {
  if (!context.parting.contains(&statement)) return;
  are_apart_ = context.code().add_registers();
  context.code().emit(Assign{*are_apart_, Expr::constant(0, bool_type)}, statement.span);
}

void Convergence::part_by(const Operand& way) {
  if (!are_apart_) return;
  Emitter& code = context_.code();
  const Span span = statement_.span;
  Barrier vote{.members = Barrier::Members::AnyLanes, .is_event = false};
  Expr least = fold(context_, vote, Barrier::Fold::Minimum, way, span).expr;
  vote.waits = false;
  Expr most = fold(context_, vote, Barrier::Fold::Maximum, way, span).expr;
  Expr differs = Expr::make(Op::Less, way.type->integer, std::move(least), std::move(most));
  code.emit(Assign{*are_apart_,
                   Expr::make(Op::Any, bool_type, Expr::of(*are_apart_, bool_type), std::move(differs))},
            span);
  // Groups of lanes change only at a branch, so this emits a jump to the next instruction.
  Label next;
  code.jump(next, span);
  code.place(next);
}

void Convergence::finish() {
  if (!context_.is(Language::Glsl)) return;
  if (statement_.kind != Statement::Kind::Switch && !continues(statement_.children[0])) return;
  for (Instruction& instruction : std::span(context_.code().body().code).subspan(start_)) {
    auto* const barrier = std::get_if<Barrier>(&instruction.operation);
    if (barrier == nullptr || barrier->members != Barrier::Members::AnyLanes) continue;
    if (!are_apart_) {
      context_.parting.insert(&statement_);
      context_.unit->must_repeat = true;
      return;
    }
    const Expr are_apart = Expr::of(*are_apart_, bool_type);
    barrier->id = barrier->id ? Expr::make(Op::Any, bool_type, *barrier->id, are_apart) : are_apart;
  }
}

}  // namespace fenceline::parse::clike
