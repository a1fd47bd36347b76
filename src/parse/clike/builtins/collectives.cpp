#include "parse/clike/builtins/collectives.hpp"

#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

constexpr Value word_bits = unsigned_type.bits;

Operand exchange(Context& context, Barrier meeting, Barrier::Result result, Expr operand, const Type* type,
                 Span span) {
  const RegisterId target = context.code().add_registers();
  meeting.result = result;
  meeting.target = target;
  meeting.type = type->integer;
  meeting.operand = std::move(operand);
  context.code().emit(std::move(meeting), span);
  return make_value(type, Expr::of(target, type->integer), span);
}

Expr unsigned_choice(Expr condition, Expr chosen, Expr otherwise) {
  return Expr::make(Op::Select, unsigned_type,
                    {std::move(condition), std::move(chosen), std::move(otherwise)});
}

}  // namespace

Barrier block_barrier(Context& context) {
  return {.members = Barrier::Members::LiveWorkgroup,
          .mode = {Order::AcqRel, Scope::Workgroup},
          .aligned_call = context.barriers++};
}

Operand fold(Context& context, Barrier meeting, Barrier::Fold how, const Operand& value, Span span) {
  meeting.fold = how;
  return exchange(context, std::move(meeting), Barrier::Result::Fold, value.expr, value.type, span);
}

Operand shuffle(Context& context, Barrier meeting, const Operand& value, Expr lane, Span span) {
  meeting.lane = std::move(lane);
  return exchange(context, std::move(meeting), Barrier::Result::Shuffle, value.expr, value.type, span);
}

Operand match(Context& context, Barrier meeting, const Operand& value, Span span) {
  return exchange(context, std::move(meeting), Barrier::Result::Match, value.expr,
                  integer_type(unsigned_type), span);
}

Operand ballot(Context& context, Barrier meeting, Expr predicate, int word, Span span) {
  Expr vote = unsigned_choice(std::move(predicate), lane_bit(lane_of(context, span).expr, word),
                              unsigned_constant(0));
  return fold(context, std::move(meeting), Barrier::Fold::Or,
              make_integer(unsigned_type, std::move(vote), span), span);
}

Expr on_unsigned(Op op, Expr left, Expr right) {
  return Expr::make(op, unsigned_type, std::move(left), std::move(right));
}

Expr unsigned_constant(Value value) { return Expr::constant(value, unsigned_type); }

Expr lane_bit(const Expr& lane, int word) {
  const Expr place = on_unsigned(Op::Subtract, lane, unsigned_constant(word * word_bits));
  return unsigned_choice(on_unsigned(Op::Less, place, unsigned_constant(word_bits)),
                         on_unsigned(Op::ShiftLeft, unsigned_constant(1), place), unsigned_constant(0));
}

Expr lanes_below(const Expr& limit, int word) {
  // Past the word, the limit has no bit, and taking 1 away gives all ones.
  return unsigned_choice(on_unsigned(Op::Less, limit, unsigned_constant(word * word_bits)),
                         unsigned_constant(0),
                         on_unsigned(Op::Subtract, lane_bit(limit, word), unsigned_constant(1)));
}

}  // namespace fenceline::parse::clike
