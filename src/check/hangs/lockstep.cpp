#include "check/hangs/lockstep.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fenceline::checks {
namespace {

using graph::Iterations;
using graph::never;
using graph::Passage;
using Place = graph::ParkingPlace::Kind;

class Parking {
 public:
  explicit Parking(graph::EventGraph& graph) : graph_(graph), terms_(graph.terms), subject_(*graph.subject) {
    for (const Stop& stop : graph.stops) {
      if (stop.kind == Stop::Kind::Idle) waiting_loops_.insert(stop.iterations.back().first);
    }
  }

  Term is_justified(const Stop& parked) {
    std::vector<Term> causes;
    for (const Stop& stuck : graph_.stops) {
      const bool stays =
          stuck.repeats() || stuck.kind == Stop::Kind::Blocked || stuck.kind == Stop::Kind::Asleep;
      if (stays && are_lanes(parked.thread, stuck.thread)) causes.push_back(holds_up(stuck, parked));
    }
    std::vector<Term> needs = {terms_.any(std::move(causes))};
    for (const Passage& passage : graph_.passages) {
      if (!is_alongside(passage, parked) || passage.place != parked.place) continue;
      // In a loop that waits, a lane may have passed here in an earlier iteration that only looks like the
      // same.
      if (passage.iterations == parked.iterations && !in_waiting_loop(parked.iterations))
        needs.push_back(terms_.negation(passage.when));
    }
    return terms_.all(std::move(needs));
  }

 private:
  [[nodiscard]] bool are_lanes(ThreadId first, ThreadId second) const {
    return first != second && subject_.together(first, second, Scope::Subgroup);
  }
  [[nodiscard]] bool share_code(ThreadId first, ThreadId second) const {
    return &subject_.body(first) == &subject_.body(second);
  }
  [[nodiscard]] bool is_alongside(const Passage& passage, const Stop& parked) const {
    return are_lanes(passage.thread, parked.thread) && share_code(passage.thread, parked.thread);
  }
  [[nodiscard]] bool in_waiting_loop(const Iterations& iterations) const {
    return std::ranges::any_of(iterations,
                               [&](const auto& one) { return waiting_loops_.contains(one.first); });
  }

  /// Whether two lanes can be in the same iteration of the loops around `rejoin`. Idle iterations are dropped
  /// from an execution, so the counts of a loop that has them say nothing.
  [[nodiscard]] bool are_aligned(const Iterations& first, const Iterations& second,
                                 std::size_t rejoin) const {
    for (std::size_t depth = 0; depth < std::min(first.size(), second.size()); ++depth) {
      const auto& [loop, count] = first[depth];
      if (loop != second[depth].first || !loop->contains(rejoin) || waiting_loops_.contains(loop)) continue;
      if (count != second[depth].second) return false;
    }
    return true;
  }

  /// Whether `stuck` is in an arm that `parked` waits for.
  Term holds_up(const Stop& stuck, const Stop& parked) {
    const Place kind = parked.place.kind;
    if (kind == Place::Start || kind == Place::End)
      return share_code(stuck.thread, parked.thread) ? never : stuck.when;
    if (!share_code(stuck.thread, parked.thread)) return never;
    const std::vector<std::size_t>& rejoins = subject_.flow(parked.thread).rejoin;
    const std::size_t rejoin =
        kind == Place::Rejoined ? parked.place.instruction : rejoins[parked.place.instruction];
    if (!are_aligned(stuck.iterations, parked.iterations, rejoin)) return never;

    std::vector<Term> ways;
    for (const Passage& entry : graph_.passages) {
      const bool is_arm = entry.place.kind == Place::FallenThrough || entry.place.kind == Place::Jumped;
      if (entry.thread != stuck.thread || !is_arm || rejoins[entry.place.instruction] != rejoin) continue;
      if (kind != Place::Rejoined &&
          (entry.place.instruction != parked.place.instruction || entry.place.kind == kind))
        continue;
      ways.push_back(terms_.both(entry.when, stays_before(rejoin, entry, stuck)));
    }
    return terms_.both(stuck.when, terms_.any(std::move(ways)));
  }

  /// Whether a lane comes to `rejoin` neither after `entry`, nor in what it repeats.
  Term stays_before(std::size_t rejoin, const Passage& entry, const Stop& stuck) {
    std::vector<Term> needs;
    for (const Passage& passage : graph_.passages) {
      if (passage.thread != stuck.thread || passage.place != graph::ParkingPlace{Place::Rejoined, rejoin})
        continue;
      const auto place = static_cast<std::size_t>(&passage - graph_.passages.data());
      if (&passage > &entry || place >= stuck.first_passage) needs.push_back(terms_.negation(passage.when));
    }
    return terms_.all(std::move(needs));
  }

  graph::EventGraph& graph_;
  graph::Terms& terms_;
  const graph::Subject& subject_;
  std::set<const graph::Loop*> waiting_loops_;
};

}  // namespace

Term parks_for_stuck_lanes(graph::EventGraph& graph) {
  Parking parking(graph);
  std::vector<Term> needs;
  for (const Stop& stop : graph.stops) {
    if (stop.kind == Stop::Kind::Parked)
      needs.push_back(graph.terms.implication(stop.when, parking.is_justified(stop)));
  }
  return graph.terms.all(std::move(needs));
}

}  // namespace fenceline::checks
