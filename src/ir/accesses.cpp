// Local variables, plain and atomic accesses, and fences. `volatile` is plain, as it is in C++.

#include <fmt/format.h>

#include <bit>

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

/// A longer copy is faster as one call.
constexpr std::uint64_t most_copied_words = 8;

Order order_of(unsigned ordering) {
  // LLVM's "unordered" and "monotonic" come first. The gap was for "consume".
  constexpr std::array orders = {Order::Plain,   Order::Relaxed, Order::Relaxed, Order::Acquire,
                                 Order::Acquire, Order::Release, Order::AcqRel,  Order::SeqCst};
  return orders.at(ordering);
}

/// Visits the offset and the width of each access that it takes to cover so many bits.
template <typename Visit>
void for_each_access(unsigned bits, Visit visit) {
  for (unsigned done = 0, left = (bits + 7) / 8; left > 0;) {
    const unsigned bytes = std::bit_floor(left);
    visit(done, 8 * bytes);
    done += bytes;
    left -= bytes;
  }
}

machine::Instruction plain_access(Opcode op, Register address, std::uint64_t offset, unsigned bits) {
  return {.op = op,
          .type = assemble::unsigned_of(bits),
          .label = machine::program_label(op, Order::Plain),
          .a = address,
          .other = static_cast<std::uint32_t>(offset)};
}

Register load_word(Translation& in, Register address, const Leaf& leaf) {
  assemble::Builder& out = in.out;
  Register word = out.constant(0);
  for_each_access(leaf.bits, [&](unsigned offset, unsigned bits) {
    const Register part = out.compute(plain_access(Opcode::Load, address, leaf.offset + offset, bits));
    word = out.apply(Opcode::Or, word, out.apply(Opcode::ShiftLeft, part, out.constant(8ULL * offset)));
  });
  return leaf.bits % 8 == 0 ? word : out.cut(word, leaf.bits);
}

void store_word(Translation& in, Register address, const Leaf& leaf, Register word) {
  assemble::Builder& out = in.out;
  for_each_access(leaf.bits, [&](unsigned offset, unsigned bits) {
    machine::Instruction store = plain_access(Opcode::Store, address, leaf.offset + offset, bits);
    store.b = out.apply(Opcode::ShiftRight, word, out.constant(8ULL * offset));
    if (8 * offset + bits < leaf.bits) store.b = out.cut(store.b, bits);
    out.emit(store);
  });
}

const std::vector<Leaf>& leaves_in_memory(Translation& in, TypeRef type) {
  const TypeRef lane = in.module.lane_of(type);
  if (lane != type && in.module.bits_of(lane) != 8 * in.module.size_of(lane))
    throw Unsupported{"an access to a vector of the type " + in.llvm.text_of(type)};
  return in.module.leaves_of(type);
}

/// The words of a short copy, or none if it should be a call.
std::vector<Leaf> words_to_copy(const Translation& in, Register size, std::uint64_t alignment) {
  const std::uint64_t bytes = in.out.value_of(size).value_or(0);
  // This is how a program reads a number through a pointer that may be unaligned.
  const bool is_one_number = std::has_single_bit(bytes) && bytes <= 16 && alignment == 1;
  const std::uint64_t stride = is_one_number ? 8 : std::min<std::uint64_t>(alignment, 8);
  std::vector<Leaf> words;
  for (std::uint64_t done = 0; done < bytes && bytes <= most_copied_words * stride; done += stride)
    words.push_back({done, static_cast<unsigned>(8 * std::min(stride, bytes - done))});
  return words;
}

/// An atomic access to the address in the operand `pointer`, of a value of that type.
machine::Instruction atomic_access(Translation& in, Opcode op, Node node, unsigned pointer, TypeRef type,
                                   Order order) {
  const unsigned bits = in.module.bits_of(type);
  if (bits < 8 || bits > 128 || !std::has_single_bit(bits) || in.module.lane_of(type) != type)
    throw Unsupported{"an atomic access to the type " + in.llvm.text_of(type)};
  return {.op = op,
          .type = assemble::unsigned_of(std::min(bits, 64U)),
          .label = machine::program_label(op, order),
          .a = in.operand(node, pointer)[0],
          .is_wide = bits > 64};
}

Register packed(Translation& in, const Registers& words) {
  return words.size() == 1 ? words[0] : in.out.apply(Opcode::Pack, words[0], words[1]);
}

Registers unpacked(Translation& in, Register value, bool is_wide) {
  if (!is_wide) return {value};
  const auto half = [&](std::uint32_t which) {
    return in.out.compute({.op = Opcode::Unpack, .type = assemble::word_type, .a = value, .other = which});
  };
  return {half(0), half(1)};
}

void finish_update(Translation& in, const machine::Instruction& read, Order order, Register value) {
  in.out.emit({.op = Opcode::FinishUpdate,
               .type = read.type,
               .label = machine::program_label(Opcode::FinishUpdate, order),
               .a = read.a,
               .b = value,
               .c = read.target,
               .is_wide = read.is_wide});
}

Number updated(Translation& in, Update update, const Number& old, const Number& operand) {
  using enum Update;
  Integers& integers = in.integers;
  const Number zero = integers.constant(0, old.bits);
  const Number one = integers.constant(1, old.bits);
  const auto if_less = [&](const Number& yes, const Number& no) {
    return integers.select(integers.less(old, operand, update == Max || update == Min), yes, no);
  };
  switch (update) {
    // clang-format off
    case Xchg: return operand;
    case Add: return integers.add(old, operand);
    case Sub: return integers.subtract(old, operand);
    case And: return integers.bitwise(Opcode::And, old, operand);
    case Nand: return integers.invert(integers.bitwise(Opcode::And, old, operand));
    case Or: return integers.bitwise(Opcode::Or, old, operand);
    case Xor: return integers.bitwise(Opcode::Xor, old, operand);
    case Max: case UMax: return if_less(operand, old);
    case Min: case UMin: return if_less(old, operand);
    case FAdd: return float_operator(in, Opcode::FloatAdd, old, operand);
    case FSub: return float_operator(in, Opcode::FloatSubtract, old, operand);
    case FMax: case FMin: return float_extreme(in, update == FMax, old, operand);
    case UIncWrap: return if_less(integers.add(old, one), zero);
    case USubCond: return if_less(old, integers.subtract(old, operand));
    case USubSat: return if_less(zero, integers.subtract(old, operand));
    // clang-format on
    default: {
      const Number less_one = integers.subtract(old, one);
      return integers.select(integers.less(less_one, operand), less_one, operand);
    }
  }
}

}  // namespace

Registers translate_alloca(Translation& in, Node alloca) {
  assemble::Builder& out = in.out;
  const Register count = in.integers.resize(in.number_of(in.llvm.GetOperand(alloca, 0)), 64).low();
  const Register size =
      out.apply(Opcode::Multiply, count, out.constant(in.module.size_of(in.llvm.GetAllocatedType(alloca))));
  const auto variable = in.variables.find(alloca);
  const std::uint32_t index = in.locals[alloca] = in.linker.add_local(
      out.value_of(size).value_or(0), variable != in.variables.end() ? variable->second : nullptr, out.place);
  return {out.compute({.op = Opcode::Local, .a = size, .other = index})};
}

Registers load_plain(Translation& in, Register address, TypeRef type) {
  Registers value;
  for (const Leaf& leaf : leaves_in_memory(in, type)) value.push_back(load_word(in, address, leaf));
  return value;
}

void store_plain(Translation& in, Register address, TypeRef type, const Registers& value) {
  const std::vector<Leaf>& leaves = leaves_in_memory(in, type);
  for (std::size_t at = 0; at < leaves.size(); ++at) store_word(in, address, leaves[at], value[at]);
}

void copy_bytes(Translation& in, Register target, Register source, Register size, std::uint64_t alignment) {
  const std::vector<Leaf> words = words_to_copy(in, size, alignment);
  if (words.empty() && in.out.value_of(size) != 0) call_runtime(in, "memmove", {target, source, size}, 0);
  Registers value;
  for (const Leaf& word : words) value.push_back(load_word(in, source, word));
  for (std::size_t at = 0; at < words.size(); ++at) store_word(in, target, words[at], value[at]);
}

void fill_bytes(Translation& in, Register target, Register byte, Register size, std::uint64_t alignment) {
  const std::vector<Leaf> words = words_to_copy(in, size, alignment);
  if (words.empty() && in.out.value_of(size) != 0) call_runtime(in, "memset", {target, byte, size}, 0);
  const Register pattern = in.out.apply(Opcode::Multiply, byte, in.out.constant(UINT64_MAX / UINT8_MAX));
  for (const Leaf& word : words) store_word(in, target, word, in.out.cut(pattern, word.bits));
}

Registers translate_load(Translation& in, Node load) {
  const Order order = order_of(in.llvm.GetOrdering(load));
  const TypeRef type = in.llvm.TypeOf(load);
  if (order == Order::Plain) return load_plain(in, in.operand(load, 0)[0], type);
  const machine::Instruction access = atomic_access(in, Opcode::Load, load, 0, type, order);
  return unpacked(in, in.out.compute(access), access.is_wide);
}

namespace {

/// Without casts and offsets.
Node base_of(const Llvm& llvm, Node pointer) {
  while (llvm.operation_of(pointer) == Operation::BitCast ||
         llvm.operation_of(pointer) == Operation::GetElementPtr)
    pointer = llvm.GetOperand(pointer, 0);
  return pointer;
}

/// Whether a value is read from the list of tables that a destructor with a virtual base gets as its second
/// parameter.
bool is_from_table_list(const Llvm& llvm, Node function, Node value) {
  if (llvm.CountParams(function) != 2 || llvm.operation_of(value) != Operation::Load) return false;
  const Node list = base_of(llvm, llvm.GetOperand(value, 0));
  if (llvm.operation_of(list) != Operation::Load) return list == llvm.GetParam(function, 1);
  for (Node at = llvm.GetFirstInstruction(llvm.GetFirstBasicBlock(function)); at != nullptr;
       at = llvm.GetNextInstruction(at)) {
    if (llvm.operation_of(at) == Operation::Store && llvm.GetOperand(at, 0) == llvm.GetParam(function, 1))
      return llvm.GetOperand(at, 1) == llvm.GetOperand(list, 0);
  }
  return false;
}

/// Whether a destructor stores the address of a virtual table.
bool resets_virtual_table(const Llvm& llvm, Node store) {
  const Node function = llvm.GetBasicBlockParent(llvm.GetInstructionParent(store));
  const std::string_view name = llvm.name_of(function);
  if (!name.starts_with("_Z") || !(name.ends_with("D1Ev") || name.ends_with("D2Ev"))) return false;
  const Node value = base_of(llvm, llvm.GetOperand(store, 0));
  if (llvm.GetValueKind(value) == NodeKind::Variable) return llvm.name_of(value).starts_with("_ZTV");
  return is_from_table_list(llvm, function, value);
}

/// The first destructor of an object leaves its type as it is. So it may join a thread that still makes
/// virtual calls.
void store_if_different(Translation& in, Register address, TypeRef type, const Registers& value) {
  const BlockId differs = in.out.add_block();
  const BlockId after = in.out.add_block();
  in.out.branch(in.out.apply(Opcode::Xor, load_plain(in, address, type)[0], value[0]), 0, after, differs);
  in.out.enter(differs);
  store_plain(in, address, type, value);
  in.out.jump(after);
  in.out.enter(after);
}

}  // namespace

void translate_store(Translation& in, Node store) {
  const Order order = order_of(in.llvm.GetOrdering(store));
  const TypeRef type = in.llvm.TypeOf(in.llvm.GetOperand(store, 0));
  const Registers value = in.operand(store, 0);
  if (order != Order::Plain) {
    machine::Instruction access = atomic_access(in, Opcode::Store, store, 1, type, order);
    access.b = packed(in, value);
    in.out.emit(access);
    return;
  }
  const Node pointer = in.llvm.GetOperand(store, 1);
  if (resets_virtual_table(in.llvm, store))
    return store_if_different(in, in.value_of(pointer)[0], type, value);
  if (in.marks_pointers && in.llvm.GetTypeKind(type) == TypeKind::Pointer) {
    const auto variable = in.variables.find(pointer);
    const MetadataRef described = variable != in.variables.end() ? variable->second
                                  : in.llvm.GetValueKind(pointer) == NodeKind::Variable
                                      ? in.linker.types.variable_of(pointer)
                                      : nullptr;
    if (const machine::TypeId pointee = in.linker.types.pointee_of(described); pointee != no_id)
      in.out.emit({.op = Opcode::Move, .target = in.out.fresh(), .a = value[0]}).pointee = pointee;
  }
  store_plain(in, in.value_of(pointer)[0], type, value);
}

Registers translate_update(Translation& in, Node update) {
  const Order order = order_of(in.llvm.GetOrdering(update));
  const Update kind = in.llvm.GetAtomicRMWBinOp(update);
  const TypeRef type = in.llvm.TypeOf(update);
  if (kind > Update::USubSat) throw Unsupported{"this kind of 'atomicrmw'"};
  if (kind >= Update::FAdd && kind <= Update::FMin) require_usual_float(in, type);
  const Number operand = in.number_of(in.llvm.GetOperand(update, 1));
  machine::Instruction read = atomic_access(in, Opcode::Update, update, 0, type, order);
  read.target = in.out.compute(read);
  const Number old{unpacked(in, read.target, read.is_wide), operand.bits};
  finish_update(in, read, order, packed(in, updated(in, kind, old, operand).words));
  return old.words;
}

Registers translate_exchange(Translation& in, Node exchange) {
  const Llvm& llvm = in.llvm;
  const Order order = order_of(llvm.GetCmpXchgSuccessOrdering(exchange));
  machine::Instruction read = atomic_access(in, Opcode::CompareExchange, exchange, 0,
                                            llvm.TypeOf(llvm.GetOperand(exchange, 1)), order);
  read.failed_label = machine::label_of_failure(order_of(llvm.GetCmpXchgFailureOrdering(exchange)));
  read.is_weak = llvm.GetWeak(exchange) != 0;
  read.b = packed(in, in.operand(exchange, 1));
  read.c = in.out.fresh();
  const Register desired = packed(in, in.operand(exchange, 2));
  read.target = in.out.compute(read);
  finish_update(in, read, order, desired);
  Registers result = unpacked(in, read.target, read.is_wide);
  result.push_back(read.c);
  return result;
}

void emit_fence(Translation& in, Order order) {
  in.out.emit({.op = Opcode::Fence, .label = machine::program_label(Opcode::Fence, order)});
}

void translate_fence(Translation& in, Node fence) {
  constexpr unsigned system_scope = 1;
  if (in.llvm.GetAtomicSyncScopeID != nullptr && in.llvm.GetAtomicSyncScopeID(fence) == system_scope)
    return emit_fence(in, order_of(in.llvm.GetOrdering(fence)));
  // An older C interface tells nothing of a fence, other than as text.
  const std::string whole = in.llvm.text_of(fence);
  const std::string text = whole.substr(0, whole.find(','));
  if (text.find("syncscope(\"singlethread\")") != std::string::npos) {
    in.out.emit({.op = Opcode::CompilerFence});
    return;
  }
  constexpr std::array<std::pair<std::string_view, Order>, 4> orders = {{{"fence acquire", Order::Acquire},
                                                                         {"fence release", Order::Release},
                                                                         {"fence acq_rel", Order::AcqRel},
                                                                         {"fence seq_cst", Order::SeqCst}}};
  for (const auto& [words, order] : orders) {
    if (text.ends_with(words)) return emit_fence(in, order);
  }
  throw Unsupported{fmt::format("'{}'", text.substr(text.find_first_not_of(' ')))};
}

}  // namespace fenceline::ir
