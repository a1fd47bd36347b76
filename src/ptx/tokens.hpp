#pragma once

#include <string>

#include "support/source.hpp"

namespace fenceline::ptx {

struct Token {
  /// A `Dotted` word is a directive or a modifier. Its text leaves out the dot, and that of a `String` its
  /// quotes.
  enum class Kind : std::uint8_t { Name, Dotted, Number, String, Sign, End };
  Kind kind = Kind::End;
  std::string_view text;
  Span span;
};

/// The tokens of a file, made one at a time. All of these throw `Error`.
class Tokens {
 public:
  explicit Tokens(const Source& source);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] Span previous() const { return previous_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
  [[nodiscard]] bool at(std::string_view sign) const { return at(Token::Kind::Sign) && next_.text == sign; }
  Token take();
  bool accept(std::string_view sign);
  bool accept_dotted(std::string_view word);
  void expect(std::string_view sign);
  /// `what` is for the error: "a name".
  Token expect(Token::Kind kind, std::string_view what);

  [[noreturn]] void fail(Span span, const std::string& message) const { throw source_.error(span, message); }
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  [[nodiscard]] char letter(std::uint32_t ahead = 0) const;
  void skip_blanks();
  void skip_word();
  void skip_number();
  void skip_string();
  Token::Kind scan();

  const Source& source_;
  std::string_view text_;
  std::uint32_t at_;
  Token next_;
  Span previous_;
};

}  // namespace fenceline::ptx
