#include <fenceline/suggest.hpp>

#include <algorithm>
#include <array>
#include <list>
#include <span>

#include "cat/syntax.hpp"
#include "support/lexer.hpp"

namespace fenceline::cat {
namespace {

constexpr auto statement_words = std::to_array<std::string_view>(
    {"let", "acyclic", "irreflexive", "empty", "flag", "undefined_unless", "include", "procedure", "call",
     "if", "show", "unshow", "with", "forall", "enum", "instructions", "assert", "debug"});
constexpr auto other_keywords = std::to_array<std::string_view>(
    {"rec", "and", "in", "as", "end", "then", "else", "try", "fun", "match", "from", "begin"});
constexpr auto operand_starts = std::to_array<std::string_view>({"(", "[", "{", "0"});
constexpr auto test_words = std::to_array<std::string_view>({"acyclic", "irreflexive", "empty"});

struct Operator {
  std::string_view symbol;
  Expression::Kind kind;
};
/// Loosest first, as in herd7.
constexpr auto infix = std::to_array<Operator>({{"|", Expression::Kind::Union},
                                                {";", Expression::Kind::Sequence},
                                                {"\\", Expression::Kind::Difference},
                                                {"&", Expression::Kind::Intersection},
                                                {"*", Expression::Kind::Product}});
constexpr auto postfix = std::to_array<Operator>({{"^-1", Expression::Kind::Inverse},
                                                  {"+", Expression::Kind::Plus},
                                                  {"*", Expression::Kind::Star},
                                                  {"?", Expression::Kind::Optional}});

bool among(std::span<const std::string_view> words, const Token& token) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_text(word, token.text); });
}

template <typename... Operands>
Expression make(Expression::Kind kind, Span span, Operands... operands) {
  Expression result{kind, span};
  result.operands.reserve(2);
  (result.operands.push_back(std::move(operands)), ...);
  return result;
}

class Parser {
 public:
  explicit Parser(Tokens tokens) : tokens_(std::move(tokens)) {}

  File file() {
    if (tokens_.at(Token::Kind::End)) tokens_.fail({}, "the model is empty");
    File result{title(), statements()};
    if (!tokens_.at(Token::Kind::End)) tokens_.expected("a definition or a check");
    return result;
  }

 private:
  static bool is_name(const Token& token) {
    return token.kind == Token::Kind::Name && !among(statement_words, token) && !among(other_keywords, token);
  }
  std::string name() {
    if (!is_name(tokens_.peek())) tokens_.expected("a name");
    return std::string(tokens_.next().text);
  }
  std::string quoted(std::string_view what) {
    const std::string_view text = tokens_.expect(Token::Kind::String, what).text;
    return std::string(text.substr(1, text.size() - 2));
  }
  [[nodiscard]] Span since(Span first) const { return first.to(tokens_.previous().span); }

  /// A few words or a string before the first statement. A misspelt statement must not pass for one.
  std::string title() {
    const Span first = tokens_.peek().span;
    std::size_t words = 0;
    while ((words == 0 || !tokens_.peek(words).starts_line) && is_name(tokens_.peek(words))) {
      for (++words; tokens_.peek(words).text == "+";) ++words;
    }
    const Token& after = tokens_.peek(words);
    const bool misspelt = words > 1 && tokens_.peek().text.size() > 3 && !statement_suggestion().empty();
    if (misspelt || (!after.starts_line && after.kind == Token::Kind::Symbol)) return {};
    tokens_.rewind(words);
    if (tokens_.at(Token::Kind::String)) return quoted("a title");
    return words == 0 ? std::string() : tokens_.source().flat_text(since(first));
  }

  [[nodiscard]] std::string statement_suggestion() const {
    return suggest(tokens_.peek().text, {statement_words.begin(), statement_words.end()});
  }

  std::vector<Statement> statements() {
    std::vector<Statement> result;
    while (!tokens_.at(Token::Kind::End) && !tokens_.at("end") && !tokens_.at("else")) {
      const Span first = tokens_.peek().span;
      if (tokens_.accept("show") || tokens_.accept("unshow")) {
        skip_show();
        continue;
      }
      result.push_back(statement());
      result.back().span = since(first);
    }
    return result;
  }

  void skip_show() {
    do {
      expression();
      if (tokens_.accept("as")) name();
    } while (tokens_.accept(","));
  }

  Statement statement() {
    if (tokens_.at("let")) return {.kind = Statement::Kind::Let, .expression = bindings()};
    if (tokens_.accept("include"))
      return {.kind = Statement::Kind::Include, .name = quoted("a file name in quotes")};
    if (tokens_.accept("procedure")) {
      const Tokens::Nested nested(tokens_);
      Statement procedure{.kind = Statement::Kind::Procedure, .name = name()};
      procedure.expression.parameters = parameters();
      tokens_.expect("=");
      procedure.body = statements();
      tokens_.expect("end");
      return procedure;
    }
    if (tokens_.accept("call")) {
      Statement call{.kind = Statement::Kind::Call, .name = name(), .expression = primary()};
      if (tokens_.accept("as")) name();
      return call;
    }
    if (tokens_.accept("if")) {
      Statement choice{.kind = Statement::Kind::If, .expression = variant_test()};
      const Tokens::Nested nested(tokens_);
      tokens_.accept("then");
      choice.body = statements();
      if (tokens_.accept("else")) choice.otherwise = statements();
      tokens_.expect("end");
      return choice;
    }
    return check();
  }

  Statement check() {
    Statement result{Statement::Kind::Check};
    if (tokens_.accept("flag")) result.role = Statement::Role::Flag;
    if (tokens_.accept("undefined_unless")) result.role = Statement::Role::UndefinedUnless;
    result.negated = tokens_.accept("~");
    const Token& word = tokens_.peek();
    if (word.text == "with") tokens_.fail(word.span, "'with ... from' is not supported: co is built in");
    if (!among(test_words, word)) {
      if (among(statement_words, word))
        tokens_.fail(word.span, "'" + std::string(word.text) + "' is not supported here");
      tokens_.fail(word.span, "expected a definition or a check, found '" + std::string(word.text) + "'" +
                                  statement_suggestion());
    }
    result.test =
        static_cast<Statement::Test>(std::ranges::find(test_words, tokens_.next().text) - test_words.begin());
    result.expression = expression();
    if (tokens_.accept("as")) {
      result.name = tokens_.expect(Token::Kind::Name, "a name").text;
    } else if (result.role != Statement::Role::Axiom) {
      tokens_.expected("'as' and the name of the flag");
    }
    return result;
  }

  /// `let`, up to any `in`.
  Expression bindings() {
    const Span first = tokens_.expect("let").span;
    Expression result{tokens_.accept("rec") ? Expression::Kind::LetRec : Expression::Kind::Let, first};
    do {
      std::string bound = name();
      result.bindings.push_back({std::move(bound), definition("=")});
    } while (tokens_.accept("and"));
    return result;
  }

  /// Any parameters, `arrow`, and a value.
  Expression definition(std::string_view arrow) {
    if (tokens_.accept(arrow)) return expression();
    const Tokens::Nested nested(tokens_);
    if (!tokens_.at("(") && !is_name(tokens_.peek())) tokens_.expect(arrow);
    Expression function{Expression::Kind::Function, tokens_.peek().span};
    function.parameters = parameters();
    function.operands.push_back(definition(arrow));
    return function;
  }

  std::vector<std::string> parameters() {
    if (!tokens_.accept("(")) return {name()};
    std::vector<std::string> names;
    while (!tokens_.accept(")")) {
      if (!names.empty()) tokens_.expect(",");
      names.push_back(name());
    }
    return names;
  }

  Expression variant_test() {
    const Tokens::Nested nested(tokens_);
    const Span first = tokens_.peek().span;
    Expression left = variant_conjunction();
    return tokens_.accept("||") ? make(Expression::Kind::Or, first, std::move(left), variant_test()) : left;
  }

  Expression variant_conjunction() {
    const Tokens::Nested nested(tokens_);
    const Span first = tokens_.peek().span;
    bool negated = false;
    while (tokens_.accept("not") || tokens_.accept("~")) negated = !negated;
    Expression left{Expression::Kind::Variant, first};
    if (tokens_.accept("(")) {
      left = variant_test();
      tokens_.expect(")");
    } else {
      tokens_.accept("variant");
      left.name = quoted("a variant's name in quotes");
    }
    if (negated) left = make(Expression::Kind::Not, first, std::move(left));
    return tokens_.accept_pair("&")
               ? make(Expression::Kind::And, first, std::move(left), variant_conjunction())
               : left;
  }

  Expression expression() {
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
      return make(Expression::Kind::Try, first, std::move(attempt), expression());
    }
    tokens_.expect("if");
    Expression test = variant_test();
    tokens_.expect("then");
    Expression chosen = expression();
    tokens_.expect("else");
    return make(Expression::Kind::If, first, std::move(test), std::move(chosen), expression());
  }

  /// One node for a whole run of an operator, so that a long union does not nest.
  Expression binary(std::size_t level) {
    const Span first = tokens_.peek().span;
    const auto operand = [&] { return level + 1 < infix.size() ? binary(level + 1) : unary(); };
    Expression result = operand();
    if (!tokens_.at(infix[level].symbol)) return result;
    result = make(infix[level].kind, first, std::move(result));
    while (tokens_.accept(infix[level].symbol)) result.operands.push_back(operand());
    result.span = since(first);
    return result;
  }

  [[nodiscard]] bool starts_operand(std::size_t ahead) const {
    const Token& token = tokens_.peek(ahead);
    if (same_text(token.text, "~")) return !among(test_words, tokens_.peek(ahead + 1));
    return is_name(token) || among(operand_starts, token);
  }

  Expression unary() {
    const Span first = tokens_.peek().span;
    std::list<Tokens::Nested> levels;
    if (tokens_.accept("~")) {
      levels.emplace_back(tokens_);
      return make(Expression::Kind::Complement, first, unary());
    }
    Expression result = primary();
    // An argument stays on its function's line, so that a misspelt keyword on the next is reported as one.
    while (starts_operand(0) && !tokens_.at("~") && (!tokens_.peek().starts_line || tokens_.at("("))) {
      levels.emplace_back(tokens_);
      result = make(Expression::Kind::Apply, first, std::move(result), primary());
    }
    for (;; levels.emplace_back(tokens_)) {
      const bool caret = tokens_.accept("^");
      const auto* const found = std::ranges::find(postfix, tokens_.peek().text, &Operator::symbol);
      if (found == postfix.end() && caret) tokens_.expected("'-1', '+' or '*' after '^'");
      if (found == postfix.end() || (found->kind == Expression::Kind::Star && !caret && starts_operand(1)))
        return result;
      tokens_.next();
      result = make(found->kind, since(first), std::move(result));
    }
  }

  Expression primary() {
    const Span first = tokens_.peek().span;
    if (is_name(tokens_.peek())) return {Expression::Kind::Name, first, std::string(tokens_.next().text)};
    if (tokens_.accept("0")) return {Expression::Kind::Empty, first};
    if (tokens_.at("match")) tokens_.fail(first, "'match' is not supported: use set and relation operators");
    if (tokens_.at("let") || tokens_.at("try") || tokens_.at("if")) return expression();
    if (tokens_.accept("{")) {
      if (!tokens_.accept("}")) tokens_.fail(first, "sets written with braces are not supported, except {}");
      return {Expression::Kind::Empty, first};
    }
    const Tokens::Nested nested(tokens_);
    if (tokens_.accept("[")) {
      Expression set = expression();
      return make(Expression::Kind::Identity, first.to(tokens_.expect("]").span), std::move(set));
    }
    const bool worded = tokens_.accept("begin");
    if (!worded && !tokens_.accept("(")) tokens_.expected("a set or a relation");
    Expression tuple{Expression::Kind::Tuple, first};
    while (!tokens_.at(")") && (tuple.operands.empty() || tokens_.accept(",")))
      tuple.operands.push_back(expression());
    tuple.span = first.to(tokens_.expect(worded ? "end" : ")").span);
    return tuple.operands.size() == 1 ? std::move(tuple.operands[0]) : std::move(tuple);
  }

  Tokens tokens_;
};

}  // namespace

File parse_file(const Source& source, Declarations& declarations) {
  std::vector<Token> tokens = tokenize(source, source.start(), Syntax::Cat);
  std::uint32_t end_of_last = source.start();
  for (const Token& token : tokens) {
    const std::uint32_t begin = token.kind == Token::Kind::End ? source.text().size() : token.span.begin;
    if (begin > end_of_last + 1) read_declarations(source, {end_of_last, begin}, declarations);
    end_of_last = token.span.end;
  }
  return Parser(Tokens(source, std::move(tokens))).file();
}

}  // namespace fenceline::cat
