// Orders, scopes and fences as C, C++ and CUDA spell them.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "fix/writer.hpp"

namespace fenceline::repair {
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
  if (program.language == Language::C) return "memory_order_";
  return program.language == Language::Cuda ? "cuda::memory_order_" : "std::memory_order_";
}

std::string spell_order(const Program& program, const OperationSite& site, Order order) {
  const std::string prefix = order_prefix(program, site).value_or(usual_prefix(program));
  std::string word(c_order_word(order));
  if (prefix.ends_with("ATOMIC_"))
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::toupper(c); });
  return fmt::format("{}{}", prefix, word);
}

void rewrite_scope(Page& page, Span typed, Scope scope, Span owner) {
  const std::string text = take_out_comments(page.text(typed)).code;
  const std::size_t stem = text.rfind("thread_scope_");
  const char* const word = scope == Scope::Workgroup ? "block" : scope == Scope::Device ? "device" : "system";
  page.replace(typed,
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

/// The failure order of a compare-exchange that is given one order.
Order implied_failure(Order order) {
  return order == Order::SeqCst ? order : acquires(order) ? Order::Acquire : Order::Relaxed;
}

void rewrite_call(Page& page, const OperationSite& site, const Setting& setting) {
  const Mode& mode = setting.mode;
  const auto spell = [&](Order order) { return spell_order(page.program, site, order); };
  const bool adds_failure =
      site.kind == Kind::CompareExchange && !site.failure_order &&
      (site.spelling == Spelling::Function || setting.failure != implied_failure(mode.order));
  const std::string orders = spell(mode.order) + (adds_failure ? ", " + spell(setting.failure) : "");
  if (!site.order) {
    if (site.spelling == Spelling::Function) page.insert(site.name.end, "_explicit", site.whole);
    page.insert(site.whole.end - 1, (site.arguments.empty() ? "" : ", ") + orders, site.whole);
  } else if (mode.order != site.mode.order || adds_failure) {
    page.replace(*site.order, orders, site.whole);
  }
  if (site.failure_order && setting.failure != site.failure)
    page.replace(*site.failure_order, spell(setting.failure), site.whole);
  if (site.scope && mode.scope != site.mode.scope) rewrite_scope(page, *site.scope, mode.scope, site.whole);
}

/// `x += 1` becomes `x.fetch_add(1, order)`. The operands stay in place, since they may be edited too.
void rewrite_operator(Page& page, const OperationSite& site, Order order) {
  constexpr auto methods = std::to_array<std::pair<char, std::string_view>>({{'=', "store"},
                                                                             {'+', "fetch_add"},
                                                                             {'-', "fetch_sub"},
                                                                             {'&', "fetch_and"},
                                                                             {'|', "fetch_or"},
                                                                             {'^', "fetch_xor"}});
  const std::string_view symbol = page.text(site.name);
  std::string_view method = "load";
  for (const auto& [first, name] : methods) {
    if (symbol.starts_with(first)) method = name;
  }
  const Span object = site.arguments.empty() ? site.whole : site.arguments.front();
  const bool has_value = site.arguments.size() > 1;
  const bool dereferences = page.text(object).starts_with('*');
  const bool in_c = page.program.language == Language::C;

  const std::string open = in_c ? fmt::format("atomic_{}_explicit(&", method) : dereferences ? "(" : "";
  const std::string middle = in_c ? ", " : fmt::format("{}.{}(", dereferences ? ")" : "", method);
  const std::string close = spell_order(page.program, site, order) + ")";
  page.replace({site.whole.begin, object.begin}, open, site.whole);
  if (has_value) {
    page.replace({object.end, site.arguments[1].begin}, middle, site.whole);
    page.insert(site.whole.end, ", " + close, site.whole);
  } else {
    page.replace({object.end, site.whole.end}, middle + (symbol.empty() ? "" : "1, ") + close, site.whole);
  }
}

}  // namespace

std::string_view c_order_word(Order order) {
  return std::array{
      "relaxed", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}[static_cast<int>(order)];
}

std::string spell_c_fence(const Program& program, const Mode& mode) {
  if (program.language == Language::Cuda) return with_scope_suffix("__threadfence", mode.scope) + "()";
  const std::string prefix = usual_prefix(program);
  return fmt::format("{}atomic_thread_fence({}{})", prefix.substr(0, prefix.find("memory_order")), prefix,
                     c_order_word(mode.order));
}

void rewrite_c_operation(Page& page, const OperationSite& site, const Setting& setting) {
  if (site.spelling == Spelling::CudaIntrinsic) {
    page.replace(site.name, with_scope_suffix(page.text(site.name), setting.mode.scope), site.whole);
  } else if (site.spelling == Spelling::Operator) {
    rewrite_operator(page, site, setting.mode.order);
  } else {
    rewrite_call(page, site, setting);
  }
}

void rewrite_cuda_declaration(Page& page, const DeclarationSite& site, const Mode& mode) {
  if (site.qualifier) rewrite_scope(page, *site.qualifier, mode.scope, site.type);
}

}  // namespace fenceline::repair
