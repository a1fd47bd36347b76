// The goal for `questions/reordering.cpp`. The numbered conditions are those of the README there.

#include "solve/hangs/reordering.hpp"

#include <algorithm>

#include "solve/goals/goals.hpp"

namespace fenceline::solve {

using graph::never;

Term some_thread_waits(graph::EventGraph& graph) {
  std::vector<Term> ways;
  for (const Stop& stop : graph.stops) {
    if (stop.repeats() || stop.fate == Fate::Asleep) ways.push_back(stop.when);
  }
  return graph.terms.any(std::move(ways));
}

Reordering::Reordering(Solver& solver, Aim aim)
    : solver_(solver),
      graph_(solver.graph()),
      terms_(graph_.terms),
      repetition_(solver),
      withheld_(graph_.events.size(), never),
      waits_from_(graph_.waiting_reads()) {
  repetition_.include_sleepers();

  std::vector<Term> needs;
  for (std::size_t id = 0; id < withheld_.size(); ++id) {
    const Term allowed = may_be_withheld(id);
    if (allowed != never)
      needs.push_back(terms_.implication(withheld_[id] = graph_.add_free(EventId(id)), allowed));
  }
  if (needs.empty()) return;
  solver_.tighten();
  for (std::size_t id = 0; id < withheld_.size(); ++id) add_conditions(id, needs);
  // Condition 4.
  needs.insert(needs.end(), {repetition_.sees_last_writes(aim, withheld_), repetition_.is_steady(),
                             terms_.negation(graph_.any_stopped(Fate::Bound))});
  const Term is_stuck = terms_.all(std::move(needs));

  goal_ = terms_.both(is_stuck, terms_.any(denials_));
  goal_with_lock_ = terms_.both(is_stuck, terms_.any(denials_of_locks_));
}

// Condition 1, and what the bounds say of condition 2: the write comes before a wait to which it need not be
// ordered.
Term Reordering::may_be_withheld(std::size_t write) {
  const Event& event = graph_.events[write];
  // The outcome of an RMW in a waiting loop has let its thread go on.
  if (!event.is_write() || !event.thread || (event.partner && waits_from_.contains(*event.partner)))
    return never;
  solver_.deadline().poll();
  std::vector<Term> ways;
  for (const Stop& stop : graph_.stops) {
    const bool sleeps = stop.fate == Fate::Asleep;
    if (!(stop.repeats() || sleeps) || stop.thread != event.thread || stop.first_event <= write) continue;
    bool is_pinned = false;
    for (std::size_t id = stop.first_event - (sleeps ? 1 : 0); id < stop.end_event && !is_pinned; ++id) {
      is_pinned = solver_.bounds().must(solver_.model().ordered_chain).has(write, id) &&
                  terms_.implies(stop.when, graph_.events[id].guard);
    }
    if (!is_pinned) ways.push_back(stop.when);
  }
  if (ways.empty()) return never;
  std::vector<Term> needs = {event.guard, terms_.negation(event.writes_back), terms_.any(std::move(ways))};
  for (auto later = waits_from_.upper_bound(write); later != waits_from_.end(); ++later) {
    if (later->second > write && graph_.events[later->first].thread == event.thread)
      needs.push_back(terms_.negation(solver_.related(Base::SameLocation, write, later->first)));
  }
  return terms_.all(std::move(needs));
}

void Reordering::add_conditions(std::size_t id, std::vector<Term>& needs) {
  solver_.deadline().poll();
  const Event& event = graph_.events[id];
  // Condition 2.
  const Term sinks_too =
      terms_.both(terms_.negation(repetition_.repeats(id)), event.is_write() ? withheld_[id] : graph::always);
  for (std::size_t write = 0; write < id; ++write) {
    if (withheld_[write] == never) continue;
    // An RMW sinks whole or not at all.
    const auto is_before = [&](std::size_t half) {
      return solver_.related(solver_.model().ordered_chain, half, id);
    };
    const Term is_ordered =
        terms_.either(is_before(write), is_before(graph_.events[write].partner.value_or(EventId(write))));
    needs.push_back(terms_.implication(terms_.both(withheld_[write], is_ordered), sinks_too));
  }
  // Condition 3.
  const std::vector<std::size_t> sources = sources_of(solver_, id);
  for (const std::size_t source : sources) {
    if (graph_.events[source].thread != event.thread)
      needs.push_back(
          terms_.negation(terms_.both(withheld_[source], solver_.related(Base::ReadsFrom, source, id))));
  }
  // Condition 5.
  for (std::size_t write = 0; write < withheld_.size() && repetition_.repeats(id) != never; ++write) {
    if (withheld_[write] == never || graph_.events[write].thread == event.thread) continue;
    std::vector<Term> sees_older;
    for (const std::size_t source : sources) {
      const Term is_older = solver_.related(Base::Coherence, source, write);
      if (is_older != never)
        sees_older.push_back(terms_.both(solver_.related(Base::ReadsFrom, source, id), is_older));
    }
    const Term when =
        terms_.all({repetition_.repeats(id), withheld_[write], terms_.any(std::move(sees_older))});
    if (when == never) continue;
    denials_.push_back(when);
    denials_of_locks_.push_back(terms_.both(when, releases_lock(write, id)));
  }
}

Term Reordering::releases_lock(std::size_t write, std::size_t waiter) {
  const auto line_of = [&](std::size_t id) {
    return graph_.lowered->instruction(graph_.events[id].thread.value(), graph_.events[id].instruction)
        .origin.span;
  };
  Term takes_turns = never;
  for (const Value cell : graph_.events[write].cells) {
    const auto is_by_waiter = [&](const Event& other) {
      return other.is_write() && other.thread == graph_.events[waiter].thread && other.may_access(cell);
    };
    if (std::ranges::none_of(graph_.events, is_by_waiter)) continue;
    const Event& own = graph_.events[write];
    takes_turns =
        terms_.either(takes_turns, own.cells.size() == 1 ? graph::always
                                                         : terms_.equal(own.address, terms_.constant(cell)));
  }
  std::vector<Term> ways;
  for (std::size_t id = write; id-- > 0 && graph_.events[id].thread == graph_.events[write].thread;) {
    const Event& event = graph_.events[id];
    if (line_of(id) == line_of(write)) continue;
    const bool waits = waits_from_.contains(id);
    if (waits && line_of(id) == line_of(waiter)) ways.push_back(event.guard);
    const Term takes = event.partner ? graph::always : waits ? takes_turns : never;
    if (takes != never) ways.push_back(terms_.both(takes, solver_.related(Base::SameLocation, id, write)));
  }
  return terms_.any(std::move(ways));
}

}  // namespace fenceline::solve
