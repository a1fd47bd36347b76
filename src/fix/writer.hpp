#pragma once

#include <string>
#include <vector>

#include "fix/edit.hpp"
#include "fix/knob.hpp"

namespace fenceline::repair {

enum class Layout : std::uint8_t {
  /// A new fence has a line of its own where its neighbour has.
  Tidy,
  /// No line is added, so that a finding's lines are those of the user's file.
  SameLines,
};

/// The edits, in order, that turn the test's text into `choice`.
std::vector<Edit> write_choice(const Program& program, const std::vector<Knob>& knobs, const Choice& choice,
                               Layout layout);

/// The same for one knob, in words.
std::string describe_change(const Program& program, const Knob& knob, std::size_t position);

/// A new fence in the test's language, without a semicolon.
std::string spell_fence(const Program& program, const Mode& mode);

/// Some C-like text, taken apart.
struct Uncommented {
  std::string code;
  /// Each after a blank. A line comment has its line end, and the next line's indent.
  std::string comments;
};
Uncommented take_out_comments(std::string_view text);

/// Of two spans in order. The tokens of one macro all have its span.
inline bool overlap(Span first, Span second) { return second.begin < first.end; }

/// Whether another strength can be written for the operation without changing anything else.
bool can_rewrite(const Program& program, const OperationSite& site);

/// What the writers of the languages share: the text, and the edits so far.
struct Page {
  const Program& program;
  Layout layout = Layout::Tidy;
  std::vector<Edit> edits;

  [[nodiscard]] std::string_view text(Span span) const { return program.source->text(span); }
  /// The comments in `span` stay, after the new text.
  void replace(Span span, std::string with, Span owner);
  void insert(std::uint32_t at, std::string with, Span owner) { replace({at, at}, std::move(with), owner); }

  [[nodiscard]] Span line_of(std::uint32_t offset) const;
  /// The white space at the start of the offset's line.
  [[nodiscard]] Span indent_of(std::uint32_t offset) const;
  /// The file's own line end.
  [[nodiscard]] std::string newline() const;
  /// Where a new line can go after `span`: past any comment on its line. Unset if code follows there, or if
  /// no line may be added.
  [[nodiscard]] std::optional<std::uint32_t> line_end_after(Span span) const;
  /// Removes the span with its line if nothing else is there, and otherwise with the blanks before it.
  void remove(Span span);
};

// C, C++ and CUDA; GLSL; PTX and Vulkan.

/// "relaxed", "acq_rel" and so on.
std::string_view c_order_word(Order order);
std::string spell_c_fence(const Program& program, const Mode& mode);
void rewrite_c_operation(Page& page, const OperationSite& site, const Setting& setting);
void rewrite_cuda_declaration(Page& page, const DeclarationSite& site, const Mode& mode);

std::string spell_glsl_fence(const Mode& mode);
/// Empty for a private variable.
std::string_view spell_glsl_qualifier(const Mode& mode);
void rewrite_glsl_operation(Page& page, const OperationSite& site, const Setting& setting);
void rewrite_glsl_declaration(Page& page, const DeclarationSite& site, const Mode& mode);

/// The modifiers that say `mode`, each after a dot.
std::string spell_modifiers(OperationSite::Kind kind, const Mode& mode);
std::string spell_assembly_fence(const Mode& mode);
void rewrite_cell(Page& page, const OperationSite& site, const Setting& setting);
void insert_row(Page& page, const Gap& gap, const std::string& fence);

}  // namespace fenceline::repair
