#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace fenceline::report {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// The length of the well-formed, printable UTF-8 character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<unsigned, 3> least = {0xA0, 0x800, 0x10000};
  const bool reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code >= least[length - 2] && code <= 0x10FFFF && !reserved ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += text.front() == '\t' || text.front() == '\n' || text.front() == '\r' ? ' ' : '?';
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string escape_markup(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array<std::string_view, 5> entities = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string result;
  for (const char c : printable(text)) {
    const std::size_t index = special.find(c);
    result += index == std::string_view::npos ? std::string_view(&c, 1) : entities[index];
  }
  return result;
}

std::size_t width(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), continues_character);
}

std::string paint(const Cell& cell, bool colour) {
  constexpr std::array<std::string_view, 6> codes = {"", "32", "1;31", "1;33", "1", "2"};
  if (!colour || cell.tone == Tone::Plain || cell.text.empty()) return printable(cell.text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(cell.tone)], printable(cell.text));
}

std::string align(const std::vector<Row>& rows, bool colour) {
  constexpr std::size_t gap = 3;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width(row[i].text));
  }
  std::string text;
  for (const Row& row : rows) {
    std::size_t padding = 2;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].text.empty()) {
        text.append(padding, ' ');
        text += paint(row[i], colour);
        padding = 0;
      }
      if (i + 1 < row.size()) padding += widths[i] - width(row[i].text) + gap;
    }
    text += '\n';
  }
  return text;
}

std::string heading(const std::string& test, const std::string& model, bool colour) {
  return fmt::format("{}  ({})", paint({test, Tone::Strong}, colour), printable(model));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace fenceline::report
