// Gives registers their final numbers, by a linear scan over the span of the code in which each is live.

#include "assemble/passes.hpp"
#include "machine/live_registers.hpp"

namespace fenceline::assemble {
namespace {

template <typename Visit>
void for_each_register(Step& step, Visit visit) {
  for_each_operand(step, visit);
  for_each_result(step, visit);
}

/// Turns `t = a + b; x = t` into `x = a + b`, where `t` is needed only in that block.
class Coalescing {
 public:
  explicit Coalescing(Body& body)
      : counts_(count_assignments(body)), leaves_block_(body.registers), last_use_(body.registers) {
    for (const Registers& live : live_after_blocks(body)) {
      for (const Register id : live) leaves_block_[id] = true;
    }
  }

  void run(Block& block) {
    std::vector<Step>& steps = block.steps;
    for (std::size_t at = 0; at < steps.size(); ++at)
      for_each_operand(steps[at], [&](Register id) { use(id, at); });
    use(block.exit.tested, steps.size());
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const Register from = steps[at].a;
      const Register to = steps[at].target;
      if (steps[at].op != Opcode::Move || steps[at].is_mark() || is_constant(from)) continue;
      if (counts_[from] != 1 || leaves_block_[from]) continue;
      const std::size_t end = std::min(last_use_[from] + 1, steps.size());
      const std::optional<std::size_t> begin = free_since(steps, at, from, to);
      if (!begin ||
          std::any_of(&steps[at] + 1, steps.data() + end, [&](Step& step) { return writes(step, to); }))
        continue;
      const auto rename = [&](Register& id) { id = id == from ? to : id; };
      for (std::size_t changed = *begin; changed < end; ++changed) for_each_register(steps[changed], rename);
      rename(block.exit.tested);
      last_use_[to] = std::max(last_use_[to], last_use_[from]);
    }
  }

 private:
  void use(Register id, std::size_t at) {
    if (!is_constant(id)) last_use_[id] = at;
  }

  static bool writes(const Step& step, Register id) {
    return machine::results_of(step).has(id) || std::ranges::count(step.results, id) > 0;
  }

  /// The step that assigns `from`, if `to` is not mentioned between there and the move.
  static std::optional<std::size_t> free_since(std::vector<Step>& steps, std::size_t move, Register from,
                                               Register to) {
    constexpr std::size_t furthest = 32;
    for (std::size_t at = move; at-- > 0 && move - at < furthest;) {
      if (writes(steps[at], to)) break;
      if (writes(steps[at], from))
        return steps[at].op == Opcode::CompareExchange ? std::nullopt : std::optional(at);
      if (machine::operands_of(steps[at]).has(to) || std::ranges::count(steps[at].arguments, to) > 0) break;
    }
    return std::nullopt;
  }

  std::vector<std::uint32_t> counts_;
  std::vector<bool> leaves_block_;
  std::vector<std::size_t> last_use_;
};

struct Interval {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
  Register id = 0;
  /// A register that it is first copied from.
  Register source = Constants::unset;
};

/// Each step has one moment at which it reads, and a later one at which it writes.
std::vector<Interval> intervals_of(const Body& body) {
  std::vector<Interval> intervals(body.registers);
  std::uint32_t now = 0;
  const auto touch = [&](Register id) {
    if (is_constant(id)) return;
    Interval& interval = intervals[id];
    interval = {std::min(interval.first, now), now, id, interval.source};
  };
  std::ranges::for_each(body.parameters, touch);
  const std::vector<Registers> live_after = live_after_blocks(body);
  for (BlockId at = 0; at < body.blocks.size(); ++at) {
    for (const Step& step : body.blocks[at].steps) {
      ++now;
      for_each_operand(step, touch);
      // A compare-exchange still needs what it expects when it has read.
      if (step.op != Opcode::CompareExchange) ++now;
      if (step.op == Opcode::Move && intervals[step.target].first > now)
        intervals[step.target].source = step.a;
      for_each_result(step, touch);
    }
    ++now;
    touch(body.blocks[at].exit.tested);
    // In reverse postorder, an assignment comes before each block at whose start the register is live.
    std::ranges::for_each(live_after[at], touch);
  }
  std::erase_if(intervals, [](const Interval& interval) { return interval.first > interval.last; });
  std::ranges::stable_sort(intervals, {}, &Interval::first);
  return intervals;
}

}  // namespace

void allocate_registers(Body& body) {
  Coalescing coalescing(body);
  for (Block& block : body.blocks) coalescing.run(block);

  Registers renamed(body.registers, no_id);
  std::vector<std::uint32_t> busy_until;
  for (const Interval& interval : intervals_of(body)) {
    const auto is_free = [&](std::uint32_t until) { return until < interval.first; };
    Register chosen = is_constant(interval.source) ? no_id : renamed[interval.source];
    if (chosen == no_id || !is_free(busy_until[chosen]))
      chosen = std::ranges::find_if(busy_until, is_free) - busy_until.begin();
    if (chosen == machine::most_live_at_once) throw machine::TooManyLiveRegisters();
    if (chosen == busy_until.size()) busy_until.emplace_back();
    busy_until[chosen] = interval.last;
    renamed[interval.id] = chosen;
  }

  const auto rename = [&](Register& id) { id = is_constant(id) ? id : renamed[id]; };
  std::ranges::for_each(body.parameters, rename);
  for (Block& block : body.blocks) {
    for (Step& step : block.steps) for_each_register(step, rename);
    rename(block.exit.tested);
    std::erase_if(block.steps, [](const Step& step) {
      return step.op == Opcode::Move && step.a == step.target && !step.is_mark();
    });
  }
  body.registers = busy_until.size();
}

}  // namespace fenceline::assemble
