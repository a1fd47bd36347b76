// Iterations with barriers are idle only all together: the greatest set in which none meets a thread outside
// it.

#include <algorithm>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

using Iteration = Rendezvous::Iteration;

class Idling {
 public:
  Idling(Settlement& settlement, const std::vector<Iteration>& iterations)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        iterations_(iterations),
        around_(settlement.arrivals.size()) {
    const std::vector<Arrival>& arrivals = settlement.arrivals;
    for (std::size_t i = 0; i < iterations.size(); ++i) {
      settlement.deadline.poll();
      idle_.push_back(iterations[i].idle_alone);
      auto inside = std::ranges::lower_bound(arrivals, iterations[i].first_step, {}, &Arrival::step);
      for (; inside != arrivals.end() && inside->step < iterations[i].end_step; ++inside) {
        if (inside->thread == settlement.step(*inside).thread) around(&*inside).push_back(i);
      }
    }
  }

  void define() {
    // Each round takes in the threads that are one more meeting away.
    for (std::size_t round = 1; round < settlement_.graph.subject->threads() && narrow(); ++round) {
    }
    for (std::size_t i = 0; i < idle_.size(); ++i)
      settlement_.equations.define(iterations_[i].idle, idle_[i]);
  }

 private:
  /// The iterations that an arrival is in.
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
    needs.reserve(iterations_.size());
    for (const Iteration& iteration : iterations_) needs.push_back({iteration.idle_alone});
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
  const std::vector<Iteration>& iterations_;
  std::vector<std::vector<std::size_t>> around_;
  std::vector<Term> idle_;
};

}  // namespace

void define_idling(Settlement& settlement, const std::vector<Rendezvous::Iteration>& iterations) {
  if (!iterations.empty()) Idling(settlement, iterations).define();
}

}  // namespace fenceline::graph
