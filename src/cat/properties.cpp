// Each property says that some shape never occurs. A shape of fixed size is a pattern, and the axioms are
// evaluated on it. A cycle of any length is ruled out if each of its links is in one transitive relation,
// and the axioms forbid that relation to lead from an event to itself.

#include "cat/properties.hpp"

#include <algorithm>

#include "cat/pattern.hpp"

namespace fenceline::cat {
namespace {

using Patterns = std::vector<Pattern>;

constexpr Base po = Base::ProgramOrder;
constexpr Base rf = Base::ReadsFrom;
constexpr Base co = Base::Coherence;

Pattern read_of_later_write() { return {"RW", "aa", {{0, po, 1}, {1, rf, 0}}}; }

/// Where `co` is total, each cycle at one location has one of these (Alglave, Maranget and Tautschnig,
/// "Herding Cats", TOPLAS 2014).
Patterns incoherent_patterns() {
  return {
      {"WW", "aa", {{0, po, 1}, {1, co, 0}}},
      read_of_later_write(),
      {"RWW", "aa?", {{0, po, 1}, {1, co, 2}, {2, rf, 0}}},
      {"WRW", "aa?", {{0, po, 1}, {2, rf, 1}, {2, co, 0}}},
      {"RRWW", "aa??", {{0, po, 1}, {2, rf, 0}, {3, rf, 1}, {3, co, 2}}},
  };
}

/// The write in between is in another thread, or before the read, or after the write.
Patterns interrupted_updates() {
  const std::vector<Pattern::Edge> edges = {{0, Base::Rmw, 1}, {2, rf, 0}, {2, co, 3}, {3, co, 1}};
  Patterns patterns = {{"RWWW", "aa?b", edges}, {"RWWW", "aa?a", edges}, {"RWWW", "aa?a", edges}};
  patterns[1].edges.push_back({3, po, 0});
  patterns[2].edges.push_back({1, po, 3});
  return patterns;
}

// Where an update is one event, `po` does not join its halves, and these take the place of the patterns above
// that would need it to.
Pattern update_of_later_write() { return {"UW", "a?", {{0, co, 1}, {1, rf, 0}}}; }
Pattern interrupted_whole_update() { return {"UWW", "a??", {{1, rf, 0}, {1, co, 2}, {2, co, 0}}}; }

/// The edges of a cycle of reads-from and these dependencies.
Patterns dependency_links(std::initializer_list<Base> dependencies) {
  Patterns links = {{"WR", "ab", {{0, rf, 1}}},
                    {"WR", "aa", {{0, rf, 1}, {0, po, 1}}},
                    {"WR", "aa", {{0, rf, 1}, {1, po, 0}}}};
  for (const Base dependency : dependencies) {
    links.push_back({"RW", "aa", {{0, dependency, 1}}});
    if (dependency != Base::Data) links.push_back({"RR", "aa", {{0, dependency, 1}}});
  }
  return links;
}

/// Whether a node is a closure, or a recursive definition `r = ... | r; r`.
bool is_transitive(const Model& model, NodeId id) {
  if (model.nodes[id].kind != Node::Kind::Recursive) return model.nodes[id].kind == Node::Kind::Closure;
  for (std::vector<NodeId> parts = {model.nodes[id].left}, seen; !parts.empty();) {
    const NodeId next = parts.back();
    const Node& part = model.nodes[next];
    parts.pop_back();
    if (part.kind == Node::Kind::Sequence && part.left == id && part.right == id) return true;
    if (part.kind != Node::Kind::Union || !part.in_group() || std::ranges::count(seen, next) > 0) continue;
    seen.push_back(next);
    parts.insert(parts.end(), {part.left, part.right});
  }
  return false;
}

class Prover {
 public:
  explicit Prover(const Model& model) : values_(model) {
    for (const NodeId id : values_.needed()) {
      if (is_transitive(model, id)) transitive_.push_back(id);
    }
  }

  [[nodiscard]] bool forbids(const Patterns& patterns) {
    return std::ranges::all_of(patterns, [&](const Pattern& pattern) {
      values_.evaluate(pattern);
      return values_.is_forbidden();
    });
  }

  /// For patterns whose first edge is one of `po`, with an edge of `order` in its place.
  [[nodiscard]] bool forbids_with(NodeId order, Patterns patterns) {
    return std::ranges::all_of(patterns, [&](Pattern& pattern) {
      pattern.edges.erase(pattern.edges.begin());
      pattern.threads = std::string_view("????").substr(0, pattern.threads.size());
      values_.evaluate(pattern, Fact{order, 0, 1});
      return values_.is_forbidden();
    });
  }

  /// For cycles of `links` that pass through a read.
  [[nodiscard]] bool forbids_cycles_of(const Patterns& links) {
    std::vector<NodeId> orders = transitive_;
    for (const Pattern& link : links) {
      if (orders.empty()) break;
      values_.evaluate(link);
      if (!values_.is_forbidden()) std::erase_if(orders, [&](NodeId id) { return !values_.joins_ends(id); });
    }
    // An axiom is likeliest to be about the last of them.
    return std::any_of(orders.rbegin(), orders.rend(), [&](NodeId id) {
      values_.evaluate({"R", "a", {}}, Fact{id});
      return values_.is_forbidden();
    });
  }

  [[nodiscard]] bool forbids_load_buffering(bool has_whole_updates) {
    // If no read sees a later write of its thread, a cycle enters each thread by a read and leaves by a
    // write.
    const Patterns edge_by_edge = {{"RW", "aa", {{0, po, 1}}}, {"WR", "ab", {{0, rf, 1}}}};
    const Patterns thread_by_thread = {{"RWR", "aab", {{0, po, 1}, {1, rf, 2}}}};
    return forbids({read_of_later_write()}) &&
           (forbids_cycles_of(edge_by_edge) || (!has_whole_updates && forbids_cycles_of(thread_by_thread)));
  }

 private:
  PatternValues values_;
  std::vector<NodeId> transitive_;
};

/// An axiom that wants a relation empty stays true if the relation can only lose pairs as events go. It can
/// gain some only by subtracting a relation whose pairs depend on further events.
bool is_closed_under_removal(const Model& model) {
  if (!std::ranges::all_of(model.axioms, &Check::when_empty)) return false;
  const std::vector<bool> needed = model.reachable(nodes_of(model.axioms), /*stops_at_views=*/true);
  std::vector<bool> has_middle(model.nodes.size());
  // Whether a relation is made of nothing but steps forward in `po`, and sets.
  std::vector<bool> goes_along_po(model.nodes.size());
  for (std::size_t id = 0; id < model.nodes.size(); ++id) {
    const Node& node = model.nodes[id];
    goes_along_po[id] = node.kind == Node::Kind::Sequence && !node.in_group()
                            ? goes_along_po[node.left] && goes_along_po[node.right]
                            : node.diagonal || id == model.node_of(po);
    if (!needed[id] || !node.has_left() || node.view) continue;
    if (node.kind == Node::Kind::Difference && has_middle[node.right]) return false;
    const bool joins = node.kind == Node::Kind::Sequence && !model.nodes[node.left].diagonal &&
                       !model.nodes[node.right].diagonal &&
                       // The kernel's model pairs locks with unlocks by what lies between them, which a
                       // thread that loses its last events still has.
                       !(model.vocabulary == Vocabulary::Linux && goes_along_po[id]);
    has_middle[id] = joins || node.in_group() || node.kind == Node::Kind::Closure ||
                     node.kind == Node::Kind::Domain || node.kind == Node::Kind::Range ||
                     has_middle[node.left] || (node.has_right() && has_middle[node.right]);
  }
  return true;
}

}  // namespace

// Such a cycle leaves each thread by a write or a read, and enters it by a read, or by `co` or `fr`. So it
// needs no `po` from a write to a read. A read of the thread's own write is skipped on the way to its next
// write.
bool is_coherent_with_causes(const Model& model) {
  const Patterns links = {{"RR", "aa", {{0, po, 1}}}, {"RW", "aa", {{0, po, 1}}},
                          {"WW", "aa", {{0, po, 1}}}, {"WR", "ab", {{0, rf, 1}}},
                          {"WW", "??", {{0, co, 1}}}, {"RWW", "???", {{1, rf, 0}, {1, co, 2}}}};
  return model.properties.coherence && !model.has_whole_updates && Prover(model).forbids_cycles_of(links);
}

Properties derive_properties(const Model& model) {
  Prover prover(model);
  Properties result = model.properties;
  result.coherence = result.total_coherence && prover.forbids(incoherent_patterns()) &&
                     (!model.has_whole_updates || prover.forbids({update_of_later_write()}));
  result.coherence_with_hb = result.coherence && result.has_happens_before && !model.has_whole_updates &&
                             prover.forbids_with(model.happens_before, incoherent_patterns());
  result.atomicity =
      prover.forbids(model.has_whole_updates ? Patterns{interrupted_whole_update()} : interrupted_updates());
  result.no_load_buffering = prover.forbids_load_buffering(model.has_whole_updates);
  result.no_dependency_cycle =
      result.no_load_buffering ||
      prover.forbids_cycles_of(dependency_links({Base::Address, Base::Data, Base::Control}));
  result.no_thin_air =
      result.no_dependency_cycle || prover.forbids_cycles_of(dependency_links({Base::RealDependency}));
  result.closed_under_removal = is_closed_under_removal(model);
  return result;
}

}  // namespace fenceline::cat
