#include "report/html.hpp"

#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <array>
#include <map>

#include "report/figure.hpp"
#include "report/picture/dot.hpp"
#include "report/picture/graphviz.hpp"

namespace fenceline {
namespace report {
namespace {

constexpr std::string_view style_sheet = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; margin: 2em auto; padding: 0 1.5em;
       max-width: 78em; }
h1 { font-size: 1.5em; margin: 0 0 .4em; }
h2 { font-size: 1.15em; margin: 1.6em 0 .4em; }
h3 { font-size: 1.05em; margin: 1.6em 0 .4em; }
p { margin: .3em 0; }
code, pre, tbody th { font: .9em ui-monospace, monospace; }
pre, .wide { overflow-x: auto; }
pre { background: #f6f8fa; padding: .8em 0; }
table { border-collapse: collapse; margin: .8em 0; }
th, td { padding: .3em .9em; text-align: left; border-bottom: 1px solid #e1e4e8; }
thead th { border-bottom: 2px solid #1f2328; }
tbody + tbody { border-top: 2px solid #8c959f; }
tr.differs { background: #fff8dc; }
tr.undecided { background: #f0f1f3; }
td a { display: block; color: inherit; text-decoration: underline dotted #8c959f; text-underline-offset: .25em; }
td:has(a):hover { background: #ddeaff; }
.good { color: #116329; } .bad { color: #b3122b; font-weight: 600; } .caution { color: #8a5a00; font-weight: 600; }
.strong { font-weight: 600; } .faint { color: #656d76; }
figure { margin: 1em 0; overflow-x: auto; }
svg { max-width: 100%; height: auto; }
ul.steps { list-style: none; margin: .2em 0; padding-left: 1.2em; border-left: 2px solid #e1e4e8; }
ul.steps code { color: #6b35b8; margin-right: .6em; white-space: nowrap; }
summary { cursor: pointer; color: #656d76; }
.panel { display: none; position: fixed; inset: 0; overflow: auto; }
.panel:target { display: block; }
.panel > a { position: fixed; inset: 0; background: #0007; cursor: default; }
.panel article { position: relative; background: #fff; max-width: 70em; margin: 2em auto; padding: 1.5em 2em;
                 border-radius: 8px; }
.panel h2 { margin-top: 0; }
.close { float: right; }
)";

/// Graphviz numbers the parts of every picture alike, but the ids of a page must differ.
std::string without_ids(std::string_view svg) {
  constexpr std::string_view start = "<g id=\"";
  std::string result;
  for (std::size_t at = 0; (at = svg.find(start)) != std::string_view::npos;) {
    result += svg.substr(0, at + 2);
    svg.remove_prefix(svg.find('"', at + start.size()) + 1);
  }
  return result += svg;
}

/// The pictures of some explanations. Those that are alike are drawn once.
class Gallery {
 public:
  Gallery(const std::vector<Panel>& panels, const Options& limits) {
    try {
      draw_all(panels, Deadline(limits));
    } catch (const Interrupted&) {
      pictures_.clear();
    }
  }

  /// Null if there was no time to draw it.
  [[nodiscard]] const std::string* picture(const Witness* witness) const {
    const auto found = pictures_.find(witness);
    return found == pictures_.end() ? nullptr : &found->second;
  }

 private:
  void draw_all(const std::vector<Panel>& panels, const Deadline& deadline) {
    std::map<std::string, std::vector<const Witness*>> by_graph;
    for (const Panel& panel : panels) {
      for (const Figure& figure : figures(*panel.explanation)) {
        if (figure.witness != nullptr)
          by_graph[witness_dot(*figure.witness, deadline)].push_back(figure.witness);
      }
    }
    if (by_graph.empty()) return;
    std::string graphs;
    for (const auto& [graph, witnesses] : by_graph) graphs += graph;
    const std::string drawn = draw(graphs, deadline);
    constexpr std::string_view closing = "</svg>";
    std::size_t end = 0;
    for (const auto& [graph, witnesses] : by_graph) {
      const std::size_t begin = drawn.find("<svg", end);
      end = drawn.find(closing, begin);
      if (end == std::string::npos) throw Error("Graphviz's 'dot' did not draw every picture");
      const std::string svg =
          without_ids(std::string_view(drawn).substr(begin, end + closing.size() - begin));
      for (const Witness* witness : witnesses) pictures_[witness] = svg;
    }
  }

  std::map<const Witness*, std::string> pictures_;
};

std::string steps_html(const Witness& witness, const std::vector<Step>& steps) {
  if (steps.empty()) return {};
  std::string html = "<ul class=\"steps\">\n";
  for (const Step& step : steps) {
    html += fmt::format("<li><code>{}</code> {}{}</li>\n", escape_markup(step_arrow(witness, step)),
                        escape_markup(step.text), steps_html(witness, step.because));
  }
  return html + "</ul>\n";
}

std::string rows_html(const std::vector<Row>& rows) {
  const std::string text = align(rows, false);
  return "<pre>" + escape_markup_lines(text) + "</pre>";
}

std::string listing_html(const Witness& witness, bool is_open) {
  return fmt::format("<details{}><summary>As text</summary>{}</details>\n", is_open ? " open" : "",
                     rows_html(witness_rows(witness)));
}

std::string explanation_html(const Explanation& explanation, const Gallery& gallery) {
  std::string html = fmt::format("<p>{}</p>\n", html_cell(headline(explanation)));
  for (const std::string& line : hardware_lines(explanation))
    html += fmt::format("<p>{}</p>\n", escape_markup(line));
  for (const std::string& note : notes(explanation))
    html += fmt::format("<p>{}</p>\n", html_cell({"Note: " + note, Tone::Faint}));
  for (const Figure& figure : figures(explanation)) {
    html += fmt::format("<h3>{}</h3>\n", html_cell(figure.title));
    for (const std::string& line : figure.lines) {
      html += figure.reason != nullptr ? fmt::format("<p><code>{}</code></p>\n", escape_markup(line))
                                       : fmt::format("<p>{}</p>\n", escape_markup(line));
    }
    if (!figure.places.empty()) html += rows_html(figure.places) + '\n';
    if (figure.witness == nullptr) continue;
    const std::string* const picture = gallery.picture(figure.witness);
    html += picture != nullptr ? fmt::format("<figure>{}</figure>\n", *picture)
                               : "<p class=\"faint\">This was not drawn, for want of time or memory.</p>\n";
    if (figure.reason != nullptr) html += steps_html(*figure.witness, figure.reason->cycle);
    html += listing_html(*figure.witness, picture == nullptr);
  }
  return html;
}

}  // namespace

std::string html_page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escape_markup(title), style_sheet, body);
}

std::string html_cell(const Cell& cell) {
  constexpr std::array<std::string_view, 6> classes = {"", "good", "bad", "caution", "strong", "faint"};
  std::string html = escape_markup(cell.text);
  if (cell.tone != Tone::Plain) {
    html = fmt::format(R"(<span class="{}">{}</span>)", classes[static_cast<std::size_t>(cell.tone)], html);
  }
  return cell.link.empty() ? html : fmt::format(R"(<a href="#{}">{}</a>)", cell.link, html);
}

std::string html_explanation(const Explanation& explanation, const Options& limits) {
  return html_explanations({Panel{.explanation = &explanation}}, limits).front();
}

std::string escape_markup_lines(std::string_view text) {
  std::string html;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
    html += escape_markup(text.substr(0, end)) + '\n';
  return html;
}

std::vector<std::string> html_explanations(const std::vector<Panel>& panels, const Options& limits) {
  const Gallery gallery(panels, limits);
  std::vector<std::string> all;
  all.reserve(panels.size());
  for (const Panel& panel : panels) all.push_back(explanation_html(*panel.explanation, gallery));
  return all;
}

std::string html_panels(const std::vector<Panel>& panels, const Options& limits) {
  const Gallery gallery(panels, limits);
  std::string html;
  for (const Panel& panel : panels) {
    // A link to an id that nothing has closes the panel, and leaves the page where it was scrolled to.
    html += fmt::format(
        "<section class=\"panel\" id=\"{}\"><a href=\"#closed\" aria-label=\"Close\"></a><article>\n"
        "<a class=\"close\" href=\"#closed\">Close</a><h2>{}</h2>\n{}</article></section>\n",
        panel.id, escape_markup(panel.title), explanation_html(*panel.explanation, gallery));
  }
  return html;
}

}  // namespace report

std::string to_html(const Explanation& explanation, const Options& limits) {
  using namespace report;
  return html_page(fmt::format("{} ({})", explanation.result.test, explanation.result.model),
                   html_explanation(explanation, limits));
}

}  // namespace fenceline
