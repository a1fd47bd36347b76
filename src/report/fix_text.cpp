#include <fenceline/report.hpp>

#include <fmt/format.h>

#include "report/hardware.hpp"
#include "report/program.hpp"
#include "report/table.hpp"

namespace fenceline {
namespace report {
namespace {

Cell outcome(const Fix& fix) {
  const std::string changes = count_of(fix.changes.size(), "change");
  switch (fix.status) {
    case Fix::Status::Changed:
      return {changes + ", checked again", Tone::Good};
    case Fix::Status::Unchanged:
      return {"no change", Tone::Good};
    case Fix::Status::Impossible:
      return {"CANNOT BE DONE", Tone::Bad};
    case Fix::Status::Partial:
      return {changes + ", checked again; SOME FINDINGS ARE LEFT", Tone::Caution};
    case Fix::Status::Unknown:
      break;
  }
  return {fix.changes.empty() ? "UNKNOWN" : "UNKNOWN; the best found has " + changes, Tone::Caution};
}

/// For a terminal. Without colour the diff keeps its exact bytes, for `patch`.
std::string coloured(std::string_view diff) {
  std::string text;
  while (!diff.empty()) {
    std::string_view line = diff.substr(0, diff.find('\n'));
    diff.remove_prefix(std::min(diff.size(), line.size() + 1));
    const bool header = line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with('@');
    const Tone tone = header                  ? Tone::Faint
                      : line.starts_with('+') ? Tone::Good
                      : line.starts_with('-') ? Tone::Bad
                                              : Tone::Plain;
    text += paint({std::string(line), tone}, true) + '\n';
  }
  return text;
}

std::string fix_text(const Fix& fix, const std::string& test, const std::string& model, bool colour) {
  std::vector<Row> rows = {{outcome(fix)}};
  for (const Change& change : fix.changes)
    rows.push_back({{fmt::format("{}{}: {}", change.file.empty() ? "line " : nearby_path(change.file) + ':',
                                 change.line, change.description)}});
  for (const std::string& reason : fix.reasons) rows.push_back({{reason}});
  std::string text = fmt::format("{}\n\n{}", heading(test, model, colour), align(rows, colour));
  for (const std::string& part :
       {align(hardware_rows(fix.result), colour), colour ? coloured(fix.diff) : fix.diff}) {
    if (!part.empty()) text += '\n' + part;
  }
  return text;
}

}  // namespace
}  // namespace report

std::string to_text(const Fix& fix, const TextOptions& options) {
  return report::fix_text(fix, fix.result.test, fix.result.model, options.colour);
}

std::string to_text(const Fix& fix, const Test& test, const Model& model, const TextOptions& options) {
  return report::fix_text(fix, test.name(), model.name(), options.colour);
}

}  // namespace fenceline
