#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace fenceline::fixes {

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

inline bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The text of a file in C, C++ or Rust, as far as it takes to find brackets and words. Comments, the insides
/// of literals and the preprocessor's lines are blanked out, so offsets are those of the file.
class CodeText {
 public:
  using Offset = std::uint32_t;
  static constexpr Offset nowhere = UINT32_MAX;

  explicit CodeText(const Source& source);

  [[nodiscard]] bool is_rust() const { return is_rust_; }

  /// A blank, past either end.
  [[nodiscard]] char operator[](Offset at) const { return at < text_.size() ? text_[at] : ' '; }
  [[nodiscard]] std::string_view text(Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  [[nodiscard]] Offset size() const { return static_cast<Offset>(text_.size()); }
  /// Whether one of the preprocessor's lines starts in the span, so that some of it may not be compiled.
  [[nodiscard]] bool has_directive(Span span) const;

  /// The first offset from `at` on that is no blank; and the offset after the last such before `at`.
  [[nodiscard]] Offset skip_forward(Offset at) const;
  [[nodiscard]] Offset skip_back(Offset at) const;
  /// The word that starts at `at`; and the one that ends there. They are empty if there is none.
  [[nodiscard]] Span word_from(Offset at) const;
  [[nodiscard]] Span word_before(Offset at) const;

  /// The bracket that goes with the one at `at`; and the nearest that is still open there. Or `nowhere`.
  [[nodiscard]] Offset partner(Offset at) const;
  [[nodiscard]] Offset enclosing(Offset at) const;
  /// What is between the commas of the brackets that open at `open`, without blanks at the ends.
  [[nodiscard]] std::vector<Span> arguments(Offset open) const;

 private:
  [[nodiscard]] std::size_t end_of_literal(std::size_t at) const;

  std::string text_;
  bool is_rust_;
  std::vector<Offset> directives_;
};

}  // namespace fenceline::fixes
