// Scopes, semantics and qualifiers as GL_KHR_memory_scope_semantics spells them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

using Kind = OperationSite::Kind;

std::string spell_storage(const Mode& mode) {
  constexpr std::array classes = {"Buffer", "Shared", "Image", "Output"};
  std::string text;
  for (std::size_t bit = 0; bit < classes.size(); ++bit) {
    if (mode.order > Order::Relaxed && (mode.vulkan.value_or(VulkanMode{}).semantics >> bit & 1) != 0)
      text += fmt::format("{}gl_StorageSemantics{}", text.empty() ? "" : " | ", classes[bit]);
  }
  return text.empty() ? "gl_StorageSemanticsNone" : text;
}

std::string spell_semantics(const Mode& mode) {
  constexpr std::array orders = {"Relaxed", "Relaxed",        "Acquire",
                                 "Release", "AcquireRelease", "AcquireRelease"};
  const VulkanMode vulkan = mode.vulkan.value_or(VulkanMode{});
  return fmt::format("gl_Semantics{}{}{}", orders[static_cast<int>(mode.order)],
                     releases(mode.order) && vulkan.make_available ? " | gl_SemanticsMakeAvailable" : "",
                     acquires(mode.order) && vulkan.make_visible ? " | gl_SemanticsMakeVisible" : "");
}

/// The last arguments of a call: scope, storage and semantics, and the last two again for a failure.
std::vector<std::string> spell_arguments(Kind kind, const Strength& strength) {
  constexpr std::array scopes = {"Invocation",  "Subgroup", "Workgroup", "QueueFamily",
                                 "QueueFamily", "Device",   "Device"};
  Mode mode = strength.mode;
  std::vector<std::string> arguments = {fmt::format("gl_Scope{}", scopes[static_cast<int>(mode.scope)]),
                                        spell_storage(mode), spell_semantics(mode)};
  if (kind == Kind::CompareExchange) {
    mode.order = strength.failure;
    arguments.insert(arguments.end(), {spell_storage(mode), spell_semantics(mode)});
  }
  return arguments;
}

}  // namespace

std::string spell_glsl_fence(const Mode& mode) {
  return fmt::format("memoryBarrier({})", fmt::join(spell_arguments(Kind::Fence, {mode}), ", "));
}

std::string spell_glsl_barrier(const Mode& mode) {
  return fmt::format("controlBarrier(gl_ScopeWorkgroup, {})",
                     fmt::join(spell_arguments(Kind::Barrier, {mode}), ", "));
}

std::string_view spell_glsl_qualifier(const Mode& mode) {
  constexpr std::array qualifiers = {"nonprivate", "subgroupcoherent", "workgroupcoherent", "coherent",
                                     "coherent",   "devicecoherent",   "devicecoherent"};
  const bool is_private = mode.scope == Scope::None && !mode.vulkan.value_or(VulkanMode{}).non_private;
  return is_private ? "" : qualifiers[static_cast<int>(mode.scope)];
}

void rewrite_glsl_operation(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  const std::vector<std::string> wanted = spell_arguments(site.kind, strength);
  if (site.scope) {
    const std::vector<std::string> typed = spell_arguments(site.kind, {site.mode, site.failure});
    const std::size_t first = site.arguments.size() - wanted.size();
    const std::span<const Span> spans = std::span(site.arguments).subspan(first);
    // One macro may stand for several of them.
    if (std::ranges::adjacent_find(spans, overlap) != spans.end()) {
      return editor.replace(spans.front().to(spans.back()), fmt::format("{}", fmt::join(wanted, ", ")),
                            site.whole);
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] != typed[i]) editor.replace(spans[i], wanted[i], site.whole);
    }
  } else if (site.kind == Kind::Fence) {
    editor.replace(site.whole, spell_glsl_fence(strength.mode), site.whole);
  } else if (site.kind == Kind::Barrier) {
    editor.replace(site.whole, spell_glsl_barrier(strength.mode), site.whole);
  } else {
    editor.insert(site.whole.end - 1, fmt::format(", {}", fmt::join(wanted, ", ")), site.whole);
  }
}

void rewrite_glsl_declaration(TextEditor& editor, const DeclarationSite& site, const Mode& mode) {
  const std::string qualifier(spell_glsl_qualifier(mode));
  if (!site.qualifier) {
    editor.insert(site.type.begin, qualifier + " ", site.type);
    return;
  }
  Span typed = *site.qualifier;
  if (qualifier.empty() && editor.text({typed.end, typed.end + 1}) == " ") ++typed.end;
  editor.replace(typed, qualifier, site.type);
}

}  // namespace fenceline::fixes
