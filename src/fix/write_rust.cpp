// Orders and fences as Rust spells them.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fix/patch/find_sites.hpp"
#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

bool mentions(const Program& program, std::string_view text) {
  return has_part(program.source->text(), text);
}

/// A crate may have only one of the two.
std::string_view atomic_module(const Program& program) {
  return mentions(program, "core::sync::atomic") ? "core::sync::atomic::" : "std::sync::atomic::";
}

std::string_view rust_word(Order order) {
  return std::array{"Relaxed", "Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"}[static_cast<int>(order)];
}

/// The order as an argument that is typed shows that it can be written.
std::optional<std::string> spell_like(const Program& program, std::optional<Span> argument, Order order) {
  const std::string_view typed = program.source->text(argument.value_or(Span()));
  if (!order_named(typed)) return std::nullopt;
  const std::size_t path = typed.rfind("::");
  if (path != std::string_view::npos) return fmt::format("{}::{}", typed.substr(0, path), rust_word(order));
  const bool is_imported = typed == rust_word(order) || mentions(program, "Ordering::*");
  return is_imported ? std::optional<std::string>(rust_word(order)) : std::nullopt;
}

/// Each module of a file has its own imports, so the argument that is replaced is the best guide.
std::string spell_ordering(const Program& program, Order order, std::optional<Span> replaced = {}) {
  std::optional<std::string> spelling = spell_like(program, replaced, order);
  for (const OperationSite& site : program.sites.operations) {
    if (!spelling) spelling = spell_like(program, site.order, order);
    if (!spelling) spelling = spell_like(program, site.failure_order, order);
  }
  if (spelling) return *spelling;
  const bool has_type = mentions(program, ": Ordering =") && !mentions(program, "cmp::Ordering");
  return fmt::format("{}Ordering::{}", has_type ? "" : atomic_module(program), rust_word(order));
}

}  // namespace

std::string spell_rust_fence(const Program& program, const Mode& mode) {
  const bool is_imported = std::ranges::any_of(program.sites.operations, [&](const OperationSite& site) {
    return program.source->text(site.whole).starts_with("fence(");
  });
  return fmt::format("{}fence({})", is_imported ? "" : atomic_module(program),
                     spell_ordering(program, mode.order));
}

void rewrite_rust_operation(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  const auto replace = [&](std::optional<Span> argument, Order order) {
    if (argument) editor.replace(*argument, spell_ordering(editor.program, order, argument), site.whole);
  };
  if (strength.mode.order != site.mode.order) replace(site.order, strength.mode.order);
  if (strength.failure != site.failure) replace(site.failure_order, strength.failure);
}

}  // namespace fenceline::fixes
