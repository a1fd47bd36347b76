#pragma once

// The state of a translation from syntax trees to a `Program`. Functions are translated anew at each call, so
// an argument that is a constant, or the address of a local, is still known inside them.
//
// A body is translated hopefully: each local is in registers, and each parameter keeps its first value. Where
// that proves wrong, the variable is noted, and the body is translated again. Likewise, the whole test is
// translated a second time if the first one's `Survey` shows a need.

#include <fmt/format.h>

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <variant>

#include "parse/clike/translate/emitter.hpp"
#include "parse/clike/translate/types.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse::clike {

struct Local;
struct Unit;

/// The addresses of the array that a pointer leads into. Any other variable or member is an array of one.
struct Bounds {
  Expr begin;
  Expr end;
};

enum class Category : std::uint8_t {
  /// An lvalue.
  Named,
  /// What `std::move` gives.
  Moved,
  /// An object that the expression itself makes.
  Temporary,
};

/// What an expression denotes: a value, or a place that holds one. A struct or array is always a place.
struct Operand {
  const Type* type = void_type();
  /// The value, or the place's address.
  Expr expr;
  /// Set if that address, or the pointer's value, is an offset into the registers of this local.
  Local* local = nullptr;
  bool is_place = false;
  Span span;
  /// Of a place.
  Category category = Category::Named;
  /// The place was reached through a pointer, or by the name of a reference.
  bool is_pointee = false;
  bool is_alias = false;
  /// The pointer may be just past the end of its bounds.
  bool may_be_past = false;
  /// Kept only for the types that the test does pointer arithmetic on. See pointers.hpp.
  std::shared_ptr<const Bounds> bounds;
};

/// A variable or temporary that lives in registers.
struct Local {
  /// Its declaration, which stands for it from one translation to the next.
  const void* key = nullptr;
  const Unit* unit = nullptr;
  const Type* type = nullptr;
  RegisterId first;
  /// One for each register.
  std::vector<Cell> cells;
  /// If it may lack a value: the first of as many registers again, each 1 while its cell has none.
  std::optional<RegisterId> unset;
  /// The first of two registers with the bounds of the pointer that it holds, if they are kept.
  std::optional<RegisterId> bounds;
  bool is_alive = true;
  /// It is `const`, and has the same value in every call of its function.
  bool is_constant = false;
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
  /// In bytes. Only GLSL blocks on one binding share an object.
  Value offset = 0;
  bool per_thread = false;
  bool is_in_a_function = false;
  /// Of a static local that is initialised when a thread first reaches it: whether that has happened.
  Global* progress = nullptr;
  /// The object of each workgroup or thread, if each has its own.
  std::map<int, std::size_t> copies;
};

struct Function {
  const Declaration* syntax = nullptr;
  Namespace* scope = nullptr;
};
using Overloads = std::vector<Function>;

/// A local whose declaration a `goto` or a `case` jumps past.
struct Skipped {};

/// A `size_t` is the index of a field of `*this`.
using Symbol = std::variant<Operand, Global*, Overloads, std::size_t, Skipped>;

/// The names of a namespace, class, enum or block.
struct Namespace {
  Namespace* parent = nullptr;
  /// Of a class.
  Record* owner = nullptr;
  /// It is no block and no function's parameters, so it outlasts each call.
  bool is_lasting = false;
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
    bool may_be_unset = false;
  };

  /// The register is 1 while the thread holds a mutex.
  struct Hold {
    RegisterId id;
    /// Where it is first locked, if the thread may not end with it held.
    std::optional<Span> must_release;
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
  /// The temporaries of the statements that are being translated.
  std::vector<Operand> temporaries;
  /// By the mutex's address.
  std::map<Value, Hold> holds;
  /// The first of the registers that keep track of the kernel's read-side sections.
  std::optional<RegisterId> sections;
  /// How often a place in memory has been left without a value.
  std::size_t left_unset = 0;
  /// The code will be thrown away, so a call need not be inlined.
  bool wants_only_types = false;
  bool must_repeat = false;
};

/// One inlined call, or the thread itself.
struct Frame {
  struct Exit {
    Label* label = nullptr;
    /// How many of `cleanups` outlive the jump.
    std::size_t kept = 0;
  };
  /// A local in scope.
  struct Cleanup {
    /// No place, for a reference.
    Operand place;
    /// From its declaration to the end of its block.
    Span life;
    /// Its entry among the names of its block, and the size of the code before its declaration.
    Symbol* symbol = nullptr;
    std::size_t position = 0;
  };

  const Declaration* syntax = nullptr;
  const Frame* caller = nullptr;
  std::optional<Operand> self;
  const Type* result_type = void_type();
  std::optional<Operand> result;
  /// The result is the caller's own new object.
  bool builds_in_place = false;
  /// The caller does not use the result.
  bool is_discarded = false;
  Label end;
  std::map<std::string_view, Label> labels;
  /// For each label that is placed, the life of the last local that is in scope there.
  std::map<std::string_view, Span> label_needs;
  std::map<const Statement*, Label> cases;
  Exit on_break;
  Exit on_continue;
  std::vector<Cleanup> cleanups;
  /// The end of the innermost block.
  std::uint32_t block_end = 0;
};

struct BoundBlock {
  const Declaration* syntax = nullptr;
  std::vector<Global*> variables;
};

/// What a translation finds out about the whole test.
struct Survey {
  /// An array or a member inside a larger object.
  struct Region {
    Value begin = 0;
    Value end = 0;
    /// A pointer to its end is also a pointer to what follows.
    bool has_neighbour = false;
  };

  /// The kinds of element that the test does pointer arithmetic on, with the regions that hold them.
  std::map<std::string, std::vector<Region>> stepped;
  std::vector<Value> mutexes;
  bool has_computed_mutex = false;
  /// Or leaves one uninitialised.
  bool destroys_a_mutex = false;
  /// With `<`, and to integers. See addresses.hpp.
  bool compares_addresses = false;
  bool casts_addresses = false;
  /// Of each object but the table of ranks.
  std::vector<std::size_t> alignments;
  /// In a test for the kernel. See kernel_synchronization.cpp.
  bool has_grace_period = false;
  bool may_stay_in_a_section = false;

  [[nodiscard]] bool may_hold_up_a_grace_period() const { return has_grace_period && may_stay_in_a_section; }
  [[nodiscard]] bool needs_ranks() const { return compares_addresses || casts_addresses; }
  [[nodiscard]] bool matters() const {
    return !stepped.empty() || has_computed_mutex || destroys_a_mutex || needs_ranks() ||
           may_stay_in_a_section;
  }
};

struct Context {
  explicit Context(Program& target) : program(target) { root.is_lasting = true; }

  [[nodiscard]] Emitter& code() const { return unit->code; }
  /// A test for the kernel is also in C.
  [[nodiscard]] bool is(Language language) const {
    return program.language == language || (language == Language::C && program.language == Language::Linux);
  }
  template <typename... Arguments>
  [[noreturn]] void fail(Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw program.source->error(span, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  Program& program;
  /// A C test in herd7's dialect: all starts at 0, `*x` is a plain access, and `const` means nothing.
  bool is_herd = false;
  /// A test for the kernel in that dialect, which mixes integers and addresses as herd7 lets it. Every
  /// integer then has 64 bits, and converts to and from any pointer.
  bool is_untyped = false;
  std::span<const Token> includes;
  /// That of the first translation, if this is the second; and this one's.
  Survey surveyed;
  Survey survey;

  Types types;
  Namespace root;
  std::deque<Namespace> namespaces;
  std::deque<Global> globals;
  /// The type of each of the program's objects.
  std::vector<const Type*> object_types;
  /// The const objects that have their values before any code runs.
  std::set<std::size_t> constant_objects;
  /// The names of functions in namespaces, which a call may also find through its arguments.
  std::set<std::string_view> in_namespaces;
  /// The operators that are no class's members.
  std::map<std::string_view, Overloads> operators;
  /// The `static` and `__shared__` variables of functions.
  std::map<const Declarator*, Global*> statics;
  std::vector<Coordinates> threads;
  /// GLSL's `local_size_x`, `_y` and `_z`. A specialization constant gives 0, which is any size.
  std::optional<Coordinates::Extent> local_size;
  Span local_size_span;
  /// GLSL's blocks, by set and binding.
  std::map<std::pair<Value, Value>, std::vector<BoundBlock>> bindings;
  /// The cells that two blocks on one binding name, by the later name.
  std::map<std::string, Value> aliases;
  /// The sites that the program already has.
  std::set<Span> operation_sites;
  /// With the index of each in `Sites::statements`.
  std::map<Span, std::size_t> statement_sites;
  std::set<Span> declaration_sites;
  /// Set in a parse for editing: the statements that get placeholders, each with its `in_block`.
  std::optional<std::set<std::pair<Span, bool>>> editable;
  std::size_t memory_cells = 0;
  int barriers = 0;

  /// A struct is copied out of memory somewhere.
  bool copies_from_memory = false;

  /// Locals whose address escapes, those that change their value, and those that may have none.
  std::set<const void*> escaping;
  std::set<const void*> changing;
  std::set<const void*> unset;
  /// The loops and switches whose `Convergence` matters.
  std::set<const Statement*> parting;

  /// See `stand_in`.
  std::map<const void*, std::array<Node, 2>> stand_ins;
  std::vector<Operand> evaluated;
  /// The expression whose place is wanted, the one whose value is not, and the call that initialises an
  /// object.
  const Node* place_wanted = nullptr;
  const Node* discarded = nullptr;
  const Node* builder = nullptr;
  const Operand* built = nullptr;

  Namespace* scope = &root;
  Unit* unit = nullptr;
  Frame* frame = nullptr;
  /// The variable whose first value is being computed, before the threads start.
  const Global* initializing = nullptr;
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
