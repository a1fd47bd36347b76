#pragma once

#include "solve/hangs/hang.hpp"

namespace fenceline::solve {

/// The unrollings of one task that serve one inquiry after another.
class Unrollings {
 public:
  /// What the plain unrolling is good for, at its present depth.
  enum class Standing : std::uint8_t {
    /// It has every execution but for idle iterations, so it can prove a "no".
    Complete,
    /// Some loop can run longer.
    Incomplete,
    /// It covers the loops, but an idle iteration can undo another thread's write. So leaving idle iterations
    /// out may lose something.
    LosesWriteBacks,
  };

  explicit Unrollings(const Context& context) : context_(context), plain_(context) {}

  /// The one in which a thread stops at its first idle iteration.
  Deepening& plain() { return plain_; }
  /// The same, once it is as deep as it will get.
  const graph::Unrolling& deepest_plain();
  Standing standing();
  /// The plain one; or, if that loses write-backs, one that keeps an idle iteration of each loop.
  Deepening& best();
  /// It starts from the best one.
  HangSearch& hang_search();

 private:
  const Context& context_;
  Deepening plain_;
  std::optional<graph::Unrolling> deepest_;
  /// Set once the plain one covers the loops, since it gets no deeper then.
  std::optional<Standing> standing_;
  std::optional<Deepening> with_write_backs_;
  std::optional<HangSearch> hang_search_;
};

}  // namespace fenceline::solve
