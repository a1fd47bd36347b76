#include "parse/clike/translate/addresses.hpp"

#include <bit>

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

constexpr IntType index_type{64, false};
constexpr IntType rank_type{8, false};
constexpr Value object_bits = std::countr_zero(static_cast<std::uint64_t>(object_stride));
/// The index of the table of ranks among the objects.
constexpr std::size_t ranks = 0;

constexpr std::string_view depends_on_the_place =
    "this depends on where a variable lies, which is not supported: make room for a tag with 'alignas', or "
    "compute with a number instead";

/// The index of the object that `value` points into, not counting the table of ranks. For a value that is no
/// address, the result is at least the number of those objects.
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

Expr as_index(std::size_t number) { return Expr::constant(static_cast<Value>(number), index_type); }

/// Whether `address OP by` only takes a tag, or keeps all of the address, for a variable with this alignment.
Expr is_about_a_tag(Op op, const Expr& by, std::size_t alignment) {
  const Expr number = Expr::make(Op::Cast, index_type, by);
  const auto with = [](Op how, Expr left, Expr right) {
    return Expr::make(how, index_type, std::move(left), std::move(right));
  };
  const auto either = [](Expr left, Expr right) {
    return Expr::make(Op::Any, bool_type, std::move(left), std::move(right));
  };
  // A tag is in the bits that alignment leaves free, or above any address.
  if (op == Op::ShiftRight)
    return either(with(Op::Less, number, as_index(std::bit_width(alignment))),
                  with(Op::Less, as_index(object_bits - 1), number));
  if (op == Op::Multiply) return Expr::constant(0, bool_type);
  if (op != Op::BitAnd) return with(Op::Equal, with(Op::Remainder, as_index(alignment), number), as_index(0));
  const Expr unknown_bits = as_index(object_stride - alignment);
  const Expr kept = with(Op::BitAnd, number, unknown_bits);
  return either(with(Op::Equal, kept, as_index(0)), with(Op::Equal, kept, unknown_bits));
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
  if (!context.surveyed.casts_addresses || (value.is_constant() && value.value < object_stride)) return;
  if (op != Op::Multiply && op != Op::Divide && op != Op::Remainder && op != Op::ShiftRight &&
      op != Op::BitAnd)
    return;
  const std::vector<std::size_t>& alignments = context.surveyed.alignments;
  std::vector<Expr> ways;
  // One test for each run of objects with the same alignment.
  for (std::size_t first = 0, end = 0; first < alignments.size(); first = end) {
    while (end < alignments.size() && alignments[end] == alignments[first]) ++end;
    Expr depends = Expr::negation(is_about_a_tag(op, by, alignments[first]));
    if (depends.is_constant() && depends.value == 0) continue;
    Expr in_run = Expr::make(Op::Subtract, index_type, variable_of(value), as_index(first));
    ways.push_back(Expr::make(Op::All, bool_type, std::move(depends),
                              Expr::make(Op::Less, index_type, std::move(in_run), as_index(end - first))));
  }
  if (ways.empty()) return;
  context.code().require(Expr::negation(Expr::make(Op::Any, bool_type, std::move(ways))),
                         Assert::Kind::Unsupported, span, depends_on_the_place);
}

void check_is_in_one_variable(Context& context, const Expr& left, const Expr& right, Span span) {
  context.code().require(
      Expr::make(Op::Any, bool_type,
                 {Expr::negation(is_an_address(context, left)), Expr::negation(is_an_address(context, right)),
                  Expr::make(Op::Equal, index_type, variable_of(left), variable_of(right))}),
      Assert::Kind::Unsupported, span, depends_on_the_place);
}

}  // namespace fenceline::parse::clike
