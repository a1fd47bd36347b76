#pragma once

#include "grid/order/sketch.hpp"

namespace fenceline::grid {

/// Finds out whether a run orders two accesses. It looks for a path between them that is likely to
/// synchronise, and lets the model judge the sketch of that.
///
/// So it knows no axiom. If it picks a poor path, two accesses look unordered that are not. The search then
/// has more choices than it needs, and each fault that it finds is checked on all its causes anyway.
class Paths {
 public:
  Paths(const Subject& subject, Oracle& oracle, const State& state)
      : subject_(subject), oracle_(oracle), state_(state) {}

  /// The first must have come first in the run.
  Relation between(const Side& first, const Side& second);
  /// To be called when the state has gone back, or some events have turned out to be idle.
  void forget() { root_.thread = none; }

 private:
  /// A thread's events before `end` lead to the root: from `exit` on to `entry`, in the thread of the hop
  /// `next`.
  struct Hop {
    Index thread = none;
    Index end = 0;
    Index exit = none;
    Index entry = none;
    /// A fence after `entry` that makes it acquire.
    Index fence = none;
    Index next = none;
    /// The last hop before it to the same thread, which has a lower `end`.
    Index earlier = none;
  };

  [[nodiscard]] bool counts(const Event& event) const {
    return !event.is_idle() || event.idle_since == idle_iteration_;
  }
  bool find_one_barrier(const Spot& first, const Spot& second);
  bool find_hops(const Spot& first, const Spot& second);
  void grow(const Spot& root, Index floor);
  void scan(Index hop, Index first);
  void reach(Hop hop);
  void follow_read(Index hop, Index read, Index fence);
  void add_read(const Hop& hop);
  void add_nearby_fences(const Spot& first, const Spot& second);
  Relation judge(const Side& first, const Side& second);
  std::uint16_t number_of_thread(Index thread);

  const Subject& subject_;
  Oracle& oracle_;
  const State& state_;
  /// That of the first access, whose events count although they are idle.
  Index idle_iteration_ = none;

  std::vector<std::array<Label, 5>> settled_by_a_barrier_;

  /// The events of the path; and the reads on it that are taken to see another write than their sources.
  std::vector<Index> path_;
  std::vector<std::pair<Index, Index>> shortcuts_;
  Sketch sketch_;
  std::vector<Index> threads_;
  std::vector<Placement> placements_;
  std::vector<Index> cells_;
  std::vector<Index> meetings_;

  /// All that leads to one spot, back to the tick `floor_`.
  Spot root_;
  Index floor_ = 0;
  Index root_iteration_ = none;
  std::vector<Hop> hops_;
  /// How many of them have been followed further.
  Index scanned_ = 0;
  /// Counts the roots. For each write: a hash of that, and of the read that has last led to it.
  std::uint64_t growth_ = 0;
  std::vector<std::uint64_t> followed_;
  /// By thread.
  std::vector<Index> last_hops_;
  std::set<Index> seen_meetings_;
};

}  // namespace fenceline::grid
