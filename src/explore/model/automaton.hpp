#pragma once

#include "explore/model/paths.hpp"

namespace fenceline::explore {

/// A path as a finite automaton, which goes from state 0 to state 1.
struct Automaton {
  using State = std::uint32_t;
  static constexpr State first_state = 0;
  static constexpr State last_state = 1;

  /// Follows a path that is not taken apart further.
  struct Move {
    State from = 0;
    State to = 0;
    /// Unset, it stays where it is.
    std::optional<PathId> path;
  };

  /// Whether a closure with no `Overwrite` is one move.
  enum class CausalClosures : std::uint8_t { Whole, TakenApart };

  Automaton(const Paths& paths, PathId path, CausalClosures closures);

  State states = 2;
  std::vector<Move> moves;

 private:
  void add(const Paths& paths, PathId id, State from, State to, CausalClosures closures);
  void drop_needless_states();
};

}  // namespace fenceline::explore
