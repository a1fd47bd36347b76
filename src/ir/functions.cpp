// The blocks of a function, and the jumps between them.
//
// A block is translated once some jump to it has been, so each value is known before its uses. A `phi` has a
// second set of registers, which each jump to its block assigns. That makes the copies simultaneous.

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

class FunctionTranslation {
 public:
  FunctionTranslation(Linker& linker, Node function)
      : in_(linker, function), llvm_(in_.llvm), out_(in_.out), function_(function) {}

  assemble::Body run() {
    const Frame::Owner owner = in_.linker.places.owner_of_function(function_);
    // Only `Arc`'s own code has a variable that points to what is in one.
    in_.marks_pointers = owner == Frame::Owner::User || owner == Frame::Owner::Library ||
                         in_.linker.places.name_of_function(function_).starts_with("alloc::sync::Arc<");
    in_.variables = in_.linker.types.variables_in(function_);
    out_.block().place = out_.place = in_.linker.places.place_of_function(function_);
    const BlockRef entry = llvm_.GetFirstBasicBlock(function_);
    const BlockId start = out_.add_block();
    out_.jump(start);
    for (BlockRef block = entry; block != nullptr; block = llvm_.GetNextBasicBlock(block))
      blocks_[block].id = out_.add_block();
    out_.enter(start);
    refusing([&] {
      receive_parameters(in_, function_);
      out_.jump(reach(entry));
    });
    while (!todo_.empty()) {
      current_ = todo_.back();
      todo_.pop_back();
      refusing([&] { translate_block(); });
    }
    return std::move(in_.body);
  }

 private:
  struct Target {
    BlockId id = no_id;
    bool is_reached = false;
  };

  template <typename Translate>
  void refusing(Translate translate) {
    try {
      translate();
    } catch (const Unsupported& unsupported) {
      out_.fail(FailureKind::Unsupported, unsupported.what + " is not supported");
    }
  }

  BlockId reach(BlockRef block) {
    Target& target = blocks_[block];
    if (!std::exchange(target.is_reached, true)) {
      todo_.push_back(block);
      in_.body.blocks[target.id].place = out_.place;
    }
    return target.id;
  }

  const Registers& incoming(Node phi) {
    const auto found = incoming_.find(phi);
    return found != incoming_.end() ? found->second : incoming_[phi] = in_.fresh_for(llvm_.TypeOf(phi));
  }

  /// Prepares for a jump to a successor of the current block.
  BlockId edge(Node terminator, unsigned successor) {
    const BlockRef block = llvm_.GetSuccessor(terminator, successor);
    for (Node phi = llvm_.GetFirstInstruction(block); llvm_.GetInstructionOpcode(phi) == Operation::Phi;
         phi = llvm_.GetNextInstruction(phi)) {
      unsigned from = 0;
      while (llvm_.GetIncomingBlock(phi, from) != current_) ++from;
      const Registers value = in_.value_of(llvm_.GetIncomingValue(phi, from));
      for (std::size_t at = 0; at < value.size(); ++at) out_.move(incoming(phi)[at], value[at]);
    }
    return reach(block);
  }

  /// Line 0 is for code that an optimiser has merged. The line before says more.
  [[nodiscard]] MetadataRef location_of(Node instruction) const {
    const MetadataRef location = llvm_.InstructionGetDebugLoc(instruction);
    const bool says_nothing = location != nullptr && llvm_.DILocationGetLine(location) == 0 &&
                              llvm_.DILocationGetInlinedAt(location) == nullptr;
    return says_nothing ? nullptr : location;
  }

  void translate_block() {
    out_.enter(blocks_[current_].id);
    out_.place = out_.block().place;
    bool has_own_place = false;
    for (Node at = llvm_.GetFirstInstruction(current_); at != nullptr; at = llvm_.GetNextInstruction(at)) {
      if (const MetadataRef location = location_of(at)) {
        out_.place = in_.linker.places.place_of(location);
        if (!std::exchange(has_own_place, true)) in_.body.blocks[blocks_[current_].id].place = out_.place;
      }
      const Operation operation = llvm_.GetInstructionOpcode(at);
      if (llvm_.GetNextInstruction(at) == nullptr) return translate_terminator(at, operation);
      Registers value = translate(at, operation);
      if (llvm_.GetTypeKind(llvm_.TypeOf(at)) != TypeKind::Void) in_.values[at] = std::move(value);
    }
  }

  Registers translate(Node instruction, Operation operation) {
    using enum Operation;
    switch (operation) {
      case Alloca:
        return translate_alloca(in_, instruction);
      case Load:
        return translate_load(in_, instruction);
      case Store:
        translate_store(in_, instruction);
        return {};
      case AtomicRmw:
        return translate_update(in_, instruction);
      case CmpXchg:
        return translate_exchange(in_, instruction);
      case Fence:
        translate_fence(in_, instruction);
        return {};
      case Call:
        return translate_call(in_, instruction);
      case VAArg:
        return next_argument(in_, in_.operand(instruction, 0)[0], llvm_.TypeOf(instruction));
      case LandingPad:
        return translate_landing_pad(in_, instruction);
      case Phi: {
        Registers value = in_.fresh_for(llvm_.TypeOf(instruction));
        for (std::size_t at = 0; at < value.size(); ++at) out_.move(value[at], incoming(instruction)[at]);
        return value;
      }
      default:
        return translate_operator(in_, instruction, operation);
    }
  }

  void translate_terminator(Node terminator, Operation operation) {
    using enum Operation;
    switch (operation) {
      case Ret:
        return translate_return(terminator);
      case Br:
        return translate_branch(terminator);
      case Switch:
        return translate_switch(terminator);
      case Invoke:
        return translate_invoke(terminator);
      case Resume:
        return resume_unwinding(in_, in_.operand(terminator, 0).at(0));
      case Unreachable:
        return out_.fail(FailureKind::Undefined, "reaches code that is unreachable");
      case IndirectBr:
        throw Unsupported{"a computed goto"};
      case CallBr:
        throw Unsupported{"'asm goto'"};
      default:
        throw Unsupported{"the instruction '" + llvm_.text_of(terminator) + "'"};
    }
  }

  void translate_return(Node instruction) {
    const Registers value = llvm_.GetNumOperands(instruction) > 0 ? in_.operand(instruction, 0) : Registers();
    if (llvm_.GetEnumAttributeAtIndex(function_, 0, llvm_.noundef) != nullptr && !in_.module.is_runtime) {
      for (const Register id : value) out_.emit({.op = Opcode::Use, .a = id});
    }
    // The status is looked at here, so that a report has a line for it. C also lets a program call `main`.
    if (llvm_.name_of(function_) == "main" && value.size() == 1 && llvm_.GetFirstUse(function_) == nullptr)
      call_runtime(in_, "fenceline_check_status", value, 0);
    out_.emit({.op = Opcode::Return}).arguments = value;
  }

  void translate_branch(Node branch) {
    const BlockId first = edge(branch, 0);
    if (llvm_.GetNumSuccessors(branch) == 1) return out_.jump(first);
    const BlockId second = edge(branch, 1);
    out_.branch(in_.value_of(llvm_.GetCondition(branch))[0], 0, second, first);
  }

  void translate_switch(Node choice) {
    const Number tested = in_.number_of(llvm_.GetOperand(choice, 0));
    std::vector<BlockId> targets(llvm_.GetNumSuccessors(choice));
    for (unsigned at = 0; at < targets.size(); ++at) targets[at] = edge(choice, at);
    for (unsigned at = 1; at < targets.size(); ++at) {
      // Since LLVM 22, the values of the cases are not operands.
      const Number label =
          in_.number_of(llvm_.GetSwitchCaseValue != nullptr ? llvm_.GetSwitchCaseValue(choice, at)
                                                            : llvm_.GetOperand(choice, 2 * at));
      const BlockId rest = out_.add_block();
      if (tested.bits <= 64) {
        out_.branch(tested.low(), *out_.value_of(label.low()), targets[at], rest);
      } else {
        out_.branch(in_.integers.equal(tested, label), 0, rest, targets[at]);
      }
      out_.enter(rest);
    }
    out_.jump(targets[0]);
  }

  void translate_invoke(Node invoke) {
    const BlockId landing = in_.linker.can_unwind ? edge(invoke, 1) : no_id;
    // The call is alone in its block, so that no call before it can be taken for it.
    const BlockId own = out_.add_block();
    out_.jump(own);
    out_.enter(own);
    Registers value = translate_call(in_, invoke);
    in_.values[invoke] = std::move(value);
    const std::vector<assemble::Step>& steps = out_.block().steps;
    if (!steps.empty() && steps.back().op == Opcode::Call) out_.block().landing = landing;
    const BlockId after = out_.add_block();
    out_.jump(after);
    out_.enter(after);
    out_.jump(edge(invoke, 0));
  }

  Translation in_;
  const Llvm& llvm_;
  assemble::Builder& out_;
  Node function_;
  std::unordered_map<BlockRef, Target> blocks_;
  std::unordered_map<Node, Registers> incoming_;
  std::vector<BlockRef> todo_;
  BlockRef current_ = nullptr;
};

}  // namespace

assemble::Body translate_function(Linker& linker, Node function) {
  return FunctionTranslation(linker, function).run();
}

}  // namespace fenceline::ir
