#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/utf8.hpp"

namespace fenceline::report {

/// How a piece of a report stands out.
enum class Tone { Plain, Good, Bad, Caution, Strong, Faint };

struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
  /// In HTML, the id of the panel that the cell opens.
  std::string link;
};

using Row = std::vector<Cell>;

/// The printable text, safe as content or as a quoted attribute in HTML and XML.
std::string escape_markup(std::string_view text);

/// The cell's printable text, in the terminal's colour for its tone if `colour` is set.
std::string paint(const Cell& cell, bool colour);

/// Aligned columns, indented by two blanks. The last cell of a row does not widen its column.
std::string align(const std::vector<Row>& rows, bool colour);

/// "MP  (cpp20)".
std::string heading(const std::string& test, const std::string& model, bool colour);

/// "1 state", "3 states".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace fenceline::report
