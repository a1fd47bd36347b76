#pragma once

#include <fenceline/frame.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "fix/patch/code_text.hpp"

namespace fenceline::fixes {

/// A source file that debug information names.
struct CodeFile {
  std::shared_ptr<const Source> source;
  CodeText code;

  /// Unset if the file has no such place.
  [[nodiscard]] std::optional<CodeText::Offset> offset_of(const Frame& frame) const;
};

/// Reads each file once.
class CodeFiles {
 public:
  /// Null if it cannot be read as text.
  const CodeFile* find(const std::string& name);

 private:
  std::map<std::string, std::optional<CodeFile>> files_;
};

}  // namespace fenceline::fixes
