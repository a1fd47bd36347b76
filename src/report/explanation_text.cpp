#include <fenceline/report.hpp>

#include <fmt/format.h>

#include "report/figure.hpp"

namespace fenceline {
namespace report {
namespace {

void add_steps(std::vector<Row>& rows, const Witness& witness, const std::vector<Step>& steps,
               std::size_t depth) {
  for (const Step& step : steps) {
    rows.push_back(
        {{std::string(2 * depth, ' ') + step_arrow(witness, step), depth == 0 ? Tone::Strong : Tone::Plain},
         {step.text}});
    add_steps(rows, witness, step.because, depth + 1);
  }
}

}  // namespace

std::string figure_text(const Figure& figure, bool colour) {
  std::string text = fmt::format("\n{}\n", paint(figure.title, colour));
  for (const std::string& line : figure.lines) text += fmt::format("  {}\n", printable(line));
  if (!figure.places.empty()) text += '\n' + align(figure.places, colour);
  if (figure.witness == nullptr) return text;
  text += '\n' + align(witness_rows(*figure.witness), colour);
  if (figure.reason != nullptr && !figure.reason->cycle.empty()) {
    std::vector<Row> rows;
    add_steps(rows, *figure.witness, figure.reason->cycle, 0);
    text += '\n' + align(rows, colour);
  }
  return text;
}

}  // namespace report

std::string to_text(const Explanation& explanation, const TextOptions& options) {
  using namespace report;
  std::string text =
      fmt::format("{}\n\n{}\n", heading(explanation.result.test, explanation.result.model, options.colour),
                  paint(headline(explanation), options.colour));
  text += align(hardware_table(explanation), options.colour);
  for (const std::string& note : notes(explanation)) text += fmt::format("note: {}\n", printable(note));
  for (const Figure& figure : figures(explanation)) text += figure_text(figure, options.colour);
  return text;
}

}  // namespace fenceline
