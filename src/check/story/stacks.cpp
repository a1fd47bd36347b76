#include "check/story/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/utf8.hpp"

namespace fenceline::checks::story {
namespace {

/// Tells the user's frames of one stack from the rest.
class IsOwn {
 public:
  explicit IsOwn(const Origin& origin)
      : has_source_(std::ranges::any_of(origin.frames, [](const Frame& frame) {
          return !frame.file.empty() && frame.owner != Frame::Owner::Runtime;
        })) {}

  /// Next to code with debug information, a function that has none is glue that the compiler has made up.
  bool operator()(const Frame& frame) const {
    return (frame.owner == Frame::Owner::User || frame.owner == Frame::Owner::Library) &&
           (!frame.file.empty() || !has_source_);
  }

 private:
  bool has_source_;
};

}  // namespace

std::optional<Source> read_if_text(const std::string& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return std::nullopt;
  try {
    return Source::read(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::span<const Frame> library_frames(const Origin* origin) {
  if (origin == nullptr) return {};
  return {origin->frames.begin(), std::ranges::find_if(origin->frames, IsOwn(*origin))};
}

std::vector<Frame> own_frames(const Origin* origin) {
  std::vector<Frame> frames;
  if (origin != nullptr) std::ranges::copy_if(origin->frames, std::back_inserter(frames), IsOwn(*origin));
  // The destructor that deletes calls the one that the user has written.
  const auto is_twin = [](const Frame& inner, const Frame& outer) {
    return inner.function == outer.function && inner.line == outer.line &&
           inner.function.find('~') != std::string::npos;
  };
  frames.erase(std::unique(frames.begin(), frames.end(), is_twin), frames.end());
  return frames;
}

std::string short_place(const Frame& frame) {
  if (frame.file.empty()) return "in " + frame.function;
  const std::string name = std::filesystem::path(frame.file).filename().string();
  return frame.line == 0 ? name : fmt::format("{}:{}", name, frame.line);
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
