// The numbers in the comments are those of the conditions in docs/hangs.md.

#include "check/hangs/reordering.hpp"

#include <algorithm>

#include "check/goals.hpp"

namespace fenceline::checks {

using graph::never;

bool has_waiters(const graph::EventGraph& graph) {
  return std::ranges::any_of(
      graph.stops, [](const Stop& stop) { return stop.repeats() || stop.kind == Stop::Kind::Asleep; });
}

Reordering::Reordering(Solver& solver, Aim aim)
    : solver_(solver),
      graph_(solver.graph()),
      terms_(graph_.terms),
      repetition_(solver),
      withheld_(graph_.events.size(), never) {
  repetition_.include_sleepers();
  for (const Stop& stop : graph_.stops) {
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id) {
      if (graph_.events[id].is_read())
        waits_from_[id] = std::max<std::size_t>(waits_from_[id], stop.first_event);
    }
  }
  for (const graph::Sleep& sleep : graph_.sleeps) waits_from_[sleep.read] = sleep.read;

  std::vector<Term> needs;
  for (std::size_t id = 0; id < withheld_.size(); ++id) {
    const Term allowed = may_be_withheld(id);
    if (allowed != never)
      needs.push_back(terms_.implication(withheld_[id] = graph_.add_free(EventId(id)), allowed));
  }
  if (needs.empty()) return;
  solver_.tighten();
  for (std::size_t id = 0; id < withheld_.size(); ++id) add_conditions(id, needs);
  // 4
  needs.insert(needs.end(), {repetition_.sees_last_writes(aim, withheld_), repetition_.is_steady(),
                             terms_.negation(graph_.any_stopped(Stop::Kind::Bound))});
  const Term is_stuck = terms_.all(std::move(needs));

  std::vector<Term> denied;
  std::vector<Term> locked_out;
  for (const Candidate& candidate : candidates_) {
    denied.push_back(candidate.when);
    locked_out.push_back(terms_.both(candidate.when, candidate.releases_lock));
  }
  goal_ = terms_.both(is_stuck, terms_.any(std::move(denied)));
  goal_with_lock_ = terms_.both(is_stuck, terms_.any(std::move(locked_out)));
}

// 1, and what the bounds say of 2: the write comes before a wait to which it need not be ordered.
Term Reordering::may_be_withheld(std::size_t write) {
  const Event& event = graph_.events[write];
  // The outcome of an RMW in a waiting loop has let its thread go on.
  if (!event.is_write() || !event.thread || (event.partner && waits_from_.contains(*event.partner)))
    return never;
  solver_.deadline().poll();
  std::vector<Term> ways;
  for (const Stop& stop : graph_.stops) {
    const bool sleeps = stop.kind == Stop::Kind::Asleep;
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
  // 2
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
  // 3
  const std::vector<std::size_t> sources = sources_of(solver_, id);
  for (const std::size_t source : sources) {
    if (graph_.events[source].thread != event.thread)
      needs.push_back(
          terms_.negation(terms_.both(withheld_[source], solver_.related(Base::ReadsFrom, source, id))));
  }
  // 5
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
    if (when != never) candidates_.push_back({EventId(write), EventId(id), when, releases_lock(write, id)});
  }
}

// The writer holds a lock if it has got past the very line at which the waiter waits, or has taken the
// location that it now writes: by an RMW, or by waiting on it in turn with the waiter.
Term Reordering::releases_lock(std::size_t write, std::size_t waiter) {
  const auto line_of = [&](std::size_t id) {
    return graph_.lowered->instruction(graph_.events[id].thread.value(), graph_.events[id].instruction)
        .origin.span;
  };
  const BitMatrix& same_cell = solver_.bounds().relations().may(Base::SameLocation);
  bool takes_turns = false;
  for_each_bit(same_cell.row(write), [&](std::size_t id) {
    takes_turns = takes_turns ||
                  (graph_.events[id].is_write() && graph_.events[id].thread == graph_.events[waiter].thread);
  });
  std::vector<Term> ways;
  for (std::size_t id = write; id-- > 0 && graph_.events[id].thread == graph_.events[write].thread;) {
    const Event& event = graph_.events[id];
    if (line_of(id) == line_of(write)) continue;
    const bool waits = waits_from_.contains(id);
    if (waits && line_of(id) == line_of(waiter)) ways.push_back(event.guard);
    if (event.partner || (waits && takes_turns))
      ways.push_back(solver_.related(Base::SameLocation, id, write));
  }
  return terms_.any(std::move(ways));
}

std::vector<Reordering::Denial> Reordering::denials(const Execution& witness) const {
  std::vector<Term> conditions;
  for (const Candidate& candidate : candidates_)
    conditions.insert(conditions.end(), {candidate.when, candidate.releases_lock});
  const Execution execution = with_values(solver_, witness, conditions);
  std::vector<Denial> found;
  const auto is_like = [&](const Denial& first, const Candidate& second) {
    return graph_.events[first.write].thread == graph_.events[second.write].thread &&
           graph_.events[first.read].thread == graph_.events[second.read].thread;
  };
  for (const bool of_lock : {true, false}) {
    for (const Candidate& candidate : candidates_) {
      if (!execution.is_true(candidate.when) || execution.is_true(candidate.releases_lock) != of_lock)
        continue;
      if (std::ranges::none_of(found, [&](const Denial& known) { return is_like(known, candidate); }))
        found.push_back({candidate.write, candidate.read, of_lock});
    }
  }
  std::ranges::sort(found, {}, &Denial::write);
  return found;
}

}  // namespace fenceline::checks
