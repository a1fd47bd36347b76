// The numbers in the comments are those of the conditions in docs/hangs.md.

#include "check/hangs/reordering.hpp"

#include <algorithm>

#include "check/goals.hpp"

namespace fenceline::checks {

using graph::never;

Reordering::Reordering(Solver& solver)
    : solver_(solver),
      graph_(solver.graph()),
      terms_(graph_.terms),
      repetition_(solver),
      withheld_(graph_.events.size(), never) {}

// 1, and what the bounds say of 2: the write comes before an idle iteration to which it need not be ordered.
Term Reordering::may_be_withheld(std::size_t write) {
  const Event& event = graph_.events[write];
  std::vector<Term> ways;
  for (const Stop& stop : graph_.stops) {
    if (stop.kind != Stop::Kind::Idle || stop.thread != event.thread || stop.first_event <= write ||
        !event.is_write())
      continue;
    bool is_pinned = false;
    for (std::size_t id = stop.first_event; id < stop.end_event && !is_pinned; ++id) {
      is_pinned = solver_.bounds().must(solver_.model().ordered_chain).has(write, id) &&
                  terms_.implies(stop.when, graph_.events[id].guard);
    }
    if (!is_pinned) ways.push_back(stop.when);
  }
  return terms_.both(event.guard, terms_.any(std::move(ways)));
}

Term Reordering::goal() {
  std::vector<Term> needs;
  for (std::size_t id = 0; id < withheld_.size(); ++id) {
    const Term allowed = may_be_withheld(id);
    if (allowed != never)
      needs.push_back(terms_.implication(withheld_[id] = graph_.add_free(EventId(id)), allowed));
  }
  if (needs.empty()) return never;
  solver_.tighten();

  std::vector<Term> denied;
  for (std::size_t id = 0; id < withheld_.size(); ++id) {
    solver_.deadline().poll();
    const Event& event = graph_.events[id];
    // 2
    const Term sinks_too = terms_.both(terms_.negation(repetition_.repeats(id)),
                                       event.is_write() ? withheld_[id] : graph::always);
    for (std::size_t write = 0; write < id; ++write) {
      if (withheld_[write] == never) continue;
      needs.push_back(terms_.implication(
          terms_.both(withheld_[write], solver_.related(solver_.model().ordered_chain, write, id)),
          sinks_too));
    }
    for (const std::size_t source : repetition_.sources(id)) {
      const Term reads = solver_.related(Base::ReadsFrom, source, id);
      // 3
      if (graph_.events[source].thread != event.thread)
        needs.push_back(terms_.negation(terms_.both(withheld_[source], reads)));
      const Term waits_on = terms_.both(repetition_.repeats(id), reads);
      if (waits_on == never) continue;
      // 4
      const Term is_stale = repetition_.is_followed(source, [&](std::size_t later) {
        return terms_.negation(terms_.either(withheld_[later], repetition_.repeats(later)));
      });
      needs.push_back(terms_.implication(terms_.both(waits_on, is_stale), withheld_[source]));
      // 5
      denied.push_back(terms_.both(waits_on, repetition_.is_followed(source, [&](std::size_t later) {
        return graph_.events[later].thread != event.thread ? withheld_[later] : never;
      })));
    }
  }
  needs.insert(needs.end(),
               {terms_.any(std::move(denied)), terms_.negation(graph_.any_stopped(Stop::Kind::Bound)),
                passes_filter(solver_), repetition_.is_steady()});
  return terms_.all(std::move(needs));
}

std::vector<Reordering::Denial> Reordering::denials(const Execution& execution) const {
  std::vector<Denial> found;
  for (std::size_t write = 0; write < withheld_.size(); ++write) {
    for (std::size_t read = 0; read < withheld_.size() && execution.is_true(withheld_[write]); ++read) {
      const Event& waiter = graph_.events[read];
      if (!waiter.is_read() || !execution.runs(read) || waiter.thread == graph_.events[write].thread)
        continue;
      const bool is_denied = execution.stop_of(graph_, waiter.thread.value()).covers(EventId(read)) &&
                             execution.relation(Base::Coherence).has(execution.source(EventId(read)), write);
      const auto is_like = [&](const Denial& known) {
        return graph_.events[known.write].thread == graph_.events[write].thread &&
               graph_.events[known.read].thread == waiter.thread;
      };
      if (is_denied && std::ranges::none_of(found, is_like)) found.push_back({EventId(write), EventId(read)});
    }
  }
  return found;
}

}  // namespace fenceline::checks
