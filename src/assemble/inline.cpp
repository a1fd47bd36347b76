// Copies routines into their callers. Each step keeps its place, to which the call is added.

#include "assemble/builder.hpp"
#include "assemble/passes.hpp"

namespace fenceline::assemble {
namespace {

/// The copy of one routine at one call.
class Splice {
 public:
  Splice(Draft& draft, Body& caller, const Step& call, BlockId landing)
      : draft_(draft), caller_(caller), call_(call), landing_(landing), first_register_(caller.registers) {}

  /// Leaves `out` in the block that follows the call.
  void insert(const Body& callee, Builder& out) {
    caller_.registers += callee.registers;
    out.place = call_.place;
    for (std::size_t at = 0; at < callee.parameters.size(); ++at)
      out.move(renamed(callee.parameters[at]), given(call_.arguments, at));
    first_block_ = caller_.blocks.size();
    out.jump(first_block_);
    for (const Block& block : callee.blocks) caller_.blocks.emplace_back().place = moved(block.place);
    after_ = out.add_block();
    for (BlockId at = 0; at < callee.blocks.size(); ++at) {
      out.enter(first_block_ + at);
      copy(callee.blocks[at], out);
    }
    out.enter(after_);
  }

 private:
  [[nodiscard]] Register renamed(Register id) const { return is_constant(id) ? id : id + first_register_; }
  [[nodiscard]] BlockId relocated(BlockId id) const { return id == no_id ? id : id + first_block_; }
  PlaceId moved(PlaceId place) { return draft_.places.within(place, call_.place); }
  Register given(const Registers& values, std::size_t at) {
    return at < values.size() ? values[at] : draft_.constants.of(0);
  }

  void copy(const Block& block, Builder& out) {
    for (const Step& original : block.steps) {
      Step step = original;
      for_each_operand(step, [&](Register& id) { id = renamed(id); });
      for_each_result(step, [&](Register& id) { id = renamed(id); });
      out.place = step.place = moved(step.place);
      if (step.op == Opcode::Return) {
        for (std::size_t at = 0; at < call_.results.size(); ++at)
          out.move(call_.results[at], given(step.arguments, at));
        return out.jump(after_);
      }
      out.block().steps.push_back(std::move(step));
      const bool has_own_landing = &original == &block.steps.back() && block.landing != no_id;
      if (original.op != Opcode::Call || landing_ == no_id || has_own_landing) continue;
      const BlockId rest = out.add_block();
      out.block().landing = landing_;
      out.jump(rest);
      out.enter(rest);
    }
    const Exit& exit = block.exit;
    out.block().exit = {{relocated(exit.targets[0]), relocated(exit.targets[1])},
                        renamed(exit.tested),
                        exit.value,
                        moved(exit.place)};
    out.block().landing = relocated(block.landing);
  }

  Draft& draft_;
  Body& caller_;
  const Step& call_;
  BlockId landing_;
  Register first_register_;
  BlockId first_block_ = 0;
  BlockId after_ = 0;
};

}  // namespace

bool inline_calls(Draft& draft, Body& body, const std::function<const Body*(const Step&)>& choose) {
  Builder out(draft, body);
  const std::size_t count = body.blocks.size();
  for (BlockId at = 0; at < count; ++at) {
    out.enter(at);
    // What ends in a failure runs at most once.
    if (!out.block().steps.empty() && out.block().steps.back().op == Opcode::Fail) continue;
    Block block = std::exchange(out.block(), {.place = out.block().place});
    for (Step& step : block.steps) {
      if (const Body* const callee = step.op == Opcode::Call ? choose(step) : nullptr) {
        const BlockId landing = &step == &block.steps.back() ? std::exchange(block.landing, no_id) : no_id;
        Splice(draft, body, step, landing).insert(*callee, out);
      } else {
        out.block().steps.push_back(std::move(step));
      }
    }
    out.block().exit = block.exit;
    out.block().landing = block.landing;
  }
  return body.blocks.size() != count;
}

}  // namespace fenceline::assemble
