// Orders and fences as Rust spells them.

#include <fmt/format.h>

#include <array>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

bool mentions(const Program& program, std::string_view text) {
  return program.source->text().find(text) != std::string::npos;
}

/// A crate may have only one of the two.
std::string_view atomic_module(const Program& program) {
  return mentions(program, "core::sync::atomic") ? "core::sync::atomic::" : "std::sync::atomic::";
}

/// The shortest spelling that the file is known to have imported.
std::string spell_ordering(const Program& program, Order order) {
  std::string word =
      std::array{"Relaxed", "Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"}[static_cast<int>(order)];
  for (const OperationSite& site : program.sites.operations) {
    const std::string_view typed = program.source->text(site.order.value_or(Span()));
    const std::size_t stem = typed.rfind("Ordering::");
    if (stem != std::string_view::npos && typed.find_first_of("({") == std::string_view::npos)
      return fmt::format("{}Ordering::{}", typed.substr(0, stem), word);
    if (typed == word) return word;
  }
  if (mentions(program, "Ordering::*")) return word;
  const bool has_type = mentions(program, " Ordering::") || mentions(program, "(Ordering::");
  return fmt::format("{}Ordering::{}", has_type ? "" : atomic_module(program), word);
}

}  // namespace

std::string spell_rust_fence(const Program& program, const Mode& mode) {
  return fmt::format("{}fence({})", mentions(program, " fence(") ? "" : atomic_module(program),
                     spell_ordering(program, mode.order));
}

void rewrite_rust_operation(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  if (strength.mode.order != site.mode.order)
    editor.replace(site.order.value(), spell_ordering(editor.program, strength.mode.order), site.whole);
  if (site.failure_order && strength.failure != site.failure)
    editor.replace(*site.failure_order, spell_ordering(editor.program, strength.failure), site.whole);
}

}  // namespace fenceline::fixes
