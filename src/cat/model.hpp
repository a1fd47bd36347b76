#pragma once

#include <fenceline/model.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cat/properties.hpp"
#include "support/id.hpp"
#include "support/source.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline::cat {

using NodeId = Id<struct NodeTag>;

/// One operator of a model. A set is the relation of its members with themselves, so `[S]` is `S`.
struct Node {
  enum class Kind : std::uint8_t {
    // clang-format off
    Empty, Tag, Base,
    /// With `left`. A `Recursive` node is the least solution of being its own `left`.
    Inverse, Closure, Domain, Range, Recursive,
    /// With `left` and `right`.
    Union, Intersection, Difference, Sequence, Product,
    // clang-format on
  };

  Kind kind = Kind::Empty;
  NodeId left;
  NodeId right;
  Tag tag = Tag::Any;
  Base base = Base::ProgramOrder;
  /// It relates events only to themselves.
  bool diagonal = false;
  /// The nodes that are defined in terms of each other with this one; an empty range if there is no
  /// recursion.
  NodeId group_begin;
  NodeId group_end;
  /// The first name that the model gave it, if any.
  std::string name;
  /// Where the model sees an update as one event: the base set or relation that this is to the model.
  std::optional<std::variant<Tag, Base>> view;

  [[nodiscard]] bool has_left() const { return kind >= Kind::Inverse; }
  [[nodiscard]] bool has_right() const { return kind >= Kind::Union; }
  [[nodiscard]] bool in_group() const { return group_begin != group_end; }
};

/// Definitions can be chained more deeply than calls can nest. What follows operands by recursion takes
/// another way past this depth.
inline constexpr int deepest_recursion = 100;

/// An axiom or a flag. Every test is put as emptiness: `acyclic r` is `empty r+ & id`.
struct Check {
  std::string name;
  NodeId node;
  /// The axiom holds, or the flag is raised, if the node's emptiness is this.
  bool when_empty = true;
  /// It says that behaviour is undefined: it is written with `undefined_unless`, or it is a data race.
  bool undefined = false;
  bool is_undefined_unless = false;
  std::string file;
  int line = 0;
  std::string text;
  /// What follows `as`. A data race has one `name`, however the model spells it.
  std::string written_name;

  /// Whether a flag that part of an execution raises is raised by the whole. Undefined behaviour is there as
  /// soon as it happens. What else a flag says may not last.
  [[nodiscard]] bool stays_raised() const { return undefined && !when_empty; }
};

std::vector<NodeId> nodes_of(const std::vector<Check>& checks);

/// Where the text of a cat file comes from.
enum class Origin : std::uint8_t { Library, Disk, Text };

/// The events that a `with ... from` puts in an order other than `co`. The engines choose it as the fence
/// order.
struct ChosenOrder {
  NodeId members;
  bool is_by_location = false;
};

class Readings;

/// A cat file with its functions, procedures and includes expanded.
struct Model {
  std::string name;
  std::string title;
  Vocabulary vocabulary = Vocabulary::C;
  /// It means what it would to herd7; and it sees an update as one event. See `cat/reading.hpp`.
  bool is_herd7s = false;
  bool has_whole_updates = false;
  Properties properties;
  /// Outside a recursive group, operands come before their operator.
  std::vector<Node> nodes;
  std::vector<Check> axioms;
  std::vector<Check> flags;
  std::vector<ChosenOrder> orders;
  /// The last definition of each top-level name, and the vocabulary's own names.
  std::map<std::string, NodeId, std::less<>> names;
  /// `ordered`, closed under transitivity, and `hb`. Where `properties` says that the model lacks one, this
  /// is the least that it could be.
  NodeId ordered_chain;
  NodeId happens_before;
  std::array<NodeId, base_count> bases;
  /// Whether an axiom, a flag, `ordered` or `hb` depends on each base relation.
  std::array<bool, base_count> used{};

  /// The variants that the file tests for, and what is needed to compile it again with another.
  std::vector<std::string> variants;
  std::shared_ptr<const Source> source;
  Origin origin = Origin::Text;
  ModelOptions options;
  /// The files that it was read from, if they are not built in.
  std::vector<std::filesystem::path> files;
  /// For the user, on how it was read.
  std::vector<std::string> notes;
  /// The same text as it reads for other tests. Null if it reads the same for all.
  std::shared_ptr<Readings> readings;

  [[nodiscard]] NodeId node_of(Base base) const { return bases[static_cast<std::size_t>(base)]; }
  [[nodiscard]] bool uses(Base base) const { return used[static_cast<std::size_t>(base)]; }
  [[nodiscard]] std::vector<std::string> flag_names() const {
    std::vector<std::string> result;
    for (const Check& flag : flags) result.push_back(flag.name);
    return result;
  }
  /// The `r` of an axiom `acyclic r`.
  [[nodiscard]] std::optional<NodeId> acyclic_relation(const Check& axiom) const {
    const Node& node = nodes[axiom.node];
    const bool is_acyclicity = axiom.when_empty && node.kind == Node::Kind::Intersection &&
                               nodes[node.left].kind == Node::Kind::Closure &&
                               nodes[node.right].kind == Node::Kind::Tag && nodes[node.right].tag == Tag::Any;
    return is_acyclicity ? std::optional(nodes[node.left].left) : std::nullopt;
  }
  /// Whether a check looks for cycles of `sdep | rf`, and for nothing else.
  [[nodiscard]] bool is_about_thin_air(const Check& check) const {
    const std::optional<NodeId> relation = acyclic_relation({.node = check.node});
    if (!relation || nodes[*relation].kind != Node::Kind::Union) return false;
    return std::ranges::is_permutation(std::array{nodes[*relation].left, nodes[*relation].right},
                                       std::array{node_of(Base::RealDependency), node_of(Base::ReadsFrom)});
  }
  /// `root` and all that it depends on, in the order of evaluation.
  [[nodiscard]] std::vector<NodeId> cone(NodeId root) const;
  /// For each node, whether one of `roots` depends on it.
  [[nodiscard]] std::vector<bool> reachable(std::vector<NodeId> roots, bool stops_at_views = false) const;
};

/// Throws `Error`.
Model compile(const std::shared_ptr<const Source>& source, const ModelOptions& options,
              Origin origin = Origin::Library);

/// The text of a file of `models/`, such as "sc.cat".
std::optional<std::string_view> library_file(std::string_view name);
/// The same, with the text of each file that it includes in place of the `include`.
std::string library_file_with_includes(std::string_view name);

/// "race" for any tool's name for a data race; other names as they are.
std::string canonical_flag(std::string_view name);

}  // namespace fenceline::cat
