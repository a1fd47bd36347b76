#include "fix/patch/find_sites.hpp"

#include <algorithm>
#include <array>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

using Offset = CodeText::Offset;
using SiteKind = OperationSite::Kind;

/// The length of the `::`, `.` or `->` that starts at `at`, or 0.
Offset joint_at(const CodeText& code, Offset at) {
  if (code[at] == '.') return 1;
  return (code[at] == ':' && code[at + 1] == ':') || (code[at] == '-' && code[at + 1] == '>') ? 2 : 0;
}

/// Where the `<...>` begins that ends at `end`. Gives `end` if there is none.
Offset start_of_template_arguments(const CodeText& code, Offset end) {
  int depth = 0;
  for (Offset at = end; code[end - 1] == '>' && at-- > 0 && !has_part(";{}()", code.text({at, at + 1}));) {
    depth += code[at] == '>' ? 1 : code[at] == '<' ? -1 : 0;
    if (depth == 0) return at;
  }
  return end;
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
    at = code.word_before(start_of_template_arguments(code, at)).begin;
  }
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
  // Any function or macro will do, if it is given the orders.
  if (std::all_of(site.arguments.end() - static_cast<std::ptrdiff_t>(most), site.arguments.end(),
                  [&](Span span) { return order_named(code.text(span)).has_value(); }))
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

/// The name, with its object and its subscripts, that ends at `end`.
Span operand_before(const CodeText& code, Offset end) {
  Offset at = end;
  while (code[at - 1] == ']' && code.partner(at - 1) != CodeText::nowhere) at = code.partner(at - 1);
  const Span name = code.word_before(at);
  return name.begin == name.end ? Span{end, end} : Span{start_of_operand(code, name.begin), end};
}

/// Clang points at the start of an atomic that is read in C++, and at its last name in C.
std::optional<OperationSite> bare_read_at(const CodeText& code, Offset at, bool is_c) {
  const Span name = code.word_from(code[at] == '*' ? at + 1 : at);
  Span whole = find_operand(code, name.begin);
  if (code[at] == '*') whole.begin = at;
  const bool may_be_macro =
      std::ranges::none_of(code.text(name), [](char c) { return c >= 'a' && c <= 'z'; });
  // In C, what follows the name may be done to the pointer that has been read.
  const bool is_ambiguous = is_c && code[at] != '*' && whole.end != name.end;
  if (may_be_macro || is_ambiguous || code[whole.end - 1] == ')') return std::nullopt;
  return OperationSite{.whole = whole};
}

std::optional<OperationSite> increment_at(const CodeText& code, Offset at) {
  const Span name{at, at + 2};
  if (const Span object = operand_before(code, code.skip_back(at)); object.begin != object.end)
    return OperationSite{.whole = {object.begin, name.end}, .name = name, .arguments = {object}};
  const Span first = code.word_from(code.skip_forward(name.end));
  if (first.begin == first.end) return std::nullopt;
  const Span object = find_operand(code, first.begin);
  return OperationSite{.whole = {at, object.end}, .name = name, .arguments = {object}};
}

std::optional<OperationSite> assignment_at(const CodeText& code, Span name) {
  Span object = operand_before(code, code.skip_back(name.begin));
  if (object.begin == object.end) return std::nullopt;
  if (code[object.begin - 1] == '*') --object.begin;
  Offset end = name.end;
  for (; code[end] != ';'; ++end) {
    if (code[end] == '(' || code[end] == '[') end = code.partner(end);
    if (end >= code.size() || code[end] == ',' || code[end] == '{') return std::nullopt;
  }
  const Span value{code.skip_forward(name.end), code.skip_back(end)};
  return OperationSite{.whole = {object.begin, value.end}, .name = name, .arguments = {object, value}};
}

}  // namespace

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

std::optional<Order> order_named(std::string_view text) {
  struct Spellings {
    Order order;
    std::array<std::string_view, 4> ends;
  };
  using enum Order;
  static constexpr auto all = std::to_array<Spellings>(
      {{Relaxed, {"memory_order_relaxed", "memory_order::relaxed", "__ATOMIC_RELAXED", "Relaxed"}},
       {Acquire, {"memory_order_consume", "memory_order::consume", "__ATOMIC_CONSUME", "Acquire"}},
       {Acquire, {"memory_order_acquire", "memory_order::acquire", "__ATOMIC_ACQUIRE", "Acquire"}},
       {Release, {"memory_order_release", "memory_order::release", "__ATOMIC_RELEASE", "Release"}},
       {AcqRel, {"memory_order_acq_rel", "memory_order::acq_rel", "__ATOMIC_ACQ_REL", "AcqRel"}},
       {SeqCst, {"memory_order_seq_cst", "memory_order::seq_cst", "__ATOMIC_SEQ_CST", "SeqCst"}}});
  const auto is_spelled = [&](std::string_view end) {
    return text == end || (text.ends_with(end) && text[text.size() - end.size() - 1] == ':');
  };
  for (const auto& [order, ends] : all) {
    if (!has_part(text, "?") && std::ranges::any_of(ends, is_spelled)) return order;
  }
  return std::nullopt;
}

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

std::optional<LoadedShape> typed_shape(const CodeText& code, Offset at, SiteKind kind) {
  const std::optional<OperationSite> call = find_call(code, at, {kind, Order::SeqCst});
  if (!call) return std::nullopt;
  const std::optional<Order> order = call->order ? order_named(code.text(*call->order)) : Order::SeqCst;
  if (!order) return std::nullopt;
  if (kind != SiteKind::CompareExchange) return LoadedShape{kind, *order};
  const std::optional<Order> failure =
      call->failure_order ? order_named(code.text(*call->failure_order)) : implied_failure(*order);
  return failure ? std::optional(LoadedShape{kind, *order, *failure}) : std::nullopt;
}

std::optional<OperationSite> find_operator(const CodeText& code, Offset at, const LoadedShape& shape,
                                           bool is_c) {
  const std::string_view pair = code.text({at, at + 2});
  std::optional<OperationSite> site;
  if (shape.kind == SiteKind::Load) site = bare_read_at(code, at, is_c);
  if (shape.kind == SiteKind::Store && code[at] == '=') site = assignment_at(code, {at, at + 1});
  if (shape.kind == SiteKind::Update && is_one_of(pair, {"++", "--"})) site = increment_at(code, at);
  if (shape.kind == SiteKind::Update && is_one_of(pair, {"+=", "-=", "&=", "|=", "^="}))
    site = assignment_at(code, {at, at + 2});
  if (!site || shape.order != Order::SeqCst || code.has_directive(site->whole)) return std::nullopt;
  site->kind = shape.kind;
  site->spelling = OperationSite::Spelling::Operator;
  site->mode.order = shape.order;
  return site;
}

}  // namespace fenceline::fixes
