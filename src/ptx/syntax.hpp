#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "machine/gpu_program.hpp"
#include "ptx/data_type.hpp"
#include "ptx/tokens.hpp"

/// A PTX file as it is written. Its names are views of the source's text.
namespace fenceline::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    /// `number` has the bits of an integer, of a `.f32` or of a `.f64`.
    Integer,
    Single,
    Double,
    /// `name.component + number`.
    Name,
    /// `name[items[0]]`.
    Element,
    /// `[items...]`, `{items...}`, `(items...)` and `items[0]|items[1]`.
    Address,
    Vector,
    List,
    Pair,
  };
  Kind kind = Kind::Integer;
  bool is_unsigned = false;
  /// The '!' or the '-' before a name.
  char prefix = '\0';
  Span span;
  std::string_view name;
  std::string_view component;
  std::uint64_t number = 0;
  /// In an initialiser: the one byte of the address that is meant.
  std::uint64_t mask = 0;
  std::vector<Operand> items;

  [[nodiscard]] bool is_number() const { return kind <= Kind::Double; }
  [[nodiscard]] bool is_sink() const { return kind == Kind::Name && name == "_"; }
  /// Of a number.
  [[nodiscard]] std::uint64_t bits_as(DataType type) const;
};

Operand parse_operand(Tokens& tokens);
/// `(a, b)`, as a call has it.
Operand parse_list(Tokens& tokens);
Operand parse_expression(Tokens& tokens);
/// A literal, from 0 to `most`.
std::uint64_t parse_count(Tokens& tokens, std::uint64_t most = UINT32_MAX);

/// An index into `Module::positions`.
using PositionId = std::uint32_t;

/// What a `.loc` says.
struct SourcePosition {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// Of inlined code: where its function's name is in `.debug_str`, and the call.
  std::string_view label;
  std::uint32_t label_offset = 0;
  PositionId inlined_at = machine::no_id;
  int depth = 0;
};

struct Function;

/// Anything that has a name.
struct Symbol {
  /// `Targets` is a list for `brx.idx`. An `Opaque` one is a texture, a surface, a sampler or a prototype.
  enum class Kind : std::uint8_t { Variable, Function, Label, Targets, Opaque };
  Kind kind = Kind::Variable;
  std::string_view name;
  Span span;
  const Function* function = nullptr;

  Space space = Space::Register;
  DataType type;
  /// Of a vector.
  unsigned length = 1;
  /// Of an array. The first is 0 if it is left open.
  std::vector<std::uint64_t> dimensions;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  /// `%r<4>` declares four registers.
  std::optional<std::uint32_t> family;
  bool is_extern = false;
  bool is_pointer = false;
  PositionId position = machine::no_id;
  /// Its first contents by their offsets; or its targets.
  std::vector<std::pair<std::uint64_t, Operand>> values;
};

/// What is between two braces.
struct NameScope {
  const NameScope* outer = nullptr;
  std::unordered_map<std::string_view, Symbol*> names;
  std::unordered_map<std::string_view, Symbol*> families;
};

/// An instruction or a label.
struct Statement {
  const Symbol* label = nullptr;
  std::optional<Operand> guard;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  /// Of the opcode and its modifiers.
  Span span;
  const NameScope* scope = nullptr;
  PositionId position = machine::no_id;
};

struct Function {
  std::string_view name;
  Span span;
  bool is_kernel = false;
  bool has_body = false;
  std::vector<const Symbol*> parameters;
  std::vector<const Symbol*> results;
  std::vector<Statement> body;
  /// From `.reqntid`, `.maxntid` and `.reqnctapercluster`.
  std::optional<machine::Triple> threads;
  std::optional<machine::Triple> most_threads;
  std::optional<machine::Triple> cluster;
};

struct Module {
  std::deque<Symbol> symbols;
  /// The first is the file's own.
  std::deque<NameScope> scopes;
  std::deque<Function> functions;
  std::vector<SourcePosition> positions;
  std::map<std::uint32_t, std::string> files;
  /// The section `.debug_str`, and the offsets of its labels.
  std::string strings;
  std::unordered_map<std::string_view, std::size_t> string_labels;
};

/// Throws `Error`.
Module parse(const Source& source);

/// Reads a variable's state space, type and other attributes, if they come next.
std::optional<Symbol> parse_attributes(Tokens& tokens);
/// Reads its name, its dimensions and its initialiser.
void parse_declarator(Tokens& tokens, Symbol& variable);

/// A symbol; and which register it is, of a family.
struct Named {
  const Symbol* symbol = nullptr;
  std::uint32_t index = 0;

  friend auto operator<=>(const Named&, const Named&) = default;
};
/// What a name means where it stands. It has no symbol if it is not declared.
Named resolve(const NameScope& scope, std::string_view name, Span use);

}  // namespace fenceline::ptx
