#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace fenceline {

/// The same as `==`. Parsers compare each token with many words that it is not, and for most of those this
/// calls no function.
constexpr bool same_text(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || (a[0] == b[0] && (a.size() == 1 || a == b)));
}

struct Token {
  enum class Kind : std::uint8_t { Name, Number, String, Character, Symbol, Directive, End };

  Kind kind = Kind::End;
  /// Whether it is the first token on its line.
  bool starts_line = false;
  /// The text as it was typed: a string keeps its quotes, and a number its base and suffix.
  std::string_view text;
  Span span;
};

/// What differs between the kinds of file. All have `//`, `/* */` and `(* *)` comments.
enum class Syntax {
  /// Inside braces, `(*` opens a comment only before white space. A line that starts with `#` is one
  /// `Directive`, unless it is `#define` or `#undef`.
  CLike,
  /// `||` is two symbols between cells; a condition joins them again with `Tokens::accept_pair`.
  Columns,
  /// Names may hold `-` and `.`; `#` starts a comment.
  Cat,
};

/// The offset of the next token at or after `offset`, past white space, comments and directives.
std::uint32_t skip_blanks(const Source& source, std::uint32_t offset, Syntax syntax);

/// The tokens from `offset` on. The last is `End`. They point into `source`.
std::vector<Token> tokenize(const Source& source, std::uint32_t offset, Syntax syntax);

/// A cursor over tokens, for recursive descent.
class Tokens {
 public:
  Tokens(const Source& source, std::vector<Token> tokens) : source_(&source), tokens_(std::move(tokens)) {}

  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] const Token& peek() const { return tokens_[position_]; }
  /// Past the end, it gives the `End` token.
  [[nodiscard]] const Token& peek(std::size_t ahead) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] const Token& previous() const { return tokens_[position_ == 0 ? 0 : position_ - 1]; }
  [[nodiscard]] bool at(std::string_view text) const { return same_text(peek().text, text); }
  [[nodiscard]] bool at(Token::Kind kind) const { return peek().kind == kind; }
  [[nodiscard]] std::size_t position() const { return position_; }
  void rewind(std::size_t position) { position_ = std::min(position, tokens_.size() - 1); }

  /// Returns the token at the cursor, and moves past it unless it is `End`.
  const Token& next() { return at(Token::Kind::End) ? peek() : tokens_[position_++]; }
  /// Moves past the next token if it is `text`.
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    next();
    return true;
  }
  /// Accepts two adjacent tokens that are both `text`.
  bool accept_pair(std::string_view text);
  const Token& expect(std::string_view text);
  /// `what` completes "expected ...".
  const Token& expect(Token::Kind kind, std::string_view what);

  /// Throws "expected WHAT, found ..." at the next token.
  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(Span span, const std::string& message) const;

  /// The value of a `Number` token: decimal, `0x`, `0b` or octal, with any `'` and integer suffix.
  [[nodiscard]] std::uint64_t number(const Token& token) const;

  /// The kinds of nesting. Each is counted against the limit separately.
  enum class Level : std::uint8_t { Expression, Statement, Declaration };

  /// Counts one level of nesting for as long as it lives, and fails past the limit.
  class Nested {
   public:
    explicit Nested(Tokens& tokens, Level level = Level::Expression);
    ~Nested() { --depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    int& depth_;
  };

 private:
  const Source* source_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::array<int, 3> depths_{};
};

}  // namespace fenceline
