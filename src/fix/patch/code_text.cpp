#include "fix/patch/code_text.hpp"

#include <algorithm>
#include <cctype>

namespace fenceline::fixes {
namespace {

bool is_blank(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }
bool is_in_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}
/// 1 for a bracket that opens, and -1 for one that closes.
int nesting_of(char c) {
  return c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
}

std::size_t end_of_line(const std::string& text, std::size_t at) {
  while (at < text.size() && text[at] != '\n')
    at += text[at] != '\\' ? 1 : text.compare(at + 1, 2, "\r\n") == 0 ? 3 : 2;
  return std::min(at, text.size());
}

std::size_t past(const std::string& text, std::string_view closing, std::size_t from) {
  const std::size_t found = text.find(closing, from);
  return found == std::string::npos ? text.size() : found + closing.size();
}

}  // namespace

CodeText::CodeText(const Source& source) : text_(source.text()), is_rust_(source.name().ends_with(".rs")) {
  std::fill_n(text_.begin(), source.start(), ' ');
  bool starts_line = true;
  for (std::size_t at = 0; at < text_.size();) {
    const bool is_directive = !is_rust_ && starts_line && text_[at] == '#';
    const bool is_quote = text_[at] == '"' || text_[at] == '\'';
    if (is_directive) directives_.push_back(static_cast<Offset>(at));
    const std::size_t end = is_directive || text_.compare(at, 2, "//") == 0 ? end_of_line(text_, at)
                            : text_.compare(at, 2, "/*") == 0               ? past(text_, "*/", at + 2)
                            : is_quote                                      ? end_of_literal(at)
                                                                            : at;
    // A literal stays a word, so that it is still an argument.
    std::fill(text_.data() + at, text_.data() + end, is_quote ? '0' : ' ');
    starts_line = text_[at] == '\n' || (starts_line && is_blank(text_[at]));
    at = std::max(end, at + 1);
  }
}

/// Gives `at` itself for the apostrophe of a lifetime, or of a long number.
std::size_t CodeText::end_of_literal(std::size_t at) const {
  const char quote = text_[at];
  const Span prefix = word_before(static_cast<Offset>(at));
  if (quote == '\'') {
    const bool is_in_number =
        prefix.begin != prefix.end && std::isdigit(static_cast<unsigned char>(text_[prefix.begin])) != 0;
    const bool is_character = text_[at + 1] == '\\' || (at + 2 < text_.size() && text_[at + 2] == '\'');
    if (is_in_number || !is_character) return at;
  } else if (text(prefix).ends_with('R')) {
    const std::size_t open = std::min(text_.find('(', at), text_.size());
    return past(text_, ')' + text_.substr(at + 1, open - at - 1) + '"', open);
  } else if (const std::size_t last = at == 0 ? at : text_.find_last_not_of('#', at - 1);
             last < at && text_[last] == 'r') {
    return past(text_, '"' + text_.substr(last + 1, at - last - 1), at + 1);
  }
  for (++at; at < text_.size() && text_[at] != quote;) at += text_[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text_.size());
}

bool CodeText::has_directive(Span span) const {
  const auto next = std::ranges::lower_bound(directives_, span.begin);
  return next != directives_.end() && *next < span.end;
}

CodeText::Offset CodeText::skip_forward(Offset at) const {
  while (at < size() && is_blank(text_[at])) ++at;
  return at;
}

CodeText::Offset CodeText::skip_back(Offset at) const {
  while (at > 0 && is_blank(text_[at - 1])) --at;
  return at;
}

Span CodeText::word_from(Offset at) const {
  Span word{at, at};
  while (is_in_word((*this)[word.end])) ++word.end;
  return word;
}

Span CodeText::word_before(Offset at) const {
  Span word{at, at};
  while (is_in_word((*this)[word.begin - 1])) --word.begin;
  return word;
}

CodeText::Offset CodeText::partner(Offset at) const {
  if (nesting_of((*this)[at]) < 0) return enclosing(at);
  for (int depth = 0; at < size(); ++at) {
    depth += nesting_of(text_[at]);
    if (depth == 0) return at;
  }
  return nowhere;
}

CodeText::Offset CodeText::enclosing(Offset at) const {
  for (int depth = 0; at-- > 0;) {
    depth += nesting_of(text_[at]);
    if (depth > 0) return at;
  }
  return nowhere;
}

std::vector<Span> CodeText::arguments(Offset open) const {
  const Offset close = partner(open);
  std::vector<Span> all;
  Offset begin = open + 1;
  for (Offset at = begin; close != nowhere && at <= close; ++at) {
    if (nesting_of(text_[at]) > 0) at = partner(at);
    // The arguments of a template have commas too. It is taken for one if `>` closes it before a bracket or a
    // scope.
    if (text_[at] == '<') {
      const std::size_t end = text_.find_first_of(">;)", at);
      if (end < close && text_[end] == '>' &&
          std::string_view("({:>").find(text_[end + 1]) != std::string_view::npos)
        at = static_cast<Offset>(end);
    }
    if (text_[at] != ',' && at != close) continue;
    if (skip_forward(begin) < at) all.push_back({skip_forward(begin), skip_back(at)});
    begin = at + 1;
  }
  return all;
}

}  // namespace fenceline::fixes
