#include "fix/writer.hpp"

#include <algorithm>

#include "support/lexer.hpp"

namespace fenceline::repair {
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

void drop_fence(Page& page, const OperationSite& site) {
  const StatementSite* const statement = statement_of(page.program, site);
  if (statement->in_block) {
    page.remove(statement->span);
  } else {
    page.replace(statement->span, "{}", statement->span);
  }
}

void rewrite(Page& page, const OperationSite& site, const Setting& setting) {
  if (site.spelling == Spelling::Mnemonic) {
    rewrite_cell(page, site, setting);
  } else if (!setting.present) {
    drop_fence(page, site);
  } else if (site.spelling == Spelling::Glsl) {
    rewrite_glsl_operation(page, site, setting);
  } else {
    rewrite_c_operation(page, site, setting);
  }
}

void insert_statement(Page& page, const Gap& gap, const std::string& fence) {
  const Span span = gap.statement->span;
  const Span indent = page.indent_of(span.begin);
  const bool own_line = gap.statement->in_block && indent.end == span.begin && page.layout == Layout::Tidy;
  const std::string separator = page.newline().append(page.text(indent));
  if (!gap.after) {
    page.insert(span.begin, fence + ";" + (own_line ? separator : " "), span);
  } else if (const std::optional<std::uint32_t> end = own_line ? page.line_end_after(span) : std::nullopt) {
    page.insert(*end, separator + fence + ";", span);
  } else {
    page.insert(span.end, " " + fence + ";", span);
  }
}

}  // namespace

std::string spell_fence(const Program& program, const Mode& mode) {
  if (has_columns(program)) return spell_assembly_fence(mode);
  return program.language == Language::Glsl ? spell_glsl_fence(mode) : spell_c_fence(program, mode);
}

bool can_rewrite(const Program& program, const OperationSite& site) {
  const std::string_view name = program.source->text(site.name);
  // PTX allows `.mmio` with only one order and scope.
  if (site.spelling == Spelling::Mnemonic) return name.find(".mmio") == std::string_view::npos;
  if (is_hidden_in_macro(program, site)) return false;
  if (site.kind == OperationSite::Kind::Fence) return statement_of(program, site) != nullptr;
  if (site.kind == OperationSite::Kind::Barrier) return name == "barrier" || name == "controlBarrier";
  if (site.spelling != Spelling::Operator) return true;
  // `fetch_add` returns the old value and `store` none, so the operator's own value must not be needed.
  const bool postfix = site.name.end == site.whole.end;
  return site.mode.order == Order::SeqCst &&
         (name.empty() || postfix || statement_of(program, site) != nullptr);
}

std::vector<Edit> write_choice(const Program& program, const std::vector<Knob>& knobs, const Choice& choice,
                               Layout layout) {
  Page page{program, layout};
  std::vector<Span> braced;
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    if (choice[i] == 0) continue;
    const Setting& setting = knobs[i].positions[choice[i]].setting;
    const auto declare =
        program.language == Language::Glsl ? rewrite_glsl_declaration : rewrite_cuda_declaration;
    const auto insert = [&](const Gap& gap) {
      const Span span = gap.statement->span;
      if (!gap.statement->in_block && std::ranges::count(braced, span) == 0) {
        braced.push_back(span);
        page.insert(span.begin, "{ ", span);
      }
      (has_columns(program) ? insert_row : insert_statement)(page, gap, spell_fence(program, setting.mode));
    };
    std::visit(Overloaded{[&](const OperationSite* site) { rewrite(page, *site, setting); },
                          [&](const DeclarationSite* site) { declare(page, *site, setting.mode); }, insert},
               knobs[i].place);
  }
  for (const Span span : braced) page.insert(span.end, " }", span);
  sort_edits(page.edits);
  return std::move(page.edits);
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

void Page::replace(Span span, std::string with, Span owner) {
  std::string comments = take_out_comments(text(span)).comments;
  if (!comments.empty() && (with.empty() || with.ends_with('(') || with.ends_with(' '))) {
    // What follows is an operand, so the blank goes before that.
    comments.erase(0, 1);
    if (comments.ends_with('/') && text(span).back() != ';') comments += ' ';
  }
  edits.push_back({span, std::move(with) + comments, owner});
}

Span Page::line_of(std::uint32_t offset) const {
  return program.source->line_span(program.source->line({offset, offset}));
}

Span Page::indent_of(std::uint32_t offset) const {
  const Span line = line_of(offset);
  const std::size_t width = std::min(text(line).find_first_not_of(" \t"), text(line).size());
  return {line.begin, line.begin + static_cast<std::uint32_t>(width)};
}

std::string Page::newline() const {
  const std::string_view rest = std::string_view(program.source->text()).substr(line_of(0).end);
  return rest.starts_with("\r\n") ? "\r\n" : rest.starts_with('\r') ? "\r" : "\n";
}

std::optional<std::uint32_t> Page::line_end_after(Span span) const {
  const std::uint32_t end = line_of(span.end).end;
  std::string_view rest = text({span.end, end});
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  return layout == Layout::Tidy && (rest.empty() || rest.starts_with("//")) ? std::optional(end)
                                                                            : std::nullopt;
}

void Page::remove(Span span) {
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

}  // namespace fenceline::repair
