#include "ir/integers.hpp"

namespace fenceline::ir {
namespace {

constexpr std::size_t words_for(unsigned bits) { return (bits + 63) / 64; }

}  // namespace

Number Integers::constant(std::uint64_t value, unsigned bits) {
  Number number{Registers(words_for(bits), out_.constant(0)), bits};
  number.words[0] = out_.constant(value & assemble::mask_of(bits));
  return number;
}

Number Integers::all_ones(unsigned bits) {
  return trimmed(Registers(words_for(bits), out_.constant(UINT64_MAX)), bits);
}

Number Integers::trimmed(Registers words, unsigned bits) {
  Number number{std::move(words), bits};
  number.words.back() = out_.cut(number.words.back(), number.bits_in(number.words.size() - 1));
  return number;
}

Register Integers::extend_sign(Register word, unsigned bits) {
  if (assemble::is_machine_width(bits))
    return out_.apply(Opcode::Cast, word, 0, {static_cast<std::uint8_t>(bits), true});
  const Register unused = out_.constant(64 - bits);
  return out_.apply(Opcode::ShiftRight, out_.apply(Opcode::ShiftLeft, word, unused), unused, long_type);
}

Register Integers::wrapped(Opcode op, Register a, Register b, unsigned bits) {
  return assemble::is_machine_width(bits) ? out_.apply(op, a, b, assemble::unsigned_of(bits))
                                          : out_.cut(out_.apply(op, a, b), bits);
}

Number Integers::resize(const Number& number, unsigned bits, bool is_signed) {
  if (bits == number.bits) return number;
  Registers words = number.words;
  Register filler = out_.constant(0);
  const bool extends_sign = is_signed && bits > number.bits;
  if (extends_sign) {
    words.back() = extend_sign(words.back(), number.bits_in(words.size() - 1));
    if (words_for(bits) > words.size())
      filler = out_.apply(Opcode::ShiftRight, words.back(), out_.constant(63), long_type);
  }
  words.resize(words_for(bits), filler);
  return bits > number.bits && !extends_sign ? Number{words, bits} : trimmed(words, bits);
}

Number Integers::join(const std::vector<Number>& parts) {
  unsigned bits = 0;
  for (const Number& part : parts) bits += part.bits;
  Number whole = constant(0, bits);
  unsigned done = 0;
  for (const Number& part : parts) {
    whole = bitwise(Opcode::Or, whole, shift_left(resize(part, bits), done));
    done += part.bits;
  }
  return whole;
}

std::vector<Number> Integers::split(const Number& whole, unsigned bits) {
  std::vector<Number> parts;
  for (unsigned done = 0; done < whole.bits; done += bits) {
    // Shifting all of a long number for each part would emit much that is not needed.
    const auto first = whole.words.begin() + done / 64;
    const Registers near(first, first + static_cast<std::ptrdiff_t>(words_for(done % 64 + bits)));
    parts.push_back(slice({near, static_cast<unsigned>(64 * near.size())}, done % 64, bits));
  }
  return parts;
}

Number Integers::bitwise(Opcode op, const Number& a, const Number& b) {
  Number result = a;
  for (std::size_t at = 0; at < a.words.size(); ++at)
    result.words[at] = out_.apply(op, a.words[at], b.words[at]);
  return result;
}

Number Integers::add_or_subtract(Opcode op, const Number& a, const Number& b) {
  Number result = a;
  Register carry = out_.constant(0);
  for (std::size_t at = 0; at < a.words.size(); ++at) {
    const Register first = wrapped(op, a.words[at], b.words[at], a.bits_in(at));
    result.words[at] = at == 0 ? first : wrapped(op, first, carry, a.bits_in(at));
    if (at + 1 == a.words.size()) break;
    const auto wraps = [&](Register before, Register after) {
      return op == Opcode::Add ? out_.apply(Opcode::Less, after, before)
                               : out_.apply(Opcode::Less, before, after);
    };
    const Register own = wraps(a.words[at], first);
    carry = at == 0 ? own : out_.apply(Opcode::Or, own, wraps(first, result.words[at]));
  }
  return result;
}

Number Integers::multiply(const Number& a, const Number& b) {
  if (a.bits <= 64) return {{wrapped(Opcode::Multiply, a.low(), b.low(), a.bits)}, a.bits};
  const std::size_t count = a.words.size();
  Number sum = constant(0, 64 * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; i + j < count; ++j) {
      Number term = constant(0, sum.bits);
      term.words[i + j] = out_.apply(Opcode::Multiply, a.words[i], b.words[j]);
      if (i + j + 1 < count) term.words[i + j + 1] = out_.apply(Opcode::MultiplyHigh, a.words[i], b.words[j]);
      sum = i + j == 0 ? term : add(sum, term);
    }
  }
  return resize(sum, a.bits);
}

Number Integers::divide(Opcode op, const Number& a, const Number& b, bool is_signed) {
  if (!is_signed) return {{wrapped(op, a.low(), b.low(), a.bits)}, a.bits};
  return trimmed({out_.apply(op, extend_sign(a.low(), a.bits), extend_sign(b.low(), a.bits), long_type)},
                 a.bits);
}

Number Integers::shift_left(const Number& a, unsigned count) {
  if (count == 0) return a;
  Registers words(a.words.size(), out_.constant(0));
  const std::size_t skipped = count / 64;
  for (std::size_t at = skipped; at < words.size(); ++at) {
    words[at] = out_.apply(Opcode::ShiftLeft, a.words[at - skipped], out_.constant(count % 64));
    if (at == skipped || count % 64 == 0) continue;
    const Register spilled =
        out_.apply(Opcode::ShiftRight, a.words[at - skipped - 1], out_.constant(64 - count % 64));
    words[at] = out_.apply(Opcode::Or, words[at], spilled);
  }
  return trimmed(words, a.bits);
}

Number Integers::shift_right(const Number& a, unsigned count, bool is_signed) {
  if (count == 0) return a;
  const Registers from = resize(a, 64 * (a.words.size() + count / 64 + 1), is_signed).words;
  Registers words;
  for (std::size_t at = count / 64; words.size() < a.words.size(); ++at) {
    const Register own = out_.apply(Opcode::ShiftRight, from[at], out_.constant(count % 64));
    words.push_back(count % 64 == 0 ? own
                                    : out_.apply(Opcode::Or, own,
                                                 out_.apply(Opcode::ShiftLeft, from[at + 1],
                                                            out_.constant(64 - count % 64))));
  }
  return is_signed ? trimmed(words, a.bits) : Number{words, a.bits};
}

Number Integers::shift(Opcode op, const Number& a, const Number& count, bool is_signed) {
  if (a.bits <= 64) {
    if (!is_signed) return {{wrapped(op, a.low(), count.low(), a.bits)}, a.bits};
    return trimmed({out_.apply(op, extend_sign(a.low(), a.bits), count.low(), long_type)}, a.bits);
  }
  Number result = a;
  for (unsigned stage = 1; stage < a.bits; stage *= 2) {
    const Register takes_stage = out_.apply(Opcode::And, count.low(), out_.constant(stage));
    if (out_.value_of(takes_stage) == 0) continue;
    result = select(
        takes_stage,
        op == Opcode::ShiftLeft ? shift_left(result, stage) : shift_right(result, stage, is_signed), result);
  }
  return result;
}

Number Integers::count_ones(const Number& a) {
  Number count = constant(0, a.bits);
  for (const Register word : a.words)
    count.words[0] = out_.apply(Opcode::Add, count.low(), out_.apply(Opcode::CountOnes, word));
  return count;
}

Register Integers::equal(const Number& a, const Number& b) {
  Register all = out_.apply(Opcode::Equal, a.low(), b.low());
  for (std::size_t at = 1; at < a.words.size(); ++at)
    all = out_.apply(Opcode::And, all, out_.apply(Opcode::Equal, a.words[at], b.words[at]));
  return all;
}

Register Integers::less(const Number& a, const Number& b, bool is_signed) {
  Register result = 0;
  for (std::size_t at = 0; at < a.words.size(); ++at) {
    const Register own = is_signed && at + 1 == a.words.size()
                             ? out_.apply(Opcode::Less, extend_sign(a.words[at], a.bits_in(at)),
                                          extend_sign(b.words[at], a.bits_in(at)), long_type)
                             : out_.apply(Opcode::Less, a.words[at], b.words[at]);
    result = at == 0 ? own : out_.select(out_.apply(Opcode::Equal, a.words[at], b.words[at]), result, own);
  }
  return result;
}

Number Integers::select(Register condition, const Number& yes, const Number& no) {
  Number result = yes;
  for (std::size_t at = 0; at < yes.words.size(); ++at)
    result.words[at] = out_.select(condition, yes.words[at], no.words[at]);
  return result;
}

}  // namespace fenceline::ir
