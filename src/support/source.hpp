#pragma once

#include <fenceline/error.hpp>
#include <fenceline/frame.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/limits.hpp"

namespace fenceline {

/// A range of bytes of a `Source`.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] Span to(Span last) const { return {begin, last.end}; }
  friend auto operator<=>(const Span&, const Span&) = default;
};

/// Where an operation was typed.
struct Origin {
  Span span;
  /// The inlined calls that led there, innermost first.
  std::vector<Span> calls;
  /// In a real program: the call stack, innermost first. `span` is then no part of any text. It is the same
  /// for two operations if the innermost frame outside the standard library is.
  std::vector<Frame> frames;

  friend bool operator==(const Origin&, const Origin&) = default;
};

/// A file's text, exactly as saved, and the positions in it. Lines may end in LF, CRLF or CR.
class Source {
 public:
  /// Throws `Error` if the text is past the size limit, or is not text.
  Source(std::string name, std::string text, std::size_t most_bytes = limits::file_bytes);
  static Source read(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  /// The span's text with each run of white space as one blank.
  [[nodiscard]] std::string flat_text(Span span) const;
  /// The offset of the first character, after any byte-order mark.
  [[nodiscard]] std::uint32_t start() const { return line_starts_.front(); }

  [[nodiscard]] int line(Span span) const;
  /// Counts characters, not bytes.
  [[nodiscard]] int column(Span span) const;
  /// A whole line, without its end.
  [[nodiscard]] Span line_span(int line) const;

  [[nodiscard]] Error error(Span span, const std::string& message) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace fenceline
