// The functions and masks of GL_KHR_shader_subgroup. An operation on a vector, or one that takes several
// exchanges, is several instructions with no branch between them, so the same lanes take part in all.

#include <fenceline/options.hpp>

#include "parse/clike/builtins/collectives.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Fold = Barrier::Fold;
using Lanes = Barrier::Lanes;

/// The 32-bit words of a ballot, which has a bit for each of up to 128 lanes.
constexpr int ballot_words = 4;
constexpr int quad_size = 4;

bool is_integer_vector(const Type& type) {
  return type.is(Type::Kind::Record) && type.record->name.find("vec") != std::string_view::npos &&
         std::ranges::all_of(type.record->fields,
                             [](const Field& field) { return field.type->is(Type::Kind::Integer); });
}

/// A scalar or a vector, as values that later code cannot change.
struct Components {
  const Type* type = nullptr;
  std::vector<Operand> values;
};

/// `key` is the piece of syntax that gives the result.
Operand assemble(Context& context, const void* key, const Components& parts, Span span) {
  if (parts.type->is_scalar()) return parts.values[0];
  Operand vector = allocate(context, key, parts.type, "result", span);
  for (std::size_t i = 0; i < parts.values.size(); ++i)
    write(context, part_of(context, vector, parts.type->record->fields[i]), parts.values[i]);
  return vector;
}

Operand ballot_of(Context& context, const void* key, Span span, const std::function<Expr(int)>& word_of) {
  Components words{vector_type(context, unsigned_type, ballot_words)};
  for (int word = 0; word < ballot_words; ++word)
    words.values.push_back(make_integer(unsigned_type, word_of(word), span));
  return assemble(context, key, words, span);
}

Expr successor(const Expr& lane) { return on_unsigned(Op::Add, lane, unsigned_constant(1)); }

/// One call. Its first argument is evaluated at once; a function evaluates any other before the lanes meet.
class SubgroupCall {
 public:
  SubgroupCall(Context& context, const Call& call) : context_(context), call_(call), span_(call.span) {
    if (!call.arguments.empty()) read_first_argument();
  }

  Operand elect() {
    const Operand is_preceded =
        fold(context_, part(Lanes::BelowOwn), Fold::Or, truth(Expr::constant(1, bool_type)), span_);
    return truth(Expr::negation(is_preceded.expr));
  }
  Operand all() { return fold(context_, part(), Fold::And, predicate(), span_); }
  Operand any() { return fold(context_, part(), Fold::Or, predicate(), span_); }
  Operand all_equal() { return truth(is_uniform(first_.values)); }

  Operand vote() {
    const Expr threads = threads_in_group(context_, span_).expr;
    return ballot_of(context_, call_.arguments.data(), span_, [&](int word) {
      const bool is_empty = threads.is_constant() && lanes_below(threads, word).value == 0;
      return is_empty ? unsigned_constant(0) : ballot(context_, part(), predicate().expr, word, span_).expr;
    });
  }
  Operand inverse_ballot() {
    const std::vector<Expr> words = bits_below(size());
    require(is_uniform(first_.values), "is given different values by the lanes");
    return truth(has_bit(words, lane()));
  }
  Operand bit_extract() {
    const Expr index = second_argument().expr;
    return undefined_unless(on_unsigned(Op::Less, index, size()), truth(has_bit(bits_below(size()), index)));
  }
  Operand bit_count() { return count_below(size()); }
  Operand inclusive_bit_count() { return count_below(successor(lane())); }
  Operand exclusive_bit_count() { return count_below(lane()); }
  Operand lowest_bit() { return find_bit(false); }
  Operand highest_bit() { return find_bit(true); }

  Operand broadcast() {
    const Operand source = second_argument();
    if (!source.expr.is_constant()) require(is_uniform({source}), "is given different ids by the lanes");
    return from_lane(source.expr);
  }
  Operand broadcast_first() {
    const Expr is_first = elect().expr;
    return each([&](const Operand& value) { return of_first(is_first, value); });
  }
  Operand shuffle_from() { return from_lane(second_argument().expr); }
  Operand shuffle_xor() { return from_relative_lane(Op::BitXor, second_argument()); }
  Operand shuffle_up() { return from_relative_lane(Op::Subtract, second_argument()); }
  Operand shuffle_down() { return from_relative_lane(Op::Add, second_argument()); }
  Operand rotate() { return rotate_within(second_argument(), size()); }
  Operand clustered_rotate() {
    const Operand distance = second_argument();
    return rotate_within(distance, unsigned_constant(cluster_size(call_.arguments[2])));
  }

  Operand quad_broadcast() {
    const Operand id = second_argument();
    if (!id.expr.is_constant()) {
      const Operand least = fold(context_, part(Lanes::OwnCluster, quad_size), Fold::Minimum, id, span_);
      require(on_unsigned(Op::Equal, least.expr, id.expr), "is given different ids by the lanes of a quad");
    }
    const Expr source = on_unsigned(Op::Add, start_of_cluster(unsigned_constant(quad_size)), id.expr);
    const Expr is_in_quad = on_unsigned(Op::Less, id.expr, unsigned_constant(quad_size));
    return from_lane(Expr::make(Op::Select, unsigned_type, {is_in_quad, source, size()}));
  }
  template <int Flipped>
  Operand quad_swap() {
    return from_relative_lane(Op::BitXor, make_constant(Flipped, span_));
  }

  Operand reduce(Fold how, Lanes lanes) {
    if (how <= Fold::Maximum && first_.values[0].type->integer == bool_type)
      context_.fail(call_.arguments[0].span, "'{}' needs a number, not a 'bool'", call_.name);
    const int cluster = lanes == Lanes::OwnCluster ? cluster_size(call_.arguments[1]) : 1;
    return each(
        [&](const Operand& value) { return fold(context_, part(lanes, cluster), how, value, span_); });
  }

 private:
  void read_first_argument() {
    const Operand argument = evaluate(context_, call_.arguments[0]);
    if (!is_integer_vector(*argument.type)) {
      const Operand value = pin(context_, to_integer(context_, argument));
      first_ = {value.type, {value}};
      return;
    }
    first_.type = context_.types.unqualified(argument.type);
    for (const Field& field : argument.type->record->fields)
      first_.values.push_back(pin(context_, read(context_, part_of(context_, argument, field))));
  }

  Operand second_argument() {
    return pin(context_,
               convert(context_, evaluate(context_, call_.arguments[1]), integer_type(unsigned_type)));
  }

  int cluster_size(const Node& argument) {
    const Value cluster = constant(context_, argument);
    if (cluster < 1 || cluster > largest_subgroup_size || (cluster & (cluster - 1)) != 0)
      context_.fail(argument.span, "the size of a cluster must be a power of 2, up to {}",
                    largest_subgroup_size);
    require(Expr::negation(on_unsigned(Op::Less, size(), unsigned_constant(cluster))),
            "has a cluster larger than the subgroup");
    return static_cast<int>(cluster);
  }

  Operand predicate() {
    if (!first_.type->is_scalar()) context_.fail(call_.arguments[0].span, "expected a 'bool', not a vector");
    return truth(to_truth(context_, first_.values[0]));
  }

  /// The words of the ballot that is the first argument, without the lanes from `limit` on.
  std::vector<Expr> bits_below(const Expr& limit) {
    if (first_.values.size() != ballot_words) context_.fail(call_.arguments[0].span, "expected a 'uvec4'");
    std::vector<Expr> words;
    for (int word = 0; word < ballot_words; ++word)
      words.push_back(
          keep(on_unsigned(Op::BitAnd, widen(first_.values[word], unsigned_type), lanes_below(limit, word))));
    return words;
  }

  [[nodiscard]] Operand truth(Expr value) const { return make_integer(bool_type, std::move(value), span_); }
  Expr keep(Expr value) { return context_.code().snapshot(std::move(value), unsigned_type, span_); }
  Expr lane() { return keep(lane_of(context_, span_).expr); }
  Expr size() { return subgroup_size(context_, span_).expr; }
  Expr start_of_cluster(const Expr& cluster) {
    return on_unsigned(Op::Subtract, lane(), on_unsigned(Op::Remainder, lane(), cluster));
  }
  void require(Expr condition, const char* reason) {
    context_.code().require_defined(std::move(condition), span_, reason);
  }

  /// The next instruction of the operation. The lanes wait at the first.
  Barrier part(Lanes lanes = Lanes::All, int cluster = 1) {
    return {.members = Barrier::Members::AnyLanes,
            .waits = !std::exchange(has_met_, true),
            .is_event = false,
            .lanes = lanes,
            .cluster_size = cluster};
  }

  Operand each(const std::function<Operand(const Operand&)>& operation) {
    Components result{first_.type};
    for (const Operand& value : first_.values) result.values.push_back(operation(value));
    return assemble(context_, call_.arguments.data(), result, span_);
  }

  Operand from_lane(const Expr& source) {
    return each([&](const Operand& value) { return shuffle(context_, part(), value, source, span_); });
  }
  Operand from_relative_lane(Op op, Operand distance) {
    return from_lane(Expr::make(op, long_type, Expr::make(Op::Cast, long_type, lane()),
                                widen(std::move(distance), long_type)));
  }
  Operand rotate_within(const Operand& distance, const Expr& cluster) {
    if (!distance.expr.is_constant())
      require(is_uniform({distance}), "is given different distances by the lanes");
    const Expr place = on_unsigned(Op::Remainder, on_unsigned(Op::Add, lane(), distance.expr), cluster);
    return from_lane(on_unsigned(Op::Add, start_of_cluster(cluster), place));
  }

  Operand of_first(const Expr& is_first, Operand value) {
    const IntType type = value.type->integer;
    value.expr = Expr::make(Op::Select, type, {is_first, value.expr, Expr::constant(0, type)});
    return fold(context_, part(), Fold::Or, value, span_);
  }

  Expr is_uniform(const std::vector<Operand>& values) {
    const Expr is_first = elect().expr;
    std::vector<Expr> agreements;
    agreements.reserve(values.size());
    for (const Operand& value : values)
      agreements.push_back(
          Expr::make(Op::Equal, value.type->integer, value.expr, of_first(is_first, value).expr));
    return fold(context_, part(), Fold::And, truth(Expr::make(Op::All, bool_type, std::move(agreements))),
                span_)
        .expr;
  }

  static Expr has_bit(const std::vector<Expr>& words, const Expr& index) {
    std::vector<Expr> bits;
    for (int word = 0; word < ballot_words; ++word)
      bits.push_back(on_unsigned(Op::BitAnd, words[word], lane_bit(index, word)));
    return Expr::make(Op::Any, bool_type, std::move(bits));
  }

  static Expr ones(Expr word) { return Expr::make(Op::CountOnes, unsigned_type, std::move(word)); }

  Operand count_below(const Expr& limit) {
    Expr count = unsigned_constant(0);
    for (const Expr& word : bits_below(limit)) count = on_unsigned(Op::Add, count, ones(word));
    return make_integer(unsigned_type, count, span_);
  }

  /// The place of the highest or the lowest bit of a word that is not 0.
  Expr place_of_bit(Expr word, bool highest) {
    if (highest) {
      for (Value distance = 1; distance < unsigned_type.bits; distance *= 2)
        word = keep(
            on_unsigned(Op::BitOr, word, on_unsigned(Op::ShiftRight, word, unsigned_constant(distance))));
    } else {
      word = on_unsigned(Op::BitXor, word, on_unsigned(Op::Subtract, word, unsigned_constant(1)));
    }
    return on_unsigned(Op::Subtract, ones(std::move(word)), unsigned_constant(1));
  }

  Operand find_bit(bool highest) {
    const std::vector<Expr> words = bits_below(size());
    Expr found = unsigned_constant(0);
    for (int i = 0; i < ballot_words; ++i) {
      const int word = highest ? i : ballot_words - 1 - i;
      const Expr place = on_unsigned(Op::Add, unsigned_constant(Value{word} * unsigned_type.bits),
                                     place_of_bit(words[word], highest));
      found = Expr::make(Op::Select, unsigned_type, {words[word], place, found});
    }
    return undefined_unless(Expr::make(Op::Any, bool_type, words), make_integer(unsigned_type, found, span_));
  }

  Operand undefined_unless(Expr is_defined, const Operand& value) {
    Emitter& code = context_.code();
    const IntType type = value.type->integer;
    const RegisterId result = code.add_registers();
    code.emit(Assign{result, value.expr}, span_);
    Label end;
    code.jump(end, span_, std::move(is_defined));
    code.emit(Choose{result, Choose::Kind::AnyValue, type}, span_);
    code.place(end);
    return make_integer(type, Expr::of(result, type), span_);
  }

  Context& context_;
  const Call& call_;
  Span span_;
  bool has_met_ = false;
  Components first_;
};

struct SubgroupFunction {
  std::string_view name;
  Operand (SubgroupCall::*translate)();
  std::size_t arguments;
};
constexpr auto subgroup_functions = std::to_array<SubgroupFunction>({
    {"subgroupElect", &SubgroupCall::elect, 0},
    {"subgroupAll", &SubgroupCall::all, 1},
    {"subgroupAny", &SubgroupCall::any, 1},
    {"subgroupAllEqual", &SubgroupCall::all_equal, 1},
    {"subgroupBallot", &SubgroupCall::vote, 1},
    {"subgroupInverseBallot", &SubgroupCall::inverse_ballot, 1},
    {"subgroupBallotBitExtract", &SubgroupCall::bit_extract, 2},
    {"subgroupBallotBitCount", &SubgroupCall::bit_count, 1},
    {"subgroupBallotInclusiveBitCount", &SubgroupCall::inclusive_bit_count, 1},
    {"subgroupBallotExclusiveBitCount", &SubgroupCall::exclusive_bit_count, 1},
    {"subgroupBallotFindLSB", &SubgroupCall::lowest_bit, 1},
    {"subgroupBallotFindMSB", &SubgroupCall::highest_bit, 1},
    {"subgroupBroadcast", &SubgroupCall::broadcast, 2},
    {"subgroupBroadcastFirst", &SubgroupCall::broadcast_first, 1},
    {"subgroupShuffle", &SubgroupCall::shuffle_from, 2},
    {"subgroupShuffleXor", &SubgroupCall::shuffle_xor, 2},
    {"subgroupShuffleUp", &SubgroupCall::shuffle_up, 2},
    {"subgroupShuffleDown", &SubgroupCall::shuffle_down, 2},
    {"subgroupRotate", &SubgroupCall::rotate, 2},
    {"subgroupClusteredRotate", &SubgroupCall::clustered_rotate, 3},
    {"subgroupQuadBroadcast", &SubgroupCall::quad_broadcast, 2},
    {"subgroupQuadSwapHorizontal", &SubgroupCall::quad_swap<1>, 1},
    {"subgroupQuadSwapVertical", &SubgroupCall::quad_swap<2>, 1},
    {"subgroupQuadSwapDiagonal", &SubgroupCall::quad_swap<3>, 1},
});

/// The name of a reduction is a stem followed by an ending, as in `subgroupInclusive` and `Add`.
constexpr auto reduction_stems = std::to_array<std::pair<std::string_view, Lanes>>({
    {"subgroup", Lanes::All},
    {"subgroupInclusive", Lanes::UpToOwn},
    {"subgroupExclusive", Lanes::BelowOwn},
    {"subgroupClustered", Lanes::OwnCluster},
});
constexpr auto reduction_endings = std::to_array<std::pair<std::string_view, Fold>>({
    {"Add", Fold::Add},
    {"Mul", Fold::Multiply},
    {"Min", Fold::Minimum},
    {"Max", Fold::Maximum},
    {"And", Fold::And},
    {"Or", Fold::Or},
    {"Xor", Fold::Xor},
});

struct SubgroupMask {
  std::string_view name;
  /// Whether the mask has the lanes below the caller, the caller itself, and the lanes above.
  bool below;
  bool own;
  bool above;
};
constexpr auto subgroup_masks = std::to_array<SubgroupMask>({
    {"gl_SubgroupEqMask", false, true, false},
    {"gl_SubgroupGeMask", false, true, true},
    {"gl_SubgroupGtMask", false, false, true},
    {"gl_SubgroupLeMask", true, true, false},
    {"gl_SubgroupLtMask", true, false, false},
});

}  // namespace

std::optional<Operand> call_subgroup_function(Context& context, const Call& call) {
  if (const SubgroupFunction* row = find_row(subgroup_functions, call.name)) {
    expect_arguments(context, call, row->arguments, row->arguments);
    return (SubgroupCall(context, call).*row->translate)();
  }
  for (const auto& [stem, lanes] : reduction_stems) {
    for (const auto& [ending, how] : reduction_endings) {
      if (!call.name.starts_with(stem) || call.name.substr(stem.size()) != ending) continue;
      const std::size_t arguments = lanes == Lanes::OwnCluster ? 2 : 1;
      expect_arguments(context, call, arguments, arguments);
      return SubgroupCall(context, call).reduce(how, lanes);
    }
  }
  return std::nullopt;
}

std::optional<Operand> subgroup_mask(Context& context, std::string_view name, Span span) {
  const SubgroupMask* row = find_row(subgroup_masks, name);
  if (row == nullptr) return std::nullopt;
  const Expr lane = lane_of(context, span).expr;
  const Expr first = row->below ? unsigned_constant(0) : row->own ? lane : successor(lane);
  const Expr end = row->above ? subgroup_size(context, span).expr : row->own ? successor(lane) : lane;
  return ballot_of(context, row, span, [&](int word) {
    return on_unsigned(Op::BitXor, lanes_below(first, word), lanes_below(end, word));
  });
}

void add_subgroup_names(std::vector<std::string>& names) {
  add_names(subgroup_functions, names);
  add_names(subgroup_masks, names);
  for (const auto& [stem, lanes] : reduction_stems) {
    for (const auto& [ending, how] : reduction_endings) names.push_back(fmt::format("{}{}", stem, ending));
  }
}

}  // namespace fenceline::parse::clike
