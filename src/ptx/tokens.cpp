#include "ptx/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fenceline::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}
bool is_one_of(char c, std::string_view all) { return all.find(c) != std::string_view::npos; }

}  // namespace

Tokens::Tokens(const Source& source) : source_(source), text_(source.text()), at_(source.start()) { take(); }

char Tokens::letter(std::uint32_t ahead) const {
  return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
}

void Tokens::skip_blanks() {
  for (;;) {
    const std::string_view rest = text_.substr(at_);
    if (is_one_of(letter(), " \t\r\n\f\v")) {
      ++at_;
    } else if (rest.starts_with("//") || rest.starts_with("@@DWARF")) {
      at_ += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) fail({at_, at_ + 2}, "this comment has no end");
      at_ += end + 2;
    } else {
      return;
    }
  }
}

void Tokens::skip_word() {
  for (++at_; is_in_word(letter());) ++at_;
}

void Tokens::skip_number() {
  const bool is_decimal = letter() != '0' || !is_one_of(letter(1), "xXfFdDbB");
  while (is_in_word(letter()) || (is_decimal && letter() == '.'))
    at_ += is_decimal && is_one_of(letter(), "eE") && is_one_of(letter(1), "+-") ? 2 : 1;
}

void Tokens::skip_string() {
  const std::uint32_t begin = at_++;
  for (; letter() != '"'; at_ += letter() == '\\' ? 2 : 1) {
    if (letter() == '\0' || is_one_of(letter(), "\r\n")) fail({begin, begin + 1}, "this string has no end");
  }
  ++at_;
}

Token::Kind Tokens::scan() {
  using enum Token::Kind;
  const char first = letter();
  if (first == '\0') return End;
  // ".2d" is a modifier after a word, and ".5" a number elsewhere.
  if (is_digit(first) || (first == '.' && is_digit(letter(1)) && (at_ == 0 || !is_in_word(text_[at_ - 1])))) {
    skip_number();
    return Number;
  }
  if (first == '.' && is_in_word(letter(1))) {
    for (skip_word(); letter() == ':' && letter(1) == ':'; skip_word()) ++at_;
    return Dotted;
  }
  if (is_in_word(first) || (first == '%' && is_in_word(letter(1)))) {
    skip_word();
    return Name;
  }
  if (first == '"') {
    skip_string();
    return String;
  }
  if (first == '#') fail({at_, at_ + 1}, "PTX has no preprocessor of its own: run the file through 'cpp -P'");
  if (!is_one_of(first, "{}[]()<>,;:@!|&^~+-*/%=?"))
    fail({at_, at_ + 1}, "this character has no meaning in PTX");
  constexpr std::array<std::string_view, 8> pairs = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  at_ += std::ranges::count(pairs, text_.substr(at_, 2)) > 0 ? 2 : 1;
  return Sign;
}

Token Tokens::take() {
  const Token taken = next_;
  previous_ = taken.span;
  skip_blanks();
  const std::uint32_t begin = at_;
  const Token::Kind kind = scan();
  next_ = {kind, text_.substr(begin, at_ - begin), {begin, at_}};
  if (kind == Token::Kind::Dotted || kind == Token::Kind::String) next_.text.remove_prefix(1);
  if (kind == Token::Kind::String) next_.text.remove_suffix(1);
  return taken;
}

bool Tokens::accept(std::string_view sign) {
  if (!at(sign)) return false;
  take();
  return true;
}

bool Tokens::accept_dotted(std::string_view word) {
  if (!at(Token::Kind::Dotted) || next_.text != word) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view sign) {
  if (accept(sign)) return;
  if (sign == ";") fail({previous_.end, previous_.end}, "expected ';'");
  fail_expecting(fmt::format("'{}'", sign));
}

Token Tokens::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take();
}

void Tokens::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::End))
    fail({previous_.end, previous_.end}, fmt::format("expected {} before the end of the file", what));
  fail(next_.span, fmt::format("expected {}, not '{}'", what, source_.text(next_.span)));
}

}  // namespace fenceline::ptx
