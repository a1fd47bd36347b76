#pragma once

#include "ir/debug_places.hpp"

namespace fenceline::ir {

/// Rust's standard library runs as it is, but for a few parts that would only multiply the executions. They
/// are known by name, so a version that names them differently is just slower to check. See
/// `runtime/c/rust.c`.
class RustLibrary {
 public:
  RustLibrary(Modules& modules, DebugPlaces& places)
      : modules_(modules), places_(places), llvm_(modules.llvm) {}

  /// The runtime's function that a call goes to in place of `callee`, or nothing.
  std::string_view stand_in_for(Node call, Node callee);

  /// Whether the program itself calls `thread::park` here, which may return for no reason.
  bool is_park(Node call, Node callee);

  /// The functions that set up a global of the library when they are first called. Called before `main`, they
  /// leave the threads nothing to race for.
  std::vector<Node> lazy_initializers();

 private:
  bool is_in_library(Node instruction);
  /// A channel's sleep matters if it has a deadline, or if the program parks threads too: both use the
  /// thread's one token.
  bool may_channels_spin();

  Modules& modules_;
  DebugPlaces& places_;
  const Llvm& llvm_;
};

}  // namespace fenceline::ir
