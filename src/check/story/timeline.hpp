#pragma once

#include <optional>
#include <vector>

#include "execution/execution.hpp"

namespace fenceline::checks::story {

/// An order in which to tell the events of an execution. It is an interleaving that gives the execution, if
/// there is one. Otherwise some reads in it miss a write that has come before them.
class Timeline {
 public:
  explicit Timeline(const Execution& execution);

  [[nodiscard]] std::size_t time(std::size_t event) const { return times_[event]; }
  /// The write to its location that comes next after a write, or after the one that a read sees.
  [[nodiscard]] std::optional<std::size_t> next_write(std::size_t event) const;

  [[nodiscard]] bool is_interleaving() const { return held_up_.empty(); }

  /// A stretch of program order, which may be one event.
  struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;
  };
  /// Why there is no interleaving: a short cycle, in which each stretch has to come before the next. It keeps
  /// away from the events that are `dull`.
  [[nodiscard]] std::vector<Stretch> cycle(const std::vector<bool>& dull) const;

 private:
  void link_writes();
  void link_barriers();
  void sort();
  /// The events that have to come directly after one, other than by program order.
  [[nodiscard]] std::vector<std::size_t> followers(std::size_t event) const;
  /// The cheapest way from an event back to itself, and its cost.
  [[nodiscard]] std::pair<std::size_t, std::vector<std::size_t>> round_trip(
      std::size_t start, const std::vector<bool>& dull) const;

  const Execution& execution_;
  std::vector<std::optional<std::size_t>> overwritten_by_;
  /// Of a write, its reads; and of any event, the barriers of other threads that wait for it.
  std::vector<std::vector<std::size_t>> readers_;
  std::vector<std::size_t> times_;
  /// The threads' next events, at the times when none of them could go on.
  std::vector<std::size_t> held_up_;
};

}  // namespace fenceline::checks::story
