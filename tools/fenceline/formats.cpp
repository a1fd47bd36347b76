#include "formats.hpp"

#include <fenceline/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/StringTools.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace fenceline::command {
namespace {

struct FormatName {
  Format format;
  std::string_view name;
  std::string_view extension;
};

/// In the order of `Format`.
constexpr std::array<FormatName, 10> format_names = {{{Format::Text, "text", ".txt"},
                                                      {Format::Herd, "herd", ".log"},
                                                      {Format::Json, "json", ".json"},
                                                      {Format::Markdown, "markdown", ".md"},
                                                      {Format::Csv, "csv", ".csv"},
                                                      {Format::Html, "html", ".html"},
                                                      {Format::Dot, "dot", ".dot"},
                                                      {Format::Svg, "svg", ".svg"},
                                                      {Format::Sarif, "sarif", ".sarif"},
                                                      {Format::Litmus, "litmus", ".litmus"}}};

}  // namespace

std::string_view name_of(Format format) { return format_names.at(static_cast<std::size_t>(format)).name; }

std::vector<std::string_view> endings_of(const std::vector<Format>& formats) {
  std::vector<std::string_view> endings;
  endings.reserve(formats.size());
  for (const Format format : formats)
    endings.push_back(format_names.at(static_cast<std::size_t>(format)).extension);
  return endings;
}

Format format_of_file(const std::string& path, const std::vector<Format>& formats) {
  std::string extension = CLI::detail::to_lower(std::filesystem::path(path).extension().string());
  if (extension.empty()) return Format::Text;
  const std::map<std::string, std::string> synonyms = {
      {".jsonl", ".json"}, {".htm", ".html"}, {".gv", ".dot"}};
  if (synonyms.contains(extension)) extension = synonyms.at(extension);
  const std::vector<std::string_view> known = endings_of(formats);
  if (const auto found = std::ranges::find(known, extension); found != known.end())
    return formats[found - known.begin()];
  throw Error(fmt::format("cannot tell the format of '{}': end it with one of {}, or give --format", path,
                          fmt::join(known, ", ")));
}

}  // namespace fenceline::command
