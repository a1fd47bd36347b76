#include "fix/patch/code_file.hpp"

#include "check/story/stacks.hpp"

namespace fenceline::fixes {

std::optional<CodeText::Offset> CodeFile::offset_of(const Frame& frame) const {
  if (frame.line < 1 || frame.column < 1 || frame.line > source->line({code.size(), code.size()}))
    return std::nullopt;
  const Span line = source->line_span(frame.line);
  // A column counts bytes. Clang counts those of a byte order mark too, and rustc does not.
  const CodeText::Offset begin = frame.line == 1 && !code.is_rust() ? 0 : line.begin;
  const CodeText::Offset at = begin + static_cast<CodeText::Offset>(frame.column - 1);
  return at < line.end ? std::optional(at) : std::nullopt;
}

const CodeFile* CodeFiles::find(const std::string& name) {
  const auto [entry, is_new] = files_.try_emplace(name);
  std::optional<CodeFile>& file = entry->second;
  if (std::optional<Source> text = is_new ? checks::story::read_if_text(name) : std::nullopt) {
    const auto source = std::make_shared<const Source>(std::move(*text));
    file = CodeFile{source, CodeText(*source)};
  }
  return file ? &*file : nullptr;
}

}  // namespace fenceline::fixes
