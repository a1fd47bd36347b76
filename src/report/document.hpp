#pragma once

#include <fenceline/report.hpp>

#include <string>
#include <vector>

#include "report/table.hpp"

/// Tables with a few lines about them, and how each format writes those.
namespace fenceline::report {

struct Line {
  Row cells;
  Agreement agreement = Agreement::Same;
};

struct Section {
  std::string heading;
  Row header;
  /// Runs of lines, which are set apart from each other.
  std::vector<std::vector<Line>> blocks;
  std::vector<std::string> notes;
};

struct Document {
  std::string title;
  /// A CSV file can hold one table, so it has only the first.
  std::vector<Section> sections;
  /// The markup of the panels that cells open.
  std::string panels;
};

std::string render(const Document& document, const TableOptions& options);

}  // namespace fenceline::report
