#pragma once

// The syntax tree of a C-like test. Names are not yet resolved, and every view points into the test's text.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "program/expression.hpp"
#include "program/sites.hpp"
#include "support/source.hpp"
#include "vocabulary/mode.hpp"

namespace fenceline::parse::clike {

struct Qualifiers {
  bool is_const = false;
  bool is_volatile = false;
  /// `__shared__` or `shared`.
  bool per_workgroup = false;
  /// GLSL's `nonprivate`, and its kinds of `coherent`.
  bool non_private = false;
  Scope coherence = Scope::None;
  /// Of a pointer that is declared `__restrict__`.
  bool is_restrict = false;
  /// Of what a kernel's `const T* __restrict__` parameter points to, which nvcc reads through the read-only
  /// cache.
  bool non_coherent = false;

  friend bool operator==(Qualifiers, Qualifiers) = default;
  friend Qualifiers operator|(Qualifiers a, Qualifiers b) {
    return {a.is_const || b.is_const,           a.is_volatile || b.is_volatile,
            a.per_workgroup || b.per_workgroup, a.non_private || b.non_private,
            std::max(a.coherence, b.coherence), a.is_restrict || b.is_restrict,
            a.non_coherent || b.non_coherent};
  }
};

/// `a::b::last`. A leading `::` is an empty first part of the path.
struct Name {
  std::vector<std::string_view> path;
  std::string_view last;
  Span span;
};

struct TypeSyntax;
struct Declaration;
struct Statement;

/// An expression.
struct Node {
  enum class Kind : std::uint8_t {
    Number,
    String,
    Name,
    /// These have their operator in `name`.
    Prefix,
    Postfix,
    Binary,
    Assignment,
    Conditional,
    Index,
    /// `operand.name`. The parser turns `p->name` into `(*p).name`.
    Member,
    /// The first operand is what is called.
    Call,
    Cast,
    SizeOf,
    AlignOf,
    /// A type, and a member of it that is written as a name with `.` and `[]`.
    OffsetOf,
    /// A type, where an expression may also stand: a template's argument, or what a call constructs.
    Type,
    /// Initialisers: `{a, b}`, `(a, b)` and `.name = a`.
    Braces,
    Parentheses,
    Designated,
    /// Never parsed: it stands for an operand that is already evaluated.
    Evaluated,
  };

  Kind kind = Kind::Number;
  Span span;
  Name name;
  std::vector<Node> operands;
  std::shared_ptr<const TypeSyntax> type;
  Value value = 0;
  IntType integer = int_type;
  /// Bounded by the parser, since a long chain of operators is deep with no bracket in it.
  int height = 0;
  bool is_parenthesized = false;
  /// A `*` that was typed as `->`.
  bool is_arrow = false;
  /// A number of the type `char`.
  bool is_char = false;

  [[nodiscard]] bool is_list() const { return kind == Kind::Braces || kind == Kind::Parentheses; }
};

/// The words of a declaration that come before its first declarator.
struct Specifiers {
  Span span;
  /// A type is spelt with keywords (`unsigned long`), has a name, is `decltype(arguments[0])`, or is defined
  /// in place. A constructor has none of these.
  std::optional<IntType> integer;
  Name name;
  std::vector<Node> arguments;
  std::shared_ptr<const Declaration> definition;
  /// `struct Name`, which declares the name if it is new.
  bool elaborated = false;
  /// `char` with neither `signed` nor `unsigned`.
  bool is_char = false;
  /// The arguments of `alignas`, and GLSL's `layout` qualifiers as `Designated`, with or without a value.
  std::vector<Node> alignments;
  std::vector<Node> layout;

  Qualifiers qualifiers;
  /// GLSL's `nonprivate` and kinds of `coherent`: those of the block around it, and then its own.
  std::vector<DeclaredMode::Word> coherence;
  bool is_atomic = false;
  bool is_static = false;
  bool is_extern = false;
  bool is_constexpr = false;
  bool is_thread_local = false;
  bool is_typedef = false;
  bool is_explicit = false;
  bool is_mutable = false;
  bool is_friend = false;
  /// CUDA's `__global__` and `__constant__`.
  bool is_kernel = false;
  bool is_constant_memory = false;
  /// GLSL's `uniform`: the host chooses its value.
  bool is_uniform = false;
  /// It is in the shared block `{ }`, or is a GLSL buffer or uniform.
  bool in_block = false;
  /// The directions of a GLSL parameter.
  bool is_in = false;
  bool is_out = false;

  [[nodiscard]] bool has_type() const { return integer || !name.last.empty() || definition; }
};

struct Declarator {
  struct Pointer {
    Qualifiers qualifiers;
    bool is_atomic = false;
  };

  Name name;
  std::vector<Pointer> pointers;
  bool is_reference = false;
  /// `&&`.
  bool binds_values = false;
  /// Outermost first. `[]` has no size.
  std::vector<std::optional<Node>> extents;
  std::optional<Node> initializer;
  std::vector<Node> alignments;

  [[nodiscard]] const Node* initial() const { return initializer ? &*initializer : nullptr; }
};

/// A type with at most one name: that of a cast, or a parameter.
struct TypeSyntax {
  Specifiers specifiers;
  Declarator declarator;
};

/// The statements of a function or thread.
struct Code {
  std::shared_ptr<const Statement> block;
  std::map<std::string_view, Span> labels;
  int returns = 0;
};

struct Declaration {
  enum class Kind : std::uint8_t {
    /// Also `typedef` and `using name = type`.
    Variables,
    /// The one declarator has the name and the result's pointers. A constructor is named `constructor`, a
    /// destructor `destructor`, an operator by its symbol, and a conversion `conversion`.
    Function,
    Record,
    /// Each declarator is an enumerator; the specifiers give the underlying type.
    Enum,
    Namespace,
    /// `using namespace name`, `using name`, and `namespace declarator = name`.
    UsingNamespace,
    UsingName,
    NamespaceAlias,
    StaticAssert,
    /// GLSL's `buffer` or `uniform` block, whose members are the variables that it declares.
    Block,
    /// GLSL's `layout(...) in;`.
    Layout,
    /// herd7's `[x] = 1` and `x = 1`, whose type the threads' parameters give.
    Location,
    /// herd7's `0:r0 = 1`. The name is the thread's.
    Register,
    /// `P0`, `threads(N)`, and `kernel<<<>>>` or `dispatch()`.
    Thread,
    Threads,
    Launch,
  };
  static constexpr std::string_view constructor = "(constructor)";
  static constexpr std::string_view destructor = "(destructor)";
  static constexpr std::string_view conversion = "(conversion)";

  Kind kind = Kind::Variables;
  Name name;
  Specifiers specifiers;
  std::vector<Declarator> declarators;
  std::vector<Declaration> members;
  std::vector<TypeSyntax> parameters;
  /// A constructor's member initialisers and a thread's placement, as `Designated`; the sizes of a launch;
  /// the condition of a `static_assert`.
  std::vector<Node> arguments;
  Code code;
  /// `enum class`, or a namespace that is not `inline`.
  bool is_scoped = false;
  /// `= default` or `= delete`.
  bool is_defaulted = false;
  bool is_deleted = false;
  /// What follows a method's parameters.
  bool is_const = false;
  bool is_volatile = false;
};

struct Statement {
  enum class Kind : std::uint8_t {
    Empty,
    Expression,
    Declaration,
    Block,
    /// These may open with `setup`, and test `expression`.
    If,
    Switch,
    While,
    DoWhile,
    /// `for (declaration : expression)`.
    ForEach,
    /// `default` has no expression. In a block these two have no child: their statement is the next one.
    Case,
    Label,
    Goto,
    Break,
    Continue,
    Return,
    /// `expression` is a list of the strings, then a `Designated` for each operand, named by its constraint.
    Assembly,
  };

  Kind kind = Kind::Empty;
  Span span;
  /// Another statement can be typed there. That is not so inside a macro, or beside the launch of a kernel.
  bool has_room_before = true;
  bool has_room_after = true;
  std::string_view label;
  std::optional<Node> expression;
  /// A `for` loop is a `While` with a step.
  std::unique_ptr<const Node> step;
  /// Runs once: the `init` of `for (init; ...)` and `if (init; ...)`.
  std::unique_ptr<const Statement> setup;
  /// For a test, as in `while (Node* p = next())`, it runs each time.
  std::unique_ptr<const Declaration> declaration;
  std::vector<Statement> children;
  /// Each `else if` of a chain, as an `If` with one child. The last `else` is the first `If`'s second child.
  std::vector<Statement> else_ifs;
  bool is_volatile = false;
  bool clobbers_memory = false;
};

}  // namespace fenceline::parse::clike
