#include <fmt/format.h>

#include <utility>

#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/words.hpp"

namespace fenceline::parse::clike {

Code Parser::code() {
  Code result;
  Code* const outer = std::exchange(code_, &result);
  if (!tokens_.at("{")) tokens_.expected("'{'");
  result.block = std::make_shared<Statement>(body());
  code_ = outer;
  return result;
}

Statement Parser::body() {
  if (!tokens_.at("{")) return statement();
  const Span first = tokens_.peek().span;
  Statement result;
  block(result);
  result.span = since(first);
  return result;
}

Statement Parser::statement(bool in_block) {
  count_node();
  const Token& first = tokens_.peek();
  Statement result;
  result.has_room_before = !is_inside_macro();
  std::optional<Tokens::Nested> nested;
  if (is_one_of(first.text, {"{", "if", "while", "for", "do", "switch"}))
    nested.emplace(tokens_, Tokens::Level::Statement);
  if (first.text == "{") {
    block(result);
  } else if (first.text == "continue" && language_ == Language::C && tokens_.peek(1).text == "=") {
    // To herd7 it is a register like any other.
    simple_statement(result);
  } else if (is_one_of(first.text,
                       {"if", "while", "for", "do", "switch", "return", "break", "continue", "goto"})) {
    keyword_statement(result);
  } else if (first.text == "case" || (first.kind == Token::Kind::Name && tokens_.peek(1).text == ":")) {
    labelled(result, in_block);
  } else if (is_one_of(first.text, {"asm", "__asm", "__asm__"})) {
    assembly(result);
  } else if (first.text == "else") {
    tokens_.fail(first.span, "this 'else' follows no 'if'");
  } else {
    simple_statement(result);
  }
  result.span = since(first.span);
  result.has_room_after = !is_inside_macro();
  return result;
}

void Parser::block(Statement& result) {
  const Span open = tokens_.next().span;
  result.kind = Statement::Kind::Block;
  result.children.reserve(4);
  while (!tokens_.accept("}")) {
    if (tokens_.at(Token::Kind::End) || (tokens_.peek().starts_line && tokens_.at("exists"))) {
      tokens_.fail(open, "this '{' is never closed");
    }
    result.children.push_back(statement(true));
  }
}

/// An arm that declares a variable holds the rest of the chain, which can use that variable.
void Parser::else_chain(Statement& result) {
  while (tokens_.accept("else")) {
    const std::size_t start = tokens_.position();
    Statement arm{Statement::Kind::If, tokens_.peek().span};
    arm.has_room_before = !is_inside_macro();
    if (tokens_.accept("if")) {
      tokens_.accept("constexpr");
      test_clause(arm);
    }
    if (!arm.expression || arm.setup || arm.declaration) {
      tokens_.rewind(start);
      result.children.push_back(body());
      break;
    }
    arm.children.push_back(body());
    result.else_ifs.push_back(std::move(arm));
  }
  for (Statement& arm : result.else_ifs) {
    arm.span = since(arm.span);
    arm.has_room_after = !is_inside_macro();
  }
}

void Parser::simple_statement(Statement& result) {
  if (tokens_.accept(";")) return;
  if (at_declaration() ||
      is_one_of(tokens_.peek().text, {"using", "namespace", "static_assert", "_Static_assert"})) {
    std::vector<Declaration> declared;
    declaration(declared);
    if (declared.empty()) return;
    result.kind = Statement::Kind::Declaration;
    result.declaration = std::make_unique<Declaration>(std::move(declared.front()));
    return;
  }
  result.kind = Statement::Kind::Expression;
  result.expression = expression();
  tokens_.expect(";");
}

void Parser::keyword_statement(Statement& result) {
  const std::string_view keyword = tokens_.next().text;
  if (keyword == "for") return for_loop(result);
  if (is_one_of(keyword, {"if", "while", "switch"})) {
    result.kind = keyword == "if"      ? Statement::Kind::If
                  : keyword == "while" ? Statement::Kind::While
                                       : Statement::Kind::Switch;
    tokens_.accept("constexpr");
    test_clause(result);
    result.children.push_back(body());
    if (keyword == "if") else_chain(result);
    return;
  }
  if (keyword == "do") {
    result.kind = Statement::Kind::DoWhile;
    result.children.push_back(body());
    tokens_.expect("while");
    test_clause(result);
  } else if (keyword == "return") {
    result.kind = Statement::Kind::Return;
    ++code_->returns;
    if (!tokens_.at(";")) result.expression = expression();
  } else if (keyword == "goto") {
    result.kind = Statement::Kind::Goto;
    result.label = tokens_.expect(Token::Kind::Name, "a label").text;
  } else {
    result.kind = keyword == "break" ? Statement::Kind::Break : Statement::Kind::Continue;
  }
  tokens_.expect(";");
}

/// What `if (`, `while (`, `switch (` or `for (` declares: at least one variable, and never a type alone.
Declaration Parser::clause_variables() {
  Specifiers type = specifiers();
  Declaration declared = variables(std::move(type), declarator());
  if (declared.declarators.empty()) tokens_.expected("a variable's name");
  return declared;
}

void Parser::test_clause(Statement& result) {
  tokens_.expect("(");
  // `if (a & b)` and `while (int(x) < 2)` declare nothing.
  if (at_declaration() && tokens_.peek(1).text != "(") {
    Declaration declared = clause_variables();
    const Name& name = declared.declarators.back().name;
    result.expression = Node{Node::Kind::Name, name.span, name};
    result.declaration = std::make_unique<Declaration>(std::move(declared));
  } else {
    result.expression = expression();
  }
  if (!result.setup && tokens_.accept(";")) {
    Statement setup{result.declaration ? Statement::Kind::Declaration : Statement::Kind::Expression,
                    result.expression->span};
    setup.declaration = std::move(result.declaration);
    setup.expression = std::exchange(result.expression, expression());
    result.setup = std::make_unique<Statement>(std::move(setup));
  }
  tokens_.expect(")");
}

void Parser::for_loop(Statement& result) {
  tokens_.expect("(");
  Statement setup{Statement::Kind::Empty, tokens_.peek().span};
  if (at_declaration()) {
    setup.kind = Statement::Kind::Declaration;
    setup.declaration = std::make_unique<Declaration>(clause_variables());
  } else if (!tokens_.at(";")) {
    setup.kind = Statement::Kind::Expression;
    setup.expression = expression();
  }
  if (setup.declaration && tokens_.accept(":")) {
    const std::vector<Declarator>& declared = setup.declaration->declarators;
    if (declared.size() > 1 || declared[0].initializer) {
      tokens_.fail(declared.back().name.span, "a loop over a range declares one variable, with no value");
    }
    result.kind = Statement::Kind::ForEach;
    result.declaration = std::move(setup.declaration);
    result.expression = expression();
  } else {
    result.kind = Statement::Kind::While;
    result.setup = std::make_unique<Statement>(std::move(setup));
    tokens_.expect(";");
    if (!tokens_.at(";")) result.expression = expression();
    tokens_.expect(";");
    if (!tokens_.at(")")) result.step = std::make_unique<Node>(expression());
  }
  tokens_.expect(")");
  result.children.push_back(body());
}

void Parser::labelled(Statement& result, bool in_block) {
  const Token& first = tokens_.next();
  result.kind = is_one_of(first.text, {"case", "default"}) ? Statement::Kind::Case : Statement::Kind::Label;
  result.label = first.text;
  if (first.text == "case") result.expression = assignment();
  if (result.kind == Statement::Kind::Label && !code_->labels.emplace(first.text, first.span).second) {
    tokens_.fail(first.span, fmt::format("the label '{}' is defined twice", first.text));
  }
  tokens_.expect(":");
  if (in_block) return;
  const Tokens::Nested nested(tokens_, Tokens::Level::Statement);
  result.children.push_back(body());
}

void Parser::assembly(Statement& result) {
  const Span first = tokens_.next().span;
  while (tokens_.accept("volatile") || tokens_.accept("__volatile__") || tokens_.accept("__volatile"))
    result.is_volatile = true;
  tokens_.expect("(");
  std::vector<Node> parts;
  const auto unquoted = [&] {
    const Token& string = tokens_.expect(Token::Kind::String, "a string");
    return Name{{}, string.text.substr(1, string.text.size() - 2), string.span};
  };
  do {
    parts.push_back(make(Node::Kind::String, first, unquoted(), {}));
  } while (tokens_.at(Token::Kind::String));
  // As GCC has it, assembly with no list of operands may touch any memory.
  result.clobbers_memory = tokens_.at(")");
  while (!tokens_.accept(")")) {
    if (tokens_.accept(":") || tokens_.accept("::") || tokens_.accept(",")) continue;
    Name constraint = unquoted();
    result.clobbers_memory = result.clobbers_memory || constraint.last == "memory";
    if (tokens_.at("("))
      parts.push_back(join(Node::Kind::Designated, first, std::move(constraint), primary()));
  }
  result.kind = Statement::Kind::Assembly;
  result.expression = make(Node::Kind::Parentheses, first, {}, std::move(parts));
  tokens_.expect(";");
}

}  // namespace fenceline::parse::clike
