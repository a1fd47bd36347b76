// The goal for `questions/endless.cpp`, which says when an execution can go on for ever.

#include "solve/hangs/repetition.hpp"

#include <algorithm>

namespace fenceline::solve {

using graph::never;

Repetition::Repetition(Solver& solver)
    : solver_(solver),
      graph_(solver.graph()),
      terms_(graph_.terms),
      events_(graph_.events.size(), never),
      steps_(graph_.steps.size(), never),
      threads_(graph_.lowered->threads(), never) {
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

std::vector<std::size_t> sources_of(Solver& solver, std::size_t read) {
  const BitMatrix& reads_from = solver.bounds().may(solver.model().node_of(Base::ReadsFrom));
  std::vector<std::size_t> writes;
  for (std::size_t write = 0; write < reads_from.size(); ++write) {
    if (reads_from.has(write, read)) writes.push_back(write);
  }
  return writes;
}

Term is_followed(Solver& solver, std::size_t write, const std::function<Term(std::size_t)>& counts) {
  std::vector<Term> ways;
  for_each_bit(
      solver.bounds().may(solver.model().node_of(Base::Coherence)).row(write), [&](std::size_t later) {
        if (const Term counted = counts(later); counted != never)
          ways.push_back(solver.terms().both(counted, solver.related(Base::Coherence, write, later)));
      });
  return solver.terms().any(std::move(ways));
}

void Repetition::include_sleepers() {
  for (const graph::Sleep& sleep : graph_.waiting.sleeps) {
    if (!sleep.wakes) events_[sleep.read] = terms_.either(events_[sleep.read], sleep.when);
  }
}

Term Repetition::is_steady() {
  std::vector<Term> needs;
  for (std::size_t id = 0; id < graph_.events.size(); ++id)
    needs.push_back(terms_.negation(terms_.both(repeats(id), graph_.events[id].spurious)));
  for (const graph::Meeting& meeting : graph_.waiting.meetings) {
    needs.push_back(
        terms_.implication(terms_.both(steps_[meeting.step], meeting.when), steps_[meeting.other_step]));
  }
  return terms_.all(std::move(needs));
}

Repetition::EndlessWrites Repetition::endless_writes() {
  EndlessWrites writes;
  std::map<std::pair<ThreadId, std::size_t>, bool> can_change;
  for (const Stop& stop : graph_.stops) {
    for (std::size_t id = stop.first_event; id < stop.end_event && stop.fate == Fate::Cycle; ++id) {
      const Event& event = graph_.events[id];
      if (!event.is_write()) continue;
      const auto [found, is_new] = can_change.try_emplace({stop.thread, event.instruction});
      if (is_new) found->second = solver_.find(changes_in_a_cycle(event)).has_value();
      if (found->second) writes.emplace_back(id, stop.when);
    }
  }
  return writes;
}

Term Repetition::changes_in_a_cycle(const Event& like) {
  std::vector<Term> ways;
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& event = graph_.events[id];
    if (event.is_write() && event.thread == like.thread && event.instruction == like.instruction)
      ways.push_back(terms_.both(repeats(id), terms_.negation(event.writes_back)));
  }
  return terms_.any(std::move(ways));
}

// The iterations that a thread repeats need not all be alike, and the graph shows only one of them. So an
// access to a cell that they may change need not see the last write in the graph. But once a cell is changed
// for ever, it holds only what such iterations write.
Term Repetition::may_keep_changing(std::size_t access, const EndlessWrites& writes,
                                   std::vector<Term>& needs) {
  const Event& event = graph_.events[access];
  Term may_change = never;
  Term changes = never;
  Term is_supplied = never;
  for (const auto& [id, when] : writes) {
    const Event& write = graph_.events[id];
    if (!graph::overlap(write.cells, event.cells)) continue;
    may_change = terms_.either(may_change, when);
    changes = terms_.either(changes, terms_.all({repeats(id), terms_.equal(write.address, event.address),
                                                 terms_.negation(write.writes_back)}));
    const Term fits =
        terms_.is_constant(write.value)
            ? terms_.equal(event.value, terms_.apply(Op::Cast, terms_[event.value].range, write.value))
            : graph::always;
    is_supplied = terms_.either(is_supplied, terms_.both(when, fits));
  }
  if (event.is_read() && solver_.model().properties.total_coherence)
    needs.push_back(terms_.implication(terms_.both(repeats(access), changes), is_supplied));
  return may_change;
}

Term Repetition::sees_last_writes(Aim aim, const std::vector<Term>& withheld) {
  const auto counts = [&](std::size_t write) {
    return withheld.empty() ? graph::always : terms_.negation(withheld[write]);
  };
  std::map<std::size_t, Term> known;
  const auto is_stale = [&](std::size_t write) {
    const auto [found, is_new] = known.try_emplace(write);
    if (is_new) {
      found->second = is_followed(solver_, write, [&](std::size_t later) {
        return terms_.both(counts(later), terms_.negation(repeats(later)));
      });
    }
    return found->second;
  };
  std::vector<Term> needs = {aim == Aim::Witness ? restores_memory(counts) : graph::always};
  const auto endless = aim == Aim::Proof ? endless_writes() : EndlessWrites();
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    if (repeats(id) == never) continue;
    solver_.deadline().poll();
    const Term must_be_fresh =
        aim == Aim::Witness
            ? repeats(id)
            : terms_.both(repeats(id), terms_.negation(may_keep_changing(id, endless, needs)));
    if (graph_.events[id].is_write())
      needs.push_back(terms_.negation(terms_.both(must_be_fresh, is_stale(id))));
    for (const std::size_t write : sources_of(solver_, id)) {
      needs.push_back(terms_.negation(
          terms_.all({must_be_fresh, solver_.related(Base::ReadsFrom, write, id), is_stale(write)})));
    }
  }
  return terms_.all(std::move(needs));
}

Term Repetition::restores_memory(const std::function<Term(std::size_t)>& counts) {
  if (!graph_.has_stop(Fate::Cycle)) return graph::always;
  std::vector<Term> needs;
  for (std::size_t read = 0; read < graph_.events.size(); ++read) {
    if (repeats(read) == never || !graph_.events[read].is_read()) continue;
    solver_.deadline().poll();
    std::vector<Term> earlier;
    for (const std::size_t write : sources_of(solver_, read)) {
      earlier.push_back(
          terms_.both(solver_.related(Base::ReadsFrom, write, read), terms_.negation(repeats(write))));
    }
    const Term looks_back = terms_.both(repeats(read), terms_.any(std::move(earlier)));
    for (std::size_t write = 0; write < graph_.events.size(); ++write) {
      if (repeats(write) == never || !graph_.events[write].is_write()) continue;
      const Term aliases = solver_.related(Base::SameLocation, write, read);
      if (aliases == never) continue;
      const Term is_last = terms_.negation(is_followed(solver_, write, counts));
      const Term same = terms_.equal(graph_.events[write].value, graph_.events[read].value);
      needs.push_back(terms_.implication(terms_.all({looks_back, repeats(write), aliases, is_last}), same));
    }
  }
  return terms_.all(std::move(needs));
}

}  // namespace fenceline::solve
