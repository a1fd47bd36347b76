#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/source.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline::cat {

struct Binding;

struct Expression {
  enum class Kind : std::uint8_t {
    // clang-format off
    Name, Empty, Tuple, Apply, Function, Let, LetRec, Try, If,
    /// `'a`; `{a, b}`; `a ++ b ++ s`.
    Tag, Collection, Add,
    /// What is matched, and then the arms. The parameters are the tags, or the two names around `++`.
    MatchTag, MatchCollection,
    Union, Sequence, Difference, Intersection, Product,
    Complement, Inverse, Plus, Star, Optional, Identity,
    /// The tests of `if`.
    Variant, Not, And, Or, Equal, Subset, Member,
    // clang-format on
  };

  Kind kind = Kind::Empty;
  Span span;
  /// A name, a tag or a variant.
  std::string name;
  std::vector<Expression> operands;
  /// The parameters of a function.
  std::vector<std::string> parameters;
  /// The bindings of a `let`, whose body is its one operand.
  std::vector<Binding> bindings;
};

struct Binding {
  std::string name;
  Expression value;
  /// In place of one name, those of the members of a tuple.
  std::vector<std::string> members;
};

/// As a parameter it binds nothing, and as an arm of `match` it takes any tag.
inline constexpr std::string_view wildcard = "_";

struct Statement {
  enum class Kind : std::uint8_t {
    Let,
    Check,
    Include,
    Procedure,
    Call,
    If,
    Enum,
    Instructions,
    Forall,
    Match,
    With
  };
  enum class Test : std::uint8_t { Acyclic, Irreflexive, Empty };
  enum class Role : std::uint8_t { Axiom, Flag, UndefinedUnless, Assertion };

  Kind kind = Kind::Let;
  Span span;
  /// A check's name, an included file, a procedure, what is being defined, or the tag of an arm.
  std::string name;
  /// A `let` with no body, what is checked, a procedure's parameters (as a function with no body), a call's
  /// argument, the test of an `if`, or the value that the other statements go through.
  Expression expression;
  Test test = Test::Empty;
  Role role = Role::Axiom;
  bool negated = false;
  bool is_recursive = false;
  /// Of a `match`, its arms.
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct File {
  std::string title;
  /// The CPU that its first word names, as in `PPC "A title"`.
  std::optional<Vocabulary> architecture;
  std::vector<Statement> statements;
};

/// In the order of preference, for a model whose names fit several.
inline constexpr std::array vocabularies = {Vocabulary::C,     Vocabulary::Ptx,  Vocabulary::Vulkan,
                                            Vocabulary::X86,   Vocabulary::Arm,  Vocabulary::Riscv,
                                            Vocabulary::Power, Vocabulary::Linux};

/// What a model says of itself, in comments such as `(* fenceline: vocabulary PTX *)`.
struct Declarations {
  std::optional<Vocabulary> vocabulary;
  std::optional<bool> total_coherence;
  std::optional<bool> is_herd7s;
  /// A test for a CPU or for Linux keeps its own vocabulary, whatever else is declared.
  bool takes_any_vocabulary = false;
};

/// Adds the file's declarations to `declarations`. Throws `Error`.
File parse_file(const Source& source, Declarations& declarations);
/// Adds to `declarations` those in `blanks`, the white space and comments between two tokens.
void read_declarations(const Source& source, Span blanks, Declarations& declarations);

}  // namespace fenceline::cat
