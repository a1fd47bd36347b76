#pragma once

#include <span>

#include "cat/syntax.hpp"
#include "support/lexer.hpp"

namespace fenceline::cat {

inline constexpr auto statement_words = std::to_array<std::string_view>(
    {"let", "acyclic", "irreflexive", "empty", "flag", "undefined_unless", "include", "procedure", "call",
     "if", "show", "unshow", "with", "forall", "enum", "instructions", "assert", "debug", "match"});
inline constexpr auto test_words = std::to_array<std::string_view>({"acyclic", "irreflexive", "empty"});

bool among(std::span<const std::string_view> words, const Token& token);
bool is_name(const Token& token);

/// Reads expressions, and the parts that statements share with them.
class ExpressionParser {
 public:
  explicit ExpressionParser(Tokens& tokens) : tokens_(tokens) {}

  Expression expression();
  /// One that ends at `word`, which is no keyword elsewhere.
  Expression expression_before(std::string_view word);
  Expression primary();
  /// `let`, up to any `in`.
  Expression bindings();
  Expression variant_test();
  /// Expressions with commas between them, up to `closer`.
  Expression list(Expression::Kind kind, Span first, std::string_view closer);

  std::string name();
  std::string tag();
  /// What comes before the `->` of an arm: a tag, or the wildcard.
  std::string arm();
  std::string quoted(std::string_view what);
  std::vector<std::string> parameters();
  /// Whether the `when` of a `let rec` comes next.
  [[nodiscard]] bool at_when(std::size_t ahead = 0) const;
  [[nodiscard]] Span since(Span first) const { return first.to(tokens_.previous().span); }

 private:
  Binding binding();
  Expression definition(std::string_view arrow);
  Expression tuple_or_expression();
  Expression condition();
  Expression variant_conjunction();
  Expression match();
  void add_collection_arms(Expression& match);
  Expression binary(std::size_t level);
  Expression unary();
  [[nodiscard]] bool starts_operand(std::size_t ahead) const;
  [[nodiscard]] bool at_addition() const;

  Tokens& tokens_;
  std::string_view last_word_;
};

}  // namespace fenceline::cat
