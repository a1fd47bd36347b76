#pragma once

#include <deque>
#include <unordered_map>

#include "cat/nodes.hpp"
#include "cat/syntax.hpp"

namespace fenceline::cat {

struct Definition;
/// The innermost definition in scope, which leads to the others.
using Environment = const Definition*;

/// What a cat expression stands for.
struct Meaning {
  /// `Either` is the type of `0`, and of a recursive definition until its body shows which it is.
  enum class Type : std::uint8_t { Either, Set, Relation, Tuple, Function, Procedure, Domain, Range };

  Type type = Type::Either;
  NodeId node;
  std::vector<Meaning> members;
  /// A function or procedure, with the file and the definitions that it sees.
  const Expression* function = nullptr;
  const Statement* procedure = nullptr;
  const Source* source = nullptr;
  Environment environment = nullptr;
};

struct Definition {
  std::string_view name;
  Meaning meaning;
  Environment outer = nullptr;
  /// The vocabularies that have this name.
  std::uint8_t vocabularies = every_vocabulary;
};

/// Type-checks cat expressions and expands them, functions and all, into nodes. It points into the syntax
/// trees that it is given.
class Expander {
 public:
  Expander(Model& model, NodeBuilder& nodes);

  /// Where expansion stands: the file for errors, and the definitions in scope.
  struct Context {
    const Source* source = nullptr;
    Environment environment = nullptr;
  };

  [[nodiscard]] Environment builtins() const { return builtins_; }

  /// A use of a name that only other vocabularies have. It is an error only if a check comes to depend on it.
  struct ForeignName {
    NodeId placeholder;
    const Source* source;
    Span span;
    /// How far expansion had come.
    std::size_t step;
  };
  [[nodiscard]] const std::vector<ForeignName>& foreign_names() const { return foreign_names_; }
  /// The error that refuses the recursive definition `node` as not monotone.
  [[nodiscard]] Error not_monotone(NodeId node) const;

  Meaning expand(const Expression& expression, Context context);
  NodeId expand_as(Meaning::Type type, const Expression& expression, Context context);
  Meaning lookup(const std::string& name, Span span, Context context);
  bool test_variant(const Expression& test);

  Environment define(std::string_view name, Meaning meaning, Environment outer);
  /// Adds the bindings of a `let` or `let rec`.
  Environment bind(const Expression& let, Context context);
  /// The callee's definitions, with its parameters bound.
  Context enter(const Meaning& callee, const std::vector<std::string>& parameters, Meaning argument,
                Span call, const Source& caller);

  /// Counts one level of calls for as long as it lives, and fails past the limit.
  class Call {
   public:
    Call(Expander& expander, Span span, const Source& source);
    ~Call() { --expander_.calls_; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

   private:
    Expander& expander_;
  };
  /// Counts a step of expansion, and fails past the limit.
  void step(Span span, const Source& source);

 private:
  Environment find(std::string_view name, Environment environment);
  Environment bind_recursive(const Expression& let, Context context);
  Meaning apply(const Expression& call, Context context);
  Meaning attempt(const Expression& expression, Context context);
  Meaning combine(const Expression& expression, Context context);
  Meaning modify(const Expression& expression, Context context);

  Model& model_;
  NodeBuilder& nodes_;
  std::deque<Definition> definitions_;
  Environment builtins_ = nullptr;
  /// For each name, where it was last looked up, and what was found.
  std::unordered_map<std::string_view, std::pair<Environment, Environment>> last_lookup_;
  std::vector<ForeignName> foreign_names_;
  std::map<std::size_t, std::pair<const Binding*, const Source*>> recursive_;
  int calls_ = 0;
  /// The `try`s that expansion is inside.
  int attempts_ = 0;
  int depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace fenceline::cat
