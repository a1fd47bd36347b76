// The shape of a body: the order of its blocks, and where its registers are live.

#include <algorithm>

#include "assemble/passes.hpp"
#include "machine/live_registers.hpp"

namespace fenceline::assemble {
namespace {

template <typename Change>
void retarget(Block& block, Change change) {
  for (BlockId* const next : {&block.exit.targets[0], &block.exit.targets[1], &block.landing}) {
    if (*next != no_id) *next = change(*next);
  }
}

void skip_empty_blocks(Body& body) {
  const auto skip = [&](BlockId id) {
    // An empty loop has no end.
    constexpr int most_hops = 32;
    for (int hop = 0; hop < most_hops && body.blocks[id].steps.empty() && body.blocks[id].exit.jumps(); ++hop)
      id = body.blocks[id].exit.targets[0];
    return id;
  };
  for (Block& block : body.blocks) {
    retarget(block, skip);
    const Exit exit = block.exit;
    if (!exit.branches() || exit.targets[0] != exit.targets[1]) continue;
    block.steps.push_back({{.op = Opcode::Use, .a = exit.tested}, exit.place});
    block.exit = Exit::to(exit.targets[0], exit.place);
  }
}

/// Of two successors, the earlier stays the earlier, so a loop's body follows its test.
std::vector<BlockId> reverse_postorder(const Body& body) {
  std::vector<BlockId> order;
  std::vector<bool> is_seen(body.blocks.size());
  is_seen[0] = true;
  for (std::vector<BlockId> path = {0}; !path.empty();) {
    const Block& block = body.blocks[path.back()];
    const auto [first, second] = std::minmax(block.exit.targets[0], block.exit.targets[1]);
    const std::array choices = {block.landing, second, first};
    const auto* const next =
        std::ranges::find_if(choices, [&](BlockId id) { return id != no_id && !is_seen[id]; });
    if (next == choices.end()) {
      order.push_back(path.back());
      path.pop_back();
    } else {
      is_seen[*next] = true;
      path.push_back(*next);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

void tidy(Body& body) {
  skip_empty_blocks(body);
  const std::vector<BlockId> order = reverse_postorder(body);
  std::vector<std::uint32_t> entrances(body.blocks.size());
  for (const BlockId id : order) {
    for (const BlockId next : body.blocks[id].successors()) ++entrances[next];
  }
  std::vector<Block> kept;
  kept.reserve(order.size());
  std::vector<BlockId> renamed(body.blocks.size(), no_id);
  for (const BlockId id : order) {
    if (renamed[id] != no_id) continue;
    renamed[id] = kept.size();
    Block& block = kept.emplace_back(std::move(body.blocks[id]));
    while (block.exit.jumps() && block.landing == no_id && entrances[block.exit.targets[0]] == 1) {
      renamed[block.exit.targets[0]] = renamed[id];
      Block& next = body.blocks[block.exit.targets[0]];
      std::ranges::move(next.steps, std::back_inserter(block.steps));
      block.exit = next.exit;
      block.landing = next.landing;
    }
  }
  for (Block& block : kept) retarget(block, [&](BlockId id) { return renamed[id]; });
  body.blocks = std::move(kept);
}

std::vector<Registers> live_after_blocks(const Body& body) {
  const std::size_t count = body.blocks.size();
  std::vector<Registers> live(count);
  if (count == 1) return live;
  using Mention = std::pair<Register, BlockId>;
  std::vector<Mention> needs;
  std::vector<Mention> assignments;
  std::vector<bool> is_needed(body.registers);
  std::vector<BlockId> assigned_in(body.registers, no_id);
  std::vector<std::vector<BlockId>> before(count);
  for (BlockId at = 0; at < count; ++at) {
    const Block& block = body.blocks[at];
    const auto need = [&](Register id) {
      if (is_constant(id) || assigned_in[id] == at) return;
      needs.emplace_back(id, at);
      is_needed[id] = true;
    };
    for (const Step& step : block.steps) {
      for_each_operand(step, need);
      for_each_result(step, [&](Register id) { assignments.emplace_back(id, assigned_in[id] = at); });
    }
    need(block.exit.tested);
    for (const BlockId next : block.successors()) before[next].push_back(at);
  }
  std::erase_if(assignments, [&](Mention mention) { return !is_needed[mention.first]; });
  std::ranges::sort(needs);
  std::ranges::sort(assignments);
  std::vector<Register> last_assigned(count, no_id);
  std::vector<BlockId> todo;
  std::size_t listed = 0;
  auto assignment = assignments.begin();
  for (const auto& [id, where] : needs) {
    for (; assignment != assignments.end() && assignment->first <= id; ++assignment)
      last_assigned[assignment->second] = assignment->first;
    for (todo = {where}; !todo.empty();) {
      const BlockId at = todo.back();
      todo.pop_back();
      for (const BlockId from : before[at]) {
        if (!live[from].empty() && live[from].back() == id) continue;
        if (++listed > machine::most_live_in_all) throw machine::TooManyLiveRegisters();
        live[from].push_back(id);
        if (last_assigned[from] != id) todo.push_back(from);
      }
    }
  }
  return live;
}

std::vector<std::uint32_t> count_assignments(const Body& body) {
  std::vector<std::uint32_t> counts(body.registers);
  for (const Register id : body.parameters) ++counts[id];
  for (const Block& block : body.blocks) {
    for (const Step& step : block.steps) for_each_result(step, [&](Register id) { ++counts[id]; });
  }
  return counts;
}

}  // namespace fenceline::assemble
