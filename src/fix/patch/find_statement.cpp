#include "fix/patch/find_statement.hpp"

namespace fenceline::fixes {
namespace {

using Offset = CodeText::Offset;

/// Whether the text has a call, or may skip what follows.
bool may_do_more(const CodeText& code, Span span) {
  for (Offset at = span.begin; at < span.end; ++at) {
    const Span callee = code.word_before(code.skip_back(at));
    if (code[at] == '(' && callee.begin != callee.end &&
        !is_one_of(code.text(callee), {"if", "while", "return", "sizeof"}))
      return true;
  }
  const std::string_view text = code.text(span);
  return text.find_first_of("?{}") != std::string_view::npos || has_part(text, "&&") ||
         has_part(text, "||") || has_part(text, "=>");
}

/// Whether a statement that starts at `at` is the bare body of an `if` or a loop.
bool is_bare_body(const CodeText& code, Offset at) {
  const Offset end = code.skip_back(at);
  if (code[end - 1] != ')') return is_one_of(code.text(code.word_before(end)), {"else", "do"});
  const Offset open = code.partner(end - 1);
  return open != CodeText::nowhere &&
         is_one_of(code.text(code.word_before(code.skip_back(open))), {"if", "for", "while"});
}

/// The first offset from `at` on that has the character, or the end of the text.
Offset next_of(const CodeText& code, char wanted, Offset at) {
  while (at < code.size() && code[at] != wanted) ++at;
  return at;
}

/// The body of the `if` or `while` that starts at `begin`. Unset unless the operation is in the condition.
std::optional<Span> body_after_condition(const CodeText& code, Offset begin, Span operation) {
  const Offset open = code.skip_forward(code.word_from(begin).end);
  const Offset close = code.is_rust() ? next_of(code, '{', operation.end) - 1 : code.partner(open);
  if (close == CodeText::nowhere || close + 1 < operation.end) return std::nullopt;
  const Offset first = code.skip_forward(close + 1);
  const Offset last = code[first] == '{' ? code.partner(first) : next_of(code, ';', first);
  return last < code.size() ? std::optional(Span{first, last + 1}) : std::nullopt;
}

/// A fence may follow a loop that only waits.
std::optional<FencedStatement> waiting_loop(const CodeText& code, Offset begin, Span body) {
  const bool is_block = code[body.begin] == '{';
  const bool is_simple = is_block || !has_part(code.text(body), "{");
  if (!is_simple || has_part(code.text(body), "=") || code.has_directive({begin, body.end}))
    return std::nullopt;
  if (code.text(code.word_from(code.skip_forward(body.end))) == "else") return std::nullopt;
  // With no body, it may be the end of a `do`.
  return FencedStatement{.site = {{begin, body.end}}, .takes_fence_before = code[body.begin] != ';'};
}

/// A fence that is to follow the condition goes where the work goes on: past an early exit, or into the
/// block.
FencedStatement branch(const CodeText& code, Offset begin, Span body) {
  const bool is_block = code[body.begin] == '{';
  const std::string_view first =
      code.text(code.word_from(code.skip_forward(body.begin + (is_block ? 1 : 0))));
  const bool has_else = code.text(code.word_from(code.skip_forward(body.end))) == "else";
  const bool is_exit = is_one_of(first, {"return", "continue", "break", "goto"}) &&
                       (is_block || !has_part(code.text(body), "{"));
  if (is_exit && !has_else && !code.has_directive({begin, body.end})) return {{{begin, body.end}}};
  if (is_block) return {.site = {{begin, body.begin + 1}}, .takes_fence_after = !has_else};
  return {.site = {{begin, code.skip_back(body.begin)}}, .takes_fence_after = false};
}

}  // namespace

std::optional<FencedStatement> find_statement(const CodeText& code, Span operation) {
  const Offset after = code.skip_forward(operation.end);
  if (code[after] == ';' && is_bare_body(code, operation.begin))
    return FencedStatement{{{operation.begin, after + 1}, false}};

  Offset begin = operation.begin;
  while (begin > 0 && !has_part(";{}", code.text({begin - 1, begin}))) --begin;
  if (code[code.enclosing(begin)] != '{') return std::nullopt;
  begin = code.skip_forward(begin);
  const Span word = code.word_from(begin);
  const std::string_view first = code.text(word);
  const bool has_label = code[word.end] == ':' && code[word.end + 1] != ':';
  if ((first.empty() && code[begin] != '*' && begin != operation.begin) || has_label ||
      is_one_of(first, {"for", "do", "else", "case", "switch", "match", "static"}) ||
      may_do_more(code, {begin, operation.begin}) || code.has_directive({begin, operation.end}))
    return std::nullopt;
  if (first == "return") return FencedStatement{.site = {{begin, operation.end}}, .takes_fence_after = false};
  if (first == "if" || first == "while") {
    const std::optional<Span> body = body_after_condition(code, begin, operation);
    if (!body) return std::nullopt;
    return first == "if" ? branch(code, begin, *body) : waiting_loop(code, begin, *body);
  }
  const Offset end = next_of(code, ';', operation.end);
  if (end == code.size() || may_do_more(code, {operation.end, end}) || code.has_directive({begin, end}))
    return std::nullopt;
  return FencedStatement{{{begin, end + 1}}};
}

}  // namespace fenceline::fixes
