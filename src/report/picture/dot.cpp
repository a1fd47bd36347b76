#include "report/picture/dot.hpp"

#include <fenceline/report.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/figure.hpp"
#include "report/picture/graphviz.hpp"
#include "report/picture/layout.hpp"

namespace fenceline {
namespace report {
namespace {

struct Pen {
  std::string_view relation;
  std::string_view meaning;
  std::string_view colour;
  std::string_view style = "solid";
  bool directed = true;
};

/// herd7's colours where it has them, darkened for print.
constexpr std::array<Pen, 14> pens = {{
    {"po", "program order", "#222222"},
    {"rmw", "one atomic update", "#7a4a1d"},
    {"rf", "reads-from", "#d62020"},
    {"co", "coherence", "#1f4fd1"},
    {"fr", "from-read", "#d98200"},
    {"sw", "synchronises with", "#128a3c"},
    {"barrier", "meet at a barrier", "#0b7f8c", "dashed", false},
    {"fence-order", "order of fences", "#0b7f8c"},
    {"race", "data race", "#c4128f", "dashed", false},
    {"reordered", "may swap", "#c4128f", "dashed"},
    {"unordered", "nothing orders them", "#c4128f", "dashed", false},
    {"blocks", "takes what the other waits for", "#c4128f"},
    {"too early", "the wake-up comes before the sleep", "#c4128f"},
    {"", "as the model defines it", "#6b35b8"},
}};

const Pen& pen_for(const std::string& relation) {
  return *std::ranges::find(pens.begin(), pens.end() - 1, relation, &Pen::relation);
}

/// Text for an HTML-like label, in which Graphviz also expands `\N` and the like.
std::string escape(std::string_view text) {
  std::string result;
  for (const char c : escape_markup(text)) result.append(c == '\\' ? 2 : 1, c);
  return result;
}

/// One row of a label's table. Graphviz rejects a font with no text in it.
std::string text_row(std::string_view text, std::string_view face, double size, std::string_view colour,
                     std::string_view attributes = "") {
  if (text.empty()) return {};
  return fmt::format(R"(<tr><td{}><font face="{}" point-size="{}" color="{}">{}</font></td></tr>)",
                     attributes, face, size, colour, escape(text));
}

std::string table(const std::string& rows) {
  return rows.empty() ? "\"\""
                      : R"(<<table border="0" cellspacing="0" cellpadding="0">)" + rows + "</table>>";
}

/// Writes captions and pictures one below the other, every part at a fixed position.
class Canvas {
 public:
  void caption(const std::string& text, double size, std::string_view face) {
    constexpr std::size_t columns = 100;
    for (const std::string& line : wrap(text, columns)) {
      left_text({0, top_ + size * 0.7}, line, size, face, "#222222");
      top_ += size * 1.4;
    }
  }

  void skip(double points) { top_ += points; }

  void picture(const Witness& witness, const Deadline& deadline) {
    const Layout layout = lay_out(witness, deadline);
    const std::size_t first_node = names_;
    names_ += layout.nodes.size();
    for (std::size_t c = 0; c < layout.columns.size();) c = group(layout, witness, c, first_node);
    for (const Arrow& arrow : layout.arrows) {
      const Pen& pen = pen_for(arrow.relation);
      body_ += fmt::format("  n{} -> n{} [{}, label=<{}>, lp=\"{}\"];\n", first_node + arrow.from,
                           first_node + arrow.to, stroke(pen, arrow.culprit, arrow.path),
                           escape(arrow.relation), at(arrow.label));
    }
    top_ += layout.height + 8;
    width_ = std::max(width_, layout.width);
    legend(layout, witness);
  }

  [[nodiscard]] std::string graph() const {
    return fmt::format(
        "digraph fenceline {{\n"
        "  graph [layout=nop2, bb=\"-16,{:.0f},{:.0f},0\", pad=0.15, fontname=\"Helvetica-Bold\", "
        "fontsize=10];\n"
        "  node [shape=none, fixedsize=shape, margin=0, label=\"\", fontname=Helvetica];\n"
        "  edge [fontname=Helvetica, fontsize={}, arrowsize=0.7];\n{}}}\n",
        -top_, width_ + 16, label_size, body_);
  }

 private:
  /// Graphviz's y grows upwards.
  [[nodiscard]] std::string at(Point point) const {
    return fmt::format("{:.1f},{:.1f}", point.x, -(top_ + point.y));
  }

  void node(std::size_t name, const Box& box, const std::string& attributes) {
    constexpr double inch = 72;
    body_ += fmt::format("  n{} [pos=\"{}\", width={:.3f}, height={:.3f}, {}];\n", name, at(box.centre),
                         box.width / inch, box.height / inch, attributes);
  }

  /// Returns where the text ends.
  double left_text(Point start, const std::string& text, double size, std::string_view face,
                   std::string_view colour) {
    // The text starts at `start` as long as its cell is at least as wide as it is.
    const double length = display_width(text) * size * character_width * (face == "Helvetica" ? 0.85 : 1);
    const double cell = 1.5 * length + 10;
    node(names_++, {{start.x + cell / 2, start.y - top_}, cell, size * 1.4},
         "label=" +
             table(text_row(text, face, size, colour, fmt::format(R"( align="left" width="{:.0f}")", cell))));
    width_ = std::max(width_, start.x + length);
    return start.x + length;
  }

  /// Writes the columns of the group that starts at `first`, and returns the next column.
  std::size_t group(const Layout& layout, const Witness& witness, std::size_t first, std::size_t first_node) {
    const std::string& name = layout.columns[first].group;
    std::size_t end = first;
    while (end < layout.columns.size() && layout.columns[end].group == name) ++end;
    if (!name.empty()) {
      constexpr double padding = 12;
      const double left = layout.columns[first].heading.left() - padding;
      const double right = layout.columns[end - 1].heading.right() + padding;
      body_ += fmt::format(
          "  subgraph cluster_{} {{\n  graph [bb=\"{},{}\", label=<{}>, lp=\"{}\", style=\"rounded,filled\", "
          "color=\"#c9ced6\", fillcolor=\"#f4f5f7\", fontcolor=\"#555555\"];\n",
          names_++, at({left, layout.height}), at({right, 0}), escape(name), at({(left + right) / 2, 11}));
    }
    for (std::size_t c = first; c < end; ++c) {
      const Column& column = layout.columns[c];
      node(names_++, column.heading,
           "label=" + table(text_row(column.name, "Helvetica-Bold", action_size, "#222222") +
                            text_row(column.fate, "Helvetica", label_size, "#b3122b")));
    }
    for (std::size_t n = 0; n < layout.nodes.size(); ++n) {
      const Node& placed = layout.nodes[n];
      if (placed.column >= first && placed.column < end)
        event(first_node + n, placed, witness.events[placed.event]);
    }
    if (!name.empty()) body_ += "  }\n";
    return end;
  }

  static std::string box_style(bool culprit, bool repeats) {
    return fmt::format(R"(shape=box, style="rounded,filled{}", color="{}", fillcolor="{}", penwidth={})",
                       repeats ? ",dashed" : "", culprit ? "#b3122b" : "#7d8590",
                       culprit ? "#fff0ef" : "white", culprit ? 1.8 : 0.8);
  }

  void event(std::size_t name, const Node& placed, const Witness::Event& event) {
    std::string rows = text_row(placed.action, "Helvetica", action_size, "#000000") +
                       text_row(placed.detail, "Helvetica", source_size, "#555555");
    for (const std::string& line : placed.source) rows += text_row(line, "Courier", source_size, "#333333");
    node(name, placed.box, fmt::format("{}, label={}", box_style(event.culprit, event.repeats), table(rows)));
  }

  /// The attributes of an edge. Graphviz wants the curve to stop where the arrowhead starts.
  [[nodiscard]] std::string stroke(const Pen& pen, bool culprit, std::vector<Point> path) const {
    std::string spline;
    if (pen.directed) {
      constexpr double head = 7;
      const Point tip = path.back();
      const Point from = path[path.size() - 2];
      const double share = head / std::max(head, std::hypot(tip.x - from.x, tip.y - from.y));
      path.back() = {tip.x + (from.x - tip.x) * share, tip.y + (from.y - tip.y) * share};
      spline = "e," + at(tip);
    }
    for (const Point point : path) spline += (spline.empty() ? "" : " ") + at(point);
    return fmt::format(R"(color="{0}", fontcolor="{0}", style={1}, dir={2}, penwidth={3}, pos="{4}")",
                       pen.colour, pen.style, pen.directed ? "forward" : "none", culprit ? 2.2 : 1, spline);
  }

  void legend(const Layout& layout, const Witness& witness) {
    constexpr double line_height = 16;
    constexpr double sample = 24;
    double x = 0;
    // Writes an entry's text, and returns where its sample goes.
    const auto entry = [&](const std::string& text) {
      if (x > 0 && x + sample + display_width(text) * label_size / 2 > std::max(layout.width, 420.0)) {
        x = 0;
        top_ += line_height;
      }
      const Box box{{x + sample / 2, line_height / 2}, sample, 11};
      x = left_text({x + sample + 5, top_ + line_height / 2}, text, 9, "Helvetica", "#555555") + 14;
      return box;
    };
    std::vector<std::string> listed;
    for (const Pen& pen : pens) {
      for (const Arrow& arrow : layout.arrows) {
        if (&pen_for(arrow.relation) != &pen || std::ranges::count(listed, arrow.relation) > 0) continue;
        listed.push_back(arrow.relation);
        legend_arrow(entry(fmt::format("{}: {}", arrow.relation, pen.meaning)), pen);
      }
    }
    if (std::ranges::any_of(witness.events, &Witness::Event::culprit)) {
      const Box box = entry("at fault");
      node(names_++, box, box_style(true, false));
    }
    if (std::ranges::any_of(witness.events, &Witness::Event::repeats)) {
      const Box box = entry("repeats for ever");
      node(names_++, box, box_style(false, true));
    }
    top_ += line_height;
  }

  void legend_arrow(const Box& box, const Pen& pen) {
    const Point from{box.left(), box.centre.y};
    const Point to{box.right(), box.centre.y};
    node(names_++, {from, 1, 1}, "style=invis");
    node(names_++, {to, 1, 1}, "style=invis");
    body_ += fmt::format("  n{} -> n{} [{}];\n", names_ - 2, names_ - 1,
                         stroke(pen, false, {from, from, box.centre, to}));
  }

  std::string body_;
  std::size_t names_ = 0;
  double top_ = 0;
  double width_ = 0;
};

std::string explanation_dot(const Explanation& explanation, const Deadline& deadline) {
  Canvas canvas;
  canvas.caption(fmt::format("{} ({})", explanation.result.test, explanation.result.model), 14,
                 "Helvetica-Bold");
  canvas.caption(headline(explanation).text, 11, "Helvetica");
  for (const std::string& line : hardware_lines(explanation)) canvas.caption(line, 10, "Helvetica");
  for (const Figure& figure : figures(explanation)) {
    canvas.skip(14);
    canvas.caption(figure.title.text, 12, "Helvetica-Bold");
    for (const std::string& line : figure.lines)
      canvas.caption(line, 10, figure.reason != nullptr ? "Courier" : "Helvetica");
    if (figure.witness == nullptr) continue;
    canvas.skip(8);
    canvas.picture(*figure.witness, deadline);
  }
  return canvas.graph();
}

std::string draw_within(const Explanation& explanation, const Options& limits, bool runs_graphviz) {
  const Deadline deadline(limits);
  try {
    const std::string graph = explanation_dot(explanation, deadline);
    return runs_graphviz ? draw(graph, deadline) : graph;
  } catch (const Interrupted& interrupted) {
    using enum Interrupted::Cause;
    throw OutOfTime(interrupted.cause == Cancelled ? "the drawing was cancelled"
                    : interrupted.cause == Timeout ? "the drawing reached the timeout"
                                                   : "the drawing ran out of memory");
  }
}

}  // namespace

std::string witness_dot(const Witness& witness, const Deadline& deadline) {
  Canvas canvas;
  canvas.picture(witness, deadline);
  return canvas.graph();
}

}  // namespace report

std::string to_dot(const Explanation& explanation, const Options& limits) {
  return report::draw_within(explanation, limits, /*runs_graphviz=*/false);
}

std::string to_svg(const Explanation& explanation, const Options& limits) {
  return report::draw_within(explanation, limits, /*runs_graphviz=*/true);
}

}  // namespace fenceline
