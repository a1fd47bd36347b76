#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fenceline::command {

enum class Format { Text, Herd, Json, Markdown, Csv, Html, Dot, Svg, Sarif, Litmus };

/// As `--format` takes it.
std::string_view name_of(Format format);

/// The usual ending of a file in each of `formats`, such as ".json".
std::vector<std::string_view> endings_of(const std::vector<Format>& formats);

/// The one of `formats` that the extension of `path` stands for, or text if it has none. Throws `Error` for
/// any other extension.
Format format_of_file(const std::string& path, const std::vector<Format>& formats);

}  // namespace fenceline::command
