// An endless execution is a finite one whose last iterations can be run again, each time after all that has
// happened so far. They can if they read only what is last in memory or what they write themselves, and if
// they leave the same values there (Haas et al., "Recurrence Sets for Proving Fair Non-termination", POPL
// 2026).

#include "check/hangs/repetition.hpp"

#include <algorithm>

namespace fenceline::checks {

using graph::never;

Repetition::Repetition(Solver& solver)
    : solver_(solver),
      graph_(solver.graph()),
      terms_(graph_.terms),
      events_(graph_.events.size(), never),
      steps_(graph_.steps.size(), never),
      threads_(graph_.subject->threads(), never) {
  for (const Stop& stop : graph_.stops) {
    if (!stop.repeats()) continue;
    threads_[stop.thread] = terms_.either(threads_[stop.thread], stop.when);
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id) {
      events_[id] = terms_.either(events_[id], terms_.both(stop.when, graph_.events[id].guard));
    }
    for (std::size_t at = stop.first_step; at < stop.end_step; ++at)
      steps_[at] = terms_.either(steps_[at], stop.when);
  }
}

std::vector<std::size_t> Repetition::sources(std::size_t read) const {
  const BitMatrix& reads_from = solver_.bounds().may(solver_.model().node_of(Base::ReadsFrom));
  std::vector<std::size_t> writes;
  for (std::size_t write = 0; write < reads_from.size(); ++write) {
    if (reads_from.has(write, read)) writes.push_back(write);
  }
  return writes;
}

Term Repetition::is_followed(std::size_t write, const std::function<Term(std::size_t)>& counts) {
  std::vector<Term> ways;
  for_each_bit(solver_.bounds().may(solver_.model().node_of(Base::Coherence)).row(write),
               [&](std::size_t later) {
                 if (const Term counted = counts(later); counted != never)
                   ways.push_back(terms_.both(counted, solver_.related(Base::Coherence, write, later)));
               });
  return terms_.any(std::move(ways));
}

Term Repetition::is_steady() {
  std::vector<Term> needs = {sleepers_stay()};
  for (std::size_t id = 0; id < graph_.events.size(); ++id)
    needs.push_back(terms_.negation(terms_.both(repeats(id), graph_.events[id].spurious)));
  for (const graph::Meeting& meeting : graph_.meetings) {
    needs.push_back(
        terms_.implication(terms_.both(steps_[meeting.step], meeting.when), steps_[meeting.other_step]));
  }
  return terms_.all(std::move(needs));
}

Term Repetition::sees_last_writes() {
  std::map<std::size_t, Term> known;
  const auto is_stale = [&](std::size_t write) {
    const auto [found, is_new] = known.try_emplace(write);
    if (is_new)
      found->second = is_followed(write, [&](std::size_t later) { return terms_.negation(repeats(later)); });
    return found->second;
  };
  std::vector<Term> needs = {restores_memory()};
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    if (repeats(id) == never) continue;
    solver_.deadline().poll();
    if (graph_.events[id].is_write())
      needs.push_back(terms_.negation(terms_.both(repeats(id), is_stale(id))));
    for (const std::size_t write : sources(id)) {
      needs.push_back(terms_.negation(
          terms_.all({repeats(id), solver_.related(Base::ReadsFrom, write, id), is_stale(write)})));
    }
  }
  return terms_.all(std::move(needs));
}

Term Repetition::restores_memory() {
  if (std::ranges::find(graph_.stops, Stop::Kind::Cycle, &Stop::kind) == graph_.stops.end())
    return graph::always;
  std::vector<Term> needs;
  for (std::size_t read = 0; read < graph_.events.size(); ++read) {
    if (repeats(read) == never || !graph_.events[read].is_read()) continue;
    solver_.deadline().poll();
    std::vector<Term> earlier;
    for (const std::size_t write : sources(read)) {
      earlier.push_back(
          terms_.both(solver_.related(Base::ReadsFrom, write, read), terms_.negation(repeats(write))));
    }
    const Term looks_back = terms_.both(repeats(read), terms_.any(std::move(earlier)));
    for (std::size_t write = 0; write < graph_.events.size(); ++write) {
      if (repeats(write) == never || !graph_.events[write].is_write()) continue;
      const Term aliases = solver_.related(Base::SameLocation, write, read);
      if (aliases == never) continue;
      const Term is_last = terms_.negation(is_followed(write, [](std::size_t) { return graph::always; }));
      const Term same = terms_.equal(graph_.events[write].value, graph_.events[read].value);
      needs.push_back(terms_.implication(terms_.all({looks_back, repeats(write), aliases, is_last}), same));
    }
  }
  return terms_.all(std::move(needs));
}

Term Repetition::happens_before(std::size_t event, const graph::Step& step) {
  std::vector<Term> ways;
  for (std::size_t id = 0; id < step.first_event; ++id) {
    if (graph_.events[id].thread != step.thread) continue;
    ways.push_back(id == event ? graph::always : solver_.related(solver_.model().happens_before, event, id));
  }
  return terms_.any(std::move(ways));
}

// [atomics.wait]/4: the sleeper saw a write that precedes, in coherence, one that happens before the
// notification.
Term Repetition::is_eligible(const graph::Sleep& sleep, const graph::Step& notification) {
  const auto is_before = [&](std::size_t write) { return happens_before(write, notification); };
  std::vector<Term> ways;
  for (const std::size_t write : sources(sleep.read)) {
    ways.push_back(
        terms_.both(solver_.related(Base::ReadsFrom, write, sleep.read), is_followed(write, is_before)));
  }
  const Term same_cell = terms_.equal(notification.result, graph_.events[sleep.read].address);
  return terms_.all({sleep.when, notification.guard, same_cell, terms_.any(std::move(ways))});
}

// A `notify_one` passes a sleeper by only if it wakes another, whose sleep is not over already.
// The one that it wakes sees the write before the notification, so it cannot be due the same one again.
Term Repetition::sleepers_stay() {
  std::vector<Term> needs;
  std::vector<Term> taken(graph_.sleeps.size(), never);
  for (const graph::Step& step : graph_.steps) {
    const auto* notify = std::get_if<Notify>(&graph_.instruction(step).operation);
    if (notify == nullptr) continue;
    Term is_due = never;
    Term is_used = never;
    std::vector<Term> woken(graph_.subject->threads(), never);
    for (std::size_t i = 0; i < graph_.sleeps.size(); ++i) {
      const Term eligible = is_eligible(graph_.sleeps[i], step);
      Term& is_woken = woken[graph_.events[graph_.sleeps[i].read].thread.value()];
      needs.push_back(terms_.negation(terms_.both(is_woken, eligible)));
      if (!graph_.sleeps[i].wakes) {
        is_due = terms_.either(is_due, eligible);
      } else if (!notify->all && eligible != never) {
        const Term picks = graph_.add_free();
        const Term is_over = terms_.either(taken[i], happens_before(graph_.sleeps[i].read, step));
        needs.push_back(terms_.implication(picks, terms_.both(eligible, terms_.negation(is_over))));
        taken[i] = terms_.either(taken[i], picks);
        is_used = terms_.either(is_used, picks);
        is_woken = terms_.either(is_woken, picks);
      }
    }
    needs.push_back(terms_.implication(is_due, is_used));
  }
  return terms_.all(std::move(needs));
}

}  // namespace fenceline::checks
