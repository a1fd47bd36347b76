// An execution leaves out idle iterations. Where threads meet in them, all must leave them out together.

#include <algorithm>
#include <map>
#include <tuple>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

using IterationSpan = Rendezvous::IterationSpan;

/// Threads that meet by place must agree on the count of iterations. So each thread of the group that starts
/// a span must be idle in that very span.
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
  std::map<std::tuple<int, Iterations, int>, std::map<std::size_t, const IterationSpan*>> alike;
  for (const IterationSpan& span : rendezvous.spans) {
    settlement.deadline.poll();
    alike[{group_of(span), span.iterations, span.first_iteration}][span.thread] = &span;
  }
  for (const auto& [key, spans] : alike) {
    settlement.deadline.poll();
    auto [group, iterations, first_iteration] = key;
    iterations.back().second = first_iteration;
    std::vector<Term> needs;
    for (const Rendezvous::Start* start : starts[{group, iterations}]) {
      const auto own = spans.find(start->thread);
      needs.push_back(terms.implication(start->guard, own == spans.end() ? never : own->second->idle_alone));
    }
    const Term all_idle = terms.all(std::move(needs));
    for (const auto& [thread, span] : spans)
      settlement.equations.define(span->idle, terms.both(span->idle_alone, all_idle));
  }
}

/// Defines idleness for threads that meet by count, as a greatest fixed point. It starts from the spans that
/// are idle alone, and drops each span that meets an arrival outside the remaining spans.
class Idling {
 public:
  Idling(Settlement& settlement, const std::vector<IterationSpan>& spans)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        spans_(spans),
        around_(settlement.arrivals.size()) {
    const std::vector<Arrival>& arrivals = settlement.arrivals;
    for (std::size_t i = 0; i < spans.size(); ++i) {
      settlement.deadline.poll();
      idle_.push_back(spans[i].idle_alone);
      auto inside = std::ranges::lower_bound(arrivals, spans[i].first_step, {}, &Arrival::step);
      for (; inside != arrivals.end() && inside->step < spans[i].end_step; ++inside) {
        around(&*inside).push_back(i);
      }
    }
  }

  void define() {
    // Each round takes in the threads that are one more meeting away.
    for (std::size_t round = 1; round < settlement_.graph.lowered->threads() && narrow(); ++round) {
    }
    for (std::size_t i = 0; i < idle_.size(); ++i) settlement_.equations.define(spans_[i].idle, idle_[i]);
  }

 private:
  /// The indices of the spans that an arrival is in.
  std::vector<std::size_t>& around(const Arrival* arrival) {
    return around_[arrival - settlement_.arrivals.data()];
  }

  Term participants_idle(const BarrierInstance& instance) {
    std::vector<Term> needs;
    for (const BarrierInstance::Participant& participant : instance.participants) {
      std::vector<Term> ways;
      for (const std::size_t i : around(participant.arrival)) ways.push_back(idle_[i]);
      needs.push_back(terms_.implication(participant.present, terms_.any(std::move(ways))));
    }
    return terms_.all(std::move(needs));
  }

  /// Returns whether anything changed.
  bool narrow() {
    std::vector<std::vector<Term>> needs;
    needs.reserve(spans_.size());
    for (const IterationSpan& span : spans_) needs.push_back({span.idle_alone});
    for (const BarrierInstance& instance : settlement_.instances) {
      if (std::ranges::all_of(instance.receivers,
                              [&](const Arrival* receiver) { return around(receiver).empty(); }))
        continue;
      settlement_.deadline.poll();
      const Term all_idle = participants_idle(instance);
      for (const Arrival* receiver : instance.receivers) {
        for (const std::size_t i : around(receiver))
          needs[i].push_back(terms_.implication(receiver->guard, all_idle));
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
  const std::vector<IterationSpan>& spans_;
  std::vector<std::vector<std::size_t>> around_;
  std::vector<Term> idle_;
};

}  // namespace

void define_idling(Settlement& settlement, const Rendezvous& rendezvous) {
  if (rendezvous.spans.empty()) return;
  // No language has barriers of both kinds.
  if (settlement.graph.lowered->meets_by_place()) return idle_by_place(settlement, rendezvous);
  Idling(settlement, rendezvous.spans).define();
}

}  // namespace fenceline::graph
