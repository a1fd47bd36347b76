#include "parse/clike/builtins/collectives.hpp"

#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

Operand exchange(Context& context, Barrier meeting, Barrier::Result result, Expr operand, const Type* type,
                 Span span) {
  const RegisterId target = context.code().add_registers();
  meeting.result = result;
  meeting.target = target;
  meeting.operand = std::move(operand);
  context.code().emit(std::move(meeting), span);
  return make_value(type, Expr::of(target, type->integer), span);
}

}  // namespace

Operand vote(Context& context, Barrier meeting, Vote kind, Expr predicate, Span span) {
  if (kind == Vote::Ballot) {
    return exchange(context, std::move(meeting), Barrier::Result::Ballot, std::move(predicate),
                    integer_type(lanes_type), span);
  }
  // All agree if none dissents.
  if (kind == Vote::All) predicate = negate(std::move(predicate));
  Operand count = exchange(context, std::move(meeting), Barrier::Result::Count, std::move(predicate),
                           integer_type(int_type), span);
  if (kind == Vote::Count) return count;
  return arithmetic(context, kind == Vote::All ? "==" : "!=", std::move(count), make_constant(0, span), span);
}

Operand shuffle(Context& context, Barrier meeting, const Operand& value, Expr lane, Span span) {
  meeting.lane = std::move(lane);
  return exchange(context, std::move(meeting), Barrier::Result::Shuffle, value.expr, value.type, span);
}

Operand match(Context& context, Barrier meeting, const Operand& value, Span span) {
  return exchange(context, std::move(meeting), Barrier::Result::Match, value.expr, integer_type(lanes_type),
                  span);
}

}  // namespace fenceline::parse::clike
