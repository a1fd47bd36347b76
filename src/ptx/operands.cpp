// Operands, and the constant expressions in them (4.6 of the PTX ISA).

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "ptx/numbers.hpp"
#include "ptx/syntax.hpp"
#include "support/limits.hpp"
#include "vocabulary/operators.hpp"

namespace fenceline::ptx {
namespace {

struct BinaryOperator {
  int precedence;
  Op op;
  /// For the comparisons that `Op` lacks.
  bool swaps = false;
  bool negates = false;
};

constexpr int logical_and = 2;
constexpr auto binary_operators = std::to_array<Word<BinaryOperator>>({
    // clang-format off
    {"||", {1, Op::BitOr}}, {"&&", {logical_and, Op::BitAnd}},
    {"|", {3, Op::BitOr}}, {"^", {4, Op::BitXor}}, {"&", {5, Op::BitAnd}},
    {"==", {6, Op::Equal}}, {"!=", {6, Op::Equal, false, true}},
    {"<", {7, Op::Less}}, {">", {7, Op::Less, true}},
    {"<=", {7, Op::Less, true, true}}, {">=", {7, Op::Less, false, true}},
    {"<<", {8, Op::ShiftLeft}}, {">>", {8, Op::ShiftRight}}, {"+", {9, Op::Add}}, {"-", {9, Op::Subtract}},
    {"*", {10, Op::Multiply}}, {"/", {10, Op::Divide}}, {"%", {10, Op::Remainder}},
    // clang-format on
});

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size();
}

Operand literal(Tokens& tokens) {
  const Token token = tokens.expect(Token::Kind::Number, "a number");
  std::string_view text = token.text;
  Operand value{.span = token.span};
  const char form = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  bool is_valid = false;
  if (form == 'f' || form == 'd') {
    value.kind = form == 'f' ? Operand::Kind::Single : Operand::Kind::Double;
    is_valid = text.size() == (form == 'f' ? 10 : 18) && read_whole(text.substr(2), value.number, 16);
  } else if (form != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    is_valid = read_whole(text, real);
    value.kind = Operand::Kind::Double;
    value.number = std::bit_cast<std::uint64_t>(real);
  } else {
    value.is_unsigned = text.ends_with('U');
    text.remove_suffix(value.is_unsigned ? 1 : 0);
    is_valid = form == 'x' || form == 'b' ? read_whole(text.substr(2), value.number, form == 'x' ? 16 : 2)
                                          : read_whole(text, value.number, text[0] == '0' ? 8 : 10);
    value.is_unsigned |= value.number > INT64_MAX;
  }
  if (!is_valid) tokens.fail(token.span, fmt::format("'{}' is not a number of up to 64 bits", token.text));
  return value;
}

class OperandParser {
 public:
  explicit OperandParser(Tokens& tokens) : tokens_(tokens) {}

  Operand operand() {
    const Nesting nesting(*this);
    Operand first = tokens_.at("[")   ? enclosed(Operand::Kind::Address, "]")
                    : tokens_.at("{") ? enclosed(Operand::Kind::Vector, "}")
                                      : expression();
    if (first.kind == Operand::Kind::Address) tokens_.accept_dotted("unified");
    if (!tokens_.accept("|")) return first;
    Operand pair{.kind = Operand::Kind::Pair, .span = first.span};
    pair.items.push_back(std::move(first));
    pair.items.push_back(unary());
    return pair;
  }

  Operand enclosed(Operand::Kind kind, std::string_view closer) {
    Operand whole{.kind = kind, .span = tokens_.take().span};
    if (kind != Operand::Kind::List || !tokens_.at(closer)) {
      do whole.items.push_back(operand());
      while (tokens_.accept(","));
    }
    tokens_.expect(closer);
    whole.span.end = tokens_.previous().end;
    return whole;
  }

  Operand expression() {
    const Nesting nesting(*this);
    Operand condition = binary(1);
    if (condition.kind != Operand::Kind::Integer || !tokens_.accept("?")) return condition;
    Operand yes = expression();
    tokens_.expect(":");
    Operand no = expression();
    return condition.number != 0 ? std::move(yes) : std::move(no);
  }

 private:
  struct Nesting {
    OperandParser& parser;
    explicit Nesting(OperandParser& of) : parser(of) {
      if (++parser.depth_ > limits::nesting) {
        parser.tokens_.fail(parser.tokens_.peek().span,
                            fmt::format("this is nested past the limit of {} levels", limits::nesting));
      }
    }
    ~Nesting() { --parser.depth_; }
  };

  Operand binary(int least) {
    Operand left = unary();
    while (tokens_.at(Token::Kind::Sign) && (left.is_number() || !tokens_.at("|"))) {
      const std::optional<BinaryOperator> found = look_up(binary_operators, tokens_.peek().text);
      if (!found || found->precedence < least) break;
      const Span sign = tokens_.take().span;
      Operand right = binary(found->precedence + 1);
      const Span whole = left.span.to(right.span);
      if (found->swaps || (found->op == Op::Add && left.is_number())) std::swap(left, right);
      if (!combine(*found, left, right)) tokens_.fail(sign, "this cannot be worked out as a constant");
      left.number ^= found->negates ? 1 : 0;
      left.span = whole;
    }
    return left;
  }

  static bool combine(const BinaryOperator& how, Operand& left, const Operand& right) {
    using enum Operand::Kind;
    const Op op = how.op;
    if (left.kind == Name && right.kind == Integer && (op == Op::Add || op == Op::Subtract)) {
      left.number += op == Op::Add ? right.number : -right.number;
      return true;
    }
    if (!left.is_number() || !right.is_number()) return false;
    if (left.kind != Integer || right.kind != Integer) return combine_reals(op, left, right);
    if ((op == Op::Divide || op == Op::Remainder) && right.number == 0) return false;
    const auto value = [&](const Operand& of) {
      return static_cast<Value>(how.precedence <= logical_and ? std::min<std::uint64_t>(of.number, 1)
                                                              : of.number);
    };
    if (op != Op::ShiftLeft && op != Op::ShiftRight)
      left.is_unsigned |= right.is_unsigned || op == Op::Remainder;
    left.number = apply(op, {64, !left.is_unsigned}, value(left), value(right));
    left.is_unsigned &= op != Op::Equal && op != Op::Less;
    return true;
  }

  static bool combine_reals(Op op, Operand& left, const Operand& right) {
    const double a = decode(left.bits_as(f64), f64);
    const double b = decode(right.bits_as(f64), f64);
    if (op == Op::Equal || op == Op::Less) {
      left = {.number = (op == Op::Equal ? a == b : a < b) ? 1U : 0U};
      return true;
    }
    const double result = op == Op::Add        ? a + b
                          : op == Op::Subtract ? a - b
                          : op == Op::Multiply ? a * b
                                               : a / b;
    left = {.kind = Operand::Kind::Double, .number = encode(result, f64)};
    return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Divide;
  }

  Operand unary() {
    if (!tokens_.at("-") && !tokens_.at("+") && !tokens_.at("!") && !tokens_.at("~")) return primary();
    const Nesting nesting(*this);
    const Token token = tokens_.take();
    const char sign = token.text[0];
    Operand value = unary();
    value.span.begin = token.span.begin;
    if (value.kind == Operand::Kind::Integer) {
      if (sign == '-') value.number = -value.number;
      if (sign == '!') value.number = value.number == 0 ? 1 : 0;
      if (sign == '~') value.number = ~value.number;
      value.is_unsigned |= sign == '~';
    } else if (value.is_number() && sign == '-') {
      value.number ^= sign_bit(value.kind == Operand::Kind::Single ? f32 : f64);
    } else if (value.kind == Operand::Kind::Name && value.prefix == '\0' && (sign == '!' || sign == '-')) {
      value.prefix = sign;
    } else if (sign != '+') {
      tokens_.fail(token.span, "this cannot be worked out as a constant");
    }
    return value;
  }

  Operand bracketed() {
    tokens_.expect("(");
    const bool is_unsigned = tokens_.accept_dotted("u64");
    const bool is_cast = is_unsigned || tokens_.accept_dotted("s64");
    if (is_cast) tokens_.expect(")");
    const Nesting nesting(*this);
    Operand inner = is_cast ? unary() : expression();
    if (is_cast) inner.is_unsigned = is_unsigned;
    if (!is_cast) tokens_.expect(")");
    return inner;
  }

  /// `0xFF00(x)` is the second byte of x.
  Operand masked(const Operand& mask) {
    const int shift = std::countr_zero(mask.number);
    if (mask.kind != Operand::Kind::Integer || mask.number == 0 || mask.number >> shift != 0xFF)
      tokens_.fail(mask.span, "a mask must select one byte, as 0xFF00 does");
    Operand value = bracketed();
    if (value.kind == Operand::Kind::Name) value.mask = mask.number;
    if (value.kind == Operand::Kind::Integer) value.number = (value.number & mask.number) >> shift;
    return value;
  }

  Operand primary() {
    if (tokens_.at("(")) return bracketed();
    if (tokens_.at(Token::Kind::Number)) {
      Operand number = literal(tokens_);
      return tokens_.at("(") ? masked(number) : std::move(number);
    }
    const Token token = tokens_.expect(Token::Kind::Name, "an operand");
    if (token.text == "WARP_SZ") return {.span = token.span, .number = 32};
    // Only a global or a constant variable can be in an initialiser, and its address is also generic.
    if (token.text == "generic" && tokens_.at("(")) return bracketed();
    Operand name{.kind = Operand::Kind::Name, .span = token.span, .name = token.text};
    if (tokens_.at(Token::Kind::Dotted) && tokens_.peek().span.begin == token.span.end)
      name.component = tokens_.take().text;
    if (tokens_.accept("[")) {
      name.kind = Operand::Kind::Element;
      name.items.push_back(expression());
      tokens_.expect("]");
    }
    name.span.end = tokens_.previous().end;
    return name;
  }

  Tokens& tokens_;
  int depth_ = 0;
};

}  // namespace

std::uint64_t Operand::bits_as(DataType type) const {
  if (kind == Kind::Integer && type == pred) return number != 0 ? 1 : 0;
  if (kind == Kind::Integer && (type == f32 || type == f64))
    return encode_integer(number, !is_unsigned, type, Rounding::Nearest);
  if (kind == Kind::Single && type == f64) return encode(decode(number, f32), f64);
  if (kind == Kind::Double && type.width() < 64)
    return encode(decode(number, f64), type.is_float() && type.count == 1 ? type : f32) & ones(type.width());
  return number & ones(type.width());
}

Operand parse_operand(Tokens& tokens) { return OperandParser(tokens).operand(); }
Operand parse_list(Tokens& tokens) { return OperandParser(tokens).enclosed(Operand::Kind::List, ")"); }
Operand parse_expression(Tokens& tokens) { return OperandParser(tokens).expression(); }

std::uint64_t parse_count(Tokens& tokens, std::uint64_t most) {
  const Operand value = literal(tokens);
  if (value.kind != Operand::Kind::Integer || value.number > most)
    tokens.fail(value.span, fmt::format("expected a whole number from 0 to {}", most));
  return value.number;
}

}  // namespace fenceline::ptx
