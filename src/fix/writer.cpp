#include "fix/writer.hpp"

#include <algorithm>

#include "support/lexer.hpp"
#include "vocabulary/cpu_fences.hpp"

namespace fenceline::fixes {
namespace {

using Spelling = OperationSite::Spelling;

/// The statement that is nothing but the operation, or null.
const StatementSite* statement_of(const Program& program, const OperationSite& site) {
  const std::uint32_t semicolon = skip_blanks(*program.source, site.whole.end, Syntax::CLike);
  const auto found = std::ranges::find(program.sites.statements, Span{site.whole.begin, semicolon + 1},
                                       &StatementSite::span);
  return found == program.sites.statements.end() ? nullptr : &*found;
}

/// Whether a macro hides the border between two parts of the operation, which then cannot be edited apart.
bool is_hidden_in_macro(const Program& program, const OperationSite& site) {
  std::vector<Span> parts = site.arguments;
  if (site.spelling == Spelling::Glsl && site.scope)
    parts.erase(std::ranges::find(parts, *site.scope) + 1, parts.end());
  if (site.name.begin != site.name.end) parts.push_back(site.name);
  std::ranges::sort(parts);
  return std::ranges::adjacent_find(parts, overlap) != parts.end() ||
         (site.spelling != Spelling::Operator && !program.source->text(site.whole).ends_with(')'));
}

void drop_fence(TextEditor& editor, const OperationSite& site) {
  const StatementSite* const statement = statement_of(editor.program, site);
  if (statement->in_block && editor.new_lines == NewLines::Allowed) {
    editor.remove(statement->span);
  } else {
    editor.replace(statement->span, "{}", statement->span);
  }
}

void rewrite(TextEditor& editor, const OperationSite& site, const Strength& strength) {
  if (site.spelling == Spelling::Mnemonic) {
    rewrite_cell(editor, site, strength);
  } else if (!strength.present) {
    drop_fence(editor, site);
  } else if (!strength.phrase.empty()) {
    editor.replace(site.whole, strength.phrase, site.whole);
  } else if (editor.program.traits.notation.has_orders_in_names()) {
    rewrite_kernel_operation(editor, site, strength.mode.order);
  } else if (site.spelling == Spelling::Glsl) {
    rewrite_glsl_operation(editor, site, strength);
  } else if (site.spelling == Spelling::Rust) {
    rewrite_rust_operation(editor, site, strength);
  } else {
    rewrite_c_operation(editor, site, strength);
  }
}

void insert_statement(TextEditor& editor, const FenceSlot& slot, const std::string& fence) {
  const Span span = slot.statement->span;
  const Span indent = editor.indent_of(span.begin);
  const bool own_line =
      editor.new_lines == NewLines::Allowed && slot.statement->in_block && indent.end == span.begin;
  const bool enters_block = slot.side == Side::After && editor.text(span).ends_with('{');
  const Span new_indent =
      enters_block ? editor.indent_of(skip_blanks(*editor.program.source, span.end, Syntax::CLike)) : indent;
  const std::string separator = editor.newline().append(editor.text(new_indent));
  if (slot.side == Side::Before) {
    editor.insert(span.begin, fence + ";" + (own_line ? separator : " "), span);
  } else if (const std::optional<std::uint32_t> end = own_line ? editor.line_end_after(span) : std::nullopt) {
    editor.insert(*end, separator + fence + ";", span);
  } else {
    editor.insert(span.end, " " + fence + ";", span);
  }
}

}  // namespace

std::string spell_fence(const Program& program, const Strength& strength) {
  if (!strength.phrase.empty()) return strength.phrase;
  const Mode& mode = strength.mode;
  switch (program.traits.notation.fence_form) {
    case Notation::FenceForm::TakesOrder:
      return spell_c_fence(program, mode);
    case Notation::FenceForm::Rust:
      return spell_rust_fence(program, mode);
    case Notation::FenceForm::ScopeInName:
      return spell_cuda_fence(mode);
    case Notation::FenceForm::TakesSemantics:
      return spell_glsl_fence(mode);
    case Notation::FenceForm::OrderInName:
      return kernel_fence_name(mode.order) + "()";
    case Notation::FenceForm::CpuInstruction:
      return spell_cpu_fence(fence_of_mode(program.traits.vocabulary, mode));
    case Notation::FenceForm::Mnemonic:
      break;
  }
  return spell_assembly_fence(mode);
}

bool can_rewrite(const Program& program, const OperationSite& site) {
  const std::string_view name = program.source->text(site.name);
  // PTX allows `.mmio` with only one order and scope. And `.fail_relaxed` would undo half of a new order.
  if (site.spelling == Spelling::Mnemonic)
    return name.find(".mmio") == std::string_view::npos &&
           name.find(".fail_relaxed") == std::string_view::npos;
  if (is_hidden_in_macro(program, site)) return false;
  // A macro of the test's own may hide the name that has the order.
  if (program.traits.notation.has_orders_in_names() &&
      name != spell_kernel_operation(program, site, site.mode.order))
    return false;
  if (site.kind == OperationSite::Kind::Fence) return statement_of(program, site) != nullptr;
  if (site.kind == OperationSite::Kind::Barrier) return name == "barrier" || name == "controlBarrier";
  if (site.spelling != Spelling::Operator) return true;
  // `fetch_add` returns the old value and `store` none, so the operator's own value must not be needed.
  const bool postfix = site.name.end == site.whole.end;
  return site.mode.order == Order::SeqCst &&
         (name.empty() || postfix || statement_of(program, site) != nullptr);
}

std::vector<Edit> write_candidate(const Program& program, const std::vector<EditPoint>& points,
                                  const Candidate& candidate, NewLines new_lines) {
  TextEditor editor{program, new_lines};
  const bool has_columns = program.traits.notation.layout == Notation::Layout::Columns;
  std::vector<Span> braced;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Strength& strength = points[i].alternatives[candidate[i]].strength;
    const auto declare =
        program.traits.has_coherent_qualifier ? rewrite_glsl_declaration : rewrite_cuda_declaration;
    const auto insert = [&](const FenceSlot& slot) {
      const Span span = slot.statement->span;
      if (!slot.statement->in_block && std::ranges::count(braced, span) == 0) {
        braced.push_back(span);
        editor.insert(span.begin, "{ ", span);
      }
      (has_columns ? insert_row : insert_statement)(editor, slot, spell_fence(program, strength));
    };
    std::visit(
        Overloaded{[&](const OperationSite* site) { rewrite(editor, *site, strength); },
                   [&](const DeclarationSite* site) { declare(editor, *site, strength.mode); }, insert},
        points[i].place);
  }
  for (const Span span : braced) editor.insert(span.end, " }", span);
  sort_edits(editor.edits);
  return std::move(editor.edits);
}

Uncommented take_out_comments(std::string_view text) {
  Uncommented parts;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text.starts_with("//")) {
      length = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n"));
    }
    const std::string_view taken = text.substr(0, length);
    if (length > 1) parts.comments += ' ';
    (length > 1 ? parts.comments : parts.code) += taken;
    text.remove_prefix(taken.size());
  }
  return parts;
}

void TextEditor::replace(Span span, std::string with, Span owner) {
  std::string comments = take_out_comments(text(span)).comments;
  if (!comments.empty() && (with.empty() || with.ends_with('(') || with.ends_with(' '))) {
    // An operand follows, so the blank moves from before the comments to after them.
    comments.erase(0, 1);
    if (comments.ends_with('/') && text(span).back() != ';') comments += ' ';
  }
  edits.push_back({span, std::move(with) + comments, owner});
}

Span TextEditor::line_of(std::uint32_t offset) const {
  return program.source->line_span(program.source->line({offset, offset}));
}

Span TextEditor::indent_of(std::uint32_t offset) const {
  const Span line = line_of(offset);
  const std::size_t width = std::min(text(line).find_first_not_of(" \t"), text(line).size());
  return {line.begin, line.begin + static_cast<std::uint32_t>(width)};
}

std::string TextEditor::newline() const {
  const std::string_view rest = std::string_view(program.source->text()).substr(line_of(0).end);
  return rest.starts_with("\r\n") ? "\r\n" : rest.starts_with('\r') ? "\r" : "\n";
}

std::optional<std::uint32_t> TextEditor::line_end_after(Span span) const {
  const std::uint32_t end = line_of(span.end).end;
  std::string_view rest = text({span.end, end});
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  return rest.empty() || rest.starts_with("//") ? std::optional(end) : std::nullopt;
}

void TextEditor::remove(Span span) {
  const Span indent = indent_of(span.begin);
  const std::uint32_t end = line_of(span.end).end;
  const std::string& all = program.source->text();
  if (!take_out_comments(text(span)).comments.empty()) return replace(span, "", span);
  Span removed = span;
  if (indent.end != span.begin) {
    while (all[removed.begin - 1] == ' ' || all[removed.begin - 1] == '\t') --removed.begin;
  } else if (end < all.size() && all.find_first_not_of(" \t", span.end) == end) {
    removed = {indent.begin, end + (all.compare(end, 2, "\r\n") == 0 ? 2 : 1)};
  }
  replace(removed, "", span);
}

}  // namespace fenceline::fixes
