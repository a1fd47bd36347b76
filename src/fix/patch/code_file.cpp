#include "fix/patch/code_file.hpp"

#include <filesystem>

namespace fenceline::fixes {
namespace {

std::optional<CodeFile> read_code_file(const std::string& name) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(name, error)) return std::nullopt;
  try {
    const auto source = std::make_shared<const Source>(Source::read(name));
    return CodeFile{source, CodeText(*source)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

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
  if (is_new) file = read_code_file(name);
  return file ? &*file : nullptr;
}

}  // namespace fenceline::fixes
