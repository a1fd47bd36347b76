#pragma once

#include "grid/witness/witness.hpp"

namespace fenceline::grid {

/// Looks for a coherence order and an order of the seq_cst fences that make a witness what it is meant to be.
/// A run has chosen neither. The order in time is tried first, and mostly does.
class Orders {
 public:
  using Test = std::function<bool(cat::Evaluator&)>;
  enum class Outcome : std::uint8_t { Found, None, GaveUp };

  /// `last_tick` is the time of the fault.
  Orders(const Subject& subject, const State& state, Witness& witness, Index last_tick);

  /// `survives` must fail for any order of the fences once it fails for a part of that.
  Outcome find(const Test& survives, const Test& accepts);
  /// Whether the run leaves only one coherence order, whatever comes later in it.
  [[nodiscard]] bool has_one_coherence() const { return open_.empty(); }

 private:
  /// Writes that come one right after the other.
  using Run = std::vector<std::size_t>;
  /// A location that has more than one run after the initial one.
  struct Open {
    std::vector<Run> runs;
    /// Which must come before which; and which must not.
    BitMatrix before;
    BitMatrix barred;
    bool may_be_partial = false;
  };

  void add_location(const Witness::Location& location, Index last_tick);
  bool order_writes(std::size_t location);
  bool order_runs(std::size_t location, const BitMatrix& before, BitMatrix apart);
  bool order_fences(const BitMatrix& chosen);
  bool passes(const Test& test);

  const Subject& subject_;
  const State& state_;
  Witness& witness_;
  Execution& execution_;
  cat::Evaluator evaluator_;
  std::vector<Open> open_;
  /// The pairs that need an order, each in the order of time.
  std::vector<std::pair<std::size_t, std::size_t>> fences_;
  const Test* survives_ = nullptr;
  const Test* accepts_ = nullptr;
  /// It counts down from a limit.
  std::int64_t work_left_ = 0;
};

}  // namespace fenceline::grid
