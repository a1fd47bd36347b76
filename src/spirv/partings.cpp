// The mark of a `switch` is its selector. That of a loop cannot be a record of each `continue`, which would
// make every iteration of a wait look new. So the lanes vote at the end of each iteration, and the mark is a
// bit: it is set in those that have ever come another way than the first lane. Only a loop that has both a
// `continue` and a subgroup operation gets the vote.
//
// The engine does not count idle iterations, so a lane that has waited would meet one that has not. Where an
// iteration can skip the operation, the key therefore says whether the lane is past its first.

#include "spirv/partings.hpp"

#include "machine/process/word.hpp"

namespace fenceline::spirv {

using assemble::no_id;

Partings::Partings(Translation& in, const Function& function)
    : in_(in), function_(function), caller_(std::exchange(in.partings, this)) {
  for (std::size_t header = 0; header < function.blocks.size(); ++header) {
    const Instruction* const merge = find(header, "OpLoopMerge");
    if (merge == nullptr) continue;
    Construct& loop = constructs_[header];
    loop = {.merge = block_at(merge, 0),
            .mark = in.out.fresh(),
            .next = block_at(merge, 1),
            .has_turned = in.out.fresh(),
            .way = in.out.fresh()};
    if (loop.next != &function.blocks[header]) continued_[loop.next] = &loop;
    // No branch enters a loop that starts at the function's first block, so the call does.
    if (header != 0) continue;
    in.out.move(loop.mark, in.out.constant(0));
    in.out.move(loop.has_turned, in.out.constant(0));
  }
}

const Instruction* Partings::find(std::size_t block, std::string_view op) const {
  const std::span<const Instruction> instructions = function_.blocks[block].instructions;
  const auto found = std::ranges::find(instructions, op, &Instruction::op);
  return found == instructions.end() ? nullptr : &*found;
}

const Block* Partings::block_at(const Instruction* instruction, std::size_t operand) const {
  if (instruction == nullptr) return nullptr;
  const auto found = function_.block_of.find(in_.module.id(*instruction, operand));
  return found == function_.block_of.end() ? nullptr : &function_.blocks[found->second];
}

void Partings::enter(std::size_t block) {
  Emitter& out = in_.out;
  block_ = block;
  const auto loop = continued_.find(&function_.blocks[block]);
  if (loop == continued_.end() || loop->second->ways.size() < 2) return;
  loop->second->place = out.place;
  for (const assemble::BlockId next : {loop->second->vote = out.add_block(), out.add_block()}) {
    out.jump(next);
    out.enter(next);
  }
}

void Partings::go_to(std::size_t block) {
  Emitter& out = in_.out;
  const Block& target = function_.blocks[block];
  const auto entered = constructs_.find(block);
  if (entered != constructs_.end() && entered->second.next != nullptr) {
    const bool goes_back = target.dominates(function_.blocks[block_]);
    out.move(entered->second.has_turned, out.constant(goes_back ? 1 : 0));
  }
  if (entered != constructs_.end() && !target.dominates(function_.blocks[block_]))
    out.move(entered->second.mark, out.constant(0));
  if (const auto loop = continued_.find(&target); loop != continued_.end()) {
    loop->second->ways.insert(block_);
    out.move(loop->second->way, out.constant(block_));
  }
}

void Partings::part_by(Register selector) {
  const Construct construct{.merge = block_at(find(block_, "OpSelectionMerge"), 0), .mark = selector};
  if (!constructs_.emplace(block_, construct).second) in_.fail("the header of a loop cannot end in OpSwitch");
}

Register Partings::key(bool may_be_skipped) {
  Emitter& out = in_.out;
  Number key{&out, caller_ == nullptr ? out.constant(0) : caller_->key(may_be_skipped || block_ != 0), 64};
  const auto mix = [](std::span<const std::uint64_t> x) { return machine::mix(machine::mix(1, x[0]), x[1]); };
  const auto add = [&](Register id) {
    const Number mark{&out, id, 64};
    key = key.known() == 0 ? mark : out.call(out.function("mix", mix), {key, mark}, key);
  };
  const Block& block = function_.blocks[block_];
  // The last merge that it has passed, which also ends the constructs inside its own.
  const Block* passed = &function_.blocks.front();
  in_.spend(constructs_.size() / 64);
  for (auto& [index, construct] : constructs_) {
    const Block& header = function_.blocks[index];
    if (!header.dominates(block) || !passed->dominates(header)) continue;
    if (construct.merge != nullptr && construct.merge->dominates(block)) {
      passed = construct.merge;
      continue;
    }
    construct.matters = true;
    add(construct.mark);
    if (construct.next != nullptr && (may_be_skipped || !block.dominates(*construct.next)))
      add(construct.has_turned);
  }
  return key.id;
}

void Partings::finish() {
  using machine::Collective;
  Emitter& out = in_.out;
  in_.partings = caller_;
  for (const auto& [header, loop] : constructs_) {
    if (loop.vote == no_id || !loop.matters || in_.gpu.reconverges) continue;
    out.enter(loop.vote);
    const assemble::PlaceId place = std::exchange(out.place, loop.place);
    const Register zero = out.constant(0);
    const Register index = out.constant(in_.gpu.collectives.size());
    Collective& vote = in_.gpu.collectives.emplace_back();
    vote.members = Collective::Members::ActiveLanes;
    vote.result = Collective::Result::First;
    vote.noun = "the end of an iteration";
    const Number first{&out, out.call(machine::Builtin::Meet, {index, loop.way, zero, zero}, 2)[0], 64};
    out.move(loop.mark, (~equal(first, {&out, loop.way, 64}) | Number{&out, loop.mark, 1}).id);
    out.place = place;
  }
}

}  // namespace fenceline::spirv
