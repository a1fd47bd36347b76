// CUDA's intrinsics, with the orders and scopes of the PTX that nvcc emits for them.

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/collectives.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/sites.hpp"
#include "vocabulary/warp.hpp"

namespace fenceline::parse::clike {
namespace {

using Spelling = OperationSite::Spelling;

struct CudaAtomic {
  std::string_view name;
  AtomicOp op;
};
/// Each also has a `_block` and a `_system` form, as `__threadfence` does.
constexpr auto cuda_atomics = std::to_array<CudaAtomic>({
    {"atomicAdd", AtomicOp::Add},
    {"atomicSub", AtomicOp::Subtract},
    {"atomicExch", AtomicOp::Exchange},
    {"atomicMin", AtomicOp::Min},
    {"atomicMax", AtomicOp::Max},
    {"atomicInc", AtomicOp::Increment},
    {"atomicDec", AtomicOp::Decrement},
    {"atomicCAS", AtomicOp::CompareValue},
    {"atomicAnd", AtomicOp::And},
    {"atomicOr", AtomicOp::Or},
    {"atomicXor", AtomicOp::Xor},
});

std::optional<Operand> scoped_intrinsic(Context& context, const Call& call) {
  std::string_view name = call.name;
  const Scope scope = strip_suffix(name, "_block")    ? Scope::Workgroup
                      : strip_suffix(name, "_system") ? Scope::System
                                                      : Scope::Device;
  if (name == "__threadfence") {
    expect_arguments(context, call, 0, 0);
    const Mode mode{Order::SeqCst, scope};
    note_operation(context, site_of(call, OperationSite::Kind::Fence, Spelling::CudaIntrinsic, mode));
    context.code().emit(Fence{Fence::Kind::Memory, mode}, call.span);
    return Operand{};
  }
  const CudaAtomic* row = find_row(cuda_atomics, name);
  if (row == nullptr) return std::nullopt;
  expect_arguments(context, call, 1 + value_count(row->op), 1 + value_count(row->op));
  const Atomic atomic{row->op, false, {Order::Relaxed, scope}, Order::Relaxed};
  note_operation(context, site_of(call, site_kind(row->op), Spelling::CudaIntrinsic, atomic.mode));
  const AtomicOperands operands = evaluate_operands(context, call, row->op, AtomicObject::Pointer);
  if (operands.cell.local != nullptr)
    context.fail(call.span, "'{}' needs global or shared memory", call.name);
  const bool wraps = row->op == AtomicOp::Increment || row->op == AtomicOp::Decrement;
  if (wraps && operands.cell.type->integer != unsigned_type)
    context.fail(call.span, "'{}' needs an 'unsigned', not '{}'", call.name, spell(*operands.cell.type));
  return emit_atomic(context, atomic, operands, call.span);
}

struct Intrinsic;
using Translate = Operand(Context&, const Call&, const Intrinsic&);
struct Intrinsic {
  std::string_view name;
  Translate* translate;
  std::size_t least;
  std::size_t most;
  Barrier::Fold fold = Barrier::Fold::Or;
};
/// Warp operations meet by kind, so each has its own number. `__syncthreads` has 0.
int number_of(const Intrinsic& row);

Operand sync_block(Context& context, const Call& call) {
  Barrier barrier = block_barrier(context);
  // A cooperative group's `sync` is PTX's `barrier.sync`, which threads may reach at different places.
  if (call.name == "sync") barrier.aligned_call.reset();
  note_operation(context, site_of(call, OperationSite::Kind::Barrier, Spelling::CudaIntrinsic, barrier.mode));
  context.code().emit(barrier, call.span);
  return {};
}

Operand sync_threads(Context& context, const Call& call, const Intrinsic& /*row*/) {
  if (!call.arguments.empty() && !evaluate(context, call.arguments[0]).type->is(Type::Kind::Block)) {
    context.fail(call.arguments[0].span, "expected this_thread_block()");
  }
  return sync_block(context, call);
}

Operand this_block(Context& context, const Call& call, const Intrinsic& /*row*/) {
  return allocate(context, nullptr, builtin_type(context, "thread_block", {}, call.span), "block", call.span);
}

/// Folds the truth of `predicate` into an `int`.
Operand tally(Context& context, Barrier meeting, const Intrinsic& row, const Operand& predicate) {
  const Span span = predicate.span;
  const Type* const type = integer_type(row.fold == Barrier::Fold::Add ? int_type : bool_type);
  const Operand vote = convert(context, make_integer(bool_type, to_truth(context, predicate), span), type);
  return convert(context, fold(context, std::move(meeting), row.fold, vote, span), integer_type(int_type));
}

Operand block_vote(Context& context, const Call& call, const Intrinsic& row) {
  Operand predicate = evaluate(context, call.arguments[0]);
  predicate.span = call.span;
  return tally(context, block_barrier(context), row, predicate);
}

/// The values of a warp operation's arguments, the mask first.
std::vector<Operand> warp_arguments(Context& context, const Call& call) {
  Unordered order(context);
  std::vector<Operand> values;
  for (const Node& node : call.arguments) {
    order.next();
    const Operand argument = evaluate(context, node);
    // Only the lane that is asked needs a value, as in the programming guide's own broadcast.
    const bool is_offered = call.name.starts_with("__shfl") && values.size() == 1;
    if (is_offered && argument.is_place && argument.type->is_scalar() && argument.local != nullptr &&
        argument.local->unset)
      settle_place(context, argument);
    values.push_back(pin(context, to_value(context, argument)));
  }
  order.finish(call.span);
  if (values.empty()) values.push_back(make_constant(-1, call.span));
  for (Operand& value : values) value.span = call.span;
  return values;
}

Barrier warp_meeting(Context& context, const Intrinsic& row, const Operand& mask) {
  const Span span = mask.span;
  Expr lanes = convert(context, mask, integer_type(unsigned_type)).expr;
  context.code().require(on_unsigned(Op::BitAnd, lanes, lane_bit(lane_of(context, span).expr, 0)),
                         Assert::Kind::OutsideMask, span);
  return {.members = Barrier::Members::LiveLanes,
          .name = number_of(row),
          .id = std::move(lanes),
          .is_event = false};
}

Operand sync_warp(Context& context, const Call& call, const Intrinsic& row) {
  Barrier barrier = warp_meeting(context, row, warp_arguments(context, call)[0]);
  barrier.is_event = true;
  barrier.mode = {Order::AcqRel, Scope::Subgroup};
  context.code().emit(std::move(barrier), call.span);
  return {};
}

Operand warp_vote(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  return tally(context, warp_meeting(context, row, values[0]), row, values[1]);
}

Operand warp_ballot(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  return ballot(context, warp_meeting(context, row, values[0]), to_truth(context, values[1]), 0, call.span);
}

/// The overloads start at `int`, so a narrower value is promoted.
Operand exchanged(Context& context, const Operand& argument) {
  const Operand value = to_integer(context, argument);
  return convert(context, value, integer_type(common_type(value.type->integer)));
}

Operand warp_reduce(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  Operand value = exchanged(context, values[1]);
  if (value.type->integer.bits != int_type.bits)
    context.fail(call.arguments[1].span, "expected an 'int' or an 'unsigned'");
  if (row.fold >= Barrier::Fold::And) value = convert(context, value, integer_type(unsigned_type));
  return fold(context, warp_meeting(context, row, values[0]), row.fold, value, call.span);
}

Operand warp_match(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  return match(context, warp_meeting(context, row, values[0]), exchanged(context, values[1]), call.span);
}

Operand warp_match_all(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  const Barrier meeting = warp_meeting(context, row, values[0]);
  const Expr alike = match(context, meeting, exchanged(context, values[1]), call.span).expr;
  const Expr lanes = ballot(context, meeting, Expr::constant(1), 0, call.span).expr;
  const Expr all_agree = on_unsigned(Op::Equal, alike, lanes);
  const Type* const flag = context.types.pointer_to(integer_type(int_type));
  write(context, dereference(context, convert(context, values[2], flag)),
        make_integer(int_type, Expr::make(Op::Cast, int_type, all_agree), call.span));
  return make_integer(unsigned_type,
                      Expr::make(Op::Select, unsigned_type, {all_agree, lanes, unsigned_constant(0)}),
                      call.span);
}

/// The warp is cut into segments of `width` lanes. A lane whose source is outside its own keeps its value.
Expr source_lane(std::string_view name, const Expr& lane, const Expr& operand, const Expr& width) {
  const auto make = [](Op op, const Expr& left, const Expr& right) {
    return Expr::make(op, unsigned_type, left, right);
  };
  const auto unless = [&](const Expr& is_outside, const Expr& source) {
    return Expr::make(Op::Select, unsigned_type, {is_outside, lane, source});
  };
  const Expr offset = make(Op::Remainder, lane, width);
  const Expr first = make(Op::Subtract, lane, offset);
  if (name == "__shfl_sync") return make(Op::Add, first, make(Op::Remainder, operand, width));
  if (name == "__shfl_up_sync")
    return unless(make(Op::Less, offset, operand), make(Op::Subtract, lane, operand));
  const Expr source = make(name == "__shfl_down_sync" ? Op::Add : Op::BitXor, lane, operand);
  return unless(negate(make(Op::Less, source, make(Op::Add, first, width))), source);
}

Operand warp_shuffle(Context& context, const Call& call, const Intrinsic& row) {
  const std::vector<Operand> values = warp_arguments(context, call);
  const auto number = [&](const Operand& value) {
    return convert(context, value, integer_type(unsigned_type)).expr;
  };
  const Expr width = number(values.size() > 3 ? values[3] : subgroup_size(context, call.span));
  if (values.size() > 3) {
    const Expr less_one = on_unsigned(Op::Subtract, width, unsigned_constant(1));
    Expr is_valid = Expr::make(Op::All, bool_type, Expr::negation(on_unsigned(Op::BitAnd, width, less_one)),
                               on_unsigned(Op::Less, less_one, unsigned_constant(warp_size)));
    context.code().require_defined(std::move(is_valid), call.span,
                                   "has a width that is no power of 2 up to 32");
  }
  const Expr low_bits = on_unsigned(Op::BitAnd, number(values[2]), unsigned_constant(warp_size - 1));
  Expr lane = source_lane(row.name, lane_of(context, call.span).expr, low_bits, width);
  return shuffle(context, warp_meeting(context, row, values[0]), exchanged(context, values[1]),
                 std::move(lane), call.span);
}

Operand active_mask(Context& context, const Call& call, const Intrinsic& /*row*/) {
  const RegisterId lanes = context.code().add_registers();
  context.code().emit(Choose{lanes, Choose::Kind::ActiveLanes}, call.span);
  return make_integer(unsigned_type, Expr::of(lanes, unsigned_type), call.span);
}

/// A cache hint changes nothing in the memory model: the access is still weak. But `__ldg` is no hint.
Operand hinted_access(Context& context, const Call& call, const Intrinsic& row) {
  const AtomicOp op = row.least == 1 ? AtomicOp::Load : AtomicOp::Store;
  const AtomicOperands operands = evaluate_operands(context, call, op, AtomicObject::Pointer);
  if (operands.cell.local != nullptr || operands.cell.type->qualifiers.per_workgroup)
    context.fail(call.span, "'{}' needs global memory", call.name);
  return emit_atomic(context, {op, false, {.non_coherent = row.name == "__ldg"}}, operands, call.span);
}

constexpr auto intrinsics = std::to_array<Intrinsic>({
    {"__syncthreads", sync_threads, 0, 0},
    {"sync", sync_threads, 1, 1},
    {"this_thread_block", this_block, 0, 0},
    {"__syncthreads_count", block_vote, 1, 1, Barrier::Fold::Add},
    {"__syncthreads_and", block_vote, 1, 1, Barrier::Fold::And},
    {"__syncthreads_or", block_vote, 1, 1, Barrier::Fold::Or},
    {"__syncwarp", sync_warp, 0, 1},
    {"__ballot_sync", warp_ballot, 2, 2},
    {"__any_sync", warp_vote, 2, 2, Barrier::Fold::Or},
    {"__all_sync", warp_vote, 2, 2, Barrier::Fold::And},
    {"__match_any_sync", warp_match, 2, 2},
    {"__match_all_sync", warp_match_all, 3, 3},
    {"__reduce_add_sync", warp_reduce, 2, 2, Barrier::Fold::Add},
    {"__reduce_min_sync", warp_reduce, 2, 2, Barrier::Fold::Minimum},
    {"__reduce_max_sync", warp_reduce, 2, 2, Barrier::Fold::Maximum},
    {"__reduce_and_sync", warp_reduce, 2, 2, Barrier::Fold::And},
    {"__reduce_or_sync", warp_reduce, 2, 2, Barrier::Fold::Or},
    {"__reduce_xor_sync", warp_reduce, 2, 2, Barrier::Fold::Xor},
    {"__shfl_sync", warp_shuffle, 3, 4},
    {"__shfl_up_sync", warp_shuffle, 3, 4},
    {"__shfl_down_sync", warp_shuffle, 3, 4},
    {"__shfl_xor_sync", warp_shuffle, 3, 4},
    {"__activemask", active_mask, 0, 0},
    {"__ldg", hinted_access, 1, 1},
    {"__ldca", hinted_access, 1, 1},
    {"__ldcg", hinted_access, 1, 1},
    {"__ldcs", hinted_access, 1, 1},
    {"__ldlu", hinted_access, 1, 1},
    {"__ldcv", hinted_access, 1, 1},
    {"__stcg", hinted_access, 2, 2},
    {"__stcs", hinted_access, 2, 2},
    {"__stwb", hinted_access, 2, 2},
    {"__stwt", hinted_access, 2, 2},
});

int number_of(const Intrinsic& row) { return static_cast<int>(&row - intrinsics.data()); }

std::optional<Operand> call_intrinsic(Context& context, const Call& call) {
  const Intrinsic* row = find_row(intrinsics, call.name);
  if (row == nullptr) return scoped_intrinsic(context, call);
  expect_arguments(context, call, row->least, row->most);
  return row->translate(context, call, *row);
}

void add_intrinsic_names(std::vector<std::string>& names) {
  add_names(intrinsics, names);
  for (const std::string_view suffix : {"", "_block", "_system"}) {
    names.push_back(fmt::format("__threadfence{}", suffix));
    for (const CudaAtomic& row : cuda_atomics) names.push_back(fmt::format("{}{}", row.name, suffix));
  }
}

}  // namespace

const Library cuda_library{call_intrinsic, add_intrinsic_names};

std::optional<Operand> call_block_method(Context& context, const Call& call) {
  expect_arguments(context, call, 0, 0);
  if (call.name == "sync") return sync_block(context, call);
  if (call.name == "thread_rank") return index_in_group(context, call.span);
  if (is_one_of(call.name, {"size", "num_threads"})) return threads_in_group(context, call.span);
  if (call.name == "thread_index") return builtin_value(context, "threadIdx", call.span);
  if (call.name == "group_index") return builtin_value(context, "blockIdx", call.span);
  return std::nullopt;
}

}  // namespace fenceline::parse::clike
