// In lockstep, the lanes in one arm of a branch do not run until those in the other arm have rejoined. The
// unroller lets a lane park at any such place. The goal here keeps only the executions in which it has a
// reason to stay.

#include "solve/hangs/lockstep.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace fenceline::solve {
namespace {

using graph::Iterations;
using graph::never;
using graph::Passage;
using Place = graph::ParkingPlace::Kind;

class Parking {
 public:
  Parking(graph::EventGraph& graph, const Deadline& deadline)
      : graph_(graph),
        terms_(graph.terms),
        lowered_(*graph.lowered),
        deadline_(deadline),
        passages_(lowered_.threads()) {
    for (const Stop& stop : graph.stops) {
      if (stop.repeats()) waiting_loops_.insert(stop.iterations.back().first);
      if (can_hold_up_lanes(stop)) stuck_[subgroup(stop.thread)].push_back(&stop);
    }
    for (const Passage& passage : graph.waiting.passages) passages_[passage.thread].push_back(&passage);
  }

  /// Whether a lane may stay parked at this stop for ever: a stuck lane holds it up, and no lane has passed
  /// the same place. The result is shared by all lanes that park there. That is sound since a lane that parks
  /// has no other stop, and does not pass the place.
  Term is_justified(const Stop& parked) {
    const auto [known, is_new] =
        justified_.try_emplace({subgroup(parked.thread), &lowered_.body(parked.thread), parked.place.kind,
                                parked.place.instruction, parked.iterations});
    if (is_new) known->second = terms_.both(has_cause(parked), none_passes(parked));
    return known->second;
  }

 private:
  Term has_cause(const Stop& parked) {
    std::vector<Term> causes;
    for (const Stop* stuck : stuck_[subgroup(parked.thread)]) {
      deadline_.poll();
      causes.push_back(holds_up(*stuck, parked));
    }
    return terms_.any(std::move(causes));
  }

  Term none_passes(const Stop& parked) {
    // Idle iterations are left out, so in a waiting loop equal counts need not mean the same iteration.
    // Another lane may have passed here in an earlier one.
    if (in_waiting_loop(parked.iterations)) return graph::always;
    std::vector<Term> needs;
    for (const ThreadId lane : lowered_.members(parked.thread, Scope::Subgroup)) {
      for (const Passage* passage : passages_[lane]) {
        if (share_code(lane, parked.thread) && passage->place == parked.place &&
            passage->iterations == parked.iterations)
          needs.push_back(terms_.negation(passage->when));
      }
    }
    return terms_.all(std::move(needs));
  }

  /// A lane that is blocked at a subgroup operation is itself waiting for a lane that is held up, so it
  /// cannot be the first cause.
  [[nodiscard]] bool can_hold_up_lanes(const Stop& stop) const {
    if (stop.fate != Fate::Blocked) return is_stuck(stop.fate);
    const Operation& operation = lowered_.instruction(stop.thread, stop.instruction).operation;
    return std::get<Barrier>(operation).members != Barrier::Members::AnyLanes;
  }
  [[nodiscard]] int subgroup(ThreadId thread) const { return lowered_.group(thread, Scope::Subgroup); }
  [[nodiscard]] bool share_code(ThreadId first, ThreadId second) const {
    return &lowered_.body(first) == &lowered_.body(second);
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
    const std::vector<std::size_t>& rejoins = lowered_.flow(parked.thread).rejoin;
    const std::size_t rejoin =
        kind == Place::Rejoined ? parked.place.instruction : rejoins[parked.place.instruction];
    if (!are_aligned(stuck.iterations, parked.iterations, rejoin)) return never;

    std::vector<Term> ways;
    for (const Passage* passage : passages_[stuck.thread]) {
      const Passage& entry = *passage;
      const bool is_arm = entry.place.kind == Place::FallenThrough || entry.place.kind == Place::Jumped;
      if (!is_arm || rejoins[entry.place.instruction] != rejoin) continue;
      if (kind != Place::Rejoined &&
          (entry.place.instruction != parked.place.instruction || entry.place.kind == kind))
        continue;
      ways.push_back(terms_.both(entry.when, stays_before(rejoin, entry, stuck)));
    }
    return terms_.both(stuck.when, terms_.any(std::move(ways)));
  }

  /// Whether the stuck lane stays inside the arm that it entered at `entry`: it passes `rejoin` neither after
  /// that, nor in the iterations that it repeats.
  Term stays_before(std::size_t rejoin, const Passage& entry, const Stop& stuck) {
    std::vector<Term> needs;
    for (const Passage* passage : passages_[stuck.thread]) {
      if (passage->place != graph::ParkingPlace{Place::Rejoined, rejoin}) continue;
      const auto place = static_cast<std::size_t>(passage - graph_.waiting.passages.data());
      if (passage > &entry || place >= stuck.first_passage) needs.push_back(terms_.negation(passage->when));
    }
    return terms_.all(std::move(needs));
  }

  graph::EventGraph& graph_;
  graph::Terms& terms_;
  const LoweredProgram& lowered_;
  const Deadline& deadline_;
  std::set<const Loop*> waiting_loops_;
  /// The stops that can hold up lanes, by subgroup; and the passages, by thread.
  std::map<int, std::vector<const Stop*>> stuck_;
  std::vector<std::vector<const Passage*>> passages_;
  std::map<std::tuple<int, const Body*, Place, std::size_t, Iterations>, Term> justified_;
};

}  // namespace

Term parks_for_stuck_lanes(graph::EventGraph& graph, const Deadline& deadline) {
  if (graph.waiting.passages.empty()) return graph::always;
  Parking parking(graph, deadline);
  std::vector<Term> needs;
  for (const Stop& stop : graph.stops) {
    if (stop.fate == Fate::Parked)
      needs.push_back(graph.terms.implication(stop.when, parking.is_justified(stop)));
  }
  return graph.terms.all(std::move(needs));
}

}  // namespace fenceline::solve
