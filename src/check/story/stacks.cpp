#include "check/story/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/utf8.hpp"

namespace fenceline::checks::story {
namespace {

bool is_own(const Frame& frame) {
  return frame.owner == Frame::Owner::User || frame.owner == Frame::Owner::Library;
}

/// Debug information can name anything, such as a pipe, or a file that is gone.
std::optional<Source> read_if_text(const std::string& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return std::nullopt;
  try {
    return Source::read(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::span<const Frame> library_frames(const Origin* origin) {
  if (origin == nullptr) return {};
  return {origin->frames.begin(), std::ranges::find_if(origin->frames, is_own)};
}

std::vector<Frame> own_frames(const Origin* origin) {
  std::vector<Frame> frames;
  if (origin != nullptr) std::ranges::copy_if(origin->frames, std::back_inserter(frames), is_own);
  return frames;
}

std::string short_place(const Frame& frame) {
  if (frame.file.empty()) return "in " + frame.function;
  const std::string name = std::filesystem::path(frame.file).filename().string();
  return frame.line == 0 ? name : fmt::format("{}:{}", name, frame.line);
}

std::string without_template_arguments(std::string_view function) {
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < function.size(); ++at) {
    if (depth == 0 && name.ends_with("operator")) return name.append(function.substr(at));
    if (function[at] == '<') ++depth;
    if (depth == 0) name += function[at];
    if (function[at] == '>' && depth > 0 && function[at - 1] != '-') --depth;
  }
  return name;
}

std::string SourceLines::text(const Frame& frame) {
  constexpr std::size_t widest = 110;
  const auto [entry, is_new] = files_.try_emplace(frame.file);
  if (is_new) entry->second = read_if_text(frame.file);
  if (!entry->second || frame.line < 1) return {};
  const Source& source = *entry->second;
  const auto end = static_cast<std::uint32_t>(source.text().size());
  if (frame.line > source.line({end, end})) return {};
  const std::string line = source.flat_text(source.line_span(frame.line));
  return display_width(line) <= widest ? line : std::string(start_that_fits(line, widest)) + "...";
}

}  // namespace fenceline::checks::story
