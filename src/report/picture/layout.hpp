#pragma once

#include <fenceline/witness.hpp>

#include <string>
#include <vector>

#include "support/deadline.hpp"

/// Where the parts of an execution's picture go, in points, with y growing downwards.
///
/// Graphviz's own layouts do not keep a thread in a column once edges cross between threads, so events are
/// put on a grid here, and edges are routed through its gutters. Graphviz draws the result.
namespace fenceline::report {

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  Point centre;
  double width = 0;
  double height = 0;

  [[nodiscard]] double left() const { return centre.x - width / 2; }
  [[nodiscard]] double right() const { return centre.x + width / 2; }
  [[nodiscard]] double top() const { return centre.y - height / 2; }
  [[nodiscard]] double bottom() const { return centre.y + height / 2; }
  [[nodiscard]] bool contains(Point point, double margin) const {
    return point.x > left() - margin && point.x < right() + margin && point.y > top() - margin &&
           point.y < bottom() + margin;
  }
};

inline constexpr double column_gap = 84;
inline constexpr double row_gap = 32;

/// Font sizes, and a generous width of a character for each point of size.
inline constexpr double action_size = 12;
inline constexpr double source_size = 8.5;
inline constexpr double label_size = 10;
inline constexpr double character_width = 0.61;

struct Node {
  /// An index into the witness's events.
  std::size_t event = 0;
  /// "a: W x = 1", its mode and place, and its source text in lines.
  std::string action;
  std::string detail;
  std::vector<std::string> source;
  std::size_t column = 0;
  std::size_t row = 0;
  Box box;
};

struct Column {
  std::string name;
  std::string group;
  std::string fate;
  Box heading;
};

struct Arrow {
  std::string relation;
  bool culprit = false;
  /// Indices into the nodes.
  std::size_t from = 0;
  std::size_t to = 0;
  /// The control points of joined cubic Bézier curves, from the first node's border to the second's.
  std::vector<Point> path;
  Point label;
};

struct Layout {
  std::vector<Column> columns;
  std::vector<Node> nodes;
  std::vector<Arrow> arrows;
  double width = 0;
  double height = 0;
};

/// An initial write gets a box only if an edge at fault touches it. A read of one is marked "(initial)".
/// Throws `Interrupted` past the deadline.
Layout lay_out(const Witness& witness, const Deadline& deadline);

/// Places along an arrow's path, about five points apart.
std::vector<Point> samples(const std::vector<Point>& path);

/// Fills in the paths and labels of the arrows, once the nodes are placed.
void route(Layout& layout, const Deadline& deadline);

/// `text` in lines of at most `columns` characters, broken after blanks and punctuation where it can be.
std::vector<std::string> wrap(const std::string& text, std::size_t columns);

}  // namespace fenceline::report
