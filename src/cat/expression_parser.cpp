#include "cat/expression_parser.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace fenceline::cat {
namespace {

using Form = Expression::Kind;

constexpr auto other_keywords = std::to_array<std::string_view>(
    {"rec", "and", "in", "as", "end", "then", "else", "try", "fun", "from", "begin"});
constexpr auto operand_starts = std::to_array<std::string_view>({"(", "[", "{", "0", "'"});
constexpr auto before_variants = std::to_array<std::string_view>({"(", "not", "~", "variant"});

struct Operator {
  std::string_view symbol;
  Form kind;
};
/// Loosest first, as in herd7.
constexpr auto infix = std::to_array<Operator>({{"|", Form::Union},
                                                {"++", Form::Add},
                                                {";", Form::Sequence},
                                                {"\\", Form::Difference},
                                                {"&", Form::Intersection},
                                                {"*", Form::Product}});
constexpr auto postfix = std::to_array<Operator>(
    {{"^-1", Form::Inverse}, {"+", Form::Plus}, {"*", Form::Star}, {"?", Form::Optional}});
constexpr auto comparisons =
    std::to_array<Operator>({{"=", Form::Equal}, {"subset", Form::Subset}, {"in", Form::Member}});

template <typename... Operands>
Expression make(Form kind, Span span, Operands... operands) {
  Expression result{kind, span};
  result.operands.reserve(2);
  (result.operands.push_back(std::move(operands)), ...);
  return result;
}

}  // namespace

bool among(std::span<const std::string_view> words, const Token& token) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_text(word, token.text); });
}

bool is_name(const Token& token) {
  return token.kind == Token::Kind::Name && !among(statement_words, token) && !among(other_keywords, token);
}

std::string ExpressionParser::name() {
  if (!is_name(tokens_.peek())) tokens_.expected("a name");
  return std::string(tokens_.next().text);
}

std::string ExpressionParser::tag() {
  if (!tokens_.accept("'")) tokens_.expected("a tag, such as 'acquire");
  return std::string(tokens_.expect(Token::Kind::Name, "the name of a tag").text);
}

std::string ExpressionParser::arm() {
  std::string pattern = tokens_.accept(wildcard) ? std::string(wildcard) : tag();
  tokens_.expect("->");
  return pattern;
}

std::string ExpressionParser::quoted(std::string_view what) {
  const std::string_view text = tokens_.expect(Token::Kind::String, what).text;
  return std::string(text.substr(1, text.size() - 2));
}

std::vector<std::string> ExpressionParser::parameters() {
  if (!tokens_.accept("(")) return {name()};
  std::vector<std::string> names;
  while (!tokens_.accept(")")) {
    if (!names.empty()) tokens_.expect(",");
    names.push_back(name());
  }
  return names;
}

bool ExpressionParser::at_when(std::size_t ahead) const {
  const std::size_t test = ahead + (tokens_.peek(ahead + 1).text == "~" ? 2 : 1);
  return tokens_.peek(ahead).text == "when" && among(test_words, tokens_.peek(test));
}

// Definitions.

Expression ExpressionParser::bindings() {
  const Span first = tokens_.expect("let").span;
  Expression result{tokens_.accept("rec") ? Form::LetRec : Form::Let, first};
  do {
    result.bindings.push_back(binding());
  } while (tokens_.accept("and"));
  return result;
}

Binding ExpressionParser::binding() {
  std::vector<std::string> names = parameters();
  while (tokens_.accept(",")) names.push_back(name());
  if (names.size() == 1) return {std::move(names[0]), definition("=")};
  tokens_.expect("=");
  return {{}, tuple_or_expression(), std::move(names)};
}

/// Any parameters, `arrow`, and a value.
Expression ExpressionParser::definition(std::string_view arrow) {
  if (tokens_.accept(arrow)) return arrow == "=" ? tuple_or_expression() : expression();
  const Tokens::Nested nested(tokens_);
  if (!tokens_.at("(") && !is_name(tokens_.peek())) tokens_.expect(arrow);
  Expression function{Form::Function, tokens_.peek().span};
  function.parameters = parameters();
  function.operands.push_back(definition(arrow));
  return function;
}

Expression ExpressionParser::tuple_or_expression() {
  const Span first = tokens_.peek().span;
  Expression result = expression();
  if (!tokens_.at(",")) return result;
  result = make(Form::Tuple, first, std::move(result));
  while (tokens_.accept(",")) result.operands.push_back(expression());
  return result;
}

// Choices.

Expression ExpressionParser::variant_test() {
  const Tokens::Nested nested(tokens_);
  const Span first = tokens_.peek().span;
  Expression left = variant_conjunction();
  return tokens_.accept("||") ? make(Form::Or, first, std::move(left), variant_test()) : left;
}

Expression ExpressionParser::variant_conjunction() {
  const Tokens::Nested nested(tokens_);
  const Span first = tokens_.peek().span;
  bool negated = false;
  while (tokens_.accept("not") || tokens_.accept("~")) negated = !negated;
  Expression left{Form::Variant, first};
  if (tokens_.accept("(")) {
    left = variant_test();
    tokens_.expect(")");
  } else {
    tokens_.accept("variant");
    left.name = quoted("a variant's name in quotes");
  }
  if (negated) left = make(Form::Not, first, std::move(left));
  return tokens_.accept_pair("&") ? make(Form::And, first, std::move(left), variant_conjunction()) : left;
}

Expression ExpressionParser::condition() {
  std::size_t ahead = 0;
  while (among(before_variants, tokens_.peek(ahead))) ++ahead;
  if (tokens_.peek(ahead).kind == Token::Kind::String) return variant_test();
  const Span first = tokens_.peek().span;
  Expression left = expression_before("subset");
  const auto* const found = std::ranges::find(comparisons, tokens_.peek().text, &Operator::symbol);
  if (found == comparisons.end()) tokens_.expected("'=', 'subset' or 'in'");
  tokens_.next();
  Expression right = expression();
  return make(found->kind, since(first), std::move(left), std::move(right));
}

Expression ExpressionParser::match() {
  const Span first = tokens_.expect("match").span;
  Expression result = make(Form::MatchTag, first, expression());
  tokens_.expect("with");
  tokens_.accept("||");
  if (tokens_.at("'") || tokens_.peek(1).text == "->") {
    do {
      result.parameters.push_back(arm());
      result.operands.push_back(expression());
    } while (tokens_.accept("||"));
  } else {
    add_collection_arms(result);
  }
  tokens_.expect("end");
  return result;
}

/// `{} -> a || x ++ rest -> b`, in either order.
void ExpressionParser::add_collection_arms(Expression& match) {
  match.kind = Form::MatchCollection;
  match.operands.resize(3);
  const bool starts_empty = tokens_.at("{");
  for (const bool is_empty : {starts_empty, !starts_empty}) {
    if (is_empty != starts_empty) tokens_.expect("||");
    if (is_empty) {
      tokens_.expect("{");
      tokens_.expect("}");
    } else {
      match.parameters.push_back(name());
      if (!tokens_.accept_pair("+")) tokens_.expected("'++'");
      match.parameters.push_back(name());
    }
    tokens_.expect("->");
    match.operands[is_empty ? 1 : 2] = expression();
  }
}

// Operators.

Expression ExpressionParser::expression_before(std::string_view word) {
  const std::string_view outer = std::exchange(last_word_, word);
  Expression result = expression();
  last_word_ = outer;
  return result;
}

Expression ExpressionParser::expression() {
  if (!tokens_.at("let") && !tokens_.at("fun") && !tokens_.at("try") && !tokens_.at("if")) return binary(0);
  const Tokens::Nested nested(tokens_);
  const Span first = tokens_.peek().span;
  if (tokens_.at("let")) {
    Expression result = bindings();
    tokens_.expect("in");
    result.operands.push_back(expression());
    return result;
  }
  if (tokens_.accept("fun")) return definition("->");
  if (tokens_.accept("try")) {
    Expression attempt = expression();
    tokens_.expect("with");
    return make(Form::Try, first, std::move(attempt), expression());
  }
  tokens_.expect("if");
  Expression test = condition();
  tokens_.expect("then");
  Expression chosen = expression();
  tokens_.expect("else");
  return make(Form::If, first, std::move(test), std::move(chosen), expression());
}

/// One node for a whole run of an operator, so that a long union does not nest.
Expression ExpressionParser::binary(std::size_t level) {
  const Span first = tokens_.peek().span;
  const auto operand = [&] { return level + 1 < infix.size() ? binary(level + 1) : unary(); };
  const auto accept = [&] {
    return infix[level].kind == Form::Add ? tokens_.accept_pair("+") : tokens_.accept(infix[level].symbol);
  };
  Expression result = operand();
  if (!accept()) return result;
  result = make(infix[level].kind, first, std::move(result));
  do {
    result.operands.push_back(operand());
  } while (accept());
  result.span = since(first);
  return result;
}

bool ExpressionParser::starts_operand(std::size_t ahead) const {
  const Token& token = tokens_.peek(ahead);
  if (same_text(token.text, "~")) return !among(test_words, tokens_.peek(ahead + 1));
  if (is_name(token)) return token.text != last_word_ && !at_when(ahead);
  return among(operand_starts, token);
}

bool ExpressionParser::at_addition() const {
  return tokens_.at("+") && tokens_.peek(1).text == "+" &&
         tokens_.peek().span.end == tokens_.peek(1).span.begin && starts_operand(2);
}

Expression ExpressionParser::unary() {
  const Span first = tokens_.peek().span;
  std::list<Tokens::Nested> levels;
  if (tokens_.accept("~")) {
    levels.emplace_back(tokens_);
    return make(Form::Complement, first, unary());
  }
  Expression result = primary();
  // An argument stays on its function's line, so that a misspelt keyword on the next is reported as one.
  while (starts_operand(0) && !tokens_.at("~") && (!tokens_.peek().starts_line || tokens_.at("("))) {
    levels.emplace_back(tokens_);
    result = make(Form::Apply, first, std::move(result), primary());
  }
  for (; !at_addition(); levels.emplace_back(tokens_)) {
    const bool caret = tokens_.accept("^");
    if (caret && tokens_.at("-") && tokens_.peek(1).text == "1") {
      tokens_.rewind(tokens_.position() + 2);
      result = make(Form::Inverse, since(first), std::move(result));
      continue;
    }
    const auto* const found = std::ranges::find(postfix, tokens_.peek().text, &Operator::symbol);
    if (found == postfix.end() && caret) tokens_.expected("'-1', '+' or '*' after '^'");
    if (found == postfix.end() || (found->kind == Form::Star && !caret && starts_operand(1))) break;
    tokens_.next();
    result = make(found->kind, since(first), std::move(result));
  }
  return result;
}

Expression ExpressionParser::list(Form kind, Span first, std::string_view closer) {
  Expression result{kind, first};
  while (!tokens_.at(closer) && (result.operands.empty() || tokens_.accept(",")))
    result.operands.push_back(expression());
  result.span = first.to(tokens_.expect(closer).span);
  return result;
}

Expression ExpressionParser::primary() {
  const Span first = tokens_.peek().span;
  if (is_name(tokens_.peek())) return {Form::Name, first, std::string(tokens_.next().text)};
  if (tokens_.accept("0")) return {Form::Empty, first};
  if (tokens_.at("'")) {
    std::string word = tag();
    return {Form::Tag, since(first), std::move(word)};
  }
  if (tokens_.at("let") || tokens_.at("try") || tokens_.at("if")) return expression();
  const Tokens::Nested nested(tokens_);
  if (tokens_.at("match")) return match();
  if (tokens_.accept("{")) return list(Form::Collection, first, "}");
  if (tokens_.accept("[")) {
    Expression set = expression();
    return make(Form::Identity, first.to(tokens_.expect("]").span), std::move(set));
  }
  const bool worded = tokens_.accept("begin");
  if (!worded && !tokens_.accept("(")) tokens_.expected("a set or a relation");
  Expression tuple = list(Form::Tuple, first, worded ? "end" : ")");
  return tuple.operands.size() == 1 ? std::move(tuple.operands[0]) : std::move(tuple);
}

}  // namespace fenceline::cat
