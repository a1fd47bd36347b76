// Integer arithmetic, with and without the carry (9.7.1 and 9.7.2 of the PTX ISA).

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

enum class ProductPart : std::uint8_t { Low, High, Wide };
constexpr auto product_parts = std::to_array<Word<ProductPart>>(
    {{"lo", ProductPart::Low}, {"hi", ProductPart::High}, {"wide", ProductPart::Wide}});

DataType integer_type(Translation& in, bool may_be_pair = false) {
  const DataType type = in.type();
  if (!type.is_integer() || (type.count > 1 && !may_be_pair)) in.refuse();
  return type;
}

/// The modifiers of a sum.
struct Sum {
  Opcode op;
  bool takes_carry;
  bool gives_carry;
  bool saturates;

  Sum(Translation& in, Opcode its_op)
      : op(its_op),
        takes_carry(in.statement().opcode.ends_with('c')),
        gives_carry(in.take("cc")),
        saturates(in.take("sat")) {}

  Register of(Translation& in, Register a, Register b, DataType type) const {
    Writer& out = in.out;
    if (saturates) {
      if (type != s32 || takes_carry || gives_carry) in.refuse();
      return out.saturate(out.apply(op, out.extend(a, type), out.extend(b, type)), type);
    }
    const Register partial = out.apply(op, a, b, unsigned_of(type.bits));
    // A GPU keeps the opposite of a borrow, which shows if code mixes sums and differences.
    const auto as_kept = [&](Register flag) { return op == Opcode::Add ? flag : out.negation(flag); };
    const Register whole =
        takes_carry ? out.apply(op, partial, as_kept(in.carry()), unsigned_of(type.bits)) : partial;
    if (gives_carry) {
      const auto wraps = [&](Register from, Register to) {
        return op == Opcode::Add ? out.less(to, from) : out.less(from, to);
      };
      in.set_carry(as_kept(out.apply(Opcode::Or, wraps(a, partial), wraps(partial, whole))));
    }
    return whole;
  }
};

template <Opcode op>
void add_integers(Translation& in) {
  const Sum sum(in, op);
  const DataType type = integer_type(in, true);
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) { return sum.of(in, x[0], x[1], type.element()); });
  Usage* const first = in.origin(in[1]);
  Usage* const second = in.origin(in[2]);
  // The difference of two addresses is none.
  if (op == Opcode::Subtract)
    return in.set_origin(in[0], second == nullptr || !second->is_address ? first : nullptr);
  in.set_origin(in[0], first == nullptr || (second != nullptr && second->is_address && !first->is_address)
                           ? second
                           : first);
}

Register product(Writer& out, Register a, Register b, DataType type, ProductPart part) {
  if (part == ProductPart::Low) return out.apply(Opcode::Multiply, a, b, unsigned_of(type.bits));
  if (type.bits < 64) {
    const Register whole = out.apply(Opcode::Multiply, out.extend(a, type), out.extend(b, type));
    return part == ProductPart::Wide ? out.cut(whole, 2 * type.bits) : out.piece(whole, 1, type.bits);
  }
  Register high = out.apply(Opcode::MultiplyHigh, a, b);
  if (!type.is_signed()) return high;
  // Read without its sign, a negative factor is too large by 2^64.
  for (const auto& [factor, other] : {std::pair{a, b}, {b, a}})
    high = out.apply(Opcode::Subtract, high,
                     out.select(out.less(factor, out.constant(0), type), other, out.constant(0)));
  return high;
}

template <bool adds, bool has_24_bits>
void multiply_integers(Translation& in) {
  Writer& out = in.out;
  const ProductPart part = in.require(product_parts);
  const Sum sum(in, Opcode::Add);
  const DataType type = integer_type(in);
  if ((part == ProductPart::Wide && (type.bits == 64 || has_24_bits)) || (has_24_bits && type.bits != 32) ||
      (!adds && (sum.saturates || sum.gives_carry)))
    in.refuse();
  in.expect(adds ? 4 : 3);
  const DataType result{type.kind, part == ProductPart::Wide ? 2 * type.bits : type.bits};
  const Register a = in.read(1, type);
  const Register b = in.read(2, type);
  Register value = 0;
  if (has_24_bits) {
    const auto widened = [&](Register id) {
      return out.apply(Opcode::ShiftRight, out.with(Opcode::ShiftLeft, id, 40), out.constant(40),
                       {64, type.is_signed()});
    };
    value = out.cut(out.with(Opcode::ShiftRight, out.apply(Opcode::Multiply, widened(a), widened(b)),
                             part == ProductPart::High ? 16 : 0),
                    32);
  } else {
    value = product(out, a, b, type, part);
  }
  in.write(adds ? sum.of(in, value, in.read(3, result), result) : value, result);
  if (adds) in.set_origin(in[0], in.origin(in[3]));
}

template <Opcode op>
void divide_integers(Translation& in) {
  Writer& out = in.out;
  const DataType type = integer_type(in);
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) {
    out.forbid(out.with(Opcode::Equal, x[1], 0), FailureKind::DivisionByZero, "divides by zero");
    return out.apply(op, out.extend(x[0], type), out.extend(x[1], type), {64, type.is_signed()});
  });
}

template <bool is_absolute>
void negate_integer(Translation& in) {
  Writer& out = in.out;
  const DataType type = integer_type(in);
  in.expect(2);
  map_elements(in, type, [&](const Registers& x) {
    const Register opposite = out.apply(Opcode::Subtract, out.constant(0), x[0]);
    return is_absolute ? out.select(out.less(x[0], out.constant(0), type), opposite, x[0]) : opposite;
  });
}

template <bool is_maximum>
void extreme_integer(Translation& in) {
  const bool rectifies = in.take("relu");
  const DataType type = integer_type(in, true);
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) {
    const Register chosen = in.out.extreme(is_maximum, x[0], x[1], type);
    return rectifies ? in.out.extreme(true, chosen, in.out.constant(0), type) : chosen;
  });
}

void add_difference(Translation& in) {
  Writer& out = in.out;
  const DataType type = integer_type(in);
  in.expect(4);
  map_elements(in, type, [&](const Registers& x) {
    const Register larger = out.extreme(true, x[0], x[1], type);
    return out.apply(Opcode::Add, x[2],
                     out.apply(Opcode::Subtract, larger, out.extreme(false, x[0], x[1], type)));
  });
}

template <unsigned length>
void dot_product(Translation& in) {
  Writer& out = in.out;
  const unsigned first = length == 2 && in.require(product_parts) == ProductPart::High ? 2 : 0;
  const DataType left{integer_type(in).kind, 32 / length};
  const DataType right{integer_type(in).kind, 8};
  in.expect(4);
  map_elements(in, u32, [&](const Registers& x) {
    Register total = x[2];
    for (unsigned at = 0; at < length; ++at) {
      const Register factor = out.extend(out.piece(x[0], at, left.bits), left);
      total =
          out.apply(Opcode::Add, total,
                    out.apply(Opcode::Multiply, factor, out.extend(out.piece(x[1], first + at, 8), right)));
    }
    return total;
  });
}

constexpr auto integer_instructions = std::to_array<Word<Meaning>>({
    {"add", add_integers<Opcode::Add>},
    {"addc", add_integers<Opcode::Add>},
    {"sub", add_integers<Opcode::Subtract>},
    {"subc", add_integers<Opcode::Subtract>},
    {"mul", multiply_integers<false, false>},
    {"mad", multiply_integers<true, false>},
    {"madc", multiply_integers<true, false>},
    {"mul24", multiply_integers<false, true>},
    {"mad24", multiply_integers<true, true>},
    {"div", divide_integers<Opcode::Divide>},
    {"rem", divide_integers<Opcode::Remainder>},
    {"neg", negate_integer<false>},
    {"abs", negate_integer<true>},
    {"min", extreme_integer<false>},
    {"max", extreme_integer<true>},
    {"sad", add_difference},
    {"dp2a", dot_product<2>},
    {"dp4a", dot_product<4>},
});

}  // namespace

Meaning integer_instruction(std::string_view opcode) {
  return look_up(integer_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
