// The answer of `refines` as text, JSON and HTML.

#include <fenceline/refines.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "report/figure.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "vocabulary/questions.hpp"

namespace fenceline {
namespace report {
namespace {

std::string refinement_title(const Refinement& refinement) {
  const auto side = [](const Refinement::Side& one) {
    return fmt::format("{} ({})", one.test.empty() ? one.file : one.test, one.model);
  };
  return fmt::format("{} -> {}", side(refinement.before), side(refinement.after));
}

std::string accesses_text(int count) { return fmt::format("{} access{}", count, count == 1 ? "" : "es"); }

std::string fault_noun(const std::string& question) {
  return about(info_of(kind_of(question)).words.noun, question);
}

Cell refinement_headline(const Refinement& refinement) {
  using enum Refinement::Status;
  if (refinement.status == Unknown) return {"It is unknown whether AFTER refines BEFORE.", Tone::Caution};
  if (refinement.status == Undefined) return {"BEFORE is undefined, so anything refines it.", Tone::Caution};
  if (refinement.status == Refines) {
    return {fmt::format("AFTER refines BEFORE{}.", refinement.accesses_covered == 0
                                                       ? ", with no other threads (see --context)"
                                                       : ", alone and in each context of up to " +
                                                             accesses_text(refinement.accesses_covered)),
            Tone::Good};
  }
  std::vector<std::string> parts;
  std::ranges::transform(refinement.added_faults, std::back_inserter(parts), fault_noun);
  if (!refinement.added_states.empty())
    parts.push_back(count_of(refinement.added_states.size(), "final state"));
  return {fmt::format("AFTER does not refine BEFORE: {}it adds {}.",
                      refinement.context.empty() ? "" : "in this context, ", fmt::join(parts, " and ")),
          Tone::Bad};
}

std::vector<Row> refinement_rows(const Refinement& refinement, std::size_t listed_states) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& label, const std::vector<std::string>& lines, std::size_t most) {
    for (std::size_t i = 0; i < std::min(lines.size(), most); ++i)
      rows.push_back({{i == 0 ? label : ""}, {lines[i]}});
    if (lines.size() > most) rows.push_back({{}, {fmt::format("and {} more", lines.size() - most)}});
  };
  if (refinement.status != Refinement::Status::Undefined) {
    const std::string names = fmt::format("{}", fmt::join(refinement.observed, " "));
    rows.push_back({{"observed"}, {names.empty() ? "no variable" : names}});
  }
  add("only in AFTER", refinement.added_states, listed_states);
  if (refinement.status != Refinement::Status::Adds && refinement.accesses_covered > 0) {
    rows.push_back({{"covered"},
                    {fmt::format("{} of up to {}", count_of(refinement.contexts_covered, "context"),
                                 accesses_text(refinement.accesses_covered))}});
    add("", refinement.coverage, refinement.coverage.size());
  }
  return rows;
}

bool has_evidence(const Refinement& refinement) {
  return !refinement.evidence.executions.empty() || !refinement.evidence.result.findings.empty();
}

/// The lines of code, each as `write` gives it.
template <typename Write>
std::string code_lines(std::string_view code, const Write& write) {
  std::string text;
  for (std::size_t end = 0; (end = code.find('\n')) != std::string_view::npos; code.remove_prefix(end + 1))
    text += "  " + write(code.substr(0, end)) + '\n';
  return text;
}

}  // namespace
}  // namespace report

std::string to_text(const Refinement& refinement, const TextOptions& options) {
  using namespace report;
  std::string text =
      fmt::format("{}\n\n{}\n", paint({refinement_title(refinement), Tone::Strong}, options.colour),
                  paint(refinement_headline(refinement), options.colour));
  if (!refinement.context.empty())
    text += '\n' + code_lines(refinement.context, [](std::string_view line) { return printable(line); });
  const std::vector<Row> rows = refinement_rows(refinement, options.listed_states);
  if (!rows.empty()) text += '\n' + align(rows, options.colour);
  for (const std::string& note : refinement.notes) text += fmt::format("note: {}\n", printable(note));
  if (!has_evidence(refinement)) return text;
  for (const Figure& figure : figures(refinement.evidence)) text += figure_text(figure, options.colour);
  return text;
}

std::string to_json(const Refinement& refinement) {
  using report::Json;
  constexpr std::array statuses = {"refines", "undefined", "adds", "unknown"};
  const auto side = [](const Refinement::Side& one) {
    return Json{{"file", one.file}, {"test", one.test}, {"model", one.model}};
  };
  Json json = {{"before", side(refinement.before)},
               {"after", side(refinement.after)},
               {"status", statuses.at(static_cast<std::size_t>(refinement.status))},
               {"observed", refinement.observed},
               {"added_states", refinement.added_states},
               {"added_faults", refinement.added_faults},
               {"context", refinement.context.empty() ? Json() : Json(refinement.context)},
               {"accesses_covered", refinement.accesses_covered},
               {"contexts_covered", refinement.contexts_covered},
               {"coverage", refinement.coverage},
               {"notes", refinement.notes}};
  if (report::has_evidence(refinement)) json["evidence"] = Json::parse(to_json(refinement.evidence));
  return report::dump(json) + '\n';
}

std::string to_html(const Refinement& refinement, const Options& limits) {
  using namespace report;
  constexpr std::size_t listed_states = 1000;
  std::string html = fmt::format("<p>{}</p>\n", html_cell(refinement_headline(refinement)));
  if (!refinement.context.empty())
    html += fmt::format("<pre>{}</pre>\n", code_lines(refinement.context, escape_markup));
  html += "<table><tbody>\n";
  for (const Row& row : refinement_rows(refinement, listed_states))
    html += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", html_cell(row[0]), html_cell(row[1]));
  html += "</tbody></table>\n";
  for (const std::string& note : refinement.notes)
    html += fmt::format("<p>{}</p>\n", html_cell({"Note: " + note, Tone::Faint}));
  if (has_evidence(refinement)) {
    html += fmt::format("<h2>In {}</h2>\n{}",
                        refinement.status == Refinement::Status::Undefined ? "BEFORE" : "AFTER",
                        html_explanation(refinement.evidence, limits));
  }
  return html_page(refinement_title(refinement), html);
}

}  // namespace fenceline
