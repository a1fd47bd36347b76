#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "cat/files.hpp"
#include "cat/meaning.hpp"
#include "cat/nodes.hpp"

namespace fenceline::cat {

/// Type-checks cat expressions and expands them, functions and all, into nodes. It points into the syntax
/// trees that it is given.
class Expander {
 public:
  /// `facts` are the variants that hold because of how the model is being read.
  Expander(Model& model, NodeBuilder& nodes, Files& files, std::vector<std::string> facts);

  // Names: names.cpp.

  [[nodiscard]] Environment builtins() const { return builtins_; }
  /// From here on, the model's own text is read. The standard library sees the definitions in `prelude`.
  void end_prelude(Environment prelude);
  Environment define(std::string_view name, const Meaning& meaning, Environment outer);
  Meaning lookup(std::string_view name, Span span, Context context);
  /// A name of the prelude or the standard library, whatever the model has defined.
  Meaning standard(std::string_view name, Place place) {
    return lookup(name, place.span, {place.source, prelude_});
  }

  /// A use of a name that only other vocabularies have. It is an error only if a check comes to depend on it.
  struct ForeignName {
    NodeId placeholder;
    Place place;
    std::string_view name;
    /// How far expansion had come.
    std::size_t step;
  };
  [[nodiscard]] const std::vector<ForeignName>& foreign_names() const { return foreign_names_; }
  /// Notes such a use, and gives its placeholder.
  NodeId use_foreign(std::string_view name, Place place);
  /// How often a `try` has lacked a name.
  [[nodiscard]] std::size_t misses() const { return misses_; }

  // Expressions: expander.cpp.

  Meaning expand(const Expression& expression, Context context);
  NodeId expand_as(Meaning::Type type, const Expression& expression, Context context);
  bool test_variant(const Expression& test);
  /// Adds the bindings of a `let` or `let rec`.
  Environment bind(const Expression& let, Context context);
  Meaning call(const Meaning& callee, const Meaning& argument, Place place);
  /// Binds one name to `value`, or several to its members.
  Environment bind_names(const std::vector<std::string>& names, const Meaning& value, Environment outer,
                         Place place);
  /// What `_`, `~` and `?` range over.
  void set_events(NodeId events) { events_ = events; }
  /// Every event if `node` has any pair, and otherwise none.
  NodeId all_if_any(NodeId node);

  /// Counts one level of calls for as long as it lives, and fails past the limit.
  class Call {
   public:
    Call(Expander& expander, Place place);
    ~Call() { --expander_.calls_; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

   private:
    Expander& expander_;
  };
  /// Counts steps of expansion, and fails past the limit.
  void step(Place place, std::size_t count = 1);

  // Recursion: recursion.cpp.

  /// The error that refuses the recursive definition `node` as not monotone.
  [[nodiscard]] Error not_monotone(NodeId node) const;
  /// A recursion that was written out for a fixed number of rounds.
  struct Unrolled {
    std::string_view name;
    Place place;
    std::vector<NodeId> results;
    /// What one more round would add.
    NodeId growth;
  };
  [[nodiscard]] const std::vector<Unrolled>& unrolled() const { return unrolled_; }

  // Tags, tuples and collections: collections.cpp.

  void declare_tag(std::string_view name) { tags_.insert(name); }
  Meaning tuple(std::vector<Meaning> parts) { return listed(Meaning::Type::Tuple, std::move(parts)); }
  [[nodiscard]] const std::vector<Meaning>& members(const Meaning& value) const {
    return *lists_[value.list];
  }
  /// The members of a collection or of `{}`. Throws `Error` for anything else.
  [[nodiscard]] const std::vector<Meaning>& elements(const Meaning& value, Place place) const;
  /// The first of `patterns` that takes the tag `value`.
  static std::size_t arm_for(const Meaning& value, const std::vector<std::string>& patterns, Place place);

 private:
  /// Thrown to leave the first part of a `try` for its second.
  struct UnknownName {};

  Environment find(std::string_view name, Environment environment);
  std::optional<Meaning> from_library(std::string_view name);
  const Statement* library_definition(const std::vector<Statement>& statements, std::string_view name);
  bool is_in_another_library(std::string_view name);
  [[nodiscard]] Error unknown(std::string_view name, Span span, Context context);

  Meaning apply(const Expression& application, Context context);
  Meaning expand_try(const Expression& expression, Context context);
  Meaning expand_infix(Node::Kind kind, const Expression& expression, Context context);
  Meaning expand_unary(const Expression& expression, Context context);
  Meaning expand_by_kind(const Expression& expression, Context context);

  Environment bind_recursive(const Expression& let, Context context);
  void expand_bodies(const Expression& let, std::size_t first, Context context);
  Environment unroll(const Expression& let, Context context);

  Meaning listed(Meaning::Type type, std::vector<Meaning> parts);
  Meaning collection(std::vector<Meaning> parts, Place place);
  [[nodiscard]] Meaning expand_tag(const Expression& tag, Context context) const;
  Meaning match_tag(const Expression& match, Context context);
  Meaning expand_list(const Expression& expression, Context context);
  Meaning match_collection(const Expression& match, Context context);
  Meaning expand_if(const Expression& choice, Context context);
  Meaning join_collections(Node::Kind kind, const Meaning& left, const Meaning& right, Place place);

  // generators.cpp.
  void define_primitives();
  Meaning call_primitive(const Meaning& callee, const Meaning& argument, Place place);
  Meaning map(const Meaning& function, const Meaning& over, Place place);
  Meaning linearisations(const Meaning& argument, Place place);
  Meaning cross(const Meaning& argument, Place place);
  Meaning events_with(const Meaning& tag, Place place);
  Meaning join_columns(Node::Kind kind, const Meaning& left, const Meaning& right, Place place);

  Model& model_;
  NodeBuilder& nodes_;
  Files& files_;
  std::vector<std::string> facts_;
  NodeId events_;

  std::deque<Definition> definitions_;
  Environment builtins_ = nullptr;
  Environment prelude_ = nullptr;
  /// For each name, where it was last looked up, and what was found.
  std::unordered_map<std::string_view, std::pair<Environment, Environment>> last_lookup_;
  std::unordered_map<std::string_view, Meaning> from_library_;
  /// The names that the libraries of all vocabularies define, sorted. Empty until they are needed.
  std::vector<std::string> library_names_;
  std::vector<ForeignName> foreign_names_;
  std::size_t misses_ = 0;

  /// By node: where each recursive definition was written.
  std::map<std::size_t, std::pair<const Binding*, const Source*>> recursive_;
  std::vector<Unrolled> unrolled_;

  std::set<std::string_view> tags_;
  /// Keeps alive the names that are in no file's text, such as `ACQ_REL` for the tag `'acq_rel`.
  std::deque<std::string> spellings_;
  /// Equal lists have one number, and the empty list has 0.
  std::map<std::vector<Meaning>, std::size_t> list_numbers_;
  std::vector<const std::vector<Meaning>*> lists_;

  int calls_ = 0;
  /// The `try`s that expansion is inside.
  int attempts_ = 0;
  int depth_ = 0;
  std::size_t steps_ = 0;
  std::size_t nodes_of_prelude_ = 0;
};

}  // namespace fenceline::cat
