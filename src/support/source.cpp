#include "support/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/utf8.hpp"

namespace fenceline {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::uint32_t excerpt_margin = 80;

std::string describe(const std::string& message, const Position& position, const std::string& excerpt) {
  std::string where = position.file;
  if (position.line > 0) where += fmt::format(":{}:{}", position.line, position.column);
  return fmt::format("{}{}error: {}{}{}", where, where.empty() ? "" : ": ", message,
                     excerpt.empty() ? "" : "\n", excerpt);
}

}  // namespace

Error::Error(const std::string& message, const Position& position, const std::string& excerpt)
    : std::runtime_error(describe(message, position, excerpt)), message_(message), position_(position) {}

Source::Source(std::string name, std::string text, std::size_t most_bytes)
    : name_(std::move(name)), text_(std::move(text)) {
  if (text_.size() > most_bytes) {
    throw Error(fmt::format("the file is larger than the limit of {} MiB", most_bytes >> 20), {name_, 1, 1});
  }
  if (text_.find('\0') != std::string::npos) {
    throw Error("the file has NUL bytes, so it is binary or UTF-16: save it as UTF-8 text", {name_, 1, 1});
  }
  line_starts_.push_back(text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (std::uint32_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) line_starts_.push_back(i + 1);
  }
}

Source Source::read(const std::filesystem::path& path) {
  const auto failure = [&] {
    return Error("cannot read the file: " + std::generic_category().message(errno), {path.string()});
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw failure();
  std::string text;
  constexpr std::size_t block = 8192;
  // In blocks, since a pipe has no size and a device may have no end.
  while (text.size() <= limits::file_bytes && std::feof(file.get()) == 0) {
    const std::size_t size = text.size();
    text.resize(size + block);
    text.resize(size + std::fread(text.data() + size, 1, block, file.get()));
    if (std::ferror(file.get()) != 0) throw failure();
  }
  return {path.string(), std::move(text)};
}

std::string Source::flat_text(Span span) const {
  std::string flat;
  for (const char c : text(span)) {
    if (std::isspace(static_cast<unsigned char>(c)) == 0) {
      flat += c;
    } else if (!flat.empty() && flat.back() != ' ') {
      flat += ' ';
    }
  }
  if (flat.ends_with(' ')) flat.pop_back();
  return flat;
}

int Source::line(Span span) const {
  const auto after = std::upper_bound(line_starts_.begin(), line_starts_.end(), span.begin);
  return std::max(1, static_cast<int>(after - line_starts_.begin()));
}

int Source::column(Span span) const {
  const std::uint32_t begin = line_span(line(span)).begin;
  const std::string_view before = text({begin, std::max(begin, span.begin)});
  return 1 + static_cast<int>(count_characters(before));
}

Span Source::line_span(int line) const {
  const std::uint32_t begin = line_starts_[line - 1];
  if (static_cast<std::size_t>(line) == line_starts_.size())
    return {begin, static_cast<std::uint32_t>(text_.size())};
  const std::uint32_t next = line_starts_[line];
  return {begin, next - (text({begin, next}).ends_with("\r\n") ? 2 : 1)};
}

Error Source::error(Span span, const std::string& message) const {
  Span shown = line_span(line(span));
  const std::uint32_t at = std::clamp(span.begin, shown.begin, shown.end);
  shown = {std::max(shown.begin, at - std::min(at, excerpt_margin)),
           std::min(shown.end, at + excerpt_margin)};
  std::string excerpt(text(shown));
  std::replace_if(
      excerpt.begin(), excerpt.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  const std::size_t indent = display_width(text({shown.begin, at}));
  return Error(message, {name_, line(span), column(span)},
               fmt::format("  {}\n  {}^", excerpt, std::string(indent, ' ')));
}

}  // namespace fenceline
