#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace fenceline::report {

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
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i].text));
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
      if (i + 1 < row.size()) padding += widths[i] - display_width(row[i].text) + gap;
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
