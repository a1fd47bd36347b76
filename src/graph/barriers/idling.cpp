// An execution leaves out idle iterations. Where threads meet in them, all must leave them out together.

#include <algorithm>
#include <map>
#include <tuple>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

using Stretch = Rendezvous::Stretch;

/// Threads that meet by place must agree on the count of iterations. So each thread of the group that starts
/// a stretch must be idle in that very stretch.
void idle_by_place(Settlement& settlement, const Rendezvous& rendezvous) {
  Terms& terms = settlement.graph.terms;
  const LoweredProgram& lowered = *settlement.graph.lowered;
  const auto group_of = [&](const auto& part) {
    return lowered.group(part.thread, reach_in(lowered, part.thread, part.iterations));
  };
  std::map<std::pair<int, Iterations>, std::vector<const Rendezvous::Start*>> starts;
  for (const Rendezvous::Start& start : rendezvous.starts) {
    settlement.deadline.poll();
    starts[{group_of(start), start.iterations}].push_back(&start);
  }
  std::map<std::tuple<int, Iterations, int>, std::map<std::size_t, const Stretch*>> alike;
  for (const Stretch& stretch : rendezvous.stretches) {
    settlement.deadline.poll();
    alike[{group_of(stretch), stretch.iterations, stretch.first_iteration}][stretch.thread] = &stretch;
  }
  for (const auto& [key, stretches] : alike) {
    settlement.deadline.poll();
    auto [group, iterations, first_iteration] = key;
    iterations.back().second = first_iteration;
    std::vector<Term> needs;
    for (const Rendezvous::Start* start : starts[{group, iterations}]) {
      const auto own = stretches.find(start->thread);
      needs.push_back(
          terms.implication(start->guard, own == stretches.end() ? never : own->second->idle_alone));
    }
    const Term all_idle = terms.all(std::move(needs));
    for (const auto& [thread, stretch] : stretches)
      settlement.equations.define(stretch->idle, terms.both(stretch->idle_alone, all_idle));
  }
}

/// For threads that meet by count: the greatest set of stretches in which none meets a thread outside it.
class Idling {
 public:
  Idling(Settlement& settlement, const std::vector<Stretch>& stretches)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        stretches_(stretches),
        around_(settlement.arrivals.size()) {
    const std::vector<Arrival>& arrivals = settlement.arrivals;
    for (std::size_t i = 0; i < stretches.size(); ++i) {
      settlement.deadline.poll();
      idle_.push_back(stretches[i].idle_alone);
      auto inside = std::ranges::lower_bound(arrivals, stretches[i].first_step, {}, &Arrival::step);
      for (; inside != arrivals.end() && inside->step < stretches[i].end_step; ++inside) {
        around(&*inside).push_back(i);
      }
    }
  }

  void define() {
    // Each round takes in the threads that are one more meeting away.
    for (std::size_t round = 1; round < settlement_.graph.lowered->threads() && narrow(); ++round) {
    }
    for (std::size_t i = 0; i < idle_.size(); ++i) settlement_.equations.define(stretches_[i].idle, idle_[i]);
  }

 private:
  /// The stretches that an arrival is in.
  std::vector<std::size_t>& around(const Arrival* arrival) {
    return around_[arrival - settlement_.arrivals.data()];
  }

  Term guests_idle(const Gathering& gathering) {
    std::vector<Term> needs;
    for (const Gathering::Guest& guest : gathering.guests) {
      std::vector<Term> ways;
      for (const std::size_t i : around(guest.arrival)) ways.push_back(idle_[i]);
      needs.push_back(terms_.implication(guest.present, terms_.any(std::move(ways))));
    }
    return terms_.all(std::move(needs));
  }

  /// Returns whether anything changed.
  bool narrow() {
    std::vector<std::vector<Term>> needs;
    needs.reserve(stretches_.size());
    for (const Stretch& stretch : stretches_) needs.push_back({stretch.idle_alone});
    for (const Gathering& gathering : settlement_.gatherings) {
      if (std::ranges::all_of(gathering.hosts, [&](const Arrival* host) { return around(host).empty(); }))
        continue;
      settlement_.deadline.poll();
      const Term all_idle = guests_idle(gathering);
      for (const Arrival* host : gathering.hosts) {
        for (const std::size_t i : around(host))
          needs[i].push_back(terms_.implication(host->guard, all_idle));
      }
    }
    bool changed = false;
    for (std::size_t i = 0; i < idle_.size(); ++i) {
      settlement_.deadline.poll();
      const Term narrower = terms_.all(std::move(needs[i]));
      changed = std::exchange(idle_[i], narrower) != narrower || changed;
    }
    return changed;
  }

  Settlement& settlement_;
  Terms& terms_;
  const std::vector<Stretch>& stretches_;
  std::vector<std::vector<std::size_t>> around_;
  std::vector<Term> idle_;
};

}  // namespace

void define_idling(Settlement& settlement, const Rendezvous& rendezvous) {
  if (rendezvous.stretches.empty()) return;
  // No language has barriers of both kinds.
  if (settlement.graph.lowered->meets_by_place()) return idle_by_place(settlement, rendezvous);
  Idling(settlement, rendezvous.stretches).define();
}

}  // namespace fenceline::graph
