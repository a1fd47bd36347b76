#include <fenceline/suggest.hpp>

#include <algorithm>

#include "cat/expression_parser.hpp"

namespace fenceline::cat {
namespace {

constexpr auto architectures = std::to_array<std::pair<std::string_view, Vocabulary>>({
    {"X86", Vocabulary::X86},
    {"X86_64", Vocabulary::X86},
    {"AArch64", Vocabulary::Arm},
    {"RISCV", Vocabulary::Riscv},
    {"PPC", Vocabulary::Power},
});
constexpr auto ends_of_blocks = std::to_array<std::string_view>({"end", "else", "||"});

class Parser {
 public:
  explicit Parser(Tokens tokens) : tokens_(std::move(tokens)), parts_(tokens_) {}

  File file() {
    if (tokens_.at(Token::Kind::End)) tokens_.fail({}, "the model is empty");
    File result;
    for (const auto& [word, vocabulary] : architectures) {
      if (tokens_.at(word)) result.architecture = vocabulary;
    }
    result.title = title();
    tokens_.accept("catdep");
    result.statements = statements();
    if (!tokens_.at(Token::Kind::End)) tokens_.expected("a definition or a check");
    return result;
  }

 private:
  using Kind = Statement::Kind;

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
    if (tokens_.at(Token::Kind::String)) return parts_.quoted("a title");
    return words == 0 ? std::string() : tokens_.source().flat_text(parts_.since(first));
  }

  [[nodiscard]] std::string statement_suggestion() const {
    return suggest(tokens_.peek().text, {statement_words.begin(), statement_words.end()});
  }

  std::vector<Statement> statements() {
    std::vector<Statement> result;
    while (!tokens_.at(Token::Kind::End) && !among(ends_of_blocks, tokens_.peek())) {
      const Span first = tokens_.peek().span;
      if (tokens_.accept("show") || tokens_.accept("unshow") || tokens_.accept("debug")) {
        skip_show();
        continue;
      }
      const bool follows_definition = !result.empty() && result.back().kind == Kind::Let;
      // A test that holds in each round of a recursion is one that holds of its solution.
      if (follows_definition && parts_.at_when()) tokens_.next();
      result.push_back(statement());
      result.back().span = parts_.since(first);
      if (result.back().kind == Kind::Let || tokens_.source().text(first) == "when") tokens_.accept("in");
    }
    return result;
  }

  std::vector<Statement> block() {
    const Tokens::Nested nested(tokens_);
    return statements();
  }

  void skip_show() {
    do {
      parts_.expression();
      if (tokens_.accept("as")) parts_.name();
    } while (tokens_.accept(","));
  }

  Statement statement() {
    if (tokens_.at("let")) return {.kind = Kind::Let, .expression = parts_.bindings()};
    if (tokens_.accept("include"))
      return {.kind = Kind::Include, .name = parts_.quoted("a file name in quotes")};
    if (tokens_.accept("procedure")) return procedure();
    if (tokens_.accept("if")) return choice();
    if (tokens_.accept("match")) return match();
    if (tokens_.accept("forall")) return loop();
    if (tokens_.accept("enum")) return enumeration();
    if (tokens_.accept("call")) {
      Statement call{.kind = Kind::Call, .name = parts_.name(), .expression = parts_.primary()};
      if (tokens_.accept("as")) parts_.name();
      return call;
    }
    if (tokens_.accept("with")) {
      Statement with{.kind = Kind::With, .name = parts_.name()};
      tokens_.expect("from");
      with.expression = parts_.expression();
      return with;
    }
    if (tokens_.accept("instructions") || tokens_.accept("default")) {
      Statement instructions{.kind = Kind::Instructions, .name = parts_.name()};
      instructions.expression = parts_.list(Expression::Kind::Tuple, tokens_.expect("[").span, "]");
      return instructions;
    }
    return check();
  }

  Statement procedure() {
    const bool is_recursive = tokens_.accept("rec");
    Statement result{.kind = Kind::Procedure, .name = parts_.name(), .is_recursive = is_recursive};
    result.expression.parameters = parts_.parameters();
    tokens_.expect("=");
    result.body = block();
    tokens_.expect("end");
    return result;
  }

  Statement choice() {
    Statement result{.kind = Kind::If, .expression = parts_.variant_test()};
    tokens_.accept("then");
    result.body = block();
    if (tokens_.accept("else")) result.otherwise = block();
    tokens_.expect("end");
    return result;
  }

  Statement match() {
    Statement result{.kind = Kind::Match, .expression = parts_.expression()};
    tokens_.expect("with");
    tokens_.accept("||");
    do {
      result.body.push_back({.name = parts_.arm()});
      result.body.back().body = block();
    } while (tokens_.accept("||"));
    tokens_.expect("end");
    return result;
  }

  Statement loop() {
    Statement result{.kind = Kind::Forall, .name = parts_.name()};
    tokens_.expect("in");
    result.expression = parts_.expression_before("do");
    tokens_.expect("do");
    result.body = block();
    tokens_.expect("end");
    return result;
  }

  Statement enumeration() {
    Statement result{.kind = Kind::Enum, .name = parts_.name()};
    result.expression = {Expression::Kind::Collection, tokens_.expect("=").span};
    tokens_.accept("||");
    do {
      result.expression.operands.push_back({Expression::Kind::Tag, tokens_.peek().span, parts_.tag()});
    } while (tokens_.accept("||"));
    return result;
  }

  Statement check() {
    Statement result{Kind::Check};
    if (tokens_.accept("flag")) {
      result.role = Statement::Role::Flag;
    } else if (tokens_.accept("undefined_unless")) {
      result.role = Statement::Role::UndefinedUnless;
    } else if (tokens_.accept("assert")) {
      result.role = Statement::Role::Assertion;
    }
    result.negated = tokens_.accept("~");
    const Token& word = tokens_.peek();
    if (!among(test_words, word)) {
      if (among(statement_words, word)) tokens_.expected("'acyclic', 'irreflexive' or 'empty'");
      tokens_.fail(word.span, "expected a definition or a check, found '" + std::string(word.text) + "'" +
                                  statement_suggestion());
    }
    result.test =
        static_cast<Statement::Test>(std::ranges::find(test_words, tokens_.next().text) - test_words.begin());
    result.expression = parts_.expression();
    if (tokens_.accept("as")) {
      result.name = tokens_.expect(Token::Kind::Name, "a name").text;
    } else if (result.role == Statement::Role::Flag) {
      tokens_.expected("'as' and the name of the flag");
    }
    return result;
  }

  Tokens tokens_;
  ExpressionParser parts_;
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
