#pragma once

#include <fenceline/test.hpp>

#include <set>

#include "parse/clike/syntax/tree.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse::clike {

/// Recursive descent over the four C-like languages.
///
/// It tells a declaration from an expression by shape: `a * b;` declares, since as an expression it would do
/// nothing. So a variable may share its type's name, as C code often has it. Only `(name) - 1` needs to know
/// which names are types.
class Parser {
 public:
  Parser(Tokens& tokens, Language language) : tokens_(tokens), language_(language) {}

  /// Everything before the final condition.
  std::vector<Declaration> test();
  Node expression();

 private:
  // parse_declarations.cpp
  void top_level(std::vector<Declaration>& out);
  void shared_block(std::vector<Declaration>& out);
  std::optional<Declaration> herd_entry();
  Declaration typed_register();
  [[nodiscard]] bool at_thread() const;
  Declaration thread();
  std::vector<Declaration> braced_declarations(std::string_view record);
  /// `record` is the name of the enclosing class, if there is one.
  void declaration(std::vector<Declaration>& out, std::string_view record = {});
  Declaration namespace_definition();
  Declaration using_declaration();
  Declaration static_assertion();
  Declaration interface_block(Specifiers block);
  [[nodiscard]] bool at_special_member(std::string_view record) const;
  [[nodiscard]] bool at_parameters() const;
  Declaration function(Specifiers result, Declarator name);
  std::vector<TypeSyntax> parameters();
  Declaration variables(Specifiers type, Declarator first);
  void initializer(Declarator& target);

  // parse_types.cpp
  [[nodiscard]] bool is_specifier(std::string_view word) const;
  /// How many tokens from `ahead` on make a name with any template arguments; 0 if none do.
  [[nodiscard]] std::size_t type_name_length(std::size_t ahead) const;
  [[nodiscard]] bool at_declaration() const;
  /// Whether a type stands `ahead`, and is certainly not an expression.
  [[nodiscard]] bool at_type(std::size_t ahead) const;
  Name name();
  Specifiers specifiers(std::string_view record = {});
  bool qualifier(Specifiers& result);
  void alignments(std::vector<Node>& out);
  void layout(Specifiers& result);
  IntType integer_keywords(Specifiers& result);
  void named_type(Specifiers& result);
  void record_type(Specifiers& result);
  void enum_type(Specifiers& result);
  Declarator declarator();
  void declarator_name(Name& result);
  Node type_node();

  // parse_statements.cpp
  Code code();
  Statement statement(bool in_block = false);
  /// Whether the last token and the next come from one macro, whose span they then both have.
  [[nodiscard]] bool is_inside_macro() const { return tokens_.previous().span == tokens_.peek().span; }
  /// That of a function, a branch or a loop. Its braces add no level of nesting.
  Statement body();
  void else_chain(Statement& result);
  void keyword_statement(Statement& result);
  void simple_statement(Statement& result);
  void block(Statement& result);
  Declaration clause_variables();
  void test_clause(Statement& result);
  void for_loop(Statement& result);
  void labelled(Statement& result, bool in_block);
  void assembly(Statement& result);

  // parse_expressions.cpp
  Node assignment();
  Node binary(int lowest);
  /// The operator at the cursor, with `>>` and `>>=` joined from their two tokens.
  [[nodiscard]] Name peek_operator() const;
  void skip_operator(const Name& symbol);
  Node prefix();
  Node size_of();
  Node offset_of();
  [[nodiscard]] bool at_cast() const;
  Node postfix();
  Node primary();
  Node named();
  Node number();
  Node character();
  Node list(Node::Kind kind);
  Node make(Node::Kind kind, Span first, Name name, std::vector<Node> operands);
  template <typename... Nodes>
  Node join(Node::Kind kind, Span first, Name name, Nodes... nodes) {
    std::vector<Node> operands;
    operands.reserve(sizeof...(nodes));
    (operands.push_back(std::move(nodes)), ...);
    return make(kind, first, std::move(name), std::move(operands));
  }
  void refuse_unsupported() const;
  /// Counts an expression or statement, so that a huge test is refused before its whole tree is built.
  void count_node();

  [[nodiscard]] Span since(Span first) const { return first.to(tokens_.previous().span); }
  static Name name_of(const Token& token) { return {{}, token.text, token.span}; }

  Tokens& tokens_;
  Language language_;
  std::set<std::string_view> type_names_;
  Code* code_ = nullptr;
  std::size_t nodes_ = 0;
  /// There, `>` closes the list.
  bool in_template_arguments_ = false;
};

}  // namespace fenceline::parse::clike
