#pragma once

#include <deque>
#include <string>
#include <vector>

#include "parse/clike/syntax/tree.hpp"
#include "program/program.hpp"

namespace fenceline::parse::clike {

struct Record;
struct Namespace;

struct Type {
  enum class Kind : std::uint8_t {
    Void,
    /// Also `bool` and enums.
    Integer,
    Pointer,
    Reference,
    Array,
    Record,
    Atomic,
    /// Its one cell points to the element.
    AtomicRef,
    Mutex,
    /// `lock_guard` and its kin, told apart by `name`. Its one cell says whether it holds its locks.
    Guard,
    /// CUDA's `thread_block`.
    Block,
    /// A string or a duration, which can only be handed on.
    Opaque,
    Auto,
  };

  Kind kind = Kind::Void;
  /// Of an enum or a library type.
  std::string_view name;
  /// Of its cell, if it has just one.
  IntType integer = long_type;
  const Type* element = nullptr;
  std::size_t count = 0;
  const Record* record = nullptr;
  /// Of an atomic.
  Scope scope = Scope::System;
  Qualifiers qualifiers;
  /// See `Access::declared`.
  std::optional<std::uint32_t> declared;
  /// An rvalue reference.
  bool binds_values = false;
  /// Plain `char`, which is not `signed char` to an overload; and an `enum class`.
  bool is_char = false;
  bool is_scoped = false;
  /// Where an enum is declared.
  const Namespace* home = nullptr;
  /// What `alignas` asks for, if that is more than it needs.
  std::size_t alignment = 1;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::Integer || kind == Kind::Pointer; }
  [[nodiscard]] bool is_aggregate() const { return kind == Kind::Array || kind == Kind::Record; }
  [[nodiscard]] bool is_enum() const { return kind == Kind::Integer && !name.empty(); }
  [[nodiscard]] bool is_atomic() const { return kind == Kind::Atomic || kind == Kind::AtomicRef; }
};

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  /// In bytes.
  std::size_t offset = 0;
  const Node* initializer = nullptr;
  bool is_mutable = false;
};

/// What a type has somewhere inside it.
struct Traits {
  std::size_t cells = 1;
  std::size_t bytes = 1;
  std::size_t alignment = 1;
  /// Levels of arrays and members.
  int depth = 0;
  /// An atomic or a mutex, which cannot live in registers or be copied.
  bool has_atomic = false;
  bool has_destructor = false;
  /// It gets a value even when it is declared with none.
  bool has_default = false;
};

struct Record {
  std::string_view name;
  std::vector<Field> fields;
  /// Its member functions, types and constants.
  Namespace* members = nullptr;
  Traits traits{0, 0};
  bool is_complete = false;
  /// `uvec3`, `int2` and their kin.
  bool is_vector = false;
  bool has_constructor = false;
  /// It has its own copy or move constructor, or its own `operator=`.
  bool constructs_copies = false;
  bool assigns_copies = false;

  void add(std::string_view field, const Type* type, const Node* initializer = nullptr);
};

const Type* void_type();
const Type* char_type();
/// That of `nullptr`.
const Type* null_type();
const Type* string_type();
const Type* duration_type();
inline bool is_duration(const Type& type) {
  return type.is(Type::Kind::Opaque) && type.name == duration_type()->name;
}
const Type* integer_type(IntType integer);
Traits traits_of(const Type& type);
/// As the user would write it.
std::string spell(const Type& type);
/// Ignores qualifiers.
bool same_type(const Type& left, const Type& right);
/// As `same_type`, but each enum is a type of its own, and so is `char`.
bool identical(const Type& left, const Type& right);
/// `sizeof`, on 64-bit Linux.
Value bytes_of(const Type& type);
/// Appends the scalars of a variable called `name`, which lies `offset` bytes into its object.
void flatten(const Type& type, const std::string& name, std::vector<Cell>& cells, Value offset = 0);

/// Owns the types of one test.
class Types {
 public:
  const Type* add(const Type& type) { return &types_.emplace_back(type); }
  Record& add_record(std::string_view name) { return records_.emplace_back(Record{name}); }
  const Type* pointer_to(const Type* element) {
    return add({.kind = Type::Kind::Pointer, .element = element});
  }
  const Type* atomic(const Type* element, Scope scope = Scope::System);
  const Type* qualified(const Type* type, Qualifiers more);
  const Type* unqualified(const Type* type);
  const Type* without_const(const Type* type);

 private:
  std::deque<Type> types_;
  std::deque<Record> records_;
};

}  // namespace fenceline::parse::clike
