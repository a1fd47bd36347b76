#include <fmt/format.h>

#include <array>
#include <limits>
#include <utility>

#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/words.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

struct Precedence {
  std::string_view name;
  int level;
};
constexpr auto precedences = std::to_array<Precedence>({
    // clang-format off
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6},
    {"<", 7}, {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8},
    {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
    // clang-format on
});

struct Refusal {
  std::string_view name;
  std::string_view message;
};
constexpr std::string_view no_heap =
    "the heap needs a real compiler, and a litmus test has none: take nodes from a shared array";
constexpr std::string_view no_inheritance = "inheritance and virtual functions are not supported";
constexpr std::string_view no_exceptions = "exceptions are not supported: use assert";
constexpr auto refusals = std::to_array<Refusal>({
    {"new", no_heap},
    {"delete", no_heap},
    {"virtual", no_inheritance},
    {"dynamic_cast", no_inheritance},
    {"try", no_exceptions},
    {"throw", no_exceptions},
    {"template",
     "templates of your own need a real compiler, and a litmus test has none: write the type out, or name it "
     "with 'using'"},
    {"union", "unions are not supported: use one integer, with shifts and masks"},
});

/// The first type of C's list that holds the value.
IntType type_of_literal(std::string_view text, std::uint64_t value, Language language) {
  const std::string_view suffix = text.substr(text.find_last_not_of("uUlLzZ") + 1);
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  if (suffix.find_first_of("lLzZ") == std::string_view::npos) {
    // GLSL takes the bits as they are, so that 0xffffffff is -1.
    const std::uint64_t most = language == Language::Glsl ? UINT32_MAX : INT32_MAX;
    if (!is_unsigned && value <= most) return int_type;
    if ((is_unsigned || text[0] == '0') && value <= std::numeric_limits<std::uint32_t>::max()) {
      return unsigned_type;
    }
  }
  return {64, !is_unsigned && value <= std::numeric_limits<std::int64_t>::max()};
}

}  // namespace

void Parser::refuse_unsupported() const {
  const Refusal* refusal = find_row(refusals, tokens_.peek().text);
  // In C these words are names like any other.
  if (refusal != nullptr && (language_ != Language::C || refusal->name == "union")) {
    tokens_.fail(tokens_.peek().span, std::string(refusal->message));
  }
}

void Parser::count_node() {
  if (++nodes_ <= limits::inlined_nodes) return;
  tokens_.fail(tokens_.peek().span,
               fmt::format("the test is larger than the limit of {} expressions and statements",
                           limits::inlined_nodes));
}

Node Parser::make(Node::Kind kind, Span first, Name name, std::vector<Node> operands) {
  count_node();
  Node node{kind, since(first), std::move(name), std::move(operands)};
  for (const Node& operand : node.operands) {
    // A call with its arguments is one level, and so is `->`.
    const bool is_part = operand.is_arrow || (kind == Node::Kind::Call && operand.is_list());
    node.height = std::max(node.height, operand.height + (is_part ? 0 : 1));
  }
  if (node.height > limits::nesting) {
    tokens_.fail(first, fmt::format("nested deeper than the limit of {} levels", limits::nesting));
  }
  return node;
}

Node Parser::expression() {
  const Span first = tokens_.peek().span;
  const bool was_in_arguments = std::exchange(in_template_arguments_, false);
  Node left = assignment();
  while (tokens_.at(",")) {
    Name comma = name_of(tokens_.next());
    left = join(Node::Kind::Binary, first, std::move(comma), std::move(left), assignment());
  }
  in_template_arguments_ = was_in_arguments;
  return left;
}

Name Parser::peek_operator() const {
  const Token& first = tokens_.peek();
  const Token& second = tokens_.peek(1);
  if (first.text == ">" && second.text.starts_with('>') && second.text.data() == first.text.data() + 1) {
    return {{}, {first.text.data(), second.text.size() + 1}, first.span.to(second.span)};
  }
  return name_of(first);
}

void Parser::skip_operator(const Name& symbol) {
  if (tokens_.next().text != symbol.last) tokens_.next();
}

Node Parser::assignment() {
  if (tokens_.at("{")) return list(Node::Kind::Braces);
  const Span first = tokens_.peek().span;
  Node left = binary(1);
  if (tokens_.accept("?")) {
    const Tokens::Nested nested(tokens_);
    Node chosen = expression();
    tokens_.expect(":");
    return join(Node::Kind::Conditional, first, {}, std::move(left), std::move(chosen), assignment());
  }
  Name symbol = peek_operator();
  if (!symbol.last.ends_with('=') || in_template_arguments_) return left;
  const Tokens::Nested nested(tokens_);
  skip_operator(symbol);
  return join(Node::Kind::Assignment, first, std::move(symbol), std::move(left), assignment());
}

Node Parser::binary(int lowest) {
  const Span first = tokens_.peek().span;
  Node left = prefix();
  while (true) {
    Name symbol = peek_operator();
    const Precedence* precedence = find_row(precedences, symbol.last);
    if (precedence == nullptr || precedence->level < lowest) return left;
    if (in_template_arguments_ && symbol.last.starts_with('>')) return left;
    skip_operator(symbol);
    left = join(Node::Kind::Binary, first, std::move(symbol), std::move(left), binary(precedence->level + 1));
  }
}

bool Parser::at_cast() const {
  if (!tokens_.at("(")) return false;
  const std::size_t length = type_name_length(1);
  if (length == 0) return false;
  // `(int(x) + 1)` starts with a type, but is no cast.
  if (at_type(1)) return !is_one_of(tokens_.peek(1 + length).text, {"(", "{"});
  if (tokens_.peek(1 + length).text != ")") return false;
  const Token& operand = tokens_.peek(2 + length);
  if (operand.kind != Token::Kind::Symbol || is_one_of(operand.text, {"!", "~"})) return true;
  const std::string_view last = tokens_.peek(length).text;
  return is_one_of(operand.text, {"(", "{", "-", "+", "*", "&"}) &&
         (type_names_.contains(last) || last.ends_with("_t") || is_one_of(last, {"uint", "ulong"}));
}

Node Parser::prefix() {
  const Token& first = tokens_.peek();
  if (first.kind == Token::Kind::Symbol &&
      is_one_of(first.text, {"*", "&", "!", "-", "+", "~", "++", "--"})) {
    const Tokens::Nested nested(tokens_);
    tokens_.next();
    return join(Node::Kind::Prefix, first.span, name_of(first), prefix());
  }
  if (first.kind == Token::Kind::Name) {
    if (is_one_of(first.text, {"sizeof", "alignof", "_Alignof", "__alignof__"})) return size_of();
    if (is_one_of(first.text, {"offsetof", "__builtin_offsetof"})) return offset_of();
  }
  if (!at_cast()) return postfix();
  const Tokens::Nested nested(tokens_);
  tokens_.next();
  Node type = type_node();
  tokens_.expect(")");
  return join(Node::Kind::Cast, first.span, {}, std::move(type),
              tokens_.at("{") ? list(Node::Kind::Braces) : prefix());
}

Node Parser::size_of() {
  const Tokens::Nested nested(tokens_);
  const Node::Kind kind = tokens_.at("sizeof") ? Node::Kind::SizeOf : Node::Kind::AlignOf;
  const Span first = tokens_.next().span;
  if (!tokens_.accept("(")) return join(kind, first, {}, prefix());
  Node operand = at_type(0) ? type_node() : expression();
  tokens_.expect(")");
  return join(kind, first, {}, std::move(operand));
}

Node Parser::offset_of() {
  const Tokens::Nested nested(tokens_);
  const Span first = tokens_.next().span;
  tokens_.expect("(");
  Node type = type_node();
  tokens_.expect(",");
  Node member = postfix();
  tokens_.expect(")");
  return join(Node::Kind::OffsetOf, first, {}, std::move(type), std::move(member));
}

Node Parser::postfix() {
  const Span first = tokens_.peek().span;
  Node node = primary();
  while (true) {
    const Token& token = tokens_.peek();
    const bool may_be_type = node.kind == Node::Kind::Type || node.kind == Node::Kind::Name;
    if (token.text == "(" || (token.text == "{" && may_be_type)) {
      Node call = list(token.text == "(" ? Node::Kind::Parentheses : Node::Kind::Braces);
      node = join(Node::Kind::Call, first, {}, std::move(node), std::move(call));
    } else if (tokens_.accept("[")) {
      const Tokens::Nested nested(tokens_);
      Node index = expression();
      tokens_.expect("]");
      node = join(Node::Kind::Index, first, {}, std::move(node), std::move(index));
    } else if (tokens_.accept(".") || tokens_.accept("->")) {
      if (token.text == "->") {
        node = join(Node::Kind::Prefix, first, {{}, "*", token.span}, std::move(node));
        node.is_arrow = true;
      }
      node = join(Node::Kind::Member, first, name_of(tokens_.expect(Token::Kind::Name, "a member")),
                  std::move(node));
    } else if (tokens_.accept("++") || tokens_.accept("--")) {
      node = join(Node::Kind::Postfix, first, name_of(token), std::move(node));
    } else if (token.text == "<<<") {
      tokens_.fail(token.span,
                   "write a launch outside any thread, as 'kernel<<<blocks, threads>>> { f(); }'");
    } else {
      return node;
    }
  }
}

Node Parser::primary() {
  const Token& first = tokens_.peek();
  if (first.kind == Token::Kind::Number) return number();
  if (first.kind == Token::Kind::Character) return character();
  if (first.kind == Token::Kind::Name || first.text == "::") return named();
  if (first.kind == Token::Kind::String) {
    while (tokens_.at(Token::Kind::String)) tokens_.next();
    return make(Node::Kind::String, first.span, name_of(first), {});
  }
  if (first.text == "[")
    tokens_.fail(first.span, "lambdas need a real compiler, and a litmus test has none: write a function");
  if (!tokens_.at("(")) tokens_.expected("an expression");
  const Tokens::Nested nested(tokens_);
  tokens_.next();
  Node inner = expression();
  tokens_.expect(")");
  inner.span = since(first.span);
  inner.is_parenthesized = true;
  return inner;
}

Node Parser::named() {
  refuse_unsupported();
  const Span first = tokens_.peek().span;
  if (is_one_of(tokens_.peek().text, {"static_cast", "reinterpret_cast", "const_cast"})) {
    tokens_.next();
    tokens_.expect("<");
    Node type = [&] {
      const Tokens::Nested nested(tokens_);
      return type_node();
    }();
    tokens_.expect(">");
    if (!tokens_.at("(")) tokens_.expected("'('");
    return join(Node::Kind::Cast, first, {}, std::move(type), primary());
  }
  if (!at_type(0) || tokens_.peek(type_name_length(0)).text == "*") {
    Name plain = name();
    return make(Node::Kind::Name, first, std::move(plain), {});
  }
  Node node{Node::Kind::Type};
  node.type = std::make_shared<TypeSyntax>(TypeSyntax{specifiers()});
  node.span = since(first);
  if (!tokens_.accept("::")) return node;
  return join(Node::Kind::Member, first, name_of(tokens_.expect(Token::Kind::Name, "a member")),
              std::move(node));
}

Node Parser::number() {
  count_node();
  const Token& token = tokens_.next();
  if (tokens_.at(".")) tokens_.fail(token.span, "floating point is not supported: use an integer");
  const std::uint64_t value = tokens_.number(token);
  Node node{Node::Kind::Number, token.span};
  node.value = static_cast<Value>(value);
  node.integer = type_of_literal(token.text, value, language_);
  return node;
}

Node Parser::character() {
  constexpr std::string_view escapes = "0nrt\\'\"";
  constexpr std::string_view meanings("\0\n\r\t\\'\"", escapes.size());
  const Token& token = tokens_.next();
  const bool escaped = token.text.size() == 4 && token.text[1] == '\\';
  const std::size_t escape = escaped ? escapes.find(token.text[2]) : std::string_view::npos;
  if (token.text.size() != 3 && escape == std::string_view::npos) {
    tokens_.fail(token.span, "this character is not supported: write its number");
  }
  Node node{Node::Kind::Number, token.span};
  node.value = static_cast<unsigned char>(escaped ? meanings[escape] : token.text[1]);
  node.is_char = language_ != Language::C;
  node.integer = node.is_char ? IntType{8, true} : int_type;
  return node;
}

Node Parser::list(Node::Kind kind) {
  const Tokens::Nested nested(tokens_);
  const std::string_view close = kind == Node::Kind::Braces ? "}" : ")";
  const Span first = tokens_.expect(kind == Node::Kind::Braces ? "{" : "(").span;
  const bool was_in_arguments = std::exchange(in_template_arguments_, false);
  std::vector<Node> items;
  items.reserve(3);
  while (!tokens_.at(close)) {
    if (const Span dot = tokens_.peek().span; tokens_.accept(".")) {
      Name field = name_of(tokens_.expect(Token::Kind::Name, "a member"));
      tokens_.accept("=");
      items.push_back(join(Node::Kind::Designated, dot, std::move(field), assignment()));
    } else {
      items.push_back(assignment());
    }
    if (!tokens_.accept(",")) break;
  }
  tokens_.expect(close);
  in_template_arguments_ = was_in_arguments;
  return make(kind, first, {}, std::move(items));
}

}  // namespace fenceline::parse::clike
