#include <fenceline/contrast.hpp>
#include <fenceline/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/html.hpp"
#include "report/json.hpp"

namespace fenceline {
namespace {

using Difference = Contrast::Difference;

std::vector<std::string> axioms_against(const Difference& difference) {
  std::vector<std::string> axioms;
  for (const Reason& reason : difference.is_race ? std::vector<Reason>() : difference.forbidden.reasons) {
    if (std::ranges::count(axioms, reason.axiom) == 0) axioms.push_back(reason.axiom);
  }
  return axioms;
}

std::string claim_of(const Contrast& contrast, const Difference& difference) {
  const std::string& weaker = contrast.models.at(difference.weaker);
  const std::string& stronger = contrast.models.at(1 - difference.weaker);
  if (difference.is_race)
    return fmt::format("{} finds a data race in this test of {} events, and {} finds none", weaker,
                       difference.events, stronger);
  const std::vector<std::string> axioms = axioms_against(difference);
  return fmt::format("{} allows the outcome of this test of {} events, and {} forbids it{}{}", weaker,
                     difference.events, stronger, axioms.empty() ? "" : " by ", fmt::join(axioms, " and "));
}

/// What the search has proved, and how far it has got.
std::vector<std::string> conclusions_of(const Contrast& contrast) {
  std::vector<std::string> lines;
  for (std::size_t side = 0; side < 2; ++side) {
    const int events = contrast.proved_events.at(side);
    const auto listed = std::ranges::count_if(contrast.differences, [&](const Difference& one) {
      return one.weaker == side && one.events <= events;
    });
    if (events == 0 || (side == 1 && contrast.models[0] == contrast.models[1]) ||
        (listed == 0 && std::ranges::count(contrast.differences, side, &Difference::weaker) > 0))
      continue;
    lines.push_back(fmt::format(
        "Up to {} events, {} allows {} that {} forbids.", events, contrast.models.at(side),
        listed == 0 ? "nothing" : fmt::format("{} minimal test{}", listed, listed == 1 ? "" : "s"),
        contrast.models.at(1 - side)));
  }
  lines.push_back(fmt::format("The search takes in {}.", contrast.searched));
  if (contrast.cut_short) lines.push_back(fmt::format("The rest is unknown: {}.", *contrast.cut_short));
  return lines;
}

std::string indented(std::string_view text) {
  std::string result;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
    result += fmt::format("{}{}\n", end > 0 ? "  " : "", text.substr(0, end));
  return result;
}

const Explanation& main_explanation(const Difference& difference) {
  return difference.is_race ? difference.allowed : difference.forbidden;
}

}  // namespace

std::string to_text(const Contrast& contrast) {
  std::string text;
  for (const Difference& difference : contrast.differences) {
    text += fmt::format("{}:\n\n{}\n", claim_of(contrast, difference), indented(difference.test.text()));
    // A whole suite is long enough without its reasons.
    if (contrast.differences.size() <= 2) text += indented(to_text(main_explanation(difference))) + '\n';
  }
  return text + fmt::format("{}\n", fmt::join(conclusions_of(contrast), "\n"));
}

std::string to_json(const Contrast& contrast) {
  using report::Json;
  Json differences = Json::array();
  for (const Difference& one : contrast.differences) {
    differences.push_back({{"weaker", contrast.models.at(one.weaker)},
                           {"stronger", contrast.models.at(1 - one.weaker)},
                           {"kind", one.is_race ? "race" : "outcome"},
                           {"events", one.events},
                           {"test", one.test.text()},
                           {"axioms", axioms_against(one)},
                           {"allowed", Json::parse(to_json(one.allowed))},
                           {"forbidden", Json::parse(to_json(one.forbidden))}});
  }
  const Json all = {
      {"models", contrast.models},
      {"differ", !contrast.differences.empty() ? "yes"
                 : contrast.cut_short          ? "unknown"
                                               : "no"},
      {"proved_events", contrast.proved_events},
      {"searched", contrast.searched},
      {"notes", contrast.cut_short ? std::vector{*contrast.cut_short} : std::vector<std::string>()},
      {"differences", differences}};
  return report::dump(all) + '\n';
}

std::string to_html(const Contrast& contrast, const Options& limits) {
  using namespace report;
  std::vector<Panel> panels;
  for (const Difference& difference : contrast.differences)
    panels.push_back({.explanation = &main_explanation(difference)});
  const std::vector<std::string> explanations = html_explanations(panels, limits);
  std::string body;
  for (const std::string& line : conclusions_of(contrast))
    body += fmt::format("<p>{}</p>\n", escape_markup(line));
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const Difference& difference = contrast.differences[index];
    body += fmt::format("<h2>{}</h2>\n<pre>{}</pre>\n{}", escape_markup(claim_of(contrast, difference)),
                        escape_markup_lines(difference.test.text()), explanations[index]);
  }
  return html_page(fmt::format("{} against {}", contrast.models[0], contrast.models[1]), body);
}

}  // namespace fenceline
