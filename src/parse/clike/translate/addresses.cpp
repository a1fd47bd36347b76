#include "parse/clike/translate/addresses.hpp"

#include <bit>

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

constexpr IntType index_type{64, false};
constexpr IntType rank_type{8, false};
constexpr Value object_bits = std::countr_zero(static_cast<std::uint64_t>(object_stride));
/// The table is the first object.
constexpr std::size_t ranks = 0;

/// Which of the other objects the value is an address in. Anything else gives at least their number.
Expr variable_of(const Expr& value) {
  const Expr offset = Expr::make(Op::Subtract, index_type, Expr::make(Op::Cast, index_type, value),
                                 Expr::constant(address_of(ranks + 1), index_type));
  return Expr::make(Op::ShiftRight, index_type, offset, Expr::constant(object_bits, index_type));
}

Expr is_an_address(const Context& context, const Expr& value) {
  return Expr::make(Op::Less, index_type, variable_of(value),
                    Expr::constant(static_cast<Value>(context.surveyed.alignments.size()), index_type));
}

Expr rank_of(Context& context, const Expr& address, Span span) {
  Expr cell = Expr::make(Op::Add, long_type, Expr::make(Op::Cast, long_type, variable_of(address)),
                         Expr::constant(address_of(ranks), long_type));
  return read(context, {integer_type(rank_type), std::move(cell), nullptr, true, span}).expr;
}

/// The alignment at which `address OP by` only takes a tag, or keeps all of the address.
std::uint64_t alignment_for(Op op, Value by) {
  const auto number = static_cast<std::uint64_t>(by);
  // A tag may also be above any address.
  if (op == Op::ShiftRight) return by >= object_bits || by < 0 ? 1 : std::uint64_t{1} << by;
  if (op != Op::BitAnd) return std::has_single_bit(number) ? number : object_stride;
  const bool keeps_address = (by & (object_stride / 2)) != 0;
  return std::bit_ceil(((keeps_address ? ~number : number) & (object_stride - 1)) + 1);
}

}  // namespace

void add_ranks(Context& context) {
  if (!context.surveyed.needs_ranks()) return;
  const Type* table = context.types.add({.kind = Type::Kind::Array,
                                         .element = integer_type(rank_type),
                                         .count = context.surveyed.alignments.size()});
  add_object(context, "(ranks)", *table, {});
  for (Cell& cell : context.program.objects[ranks].cells) cell.start = Cell::Start::Any;
}

void name_ranks(Context& context) {
  std::vector<Object>& objects = context.program.objects;
  const std::size_t first = context.surveyed.needs_ranks() ? ranks + 1 : 0;
  for (std::size_t i = first; i < objects.size(); ++i) {
    context.survey.alignments.push_back(traits_of(*context.object_types[i]).alignment);
    if (i - first < context.surveyed.alignments.size() && first > 0)
      objects[ranks].cells[i - first].name = fmt::format("(rank of &{})", objects[i].name);
  }
}

Expr is_lower_address(Context& context, IntType type, Expr left, Expr right, Span span) {
  if (!context.surveyed.needs_ranks()) return Expr::make(Op::Less, type, std::move(left), std::move(right));
  Emitter& code = context.code();
  left = code.snapshot(std::move(left), type, span);
  right = code.snapshot(std::move(right), type, span);
  Expr is_less = Expr::make(Op::Less, type, left, right);
  Label end;
  const RegisterId result = code.add_registers();
  const std::array are_unranked = {Expr::negation(is_an_address(context, left)),
                                   Expr::negation(is_an_address(context, right)),
                                   Expr::make(Op::Equal, index_type, variable_of(left), variable_of(right))};
  if (std::ranges::any_of(are_unranked, [](const Expr& is) { return is.is_constant() && is.value != 0; }))
    return is_less;
  code.emit(Assign{result, is_less}, span);
  code.jump(end, span, Expr::make(Op::Any, bool_type, {are_unranked.begin(), are_unranked.end()}));
  const Expr first = rank_of(context, left, span);
  const Expr second = rank_of(context, right, span);
  code.emit(Assign{result, Expr::make(Op::Select, bool_type,
                                      {Expr::make(Op::Equal, rank_type, first, second), is_less,
                                       Expr::make(Op::Less, rank_type, first, second)})},
            span);
  code.place(end);
  return Expr::of(result, bool_type);
}

void check_is_placeless(Context& context, Op op, const Expr& value, const Expr& by, Span span) {
  const bool divides = op == Op::Divide || op == Op::Remainder || op == Op::ShiftRight;
  if (!divides && (op != Op::BitAnd || !by.is_constant())) return;
  const std::uint64_t needed = by.is_constant() ? alignment_for(op, by.value) : object_stride;
  const std::vector<std::size_t>& alignments = context.surveyed.alignments;
  std::vector<Expr> ways;
  for (std::size_t i = 0; i < alignments.size(); ++i) {
    // One test for each run of objects.
    const std::size_t first = i;
    while (i < alignments.size() && alignments[i] < needed) ++i;
    if (i == first) continue;
    const auto number = [](std::size_t count) {
      return Expr::constant(static_cast<Value>(count), index_type);
    };
    ways.push_back(Expr::make(Op::Less, index_type,
                              Expr::make(Op::Subtract, index_type, variable_of(value), number(first)),
                              number(i - first)));
  }
  if (ways.empty()) return;
  context.code().require(Expr::negation(Expr::make(Op::Any, bool_type, std::move(ways))),
                         Assert::Kind::Unsupported, span,
                         "this depends on where a variable lies, which is not supported: make room for a tag "
                         "with 'alignas', or hash a number instead");
}

}  // namespace fenceline::parse::clike
