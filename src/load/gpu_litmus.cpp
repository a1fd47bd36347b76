// Each body becomes a routine, whose parameters are its registers. A barrier or a subgroup operation becomes
// a call of `Builtin::Meet`, as it is in a real kernel, so the explorer runs both in the same way.

#include "load/gpu_litmus.hpp"

#include <fmt/format.h>

#include <map>

#include "load/barriers.hpp"
#include "load/expressions.hpp"
#include "load/loops.hpp"
#include "load/thin_air.hpp"
#include "machine/arithmetic.hpp"

namespace fenceline::load {
namespace {

using machine::Builtin;
using machine::Collective;
using machine::Opcode;
using machine::Register;

/// Until the code is complete, constants have the numbers after this.
constexpr Register first_constant = 1U << 30U;

class GpuLitmusLoader final : ExpressionLoader {
 public:
  explicit GpuLitmusLoader(const LoweredProgram& lowered) : lowered_(lowered), program_(lowered.program()) {}

  std::shared_ptr<const machine::GpuProgram> load() {
    for (const Object& object : program_.objects) {
      if (std::ranges::count(object.cells, Cell::Start::Unset, &Cell::start) > 0)
        throw NotLoadable(program_.source->error({},
                                                 "on a GPU the explorer cannot run a test with memory that "
                                                 "starts unset: use --engine auto or z3"));
    }
    for (int number = 0; number <= static_cast<int>(Builtin::Report); ++number)
      image_.routines.push_back({symbol_of(static_cast<Builtin>(number))});
    std::map<std::size_t, std::size_t> routines;
    for (std::size_t index = 0; index < lowered_.threads(); ++index) {
      thread_ = ThreadId(index);
      const auto [routine, is_new] =
          routines.try_emplace(program_.threads[index].body, image_.routines.size());
      if (is_new) load_body();
      litmus_.threads.push_back({routine->second, lowered_.initial_registers(thread_)});
      add_barrier_arguments(litmus_.threads.back().arguments);
      litmus_.threads.back().arguments.push_back(static_cast<Value>(index + 1));
    }
    number_constants();
    litmus_.may_cause_itself = [&lowered = lowered_](bool is_well_behaved) {
      return may_cause_itself(lowered, is_well_behaved);
    };
    litmus_.may_depend = [&program = program_](std::size_t thread, const Origin* write, const Origin* read) {
      const Body& body = program.bodies[program.threads[thread].body];
      const auto index_of = [&](const Origin* origin) {
        return std::ranges::find(body.code, origin, [](const Instruction& one) { return &one.origin; }) -
               body.code.begin();
      };
      if (write == nullptr) return may_decide_a_branch(body, index_of(read));
      return static_cast<bool>(dependents_of(body, index_of(read))[index_of(write)]);
    };
    image_.finish();
    return gpu_;
  }

 private:
  [[nodiscard]] const Body& body() const { return lowered_.body(thread_); }
  [[nodiscard]] const InstructionLabels& labels() const {
    return lowered_.translation().bodies[program_.threads[thread_].body][at_];
  }
  [[nodiscard]] std::uint32_t here() const { return static_cast<std::uint32_t>(image_.code.size()); }

  [[noreturn]] void refuse(std::string_view what) const {
    throw NotLoadable(program_.source->error(
        body().code[at_].origin.span,
        fmt::format("on a GPU the explorer cannot run {}: use --engine auto or z3", what)));
  }

  Register fresh() override {
    registers_ = std::max(registers_, ++next_register_);
    return next_register_ - 1;
  }
  Register constant(Value value) override {
    return constants_.try_emplace(value, first_constant + constants_.size()).first->second;
  }
  void append(const machine::Instruction& instruction) override {
    image_.code.push_back(instruction);
    image_.place_of.push_back(machine::no_id);
    litmus_.origins.push_back(at_ < body().code.size() ? &body().code[at_].origin : nullptr);
  }
  void transfer(Opcode op, Register callee, machine::Transfer transfer) {
    append({.op = op, .a = callee, .other = static_cast<std::uint32_t>(image_.transfers.size())});
    image_.transfers.push_back(std::move(transfer));
  }
  void call(Builtin builtin, std::vector<Register> arguments, std::vector<Register> results = {}) {
    transfer(Opcode::Call,
             constant(static_cast<Value>(machine::address_of_routine(static_cast<std::size_t>(builtin)))),
             {std::move(arguments), std::move(results)});
  }

  void load_body() {
    const std::vector<Instruction>& code = body().code;
    machine::Routine routine{.first = here()};
    next_register_ = 0;
    // Each barrier whose members are listed has two more: see `add_barrier_arguments`.
    const std::size_t parameters = body().registers + 2 * std::ranges::count_if(code, is_listed);
    while (routine.parameters.size() < parameters) routine.parameters.push_back(fresh());
    routine.parameters.push_back(own_key_ = fresh());
    next_listed_ = body().registers;
    std::vector<std::uint32_t> starts;
    std::map<std::size_t, std::uint32_t> headers;
    jumps_.clear();
    for (at_ = 0; at_ < code.size(); ++at_) {
      starts.push_back(here());
      if (const Loop* const loop = lowered_.flow(thread_).loop_at(at_)) {
        if (loop->bypass) jump(Opcode::Jump, 0, *loop->bypass);
        if (lowered_.meets_by_place())
          append({.op = Opcode::Move, .target = has_turned_[at_] = fresh(), .a = constant(0)});
        headers[at_] = here();
        append({Opcode::Loop});
      }
      if (!code[at_].unsequenced.empty() && is_visible(code[at_].operation) && !are_plain_loads(code[at_]))
        litmus_.gaps.emplace("the accesses of one expression were tried only from left to right");
      std::visit([&](const auto& operation) { this->translate(operation); }, code[at_].operation);
    }
    starts.push_back(here());
    std::vector<Register> results;
    for (const Observable& observed : program_.condition.observed)
      results.push_back(observed.thread && &lowered_.body(*observed.thread) == &body()
                            ? register_of(observed.id)
                            : constant(0));
    transfer(Opcode::Return, 0, {results});
    for (const auto& [from, target, goes_back] : jumps_)
      image_.code[from].other = goes_back ? headers.at(target) : starts[target];
    routine.end = here();
    image_.routines.push_back(std::move(routine));
  }

  /// Whether it and all that is unsequenced with it are plain loads, whose order no model can see.
  [[nodiscard]] bool are_plain_loads(const Instruction& last) const {
    const auto is_plain = [](const Instruction& one) {
      const auto* const load = std::get_if<Load>(&one.operation);
      return load != nullptr ? load->access.mode.order == Order::Plain : !is_visible(one.operation);
    };
    return is_plain(last) && std::ranges::all_of(last.unsequenced, [&](std::size_t other) {
             return is_plain(body().code[other]);
           });
  }

  void number_constants() {
    image_.unset = std::max<Register>(registers_, 1);
    image_.registers.resize(image_.unset + 1 + constants_.size());
    const auto renumber = [&](Register& id) {
      id -= id >= first_constant ? first_constant - image_.unset - 1 : 0;
    };
    for (auto [value, id] : constants_) {
      renumber(id);
      image_.registers[id] = value;
    }
    for (machine::Instruction& instruction : image_.code) {
      for (Register* id : {&instruction.a, &instruction.b, &instruction.c}) renumber(*id);
    }
    for (machine::Transfer& one : image_.transfers) std::ranges::for_each(one.arguments, renumber);
  }

  // Control flow.

  void jump(Opcode op, Register condition, std::size_t target) {
    if (target <= at_ && lowered_.meets_by_place())
      append({.op = Opcode::Move, .target = has_turned_.at(target), .a = constant(1)});
    jumps_.emplace_back(here(), target, target <= at_);
    append({.op = op, .a = condition});
  }

  void translate(const Jump& branch) {
    if (!branch.condition.is_constant())
      return jump(Opcode::JumpIf, evaluate(branch.condition), branch.target);
    if (branch.condition.value != 0) jump(Opcode::Jump, 0, branch.target);
  }

  void translate(const Assert& assertion) {
    if (assertion.condition.is_constant() && assertion.condition.value != 0) return;
    append({.op = Opcode::JumpIf, .a = evaluate(assertion.condition)});
    const std::uint32_t test = here() - 1;
    call(Builtin::Report, {constant(static_cast<Value>(image_.messages.size()))});
    image_.messages.push_back({assertion.kind, assertion.reason.empty() ? "fails" : assertion.reason});
    image_.code[test].other = here();
  }

  // Memory.

  machine::Instruction access(Opcode op, const Access& place, Register address,
                              std::uint8_t commutes_as = 0) {
    const machine::LabelId label = gpu_->label_of({.shape = {.mode = place.mode},
                                                   .commutes_as = commutes_as,
                                                   .reference = place.reference,
                                                   .events = labels()});
    return {.op = op,
            .type = {static_cast<std::uint8_t>(8 * place.type.bytes()), false},
            .label = label,
            .a = address};
  }
  void convert(Register id, IntType type) {
    append({.op = Opcode::Cast, .type = type, .target = id, .a = id});
  }

  void translate(const Load& load) {
    machine::Instruction read = access(Opcode::Load, load.access, evaluate(load.access.address));
    read.target = register_of(load.target);
    append(read);
    convert(read.target, load.access.type);
  }

  void translate(const Store& store) {
    machine::Instruction write = access(Opcode::Store, store.access, evaluate(store.access.address));
    write.b = evaluate(store.value);
    append(write);
  }

  void translate(const Update& update) {
    const std::optional<Op> op = commuting_operator(update);
    machine::Instruction read =
        access(update.condition ? Opcode::CompareExchange : Opcode::Update, update.access,
               evaluate_apart(update.access.address, update.target), op ? static_cast<std::uint8_t>(*op) : 0);
    read.target = register_of(update.target);
    if (update.condition) {
      read.is_weak = update.weak && lowered_.translation().spurious_failures;
      read.b = evaluate(update.condition->operands.at(1));
      read.c = update.succeeded ? register_of(*update.succeeded) : fresh();
    }
    const std::uint32_t first_half = here();
    append(read);
    convert(read.target, update.access.type);
    append({.op = Opcode::FinishUpdate,
            .type = read.type,
            .label = read.label,
            .a = read.a,
            .b = evaluate(update.value),
            .c = read.target});
    if (update.condition) image_.code[first_half].other = here();
    convert(read.target, update.access.type);
  }

  void translate(const Fence&) {
    append(labels().first
               ? machine::Instruction{.op = Opcode::Fence, .label = gpu_->label_of({.events = labels()})}
               : machine::Instruction{Opcode::CompilerFence});
  }

  void translate(const Wait&) { refuse("atomic::wait"); }
  void translate(const Notify&) { refuse("a notification"); }
  void translate(const Lifetime&) { refuse("a local variable that threads share"); }

  // Barriers.

  /// For each barrier whose members are listed: a key for it in this workgroup, and how many it takes.
  void add_barrier_arguments(std::vector<Value>& arguments) {
    for (at_ = 0; at_ < body().code.size(); ++at_) {
      if (!is_listed(body().code[at_])) continue;
      const auto& barrier = std::get<Barrier>(body().code[at_].operation);
      if ((barrier.id && !barrier.id->is_constant()) ||
          (barrier.quorum && barrier.members != Barrier::Members::Counted))
        refuse("a barrier whose members are not fixed");
      const bool is_anywhere = barrier.members == Barrier::Members::DeclaredAnywhere;
      const std::pair key(is_anywhere ? -1 : lowered_.group(thread_, Scope::Workgroup),
                          barrier.id ? std::optional(barrier.id->value) : std::nullopt);
      arguments.insert(arguments.end(), {keys_.try_emplace(key, keys_.size()).first->second,
                                         barrier.quorum.value_or(count_members(lowered_, thread_, barrier))});
    }
  }

  /// Lanes are sure to meet only if they have equal keys. Where they may be apart, each gets a key of its
  /// own. The explorer does not count idle iterations, so the key also tells a lane that has waited from one
  /// that has not.
  Register key_of_lanes(const std::optional<Expr>& are_apart) {
    constexpr IntType word{64, false};
    const Register key = fresh();
    append({.op = Opcode::Select,
            .type = word,
            .target = key,
            .a = are_apart ? evaluate(*are_apart) : constant(0),
            .b = own_key_,
            .c = constant(0)});
    for (const Loop& loop : lowered_.flow(thread_).loops) {
      if (!loop.contains(at_) || !can_repeat_without(body(), loop, at_)) continue;
      for (const Register part : {key, has_turned_.at(loop.header)})
        append({.op = Opcode::Add, .type = word, .target = key, .a = key, .b = part});
    }
    return key;
  }

  void translate(const Barrier& barrier) {
    using Members = Collective::Members;
    Collective collective = collective_of(barrier, *gpu_);
    const bool is_in_merged_loops = std::ranges::any_of(lowered_.flow(thread_).loops, [&](const Loop& loop) {
      return loop.contains(at_) && loop.may_be_several;
    });
    if ((collective.is_aligned && is_in_merged_loops) ||
        (collective.members == Members::Named && (barrier.quorum || barrier.id)))
      refuse("a barrier with an id or a count, or one in loops that start at the same place");
    if (labels().first) collective.label = gpu_->label_of({.events = labels()});
    std::vector<Register> arguments = {constant(static_cast<Value>(gpu_->collectives.size())), constant(0),
                                       constant(0), constant(0)};
    if (barrier.result != Barrier::Result::None) arguments[1] = evaluate(barrier.operand);
    if (collective.members == Members::Named) arguments[2] = constant(barrier.name);
    if (collective.members == Members::Lanes) arguments[2] = evaluate(barrier.id.value());
    if (collective.members == Members::ActiveLanes) arguments[2] = key_of_lanes(barrier.id);
    if (collective.members == Members::Listed) {
      arguments[2] = next_listed_++;
      arguments[3] = next_listed_++;
    }
    if (barrier.result == Barrier::Result::Shuffle) arguments[3] = evaluate(barrier.lane);
    if (barrier.lanes == Barrier::Lanes::OwnCluster) arguments[3] = constant(barrier.cluster_size);
    gpu_->collectives.push_back(collective);
    if (barrier.result == Barrier::Result::None) return call(Builtin::Meet, arguments);
    call(Builtin::Meet, arguments, {register_of(barrier.target)});
    convert(register_of(barrier.target), barrier.type);
  }

  // The rest.

  void translate(const Assign& assign) { evaluate(assign.value, register_of(assign.target)); }

  void translate(const Choose& choose) {
    if (choose.kind == Choose::Kind::AnyValue)
      return call(Builtin::ChooseAny, {}, {register_of(choose.target)});
    if (choose.kind == Choose::Kind::Either) return call(Builtin::Choose, {}, {register_of(choose.target)});
    call(Builtin::Meet,
         {constant(static_cast<Value>(gpu_->collectives.size())), constant(1), constant(0), constant(0)},
         {register_of(choose.target)});
    gpu_->collectives.push_back(
        {.members = Collective::Members::ActiveLanes, .result = Collective::Result::Ballot});
  }

  const LoweredProgram& lowered_;
  const Program& program_;
  std::shared_ptr<machine::GpuProgram> gpu_ = std::make_shared<machine::GpuProgram>();
  machine::Image& image_ = gpu_->device;
  machine::GpuProgram::Litmus& litmus_ = gpu_->litmus.emplace();
  std::map<Value, Register> constants_;
  std::map<std::pair<int, std::optional<Value>>, Value> keys_;
  Register registers_ = 0;

  // Of the body that is being translated.
  ThreadId thread_;
  std::size_t at_ = 0;
  Register next_register_ = 0;
  Register next_listed_ = 0;
  /// The last parameter, which is not 0 and differs for each thread.
  Register own_key_ = 0;
  /// By the header of each loop: whether the thread is past its first iteration.
  std::map<std::size_t, Register> has_turned_;
  /// Each with its target in the body, and whether that is a loop's header.
  std::vector<std::tuple<std::uint32_t, std::size_t, bool>> jumps_;
};

}  // namespace

std::shared_ptr<const machine::GpuProgram> load_gpu_litmus(const LoweredProgram& lowered) {
  return GpuLitmusLoader(lowered).load();
}

}  // namespace fenceline::load
