// Orders, scopes and fences as C, C++ and CUDA spell them.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

using Kind = OperationSite::Kind;
using Spelling = OperationSite::Spelling;

/// What the test writes before an order's last word: `std::memory_order_`, `memory_order::`, `__ATOMIC_`.
std::optional<std::string> order_prefix(const Program& program, const OperationSite& site) {
  const std::string text = site.order ? take_out_comments(program.source->text(*site.order)).code : "";
  for (const std::string_view stem : {"memory_order_", "memory_order::", "__ATOMIC_"}) {
    const std::size_t at = text.rfind(stem);
    if (at != std::string::npos && text.find_first_of("(?") == std::string::npos)
      return text.substr(0, at + stem.size());
  }
  return std::nullopt;
}

/// The style of the test's first standard order, or else that of its language.
std::string usual_prefix(const Program& program) {
  for (const OperationSite& site : program.sites.operations) {
    const std::optional<std::string> prefix = order_prefix(program, site);
    if (prefix && !prefix->ends_with("ATOMIC_")) return *prefix;
  }
  return std::string(program.traits.notation.order_prefix);
}

std::string with_prefix(const std::string& prefix, Order order) {
  std::string word(c_order_word(order));
  if (prefix.ends_with("ATOMIC_"))
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::toupper(c); });
  return fmt::format("{}{}", prefix, word);
}

std::string spell_order(const Program& program, const OperationSite& site, Order order) {
  const bool is_built_in = program.source->text(site.name).starts_with("__atomic_");
  return with_prefix(order_prefix(program, site).value_or(is_built_in ? "__ATOMIC_" : usual_prefix(program)),
                     order);
}

void rewrite_scope(TextEditor& editor, Span typed, Scope scope, Span owner) {
  const std::string text = take_out_comments(editor.text(typed)).code;
  const std::size_t stem = text.rfind("thread_scope_");
  const char* const word = scope == Scope::Workgroup ? "block" : scope == Scope::Device ? "device" : "system";
  editor.replace(typed,
                 fmt::format("{}thread_scope_{}",
                             stem == std::string_view::npos ? "cuda::" : text.substr(0, stem), word),
                 owner);
}

std::string with_scope_suffix(std::string_view name, Scope scope) {
  for (const std::string_view suffix : {"_block", "_system"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return fmt::format("{}{}", name,
                     scope == Scope::Workgroup ? "_block"
                     : scope == Scope::System  ? "_system"
                                               : "");
}

void rewrite_call(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  const Mode& mode = strength.mode;
  const auto spell = [&](Order order) { return spell_order(editor.program, site, order); };
  const bool adds_failure =
      site.kind == Kind::CompareExchange && !site.failure_order &&
      (site.spelling == Spelling::Function || strength.failure != implied_failure(mode.order));
  const std::string orders = spell(mode.order) + (adds_failure ? ", " + spell(strength.failure) : "");
  if (!site.order) {
    if (site.spelling == Spelling::Function) editor.insert(site.name.end, "_explicit", site.whole);
    editor.insert(site.whole.end - 1, (site.arguments.empty() ? "" : ", ") + orders, site.whole);
  } else if (mode.order != site.mode.order || adds_failure) {
    editor.replace(*site.order, orders, site.whole);
  }
  if (site.failure_order && strength.failure != site.failure)
    editor.replace(*site.failure_order, spell(strength.failure), site.whole);
  if (site.scope && mode.scope != site.mode.scope) rewrite_scope(editor, *site.scope, mode.scope, site.whole);
}

/// `x += 1` becomes `x.fetch_add(1, order)`. The operands stay in place, since they may be edited too.
void rewrite_operator(TextEditor& editor, const OperationSite& site, Order order) {
  constexpr auto methods = std::to_array<std::pair<char, std::string_view>>({{'=', "store"},
                                                                             {'+', "fetch_add"},
                                                                             {'-', "fetch_sub"},
                                                                             {'&', "fetch_and"},
                                                                             {'|', "fetch_or"},
                                                                             {'^', "fetch_xor"}});
  const std::string_view symbol = editor.text(site.name);
  std::string_view method = "load";
  for (const auto& [first, name] : methods) {
    if (symbol.starts_with(first)) method = name;
  }
  const Span object = site.arguments.empty() ? site.whole : site.arguments.front();
  const bool has_value = site.arguments.size() > 1;
  const bool dereferences = editor.text(object).starts_with('*');
  const bool as_function = !editor.program.traits.notation.has_methods;

  const std::string open = as_function    ? fmt::format("atomic_{}_explicit(&", method)
                           : dereferences ? "("
                                          : "";
  const std::string middle = as_function ? ", " : fmt::format("{}.{}(", dereferences ? ")" : "", method);
  const std::string close = spell_order(editor.program, site, order) + ")";
  editor.replace({site.whole.begin, object.begin}, open, site.whole);
  if (has_value) {
    editor.replace({object.end, site.arguments[1].begin}, middle, site.whole);
    editor.insert(site.whole.end, ", " + close, site.whole);
  } else {
    editor.replace({object.end, site.whole.end}, middle + (symbol.empty() ? "" : "1, ") + close, site.whole);
  }
}

}  // namespace

Order implied_failure(Order order) {
  return order == Order::SeqCst ? order : acquires(order) ? Order::Acquire : Order::Relaxed;
}

std::string_view c_order_word(Order order) {
  return std::array{
      "relaxed", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}[static_cast<int>(order)];
}

std::string spell_cuda_fence(const Mode& mode) {
  return with_scope_suffix("__threadfence", mode.scope) + "()";
}

std::string spell_c_fence(const Program& program, const Mode& mode) {
  const std::string prefix = usual_prefix(program);
  return fmt::format("{}atomic_thread_fence({})",
                     prefix == "__ATOMIC_" ? "__" : prefix.substr(0, prefix.find("memory_order")),
                     with_prefix(prefix, mode.order));
}

void rewrite_c_operation(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  if (site.spelling == Spelling::CudaIntrinsic) {
    editor.replace(site.name, with_scope_suffix(editor.text(site.name), strength.mode.scope), site.whole);
  } else if (site.spelling == Spelling::Operator) {
    rewrite_operator(editor, site, strength.mode.order);
  } else {
    rewrite_call(editor, site, strength);
  }
}

void rewrite_cuda_declaration(TextEditor& editor, const DeclarationSite& site, const Mode& mode) {
  if (site.qualifier) rewrite_scope(editor, *site.qualifier, mode.scope, site.type);
}

}  // namespace fenceline::fixes
