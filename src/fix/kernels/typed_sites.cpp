// The text says where the calls are. The loaded code says which of them are compiled, and what their macros
// and constants come to.

#include "fix/kernels/typed_sites.hpp"

#include <array>
#include <cctype>

#include "fix/patch/find_sites.hpp"
#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

using CallKind = OperationSite::Kind;

std::vector<Span> words_in(const CodeText& code, Span range) {
  std::vector<Span> words;
  for (CodeText::Offset at = range.begin; at < range.end; ++at) {
    const Span word = code.word_from(at);
    if (word.begin == word.end) continue;
    words.push_back(word);
    at = word.end;
  }
  return words;
}

/// With no mode yet.
std::optional<OperationSite> call_of(const CodeText& code, Span name, CallKind kind,
                                     OperationSite::Spelling spelling) {
  const CodeText::Offset open = code.skip_forward(name.end);
  if (code[open] != '(' || code.partner(open) == CodeText::nowhere) return std::nullopt;
  const Span whole = {find_operand(code, name.begin).begin, code.partner(open) + 1};
  if (code.has_directive(whole)) return std::nullopt;
  return OperationSite{kind, spelling, whole, name, code.arguments(open)};
}

/// Gives the site the mode that all its operations have. False if there is no such mode.
bool take_loaded_mode(const CodeFile& file, const LinesOfFile& lines, OperationSite& site) {
  const std::vector<LoadedLine::Operation> loaded = operations_of(*file.source, site, lines);
  if (loaded.empty()) return false;
  const OperationShape& shape = loaded.front().shape;
  site.mode = shape.mode;
  site.failure = shape.failure;
  return std::ranges::all_of(loaded, [&](const LoadedLine::Operation& other) {
    return other.shape.mode == shape.mode && other.shape.failure == shape.failure;
  });
}

/// "Add" of "atomicAdd". Empty for any other kind of name.
std::string_view after_stem(std::string_view name, std::string_view stem) {
  const bool has_stem = name.size() > stem.size() && name.starts_with(stem) &&
                        std::isupper(static_cast<unsigned char>(name[stem.size()])) != 0;
  return has_stem ? name.substr(stem.size()) : "";
}

std::optional<OperationSite> cuda_call(const CodeText& code, Span word) {
  using enum OperationSite::Spelling;
  const std::string_view name = code.text(word);
  if (name.starts_with("__threadfence")) return call_of(code, word, CallKind::Fence, CudaIntrinsic);
  if (const std::string_view rest = after_stem(name, "atomic"); !rest.empty())
    return call_of(code, word, rest.starts_with("CAS") ? CallKind::CompareExchange : CallKind::Update,
                   CudaIntrinsic);
  const std::optional<CallKind> kind = kind_named(name);
  if (!kind) return std::nullopt;
  if (kind != CallKind::Fence) return find_call(code, word.begin, {*kind, Order::SeqCst});
  std::optional<OperationSite> fence = call_of(code, word, CallKind::Fence, Arguments);
  if (!fence || fence->arguments.empty()) return std::nullopt;
  fence->order = fence->arguments.front();
  if (fence->arguments.size() > 1) fence->scope = fence->arguments[1];
  return fence;
}

/// PTX has fewer orders than C++. In it, `seq_cst` is a fence and then a weaker access.
void restore_orders(const CodeFile& file, const LinesOfFile& lines, OperationSite& site) {
  if (site.spelling == OperationSite::Spelling::CudaIntrinsic) return;
  const auto is_full = [](const LoadedLine::Operation& fence) {
    return fence.shape.mode.order == Order::SeqCst;
  };
  const bool is_fenced = std::ranges::any_of(
      operations_of(*file.source, {.kind = CallKind::Fence, .whole = site.whole}, lines), is_full);
  const Order loaded = is_fenced ? Order::SeqCst : site.mode.order;
  site.mode.order = site.order ? order_named(file.code.text(*site.order)).value_or(loaded) : Order::SeqCst;
  if (site.kind != CallKind::CompareExchange) return;
  site.failure = implied_failure(site.mode.order);
  if (site.failure_order)
    site.failure = order_named(file.code.text(*site.failure_order)).value_or(site.failure);
}

std::optional<OperationSite> glsl_call(const CodeText& code, Span word) {
  const std::string_view name = code.text(word);
  const bool is_on_image = name.starts_with("image");
  const std::string_view rest = after_stem(name, is_on_image ? "imageAtomic" : "atomic");
  const bool is_fence = name.starts_with("memoryBarrier") || name == "groupMemoryBarrier";
  if (rest.empty() && !is_fence && !is_one_of(name, {"barrier", "controlBarrier"})) return std::nullopt;
  // Its kind, and how many arguments come before the scope of its mode.
  auto [kind, operands] = is_fence             ? std::pair{CallKind::Fence, 0U}
                          : rest.empty()       ? std::pair{CallKind::Barrier, 1U}
                          : rest == "Load"     ? std::pair{CallKind::Load, 1U}
                          : rest == "Store"    ? std::pair{CallKind::Store, 2U}
                          : rest == "CompSwap" ? std::pair{CallKind::CompareExchange, 3U}
                                               : std::pair{CallKind::Update, 2U};
  if (is_on_image) ++operands;
  std::optional<OperationSite> site = call_of(code, word, kind, OperationSite::Spelling::Glsl);
  if (!site) return site;
  const bool needs_scope = kind == CallKind::Load || kind == CallKind::Store || name == "controlBarrier";
  if (site->arguments.size() <= operands) return needs_scope ? std::nullopt : site;
  site->scope = site->arguments[operands];
  // A macro stands for several. The writer then replaces them all.
  const Span last = site->arguments.back();
  site->arguments.resize(operands + (kind == CallKind::CompareExchange ? 5 : 3), last);
  return site;
}

/// With `cuda::` or whatever else comes before it.
Span qualified(const CodeText& code, Span word) { return {find_operand(code, word.begin).begin, word.end}; }

/// `cuda::atomic<int, SCOPE>`; or else the scope alone.
Span type_around(const CodeText& code, Span scope) {
  const CodeText::Offset close = code.skip_forward(scope.end);
  int depth = 1;
  for (CodeText::Offset at = scope.begin; code[close] == '>' && at-- > 0 && code[at] != ';';) {
    depth += static_cast<int>(code[at] == '>') - static_cast<int>(code[at] == '<');
    if (depth == 0) return {qualified(code, code.word_before(code.skip_back(at))).begin, close + 1};
  }
  return scope;
}

template <std::size_t Count>
std::optional<Scope> scope_named(const std::array<std::pair<std::string_view, Scope>, Count>& table,
                                 std::string_view word) {
  const auto row = std::ranges::find(table, word, &std::pair<std::string_view, Scope>::first);
  return row == table.end() ? std::nullopt : std::optional(row->second);
}

/// `head` is a declaration at the top of a file, up to its brace or its semicolon.
std::optional<DeclarationSite> glsl_declaration(const CodeText& code, Span head) {
  using enum Scope;
  constexpr auto qualifiers =
      std::to_array<std::pair<std::string_view, Scope>>({{"nonprivate", None},
                                                         {"subgroupcoherent", Subgroup},
                                                         {"workgroupcoherent", Workgroup},
                                                         {"coherent", QueueFamily},
                                                         {"queuefamilycoherent", QueueFamily},
                                                         {"devicecoherent", Device}});
  const std::vector<Span> words = words_in(code, head);
  DeclarationSite site{.mode = qualified_mode(None, false, false, false)};
  bool is_memory = false;
  for (const Span word : words) {
    const std::string_view text = code.text(word);
    if (is_one_of(text, {"volatile", "readonly"})) return std::nullopt;
    if (const std::optional<Scope> scope = scope_named(qualifiers, text)) {
      site.qualifier = word;
      site.mode = qualified_mode(*scope, true, false, false);
    }
    if (is_one_of(text, {"buffer", "uniform"})) site.type = word;
    const bool is_image =
        text.starts_with("image") || text.starts_with("iimage") || text.starts_with("uimage");
    is_memory |= text == "buffer" || (is_image && code[head.end] == ';');
    if (code.enclosing(word.begin) == CodeText::nowhere) site.name = text;
  }
  return is_memory && site.type != Span() ? std::optional(site) : std::nullopt;
}

}  // namespace

std::vector<const LoadedLine*> lines_under(const Source& source, Span span, const LinesOfFile& lines) {
  std::vector<const LoadedLine*> under;
  const int last = source.line({std::max(span.end - 1, span.begin), span.end});
  for (auto line = lines.lower_bound(source.line(span)); line != lines.end() && line->first <= last; ++line)
    under.push_back(&line->second);
  return under;
}

std::vector<LoadedLine::Operation> operations_of(const Source& source, const OperationSite& site,
                                                 const LinesOfFile& lines) {
  using Loaded = OperationShape::Kind;
  // In the order of the kinds of a site.
  constexpr std::array kinds = {Loaded::Load,  Loaded::Store,  Loaded::Update, Loaded::CompareExchange,
                                Loaded::Fence, Loaded::Barrier};
  std::vector<LoadedLine::Operation> found;
  for (const LoadedLine* const line : lines_under(source, site.whole, lines)) {
    std::ranges::copy_if(line->operations, std::back_inserter(found), [&](const LoadedLine::Operation& one) {
      return one.shape.kind == kinds.at(static_cast<std::size_t>(site.kind));
    });
  }
  return found;
}

std::vector<OperationSite> cuda_operations(const CodeFile& file, const LinesOfFile& lines) {
  std::vector<OperationSite> sites;
  for (const Span word : words_in(file.code, {0, file.code.size()})) {
    std::optional<OperationSite> site = cuda_call(file.code, word);
    if (!site || site->name != word || !take_loaded_mode(file, lines, *site)) continue;
    restore_orders(file, lines, *site);
    sites.push_back(std::move(*site));
  }
  return sites;
}

std::vector<OperationSite> glsl_operations(const CodeFile& file, const LinesOfFile& lines) {
  std::vector<OperationSite> sites;
  for (const Span word : words_in(file.code, {0, file.code.size()})) {
    std::optional<OperationSite> site = glsl_call(file.code, word);
    if (site && take_loaded_mode(file, lines, *site)) sites.push_back(std::move(*site));
  }
  return sites;
}

std::vector<DeclarationSite> cuda_scopes(const CodeText& code, const std::vector<OperationSite>& operations) {
  constexpr auto narrow_scopes =
      std::to_array<std::pair<std::string_view, Scope>>({{"thread_scope_thread", Scope::None},
                                                         {"thread_scope_block", Scope::Workgroup},
                                                         {"thread_scope_device", Scope::Device}});
  std::vector<DeclarationSite> sites;
  for (const Span word : words_in(code, {0, code.size()})) {
    const std::optional<Scope> scope = scope_named(narrow_scopes, code.text(word));
    const auto has_it = [&](const OperationSite& call) {
      return call.scope && call.scope->begin <= word.begin && word.end <= call.scope->end;
    };
    if (!scope || std::ranges::any_of(operations, has_it)) continue;
    const Span type = type_around(code, qualified(code, word));
    // With another scope, these are other algorithms.
    if (has_part(code.text(type), "barrier") || has_part(code.text(type), "pipeline")) continue;
    sites.push_back({std::string(code.text(type)), type, qualified(code, word), {Order::Relaxed, *scope}});
  }
  return sites;
}

std::vector<DeclarationSite> glsl_declarations(const CodeText& code) {
  std::vector<DeclarationSite> sites;
  for (CodeText::Offset at = 0, begin = 0; at < code.size(); ++at) {
    if (code[at] != '{' && code[at] != ';') continue;
    if (std::optional<DeclarationSite> site = glsl_declaration(code, {begin, at}))
      sites.push_back(std::move(*site));
    if (code[at] == '{') at = std::min(code.partner(at), code.size());
    begin = at + 1;
  }
  return sites;
}

}  // namespace fenceline::fixes
