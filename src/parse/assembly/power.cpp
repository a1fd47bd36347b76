// POWER's fixed-point instructions, on 64 bits.

#include <fmt/format.h>

#include <array>

#include "parse/assembly/assembler.hpp"
#include "parse/assembly/names.hpp"

namespace fenceline::parse::assembly {
namespace power {
namespace {

using enum Function;

std::optional<Register> find_register(std::string_view name) {
  const std::optional<int> number = numbered(name, "r", 32);
  return number ? std::optional(Register{*number}) : std::nullopt;
}

std::string register_name(int number) { return fmt::format("r{}", number); }

/// `rD, rA, operand`. With a dot after it, each also compares its result with 0.
struct Arithmetic {
  std::string_view name;
  Function function;
  /// On 32, only the low words of the operands count.
  int bits = 64;
  /// How far up a constant operand is shifted.
  int place = 0;
  /// As `rA`, r0 stands for 0.
  bool takes_zero = false;
};
constexpr auto arithmetic = std::to_array<Arithmetic>({
    {"add", Add},
    {"addi", Add, 64, 0, true},
    {"addis", Add, 64, 16, true},
    {"addic", Add},
    {"subi", Subtract, 64, 0, true},
    {"sub", Subtract},
    {"subf", SubtractFrom},
    {"subfic", SubtractFrom},
    {"and", And},
    {"andi", And},
    {"andis", And, 64, 16},
    {"or", Or},
    {"ori", Or},
    {"oris", Or, 64, 16},
    {"xor", Xor},
    {"xori", Xor},
    {"xoris", Xor, 64, 16},
    {"nand", Nand},
    {"nor", Nor},
    {"andc", AndNot},
    {"orc", OrNot},
    {"eqv", XorNot},
    {"mulli", Multiply},
    {"mullw", Multiply, 32},
    {"mulld", Multiply},
    {"divw", Divide, 32},
    {"divwu", DivideUnsigned, 32},
    {"divd", Divide},
    {"divdu", DivideUnsigned},
    {"slw", ShiftLeft, 32},
    {"slwi", ShiftLeft, 32},
    {"srw", ShiftRight, 32},
    {"srwi", ShiftRight, 32},
    {"sraw", ShiftRightSigned, 32},
    {"srawi", ShiftRightSigned, 32},
    {"sldi", ShiftLeft},
    {"srdi", ShiftRight},
    {"sradi", ShiftRightSigned},
});

/// `rD, rA`.
constexpr auto moves = std::to_array<Word<Expr (*)(Expr)>>({
    {"mr", [](Expr value) { return value; }},
    {"not", inverted},
    {"neg", [](Expr value) { return compute(Subtract, 64, number(0), std::move(value)); }},
    {"extsb", [](Expr value) { return sign_extended(std::move(value), 8); }},
    {"extsh", [](Expr value) { return sign_extended(std::move(value), 16); }},
    {"extsw", [](Expr value) { return sign_extended(std::move(value), 32); }},
});

/// Each also has forms that end in `x`, with an index; and in `u` or `ux`, which write the address back.
constexpr auto transfers = std::to_array<Word<IntType>>({
    {"lbz", {8, false}},
    {"lhz", {16, false}},
    {"lha", {16, true}},
    {"lwz", {32, false}},
    {"lwa", {32, true}},
    {"ld", long_type},
    {"stb", {8}},
    {"sth", {16}},
    {"stw", {32}},
    {"std", long_type},
});

constexpr auto exclusives = std::to_array<Word<int>>({
    {"lbarx", 8},
    {"lharx", 16},
    {"lwarx", 32},
    {"ldarx", 64},
    {"stbcx.", 8},
    {"sthcx.", 16},
    {"stwcx.", 32},
    {"stdcx.", 64},
});

/// Each also has a form that ends in `i`.
constexpr auto comparisons = std::to_array<Word<IntType>>(
    {{"cmpw", int_type}, {"cmpd", long_type}, {"cmplw", unsigned_type}, {"cmpld", {64, false}}});

struct Branch {
  std::string_view name;
  std::string_view bit;
  bool is_negated = false;
};
constexpr auto branches = std::to_array<Branch>({
    {"beq", "eq"},
    {"bne", "eq", true},
    {"blt", "lt"},
    {"bge", "lt", true},
    {"bnl", "lt", true},
    {"bgt", "gt"},
    {"ble", "gt", true},
    {"bng", "gt", true},
});

constexpr auto fences = std::to_array<Word<Tag>>({{"sync", Tag::Sync},
                                                  {"hwsync", Tag::Sync},
                                                  {"lwsync", Tag::Lwsync},
                                                  {"isync", Tag::Isync},
                                                  {"eieio", Tag::Eieio}});

Expr value_or_zero(Register source, Assembler& out) {
  return source.number == 0 ? number(0) : out.get(source);
}

/// The `cr7,` before the operands, or else field 0.
int read_field(Assembler& out) {
  const std::optional<int> field = numbered(lower_case(out.tokens().peek().text), "cr", 8);
  if (!field || out.tokens().peek(1).text != ",") return 0;
  out.tokens().next();
  out.comma();
  return *field;
}

RegisterId bit_of_field(int field, std::string_view bit, Assembler& out) {
  return out.hidden(fmt::format("cr{}.{}", field, bit));
}

void compare(int field, IntType type, const Expr& left, const Expr& right, Assembler& out) {
  const auto precedes = type.is_signed ? is_less : is_below;
  out.emit(Assign{bit_of_field(field, "eq", out), is_equal(left, right, type.bits)});
  out.emit(Assign{bit_of_field(field, "lt", out), precedes(left, right, type.bits)});
  out.emit(Assign{bit_of_field(field, "gt", out), precedes(right, left, type.bits)});
}

struct Address {
  Register base;
  Expr value;
};

/// `rA, rB` if it is indexed; otherwise `offset(rA)`, or `offset, rA` as in old tests.
Address read_address(bool is_indexed, Assembler& out) {
  Tokens& tokens = out.tokens();
  if (is_indexed) {
    const Register base = tokens.accept("0") ? Register{0} : out.read_register();
    out.comma();
    return {base, compute(Add, 64, out.get(out.read_register()), value_or_zero(base, out))};
  }
  const Value offset = out.at_immediate() ? out.read_immediate() : 0;
  const bool has_parentheses = !tokens.accept(",");
  if (has_parentheses) tokens.expect("(");
  const Register base = out.read_register();
  if (has_parentheses) tokens.expect(")");
  return {base, compute(Add, 64, value_or_zero(base, out), number(offset))};
}

bool read_transfer(std::string_view mnemonic, Assembler& out) {
  const bool is_indexed = strip_suffix(mnemonic, "x");
  const bool writes_back = strip_suffix(mnemonic, "u");
  const auto* const row = find_row(transfers, mnemonic);
  if (row == nullptr) return false;
  const IntType type = row->meaning;
  const Register operand = out.read_register_and_comma();
  Address address = read_address(is_indexed, out);
  const Place place{writes_back ? out.keep(std::move(address.value), "address") : std::move(address.value),
                    type.bits};
  if (mnemonic.starts_with("st")) {
    out.store(place, out.get(operand));
  } else if (type.is_signed) {
    out.set(operand, sign_extended(out.load(place), type.bits));
  } else {
    out.set({operand.number, type.bits}, out.load(place));
  }
  if (writes_back) out.set(address.base, place.address);
  return true;
}

void read_exclusive(const Word<int>& row, Assembler& out) {
  const Register operand = out.read_register_and_comma();
  const Place place{read_address(true, out).value, row.meaning};
  if (row.name.starts_with("st")) {
    const Expr failed = out.store_exclusive(place, out.get(operand), /*result_depends=*/true);
    out.emit(Assign{bit_of_field(0, "eq", out), Expr::negation(failed)});
    for (const std::string_view bit : {"lt", "gt"}) out.emit(Assign{bit_of_field(0, bit, out), number(0)});
    return;
  }
  if (out.tokens().accept(",")) out.read_bounded(0, 1, "the hint");
  out.set({operand.number, place.bits}, out.load_exclusive(place));
}

/// A shift of a word by 32 to 63 leaves none of its bits.
Expr on_words(Function function, const Expr& left, const Expr& right) {
  if (function == Multiply) return compute(Multiply, 64, sign_extended(left, 32), sign_extended(right, 32));
  if (function == ShiftRightSigned) return compute(function, 64, sign_extended(left, 32), right);
  const bool shifts = function == ShiftLeft || function == ShiftRight;
  return zero_extended(compute(function, shifts ? 64 : 32, zero_extended(left, 32), right), 32);
}

/// The operands after `rD` of `clrldi` and `clrlwi`.
template <int bits>
Expr read_cleared(Assembler& out) {
  Expr value = out.get(out.read_register_and_comma());
  const Expr count = number(out.read_bounded(0, bits - 1, "the count of bits"));
  return compute(And, 64, std::move(value), compute(ShiftRight, bits, number(-1), count));
}

/// Those of `rlwinm`: a word, how far to rotate it, and the first and last bits to keep, counted from the
/// top.
Expr read_rotated(Assembler& out) {
  Expr value = out.get(out.read_register_and_comma());
  const int count = out.read_bounded(0, 31, "the count of bits");
  out.comma();
  const int first = out.read_bounded(0, 31, "the first bit");
  out.comma();
  const int last = out.read_bounded(first, 31, "the last bit");
  const Value mask = ((Value{1} << (last - first + 1)) - 1) << (31 - last);
  if (count != 0) value = compute(RotateRight, 32, std::move(value), number(32 - count));
  return compute(And, 64, std::move(value), number(mask));
}

constexpr auto maskings = std::to_array<Word<Expr (*)(Assembler&)>>(
    {{"clrldi", read_cleared<64>}, {"clrlwi", read_cleared<32>}, {"rlwinm", read_rotated}});

/// An assembler takes the 3 of `add r4,r1,3` for r3, so only the forms with an `i` may have a constant.
Expr read_last_operand(std::string_view mnemonic, Assembler& out) {
  const bool is_immediate = mnemonic.ends_with('i') || mnemonic.ends_with("ic");
  return is_immediate ? number(out.read_immediate()) : out.get(out.read_register());
}

bool read_arithmetic(std::string_view mnemonic, Assembler& out) {
  const bool compares = strip_suffix(mnemonic, ".");
  const Arithmetic* const row = find_row(arithmetic, mnemonic);
  const auto* const move = find_row(moves, mnemonic);
  const bool is_constant = mnemonic == "li" || mnemonic == "lis";
  const auto* const masking = find_row(maskings, mnemonic);
  if (row == nullptr && move == nullptr && masking == nullptr && !is_constant) return false;
  const Register target = out.read_register_and_comma();
  // The constant of `lis` and `addis` has a sign, however it is typed.
  const auto in_upper_half = [](const Expr& half, bool is_signed) {
    return compute(ShiftLeft, 64, is_signed ? sign_extended(half, 16) : half, number(16));
  };
  if (is_constant) {
    const Expr value = number(out.read_immediate());
    out.set(target, mnemonic == "lis" ? in_upper_half(value, true) : value);
  } else if (move != nullptr) {
    out.set(target, move->meaning(out.get(out.read_register())));
  } else if (masking != nullptr) {
    out.set(target, masking->meaning(out));
  } else {
    const Register first = out.read_register_and_comma();
    const Expr left = row->takes_zero ? value_or_zero(first, out) : out.get(first);
    const Expr right = row->place == 0 ? read_last_operand(mnemonic, out)
                                       : in_upper_half(number(out.read_immediate()), row->function == Add);
    out.set(target,
            row->bits == 32 ? on_words(row->function, left, right) : compute(row->function, 64, left, right));
  }
  if (compares) compare(0, long_type, out.get(target), number(0), out);
  return true;
}

bool read_comparison(std::string_view mnemonic, Assembler& out) {
  std::string_view name = mnemonic;
  strip_suffix(name, "i");
  const auto* const row = find_row(comparisons, name);
  if (row == nullptr) return false;
  const int field = read_field(out);
  const Expr left = out.get(out.read_register_and_comma());
  compare(field, row->meaning, left, read_last_operand(mnemonic, out), out);
  return true;
}

bool read_instruction(std::string_view mnemonic, Assembler& out) {
  if (read_transfer(mnemonic, out) || read_arithmetic(mnemonic, out) || read_comparison(mnemonic, out))
    return true;
  if (const auto* const fence = find_row(fences, mnemonic)) {
    const bool is_light =
        mnemonic == "sync" && out.at_immediate() && out.read_bounded(0, 1, "the kind of sync") == 1;
    out.fence(is_light ? Tag::Lwsync : fence->meaning);
  } else if (const auto* const exclusive = find_row(exclusives, mnemonic)) {
    read_exclusive(*exclusive, out);
  } else if (const Branch* const branch = find_row(branches, mnemonic)) {
    if (!out.tokens().accept("+")) out.tokens().accept("-");
    Expr bit = Expr::of(bit_of_field(read_field(out), branch->bit, out), bool_type);
    out.jump_if(branch->is_negated ? Expr::negation(std::move(bit)) : std::move(bit));
  } else if (mnemonic == "b") {
    out.jump_if(number(1));
  } else if (mnemonic == "blr") {
    out.jump_to_end();
  } else {
    return mnemonic == "nop";
  }
  return true;
}

constexpr auto left_out = std::to_array<LeftOut>({
    {" tlbie tlbiel tlbsync ptesync ", "page tables"},
    {" icbi dcbf dcbst dcbz ", "instruction fetches and the upkeep of caches"},
    {" lq stq lqarx stqcx. lmw stmw ", "mixed sizes"},
    {" bl bctr bctrl mflr mtlr mtctr ", "calls and computed jumps"},
});

}  // namespace
}  // namespace power

const Architecture power_architecture = {power::find_register, power::register_name, power::read_instruction,
                                         power::left_out};

}  // namespace fenceline::parse::assembly
