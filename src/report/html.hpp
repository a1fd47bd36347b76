#pragma once

#include <fenceline/explain.hpp>

#include <string>
#include <vector>

#include "report/table.hpp"

namespace fenceline::report {

/// A whole page, which has no script and loads nothing. `title` is text, and `body` is markup.
std::string html_page(const std::string& title, const std::string& body);

/// A cell's text in the colour of its tone, as a link if it opens a panel.
std::string html_cell(const Cell& cell);

/// An explanation as part of a page, with its pictures. See `to_html` for `limits`.
std::string html_explanation(const Explanation& explanation, const Options& limits);

/// An explanation that stays hidden until a link to `id` is followed.
struct Panel {
  std::string id;
  std::string title;
  const Explanation* explanation = nullptr;
};

/// The explanation of each panel, to stand in the page itself.
std::vector<std::string> html_explanations(const std::vector<Panel>& panels, const Options& limits);
/// Text as markup, with its line ends.
std::string escape_markup_lines(std::string_view text);

/// Runs Graphviz once for the pictures of all the panels. If it cannot finish within `limits`, the panels
/// list their executions as text.
std::string html_panels(const std::vector<Panel>& panels, const Options& limits);

}  // namespace fenceline::report
