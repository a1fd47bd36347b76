#pragma once

#include <tuple>

#include "cat/model.hpp"
#include "cat/syntax.hpp"

namespace fenceline::cat {

struct Definition;
/// The innermost definition in scope, which leads to the others.
using Environment = const Definition*;

/// What a cat expression stands for.
struct Meaning {
  enum class Type : std::uint8_t {
    // clang-format off
    /// `Either` is the type of `0`, and of a recursive definition until its body shows which it is.
    Either, Set, Relation,
    /// A collection is a set of anything but events and pairs. It is known when the model is read.
    Tuple, Function, Procedure, Primitive, Tag, Collection,

    // What a `with` chooses from differs with each execution, so it is never listed. It is described, by a
    // `set` and a relation `node`, and `map` calls its function once, on any member.

    /// The parts of `set` by location, and any one of them.
    Parts, Part,
    /// The total orders that extend `node`: of `set`; of any one part; those sets, for all parts; and the
    /// unions of one order from each.
    Orders, OrdersOfPart, OrdersOfEachPart, OrdersByLocation,
    /// Any event of `set`; `{e}` of that; the pairs of `node` that lead to it; any of those pairs; that as a
    /// relation.
    Event, Singleton, Column, Pair, Edge,
    /// The edges that lead to one event; those sets, for all events; and the unions of one edge from each.
    Edges, EdgesOfEachEvent, Sources,
    // clang-format on
  };

  Type type = Type::Either;
  NodeId node;
  NodeId set;
  /// Of a tuple, a collection, or a primitive that has its first argument: see `Expander::members`.
  std::size_t list = 0;
  /// Of a tag or a primitive.
  std::string_view name;
  /// A function or procedure, with the file and the definitions that it sees.
  const Expression* function = nullptr;
  const Statement* procedure = nullptr;
  const Source* source = nullptr;
  Environment environment = nullptr;

  [[nodiscard]] bool is_node() const { return type <= Type::Relation; }
  /// Whether it is `0` or `{}`.
  [[nodiscard]] bool is_nothing() const { return is_node() && node == NodeId(); }
  [[nodiscard]] auto key() const {
    return std::tuple(type, std::size_t{node}, std::size_t{set}, list, name, function, procedure,
                      environment);
  }
  friend bool operator==(const Meaning& a, const Meaning& b) { return a.key() == b.key(); }
  friend bool operator<(const Meaning& a, const Meaning& b) { return a.key() < b.key(); }
};

struct Definition {
  std::string_view name;
  Meaning meaning;
  Environment outer = nullptr;
  /// The vocabularies that have this name.
  std::uint8_t vocabularies = every_vocabulary;
};

/// Where expansion stands: the file for errors, and the definitions in scope.
struct Context {
  const Source* source = nullptr;
  Environment environment = nullptr;
};

/// A place in a file, for errors.
struct Place {
  const Source* source = nullptr;
  Span span;

  [[nodiscard]] Error error(const std::string& message) const { return source->error(span, message); }
  /// "expected `wanted`, found ...".
  [[nodiscard]] Error mismatch(std::string_view wanted, Meaning::Type found) const;
};

std::string_view describe(Meaning::Type type);
/// The type of both, where `Either` fits sets and relations. Throws `Error`.
Meaning::Type unify(Meaning::Type wanted, Meaning::Type found, Place place);

}  // namespace fenceline::cat
