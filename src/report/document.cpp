#include "report/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/html.hpp"

namespace fenceline::report {
namespace {

/// How each format marks a line, in the order of `Agreement`.
struct Marks {
  std::string_view text;
  std::string_view markdown;
  std::string_view csv;
  std::string_view html;
};
constexpr std::array<Marks, 3> marks = {{{"  ", "", "no", "<tr>"},
                                         {"? ", "*", "unknown", R"(<tr class="undecided">)"},
                                         {"* ", "**", "yes", R"(<tr class="differs">)"}}};

const Marks& marks_of(Agreement agreement) { return marks[static_cast<std::size_t>(agreement)]; }

bool has(const Section& section, Agreement agreement) {
  return std::ranges::any_of(section.blocks, [&](const auto& block) {
    return std::ranges::count(block, agreement, &Line::agreement) > 0;
  });
}

constexpr std::string_view undecided = "an answer is unknown or missing, so the models may differ";

std::string text_section(const Section& section, bool colour) {
  std::vector<Row> rows = {section.header};
  for (Cell& cell : rows.front()) cell.tone = Tone::Strong;
  rows.front().front().text.insert(0, "  ");
  for (const auto& block : section.blocks) {
    if (rows.size() > 1 && !block.empty()) rows.emplace_back();
    for (const Line& line : block) {
      Cell& first = rows.emplace_back(line.cells).front();
      first.text.insert(0, marks_of(line.agreement).text);
      if (line.agreement != Agreement::Same) first.tone = Tone::Caution;
    }
  }
  std::string text =
      section.heading.empty() ? "" : fmt::format("\n{}\n", paint({section.heading, Tone::Strong}, colour));
  text += '\n' + align(rows, colour);
  std::string legend = has(section, Agreement::Differs) ? "  * the models differ\n" : "";
  if (has(section, Agreement::Undecided)) legend += fmt::format("  ? {}\n", undecided);
  if (!legend.empty() || !section.notes.empty()) text += '\n' + legend;
  for (const std::string& note : section.notes) text += fmt::format("  {}\n", printable(note));
  return text;
}

std::string escape_markdown(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      result += escape_markup({&c, 1});
      continue;
    }
    if (std::string_view("\\`*_[]|~$#").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string markdown_row(const Row& row, Agreement agreement) {
  std::string text = "|";
  for (const Cell& cell : row) {
    const std::string_view emphasis =
        &cell == &row.front() && !cell.text.empty() ? marks_of(agreement).markdown : "";
    text += fmt::format(" {0}{1}{0} |", emphasis, escape_markdown(cell.text));
  }
  return text + '\n';
}

std::string markdown_section(const Section& section) {
  std::string text =
      section.heading.empty() ? "" : fmt::format("\n### {}\n", escape_markdown(section.heading));
  text += '\n' + markdown_row(section.header, Agreement::Same) + '|';
  for (std::size_t i = 0; i < section.header.size(); ++i) text += "---|";
  text += '\n';
  for (const auto& block : section.blocks) {
    for (const Line& line : block) text += markdown_row(line.cells, line.agreement);
  }
  if (has(section, Agreement::Differs)) text += "\nThe models differ on the rows in **bold**.\n";
  if (has(section, Agreement::Undecided)) text += fmt::format("\nOn the rows in *italics*, {}.\n", undecided);
  if (!section.notes.empty()) text += '\n';
  for (const std::string& note : section.notes) text += fmt::format("- {}\n", escape_markdown(note));
  return text;
}

/// A field that starts like a formula gets an apostrophe in front, so that a spreadsheet shows it as text.
std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && field.find_first_of("=+-@") == first) field.insert(0, 1, '\'');
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_section(const Section& section) {
  std::string text;
  const auto add = [&](const Row& row, std::string_view differs) {
    for (const Cell& cell : row) text += csv_field(cell.text) + ',';
    text += fmt::format("{}\n", differs);
  };
  add(section.header, "differs");
  for (const auto& block : section.blocks) {
    for (const Line& line : block) add(line.cells, marks_of(line.agreement).csv);
  }
  return text;
}

std::string html_section(const Section& section) {
  std::string html =
      section.heading.empty() ? "" : fmt::format("<h2>{}</h2>\n", escape_markup(section.heading));
  html += "<div class=\"wide\"><table>\n<thead><tr>";
  for (const Cell& cell : section.header) html += fmt::format("<th>{}</th>", html_cell(cell));
  html += "</tr></thead>\n";
  for (const auto& block : section.blocks) {
    if (block.empty()) continue;
    html += "<tbody>\n";
    for (const Line& line : block) {
      html += marks_of(line.agreement).html;
      for (const Cell& cell : line.cells) {
        html += fmt::format("<{0}>{1}</{0}>", &cell == &line.cells.front() ? "th" : "td", html_cell(cell));
      }
      html += "</tr>\n";
    }
    html += "</tbody>\n";
  }
  html += "</table></div>\n";
  if (has(section, Agreement::Differs))
    html += "<p class=\"faint\">The models differ on the yellow rows.</p>\n";
  if (has(section, Agreement::Undecided))
    html += fmt::format("<p class=\"faint\">On the grey rows, {}.</p>\n", undecided);
  for (const std::string& note : section.notes) html += fmt::format("<p>{}</p>\n", escape_markup(note));
  return html;
}

}  // namespace

std::string render(const Document& document, const TableOptions& options) {
  std::string text;
  switch (options.format) {
    case TableFormat::Text:
      for (const Section& section : document.sections) text += text_section(section, options.colour);
      return fmt::format("{}\n{}", paint({document.title, Tone::Strong}, options.colour), text);
    case TableFormat::Markdown:
      for (const Section& section : document.sections) text += markdown_section(section);
      return fmt::format("## {}\n{}", escape_markdown(document.title), text);
    case TableFormat::Csv:
      return csv_section(document.sections.front());
    case TableFormat::Html:
      break;
  }
  if (!document.panels.empty()) text = "<p class=\"faint\">Click a cell for its explanation.</p>\n";
  for (const Section& section : document.sections) text += html_section(section);
  return html_page(document.title, text + document.panels);
}

}  // namespace fenceline::report
