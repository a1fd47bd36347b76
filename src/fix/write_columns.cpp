// Modifiers and new rows in tests in columns, with the columns kept in line where there is room.

#include <algorithm>

#include "fix/writer.hpp"
#include "parse/columns/modifiers.hpp"

namespace fenceline::fixes {
namespace {

using Kind = OperationSite::Kind;
using parse::name_of;

/// Whether `spell_modifiers` decides on this word.
bool says_mode(std::string_view word) {
  const auto in = [&](const auto& table) {
    return std::ranges::any_of(table, [&](const auto& entry) { return entry.name == word; });
  };
  constexpr auto flags = std::to_array<parse::Word<bool>>(
      {{"volatile"}, {"atom"}, {"av"}, {"vis"}, {"nonpriv"}, {"semav"}, {"semvis"}});
  return in(parse::ptx_orders) || in(parse::ptx_scopes) || in(parse::ptx_membar_scopes) ||
         in(parse::vulkan_orders) || in(parse::vulkan_scopes) || in(parse::vulkan_storage_classes) ||
         in(parse::vulkan_semantics) || in(flags);
}

/// The new modifiers stand where the first old one did. Types, state spaces and operations stay.
std::string respell(std::string_view mnemonic, Kind kind, const Mode& mode) {
  if (kind == Kind::Fence) {
    const std::string_view level = name_of(parse::ptx_membar_scopes, mode.scope);
    const bool stays_membar = mnemonic.starts_with("membar") && mode.order == Order::SeqCst && !level.empty();
    return stays_membar ? "membar." + std::string(level) : spell_assembly_fence(mode);
  }
  const std::size_t head = std::min(mnemonic.find('.'), mnemonic.size());
  std::string kept(mnemonic.substr(0, head));
  std::optional<std::size_t> place;
  for (std::size_t at = head; at < mnemonic.size();) {
    const std::string_view word = mnemonic.substr(at, mnemonic.find('.', at + 1) - at);
    at += word.size();
    if (!says_mode(word.substr(1))) {
      kept += word;
    } else if (!place) {
      place = kept.size();
    }
  }
  return kept.insert(place.value_or(head), spell_modifiers(kind, mode));
}

Span row_of(const Program& program, Span cell) {
  return *std::ranges::upper_bound(program.sites.rows, cell.begin, {}, &Span::end);
}

/// The offset of each `|` in the row, and of its last character.
std::vector<std::uint32_t> cell_ends(const Source& source, Span row) {
  std::vector<std::uint32_t> ends;
  for (std::uint32_t at = row.begin; at < row.end; at = skip_blanks(source, at + 1, Syntax::Columns)) {
    if (source.text()[at] == '|') ends.push_back(at);
  }
  ends.push_back(row.end - 1);
  return ends;
}

/// Empties a cell, or removes its row if that is all there is in it.
void drop_cell(TextEditor& editor, Span cell) {
  const Span row = row_of(editor.program, cell);
  const auto is_blank = [&](Span span) {
    return editor.text(span).find_first_not_of(" \t|;") == std::string_view::npos;
  };
  if (is_blank({row.begin, cell.begin}) && is_blank({cell.end, row.end})) {
    editor.remove(row);
  } else {
    editor.replace(cell, std::string(cell.end - cell.begin, ' '), cell);
  }
}

}  // namespace

std::string spell_modifiers(Kind kind, const Mode& mode) {
  std::string text;
  const auto add = [&](std::string_view word, bool applies = true) {
    if (applies && !word.empty()) text.append(".").append(word);
  };
  if (!mode.vulkan) {
    add(name_of(parse::ptx_orders, mode.order));
    add(name_of(parse::ptx_scopes, mode.scope));
    return text;
  }
  const VulkanMode& vulkan = *mode.vulkan;
  const bool is_access = kind < Kind::Fence;
  add("atom", is_access && mode.order != Order::Plain);
  add(name_of(parse::vulkan_orders, mode.order));
  add("av", vulkan.available);
  add("vis", vulkan.visible);
  add("nonpriv", vulkan.non_private);
  add(name_of(parse::vulkan_scopes, mode.scope));
  add(name_of(parse::vulkan_storage_classes, vulkan.storage_class), is_access);
  for (const auto& word : parse::vulkan_semantics) add(word.name, (vulkan.semantics & word.meaning) != 0);
  add("semav", vulkan.make_available);
  add("semvis", vulkan.make_visible);
  return text;
}

std::string spell_assembly_fence(const Mode& mode) {
  if (mode.proxy != Proxy::Generic)
    return "fence.proxy." + std::string(name_of(parse::ptx_proxies, mode.proxy));
  return (mode.vulkan ? "membar" : "fence") + spell_modifiers(Kind::Fence, mode);
}

void rewrite_cell(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  if (!strength.present) return drop_cell(editor, site.whole);
  const std::string_view typed = editor.text(site.name);
  const std::string mnemonic = editor.program.traits.notation.is_cpu_assembly()
                                   ? spell_fence(editor.program, strength)
                                   : respell(typed, site.kind, strength.mode);
  editor.replace(site.name, mnemonic, site.whole);

  const std::string& all = editor.program.source->text();
  const auto padding = static_cast<std::uint32_t>(
      std::min(all.find_first_not_of(' ', site.whole.end), all.size()) - site.whole.end);
  if (padding == 0) return;
  const std::size_t room = std::max(padding + typed.size(), mnemonic.size() + 1);
  editor.replace({site.whole.end, site.whole.end + padding}, std::string(room - mnemonic.size(), ' '),
                 site.whole);
}

void insert_row(TextEditor& editor, const FenceSlot& slot, const std::string& fence) {
  const Span row = row_of(editor.program, slot.statement->span);
  const Span indent = editor.indent_of(row.begin);
  const bool own_line = indent.end == row.begin;
  const std::uint32_t start = own_line ? indent.begin : row.begin;

  std::string text;
  std::uint32_t at = start;
  const std::vector<std::uint32_t> ends = cell_ends(*editor.program.source, row);
  for (std::size_t column = 0; column < ends.size(); at = ends[column++] + 1) {
    std::string cell(editor.text({at, std::max(at, ends[column])}));
    std::ranges::replace_if(
        cell, [](char c) { return c != '\t'; }, ' ');
    if (column == slot.column) cell.replace(slot.statement->span.begin - at, fence.size() + 1, fence + " ");
    text += cell + (column + 1 < ends.size() ? '|' : ';');
  }

  if (slot.side == Side::Before) return editor.insert(start, text + (own_line ? editor.newline() : ""), row);
  const std::optional<std::uint32_t> end = own_line ? editor.line_end_after(row) : std::nullopt;
  if (!editor.text(row).ends_with(';')) editor.insert(row.end, ";", row);
  editor.insert(end.value_or(row.end), (end ? editor.newline() : "") + text, row);
}

}  // namespace fenceline::fixes
