#pragma once

// The state of a translation from syntax trees to a `Program`. Functions are translated anew at each call, so
// an argument that is a constant, or the address of a local, is still known inside them.
//
// A body is translated hopefully: each local is in registers, and each parameter keeps its first value. Where
// that proves wrong, the variable is noted, and the body is translated again.

#include <fmt/core.h>

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <variant>

#include "parse/clike/translate/emitter.hpp"
#include "parse/clike/translate/types.hpp"

namespace fenceline::parse::clike {

struct Local;
struct Unit;

/// What an expression denotes: a value, or a place that holds one. A struct or array is always a place.
struct Operand {
  const Type* type = void_type();
  /// The value, or the place's address.
  Expr expr;
  /// Set if that address, or the pointer's value, is an offset into the registers of this local.
  Local* local = nullptr;
  bool is_place = false;
  Span span;
};

/// A variable or temporary that lives in registers.
struct Local {
  /// Its declaration, which stands for it from one translation to the next.
  const void* key = nullptr;
  const Unit* unit = nullptr;
  const Type* type = nullptr;
  RegisterId first;
  std::size_t cells = 1;
  /// Its value, if that is a constant or points to a local, and never changes.
  std::optional<Operand> known;
  /// Those of a guard.
  std::vector<Operand> locks;
};

/// A variable in shared memory.
struct Global {
  const Type* type = nullptr;
  Name name;
  const Node* initializer = nullptr;
  /// Where its initialiser's names are looked up.
  Namespace* scope = nullptr;
  std::size_t object = 0;
  bool per_thread = false;
  /// The object of each workgroup or thread, if each has its own.
  std::map<int, std::size_t> copies;
};

struct Function {
  const Declaration* syntax = nullptr;
  Namespace* scope = nullptr;
};
using Overloads = std::vector<Function>;

/// A `size_t` is the index of a field of `*this`.
using Symbol = std::variant<Operand, Global*, Overloads, std::size_t>;

/// The names of a namespace, class, enum or block.
struct Namespace {
  Namespace* parent = nullptr;
  /// Of a class.
  Record* owner = nullptr;
  std::map<std::string_view, Symbol> values;
  std::map<std::string_view, const Type*> types;
  std::map<std::string_view, Namespace*> inner;
  std::vector<Namespace*> used;
};

/// A thread's place in its launch.
struct Coordinates {
  using Extent = std::array<Value, 3>;
  Value number = 0;
  Value in_group = 0;
  Value group = 0;
  Extent group_size{1, 1, 1};
  Extent groups{1, 1, 1};
};

/// Code being built: a body, an initialiser or a constant.
struct Unit {
  /// A local of which each thread has a copy in memory. The register starts as its address.
  struct Stacked {
    std::string_view name;
    const Type* type;
    RegisterId address;
    Span span;
  };

  explicit Unit(const Source& source) : code(source) {}

  Emitter code;
  /// Those that run it; none for an initialiser or constant.
  std::span<const Coordinates> threads;
  std::vector<std::unique_ptr<Local>> locals;
  std::vector<Stacked> stacked;
  /// Registers that start with a different value in each thread.
  std::map<std::vector<Value>, RegisterId> initial;
  /// The places that the final condition can name.
  std::map<std::string_view, Operand> visible;
  bool must_repeat = false;
};

/// One inlined call, or the thread itself.
struct Frame {
  struct Exit {
    Label* label = nullptr;
    /// How many of `cleanups` outlive the jump.
    std::size_t kept = 0;
  };
  struct Cleanup {
    Operand place;
    /// From its declaration to the end of its block.
    Span life;
  };

  const Declaration* syntax = nullptr;
  const Frame* caller = nullptr;
  std::optional<Operand> self;
  const Type* result_type = void_type();
  std::optional<Operand> result;
  Label end;
  std::map<std::string_view, Label> labels;
  std::map<const Statement*, Label> cases;
  Exit on_break;
  Exit on_continue;
  std::vector<Cleanup> cleanups;
  /// The end of the innermost block.
  std::uint32_t block_end = 0;
};

struct Context {
  explicit Context(Program& target) : program(target) {}

  [[nodiscard]] Emitter& code() const { return unit->code; }
  [[nodiscard]] bool is(Language language) const { return program.language == language; }
  template <typename... Arguments>
  [[noreturn]] void fail(Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw program.source->error(span, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  Program& program;
  Types types;
  Namespace root;
  std::deque<Namespace> namespaces;
  std::deque<Global> globals;
  /// The `static` and `__shared__` variables of functions.
  std::map<const Declarator*, Global*> statics;
  std::vector<Coordinates> threads;
  /// The sites that the program already has.
  std::set<Span> operation_sites;
  std::set<Span> statement_sites;
  std::set<Span> declaration_sites;
  std::size_t memory_cells = 0;
  int barriers = 0;

  /// Locals whose address escapes, and those that change their value.
  std::set<const void*> escaping;
  std::set<const void*> changing;

  Namespace* scope = &root;
  Unit* unit = nullptr;
  Frame* frame = nullptr;
  int depth = 0;
  std::size_t nodes = 0;
};

/// Gives a variable another value for as long as it lives.
template <typename T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value) : variable_(variable), old_(variable) {
    variable = value;
  }
  ~Override() { variable_ = old_; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T old_;
};

/// Counts one expression or statement towards the limits on depth and size.
[[nodiscard]] Override<int> descend(Context& context, Span span);

/// Calls `translate` with a fresh current unit until it learns nothing new about locals.
std::unique_ptr<Unit> build_unit(Context& context, std::span<const Coordinates> threads,
                                 const std::function<void()>& translate);

/// A value that may differ between the threads of the current unit.
Expr per_thread(Context& context, IntType type, Span span,
                const std::function<Value(const Coordinates&)>& value);

}  // namespace fenceline::parse::clike
