#include "load/litmus.hpp"

#include <fmt/format.h>

#include <map>

#include "load/expressions.hpp"
#include "load/loops.hpp"
#include "machine/arithmetic.hpp"
#include "machine/flow.hpp"

namespace fenceline::load {
namespace {

using machine::Opcode;
using machine::opcode_of;
using machine::Register;

/// Translates one body.
class BodyLoader final : ExpressionLoader {
 public:
  BodyLoader(const LoweredProgram& lowered, ThreadId thread, machine::Code& code)
      : lowered_(lowered),
        body_(lowered.body(thread)),
        flow_(lowered.flow(thread)),
        labels_(lowered.translation().bodies[lowered.program().threads[thread].body]),
        code_(code),
        frame_(body_.registers),
        starts_(body_.code.size() + 1) {
    for (const Observable& observed : lowered.program().condition.observed) {
      if (observed.thread && &lowered.body(*observed.thread) == &body_)
        function_.results.push_back(register_of(observed.id));
    }
  }

  /// Returns the function, and the first values of the registers that were added to the body's.
  std::pair<machine::Function, std::vector<Value>> load() {
    // An operand that an instruction does not use is register 0, so the frame must have one.
    constant(0);
    for (const Loop& loop : flow_.loops) {
      function_.loops.push_back(describe_loop(body_, loop));
      counters_.push_back(fresh());
    }
    for (at_ = 0; at_ < body_.code.size(); ++at_) {
      starts_[at_] = here();
      if (const Loop* const loop = flow_.loop_at(at_)) begin_loop(*loop);
      std::visit([&](const auto& operation) { this->translate(operation); }, body_.code[at_].operation);
    }
    starts_.back() = here();
    emit({Opcode::End});
    link();
    machine::analyse(function_, frame_.size());
    frame_.erase(frame_.begin(), frame_.begin() + body_.registers);
    return {std::move(function_), std::move(frame_)};
  }

 private:
  [[nodiscard]] std::uint32_t here() const { return static_cast<std::uint32_t>(function_.code.size()); }
  [[nodiscard]] std::uint32_t index_of(const Loop& loop) const {
    return static_cast<std::uint32_t>(&loop - flow_.loops.data());
  }

  [[noreturn]] void refuse(std::string_view what) const {
    throw NotLoadable(lowered_.program().source->error(
        body_.code[at_].origin.span,
        fmt::format("the explorer cannot run {}: use --engine auto or z3", what)));
  }

  Register fresh() override {
    frame_.push_back(0);
    return static_cast<Register>(frame_.size() - 1);
  }

  Register constant(Value value) override {
    const auto [known, is_new] = constants_.try_emplace(value);
    if (is_new) frame_[known->second = fresh()] = value;
    return known->second;
  }

  machine::LabelId label(EventLabel wanted) {
    wanted.tags.add(Tag::Global, lowered_.covers_all(wanted.scope));
    const auto found = std::ranges::find(code_.labels, wanted);
    const auto id = static_cast<machine::LabelId>(found - code_.labels.begin());
    if (found == code_.labels.end()) code_.labels.push_back(wanted);
    return id;
  }

  void append(const machine::Instruction& instruction) override { emit(instruction); }

  machine::Site& emit(const machine::Instruction& instruction) {
    function_.code.push_back(instruction);
    machine::Site& site = function_.sites.emplace_back();
    if (at_ == body_.code.size()) return site;
    site.origin = &body_.code[at_].origin;
    for (const std::size_t other : body_.code[at_].unsequenced) {
      for (std::uint32_t step = starts_[other]; step < starts_[other + 1]; ++step) {
        if (is_event(instruction.op) && is_event(function_.code[step].op)) site.unsequenced.push_back(step);
      }
    }
    return site;
  }

  // Control flow.

  void reset_counter(const Loop& loop) {
    emit({.op = Opcode::Move, .target = counters_[index_of(loop)], .a = constant(0)});
  }

  void begin_loop(const Loop& loop) {
    if (loop.bypass) jump(Opcode::Jump, 0, *loop.bypass);
    reset_counter(loop);
    function_.loops[index_of(loop)].header = here();
    emit({.op = Opcode::Loop, .a = counters_[index_of(loop)], .other = index_of(loop)});
  }

  void jump(Opcode op, Register condition, std::size_t target) {
    for (const Loop& loop : flow_.loops) {
      if (loop.header < target && target < loop.end && !loop.contains(at_)) reset_counter(loop);
    }
    if (target <= at_) {
      emit({.op = op, .a = condition, .other = function_.loops[index_of(*flow_.loop_at(target))].header});
      return;
    }
    forward_jumps_.emplace_back(here(), target);
    emit({.op = op, .a = condition});
  }

  void translate(const Jump& branch) {
    const Expr* condition = &branch.condition;
    bool is_negated = false;
    for (; condition->op == Op::Not; condition = condition->operands.data()) is_negated = !is_negated;
    if (!condition->is_constant())
      return jump(is_negated ? Opcode::JumpUnless : Opcode::JumpIf, evaluate(*condition), branch.target);
    if ((condition->value != 0) != is_negated) jump(Opcode::Jump, 0, branch.target);
  }

  void link() {
    for (const auto& [from, target] : forward_jumps_) function_.code[from].other = starts_[target];
    for (const Loop& loop : flow_.loops) function_.loops[index_of(loop)].end = starts_[loop.end];
  }

  // Memory.

  machine::Instruction access(Opcode op, const Access& place, const EventLabel& its_label) {
    return {.op = op, .type = place.type, .label = label(its_label), .a = evaluate(place.address)};
  }

  void translate(const Load& load) {
    machine::Instruction read = access(Opcode::Load, load.access, labels_[at_].first.value());
    read.target = register_of(load.target);
    emit(read).only_copies = load.access.copies;
  }

  void translate(const Store& store) {
    machine::Instruction write = access(Opcode::Store, store.access, labels_[at_].write.value());
    write.b = evaluate(store.value);
    emit(write);
  }

  void translate(const Update& update) {
    const InstructionLabels& labels = labels_[at_];
    machine::Instruction read{.op = Opcode::Update,
                              .type = update.access.type,
                              .label = label(labels.first.value()),
                              .target = register_of(update.target),
                              .a = evaluate_apart(update.access.address, update.target)};
    if (update.condition) {
      read.op = Opcode::CompareExchange;
      read.failed_label = label(labels.failed_read.value());
      read.is_weak = update.weak && lowered_.translation().spurious_failures;
      read.b = evaluate(update.condition->operands.at(1));
      read.c = update.succeeded ? register_of(*update.succeeded) : fresh();
    }
    const std::uint32_t first_half = here();
    machine::Site& site = emit(read);
    site.only_copies = update.access.copies;
    if (const std::optional<Op> op = commuting_operator(update)) site.commutes_as = opcode_of(*op);
    emit({.op = Opcode::FinishUpdate,
          .type = read.type,
          .label = label(labels.write.value()),
          .a = read.a,
          .b = evaluate(update.value),
          .c = read.target});
    if (update.condition) function_.code[first_half].other = here();
  }

  void translate(const Wait& wait) {
    machine::Instruction read = access(Opcode::Wait, wait.access, labels_[at_].first.value());
    read.b = evaluate(wait.old);
    read.target = fresh();
    emit(read);
  }

  void translate(const Notify& notify) {
    emit({.op = Opcode::Notify, .a = evaluate(notify.address), .other = notify.all ? 1U : 0U});
  }

  void translate(const Lifetime& lifetime) {
    emit({.op = lifetime.begins ? Opcode::BeginLife : Opcode::EndLife, .a = evaluate(lifetime.address)});
  }

  void translate(const Fence&) {
    const std::optional<EventLabel>& fence = labels_[at_].first;
    emit(fence ? machine::Instruction{.op = Opcode::Fence, .label = label(*fence)}
               : machine::Instruction{Opcode::CompilerFence});
  }

  void translate(const Barrier& barrier) {
    if (barrier.members != Barrier::Members::LiveWorkgroup || barrier.id || barrier.quorum ||
        barrier.result != Barrier::Result::None || !labels_[at_].first || labels_[at_].leading_fence)
      refuse("a barrier other than a plain one for a whole block, or an operation of a warp");
    const auto name = static_cast<std::uint32_t>(barrier.name);
    emit({.op = Opcode::Arrive, .label = label(*labels_[at_].first), .a = place_of(barrier), .other = name});
    if (barrier.waits) emit({.op = Opcode::Depart, .other = name});
  }

  /// A hash of the call, and of the iteration of each loop around it.
  Register place_of(const Barrier& barrier) {
    constexpr Value multiplier = 0x1E37'79B9'7F4A'7C15;
    if (!barrier.aligned_call) return constant(0);
    Register place = constant(*barrier.aligned_call + 1);
    for (const Loop& loop : flow_.loops) {
      if (!loop.contains(at_) || loop.may_be_several) continue;
      const Register product = fresh();
      emit({.op = Opcode::Multiply, .target = product, .a = place, .b = constant(multiplier)});
      place = fresh();
      emit({.op = Opcode::Add, .target = place, .a = product, .b = counters_[index_of(loop)]});
    }
    return place;
  }

  // The rest.

  void translate(const Assign& assign) { evaluate(assign.value, register_of(assign.target)); }

  void translate(const Choose& choose) {
    if (choose.kind == Choose::Kind::ActiveLanes) refuse("an operation of a warp");
    const IntType type = choose.kind == Choose::Kind::Either ? bool_type : choose.type;
    emit({.op = Opcode::Choose, .type = type, .target = register_of(choose.target)});
  }

  void translate(const Assert& assertion) {
    if (assertion.condition.is_constant() && assertion.condition.value != 0) return;
    machine::Site& site = emit({.op = Opcode::Check, .a = evaluate(assertion.condition)});
    site.failure = assertion.kind;
    site.reason = assertion.reason;
  }

  const LoweredProgram& lowered_;
  const Body& body_;
  const Flow& flow_;
  const std::vector<InstructionLabels>& labels_;
  machine::Code& code_;

  machine::Function function_;
  std::vector<Value> frame_;
  std::map<Value, Register> constants_;
  /// For each loop, the register that counts its iterations.
  std::vector<Register> counters_;
  /// The instruction of the body that is being translated, and where the code of each begins.
  std::size_t at_ = 0;
  std::vector<std::uint32_t> starts_;
  /// Each with its target in the body.
  std::vector<std::pair<std::uint32_t, std::size_t>> forward_jumps_;
};

}  // namespace

machine::Code load_litmus(const LoweredProgram& lowered) {
  const Program& program = lowered.program();
  machine::Code code{.memory = machine::Memory(program.objects)};
  std::vector<std::optional<std::size_t>> function_of_body(program.bodies.size());
  std::vector<std::vector<Value>> added_registers;
  for (std::size_t index = 0; index < lowered.threads(); ++index) {
    const ThreadId thread(index);
    std::optional<std::size_t>& function = function_of_body[program.threads[thread].body];
    if (!function) {
      function = code.functions.size();
      auto [loaded, added] = BodyLoader(lowered, thread, code).load();
      code.functions.push_back(std::move(loaded));
      added_registers.push_back(std::move(added));
    }
    std::vector<Value> frame = lowered.initial_registers(thread);
    frame.insert(frame.end(), added_registers[*function].begin(), added_registers[*function].end());
    code.threads.push_back({*function, std::move(frame), program.threads[thread].placement.workgroup});
  }
  return code;
}

}  // namespace fenceline::load
