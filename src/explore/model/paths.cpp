#include "explore/model/paths.hpp"

#include "explore/model/pair_formula.hpp"

namespace fenceline::explore {
namespace {

using NodeKind = cat::Node::Kind;

/// A larger path is left to the evaluator.
constexpr std::size_t largest_path = 400;

}  // namespace

Paths::Paths(const cat::Model& model, std::span<const EventLabel> labels, bool has_barriers)
    : model_(model), labels_(labels), has_barriers_(has_barriers), paths_(1), meanings_(model.nodes.size()) {
  std::vector<cat::NodeId> roots = nodes_of(model.axioms);
  for (const cat::Check& flag : model.flags) roots.push_back(flag.node);
  roots.push_back(model.happens_before);
  const std::vector<bool> is_needed = model.reachable(std::move(roots));
  paths_.reserve(model.nodes.size());
  for (std::size_t id = 0; id < model.nodes.size(); ++id) {
    if (!is_needed[id]) continue;
    Meaning& meaning = meanings_[id] = of_node(cat::NodeId(id));
    if (paths_[meaning.path].size > largest_path)
      meaning = {nothing, false, meaning.is_causal, meaning.may_stay};
    if (!meaning.is_exact) {
      meaning.is_causal = meaning.is_causal || model.nodes[id].diagonal;
      continue;
    }
    meaning.is_causal = paths_[meaning.path].is_causal;
    meaning.may_stay = paths_[meaning.path].stays != 0;
  }
}

Labels Paths::labels_with(Tag tag) const {
  Labels found = 0;
  for (std::size_t id = 0; id < labels_.size(); ++id) found |= Labels{labels_[id].tags.has(tag)} << id;
  return found;
}

std::optional<Labels> Paths::members(cat::NodeId set) const {
  const Meaning& known = meanings_[set];
  const Path& path = paths_[known.path];
  return known.is_exact && path.kind <= Path::Kind::Test ? std::optional(path.labels) : std::nullopt;
}

// Building paths.

PathId Paths::add(Path path) {
  if (path.kind >= Path::Kind::Union) {
    const Path& left = paths_[path.left];
    const Path& right = paths_[path.right];
    path.stays = path.kind == Path::Kind::Sequence ? left.stays & right.stays : left.stays | right.stays;
    path.is_causal = left.is_causal && right.is_causal;
    path.uses_reads_from = left.uses_reads_from || right.uses_reads_from;
    path.size = 1 + left.size + right.size;
  }
  paths_.push_back(path);
  return PathId(paths_.size() - 1);
}

PathId Paths::test(Labels labels) {
  return labels == 0 ? nothing : add({.kind = Path::Kind::Test, .labels = labels, .stays = labels});
}

PathId Paths::either(PathId first, PathId second) {
  if (first == nothing || second == nothing) return first == nothing ? second : first;
  const Path left = paths_[first];
  const Path right = paths_[second];
  if (left.kind == Path::Kind::Test && right.kind == Path::Kind::Test)
    return test(left.labels | right.labels);
  if (right.kind == Path::Kind::Overwrite && !right.selection) {
    // `co | fr` is one move.
    if (left.kind == right.kind && !left.selection)
      return add({.kind = right.kind, .labels = left.labels | right.labels, .is_causal = false});
    if (left.kind == Path::Kind::Union && paths_[left.right].kind == right.kind)
      return add({.kind = Path::Kind::Union, .left = left.left, .right = either(left.right, second)});
  }
  return add({.kind = Path::Kind::Union, .left = first, .right = second});
}

PathId Paths::then(PathId first, PathId second) {
  if (first == nothing || second == nothing) return nothing;
  if (paths_[first].kind == Path::Kind::Test && paths_[second].kind == Path::Kind::Test)
    return test(paths_[first].labels & paths_[second].labels);
  return add({.kind = Path::Kind::Sequence, .left = first, .right = second});
}

PathId Paths::closure(PathId path) {
  return paths_[path].kind <= Path::Kind::ProgramOrder ? path
                                                       : add({.kind = Path::Kind::Closure, .left = path});
}

// Translating nodes. Where a meaning is exact, the constructor works out the rest of it.

Meaning Paths::of_node(cat::NodeId id) {
  const cat::Node& node = model_.nodes[id];
  if (node.in_group()) return node.kind == NodeKind::Recursive ? of_recursion(id) : Meaning();
  const Meaning left = node.has_left() ? meanings_[node.left] : Meaning();
  const Meaning right = node.has_right() ? meanings_[node.right] : Meaning();
  const auto is_nothing = [](const Meaning& one) { return one.is_exact && one.path == nothing; };
  if (node.kind != NodeKind::Union && is_nothing(left)) return left;
  if (node.kind != NodeKind::Union && node.kind != NodeKind::Difference && is_nothing(right)) return right;
  switch (node.kind) {
    case NodeKind::Empty:
      return {nothing, true};
    case NodeKind::Tag:
      return {test(labels_with(node.tag)), true};
    case NodeKind::Base:
      return of_base(node.base);
    case NodeKind::Closure:
      return {closure(left.path), left.is_exact, left.is_causal, left.may_stay};
    case NodeKind::Union:
      return {either(left.path, right.path), left.is_exact && right.is_exact,
              left.is_causal && right.is_causal, left.may_stay || right.may_stay};
    case NodeKind::Sequence:
      return of_sequence(node);
    case NodeKind::Intersection:
    case NodeKind::Difference:
      return is_nothing(right) ? left : of_restriction(id);
    default:
      return {};
  }
}

Meaning Paths::of_base(Base base) {
  switch (base) {
    case Base::ProgramOrder:
      return {add({Path::Kind::ProgramOrder}), true};
    case Base::ReadsFrom:
      return {add({.kind = Path::Kind::ReadsFrom, .uses_reads_from = true}), true};
    case Base::Rmw:
      return {labels_with(Tag::Rmw) == 0 ? nothing : add({Path::Kind::Update}), true};
    case Base::Coherence:
      return {add({.kind = Path::Kind::Overwrite, .labels = labels_with(Tag::Write), .is_causal = false}),
              true};
    case Base::Address:
    case Base::Data:
    case Base::Control:
    case Base::RealDependency:
      return {.is_causal = true, .may_stay = false};
    case Base::Barrier:
    case Base::Awaited:
      return {nothing, !has_barriers_};
    case Base::FenceOrder:
      return {nothing, true};
    default:
      return {};
  }
}

Meaning Paths::of_sequence(const cat::Node& node) {
  const cat::Node& first = model_.nodes[node.left];
  if (first.kind == NodeKind::Inverse && first.left == model_.node_of(Base::ReadsFrom) &&
      node.right == model_.node_of(Base::Coherence))
    return {add({.kind = Path::Kind::Overwrite, .labels = labels_with(Tag::Read), .is_causal = false}), true};
  if (node.left == model_.node_of(Base::Barrier) && node.right == model_.node_of(Base::ProgramOrder))
    return {add({Path::Kind::Meeting}), true};
  const Meaning left = meanings_[node.left];
  const Meaning right = meanings_[node.right];
  return {then(left.path, right.path), left.is_exact && right.is_exact, left.is_causal && right.is_causal,
          left.may_stay && right.may_stay};
}

Meaning Paths::of_restriction(cat::NodeId id) {
  const cat::Node& node = model_.nodes[id];
  const bool subtracts = node.kind == NodeKind::Difference;
  const std::optional<Labels> first = members(node.left);
  const std::optional<Labels> second = members(node.right);
  if (first && second) return {test(*first & (subtracts ? ~*second : *second)), true};

  const Meaning left = meanings_[node.left];
  const Meaning right = subtracts ? Meaning() : meanings_[node.right];
  Meaning result{.is_causal = left.is_causal || right.is_causal,
                 .may_stay = (left.may_stay || !left.is_causal) && (right.may_stay || !right.is_causal)};
  if (result.is_causal) {
    const PairFormula formula(*this, id, PairFormula::Use::Axiom);
    const Selection& selection = selections_.emplace_back(formula.causal_pairs());
    const bool has_pairs =
        std::ranges::any_of(selection.clauses, [](const auto& own) { return !own.empty(); });
    const bool uses_reads_from =
        std::ranges::any_of(selection.paths, [&](PathId path) { return paths_[path].uses_reads_from; });
    const PathId filter = !has_pairs ? nothing
                                     : add({.kind = Path::Kind::Filter,
                                            .selection = selections_.size() - 1,
                                            .uses_reads_from = uses_reads_from});
    result.path = either(test(selection.with_itself), filter);
    result.is_exact = formula.is_exact() && formula.has_only_causal_pairs();
    return result;
  }
  if (paths_[left.path].kind != Path::Kind::Overwrite || paths_[left.path].selection) return result;
  const PairFormula formula(*this, node.right, PairFormula::Use::Axiom);
  if (!formula.is_exact() || formula.has_columns()) return result;
  selections_.push_back(formula.pairs_from(subtracts));
  Path restricted = paths_[left.path];
  restricted.selection = selections_.size() - 1;
  return {add(restricted), left.is_exact};
}

/// Knows `r = a | r; b | c; r | r; r`, with any of those parts, where `a`, `b` and `c` do not depend on `r`.
Meaning Paths::of_recursion(cat::NodeId id) {
  PathId start = nothing;
  PathId before = nothing;
  PathId after = nothing;
  bool is_transitive = false;
  bool is_exact = true;
  const auto include = [&](PathId& into, cat::NodeId part) {
    into = either(into, meanings_[part].path);
    is_exact = is_exact && meanings_[part].is_exact && !model_.nodes[part].in_group();
  };
  std::vector<cat::NodeId> parts = {model_.nodes[id].left};
  for (std::size_t seen = 0; !parts.empty(); ++seen) {
    if (seen == largest_path) return {};
    const cat::NodeId next = parts.back();
    const cat::Node& part = model_.nodes[next];
    parts.pop_back();
    const bool is_sequence = part.kind == NodeKind::Sequence;
    if (part.in_group() && part.kind == NodeKind::Union) {
      parts.insert(parts.end(), {part.left, part.right});
    } else if (is_sequence && part.left == id && part.right == id) {
      is_transitive = true;
    } else if (is_sequence && (part.left == id || part.right == id)) {
      part.left == id ? include(after, part.right) : include(before, part.left);
    } else {
      include(start, next);
    }
  }
  const PathId stay = test(labels_with(Tag::Any));
  if (before != nothing) start = then(either(stay, closure(before)), start);
  if (after != nothing) start = then(start, either(stay, closure(after)));
  return {is_transitive ? closure(start) : start, is_exact};
}

}  // namespace fenceline::explore
