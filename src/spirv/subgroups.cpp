// Subgroup operations. One on a vector, or one that takes several exchanges, is several meetings with no
// branch between them, so the same lanes take part in all. What the lanes must agree on is checked after the
// last.

#include <bit>
#include <cmath>

#include "spirv/inputs.hpp"
#include "spirv/literals.hpp"
#include "spirv/memory.hpp"
#include "vocabulary/operators.hpp"

namespace fenceline::spirv {
namespace {

using machine::Collective;
using Lanes = Collective::Lanes;

constexpr unsigned quad_size = 4;

enum class Fold : std::uint8_t { Add, Multiply, Least, Greatest, And, Or, Xor };

double fold_reals(Fold how, double a, double b) {
  return how == Fold::Add        ? a + b
         : how == Fold::Multiply ? a * b
         : how == Fold::Least    ? std::fmin(a, b)
                                 : std::fmax(a, b);
}

std::uint64_t fold_bits(Fold how, IntType type, std::uint64_t a, std::uint64_t b) {
  const bool is_less =
      apply(Op::Less, type, wrap(static_cast<Value>(a), type), wrap(static_cast<Value>(b), type)) != 0;
  const std::array results = {a + b, a * b, is_less ? a : b, is_less ? b : a, a & b, a | b, a ^ b};
  return results.at(static_cast<std::size_t>(how)) & assemble::mask_of(type.bits);
}

std::uint64_t identity_of(Fold how, const Number& like) {
  const auto index = static_cast<std::size_t>(how);
  if (like.is_float()) return encode(std::array<double, 4>{0, 1, INFINITY, -INFINITY}.at(index), like.bits);
  const std::uint64_t all = assemble::mask_of(like.bits);
  const std::uint64_t most = like.kind == Number::Kind::Signed ? all / 2 : all;
  return std::array<std::uint64_t, 7>{0, 1, most, all - most, all, 0, 0}.at(index);
}

/// The instruction that is being translated.
class SubgroupOperation {
 public:
  explicit SubgroupOperation(Translation& in)
      : in_(in), out_(in.out), first_(in.now->op.starts_with("OpGroupNonUniform") ? 1 : 0) {
    if (first_ == 1 && scope_at(in, 0) != Scope::Subgroup)
      refuse("{} is supported only with the scope Subgroup", in.now->op);
    in.names_subgroups = true;
  }

  void finish(const Numbers& result) {
    for (const auto& [holds, reason] : requirements_) out_.require(holds, FailureKind::User, reason);
    in_.define(result);
  }

  Numbers elect() { return {~fold(Fold::Or, out_.number(1, 1), Lanes::BelowOwn)}; }
  Numbers all() { return {fold(Fold::And, in_.scalar(first_))}; }
  Numbers any() { return {fold(Fold::Or, in_.scalar(first_))}; }
  Numbers all_equal() { return {is_uniform(in_.numbers(first_))}; }

  Numbers ballot() {
    const Registers halves = meet({.result = Collective::Result::Ballot}, in_.scalar(first_), out_.number(0));
    Numbers words;
    for (const Register half : halves) {
      const Number whole{&out_, half, 64};
      words.insert(words.end(), {whole.resized(32), (whole >> whole.like(32)).resized(32)});
    }
    return words;
  }
  Numbers inverse_ballot() {
    const Numbers words = bits_below(first_, subgroup_size(in_));
    require(is_uniform(in_.numbers(first_)), "gives an inverse ballot another value than the other lanes");
    return {bit_of(words, own_lane(in_))};
  }
  Numbers bit_extract() {
    const Number index = lane_operand();
    const Number size = subgroup_size(in_);
    return {bit_of(bits_below(first_, size), index.resized(32)).only_if(index < size.resized(64))};
  }
  Numbers bit_count() {
    const Lanes lanes = lanes_of_operation();
    const Number limit = lanes == Lanes::All ? subgroup_size(in_)
                                             : own_lane(in_) + out_.number(lanes == Lanes::UpToOwn ? 1 : 0);
    Number count = out_.number(0);
    for (const Number& word : bits_below(first_ + 1, limit)) count = count + count_ones(word);
    return {count.resized(in_.result_scalar().bits)};
  }
  template <bool Highest>
  Numbers find_bit() {
    const Numbers words = bits_below(first_, subgroup_size(in_));
    Number found = words[0].unset();
    for (std::size_t step = 0; step < words.size(); ++step) {
      const std::size_t at = Highest ? step : words.size() - 1 - step;
      const Number place = (Highest ? highest_one(words[at]) : lowest_one(words[at])) + out_.number(32 * at);
      found = select(equal(words[at], out_.number(0)), found, place);
    }
    return {found.resized(in_.result_scalar().bits)};
  }

  Numbers broadcast() {
    return from_lane(uniform_lane_operand("broadcasts from another lane than the other lanes"));
  }
  Numbers broadcast_first() {
    Numbers values = in_.numbers(first_);
    for (Number& value : values) value = of_first_lane(value);
    return values;
  }
  Numbers shuffle() { return from_lane(lane_operand()); }
  Numbers shuffle_xor() { return from_lane(lane() ^ lane_operand()); }
  Numbers shuffle_up() { return from_lane(lane() - lane_operand()); }
  Numbers shuffle_down() { return from_lane(lane() + lane_operand()); }
  Numbers rotate() {
    const Number distance = uniform_lane_operand("rotates by another distance than the other lanes");
    const Number cluster = (in_.count() > first_ + 2 ? cluster_size() : subgroup_size(in_)).resized(64);
    const Number own = lane();
    return from_lane(own - own % cluster + (own + distance) % cluster);
  }
  Numbers quad_broadcast() {
    const Number id = lane_operand();
    if (!id.known()) {
      require(equal(fold(Fold::Least, id, Lanes::OwnCluster, quad_size), id),
              "broadcasts from another lane than the rest of its quad");
    }
    const Number source = (lane() & ~id.like(quad_size - 1)) + id;
    return from_lane(select(id < id.like(quad_size), source, id.like(-1)));
  }
  Numbers quad_swap() { return from_lane(lane() ^ out_.number(in_.constant(first_ + 1) + 1, 64)); }

  Numbers reduce(Fold how, Number::Kind kind) {
    const Lanes lanes = lanes_of_operation();
    const std::uint64_t cluster = lanes == Lanes::OwnCluster ? cluster_size().known().value() : 0;
    Numbers values = in_.numbers(first_ + 1, kind);
    for (Number& value : values) value = fold(how, value, lanes, cluster);
    return values;
  }

 private:
  Registers meet(Collective collective, const Number& operand, const Number& extra) {
    collective.members = Collective::Members::ActiveLanes;
    collective.noun = "the subgroup operation";
    const Register index = out_.constant(in_.gpu.collectives.size());
    in_.gpu.collectives.push_back(std::move(collective));
    return out_.call(machine::Builtin::Meet, {index, operand.id, in_.key_of_lanes(), extra.id}, 2);
  }

  /// The cut keeps the high bits of an unset result 0.
  Number exchange(const Collective& collective, const Number& value, const Number& extra) {
    return {&out_, out_.cut(meet(collective, value, extra)[0], value.bits), value.bits, value.kind};
  }

  Number fold(Fold how, const Number& value, Lanes lanes = Lanes::All, std::uint64_t cluster = 0) {
    const IntType type{static_cast<std::uint8_t>(value.bits), value.kind == Number::Kind::Signed};
    const std::size_t function = out_.function(
        fmt::format("fold {} {} {}", static_cast<int>(how), static_cast<int>(value.kind), value.bits),
        [how, type, is_float = value.is_float()](std::span<const std::uint64_t> x) {
          if (!is_float) return fold_bits(how, type, x[0], x[1]);
          return encode(fold_reals(how, decode(x[0], type.bits), decode(x[1], type.bits)), type.bits);
        });
    return exchange({.result = Collective::Result::Fold,
                     .lanes = lanes,
                     .fold = function,
                     .identity = identity_of(how, value)},
                    value, out_.number(cluster));
  }

  Number of_first_lane(const Number& value) {
    return exchange({.result = Collective::Result::First}, value, out_.number(0));
  }

  Numbers from_lane(const Number& source) {
    // No subgroup has that lane.
    const Number within = least(source, source.like(UINT8_MAX));
    Numbers values = in_.numbers(first_);
    for (Number& value : values) value = exchange({.result = Collective::Result::Shuffle}, value, within);
    return values;
  }

  Number is_uniform(const Numbers& values) {
    Number agrees = out_.number(1, 1);
    for (const Number& value : values) agrees = agrees & equal(value, of_first_lane(value));
    return fold(Fold::And, agrees);
  }

  void require(const Number& holds, const char* reason) { requirements_.emplace_back(holds, reason); }

  /// Lanes are counted in 64 bits, so that none wraps round to another.
  Number lane() { return own_lane(in_).resized(64); }
  Number lane_operand() { return in_.scalar(first_ + 1).resized(64); }
  Number uniform_lane_operand(const char* reason) {
    const Number value = lane_operand();
    if (!value.known()) require(is_uniform({value}), reason);
    return value;
  }

  Number cluster_size() {
    const std::uint64_t size = in_.constant(first_ + 2);
    if (!std::has_single_bit(size) || size > UINT32_MAX) refuse("the size of a cluster must be a power of 2");
    require(~(subgroup_size(in_) < out_.number(size)), "uses a cluster that is larger than the subgroup");
    return out_.number(size);
  }

  Lanes lanes_of_operation() {
    static const std::map<std::string_view, Lanes> operations = {{"Reduce", Lanes::All},
                                                                 {"InclusiveScan", Lanes::UpToOwn},
                                                                 {"ExclusiveScan", Lanes::BelowOwn},
                                                                 {"ClusteredReduce", Lanes::OwnCluster}};
    if (!operations.contains(in_.word(first_)))
      refuse("the group operation {} is not supported", in_.word(first_));
    return operations.at(in_.word(first_));
  }

  /// The words of an operand that is a ballot, without the lanes from `limit` on.
  Numbers bits_below(std::size_t operand, const Number& limit) {
    const Numbers words = in_.numbers(operand, Number::Kind::Unsigned);
    Numbers masks = lanes_below(limit);
    in_.expect(words.size() == masks.size(), "a vector of four words");
    for (std::size_t at = 0; at < words.size(); ++at) masks[at] = masks[at] & words[at];
    return masks;
  }

  static Number bit_of(const Numbers& words, const Number& index) {
    Number word = words[0];
    for (std::size_t at = 1; at < words.size(); ++at)
      word = select(index < index.pattern(32 * at), word, words[at]);
    return (word >> (index & index.like(31))).resized(1);
  }

  Translation& in_;
  Emitter& out_;
  /// The index of the first operand that is not the scope.
  std::size_t first_;
  std::vector<std::pair<Number, const char*>> requirements_;
};

constexpr auto subgroup_operations =
    std::to_array<std::pair<std::string_view, Numbers (SubgroupOperation::*)()>>({
        {"OpGroupNonUniformElect", &SubgroupOperation::elect},
        {"OpGroupNonUniformAll", &SubgroupOperation::all},
        {"OpGroupNonUniformAny", &SubgroupOperation::any},
        {"OpGroupNonUniformAllEqual", &SubgroupOperation::all_equal},
        {"OpGroupNonUniformBallot", &SubgroupOperation::ballot},
        {"OpGroupNonUniformInverseBallot", &SubgroupOperation::inverse_ballot},
        {"OpGroupNonUniformBallotBitExtract", &SubgroupOperation::bit_extract},
        {"OpGroupNonUniformBallotBitCount", &SubgroupOperation::bit_count},
        {"OpGroupNonUniformBallotFindLSB", &SubgroupOperation::find_bit<false>},
        {"OpGroupNonUniformBallotFindMSB", &SubgroupOperation::find_bit<true>},
        {"OpGroupNonUniformBroadcast", &SubgroupOperation::broadcast},
        {"OpGroupNonUniformBroadcastFirst", &SubgroupOperation::broadcast_first},
        {"OpGroupNonUniformShuffle", &SubgroupOperation::shuffle},
        {"OpGroupNonUniformShuffleXor", &SubgroupOperation::shuffle_xor},
        {"OpGroupNonUniformShuffleUp", &SubgroupOperation::shuffle_up},
        {"OpGroupNonUniformShuffleDown", &SubgroupOperation::shuffle_down},
        {"OpGroupNonUniformRotateKHR", &SubgroupOperation::rotate},
        {"OpGroupNonUniformQuadBroadcast", &SubgroupOperation::quad_broadcast},
        {"OpGroupNonUniformQuadSwap", &SubgroupOperation::quad_swap},
        {"OpSubgroupAllKHR", &SubgroupOperation::all},
        {"OpSubgroupAnyKHR", &SubgroupOperation::any},
        {"OpSubgroupAllEqualKHR", &SubgroupOperation::all_equal},
        {"OpSubgroupBallotKHR", &SubgroupOperation::ballot},
        {"OpSubgroupFirstInvocationKHR", &SubgroupOperation::broadcast_first},
        {"OpSubgroupReadInvocationKHR", &SubgroupOperation::broadcast},
    });

struct Reduction {
  std::string_view name;
  Fold how;
  Number::Kind kind = Number::Kind::Unsigned;
};
constexpr auto reductions = std::to_array<Reduction>({
    {"IAdd", Fold::Add},
    {"FAdd", Fold::Add, Number::Kind::Float},
    {"IMul", Fold::Multiply},
    {"FMul", Fold::Multiply, Number::Kind::Float},
    {"UMin", Fold::Least},
    {"SMin", Fold::Least, Number::Kind::Signed},
    {"FMin", Fold::Least, Number::Kind::Float},
    {"UMax", Fold::Greatest},
    {"SMax", Fold::Greatest, Number::Kind::Signed},
    {"FMax", Fold::Greatest, Number::Kind::Float},
    {"BitwiseAnd", Fold::And},
    {"BitwiseOr", Fold::Or},
    {"BitwiseXor", Fold::Xor},
    {"LogicalAnd", Fold::And},
    {"LogicalOr", Fold::Or},
    {"LogicalXor", Fold::Xor},
});

}  // namespace

void add_subgroups(Handlers& handlers) {
  for (const auto& row : subgroup_operations) {
    handlers.emplace(row.first, [&row](Translation& in) {
      SubgroupOperation operation(in);
      operation.finish((operation.*row.second)());
    });
  }
  for (const Reduction& row : reductions) {
    handlers.emplace(fmt::format("OpGroupNonUniform{}", row.name), [&row](Translation& in) {
      SubgroupOperation operation(in);
      operation.finish(operation.reduce(row.how, row.kind));
    });
  }
}

}  // namespace fenceline::spirv
