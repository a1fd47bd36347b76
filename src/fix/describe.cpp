// A change in words.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

std::string quote(const Program& program, Span span) {
  constexpr std::size_t longest = 60;
  std::string text = program.source->flat_text(span);
  if (text.ends_with(';')) text.pop_back();
  if (text.size() <= longest) return fmt::format("`{}`", text);
  // At a blank or a bracket, so never inside a character.
  const std::size_t cut = text.find_last_of(" (", longest);
  return fmt::format("`{}...`", text.substr(0, cut == std::string::npos ? 0 : cut + 1));
}

std::string scope_phrase(const Program& program, Scope scope) {
  constexpr std::array names = {"invocation",   "subgroup", "workgroup", "cluster",
                                "queue-family", "device",   "system"};
  return fmt::format(
      "{} scope", scope == Scope::Workgroup ? program.traits.workgroup_noun : names[static_cast<int>(scope)]);
}

/// What `after` has that differs from `before`.
std::string differences(const Program& program, const Strength& before, const Strength& after) {
  const VulkanMode was = before.mode.vulkan.value_or(VulkanMode{});
  const VulkanMode is = after.mode.vulkan.value_or(VulkanMode{});
  std::vector<std::string> parts;
  if (after.mode.order != before.mode.order) parts.emplace_back(c_order_word(after.mode.order));
  const bool is_implied = !parts.empty() && after.mode.order == Order::Relaxed;
  if (after.failure != before.failure && !is_implied)
    parts.push_back(fmt::format("{} on failure", c_order_word(after.failure)));
  if (after.mode.scope != before.mode.scope) parts.push_back(scope_phrase(program, after.mode.scope));
  if (after.mode.order > Order::Relaxed && is.semantics != was.semantics) {
    constexpr std::array classes = {"buffers", "shared memory", "images", "outputs"};
    std::vector<std::string_view> covered;
    for (std::size_t bit = 0; bit < classes.size(); ++bit) {
      if ((is.semantics >> bit & 1) != 0) covered.emplace_back(classes[bit]);
    }
    parts.push_back(fmt::format("semantics for {}", fmt::join(covered, " and ")));
  }
  if (is.make_available != was.make_available)
    parts.emplace_back(is.make_available ? "make-available" : "no make-available");
  if (is.make_visible != was.make_visible)
    parts.emplace_back(is.make_visible ? "make-visible" : "no make-visible");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string describe_change(const Program& program, const EditPoint& point, std::size_t alternative) {
  const EditPoint::Alternative& before = point.alternatives.front();
  const Strength& after = point.alternatives[alternative].strength;
  const char* const verb =
      includes(point.alternatives[alternative].features, before.features) ? "strengthen" : "weaken";
  const auto operation = [&](const OperationSite* site) {
    if (!after.present) return fmt::format("drop {}", quote(program, site->whole));
    if (program.traits.notation.has_orders_in_names()) {
      return fmt::format("{} {} to `{}`", verb, quote(program, site->whole),
                         spell_kernel_operation(program, *site, after.mode.order));
    }
    if (!after.phrase.empty() || program.traits.notation.is_cpu_assembly())
      return fmt::format("{} {} to `{}`", verb, quote(program, site->whole), spell_fence(program, after));
    return fmt::format("{} {} to {}", verb, quote(program, site->whole),
                       site->spelling == OperationSite::Spelling::Mnemonic
                           ? spell_modifiers(site->kind, after.mode)
                           : differences(program, before.strength, after));
  };
  const auto declaration = [&](const DeclarationSite* site) {
    if (!after.mode.vulkan)
      return fmt::format("{} `{}` to {}", verb, site->name, scope_phrase(program, after.mode.scope));
    const std::string_view qualifier = spell_glsl_qualifier(after.mode);
    return fmt::format("make `{}` {}", site->name, qualifier.empty() ? "private" : qualifier);
  };
  const auto insertion = [&](const FenceSlot& slot) {
    return fmt::format("insert `{}` {} {}", spell_fence(program, after),
                       slot.side == Side::After ? "after" : "before", quote(program, slot.statement->span));
  };
  return std::visit(Overloaded{operation, declaration, insertion}, point.place);
}

}  // namespace fenceline::fixes
