// Barriers, and the operations of a warp (9.7.13 and `shfl.sync` of the PTX ISA).

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

using machine::Collective;
using Members = Collective::Members;
using Gives = Collective::Result;

constexpr std::uint64_t barriers_of_block = 16;

Register meet(Translation& in, Collective collective, Register operand, Register key, Register extra) {
  Writer& out = in.out;
  std::vector<Collective>& all = in.loader.program.collectives;
  all.push_back(std::move(collective));
  out.use(key);
  out.use(extra);
  return out.call(machine::Builtin::Meet, {out.constant(all.size() - 1), operand, key, extra}, 2).front();
}

machine::LabelId barrier_label(Translation& in, Order order, Scope scope = Scope::Workgroup) {
  return in.loader.program.label_of({{OperationShape::Kind::Barrier, {order, scope}}});
}

/// Lanes meet at any two instructions that have the same modifiers. The mask is the last operand.
Register meet_lanes(Translation& in, Collective collective, Register operand,
                    std::optional<Register> extra = {}) {
  std::vector<std::string_view> words = in.statement().modifiers;
  std::ranges::sort(words);
  std::string key = std::string(in.statement().opcode) + std::to_string(static_cast<int>(collective.result));
  for (const std::string_view word : words) key += word;
  std::map<std::string, int>& names = in.loader.collective_names;
  collective.name = names.try_emplace(key, static_cast<int>(names.size()) + 1).first->second;
  collective.members = Members::Lanes;
  const Register result = meet(in, std::move(collective), operand, in.read(in.count() - 1, u32),
                               extra.value_or(in.out.constant(0)));
  return in.out.cut(result, 32);
}

void require_sync(Translation& in) {
  if (!in.take("sync")) in.refuse("since sm_70 it needs '.sync' and a mask");
}

Collective folding(Translation& in, std::string noun, machine::GpuProgram::Function fold,
                   std::uint64_t identity) {
  return {.noun = std::move(noun),
          .result = Gives::Fold,
          .fold = in.loader.add_function(std::move(fold)),
          .identity = identity};
}

struct Reduction {
  std::uint64_t (*fold)(Operands);
  std::uint64_t identity;
};
constexpr Reduction sum_of_all{[](Operands x) { return (x[0] + x[1]) & ones(32); }, 0};
constexpr Reduction and_of_all{[](Operands x) { return x[0] & x[1]; }, ones(32)};
constexpr Reduction or_of_all{[](Operands x) { return x[0] | x[1]; }, 0};
constexpr auto block_reductions =
    std::to_array<Word<Reduction>>({{"popc", sum_of_all}, {"and", and_of_all}, {"or", or_of_all}});
constexpr auto warp_reductions = std::to_array<Word<Reduction>>({
    {"add", sum_of_all},
    {"and", and_of_all},
    {"or", or_of_all},
    {"xor", {[](Operands x) { return x[0] ^ x[1]; }, 0}},
});
constexpr auto extreme_reductions = std::to_array<Word<Reduction>>({
    {"min", {[](Operands x) { return std::min(x[0], x[1]); }, ones(32)}},
    {"max", {[](Operands x) { return std::max(x[0], x[1]); }, 0}},
});

/// A relaxed arrival orders what the fence just before it does. What one further away does is not modelled.
bool is_ordered_arrival(Translation& in) {
  if (!in.take("relaxed")) return true;
  if (!in.has_fence()) return false;
  const Statement& before =
      &in.statement() == in.function.body.data() ? in.statement() : *(&in.statement() - 1);
  const auto has = [&](std::string_view word) { return std::ranges::count(before.modifiers, word) > 0; };
  const bool is_full_fence = (before.opcode == "fence" || before.opcode == "membar") && !before.guard &&
                             !has("cta") && !has("acquire") && !has("relaxed") && !has("proxy") &&
                             !has("mbarrier_init");
  if (!is_full_fence)
    in.refuse("in a function with fences, one for the whole cluster must come right before it");
  return true;
}

void cluster_barrier(Translation& in) {
  const bool waits = in.take("wait");
  if (!waits && !in.take("arrive")) in.refuse();
  Collective barrier{Members::Cluster, waits ? Collective::Part::OnlyWaits : Collective::Part::OnlyArrives};
  if (in.take(waits ? "acquire" : "release") || waits || is_ordered_arrival(in))
    barrier.label = barrier_label(in, waits ? Order::Acquire : Order::Release);
  barrier.noun = "the cluster's barrier";
  in.take("aligned");
  in.expect(0);
  const Register zero = in.out.constant(0);
  meet(in, barrier, zero, zero, zero);
}

void warp_barrier(Translation& in) {
  require_sync(in);
  in.expect(1);
  meet_lanes(in, {.label = barrier_label(in, Order::AcqRel, Scope::Subgroup), .noun = "the warp's barrier"},
             in.out.constant(0));
}

void barrier(Translation& in) {
  Writer& out = in.out;
  if (in.take("warp")) return warp_barrier(in);
  if (in.take("cluster")) return cluster_barrier(in);
  in.take("cta");
  const bool reduces = in.take("red");
  const bool only_arrives = !reduces && in.take("arrive");
  if (!reduces && !only_arrives && !in.take("sync")) in.refuse("it needs '.sync', '.arrive' or '.red'");
  Collective made;
  DataType type = u32;
  if (reduces) {
    const Reduction reduction = in.require(block_reductions);
    made = folding(in, made.noun, reduction.fold, reduction.identity);
    type = in.type();
  }
  made.part = only_arrives ? Collective::Part::OnlyArrives : Collective::Part::Both;
  made.is_aligned = in.take("aligned") || in.statement().opcode == "bar";
  made.label = barrier_label(in, only_arrives ? Order::Release : Order::AcqRel);
  const std::size_t most = reduces ? 4 : 2;
  in.expect(only_arrives ? most : most - 1, most);
  const Register name = in.read(reduces ? 1 : 0, u32);
  const Register count = in.count() == most ? in.read(reduces ? 2 : 1, u32) : out.constant(0);
  out.forbid(out.with(Opcode::Divide, name, barriers_of_block), FailureKind::Undefined,
             "names a barrier that is not from 0 to 15");
  out.forbid(out.cut(count, 5), FailureKind::Undefined,
             "gives a barrier a count that is not a multiple of 32");
  if (only_arrives)
    out.forbid(out.with(Opcode::Equal, count, 0), FailureKind::Undefined,
               "arrives at a barrier with a count of 0");
  const Register result =
      meet(in, made, reduces ? in.read(in.count() - 1, pred) : out.constant(0), name, count);
  if (reduces) in.write(out.cut(result, type.width()), type);
}

void shuffle(Translation& in) {
  Writer& out = in.out;
  require_sync(in);
  const Opcode op = in.require(std::to_array<Word<Opcode>>(
      {{"idx", Opcode::Or}, {"up", Opcode::Subtract}, {"down", Opcode::Add}, {"bfly", Opcode::Xor}}));
  in.take("b32");
  in.expect(5);
  const Register lane = in.lane();
  const Register distance = out.cut(in.read(2, u32), 5);
  const Register control = in.read(3, u32);
  const Register segment = out.cut(out.piece(control, 1, 8), 5);
  const Register within = out.with(Opcode::Xor, segment, ones(5));
  const Register first = out.apply(Opcode::And, lane, segment);
  const Register limit = out.apply(Opcode::Or, first, out.apply(Opcode::And, control, within));
  const Register source = op == Opcode::Or ? out.apply(op, first, out.apply(Opcode::And, distance, within))
                                           : out.apply(op, lane, distance);
  const Register is_outside =
      op == Opcode::Subtract ? out.less(source, limit, signed_type(64)) : out.less(limit, source);
  const Register value = meet_lanes(in, {.noun = "the shuffle", .result = Gives::Shuffle}, in.read(1, u32),
                                    out.select(is_outside, lane, source));
  in.write_pair(value, u32, out.negation(is_outside));
}

void vote(Translation& in) {
  Writer& out = in.out;
  enum class Question : std::uint8_t { Ballot, Any, All, Uniform };
  require_sync(in);
  const Question question = in.require(std::to_array<Word<Question>>({{"ballot", Question::Ballot},
                                                                      {"any", Question::Any},
                                                                      {"all", Question::All},
                                                                      {"uni", Question::Uniform}}));
  const DataType type = in.type();
  if (type.width() != (question == Question::Ballot ? 32 : 1)) in.refuse();
  in.expect(3);
  const Register truth = in.read(1, pred);
  if (question == Question::Uniform) {
    const Register seen =
        meet_lanes(in, folding(in, "the vote", or_of_all.fold, 0), out.with(Opcode::Add, truth, 1));
    return in.write(out.negation(out.with(Opcode::Equal, seen, 3)), pred);
  }
  const Register ballot = meet_lanes(in, {.noun = "the vote", .result = Gives::Ballot},
                                     question == Question::All ? out.negation(truth) : truth);
  in.write(question == Question::Ballot ? ballot
           : question == Question::Any  ? out.is_nonzero(ballot)
                                        : out.with(Opcode::Equal, ballot, 0),
           type);
}

void match(Translation& in) {
  Writer& out = in.out;
  require_sync(in);
  const bool needs_all = in.require(std::to_array<Word<bool>>({{"any", false}, {"all", true}}));
  const DataType type = in.type();
  in.expect(3);
  const Register same = meet_lanes(in, {.noun = "the match", .result = Gives::Match}, in.read(1, type));
  if (!needs_all) return in.write(same, u32);
  const Register present = meet_lanes(in, {.noun = "the match", .result = Gives::Ballot}, out.constant(1));
  const Register are_all = out.apply(Opcode::Equal, same, present);
  in.write_pair(out.select(are_all, same, out.constant(0)), u32, are_all);
}

void reduce_lanes(Translation& in) {
  require_sync(in);
  const std::optional<Reduction> of_extremes = in.take(extreme_reductions);
  const Reduction reduction = of_extremes ? *of_extremes : in.require(warp_reductions);
  const DataType type = in.type();
  if (!type.is_integer() || type.bits != 32) in.refuse();
  in.expect(3);
  // With their top bits flipped, signed numbers compare as unsigned ones.
  const std::uint64_t flip = of_extremes && type.is_signed() ? sign_bit(type) : 0;
  const Register operand = in.out.with(Opcode::Xor, in.read(1, type), flip);
  const Register result =
      meet_lanes(in, folding(in, "the reduction", reduction.fold, reduction.identity), operand);
  in.write(in.out.with(Opcode::Xor, result, flip), type);
}

/// The ISA leaves open which lane leads. GPUs take the lowest.
void elect(Translation& in) {
  require_sync(in);
  in.expect(2);
  const Register leader = meet_lanes(in, {.noun = "the election", .result = Gives::First}, in.lane());
  in.write_pair(leader, u32, in.out.apply(Opcode::Equal, leader, in.lane()));
}

void active_mask(Translation& in) {
  in.take("b32");
  in.expect(1);
  const Register zero = in.out.constant(0);
  const Collective active{
      .members = Members::ActiveLanes, .noun = "the active mask", .result = Gives::Ballot};
  in.write(in.out.cut(meet(in, active, in.out.constant(1), zero, zero), 32), u32);
}

constexpr auto collective_instructions = std::to_array<Word<Meaning>>({{"bar", barrier},
                                                                       {"barrier", barrier},
                                                                       {"shfl", shuffle},
                                                                       {"vote", vote},
                                                                       {"match", match},
                                                                       {"redux", reduce_lanes},
                                                                       {"elect", elect},
                                                                       {"activemask", active_mask}});

}  // namespace

Meaning collective_instruction(std::string_view opcode) {
  return look_up(collective_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
