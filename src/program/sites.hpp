#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/source.hpp"
#include "vocabulary/mode.hpp"

namespace fenceline {

/// An atomic operation, fence or barrier as it is typed, once however often it is inlined.
struct OperationSite {
  enum class Kind : std::uint8_t { Load, Store, Update, CompareExchange, Fence, Barrier };
  enum class Spelling : std::uint8_t {
    /// `atomic_load(x)`, which takes an order only as `atomic_load_explicit`.
    Function,
    /// `atomic_load_explicit(x, order)`, `x.load()`, `atomic_thread_fence(order)`: orders are the last
    /// arguments.
    Arguments,
    /// `x = 1`, `x++` or a bare `x` on an atomic.
    Operator,
    /// `x.load(Ordering::Acquire)`.
    Rust,
    /// `atomicAdd_block`, `__threadfence`: the scope is in the name, and the order is fixed.
    CudaIntrinsic,
    /// `atomicAdd(x, 1)` or `memoryBarrierBuffer()`, and their forms with scope and semantics.
    Glsl,
    /// A PTX or Vulkan instruction: `name` is the mnemonic with its modifiers.
    Mnemonic,
  };

  Kind kind = Kind::Load;
  Spelling spelling = Spelling::Arguments;
  /// The call, the operator with its operands, or the cell.
  Span whole;
  /// The function or method, the operator (empty for a bare read), or the mnemonic.
  Span name;
  /// The arguments of a call, without the object of a method; or the operands of an operator.
  std::vector<Span> arguments;
  /// The arguments that give them, where they are typed. In GLSL an order is the semantics argument.
  std::optional<Span> order;
  std::optional<Span> failure_order;
  std::optional<Span> scope;
  Mode mode;
  Order failure = Order::Relaxed;
};

/// A statement of a thread or function, or a cell of a column, that may touch shared memory.
struct StatementSite {
  Span span;
  /// False for the bare body of an `if` or loop, which needs braces to take a second statement.
  bool in_block = true;
};

/// The declaration of a shared variable or member.
struct DeclarationSite {
  std::string name;
  /// The qualifiers and the type.
  Span type;
  /// The scope argument of a `cuda::atomic` or `atomic_ref`, or a GLSL coherence qualifier, where it is
  /// typed.
  std::optional<Span> qualifier;
  /// That of a plain access to it; for an atomic, `Relaxed` with its scope.
  Mode mode;

  /// The text that says its mode. Variables that are declared together share it.
  [[nodiscard]] Span word() const { return qualifier.value_or(type); }
};

/// The words in declarations that give an access its mode. That is one scope argument for a `cuda::atomic`.
/// In GLSL it is the qualifiers of the block, of the variable and of each member on the way, which add up.
struct DeclaredMode {
  struct Word {
    /// For a GLSL declaration that has no qualifier, its type.
    Span span;
    Scope scope = Scope::None;
    bool non_private = false;
  };
  std::vector<Word> words;
  bool is_volatile = false;
};

/// The mode of a plain access in GLSL. `declared` is the widest scope that its qualifiers name.
inline Mode qualified_mode(Scope declared, bool non_private, bool is_volatile, bool is_shared) {
  Mode mode{.scope = declared};
  if (mode.scope == Scope::None && is_volatile) mode.scope = Scope::QueueFamily;
  if (mode.scope == Scope::None && is_shared) mode.scope = Scope::Workgroup;
  const bool is_coherent = mode.scope != Scope::None;
  mode.vulkan = {.storage_class = static_cast<std::uint8_t>(is_shared),
                 .non_private = is_coherent || non_private,
                 .available = is_coherent,
                 .visible = is_coherent};
  return mode;
}

/// The places in a test's text that `fix` may edit. Only those of code that some thread can reach.
struct Sites {
  std::vector<OperationSite> operations;
  std::vector<StatementSite> statements;
  std::vector<DeclarationSite> declarations;
  /// The rows of a PTX or Vulkan test, each up to its semicolon.
  std::vector<Span> rows;

  // Only `parse::for_editing` fills in the rest.

  /// What `Access::declared` refers to.
  std::vector<DeclaredMode> declared_modes;
  /// Scope arguments that cannot change alone, since a reference or pointer to the variable repeats them.
  std::vector<Span> repeated_scopes;
};

}  // namespace fenceline
