// Control flow: blocks, phis and calls.
//
// Invocations meet only in one iteration of each loop around them. The engine finds those loops as cycles in
// the bytecode, so they must be the loops that SPIR-V declares: see `start_loop` and `tie_to_loops`.

#include "spirv/literals.hpp"
#include "spirv/memory.hpp"
#include "spirv/partings.hpp"
#include "spirv/variables.hpp"

namespace fenceline::spirv {
namespace {

using assemble::BlockId;
using assemble::no_id;

constexpr std::size_t deepest_call = 64;

/// What all calls share.
struct Inliner {
  Translation& in;
  std::unordered_map<Id, Function> functions;
  std::vector<Id> stack;
};

std::optional<Object> inline_call(Inliner& inliner, const Instruction& callee,
                                  const std::vector<Object>& arguments, assemble::PlaceId place);

/// A value that comes from one of several places: a phi, or what a function returns.
struct Merge {
  /// It has no type until the first value has come.
  Object object;

  /// The registers that are to be assigned to its own.
  Registers accept(Translation& in, const Type& type, const Object& value) {
    in.expect(value.leaves.size() == type.leaves, "values of one type");
    if (object.type == nullptr) {
      object = in.object_of(type, {});
      for (std::size_t at = 0; at < type.leaves; ++at) object.leaves.push_back(in.out.fresh());
      if (type.is(Type::Kind::Pointer) && value.reference.pointee != nullptr)
        object.reference = {value.reference.pointee, value.reference.space, value.reference.is_coherent};
    }
    if (type.is(Type::Kind::Pointer)) check_alike(in, object.reference, value);
    return escaping_leaves(in, value);
  }
};

class Call {
 public:
  Call(Inliner& inliner, const Function& function, assemble::PlaceId place)
      : inliner_(inliner),
        in_(inliner.in),
        out_(in_.out),
        function_(function),
        locator_(in_.module, in_.draft.places, in_.scopes, function.name, place),
        partings_(in_, function),
        entries_(function.blocks.size()) {}

  /// Starts in the builder's block, and ends in the one after the call. Gives nothing if it never returns.
  std::optional<Object> run(const std::vector<Object>& arguments) {
    Activation* const caller = std::exchange(in_.activation, &activation_);
    const Instruction* const call = in_.now;
    read_head(arguments);
    out_.jump(entry_of(0));
    // Only a branch that is translated leads anywhere, so nothing is read that depends on what was refused.
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      if (entries_[index].block != no_id) translate(index);
      next_ = index + 1;
    }
    partings_.finish();
    in_.activation = caller;
    in_.now = call;
    if (after_ == no_id) return std::nullopt;
    out_.enter(after_);
    return result_.object;
  }

 private:
  struct Entry {
    BlockId block = no_id;
    assemble::PlaceId line = no_id;
    /// Each phi of the block, with the index of the operand that comes from each label.
    struct Phi {
      const Instruction* instruction;
      std::unordered_map<Id, std::size_t> operand_from;
      Merge merge;
    };
    std::vector<Phi> phis;
  };

  struct Loop {
    std::size_t header;
    /// Null if nothing leads there.
    const Block* merge;
    /// How many the program had before it.
    std::size_t collectives;
  };

  void read_head(const std::vector<Object>& arguments) {
    std::size_t count = 0;
    for (const Instruction& instruction : function_.head) {
      in_.spend(1);
      if (locator_.note(instruction)) continue;
      in_.now = &instruction;
      if (instruction.op == "OpFunction") start_ = &instruction;
      if (instruction.op != "OpFunctionParameter") continue;
      in_.expect(count < arguments.size(), "an argument in each call");
      Object argument = arguments[count++];
      argument.reference.is_coherent |= is_declared_coherent(in_, instruction.result);
      in_.define(std::move(argument));
    }
  }

  BlockId entry_of(std::size_t index) {
    Entry& entry = entries_[index];
    if (entry.block != no_id) return entry.block;
    if (index < next_) refuse("a loop that has two ways in is not supported");
    entry = {out_.add_block(), locator_.current()};
    const Block& block = function_.blocks[index];
    for (const Instruction& phi : block.instructions) {
      if (phi.op != "OpPhi") continue;
      in_.spend(phi.operands.size());
      auto& operand_from = entry.phis.emplace_back(Entry::Phi{&phi}).operand_from;
      for (std::size_t at = 0; at < phi.operands.size(); at += 2)
        operand_from[in_.module.id(phi, at + 1)] = at;
    }
    return entry.block;
  }

  void translate(std::size_t index) {
    activation_.block = &function_.blocks[index];
    out_.enter(entries_[index].block);
    locator_.start_block(entries_[index].line);
    partings_.enter(index);
    phis_ = entries_[index].phis;
    const std::size_t collectives = in_.gpu.collectives.size();
    try {
      for (const Instruction& instruction : activation_.block->instructions) {
        in_.spend(1);
        if (locator_.note(instruction)) continue;
        in_.now = &instruction;
        out_.place = locator_.place_of(instruction);
        if (instruction.op == "OpLoopMerge") start_loop(index, collectives);
        if (!translate(instruction)) return;
      }
    } catch (const Refusal& refusal) {
      out_.fail(FailureKind::Unsupported, refusal.message);
    }
  }

  void start_loop(std::size_t header, std::size_t collectives) {
    // A loop is at the line of its test.
    in_.body.blocks[entries_[header].block].place = out_.place;
    // An empty header would be dropped, and a loop that comes first in it would become the same loop.
    out_.emit({.op = Opcode::CompilerFence});
    const auto merge = function_.block_of.find(in_.module.id(*in_.now, 0));
    loops_.push_back({header, merge == function_.block_of.end() ? nullptr : &function_.blocks[merge->second],
                      collectives});
  }

  /// The way to a `break` or a `return` is part of its loop, but of no cycle. If invocations may have met on
  /// it, it gets a branch back that is never taken. `target` is null for a return.
  void tie_to_loops(const Block* target) {
    for (const Loop& loop : loops_) {
      const auto has = [&](const Block* block) {
        return block != nullptr && function_.blocks[loop.header].dominates(*block) &&
               (loop.merge == nullptr || !loop.merge->dominates(*block));
      };
      if (loop.collectives == in_.gpu.collectives.size() || !has(activation_.block) || has(target)) continue;
      const BlockId next = out_.add_block();
      out_.branch(out_.special(machine::Special::GroupSize).id, 0, entries_[loop.header].block, next);
      out_.enter(next);
    }
  }

  /// Says whether the block goes on.
  bool translate(const Instruction& instruction) {
    using Method = void (Call::*)();
    static const std::unordered_map<std::string_view, Method> methods = {
        {"OpPhi", &Call::phi},
        {"OpVariable", &Call::variable},
        {"OpBranch", &Call::branch},
        {"OpBranchConditional", &Call::branch_on_condition},
        {"OpSwitch", &Call::branch_on_value},
        {"OpReturn", &Call::leave},
        {"OpReturnValue", &Call::leave},
        {"OpUnreachable", &Call::unreachable}};
    if (instruction.op == "OpFunctionCall") return call();
    if (const auto method = methods.find(instruction.op); method != methods.end()) {
      (this->*method->second)();
    } else if (instruction.op != "OpLoopMerge" && instruction.op != "OpSelectionMerge") {
      in_.translate(instruction);
    }
    return true;
  }

  void phi() {
    const Object& merged = phis_.front().merge.object;
    phis_ = phis_.subspan(1);
    if (merged.type == nullptr) refuse("a value of this OpPhi is not supported");
    // The copy keeps its value while the edges of a loop assign the next.
    Object copy = merged;
    for (Register& leaf : copy.leaves) {
      const Register own = out_.fresh();
      out_.move(own, std::exchange(leaf, own));
    }
    in_.define(std::move(copy));
  }

  void variable() { declare_local(in_); }
  void unreachable() { out_.fail(FailureKind::User, "reaches code that is marked as unreachable"); }

  /// A new block that gives the target's phis their values, and goes there.
  BlockId edge_to(std::size_t operand) {
    const Instruction* const branch = in_.now;
    const std::size_t index = function_.block_of.at(in_.module.id(*branch, operand));
    const BlockId from = out_.current();
    const BlockId edge = out_.add_block();
    const BlockId target = entry_of(index);
    out_.enter(edge);
    tie_to_loops(&function_.blocks[index]);
    partings_.go_to(index);
    for (Entry::Phi& phi : entries_[index].phis) {
      in_.now = phi.instruction;
      in_.spend(1);
      const auto source = phi.operand_from.find(activation_.block->label);
      if (source == phi.operand_from.end())
        in_.fail(fmt::format("OpPhi has no value for {}", in_.module.spelling(activation_.block->label)));
      try {
        assign(phi.merge, in_.type(), in_.operand(source->second));
      } catch (const Refusal&) {
        out_.enter(from);
        throw;
      }
    }
    out_.jump(target);
    out_.enter(from);
    in_.now = branch;
    return edge;
  }

  void assign(Merge& merge, const Type& type, const Object& value) {
    const Registers sources = merge.accept(in_, type, value);
    for (std::size_t at = 0; at < sources.size(); ++at) out_.move(merge.object.leaves[at], sources[at]);
  }

  void branch() { out_.jump(edge_to(0)); }

  void branch_on_condition() {
    const Register condition = in_.scalar(0).id;
    const BlockId yes = edge_to(1);
    out_.branch(condition, 0, edge_to(2), yes);
  }

  void branch_on_value() {
    const Number selector = in_.scalar(0);
    partings_.part_by(selector.id);
    for (std::size_t at = 2; at < in_.count(); at += 2) {
      const std::optional<std::uint64_t> value = read_integer(in_.word(at), selector.bits);
      in_.expect(value.has_value(), "cases that fit its selector");
      const BlockId next = out_.add_block();
      out_.branch(selector.id, *value, edge_to(at + 1), next);
      out_.enter(next);
    }
    out_.jump(edge_to(1));
  }

  void leave() {
    tie_to_loops(nullptr);
    const Type& type = in_.types.at(start_->type, *start_);
    assign(result_, type, in_.now->op == "OpReturn" ? Object{&type} : in_.operand(0));
    if (after_ == no_id) after_ = out_.add_block();
    out_.jump(after_);
  }

  bool call() {
    const Instruction* const callee = in_.module.follow(*in_.now, 0, "OpFunction");
    in_.expect(callee != nullptr, "a function");
    std::vector<Object> arguments;
    for (std::size_t at = 1; at < in_.count(); ++at) arguments.push_back(in_.operand(at));
    std::optional<Object> result = inline_call(inliner_, *callee, arguments, out_.place);
    if (result) in_.define(std::move(*result));
    return result.has_value();
  }

  Inliner& inliner_;
  Translation& in_;
  Emitter& out_;
  const Function& function_;
  const Instruction* start_ = nullptr;
  Locator locator_;
  Partings partings_;
  Activation activation_;
  std::vector<Entry> entries_;
  std::vector<Loop> loops_;
  /// The first block that has not had its turn; and the phis that are still to come in the current one.
  std::size_t next_ = 0;
  std::span<Entry::Phi> phis_;
  Merge result_;
  BlockId after_ = no_id;
};

std::optional<Object> inline_call(Inliner& inliner, const Instruction& callee,
                                  const std::vector<Object>& arguments, assemble::PlaceId place) {
  Translation& in = inliner.in;
  if (std::ranges::count(inliner.stack, callee.result) > 0) in.fail("SPIR-V does not allow recursion");
  if (inliner.stack.size() == deepest_call) refuse("calls nest deeper than the limit of {}", deepest_call);
  if (!inliner.functions.contains(callee.result))
    inliner.functions.emplace(callee.result, read_function(in.module, callee));
  const Function& function = inliner.functions.at(callee.result);
  in.spend(function.blocks.size());
  inliner.stack.push_back(callee.result);
  std::optional<Object> result = Call(inliner, function, place).run(arguments);
  inliner.stack.pop_back();
  return result;
}

}  // namespace

void translate_entry_point(Translation& in, const Instruction& function) {
  Inliner inliner{in};
  if (inline_call(inliner, function, {}, no_id)) in.out.emit({.op = Opcode::Return});
}

}  // namespace fenceline::spirv
