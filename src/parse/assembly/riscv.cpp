// RV64's integer and atomic instructions, with the usual pseudo-instructions.

#include <fmt/format.h>

#include <array>

#include "parse/assembly/assembler.hpp"
#include "parse/assembly/names.hpp"

namespace fenceline::parse::assembly {
namespace riscv {
namespace {

using enum Function;

constexpr std::array<std::string_view, 32> abi_names = {
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
    "a6",   "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

std::optional<Register> find_register(std::string_view name) {
  std::optional<int> number = numbered(name, "x", 32);
  if (!number) {
    const auto* const found = std::ranges::find(abi_names, name == "fp" ? "s0" : name);
    if (found == abi_names.end()) return std::nullopt;
    number = static_cast<int>(found - abi_names.begin());
  }
  return Register{*number == 0 ? Register::zero : *number};
}

std::string register_name(int number) { return fmt::format("x{}", std::max(number, 0)); }

/// Each also has forms that end in `i`, with a constant, and in `w` or `iw`, on 32 bits.
constexpr auto arithmetic = std::to_array<Word<Function>>({
    {"add", Add},
    {"sub", Subtract},
    {"and", And},
    {"or", Or},
    {"xor", Xor},
    {"andn", AndNot},
    {"orn", OrNot},
    {"xnor", XorNot},
    {"sll", ShiftLeft},
    {"srl", ShiftRight},
    {"sra", ShiftRightSigned},
    {"mul", Multiply},
    {"min", Minimum},
    {"max", Maximum},
    {"minu", MinimumUnsigned},
    {"maxu", MaximumUnsigned},
});

/// `rd, rs`.
constexpr auto moves = std::to_array<Word<Expr (*)(Expr)>>({
    {"mv", [](Expr value) { return value; }},
    {"not", inverted},
    {"neg", [](Expr value) { return compute(Subtract, 64, number(0), std::move(value)); }},
    {"negw",
     [](Expr value) { return sign_extended(compute(Subtract, 64, number(0), std::move(value)), 32); }},
    {"sext.w", [](Expr value) { return sign_extended(std::move(value), 32); }},
    {"zext.w", [](Expr value) { return zero_extended(std::move(value), 32); }},
    {"seqz", [](Expr value) { return as_number(is_equal(std::move(value), number(0))); }},
    {"snez", [](Expr value) { return as_number(is_below(number(0), std::move(value))); }},
    {"sltz", [](Expr value) { return as_number(is_less(std::move(value), number(0))); }},
    {"sgtz", [](Expr value) { return as_number(is_less(number(0), std::move(value))); }},
});

/// Each also has a form that ends in `z`, and compares with 0.
struct Branch {
  std::string_view name;
  Expr (*test)(Expr, Expr, int);
  bool is_negated = false;
  bool is_swapped = false;
};
constexpr auto branches = std::to_array<Branch>({
    {"beq", is_equal},
    {"bne", is_equal, true},
    {"blt", is_less},
    {"bge", is_less, true},
    {"bgt", is_less, false, true},
    {"ble", is_less, true, true},
    {"bltu", is_below},
    {"bgeu", is_below, true},
    {"bgtu", is_below, false, true},
    {"bleu", is_below, true, true},
});

constexpr auto amo_functions = std::to_array<Word<Function>>({
    {"amoswap", Replace},
    {"amoadd", Add},
    {"amoand", And},
    {"amoor", Or},
    {"amoxor", Xor},
    {"amomin", Minimum},
    {"amomax", Maximum},
    {"amominu", MinimumUnsigned},
    {"amomaxu", MaximumUnsigned},
});

constexpr auto sizes = std::to_array<Word<int>>({{"b", 8}, {"h", 16}, {"w", 32}, {"d", 64}});

/// `offset(rs)` or `(rs)`.
Expr read_address(Assembler& out) {
  const Value offset = out.at_immediate() ? out.read_immediate() : 0;
  out.tokens().expect("(");
  Expr base = out.get(out.read_register());
  out.tokens().expect(")");
  return compute(Add, 64, std::move(base), number(offset));
}

/// `lr`, `sc`, `amocas` or another AMO.
bool read_atomic(std::string_view name, Place place, Assembler& out) {
  const auto* const amo = find_row(amo_functions, name);
  if (amo == nullptr && name != "lr" && name != "sc" && name != "amocas") return false;
  const Register target = out.read_register_and_comma();
  const Expr operand = name == "lr" ? Expr() : out.get(out.read_register_and_comma());
  place.address = read_address(out);
  if (name == "sc") {
    out.set(target, out.store_exclusive(place, operand, /*result_depends=*/true));
    return true;
  }
  Expr old = amo != nullptr ? out.update(place, amo->meaning, operand)
             : name == "lr" ? out.load_exclusive(place)
                            : out.compare_exchange(place, out.get(target), operand);
  out.set(target, sign_extended(std::move(old), place.bits));
  return true;
}

bool read_access(std::string_view mnemonic, Assembler& out) {
  const bool has_both = strip_suffix(mnemonic, ".aqrl") || strip_suffix(mnemonic, ".aq.rl");
  Place place{.order = has_both                        ? Order::AcqRel
                       : strip_suffix(mnemonic, ".aq") ? Order::Acquire
                       : strip_suffix(mnemonic, ".rl") ? Order::Release
                                                       : Order::Plain};
  const std::size_t dot = mnemonic.find('.');
  const bool loads = mnemonic.starts_with('l');
  if (dot == std::string_view::npos && !loads && !mnemonic.starts_with('s')) return false;
  const bool is_unsigned = dot == std::string_view::npos && loads && strip_suffix(mnemonic, "u");
  const auto* const size = find_row(sizes, mnemonic.substr(dot == std::string_view::npos ? 1 : dot + 1));
  if (size == nullptr) return false;
  place.bits = size->meaning;
  if (dot != std::string_view::npos) return read_atomic(mnemonic.substr(0, dot), place, out);

  const Register operand = out.read_register_and_comma();
  place.address = read_address(out);
  if (loads) {
    out.set(operand, (is_unsigned ? zero_extended : sign_extended)(out.load(place), place.bits));
  } else {
    out.store(place, out.get(operand));
  }
  return true;
}

/// 1 for reads, 2 for writes, 3 for both. No location is a device's, so `i` and `o` add nothing.
int read_fence_set(Assembler& out) {
  const std::string letters = lower_case(out.tokens().peek().text);
  if (letters.empty() || letters.find_first_not_of("iorw") != std::string::npos)
    out.tokens().expected("'r', 'w' or 'rw'");
  out.tokens().next();
  return (letters.find('r') != std::string::npos ? 1 : 0) + (letters.find('w') != std::string::npos ? 2 : 0);
}

void read_fence(Assembler& out) {
  if (!out.tokens().at(Token::Kind::Name) || out.tokens().peek().starts_line)
    return out.fence(Tag::FenceRwToRw);
  const int before = read_fence_set(out);
  out.comma();
  const int after = read_fence_set(out);
  if (before != 0 && after != 0) out.fence(Tag::FenceRToR + (3 * (before - 1) + after - 1));
}

bool read_branch(std::string_view mnemonic, Assembler& out) {
  const bool is_with_zero = strip_suffix(mnemonic, "z");
  const Branch* const row = find_row(branches, mnemonic);
  if (row == nullptr) return false;
  Expr left = out.get(out.read_register_and_comma());
  Expr right = is_with_zero ? number(0) : out.get(out.read_register_and_comma());
  if (row->is_swapped) std::swap(left, right);
  Expr holds = row->test(std::move(left), std::move(right), 64);
  out.jump_if(row->is_negated ? Expr::negation(std::move(holds)) : std::move(holds));
  return true;
}

/// `div`, `divu`, `rem` and `remu`. Dividing by 0 gives -1, and leaves all as the remainder.
Expr divided(std::string_view name, int bits, const Expr& left, const Expr& right) {
  const Expr quotient = compute(name.ends_with('u') ? DivideUnsigned : Divide, bits, left, right);
  if (name.starts_with("div")) return select(is_equal(right, number(0), bits), number(-1), quotient);
  return compute(Subtract, bits, left, compute(Multiply, bits, quotient, right));
}

/// `rd, rs1, rs2` or `rd, rs1, constant`.
bool read_arithmetic(std::string_view mnemonic, Assembler& out) {
  const int bits = strip_suffix(mnemonic, "w") ? 32 : 64;
  strip_suffix(mnemonic, "i");
  const auto* const row = find_row(arithmetic, mnemonic);
  const bool compares = mnemonic == "slt" || mnemonic == "sltu" || mnemonic == "sltiu";
  const bool divides = mnemonic == "div" || mnemonic == "divu" || mnemonic == "rem" || mnemonic == "remu";
  if (row == nullptr && !compares && !divides) return false;
  const Register target = out.read_register_and_comma();
  const Expr left = out.get(out.read_register_and_comma());
  const Expr right = out.read_value();
  Expr result = divides    ? divided(mnemonic, bits, left, right)
                : compares ? as_number((mnemonic == "slt" ? is_less : is_below)(left, right, bits))
                           : compute(row->meaning, bits, left, right);
  out.set(target, sign_extended(std::move(result), bits));
  return true;
}

bool read_instruction(std::string_view mnemonic, Assembler& out) {
  if (read_access(mnemonic, out) || read_arithmetic(mnemonic, out) || read_branch(mnemonic, out)) return true;
  if (mnemonic == "fence") {
    read_fence(out);
  } else if (mnemonic == "fence.tso" || mnemonic == "fence.i") {
    out.fence(mnemonic == "fence.i" ? Tag::FenceI : Tag::FenceTso);
  } else if (mnemonic == "li" || mnemonic == "lui" || mnemonic == "la") {
    const Register target = out.read_register_and_comma();
    const Expr value = mnemonic == "la" ? out.read_location() : number(out.read_immediate());
    out.set(target, mnemonic == "lui" ? sign_extended(compute(ShiftLeft, 64, value, number(12)), 32) : value);
  } else if (const auto* const move = find_row(moves, mnemonic)) {
    const Register target = out.read_register_and_comma();
    out.set(target, move->meaning(out.get(out.read_register())));
  } else if (mnemonic == "j") {
    out.jump_if(number(1));
  } else if (mnemonic == "ret") {
    out.jump_to_end();
  } else {
    return mnemonic == "nop" || mnemonic == "pause";
  }
  return true;
}

constexpr auto left_out = std::to_array<LeftOut>({
    {" sfence.vma sinval.vma ", "page tables"},
    {" auipc ", "instruction fetches"},
    {" amocas.q ", "mixed sizes"},
    {" jal jalr jr call tail ", "calls and computed jumps"},
    {" ecall ebreak csrr csrw csrrw csrrs csrrc ", "faults and system registers"},
});

}  // namespace
}  // namespace riscv

const Architecture riscv_architecture = {riscv::find_register, riscv::register_name, riscv::read_instruction,
                                         riscv::left_out};

}  // namespace fenceline::parse::assembly
