#include "fix/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace fenceline::fixes {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t context_lines = 3;

std::string apply_within(const Source& source, Span range, std::span<const Edit> edits) {
  std::string text;
  for (const Edit& edit : edits) {
    text.append(source.text({range.begin, edit.span.begin})).append(edit.text);
    range.begin = edit.span.end;
  }
  return text.append(source.text(range));
}

/// Lines as `patch` sees them: each with its LF.
Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

/// The old lines from `begin` to `end` become `added`.
struct Block {
  std::size_t begin;
  std::size_t end;
  std::vector<std::string> added;
};

std::vector<Block> changed_blocks(const Source& source, const Lines& lines, std::span<const Edit> edits) {
  const auto offset_of = [&](std::string_view line) {
    return static_cast<std::uint32_t>(line.data() - source.text().data());
  };
  const auto line_at = [&](std::uint32_t offset) {
    return static_cast<std::size_t>(std::ranges::upper_bound(lines, offset, {}, offset_of) - lines.begin() -
                                    1);
  };
  const auto starts_line = [&](std::uint32_t offset) { return offset_of(lines[line_at(offset)]) == offset; };
  std::vector<Block> blocks;
  while (!edits.empty()) {
    std::size_t begin = line_at(edits.front().span.begin);
    std::size_t end = begin + 1;
    std::size_t count = 0;
    for (; count < edits.size() && line_at(edits[count].span.begin) < end; ++count) {
      const Edit& edit = edits[count];
      const bool removes_lines = edit.text.empty() && edit.span.begin < edit.span.end &&
                                 starts_line(edit.span.begin) && starts_line(edit.span.end);
      end = line_at(edit.span.end) + (removes_lines ? 0 : 1);
    }
    const Span range{offset_of(lines[begin]),
                     offset_of(lines[end - 1]) + static_cast<std::uint32_t>(lines[end - 1].size())};
    const std::string text = apply_within(source, range, edits.first(count));
    edits = edits.subspan(count);

    const Lines all = split_lines(text);
    std::span<const std::string_view> added = all;
    for (; begin < end && !added.empty() && added.front() == lines[begin]; ++begin) added = added.subspan(1);
    for (; begin < end && !added.empty() && added.back() == lines[end - 1]; --end)
      added = added.first(added.size() - 1);
    if (blocks.empty() || blocks.back().end != begin) blocks.push_back({begin, end});
    blocks.back().end = end;
    blocks.back().added.insert(blocks.back().added.end(), added.begin(), added.end());
  }
  return blocks;
}

/// `growth` is how many more lines the new text has before the hunk, and is updated.
std::string write_hunk(const Lines& lines, std::span<const Block> blocks, std::ptrdiff_t& growth) {
  const std::size_t first = blocks.front().begin - std::min(blocks.front().begin, context_lines);
  const std::size_t last = std::min(blocks.back().end + context_lines, lines.size());
  std::string body;
  std::size_t new_lines = 0;
  const auto write = [&](char mark, std::string_view line) {
    body.append(1, mark).append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    if (mark != '-') ++new_lines;
  };
  std::size_t at = first;
  for (const Block& block : blocks) {
    for (; at < block.end; ++at) write(at < block.begin ? ' ' : '-', lines[at]);
    for (const std::string& line : block.added) write('+', line);
  }
  for (; at < last; ++at) write(' ', lines[at]);
  const std::ptrdiff_t new_first = static_cast<std::ptrdiff_t>(first) + growth;
  growth += static_cast<std::ptrdiff_t>(new_lines) - static_cast<std::ptrdiff_t>(last - first);
  return fmt::format("@@ -{},{} +{},{} @@\n{}", first + 1, last - first, new_first + 1, new_lines, body);
}

/// The name by which `git apply`, `patch -p0` and `patch -p1` all find a file from the current folder. The
/// first follows no link, and takes no path that is absolute or has `..` in it.
std::string path_for_patching(const std::string& name) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path inside = fs::relative(name, error);
  if (error || inside.empty() || !fs::exists(name, error)) return name;
  if (*inside.begin() != "..") return "./" + inside.string();
  // Git drops a path's first part, so "../t" would be taken for the "t" in this folder. "./../t" is refused.
  return fs::path(name).is_absolute() ? name : "./" + inside.string();
}

/// A name with blanks ends in a tab, and one with stranger characters is quoted as in C.
std::string header_name(const std::string& path) {
  std::string escaped;
  for (const char c : path) {
    const bool is_strange = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    escaped += is_strange ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  if (escaped != path) return '"' + escaped + '"';
  return path.find(' ') == std::string::npos ? path : path + '\t';
}

}  // namespace

void sort_edits(std::vector<Edit>& edits) {
  // At one offset: what closes an owner, innermost first; what opens one, outermost first; a replacement.
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
    const bool opens = edit.span.begin <= edit.owner.begin;
    return std::tuple(edit.span, opens, -std::int64_t{opens ? edit.owner.end : edit.owner.begin});
  });
}

std::string apply_edits(const Source& source, const std::vector<Edit>& edits) {
  return apply_within(source, {0, static_cast<std::uint32_t>(source.text().size())}, edits);
}

std::string unified_diff(const Source& source, const std::vector<Edit>& edits) {
  if (edits.empty()) return {};
  const Lines lines = split_lines(source.text());
  const std::vector<Block> blocks = changed_blocks(source, lines, edits);
  std::string diff = fmt::format("--- {0}\n+++ {0}\n", header_name(path_for_patching(source.name())));
  std::ptrdiff_t growth = 0;
  for (std::span<const Block> rest = blocks; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && rest[count].begin - rest[count - 1].end <= 2 * context_lines) ++count;
    diff += write_hunk(lines, rest.first(count), growth);
    rest = rest.subspan(count);
  }
  return diff;
}

}  // namespace fenceline::fixes
