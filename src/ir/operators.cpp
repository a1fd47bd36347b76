// Instructions and constant expressions that only compute. A vector is done a lane at a time.

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

Number checked_division(Translation& in, Opcode op, const Number& a, const Number& b, bool is_signed) {
  if (a.bits > 128) throw Unsupported{"a division of more than 128 bits"};
  const Register is_by_zero = in.integers.is_zero(b);
  if (in.out.value_of(is_by_zero) != 0) {
    const BlockId rest = in.out.add_block();
    const BlockId failure = in.out.add_block();
    in.out.branch(is_by_zero, 0, rest, failure);
    in.out.enter(failure);
    in.out.fail(FailureKind::DivisionByZero, "divides by zero");
    in.out.enter(rest);
  }
  if (a.bits <= 64) return in.integers.divide(op, a, b, is_signed);
  const std::string symbol =
      std::string(is_signed ? "__" : "__u") + (op == Opcode::Divide ? "divti3" : "modti3");
  const Registers arguments =
      registers_of({in.integers.resize(a, 128, is_signed), in.integers.resize(b, 128, is_signed)});
  return in.integers.resize({call_runtime(in, symbol, arguments, 2), 128}, a.bits);
}

Register compare_integers(Integers& integers, Predicate predicate, const Number& a, const Number& b) {
  using enum Predicate;
  if (predicate == Eq) return integers.equal(a, b);
  if (predicate == Ne) return integers.negate(integers.equal(a, b));
  const bool swaps = predicate == Ugt || predicate == Ule || predicate == Sgt || predicate == Sle;
  const bool allows_equal = predicate == Uge || predicate == Ule || predicate == Sge || predicate == Sle;
  const Register is_less = integers.less(swaps ? b : a, swaps ? a : b, predicate >= Sgt);
  return allows_equal ? integers.negate(is_less) : is_less;
}

Number binary_operator(Translation& in, Node node, Operation operation, const Number& a, const Number& b) {
  using enum Operation;
  Integers& integers = in.integers;
  switch (operation) {
    // clang-format off
    case Add: return integers.add(a, b);
    case Sub: return integers.subtract(a, b);
    case Mul: return integers.multiply(a, b);
    case UDiv: return checked_division(in, Opcode::Divide, a, b, false);
    case SDiv: return checked_division(in, Opcode::Divide, a, b, true);
    case URem: return checked_division(in, Opcode::Remainder, a, b, false);
    case SRem: return checked_division(in, Opcode::Remainder, a, b, true);
    case Shl: return integers.shift(Opcode::ShiftLeft, a, b);
    case LShr: return integers.shift(Opcode::ShiftRight, a, b);
    case AShr: return integers.shift(Opcode::ShiftRight, a, b, true);
    case And: return integers.bitwise(Opcode::And, a, b);
    case Or: return integers.bitwise(Opcode::Or, a, b);
    case Xor: return integers.bitwise(Opcode::Xor, a, b);
    case ICmp: return truth(compare_integers(integers, in.llvm.GetICmpPredicate(node), a, b));
    case FAdd: return float_operator(in, Opcode::FloatAdd, a, b);
    case FSub: return float_operator(in, Opcode::FloatSubtract, a, b);
    case FMul: return float_operator(in, Opcode::FloatMultiply, a, b);
    case FDiv: return float_operator(in, Opcode::FloatDivide, a, b);
    case FRem: return call_math(in, "fmod", {a, b});
    default: return truth(compare_floats(in, in.llvm.GetFCmpPredicate(node), a, b));
      // clang-format on
  }
}

Registers convert(Translation& in, Node node, Operation operation) {
  using enum Operation;
  const unsigned bits = in.module.bits_of(in.module.lane_of(in.llvm.TypeOf(node)));
  std::vector<Number> lanes = in.lanes_of(in.llvm.GetOperand(node, 0));
  if (operation == BitCast)
    return registers_of(lanes.front().bits == bits ? lanes
                                                   : in.integers.split(in.integers.join(lanes), bits));
  for (Number& lane : lanes) {
    if (operation == FNeg) {
      lane = in.integers.bitwise(Opcode::Xor, lane, in.integers.least_signed(bits));
    } else if (operation >= FPToUI && operation <= FPExt) {
      lane = convert_float(in, operation, lane, bits);
    } else {
      lane = in.integers.resize(lane, bits, operation == SExt);
    }
  }
  return registers_of(lanes);
}

Register element_address(Translation& in, Node node, std::size_t lane) {
  const auto lane_in = [&](int operand) {
    const std::vector<Number> lanes = in.lanes_of(in.llvm.GetOperand(node, operand));
    return in.integers.resize(lanes[lanes.size() == 1 ? 0 : lane], 64, true).low();
  };
  assemble::Builder& out = in.out;
  Register address = lane_in(0);
  std::uint64_t offset = 0;
  TypeRef type = in.llvm.GetGEPSourceElementType(node);
  for (int at = 1; at < in.llvm.GetNumOperands(node); ++at) {
    const Register index = lane_in(at);
    const std::optional<std::uint64_t> known = out.value_of(index);
    if (at > 1 && in.llvm.GetTypeKind(type) == TypeKind::Struct) {
      offset += in.module.offset_of(type, known.value());
      type = in.module.member_of(type, *known);
      continue;
    }
    if (at > 1) type = in.module.member_of(type, 0);
    const std::uint64_t stride = in.module.size_of(type);
    if (known) offset += *known * stride;
    if (!known)
      address = out.apply(Opcode::Add, address, out.apply(Opcode::Multiply, index, out.constant(stride)));
  }
  return out.offset(address, offset);
}

/// Where the member that `extractvalue` or `insertvalue` names starts among the registers of the whole.
std::ptrdiff_t first_leaf(Translation& in, Node node) {
  TypeRef type = in.llvm.TypeOf(in.llvm.GetOperand(node, 0));
  std::size_t first = 0;
  for (const unsigned index : std::span(in.llvm.GetIndices(node), in.llvm.GetNumIndices(node))) {
    for (unsigned before = 0; before < index; ++before)
      first += in.module.leaves_of(in.module.member_of(type, before)).size();
    type = in.module.member_of(type, index);
  }
  return static_cast<std::ptrdiff_t>(first);
}

Registers access_member(Translation& in, Node node, Operation operation) {
  Registers whole = in.operand(node, 0);
  const auto first = whole.begin() + first_leaf(in, node);
  if (operation == Operation::ExtractValue)
    return {first, first + static_cast<std::ptrdiff_t>(in.module.leaves_of(in.llvm.TypeOf(node)).size())};
  std::ranges::copy(in.operand(node, 1), first);
  return whole;
}

Registers access_lane(Translation& in, Node node, Operation operation) {
  const bool inserts = operation == Operation::InsertElement;
  std::vector<Number> lanes = in.lanes_of(in.llvm.GetOperand(node, 0));
  const Register index = in.operand(node, inserts ? 2 : 1)[0];
  Number chosen = inserts ? in.number_of(in.llvm.GetOperand(node, 1)) : lanes[0];
  for (std::size_t at = 0; at < lanes.size(); ++at) {
    const Register is_it = in.out.apply(Opcode::Equal, index, in.out.constant(at));
    if (inserts) lanes[at] = in.integers.select(is_it, chosen, lanes[at]);
    if (!inserts) chosen = in.integers.select(is_it, lanes[at], chosen);
  }
  return inserts ? registers_of(lanes) : chosen.words;
}

Registers shuffle(Translation& in, Node node) {
  std::vector<Number> from = in.lanes_of(in.llvm.GetOperand(node, 0));
  std::ranges::copy(in.lanes_of(in.llvm.GetOperand(node, 1)), std::back_inserter(from));
  if (in.llvm.GetValueKind(node) != NodeKind::Instruction) throw Unsupported{"a constant shuffle"};
  std::vector<Number> lanes;
  for (unsigned at = 0; at < in.llvm.GetNumMaskElements(node); ++at) {
    const int index = in.llvm.GetMaskValue(node, at);
    lanes.push_back(index >= 0 ? from[index] : Number{in.unset_for(in.module.lane_of(in.llvm.TypeOf(node)))});
  }
  return registers_of(lanes);
}

Registers choose(Translation& in, Node node) {
  const Registers conditions = in.operand(node, 0);
  Registers result = in.operand(node, 1);
  const Registers otherwise = in.operand(node, 2);
  for (std::size_t at = 0; at < result.size(); ++at)
    result[at] = in.out.select(conditions[at * conditions.size() / result.size()], result[at], otherwise[at]);
  return result;
}

}  // namespace

Registers translate_operator(Translation& in, Node node, Operation operation) {
  using enum Operation;
  if ((operation >= Add && operation <= Xor) || operation == ICmp || operation == FCmp) {
    std::vector<Number> lanes = in.lanes_of(in.llvm.GetOperand(node, 0));
    const std::vector<Number> others = in.lanes_of(in.llvm.GetOperand(node, 1));
    for (std::size_t at = 0; at < lanes.size(); ++at)
      lanes[at] = binary_operator(in, node, operation, lanes[at], others[at]);
    return registers_of(lanes);
  }
  if ((operation >= Trunc && operation <= BitCast) || operation == PtrToAddr || operation == FNeg)
    return convert(in, node, operation);
  switch (operation) {
    case GetElementPtr: {
      Registers addresses(in.module.leaves_of(in.llvm.TypeOf(node)).size());
      for (std::size_t lane = 0; lane < addresses.size(); ++lane)
        addresses[lane] = element_address(in, node, lane);
      return addresses;
    }
    case ExtractValue:
    case InsertValue:
      return access_member(in, node, operation);
    case ExtractElement:
    case InsertElement:
      return access_lane(in, node, operation);
    case ShuffleVector:
      return shuffle(in, node);
    case Select:
      return choose(in, node);
    case Freeze:
      return in.operand(node, 0);
    default: {
      const std::string text = in.llvm.text_of(node);
      throw Unsupported{"'" + text.substr(text.find_first_not_of(' ')) + "'"};
    }
  }
}

}  // namespace fenceline::ir
