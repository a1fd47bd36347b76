#include "parse/assembly/x86_operands.hpp"

#include <array>

#include "parse/assembly/names.hpp"

namespace fenceline::parse::assembly::x86 {
namespace {

/// For each register, its names on 8, 16, 32 and 64 bits.
constexpr std::array<std::array<std::string_view, 4>, 16> register_names = {{
    {"al", "ax", "eax", "rax"},
    {"bl", "bx", "ebx", "rbx"},
    {"cl", "cx", "ecx", "rcx"},
    {"dl", "dx", "edx", "rdx"},
    {"sil", "si", "esi", "rsi"},
    {"dil", "di", "edi", "rdi"},
    {"bpl", "bp", "ebp", "rbp"},
    {"spl", "sp", "esp", "rsp"},
    {"r8b", "r8w", "r8d", "r8"},
    {"r9b", "r9w", "r9d", "r9"},
    {"r10b", "r10w", "r10d", "r10"},
    {"r11b", "r11w", "r11d", "r11"},
    {"r12b", "r12w", "r12d", "r12"},
    {"r13b", "r13w", "r13d", "r13"},
    {"r14b", "r14w", "r14d", "r14"},
    {"r15b", "r15w", "r15d", "r15"},
}};

constexpr auto pointer_sizes =
    std::to_array<Word<int>>({{"byte", 8}, {"word", 16}, {"dword", 32}, {"qword", 64}});

Expr plus(Expr left, Expr right) { return compute(Function::Add, 64, std::move(right), std::move(left)); }

Expr times_scale(Expr index, Assembler& out) {
  return compute(Function::Multiply, 64, std::move(index), number(out.read_bounded(1, 8, "the scale")));
}

/// `x`, `8`, `ebx` or `ebx*4`.
Expr read_term(Assembler& out) {
  if (out.at_immediate()) return number(out.read_immediate());
  if (!out.at_register()) return out.read_location();
  Expr value = out.get(out.read_register());
  return out.tokens().accept("*") ? times_scale(std::move(value), out) : value;
}

Expr read_sum(Assembler& out) {
  Expr sum = read_term(out);
  // At most a location, a base, an index and a displacement.
  for (int more = 3; more > 0 && (out.tokens().accept("+") || out.tokens().at("-")); --more)
    sum = plus(std::move(sum), read_term(out));
  return sum;
}

/// `(x)`, `(%rip)`, `(base)` or `(base, index, scale)`.
Expr read_parenthesised(Assembler& out) {
  Tokens& tokens = out.tokens();
  tokens.expect("(");
  Expr address = number(0);
  if (tokens.at("%") && lower_case(tokens.peek(1).text) == "rip") {
    tokens.rewind(tokens.position() + 2);
  } else if (!tokens.at(",")) {
    address = read_sum(out);
  }
  if (tokens.accept(",")) {
    Expr index = out.get(out.read_register());
    address =
        plus(std::move(address), tokens.accept(",") ? times_scale(std::move(index), out) : std::move(index));
  }
  tokens.expect(")");
  return address;
}

Operand read_bare_operand(Assembler& out) {
  Tokens& tokens = out.tokens();
  if (out.at_register()) {
    const Register named = out.read_register();
    return {Operand::Kind::Register, {}, named, named.bits};
  }
  Operand operand{Operand::Kind::Memory, number(0)};
  if (const auto* const size = find_row(pointer_sizes, lower_case(tokens.peek().text));
      size != nullptr && lower_case(tokens.peek(1).text) == "ptr") {
    operand.bits = size->meaning;
    tokens.rewind(tokens.position() + 2);
  }
  if (tokens.accept("[")) {
    operand.value = read_sum(out);
    tokens.expect("]");
    return operand;
  }
  if (out.at_immediate()) operand.kind = Operand::Kind::Constant;
  if (!tokens.at("(")) {
    if (!out.at_immediate() && !tokens.at(Token::Kind::Name))
      tokens.expected("a register, a constant or an address");
    // A misspelt register must not pass for a location.
    if (!out.at_immediate() && tokens.peek(1).text != "(" && tokens.peek(1).text != "+")
      tokens.expected("a register, or a location in brackets");
    operand.value = read_sum(out);
  }
  if (!tokens.at("(")) return operand;
  operand.kind = Operand::Kind::Memory;
  operand.value = plus(std::move(operand.value), read_parenthesised(out));
  return operand;
}

}  // namespace

std::optional<Register> find_register(std::string_view name) {
  for (std::size_t number = 0; number < register_names.size(); ++number) {
    for (int size = 0; size < 4; ++size) {
      if (same_text(register_names.at(number).at(size), name))
        return Register{static_cast<int>(number), 8 << size};
    }
  }
  return std::nullopt;
}

std::string_view register_name(int number, int bits) {
  return register_names.at(number).at(bits == 64 ? 3 : 2);
}

Operand read_operand(Assembler& out) {
  const Span first = out.tokens().peek().span;
  Operand operand = read_bare_operand(out);
  operand.span = first.to(out.tokens().previous().span);
  return operand;
}

}  // namespace fenceline::parse::assembly::x86
