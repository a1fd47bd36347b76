// Drops the steps that do nothing that can be seen. A load is never one of them: it may race.

#include <boost/range/adaptor/reversed.hpp>

#include "assemble/passes.hpp"

namespace fenceline::assemble {
namespace {

bool only_gives_its_target(const Step& step) {
  return (step.is_operator() && !step.is_mark()) || step.op == Opcode::ThreadLocal ||
         (step.op == Opcode::Local && is_constant(step.a));
}

/// A set of registers that grows until a walk over the body adds none.
class GrowingSet {
 public:
  explicit GrowingSet(const Body& body) : has_(body.registers) {}

  [[nodiscard]] bool has(Register id) const { return has_[id] != 0; }
  void add(Register id) {
    if (!is_constant(id) && std::exchange(has_[id], 1) == 0) has_grown_ = true;
  }
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  std::vector<std::uint8_t> has_;
  bool has_grown_ = false;
};

void drop_needless_uses(Body& body) {
  GrowingSet doubtful(body);
  const auto may_be_unset = [&](Register id) {
    return is_constant(id) ? id == Constants::unset : doubtful.has(id);
  };
  for (const Register id : body.unchecked_parameters) doubtful.add(id);
  do {
    for (const Block& block : body.blocks) {
      for (const Step& step : block.steps) {
        bool is_doubtful = is_read(step.op) || (step.op == Opcode::Call && !step.gives_set_values);
        if (step.is_operator()) for_each_operand(step, [&](Register id) { is_doubtful |= may_be_unset(id); });
        if (is_doubtful) for_each_result(step, [&](Register id) { doubtful.add(id); });
      }
    }
  } while (doubtful.take_growth());
  for (Block& block : body.blocks)
    std::erase_if(block.steps,
                  [&](const Step& step) { return step.op == Opcode::Use && !may_be_unset(step.a); });
}

/// This also finds a counter that only feeds itself, which would make each iteration of a loop look new.
void drop_useless_registers(Body& body) {
  GrowingSet useful(body);
  const auto is_useless = [&](const Step& step) {
    return only_gives_its_target(step) && !useful.has(step.target);
  };
  do {
    for (const Block& block : boost::adaptors::reverse(body.blocks)) {
      useful.add(block.exit.tested);
      for (const Step& step : boost::adaptors::reverse(block.steps)) {
        if (!is_useless(step)) for_each_operand(step, [&](Register id) { useful.add(id); });
      }
    }
  } while (useful.take_growth());
  for (Block& block : body.blocks) std::erase_if(block.steps, is_useless);
}

bool drop_dead_assignments(Body& body) {
  const std::vector<Registers> live_after = live_after_blocks(body);
  std::vector<BlockId> live_in(body.registers, no_id);
  bool has_dropped = false;
  for (BlockId at = 0; at < body.blocks.size(); ++at) {
    std::vector<Step>& steps = body.blocks[at].steps;
    const auto need = [&](Register id) {
      if (!is_constant(id)) live_in[id] = at;
    };
    std::ranges::for_each(live_after[at], need);
    need(body.blocks[at].exit.tested);
    auto kept = steps.end();
    for (Step& step : boost::adaptors::reverse(steps)) {
      const bool is_own_copy = step.op == Opcode::Move && step.a == step.target;
      if (only_gives_its_target(step) && (is_own_copy || live_in[step.target] != at)) continue;
      for_each_result(step, [&](Register id) { live_in[id] = no_id; });
      for_each_operand(step, need);
      if (&*--kept != &step) *kept = std::move(step);
    }
    has_dropped |= kept != steps.begin();
    steps.erase(steps.begin(), kept);
  }
  return has_dropped;
}

}  // namespace

bool prune(Body& body) {
  drop_needless_uses(body);
  drop_useless_registers(body);
  return drop_dead_assignments(body);
}

}  // namespace fenceline::assemble
