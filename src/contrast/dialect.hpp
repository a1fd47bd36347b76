#pragma once

#include <string>
#include <vector>

#include "vocabulary/labels.hpp"

/// The search for tests that tell two models apart, after Wickerson et al., "Automatically Comparing Memory
/// Consistency Models", POPL 2017.
namespace fenceline::contrasting {

/// A load, a store, an exchange or a fence, with its order and its scope.
struct Kind : OperationShape {
  [[nodiscard]] bool reads() const {
    return kind == OperationShape::Kind::Load || kind == OperationShape::Kind::Update;
  }
  [[nodiscard]] bool writes() const {
    return kind == OperationShape::Kind::Store || kind == OperationShape::Kind::Update;
  }
  [[nodiscard]] bool is_fence() const { return kind == OperationShape::Kind::Fence; }
  [[nodiscard]] bool is_plain() const { return mode.order == Order::Plain; }
  /// Whether it does all that the other does.
  [[nodiscard]] bool is_at_least(const contrasting::Kind& other) const;
};

/// The language in which tests are written for two models, and what they can say.
struct Dialect {
  enum class Syntax : std::uint8_t { Cpp, Cuda, Ptx, Vulkan };

  Dialect(Vocabulary first, Vocabulary second);

  Syntax syntax = Syntax::Cpp;
  /// The weaker ones come first.
  std::vector<Kind> kinds;
  /// The groups that a test can put its threads in, narrowest first. Any narrower one is the first of them,
  /// or if there is none the thread. Any wider one has all threads.
  std::vector<Scope> levels;
  Scope widest = Scope::System;

  /// For reports.
  [[nodiscard]] std::string description() const;
  /// The narrowest level that keeps threads out of each other's scope: -1 for the thread, and the number of
  /// levels if none does.
  [[nodiscard]] int level_of(Scope scope) const;
};

}  // namespace fenceline::contrasting
