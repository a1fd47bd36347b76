// Loads, stores, atomics and fences (9.7.9 and 9.7.13 of the PTX ISA).

#include <fmt/format.h>

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

using AccessKind = OperationShape::Kind;

// The ISA says that no cache operator has any effect on the memory model.
constexpr auto cache_operators =
    std::to_array<Word<bool>>({{"ca"}, {"cg"}, {"cs"}, {"lu"}, {"cv"}, {"wb"}, {"wt"}});
constexpr auto membar_levels =
    std::to_array<Word<Scope>>({{"gl", Scope::Device}, {"cta", Scope::Workgroup}, {"sys", Scope::System}});

enum class AtomicOp : std::uint8_t {
  Add,
  And,
  Or,
  Xor,
  Min,
  Max,
  Increment,
  Decrement,
  Exchange,
  CompareExchange
};
constexpr auto atomic_ops = std::to_array<Word<AtomicOp>>({
    // clang-format off
    {"add", AtomicOp::Add}, {"and", AtomicOp::And}, {"or", AtomicOp::Or}, {"xor", AtomicOp::Xor},
    {"min", AtomicOp::Min}, {"max", AtomicOp::Max}, {"inc", AtomicOp::Increment}, {"dec", AtomicOp::Decrement},
    {"exch", AtomicOp::Exchange}, {"cas", AtomicOp::CompareExchange},
    // clang-format on
});

/// The modifiers that all accesses have. A vector is accessed one element at a time (8.2.3).
struct AccessShape {
  Space space = Space::Generic;
  DataType type;
  unsigned length = 1;

  AccessShape(Translation& in, bool is_strong) {
    in.skip_cache_hints();
    space = in.take(spaces).value_or(Space::Generic);
    length = in.take(vector_lengths).value_or(1);
    type = in.require(data_types);
    if (type == pred) in.refuse();
    if (type.bits <= 64) return;
    if (is_strong || length > 1) in.refuse("an atomic access can have at most 64 bits");
    type = bits_type(64);
    length = 2;
  }

  /// Those of its elements.
  Registers addresses(Translation& in, const Operand& operand) const {
    const Register first = in.address(operand, space, type);
    // A test of its address would keep a parameter in memory.
    if (length > 1 && space != Space::Parameter) in.out.require_alignment(first, length * type.bytes());
    Registers all;
    for (unsigned at = 0; at < length; ++at)
      all.push_back(in.out.offset(first, std::uint64_t{at} * type.bytes()));
    return all;
  }
};

Mode take_access_mode(Translation& in, Order strongest) {
  in.take(cache_operators);
  in.take("mmio");
  if (in.take("volatile")) return {Order::Relaxed, Scope::System};
  const std::optional<Order> order = in.take("weak") ? std::nullopt : in.take(orders);
  if (!order)
    return {.non_coherent = strongest == Order::Acquire && (in.take("nc") || in.statement().opcode == "ldu")};
  if (order != Order::Relaxed && order != strongest) in.refuse("it cannot have that order");
  return {*order, in.require(scopes)};
}

std::optional<machine::LabelId> access_label(Translation& in, AccessKind kind, const Mode& mode,
                                             Space space) {
  if (mode == Mode{} || space == Space::Local || space == Space::Parameter) return std::nullopt;
  return in.loader.program.label_of({{kind, mode}});
}

/// nvcc moves a load out of a branch only if it cannot fault, as at a fixed place in a variable.
bool may_be_hoisted(Translation& in, const Mode& mode, Space space) {
  if (!in.loader.request.stands_for_source || mode.order != Order::Plain ||
      (space != Space::Shared && space != Space::Global) || in[1].kind != Operand::Kind::Address ||
      in[1].items.front().kind != Operand::Kind::Name)
    return false;
  return in.named(in[1].items.front()).symbol->space == space;
}

void load_value(Translation& in) {
  const Mode mode = take_access_mode(in, Order::Acquire);
  const AccessShape shape(in, mode.order != Order::Plain);
  in.expect(2, 3);
  const std::optional<machine::LabelId> label =
      may_be_hoisted(in, mode, shape.space)
          ? in.loader.program.label_of({.shape = {AccessKind::Load, mode}, .may_be_hoisted = true})
          : access_label(in, AccessKind::Load, mode, shape.space);
  const std::vector<Operand> targets = in.elements(in[0], shape.length);
  const Registers addresses = shape.addresses(in, in[1]);
  // nvcc reads three members of an aligned struct as a vector of four. The source does not read the fourth.
  const bool may_be_widened = in.loader.request.stands_for_source && mode.order == Order::Plain &&
                              in[0].kind == Operand::Kind::Vector && shape.space != Space::Parameter;
  for (unsigned at = 0; at < shape.length; ++at) {
    if (targets[at].is_sink() || (may_be_widened && in.is_named_once(targets[at]))) continue;
    in.write(targets[at], in.out.load(addresses[at], shape.type.width(), label), shape.type);
    if (shape.space != Space::Parameter || in[1].kind != Operand::Kind::Address) continue;
    Usage* const usage = in.parameter_usage(in[1].items.front(), std::uint64_t{at} * shape.type.bytes());
    if (usage != nullptr) usage->type = shape.type;
    if (shape.type.width() == 64) in.set_origin(targets[at], usage);
  }
}

void store_value(Translation& in) {
  const Mode mode = take_access_mode(in, Order::Release);
  const AccessShape shape(in, mode.order != Order::Plain);
  in.expect(2, 3);
  if (shape.space == Space::Constant)
    in.fail(in.statement().span, "a kernel cannot write to constant memory");
  const std::optional<machine::LabelId> label = access_label(in, AccessKind::Store, mode, shape.space);
  const std::vector<Operand> sources = in.elements(in[1], shape.length);
  const Registers addresses = shape.addresses(in, in[0]);
  for (unsigned at = 0; at < shape.length; ++at) {
    if (!sources[at].is_sink())
      in.out.store(addresses[at], in.read(sources[at], shape.type), shape.type.width(), label);
  }
}

Register changed_float(Writer& out, AtomicOp op, DataType type, Register address, Register old,
                       Register operand) {
  const auto change = [=](Operands x) {
    // Only in global memory does a sum of `.f32` flush.
    const FloatMode mode{.format = type, .flushes = type == f32 && !machine::is_shared(x[2])};
    const double a = mode.input(x[0]);
    const double b = mode.input(x[1]);
    return mode.output(encode(op == AtomicOp::Add ? a + b : extreme(op == AtomicOp::Max, a, b), type));
  };
  return out.cut(out.evaluate(change, {old, operand, address}), type.bits);
}

Register changed_integer(Writer& out, AtomicOp op, DataType type, Register old, Register operand) {
  using enum AtomicOp;
  const Register zero = out.constant(0);
  if (op <= Xor) {
    constexpr std::array opcodes = {Opcode::Add, Opcode::And, Opcode::Or, Opcode::Xor};
    return out.apply(opcodes[static_cast<std::size_t>(op)], old, operand, unsigned_of(type.bits));
  }
  if (op == Min || op == Max) return out.extreme(op == Max, old, operand, type);
  if (op == Increment)
    return out.select(out.less(old, operand), out.with(Opcode::Add, old, 1, type.bits), zero);
  if (op == Exchange) return operand;
  const Register lower = out.with(Opcode::Subtract, old, 1, type.bits);
  return out.select(out.less(lower, operand), lower, operand);
}

std::uint8_t commuting_class(Translation& in, AtomicOp op, DataType type, Register operand) {
  using enum AtomicOp;
  // Counters commute only if they wrap at the same number.
  const std::optional<std::uint64_t> bound = op >= Increment ? in.out.value_of(operand) : 0;
  if (op >= Exchange || !bound) return 0;
  const bool has_sign = type.is_signed() && (op == Min || op == Max);
  const auto [entry, is_new] = in.loader.commuting_classes.try_emplace(
      fmt::format("{} {} {} {} {}", static_cast<int>(op), type.bits, type.fraction, has_sign, *bound),
      in.loader.commuting_classes.size() + 1);
  return entry->second <= UINT8_MAX ? entry->second : 0;
}

Register compare_exchange(Translation& in, Register address, DataType type, const Mode& mode) {
  Writer& out = in.out;
  const Register expected = in.read(2, type);
  const Register desired = in.read(3, type);
  machine::Instruction half{.op = Opcode::CompareExchange,
                            .type = unsigned_of(type.width()),
                            .label = in.loader.program.label_of({{AccessKind::CompareExchange, mode}}),
                            .target = out.fresh(),
                            .a = address,
                            .b = expected,
                            .c = out.fresh()};
  out.emit(half);
  out.emit({.op = Opcode::FinishUpdate,
            .type = half.type,
            .label = half.label,
            .a = address,
            .b = desired,
            .c = half.target});
  return half.target;
}

template <bool is_reduction>
void update_value(Translation& in) {
  Writer& out = in.out;
  const Mode mode{in.take(orders).value_or(Order::Relaxed), in.take(scopes).value_or(Scope::Device)};
  const AtomicOp op = in.require(atomic_ops);
  in.take("noftz");
  const AccessShape shape(in, true);
  const DataType type = shape.type.element();
  const bool is_for_floats = op == AtomicOp::Add || op == AtomicOp::Min || op == AtomicOp::Max;
  if ((type.is_float() && !is_for_floats) || (is_reduction && op >= AtomicOp::Exchange) ||
      (shape.space != Space::Generic && shape.space != Space::Global && shape.space != Space::Shared))
    in.refuse();
  const std::size_t first = is_reduction ? 0 : 1;
  in.expect(op == AtomicOp::CompareExchange ? 4 : first + 2, first + 3);
  const std::vector<Operand> sources = in.elements(in[first + 1], shape.length);
  const Registers addresses = shape.addresses(in, in[first]);
  if (op == AtomicOp::CompareExchange)
    return in.write(compare_exchange(in, addresses.front(), shape.type, mode), shape.type);
  for (unsigned at = 0; at < shape.length; ++at) {
    const Register whole = in.read(sources[at], shape.type);
    Registers olds;
    // Each half of a pair is atomic by itself.
    for (unsigned half = 0; half < shape.type.count; ++half) {
      const Register address = out.offset(addresses[at], std::uint64_t{half} * type.bytes());
      const Register operand = out.piece(whole, half, type.bits);
      const machine::GpuOperation operation{
          {.kind = AccessKind::Update, .mode = mode, .reduction = is_reduction},
          commuting_class(in, op, type, operand),
          type.is_float() && op == AtomicOp::Add};
      olds.push_back(out.update(address, type.bits, operation, [&](Register old) {
        return type.is_float() ? changed_float(out, op, type, address, old, operand)
                               : changed_integer(out, op, type, old, operand);
      }));
    }
    if (!is_reduction) in.write(in.elements(in[0], shape.length)[at], out.join(olds, type.bits), shape.type);
  }
}

void fence(Translation& in) {
  Mode mode;
  if (in.take("proxy")) {
    // Whatever uses the async proxy is refused, so its fence has nothing to order.
    if (in.take("async")) {
      in.take(spaces);
      return in.expect(0);
    }
    if (!in.take("alias")) in.refuse();
    mode.proxy = Proxy::Alias;
  } else if (in.statement().opcode == "membar") {
    mode = {Order::SeqCst, in.require(membar_levels)};
  } else {
    mode = {in.take("sc") ? Order::SeqCst : in.take(orders).value_or(Order::AcqRel), in.require(scopes)};
  }
  // It orders only `mbarrier.init`, which the barrier after it also does, unless that is relaxed and so
  // refused.
  const bool is_restricted = in.take("mbarrier_init");
  in.expect(0);
  if (!is_restricted && mode.order != Order::Relaxed)
    in.out.emit({.op = Opcode::Fence, .label = in.loader.program.label_of({{AccessKind::Fence, mode}})});
}

void discard(Translation& in) {
  constexpr unsigned line = 128;
  in.take("L2");
  in.take("global");
  in.expect(2);
  if (in[1].kind != Operand::Kind::Integer || in[1].number != line)
    in.fail(in[1].span, "the size must be 128");
  const Register address = in.address(in[0], Space::Global, std::nullopt);
  in.out.require_alignment(address, line);
  for (unsigned at = 0; at < line; at += 4)
    in.out.store(in.out.offset(address, at), in.out.cut(unset, 32), 32);
}

void allocate_on_stack(Translation& in) {
  if (in.type().width() != 64) in.refuse("only an address of shared memory fits into 32 bits");
  in.expect(2, 3);
  const Register size = in.read(1, u64);
  in.out.use(size);
  std::vector<machine::Variable>& locals = in.loader.draft.image.locals;
  const auto index = static_cast<std::uint32_t>(locals.size());
  locals.push_back({.name = "the memory of alloca"});
  in.write(in.out.compute({.op = Opcode::Local, .a = size, .other = index}), u64);
}

void ignore(Translation&) {}

void create_policy(Translation& in) {
  if (in.count() == 0) in.expect(1);
  in.write(in.out.constant(0), u64);
}

constexpr auto memory_instructions = std::to_array<Word<Meaning>>({{"ld", load_value},
                                                                   {"ldu", load_value},
                                                                   {"st", store_value},
                                                                   {"atom", update_value<false>},
                                                                   {"red", update_value<true>},
                                                                   {"fence", fence},
                                                                   {"membar", fence},
                                                                   {"mbarrier", mbarrier},
                                                                   {"cp", copy_asynchronously},
                                                                   {"discard", discard},
                                                                   {"alloca", allocate_on_stack},
                                                                   {"prefetch", ignore},
                                                                   {"prefetchu", ignore},
                                                                   {"applypriority", ignore},
                                                                   {"createpolicy", create_policy}});

}  // namespace

Meaning memory_instruction(std::string_view opcode) {
  return look_up(memory_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
