#pragma once

#include <string>
#include <vector>

#include "fix/edit.hpp"
#include "fix/edit_point.hpp"

namespace fenceline::fixes {

/// Whether a new fence may get a line of its own. If not, all code stays on the line that it has.
enum class NewLines : std::uint8_t { Allowed, Avoided };

/// The edits, in order, that turn the test's text into `candidate`.
std::vector<Edit> write_candidate(const Program& program, const std::vector<EditPoint>& points,
                                  const Candidate& candidate, NewLines new_lines = NewLines::Allowed);

/// One change, in words.
std::string describe_change(const Program& program, const EditPoint& point, std::size_t alternative);

/// A new fence in the test's language, without a semicolon.
std::string spell_fence(const Program& program, const Strength& strength);

/// Some C-like text, with its comments set apart from its code.
struct Uncommented {
  std::string code;
  /// Each comment has a blank before it. A line comment has its line end, and the next line's indent.
  std::string comments;
};
Uncommented take_out_comments(std::string_view text);

/// `first` must not begin after `second`. Tokens overlap if they come from one macro, whose span they all
/// have.
inline bool overlap(Span first, Span second) { return second.begin < first.end; }

/// Whether another strength can be written for the operation without changing anything else.
bool can_rewrite(const Program& program, const OperationSite& site);

/// What the writers of the languages share: the text, and the edits so far.
struct TextEditor {
  const Program& program;
  NewLines new_lines = NewLines::Allowed;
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
  /// Where a new line can go after `span`: past any comment on its line. Unset if code follows there.
  [[nodiscard]] std::optional<std::uint32_t> line_end_after(Span span) const;
  /// Removes the span with its line if nothing else is there, and otherwise with the blanks before it.
  void remove(Span span);
};

// C, C++ and CUDA.

/// The failure order of a compare-exchange that is given one order.
Order implied_failure(Order order);
/// "relaxed", "acq_rel" and so on.
std::string_view c_order_word(Order order);
std::string spell_c_fence(const Program& program, const Mode& mode);
std::string spell_cuda_fence(const Mode& mode);
void rewrite_c_operation(TextEditor& editor, const OperationSite& site, const Strength& strength);
void rewrite_cuda_declaration(TextEditor& editor, const DeclarationSite& site, const Mode& mode);

// The Linux kernel.

std::string kernel_fence_name(Order order);
/// The name of the macro that does the same with this order.
std::string spell_kernel_operation(const Program& program, const OperationSite& site, Order order);
void rewrite_kernel_operation(TextEditor& editor, const OperationSite& site, Order order);

// Rust.

std::string spell_rust_fence(const Program& program, const Mode& mode);
void rewrite_rust_operation(TextEditor& editor, const OperationSite& site, const Strength& strength);

// GLSL.

std::string spell_glsl_fence(const Mode& mode);
std::string spell_glsl_barrier(const Mode& mode);
/// Empty for a private variable.
std::string_view spell_glsl_qualifier(const Mode& mode);
void rewrite_glsl_operation(TextEditor& editor, const OperationSite& site, const Strength& strength);
void rewrite_glsl_declaration(TextEditor& editor, const DeclarationSite& site, const Mode& mode);

// PTX and Vulkan.

/// The modifiers that say `mode`, each after a dot.
std::string spell_modifiers(OperationSite::Kind kind, const Mode& mode);
std::string spell_assembly_fence(const Mode& mode);
void rewrite_cell(TextEditor& editor, const OperationSite& site, const Strength& strength);
void insert_row(TextEditor& editor, const FenceSlot& slot, const std::string& fence);

}  // namespace fenceline::fixes
