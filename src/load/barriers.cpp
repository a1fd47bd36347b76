#include "load/barriers.hpp"

#include <algorithm>
#include <array>

namespace fenceline::load {
namespace {

/// The function of a `Barrier::Fold`, and its identity.
std::pair<machine::GpuProgram::Function, Value> fold_of(const Barrier& barrier) {
  using enum Barrier::Fold;
  const IntType type = barrier.type;
  const Barrier::Fold fold = barrier.fold;
  const Value largest =
      wrap(static_cast<Value>(UINT64_MAX >> (64 - type.bits + (type.is_signed ? 1 : 0))), type);
  const auto function = [type, fold](std::span<const std::uint64_t> operands) {
    const Value left = wrap(static_cast<Value>(operands[0]), type);
    const Value right = wrap(static_cast<Value>(operands[1]), type);
    if (fold == Minimum || fold == Maximum)
      return static_cast<std::uint64_t>(
          (apply(Op::Less, type, left, right) != 0) == (fold == Minimum) ? left : right);
    constexpr std::array ops = {Op::Add, Op::Multiply, Op::Add, Op::Add, Op::BitAnd, Op::BitOr, Op::BitXor};
    return static_cast<std::uint64_t>(apply(ops.at(static_cast<std::size_t>(fold)), type, left, right));
  };
  return {function, fold == Multiply  ? 1
                    : fold == Minimum ? largest
                    : fold == Maximum ? wrap(~largest, type)
                    : fold == And     ? wrap(-1, type)
                                      : 0};
}

}  // namespace

machine::Collective collective_of(const Barrier& barrier, machine::GpuProgram& gpu) {
  using machine::Collective;
  using Members = Collective::Members;
  // In the order of `Barrier::Members`, and of `Barrier::Result`.
  constexpr std::array members = {Members::Listed, Members::Listed,    Members::Listed,     Members::Named,
                                  Members::Lanes,  Members::Workgroup, Members::ActiveLanes};
  constexpr std::array results = {Collective::Result::None, Collective::Result::Fold,
                                  Collective::Result::Shuffle, Collective::Result::Match};
  Collective collective{.members = members.at(static_cast<std::size_t>(barrier.members)),
                        .part = barrier.waits || barrier.meets_by_place() ? Collective::Part::Both
                                                                          : Collective::Part::OnlyArrives,
                        .name = barrier.name,
                        .is_aligned = barrier.aligned_call.has_value(),
                        .result = results.at(static_cast<std::size_t>(barrier.result)),
                        .lanes = static_cast<Collective::Lanes>(barrier.lanes)};
  if (barrier.result == Barrier::Result::Fold) {
    auto [function, identity] = fold_of(barrier);
    collective.fold = gpu.functions.size();
    collective.identity = static_cast<std::uint64_t>(identity);
    gpu.functions.push_back(std::move(function));
  }
  return collective;
}

bool is_listed(const Instruction& instruction) {
  const auto* const barrier = std::get_if<Barrier>(&instruction.operation);
  return barrier != nullptr && barrier->members <= Barrier::Members::Counted;
}

int count_members(const LoweredProgram& lowered, ThreadId thread, const Barrier& barrier) {
  const auto is_it = [&](const Instruction& one) {
    const auto* const other = std::get_if<Barrier>(&one.operation);
    return other != nullptr && other->name == barrier.name && other->id == barrier.id;
  };
  return static_cast<int>(std::ranges::count_if(
      lowered.members(thread, barrier.reach()),
      [&](ThreadId other) { return std::ranges::any_of(lowered.body(other).code, is_it); }));
}

bool can_repeat_without(const Body& body, const Loop& loop, std::size_t place) {
  return std::ranges::any_of(
      std::span(body.code).first(place).subspan(loop.header), [&](const Instruction& one) {
        const auto* const branch = std::get_if<Jump>(&one.operation);
        return branch != nullptr &&
               (branch->target == loop.header || (branch->target > place && loop.contains(branch->target)));
      });
}

}  // namespace fenceline::load
