#include "fix/patch/find_sites.hpp"

#include <algorithm>
#include <array>

namespace fenceline::fixes {
namespace {

using Offset = CodeText::Offset;
using SiteKind = OperationSite::Kind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool has_part(std::string_view name, std::string_view part) {
  return name.find(part) != std::string_view::npos;
}

/// What a function of C, a built-in or a method of an atomic does, going by its name.
std::optional<SiteKind> kind_named(std::string_view name) {
  const bool is_function =
      name.starts_with("atomic_") || name.starts_with("__atomic_") || name.starts_with("__c11_atomic_");
  const auto is = [&](std::string_view stem) {
    return is_function ? has_part(name, stem) : name.starts_with(stem);
  };
  if (name == "fence" || (is_function && has_part(name, "thread_fence"))) return SiteKind::Fence;
  if (is("compare_exchange")) return SiteKind::CompareExchange;
  if (name == "fetch_update") return std::nullopt;
  if (is("exchange") || is("fetch") || is("test_and_set") || name == "swap") return SiteKind::Update;
  if (is("store") || is("clear")) return SiteKind::Store;
  if (is("load") || is("test")) return SiteKind::Load;
  return std::nullopt;
}

/// The length of the `::`, `.` or `->` that starts at `at`, or 0.
Offset joint_at(const CodeText& code, Offset at) {
  if (code[at] == '.') return 1;
  return (code[at] == ':' && code[at + 1] == ':') || (code[at] == '-' && code[at + 1] == '>') ? 2 : 0;
}

/// The start of the qualifiers, or of the object, of the name that starts at `at`.
Offset start_of_operand(const CodeText& code, Offset at) {
  while (true) {
    const Offset end = code.skip_back(at);
    const Offset joint = joint_at(code, end - 1) == 1 ? 1 : joint_at(code, end - 2) == 2 ? 2 : 0;
    if (joint == 0) return at;
    at = code.skip_back(end - joint);
    while ((code[at - 1] == ')' || code[at - 1] == ']') && code.partner(at - 1) != CodeText::nowhere)
      at = code.partner(at - 1);
    at = code.word_before(at).begin;
  }
}

bool spells_order(std::string_view text) {
  return (has_part(text, "memory_order") || text.starts_with("__ATOMIC_")) &&
         text.find_first_of("(?") == std::string_view::npos;
}

/// How many of a call's last arguments are orders. Unset if the call is not known to take any.
std::optional<std::size_t> orders_given(const CodeText& code, const OperationSite& site) {
  const std::string_view name = code.text(site.name);
  const std::size_t count = site.arguments.size();
  const std::size_t most = site.kind == SiteKind::CompareExchange ? 2 : 1;
  const bool is_method =
      code[code.skip_back(site.name.begin) - 1] == '.' || code[code.skip_back(site.name.begin) - 1] == '>';
  if (kind_named(name) == site.kind && is_method) {
    const bool has_no_operand = site.kind == SiteKind::Load || is_one_of(name, {"clear", "test_and_set"});
    const std::size_t operands = has_no_operand ? 0 : most;
    return count >= operands && count <= operands + most ? std::optional(count - operands) : std::nullopt;
  }
  if (count < most) return std::nullopt;
  // A macro of the user's own will do, if it is given the orders.
  if (std::all_of(site.arguments.end() - static_cast<std::ptrdiff_t>(most), site.arguments.end(),
                  [&](Span span) { return spells_order(code.text(span)); }))
    return most;
  if (kind_named(name) != site.kind) return std::nullopt;
  if (site.kind == SiteKind::Fence || name.ends_with("_explicit") || name.starts_with("__")) return most;
  return name.starts_with("atomic_") && site.mode.order == Order::SeqCst ? std::optional<std::size_t>(0)
                                                                         : std::nullopt;
}

std::optional<OperationSite> call_named_at(const CodeText& code, Span name, const LoadedShape& shape) {
  const Offset open = code.skip_forward(name.end);
  if (name.begin == name.end || code[open] != '(' || code.partner(open) == CodeText::nowhere)
    return std::nullopt;
  OperationSite site{.kind = shape.kind,
                     .whole = {start_of_operand(code, name.begin), code.partner(open) + 1},
                     .name = name,
                     .arguments = code.arguments(open),
                     .mode = {.order = shape.order},
                     .failure = shape.failure};
  const std::optional<std::size_t> orders = orders_given(code, site);
  if (!orders || code.has_directive(site.whole)) return std::nullopt;
  if (*orders > 0) site.order = site.arguments[site.arguments.size() - *orders];
  if (*orders > 1) site.failure_order = site.arguments.back();
  if (*orders == 0 && code.text(name).starts_with("atomic_"))
    site.spelling = OperationSite::Spelling::Function;
  return site;
}

/// Whether the text has a call, or may skip what follows.
bool may_do_more(const CodeText& code, Span span) {
  for (Offset at = span.begin; at < span.end; ++at) {
    const Span callee = code.word_before(code.skip_back(at));
    if (code[at] == '(' && callee.begin != callee.end &&
        !is_one_of(code.text(callee), {"if", "return", "sizeof"}))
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

}  // namespace

Span find_operand(const CodeText& code, Offset at) {
  Offset end = code.word_from(at).end;
  while (true) {
    const Offset next = code.skip_forward(end + (code[end] == '!' && code[end + 1] == '(' ? 1 : 0));
    if (const Offset joint = joint_at(code, next); joint > 0) {
      end = code.word_from(code.skip_forward(next + joint)).end;
    } else if ((code[next] == '(' || code[next] == '[') && code.partner(next) != CodeText::nowhere) {
      end = code.partner(next) + 1;
    } else {
      return {start_of_operand(code, at), end};
    }
  }
}

std::optional<OperationSite> find_call(const CodeText& code, Offset at, const LoadedShape& shape) {
  Span name = code.word_from(at);
  while (code[name.end] == ':' && code[name.end + 1] == ':') name = code.word_from(name.end + 2);
  if (std::optional<OperationSite> site = call_named_at(code, name, shape)) return site;
  // All that is in the arguments of a macro, such as `assert`, has the place of the macro's name.
  if (code[code.skip_forward(name.end)] != '(') return std::nullopt;
  std::vector<OperationSite> inside;
  const Offset end = find_operand(code, at).end;
  for (Offset next = name.end; next < end; next = std::max(next + 1, code.word_from(next).end)) {
    if (std::optional<OperationSite> site = call_named_at(code, code.word_from(next), shape))
      inside.push_back(std::move(*site));
  }
  return inside.size() == 1 ? std::optional(inside.front()) : std::nullopt;
}

std::optional<FencedStatement> find_statement(const CodeText& code, Span operation) {
  const Offset after = code.skip_forward(operation.end);
  if (code[after] == ';' && is_bare_body(code, operation.begin))
    return FencedStatement{{{operation.begin, after + 1}, false}, true};

  Offset begin = operation.begin;
  while (begin > 0 && std::string_view(";{}").find(code[begin - 1]) == std::string_view::npos) --begin;
  if (code[code.enclosing(begin)] != '{') return std::nullopt;
  begin = code.skip_forward(begin);
  const std::string_view first = code.text(code.word_from(begin));
  const bool has_label = code[code.word_from(begin).end] == ':' && code[code.word_from(begin).end + 1] != ':';
  if ((first.empty() && code[begin] != '*') || has_label ||
      is_one_of(first, {"while", "for", "do", "else", "case", "switch", "static"}) ||
      may_do_more(code, {begin, operation.begin}) || code.has_directive({begin, operation.end}))
    return std::nullopt;
  if (first == "if" || first == "return") {
    // In the body of an `if`, the operation may not run.
    const bool is_reached = first == "return" || !has_part(code.text({begin, operation.begin}), ")");
    return is_reached ? std::optional(FencedStatement{{{begin, operation.end}}}) : std::nullopt;
  }
  Offset end = operation.end;
  while (end < code.size() && code[end] != ';') ++end;
  if (end == code.size() || may_do_more(code, {operation.end, end}) || code.has_directive({begin, end}))
    return std::nullopt;
  return FencedStatement{{{begin, end + 1}}, true};
}

}  // namespace fenceline::fixes
