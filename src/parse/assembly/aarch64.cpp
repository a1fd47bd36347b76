// AArch64's registers, arithmetic and branches.

#include "parse/assembly/aarch64.hpp"

#include <fmt/format.h>

#include <array>

#include "parse/assembly/flags.hpp"
#include "parse/assembly/names.hpp"

namespace fenceline::parse::assembly {
namespace aarch64 {
namespace {

using enum Function;

constexpr int stack_pointer = 31;

std::optional<Register> find_register(std::string_view name) {
  if (const auto number = numbered(name, "x", 31)) return Register{*number, 64};
  if (const auto number = numbered(name, "w", 31)) return Register{*number, 32};
  static constexpr auto others = std::to_array<Word<Register>>({{"xzr", {Register::zero, 64}},
                                                                {"wzr", {Register::zero, 32}},
                                                                {"fp", {29}},
                                                                {"lr", {30}},
                                                                {"sp", {stack_pointer}}});
  const auto* const row = find_row(others, name);
  return row != nullptr ? std::optional(row->meaning) : std::nullopt;
}

std::string register_name(int number) {
  return number == Register::zero ? "XZR" : number == stack_pointer ? "SP" : fmt::format("X{}", number);
}

constexpr auto conditions = std::to_array<FlagCondition>({
    {"eq", Test::Equal},
    {"ne", Test::Equal, true},
    {"lt", Test::Less},
    {"ge", Test::Less, true},
    {"le", Test::LessOrEqual},
    {"gt", Test::LessOrEqual, true},
    {"lo", Test::Below},
    {"hs", Test::Below, true},
    {"cc", Test::Below},
    {"cs", Test::Below, true},
    {"ls", Test::BelowOrEqual},
    {"hi", Test::BelowOrEqual, true},
    {"mi", Test::Negative},
    {"pl", Test::Negative, true},
    {"vs", Test::Overflow},
    {"vc", Test::Overflow, true},
    {"al", Test::Always},
});

constexpr auto shifts = std::to_array<Word<Function>>(
    {{"lsl", ShiftLeft}, {"lsr", ShiftRight}, {"asr", ShiftRightSigned}, {"ror", RotateRight}});

constexpr auto extensions = std::to_array<Word<IntType>>({
    {"uxtb", {8, false}},
    {"uxth", {16, false}},
    {"uxtw", {32, false}},
    {"uxtx", {64, false}},
    {"sxtb", {8, true}},
    {"sxth", {16, true}},
    {"sxtw", {32, true}},
    {"sxtx", {64, true}},
});

struct Arithmetic {
  std::string_view name;
  Function function;
  /// Which of `Rd, Rn, operand` it has. With no `Rn`, that is 0.
  bool has_target = true;
  bool has_first = true;
  bool sets_flags = false;
};
constexpr auto arithmetic = std::to_array<Arithmetic>({
    {"mov", Replace, true, false},
    {"movz", Replace, true, false},
    {"movn", OrNot, true, false},
    {"mvn", OrNot, true, false},
    {"neg", Subtract, true, false},
    {"negs", Subtract, true, false, true},
    {"add", Add},
    {"sub", Subtract},
    {"and", And},
    {"orr", Or},
    {"eor", Xor},
    {"bic", AndNot},
    {"orn", OrNot},
    {"eon", XorNot},
    {"mul", Multiply},
    {"sdiv", Divide},
    {"udiv", DivideUnsigned},
    {"lsl", ShiftLeft},
    {"lsr", ShiftRight},
    {"asr", ShiftRightSigned},
    {"ror", RotateRight},
    {"lslv", ShiftLeft},
    {"lsrv", ShiftRight},
    {"asrv", ShiftRightSigned},
    {"rorv", RotateRight},
    {"adds", Add, true, true, true},
    {"subs", Subtract, true, true, true},
    {"ands", And, true, true, true},
    {"bics", AndNot, true, true, true},
    {"cmp", Subtract, false, true, true},
    {"cmn", Add, false, true, true},
    {"tst", And, false, true, true},
});

/// A conditional select takes its first source if the condition holds, and else `second FUNCTION operand`.
struct Selection {
  std::string_view name;
  Function function;
  Value operand = 0;
  /// With fewer than two sources, both are the one that is named, or 0, and the condition is inverted.
  int sources = 2;
};
constexpr auto selections = std::to_array<Selection>({
    {"csel", Add, 0},
    {"csinc", Add, 1},
    {"csinv", Xor, -1},
    {"csneg", SubtractFrom, 0},
    {"cinc", Add, 1, 1},
    {"cinv", Xor, -1, 1},
    {"cneg", SubtractFrom, 0, 1},
    {"cset", Add, 1, 0},
    {"csetm", Xor, -1, 0},
});

Expr extended_as(IntType type, Expr value) {
  return type.is_signed ? sign_extended(std::move(value), type.bits)
                        : zero_extended(std::move(value), type.bits);
}

int read_bit_number(Assembler& out, int most, std::string_view what) {
  out.tokens().accept("#");
  return out.read_bounded(0, most, what);
}

Expr read_condition(Assembler& out) {
  const FlagCondition* const condition = find_row(conditions, lower_case(out.tokens().peek().text));
  if (condition == nullptr) out.tokens().expected("a condition such as 'EQ'");
  out.tokens().next();
  return holds(out, *condition);
}

void read_arithmetic(const Arithmetic& row, Assembler& out) {
  const Register none{Register::zero};
  const Register target = row.has_target ? out.read_register_and_comma() : none;
  const Register first = row.has_first ? out.read_register_and_comma() : none;
  const int bits = row.has_target ? target.bits : first.bits;
  const Expr second = read_shifted_operand(out, bits);
  if (row.sets_flags) set_flags(out, row.function, bits, out.get(first), second, Carry::Inverted);
  out.set(target, compute(row.function, bits, out.get(first), second));
}

void read_selection(const Selection& row, Assembler& out) {
  const Register target = out.read_register_and_comma();
  const Expr first = row.sources > 0 ? out.get(out.read_register_and_comma()) : number(0);
  const Expr second = row.sources > 1 ? out.get(out.read_register_and_comma()) : first;
  const Expr condition = read_condition(out);
  out.set(target, out.pick(row.sources < 2 ? Expr::negation(condition) : condition, first,
                           compute(row.function, target.bits, second, number(row.operand))));
}

/// `MOVK Rd, #bits, LSL #place`.
void read_move_into_part(Assembler& out) {
  const Register target = out.read_register_and_comma();
  const Expr part = number(out.read_immediate());
  int place = 0;
  if (out.tokens().accept(",")) {
    if (!out.tokens().accept("LSL")) out.tokens().expect("lsl");
    place = read_bit_number(out, target.bits - 16, "a shift");
  }
  const auto in_place = [&](const Expr& value) {
    return compute(ShiftLeft, 64, zero_extended(value, 16), number(place));
  };
  out.set(target,
          compute(Or, 64, compute(AndNot, 64, out.get(target), in_place(number(-1))), in_place(part)));
}

/// `MADD Rd, Rn, Rm, Ra` and `MSUB`.
void read_multiply_and(Function function, Assembler& out) {
  const Register target = out.read_register_and_comma();
  Expr first = out.get(out.read_register_and_comma());
  Expr product = compute(Multiply, 64, std::move(first), out.get(out.read_register_and_comma()));
  out.set(target, compute(function, 64, out.get(out.read_register()), std::move(product)));
}

/// `UBFX Rd, Rn, #lowest, #width` and `SBFX`.
void read_bit_field(Function shift_down, Assembler& out) {
  const Register target = out.read_register_and_comma();
  Expr source = out.get(out.read_register_and_comma());
  const int lowest = read_bit_number(out, target.bits - 1, "the lowest bit");
  out.comma();
  out.tokens().accept("#");
  const int width = out.read_bounded(1, target.bits - lowest, "the width");
  out.set(target,
          compute(shift_down, 64, compute(ShiftLeft, 64, std::move(source), number(64 - lowest - width)),
                  number(64 - width)));
}

bool read_branch(std::string_view mnemonic, Assembler& out) {
  if (mnemonic == "ret") {
    if (out.at_register()) out.read_register();
    out.jump_to_end();
  } else if (mnemonic == "cbz" || mnemonic == "cbnz" || mnemonic == "tbz" || mnemonic == "tbnz") {
    const Register tested = out.read_register_and_comma();
    Expr value = out.get(tested);
    if (mnemonic[0] == 't') {
      const Expr bit =
          compute(ShiftLeft, 64, number(1), number(read_bit_number(out, tested.bits - 1, "a bit's number")));
      value = compute(And, 64, std::move(value), bit);
      out.comma();
    }
    Expr is_zero = is_equal(std::move(value), number(0), tested.bits);
    out.jump_if(mnemonic[2] == 'z' ? std::move(is_zero) : Expr::negation(std::move(is_zero)));
  } else {
    if (!strip_prefix(mnemonic, "b")) return false;
    const FlagCondition* const condition =
        mnemonic.empty() ? &conditions.back()
                         : find_row(conditions, mnemonic.substr(mnemonic[0] == '.' ? 1 : 0));
    if (condition == nullptr) return false;
    out.jump_if(holds(out, *condition));
  }
  return true;
}

bool read_instruction(std::string_view mnemonic, Assembler& out) {
  if (const Arithmetic* const row = find_row(arithmetic, mnemonic)) {
    read_arithmetic(*row, out);
  } else if (read_memory_instruction(mnemonic, out) || read_branch(mnemonic, out)) {
    return true;
  } else if (const Selection* const selection = find_row(selections, mnemonic)) {
    read_selection(*selection, out);
  } else if (const auto* const extension = find_row(extensions, mnemonic)) {
    const Register target = out.read_register_and_comma();
    out.set(target, extended_as(extension->meaning, out.get(out.read_register())));
  } else if (mnemonic == "movk") {
    read_move_into_part(out);
  } else if (mnemonic == "madd" || mnemonic == "msub") {
    read_multiply_and(mnemonic == "madd" ? Add : Subtract, out);
  } else if (mnemonic == "ubfx" || mnemonic == "sbfx") {
    read_bit_field(mnemonic == "ubfx" ? ShiftRight : ShiftRightSigned, out);
  } else {
    return mnemonic == "nop" || mnemonic == "yield";
  }
  return true;
}

constexpr auto left_out = std::to_array<LeftOut>({
    {" tlbi at ", "page tables"},
    {" ic dc adr ", "instruction fetches and the upkeep of caches"},
    {" ldxp ldaxp stxp stlxp casp caspa caspl caspal ldiapp stilp ", "mixed sizes"},
    {" ldg stg stzg st2g stz2g irg ", "memory tags"},
    {" svc eret udf hlt mrs msr ", "faults and system registers"},
    {" bl blr br ", "calls and computed jumps"},
    {" ldnp stnp ", "non-temporal accesses"},
    {" wfe wfi sev sevl ", "events and interrupts"},
});

}  // namespace

Expr read_shifted_operand(Assembler& out, int bits) {
  Expr value;
  if (out.at_immediate()) {
    value = number(out.read_immediate());
  } else {
    const Register source = out.read_register();
    value = source.bits < bits ? zero_extended(out.get(source), source.bits) : out.get(source);
  }
  Tokens& tokens = out.tokens();
  if (!tokens.accept(",")) return value;
  const std::string word = lower_case(tokens.peek().text);
  const auto* const shift = find_row(shifts, word);
  const auto* const extension = find_row(extensions, word);
  if (shift == nullptr && extension == nullptr)
    tokens.expected("a shift or an extension, such as 'LSL #2' or 'SXTW'");
  tokens.next();
  if (extension != nullptr) value = extended_as(extension->meaning, std::move(value));
  if (extension != nullptr && !out.at_immediate()) return value;
  return compute(shift != nullptr ? shift->meaning : ShiftLeft, bits, std::move(value),
                 number(read_bit_number(out, bits - 1, "a shift")));
}

}  // namespace aarch64

const Architecture aarch64_architecture = {aarch64::find_register, aarch64::register_name,
                                           aarch64::read_instruction, aarch64::left_out};

}  // namespace fenceline::parse::assembly
