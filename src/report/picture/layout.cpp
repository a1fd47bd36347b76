#include "report/picture/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "report/figure.hpp"
#include "report/program.hpp"

namespace fenceline::report {
namespace {

constexpr std::size_t action_columns = 48;
constexpr std::size_t source_columns = 32;
constexpr std::size_t whole_line_columns = 44;
constexpr std::size_t source_lines = 3;
constexpr double heading_height = 30;
constexpr double group_heading_height = 18;
constexpr double margin = 34;

Node make_node(const Witness& witness, std::size_t index, std::size_t column) {
  const Witness::Event& event = witness.events[index];
  Node node{.event = index, .action = event_action(event), .column = column};
  if (!event.thread) return node;
  node.action = fmt::format("{}: {}", event_name(witness, index), node.action);
  if (display_width(node.action) > action_columns)
    node.action = std::string(start_that_fits(node.action, action_columns)) + "…";
  const auto source = source_of(witness, index);
  if (source && !witness.events[*source].thread && event.kind == Witness::Kind::Read)
    node.action += " (initial)";
  node.detail =
      event.mode.empty() ? event_place(event) : fmt::format("{}, {}", event.mode, event_place(event));
  node.source = wrap(event.text, event.action.empty() ? source_columns : whole_line_columns);
  if (node.source.size() > source_lines) {
    node.source.resize(source_lines);
    node.source.back() += "…";
  }
  return node;
}

/// The threads, with those of a group side by side.
std::vector<std::size_t> thread_order(const Witness& witness) {
  std::map<std::string, std::size_t> first_of_group;
  for (std::size_t t = 0; t < witness.threads.size(); ++t)
    first_of_group.emplace(witness.threads[t].group, t);
  std::vector<std::size_t> order(witness.threads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t t) { return first_of_group[witness.threads[t].group]; });
  return order;
}

void add_nodes(Layout& layout, const Witness& witness) {
  for (std::size_t i = 0; i < witness.events.size() && !witness.events[i].thread; ++i) {
    const auto blames = [&](const auto& edge) { return edge.culprit && (edge.from == i || edge.to == i); };
    if (std::ranges::any_of(witness.edges, blames)) layout.nodes.push_back(make_node(witness, i, 0));
  }
  if (!layout.nodes.empty()) layout.columns.push_back({"initial"});
  for (const std::size_t t : thread_order(witness)) {
    for (std::size_t i = 0; i < witness.events.size(); ++i) {
      if (witness.events[i].thread == t) layout.nodes.push_back(make_node(witness, i, layout.columns.size()));
    }
    const std::string name = thread_title(witness.threads[t]);
    const std::string& group = witness.threads[t].group;
    const bool repeats_group = !group.empty() && name.starts_with(group + ", ");
    layout.columns.push_back(
        {repeats_group ? name.substr(group.size() + 2) : name, group, witness.threads[t].fate});
  }
}

/// Whether the edge can be left out, because it follows from other edges of the picture.
bool is_implied(const Witness& witness, const Witness::Edge& edge) {
  const auto has = [&](std::string_view relation, std::size_t from, std::size_t to) {
    return std::ranges::any_of(witness.edges, [&](const Witness::Edge& other) {
      return other.from == from && other.to == to && other.relation == relation;
    });
  };
  if (edge.relation == "rf" && is_of_program(witness))
    return witness.events[edge.from].thread == witness.events[edge.to].thread ||
           has("sw", edge.from, edge.to);
  if (edge.relation != "co")
    return (edge.relation == "po" || edge.relation == "fr") && has("rmw", edge.from, edge.to);
  const bool in_order =
      edge.from < edge.to && witness.events[edge.from].thread == witness.events[edge.to].thread;
  return in_order || (has("rmw", edge.to - 1, edge.to) && has("rf", edge.from, edge.to - 1));
}

void add_arrows(Layout& layout, const Witness& witness, const Deadline& deadline) {
  std::vector<std::optional<std::size_t>> node_of(witness.events.size());
  for (std::size_t n = 0; n < layout.nodes.size(); ++n) node_of[layout.nodes[n].event] = n;
  // In a large picture, the orders that have no part in the fault would hide those that have.
  constexpr std::size_t largest_with_every_edge = 12;
  const bool is_crowded = layout.nodes.size() > largest_with_every_edge &&
                          std::ranges::any_of(witness.edges, &Witness::Edge::culprit);
  for (const Witness::Edge& edge : witness.edges) {
    deadline.poll();
    if (!node_of[edge.from] || !node_of[edge.to]) continue;
    const bool is_clutter = is_crowded && (edge.relation == "co" || edge.relation == "fr");
    if (edge.culprit || !(is_clutter || is_implied(witness, edge)))
      layout.arrows.push_back({edge.relation, edge.culprit, *node_of[edge.from], *node_of[edge.to]});
  }
}

/// If all threads are short, they start in the same row, as litmus tests are usually drawn. Otherwise time
/// runs down the page: a read is no higher than its write, and the arrivals at a barrier share a row.
void assign_rows(Layout& layout, const Deadline& deadline) {
  constexpr std::size_t short_thread = 4;
  std::vector<Node>& nodes = layout.nodes;
  const auto push_down = [&] {
    for (std::size_t n = 1; n < nodes.size(); ++n) {
      if (nodes[n].column == nodes[n - 1].column) nodes[n].row = std::max(nodes[n].row, nodes[n - 1].row + 1);
    }
  };
  push_down();
  if (std::ranges::none_of(nodes, [](const Node& node) { return node.row >= short_thread; })) return;
  const std::vector<Node> level = nodes;
  for (bool moved = true; std::exchange(moved, false); push_down()) {
    deadline.poll();
    for (const Arrow& arrow : layout.arrows) {
      std::size_t& from = nodes[arrow.from].row;
      std::size_t& to = nodes[arrow.to].row;
      if ((arrow.relation == "rf" && to < from) || (arrow.relation == "barrier" && to != from)) {
        from = to = std::max(from, to);
        moved = true;
      }
      // Program order and reads-from may form a cycle, and then no row is low enough.
      if (to > nodes.size()) {
        nodes = level;
        return;
      }
    }
  }
}

/// The events of a real program have an order already. Neighbours in it share a row if no arrow joins them.
void assign_rows_in_order(Layout& layout) {
  std::vector<std::size_t> order(layout.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t n) { return layout.nodes[n].event; });
  std::size_t row = 0;
  for (const std::size_t n : order) {
    const auto is_in_row = [&](std::size_t other) {
      return layout.nodes[other].event < layout.nodes[n].event && layout.nodes[other].row == row;
    };
    const auto needs_next_row = [&](const Arrow& arrow) { return arrow.to == n && is_in_row(arrow.from); };
    if (std::ranges::any_of(layout.arrows, needs_next_row)) ++row;
    layout.nodes[n].row = row;
  }
}

double node_width(const Node& node) {
  // Helvetica is narrower than Courier.
  double points =
      std::max(action_size * display_width(node.action), 0.9 * source_size * display_width(node.detail)) *
      0.95;
  for (const std::string& line : node.source) points = std::max(points, source_size * display_width(line));
  return points * character_width + 14;
}

void place(Layout& layout) {
  std::vector<double> widths;
  for (const Column& column : layout.columns) {
    widths.push_back(std::max(display_width(column.name), display_width(column.fate)) * action_size *
                         character_width +
                     40);
  }
  std::vector<double> heights;
  for (const Node& node : layout.nodes) {
    widths[node.column] = std::max(widths[node.column], node_width(node));
    heights.resize(std::max(heights.size(), node.row + 1));
    heights[node.row] = std::max(heights[node.row], 33 + 10.0 * node.source.size());
  }
  const bool grouped = std::ranges::any_of(layout.columns, [](const Column& c) { return !c.group.empty(); });
  const double top = grouped ? group_heading_height : 0;
  double x = margin;
  for (std::size_t c = 0; c < widths.size(); x += widths[c++] + column_gap) {
    layout.columns[c].heading = {{x + widths[c] / 2, top + heading_height / 2}, widths[c], heading_height};
  }
  std::vector<double> middles;
  double y = top + heading_height + 6;
  for (const double height : heights) {
    middles.push_back(y + height / 2);
    y += height + row_gap;
  }
  for (Node& node : layout.nodes) {
    node.box = {{layout.columns[node.column].heading.centre.x, middles[node.row]},
                widths[node.column],
                heights[node.row]};
  }
  layout.width = x - column_gap + margin;
  layout.height = y - (heights.empty() ? 0 : row_gap / 2);
}

}  // namespace

std::vector<std::string> wrap(const std::string& text, std::size_t columns) {
  const std::string clean = printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = clean; !rest.empty();) {
    std::size_t end = start_that_fits(rest, columns).size();
    if (const std::size_t gap = rest.find_last_of(" (,", end - 1); end < rest.size() && gap < end)
      end = gap > 0 && rest.substr(gap - 1, 2) == " (" ? gap : gap + 1;
    lines.emplace_back(rest.substr(0, end));
    if (lines.back().ends_with(' ')) lines.back().pop_back();
    if (lines.back().empty()) lines.pop_back();
    rest.remove_prefix(end);
  }
  return lines;
}

Layout lay_out(const Witness& witness, const Deadline& deadline) {
  Layout layout;
  add_nodes(layout, witness);
  add_arrows(layout, witness, deadline);
  if (is_of_program(witness)) {
    assign_rows_in_order(layout);
  } else {
    assign_rows(layout, deadline);
  }
  place(layout);
  route(layout, deadline);
  return layout;
}

}  // namespace fenceline::report
