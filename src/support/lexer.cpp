#include "support/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "support/limits.hpp"

namespace fenceline {
namespace {

// The longest come first. `>>` is left for the parser to join, since it may also close two templates.
constexpr std::array<std::string_view, 23> long_symbols = {"<<<", "<<=", "^=", "/\\", "\\/", "::", "->", "++",
                                                           "--",  "<<",  "<=", ">=",  "==",  "!=", "&&", "||",
                                                           "+=",  "-=",  "*=", "/=",  "%=",  "&=", "|="};
constexpr std::string_view no_break_space = "\xC2\xA0";

/// A table that says for each byte whether it is one of `members`.
class Characters {
 public:
  constexpr explicit Characters(std::string_view members) {
    for (const unsigned char c : members) has_[c] = true;
  }
  constexpr bool operator()(char c) const { return has_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> has_{};
};

constexpr Characters is_digit("0123456789");
constexpr Characters is_in_word("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$");
constexpr Characters is_blank_within_line(" \t\v\f");
/// The first characters of all that `skip_comment` skips.
constexpr Characters may_start_comment("/#(\\\xC2");
/// The second characters of all longer symbols, in any syntax.
constexpr Characters may_continue_symbol("<=\\/:>+-&|");

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return is_blank_within_line(c) || is_line_end(c); }

class Scanner {
 public:
  Scanner(const Source& source, std::uint32_t offset, Syntax syntax)
      : source_(source), text_(source.text()), at_(offset), syntax_(syntax) {}

  std::uint32_t skip_blanks() {
    do {
      skip_all(is_blank_within_line);
    } while (skip_line_end() || (may_start_comment(ahead(0)) && skip_comment()));
    return at_;
  }

  std::uint32_t skip_blanks_and_directives() {
    for (skip_blanks(); at_directive() && !looking_at("#if"); skip_blanks()) scan_directive();
    return at_;
  }

  Token next() {
    const std::uint32_t begin = skip_blanks();
    Token token{scan(), fresh_line_};
    token.span = {begin, at_};
    token.text = text_.substr(begin, at_ - begin);
    fresh_line_ = false;
    return token;
  }

 private:
  [[nodiscard]] char ahead(std::size_t count) const {
    return at_ + count < text_.size() ? text_[at_ + count] : '\0';
  }
  [[nodiscard]] bool looking_at(std::string_view word) const {
    return ahead(0) == word[0] && text_.substr(at_).starts_with(word);
  }
  /// The length of a backslash with its line end, which joins two lines of C; or 0.
  [[nodiscard]] std::uint32_t splice_length() const {
    if (syntax_ != Syntax::CLike || ahead(0) != '\\' || !is_line_end(ahead(1))) return 0;
    return ahead(1) == '\r' && ahead(2) == '\n' ? 3 : 2;
  }
  [[nodiscard]] bool at_line_end() const { return at_ >= text_.size() || is_line_end(text_[at_]); }
  void skip_all(const Characters& is_skipped) {
    std::size_t end = at_;
    while (end < text_.size() && is_skipped(text_[end])) ++end;
    at_ = end;
  }
  bool skip_line_end() {
    if (!is_line_end(ahead(0))) return false;
    fresh_line_ = true;
    ++at_;
    return true;
  }
  void skip_line() {
    while (!at_line_end()) at_ += std::max(1U, splice_length());
  }

  [[nodiscard]] bool at_directive() const {
    if (syntax_ != Syntax::CLike || !fresh_line_ || ahead(0) != '#') return false;
    const std::string_view name =
        text_.substr(std::min(text_.find_first_not_of(" \t", at_ + 1), text_.size()));
    return !name.starts_with("define") && !name.starts_with("undef");
  }

  Token::Kind scan_directive() {
    while (!at_line_end() && !looking_at("//")) {
      if (looking_at("/*")) {
        skip_block("*/", {});
      } else {
        at_ += std::max(1U, splice_length());
      }
    }
    return Token::Kind::Directive;
  }

  bool skip_comment() {
    if (looking_at("//") || (ahead(0) == '#' && syntax_ == Syntax::Cat)) {
      skip_line();
    } else if (looking_at("/*")) {
      skip_block("*/", {});
    } else if (looking_at("(*") && (syntax_ != Syntax::CLike || braces_ == 0 || is_blank(ahead(2)))) {
      skip_block("*)", syntax_ == Syntax::Cat ? "(*" : "");
    } else if (looking_at(no_break_space)) {
      at_ += no_break_space.size();
    } else if (splice_length() > 0) {
      at_ += splice_length();
    } else {
      return false;
    }
    return true;
  }

  void skip_block(std::string_view close, std::string_view nested_open) {
    const Span open{at_, at_ + 2};
    at_ += 2;
    for (int depth = 1; depth > 0;) {
      while (at_ < text_.size() && text_[at_] != '*' && text_[at_] != '(') ++at_;
      if (at_ >= text_.size())
        throw source_.error(open, fmt::format("this comment is never closed by '{}'", close));
      const int change =
          looking_at(close) ? -1 : static_cast<int>(!nested_open.empty() && looking_at(nested_open));
      depth += change;
      at_ += change == 0 ? 1 : 2;
    }
  }

  Token::Kind scan() {
    if (at_ >= text_.size()) return Token::Kind::End;
    if (at_directive()) return scan_directive();
    const char first = text_[at_];
    if (is_in_word(first)) {
      for (skip_all(is_in_word); joins_word(first); skip_all(is_in_word)) ++at_;
      return is_digit(first) ? Token::Kind::Number : Token::Kind::Name;
    }
    if (first == '"' || (first == '\'' && syntax_ == Syntax::CLike)) return scan_quoted(first);
    if (first < '!' || first > '~') {
      throw source_.error({at_, at_ + 1}, "unexpected character: outside comments and strings, use ASCII");
    }
    braces_ += static_cast<int>(first == '{') - static_cast<int>(first == '}');
    at_ += symbol_length();
    return Token::Kind::Symbol;
  }

  /// Whether the next character is punctuation that belongs to a word that starts with `first`.
  [[nodiscard]] bool joins_word(char first) const {
    const char c = ahead(0);
    if (is_digit(first)) return (c == '\'' || c == '.') && syntax_ == Syntax::CLike && is_digit(ahead(1));
    return syntax_ == Syntax::Cat && (c == '.' || c == '\'' || (c == '-' && ahead(1) != '>'));
  }

  Token::Kind scan_quoted(char quote) {
    const Span open{at_, at_ + 1};
    for (++at_; ahead(0) != quote; at_ += ahead(0) == '\\' && syntax_ == Syntax::CLike ? 2 : 1) {
      if (at_ >= text_.size()) throw source_.error(open, "this quotation is never closed");
    }
    ++at_;
    return quote == '"' ? Token::Kind::String : Token::Kind::Character;
  }

  [[nodiscard]] std::uint32_t symbol_length() const {
    if (!may_continue_symbol(ahead(1))) return 1;
    if (syntax_ == Syntax::Cat) return looking_at("^-1") ? 3 : looking_at("->") || looking_at("||") ? 2 : 1;
    for (const std::string_view symbol : long_symbols) {
      if (symbol[0] != text_[at_] || (symbol == "||" && syntax_ == Syntax::Columns)) continue;
      if (looking_at(symbol)) return symbol.size();
    }
    return 1;
  }

  const Source& source_;
  std::string_view text_;
  std::uint32_t at_;
  Syntax syntax_;
  int braces_ = 0;
  bool fresh_line_ = true;
};

}  // namespace

std::uint32_t skip_blanks(const Source& source, std::uint32_t offset, Syntax syntax) {
  return Scanner(source, offset, syntax).skip_blanks_and_directives();
}

std::vector<Token> tokenize(const Source& source, std::uint32_t offset, Syntax syntax) {
  Scanner scanner(source, offset, syntax);
  std::vector<Token> tokens;
  tokens.reserve((source.text().size() - offset) / 3 + 1);
  do {
    tokens.push_back(scanner.next());
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

bool Tokens::accept_pair(std::string_view text) {
  if (!at(text) || peek(1).text != text || peek().span.end != peek(1).span.begin) return false;
  position_ += 2;
  return true;
}

const Token& Tokens::expect(std::string_view text) {
  if (!at(text)) expected(fmt::format("'{}'", text));
  return next();
}

const Token& Tokens::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) expected(what);
  return next();
}

void Tokens::expected(std::string_view what) const {
  constexpr std::size_t shown = 40;
  if (at(Token::Kind::End))
    fail(previous().span, fmt::format("expected {}, found the end of the file", what));
  fail(peek().span, fmt::format("expected {}, found '{}'", what, peek().text.substr(0, shown)));
}

void Tokens::fail(Span span, const std::string& message) const { throw source_->error(span, message); }

std::uint64_t Tokens::number(const Token& token) const {
  std::string digits(token.text.substr(0, token.text.find_last_not_of("uUlLzZ") + 1));
  std::erase(digits, '\'');
  const char radix = digits.size() > 1 && digits[0] == '0' ? static_cast<char>(digits[1] | ' ') : 'd';
  const int base = radix == 'x' ? 16 : radix == 'b' ? 2 : radix == 'd' ? 10 : 8;
  const char* const end = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto [stop, error] =
      std::from_chars(digits.data() + (base == 16 || base == 2 ? 2 : 0), end, value, base);
  if (error == std::errc::result_out_of_range) fail(token.span, "this number does not fit in 64 bits");
  if (digits.find('.') != std::string::npos)
    fail(token.span, "floating point is not supported: use an integer");
  if (error != std::errc() || stop != end)
    fail(token.span, fmt::format("'{}' is not an integer", token.text));
  return value;
}

Tokens::Nested::Nested(Tokens& tokens, Level level)
    : depth_(tokens.depths_[static_cast<std::size_t>(level)]) {
  if (depth_ >= limits::nesting) {
    tokens.fail(tokens.peek().span,
                fmt::format("nested deeper than the limit of {} levels", limits::nesting));
  }
  ++depth_;
}

}  // namespace fenceline
