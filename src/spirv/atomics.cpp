// Atomics and barriers. Their scopes and semantics are those of `VulkanMode`, bit for bit.

#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

using ShapeKind = OperationShape::Kind;

namespace semantics {
constexpr std::uint64_t acquire = 0x2;
constexpr std::uint64_t release = 0x4;
/// Vulkan reads SequentiallyConsistent as AcquireRelease.
constexpr std::uint64_t both = 0x8 | 0x10;
/// By `Space`. Vulkan ignores the other kinds of memory.
constexpr std::array<std::uint64_t, 4> storage = {0x40, 0x100, 0x800, 0x1000};
constexpr std::uint64_t make_available = 0x2000;
constexpr std::uint64_t make_visible = 0x4000;
}  // namespace semantics

Mode mode_at(Translation& in, Scope scope, std::size_t index, Space space = Space::Buffer) {
  const std::uint64_t bits = in.constant(index);
  const bool does_acquire = (bits & (semantics::acquire | semantics::both)) != 0;
  const bool does_release = (bits & (semantics::release | semantics::both)) != 0;
  const Order order = does_acquire && does_release ? Order::AcqRel
                      : does_acquire               ? Order::Acquire
                      : does_release               ? Order::Release
                                                   : Order::Relaxed;
  VulkanMode vulkan{.storage_class = static_cast<std::uint8_t>(space),
                    .make_available = does_release && (bits & semantics::make_available) != 0,
                    .make_visible = does_acquire && (bits & semantics::make_visible) != 0};
  for (std::size_t at = 0; at < semantics::storage.size(); ++at) {
    if (order != Order::Relaxed && (bits & semantics::storage[at]) != 0) vulkan.semantics |= 1U << at;
  }
  return {.order = order, .scope = scope, .vulkan = vulkan};
}

/// The location of the atomic instruction that is being translated.
class Atomic {
 public:
  explicit Atomic(Translation& in) : in_(in), pointer_(in.pointer(0)) {
    // clspv keeps the type of a pointer that the source has cast.
    const Type& type = in.now->type != absent ? in.type() : *in.operand(3).type;
    pointer_.reference.pointee = &type;
    if (!type.is_scalar() || type.bits == 1)
      refuse("{} on anything but a number is not supported", in.now->op);
    cell_ = in.number_of(0, type);
  }

  /// An operand that is a value for it.
  Number value(std::size_t index) {
    const Numbers all = in_.numbers(index);
    in_.expect(all.size() == 1 && all[0].bits == cell_.bits, "values of one type");
    return all[0];
  }

  void read() {
    in_.define_one(is_own() ? holding(load(in_, pointer_)[0])
                            : holding(in_.out.compute(access(Opcode::Load, {shape(ShapeKind::Load)}))));
  }

  void write() {
    const Register written = value(3).id;
    if (is_own()) return store(in_, pointer_, {written});
    machine::Instruction instruction = access(Opcode::Store, {shape(ShapeKind::Store)});
    instruction.b = written;
    in_.out.emit(instruction);
  }

  template <typename Compute>
  void update(std::uint8_t commutes_as, bool rounds, const Compute& compute) {
    if (is_own()) {
      const Number old = holding(load(in_, pointer_)[0]);
      store(in_, pointer_, {compute(old).id});
      return in_.define_one(old);
    }
    machine::Instruction first = access(Opcode::Update, {shape(ShapeKind::Update), commutes_as, rounds});
    first.target = in_.out.compute(first);
    finish(first, compute(holding(first.target)).id);
  }

  void compare_exchange() {
    const Number desired = value(4);
    const Number expected = value(5).as(Number::Kind::Unsigned);
    if (is_own())
      return update(0, false, [&](const Number& old) { return select(equal(expected, old), desired, old); });
    OperationShape whole = shape(ShapeKind::CompareExchange);
    const Mode failure = mode_at(in_, whole.mode.scope, 3);
    whole.failure = acquires(failure.order) ? Order::Acquire : Order::Relaxed;
    whole.failure_semantics = failure.vulkan;
    machine::Instruction first = access(Opcode::CompareExchange, {whole});
    first.b = expected.id;
    first.c = in_.out.fresh();
    first.target = in_.out.compute(first);
    finish(first, desired.id);
  }

  [[nodiscard]] Number holding(Register id) const { return {cell_.out, id, cell_.bits, cell_.kind}; }

 private:
  [[nodiscard]] bool is_own() const { return pointer_.reference.space == Space::Own; }

  OperationShape shape(ShapeKind kind) {
    return {kind, mode_at(in_, scope_at(in_, 1), 2, pointer_.reference.space)};
  }

  machine::Instruction access(Opcode op, const machine::GpuOperation& operation) {
    check_indices(in_, pointer_.reference);
    return {.op = op,
            .type = assemble::unsigned_of(cell_.bits),
            .label = in_.gpu.label_of(operation),
            .a = pointer_.leaves[0]};
  }

  void finish(const machine::Instruction& first, Register written) {
    in_.out.emit({.op = Opcode::FinishUpdate,
                  .type = first.type,
                  .label = first.label,
                  .a = first.a,
                  .b = written,
                  .c = first.target});
    in_.define_one(holding(first.target));
  }

  Translation& in_;
  Object pointer_;
  Number cell_;
};

struct AtomicUpdate {
  std::string_view name;
  Number::Kind kind;
  Number (*apply)(const Number& old, const Number& operand);
  /// See `GpuOperation`.
  std::uint8_t commutes_as;
  /// Its operand is 1.
  bool counts = false;
};

constexpr auto atomic_updates = [] {
  using enum Number::Kind;
  return std::to_array<AtomicUpdate>({
      {"OpAtomicExchange", Unsigned, [](const Number&, const Number& operand) { return operand; }, 0},
      {"OpAtomicIAdd", Unsigned, operator+, 1},
      {"OpAtomicISub", Unsigned, operator-, 1},
      {"OpAtomicIIncrement", Unsigned, operator+, 1, true},
      {"OpAtomicIDecrement", Unsigned, operator-, 1, true},
      {"OpAtomicAnd", Unsigned, operator&, 2},
      {"OpAtomicOr", Unsigned, operator|, 3},
      {"OpAtomicXor", Unsigned, operator^, 4},
      {"OpAtomicUMin", Unsigned, least, 5},
      {"OpAtomicUMax", Unsigned, greatest, 6},
      {"OpAtomicSMin", Signed, least, 7},
      {"OpAtomicSMax", Signed, greatest, 8},
      {"OpAtomicFAddEXT", Float, operator+, 9},
      {"OpAtomicFMinEXT", Float, least, 10},
      {"OpAtomicFMaxEXT", Float, greatest, 11},
  });
}();

void translate_update(Translation& in, const AtomicUpdate& row) {
  Atomic atomic(in);
  const Number operand = row.counts ? atomic.holding(in.out.constant(1)) : atomic.value(3);
  in.expect(operand.is_float() || row.kind != Number::Kind::Float, "floats");
  atomic.update(row.commutes_as, row.name == "OpAtomicFAddEXT",
                [&](const Number& old) { return row.apply(old.as(row.kind), operand.as(row.kind)); });
}

/// `index` is that of the scope, which the semantics follow.
Mode barrier_mode(Translation& in, std::size_t index) {
  Mode mode = mode_at(in, scope_at(in, index), index + 1);
  if (mode.order == Order::Relaxed) mode.order = Order::Plain;
  return mode;
}

void emit_fence(Translation& in, const Mode& mode) {
  if (mode.order != Order::Plain)
    in.out.emit({.op = Opcode::Fence, .label = in.gpu.label_of({{ShapeKind::Fence, mode}})});
}

void translate_barrier(Translation& in) {
  using Members = machine::Collective::Members;
  const Scope among = scope_at(in, 0);
  const Mode mode = barrier_mode(in, 1);
  if (among == Scope::None) return emit_fence(in, mode);
  if (among > Scope::Workgroup) refuse("a control barrier can wait only for a workgroup or a subgroup");
  const OperationShape shape{.kind = ShapeKind::Barrier, .mode = mode, .execution_scope = among};
  const Register index = in.out.constant(in.gpu.collectives.size());
  in.gpu.collectives.push_back(
      {.members = among == Scope::Workgroup ? Members::Workgroup : Members::ActiveLanes,
       .label = in.gpu.label_of({shape})});
  const Register zero = in.out.constant(0);
  const Register key = among == Scope::Workgroup ? zero : in.key_of_lanes();
  in.out.call(machine::Builtin::Meet, {index, zero, key, zero}, 2);
}

}  // namespace

void add_atomics(Handlers& handlers) {
  for (const AtomicUpdate& row : atomic_updates)
    handlers.emplace(row.name, [&row](Translation& in) { translate_update(in, row); });
  handlers.insert({
      {"OpAtomicLoad", [](Translation& in) { Atomic(in).read(); }},
      {"OpAtomicStore", [](Translation& in) { Atomic(in).write(); }},
      {"OpAtomicCompareExchange", [](Translation& in) { Atomic(in).compare_exchange(); }},
      // SPIR-V gives it the same meaning.
      {"OpAtomicCompareExchangeWeak", [](Translation& in) { Atomic(in).compare_exchange(); }},
      {"OpMemoryBarrier", [](Translation& in) { emit_fence(in, barrier_mode(in, 0)); }},
      {"OpControlBarrier", translate_barrier},
  });
}

}  // namespace fenceline::spirv
