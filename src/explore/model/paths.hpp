#pragma once

#include <optional>
#include <span>

#include "cat/model.hpp"
#include "explore/model/selection.hpp"

namespace fenceline::explore {

/// A regular expression over the edges of a graph.
///
/// Each kind of edge leads from a cause to its effect, or to a later write. So an event that is added last,
/// and last in coherence, has no edge out, and closes no cycle. And a graph loses only paths when it loses
/// events. Those two facts are what the search needs of a model.
struct Path {
  enum class Kind : std::uint8_t {
    Nothing,
    /// Stays at an event that has one of `labels`.
    Test,
    /// `po`, `rf`, `rmw`, and `syncbar; po`.
    ProgramOrder,
    ReadsFrom,
    Update,
    Meeting,
    /// From a write by `co`, or from a read by `fr`, if it has one of `labels`. It may have a `selection`.
    Overwrite,
    /// From a cause to an effect, where the pair passes `selection`.
    Filter,
    Union,
    Sequence,
    Closure,
  };

  Kind kind = Kind::Nothing;
  Labels labels = 0;
  PathId left;
  PathId right;
  std::optional<std::size_t> selection;

  // These follow from the rest.

  /// The labels at which it can lead from an event to itself without a move.
  Labels stays = 0;
  /// It has no `Overwrite`.
  bool is_causal = true;
  bool uses_reads_from = false;
  /// The operators that it has when written out.
  std::size_t size = 1;
};

/// What a relation of a model is, on the graphs of one program.
struct Meaning {
  /// Each pair of the path is in the relation. If it is exact, the relation has no others, but for pairs that
  /// start at an initial write.
  PathId path;
  bool is_exact = false;
  /// Each pair of the relation leads from a cause to an effect, or from an event to itself.
  bool is_causal = false;
  /// It may have pairs of the second kind.
  bool may_stay = true;
};

/// Puts a model's relations as paths. What a program's labels rule out is folded away.
class Paths {
 public:
  /// One of the labels is that of the initial writes.
  Paths(const cat::Model& model, std::span<const EventLabel> labels, bool has_barriers);

  [[nodiscard]] const cat::Model& model() const { return model_; }
  [[nodiscard]] std::size_t label_count() const { return labels_.size(); }
  [[nodiscard]] Labels labels_with(Tag tag) const;

  const Path& operator[](PathId id) const { return paths_[id]; }
  [[nodiscard]] Selection& selection(const Path& path) { return selections_[path.selection.value()]; }
  /// Of a node that an axiom, a flag or `hb` depends on.
  [[nodiscard]] const Meaning& meaning(cat::NodeId node) const { return meanings_[node]; }
  /// The labels of the members of a set, if those say all about it.
  [[nodiscard]] std::optional<Labels> members(cat::NodeId set) const;

 private:
  static constexpr PathId nothing{0};

  PathId add(Path path);
  PathId test(Labels labels);
  PathId either(PathId first, PathId second);
  PathId then(PathId first, PathId second);
  PathId closure(PathId path);

  Meaning of_node(cat::NodeId id);
  Meaning of_base(Base base);
  Meaning of_sequence(const cat::Node& node);
  Meaning of_restriction(cat::NodeId id);
  Meaning of_recursion(cat::NodeId id);

  const cat::Model& model_;
  std::span<const EventLabel> labels_;
  bool has_barriers_;
  std::vector<Path> paths_;
  std::vector<Selection> selections_;
  std::vector<Meaning> meanings_;
};

}  // namespace fenceline::explore
