// Sums of racing counters have too many values for a domain, yet are far from overflowing. As with domains, a
// value passes each read at most once, so as many rounds as there are reads find how large each cell can get.

#include "solve/ranges.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace fenceline::solve {
namespace {

using graph::Term;
using graph::TermNode;

/// The most work for the analysis, as rounds times terms. Past this, a read may have any value.
constexpr std::size_t most_steps = 20'000'000;

Range whole(IntType type) {
  if (type.bits == 64) return {std::numeric_limits<Value>::min(), std::numeric_limits<Value>::max()};
  const Value count = Value{1} << type.bits;
  return type.is_signed ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range hull(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

Range wrapped(Range range, IntType type) {
  return hull(range, whole(type)) == whole(type) ? range : whole(type);
}

Range truth(bool is_sure, bool is_possible) {
  return {static_cast<Value>(is_sure), static_cast<Value>(is_possible)};
}

/// The range of a sum, a difference or a product. Its extremes lie at the ends of the operands' ranges.
Range arithmetic(const TermNode& node, Range a, Range b) {
  Range result{std::numeric_limits<Value>::max(), std::numeric_limits<Value>::min()};
  for (const Value x : {a.least, a.most}) {
    for (const Value y : {b.least, b.most}) {
      Value corner = 0;
      const bool overflows = node.op == Op::Add        ? __builtin_add_overflow(x, y, &corner)
                             : node.op == Op::Subtract ? __builtin_sub_overflow(x, y, &corner)
                                                       : __builtin_mul_overflow(x, y, &corner);
      if (overflows) return whole(node.type);
      result = hull(result, {corner, corner});
    }
  }
  return wrapped(result, node.type);
}

Range applied(const TermNode& node, Range a, Range b) {
  const bool are_natural = a.least >= 0 && b.least >= 0;
  switch (node.op) {
    case Op::Cast:
      return wrapped(a, node.type);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
      return arithmetic(node, a, b);
    case Op::Less:
      return node.type.is_signed || are_natural ? truth(a.most < b.least, a.least < b.most) : Range{0, 1};
    case Op::Equal:
      return truth(a == b && a.least == a.most, a.least <= b.most && b.least <= a.most);
    case Op::BitAnd:
      return b.least >= 0 ? wrapped({0, b.most}, node.type) : whole(node.type);
    case Op::Divide:
    case Op::Remainder:
    case Op::ShiftRight:
      return are_natural ? wrapped({0, a.most}, node.type) : whole(node.type);
    default:
      return whole(node.type);
  }
}

class RangeAnalysis {
 public:
  explicit RangeAnalysis(const graph::EventGraph& graph) : graph_(graph), ranges_(graph.terms.size()) {}

  std::vector<Range> run(bool no_thin_air) {
    const auto reads = static_cast<std::size_t>(std::ranges::count_if(graph_.events, &graph::Event::is_read));
    std::size_t size = ranges_.size();
    for (const graph::Event& event : graph_.events) size += event.cells.size();
    reads_are_bounded_ = no_thin_air && reads * size <= most_steps;
    evaluate();
    for (std::size_t round = 0; round <= reads && reads_are_bounded_ && store(); ++round) {
      graph_.terms.spend(20 * size);
      evaluate();
    }
    return std::move(ranges_);
  }

 private:
  /// Widens each cell's range to hold what may be written to it. Returns whether any range grew.
  bool store() {
    bool grows = false;
    for (const graph::Event& event : graph_.events) {
      for (std::size_t i = 0; i < event.cells.size() && event.is_write(); ++i) {
        Range& range = cells_[event.cells[i]];
        const Range wider = hull(range, ranges_[event.value]);
        grows = std::exchange(range, wider) != wider || grows;
      }
    }
    return grows;
  }

  void evaluate() {
    for (std::size_t term = 0; term < ranges_.size(); ++term) ranges_[term] = of(Term(term));
  }

  Range of(Term term) {
    const TermNode& node = graph_.terms[term];
    const std::span<const Term> parts = graph_.terms.operands(term);
    switch (node.kind) {
      case TermNode::Kind::Constant:
        return {node.value, node.value};
      case TermNode::Kind::Variable:
        return of(graph_.variables[node.variable()], node.range);
      case TermNode::Kind::Apply:
        return applied(node, ranges_[parts.front()], ranges_[parts.back()]);
      case TermNode::Kind::Not:
        return {1 - ranges_[parts[0]].most, 1 - ranges_[parts[0]].least};
      case TermNode::Kind::And:
        return truth(std::ranges::all_of(parts, [&](Term part) { return ranges_[part].least > 0; }),
                     std::ranges::all_of(parts, [&](Term part) { return ranges_[part].most > 0; }));
      case TermNode::Kind::Select:
        return hull(ranges_[parts[1]], ranges_[parts[2]]);
      default:
        return {0, 1};
    }
  }

  /// The range of a read always includes 0, its value when it does not run.
  Range of(const graph::Variable& variable, IntType type) {
    if (variable.kind != graph::Variable::Kind::Read || !reads_are_bounded_) return whole(type);
    Range range;
    for (const graph::EventId read : variable.events) {
      for (const Value cell : graph_.events[read].cells) range = hull(range, cells_[cell]);
    }
    return wrapped(range, type);
  }

  const graph::EventGraph& graph_;
  std::vector<Range> ranges_;
  std::map<Value, Range> cells_;
  bool reads_are_bounded_ = false;
};

}  // namespace

std::vector<Range> term_ranges(const graph::EventGraph& graph, bool no_thin_air) {
  return RangeAnalysis(graph).run(no_thin_air);
}

}  // namespace fenceline::solve
