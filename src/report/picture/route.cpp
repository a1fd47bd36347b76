// Routes the arrows of a picture, so that none passes through a box.
//
// - Between neighbouring columns, an arrow stays in the gutter between them.
// - To pass a column, it goes straight if that line is free, and otherwise along the gap between two rows.
// - Within a column, it is straight between neighbouring boxes, and otherwise an arc in the gutter.
//
// Graphviz 2.42 cannot do this for boxes at fixed places. With `splines=ortho` it aborts on some large
// pictures, and with `splines=true` it takes many seconds on them. Both draw lines through many labels.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "report/picture/layout.hpp"
#include "report/table.hpp"

namespace fenceline::report {
namespace {

enum class Side { Left, Right, Top, Bottom };

Point mix(Point a, Point b, double t) { return {a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t}; }

std::vector<Point> straight(Point from, Point to) {
  return {from, mix(from, to, 1.0 / 3), mix(from, to, 2.0 / 3), to};
}

/// The point a fraction `t` of the way along a path, counting its curves as equally long.
Point along(const std::vector<Point>& path, double t) {
  const std::size_t curves = path.size() / 3;
  const std::size_t curve = std::min(curves - 1, static_cast<std::size_t>(t * curves));
  const double u = t * curves - curve;
  const Point* p = &path[3 * curve];
  const Point middle = mix(p[1], p[2], u);
  return mix(mix(mix(p[0], p[1], u), middle, u), mix(middle, mix(p[2], p[3], u), u), u);
}

class Router {
 public:
  Router(Layout& layout, const Deadline& deadline)
      : layout_(layout), deadline_(deadline), ends_(layout.arrows.size()) {}

  void run() {
    place_ends();
    for (std::size_t a = 0; a < layout_.arrows.size(); ++a) layout_.arrows[a].path = path_of(a);
    place_labels();
  }

 private:
  struct End {
    Side side = Side::Left;
    Point point;
  };

  [[nodiscard]] std::pair<Side, Side> sides(const Arrow& arrow) const {
    const Node& from = layout_.nodes[arrow.from];
    const Node& to = layout_.nodes[arrow.to];
    if (from.column < to.column) return {Side::Right, Side::Left};
    if (from.column > to.column) return {Side::Left, Side::Right};
    if (arrow.from + 1 == arrow.to) return {Side::Bottom, Side::Top};
    if (arrow.to + 1 == arrow.from) return {Side::Top, Side::Bottom};
    // The outer gutters are the emptiest.
    const Side side = 2 * from.column + 1 < layout_.columns.size() ? Side::Left : Side::Right;
    return {side, side};
  }

  /// Spreads the ends that share a side of a box, in the order in which their arrows would not cross.
  void place_ends() {
    std::map<std::pair<std::size_t, Side>, std::vector<std::tuple<double, std::size_t, std::size_t>>> sharing;
    for (std::size_t a = 0; a < layout_.arrows.size(); ++a) {
      const Arrow& arrow = layout_.arrows[a];
      const auto [out, in] = sides(arrow);
      const Point from = layout_.nodes[arrow.from].box.centre;
      const Point to = layout_.nodes[arrow.to].box.centre;
      const bool upright = out == Side::Top || out == Side::Bottom;
      const double slope = upright ? 0 : (to.y - from.y) / (std::abs(to.x - from.x) + 1);
      sharing[{arrow.from, out}].emplace_back(slope, a, 0);
      sharing[{arrow.to, in}].emplace_back(-slope, a, 1);
    }
    for (auto& [where, ends] : sharing) {
      std::ranges::sort(ends);
      const Box& box = layout_.nodes[where.first].box;
      for (std::size_t i = 0; i < ends.size(); ++i) {
        const auto [slope, arrow, end] = ends[i];
        ends_[arrow][end] = {where.second, on_side(box, where.second, (i + 0.5) / ends.size())};
      }
    }
  }

  static Point on_side(const Box& box, Side side, double fraction) {
    const double offset = fraction - 0.5;
    if (side == Side::Left || side == Side::Right) {
      return {side == Side::Left ? box.left() : box.right(), box.centre.y + offset * (box.height - 4)};
    }
    return {box.centre.x + offset * box.width * 0.6, side == Side::Top ? box.top() : box.bottom()};
  }

  std::vector<Point> path_of(std::size_t index) {
    const Arrow& arrow = layout_.arrows[index];
    const auto [start, end] = ends_[index];
    const Point from = start.point;
    const Point to = end.point;
    const double outwards = start.side == Side::Left ? -1 : 1;
    if (start.side == end.side) {
      const double bulge = outwards * std::min(column_gap * 0.6, 22 + std::abs(to.y - from.y) / 14);
      return {from, {from.x + bulge, from.y}, {to.x + bulge, to.y}, to};
    }
    if (start.side == Side::Top || start.side == Side::Bottom) return straight(from, to);
    const bool neighbours = std::abs(to.x - from.x) < column_gap + 1;
    if (neighbours && std::abs(to.y - from.y) > 2 * column_gap) {
      // A steep line would graze the boxes that it passes.
      const double reach = outwards * column_gap * 0.6;
      return {from,
              {from.x + reach, from.y + (to.y - from.y) / 10},
              {to.x - reach, to.y - (to.y - from.y) / 10},
              to};
    }
    return neighbours || is_free(arrow, straight(from, to)) ? straight(from, to)
                                                            : detour(arrow, from, to, outwards);
  }

  [[nodiscard]] bool is_free(const Arrow& arrow, const std::vector<Point>& path) const {
    for (const Point point : samples(path)) {
      deadline_.poll();
      for (std::size_t n = 0; n < layout_.nodes.size(); ++n) {
        if (n != arrow.from && n != arrow.to && layout_.nodes[n].box.contains(point, 6)) return false;
      }
    }
    return true;
  }

  std::vector<Point> detour(const Arrow& arrow, Point from, Point to, double outwards) {
    const Node& source = layout_.nodes[arrow.from];
    const bool upwards = layout_.nodes[arrow.to].row < source.row;
    constexpr std::array<double, 5> lanes = {0, -7, 7, -12, 12};
    const double gap = upwards ? source.box.top() - row_gap / 2 : source.box.bottom() + row_gap / 2;
    const double y = gap + lanes[lanes_used_[source.row + (upwards ? 0 : 1)]++ % lanes.size()];
    const Point enter{from.x + outwards * column_gap, y};
    const Point leave{to.x - outwards * column_gap, y};
    const double bend = outwards * column_gap / 2;
    return {from,  {from.x + bend, from.y},    {enter.x - bend, y},
            enter, mix(enter, leave, 1.0 / 3), mix(enter, leave, 2.0 / 3),
            leave, {leave.x + bend, y},        {to.x - bend, to.y},
            to};
  }

  /// Puts each label beside its arrow, where it covers the least.
  void place_labels() {
    std::vector<Box> taken;
    for (const Node& node : layout_.nodes) taken.push_back(node.box);
    std::vector<Point> on_arrows;
    for (const Arrow& arrow : layout_.arrows) {
      deadline_.poll();
      std::ranges::copy(samples(arrow.path), std::back_inserter(on_arrows));
    }
    for (Arrow& arrow : layout_.arrows) {
      Box best;
      double least = std::numeric_limits<double>::max();
      for (const double t : {0.5, 0.38, 0.62, 0.26, 0.74, 0.15, 0.85}) {
        for (const double side : {1.0, -1.0}) {
          deadline_.poll();
          const Box box = label_box(arrow, t, side);
          const double cost = clutter(box, taken, on_arrows);
          if (cost < least) std::tie(best, least) = std::pair(box, cost);
        }
        if (least == 0) break;
      }
      arrow.label = best.centre;
      taken.push_back(best);
    }
  }

  /// The place of a label at the fraction `t` of its arrow. `side` is 1 for one side of it and -1 for the
  /// other.
  static Box label_box(const Arrow& arrow, double t, double side) {
    Box box{along(arrow.path, t), display_width(arrow.relation) * label_size * character_width, label_size};
    const Point ahead = along(arrow.path, t + 0.01);
    const double angle = std::atan2(ahead.y - box.centre.y, ahead.x - box.centre.x);
    const Point normal{std::sin(angle), -std::cos(angle)};
    const double distance = side * (std::abs(normal.x) * box.width + std::abs(normal.y) * box.height + 6) / 2;
    box.centre = {box.centre.x + normal.x * distance, box.centre.y + normal.y * distance};
    return box;
  }

  /// The cost of putting a label here. To cover a box or another label costs more than to cover an arrow.
  static double clutter(const Box& label, const std::vector<Box>& taken,
                        const std::vector<Point>& on_arrows) {
    const auto overlaps = [&](const Box& box) {
      return Box{box.centre, box.width + label.width, box.height + label.height}.contains(label.centre, 1);
    };
    return 20.0 * std::ranges::count_if(taken, overlaps) +
           std::ranges::count_if(on_arrows, [&](Point point) { return label.contains(point, 2); });
  }

  Layout& layout_;
  const Deadline& deadline_;
  /// For each arrow, its start and its end.
  std::vector<std::array<End, 2>> ends_;
  /// How many arrows already run along the gap above each row.
  std::map<std::size_t, std::size_t> lanes_used_;
};

}  // namespace

std::vector<Point> samples(const std::vector<Point>& path) {
  const int count =
      8 + static_cast<int>(std::hypot(path.back().x - path[0].x, path.back().y - path[0].y) / 5);
  std::vector<Point> points;
  for (int i = 1; i < count; ++i) points.push_back(along(path, static_cast<double>(i) / count));
  return points;
}

void route(Layout& layout, const Deadline& deadline) { Router(layout, deadline).run(); }

}  // namespace fenceline::report
