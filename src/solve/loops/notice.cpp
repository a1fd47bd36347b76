// There are two ways for the writes of an iteration to one cell to go unnoticed.
//
// It may take back what it did, as `count++; count--` or `lock(); unlock()` do. Without the iteration,
// whoever saw its last write sees the one before its first, which has the same value. Whoever came in between
// finds another value, and notices if that changes what it does.
//
// Otherwise they are unnoticed only if nobody reads them.

#include "solve/loops/notice.hpp"

#include <algorithm>

#include "solve/goals/goals.hpp"

namespace fenceline::solve {
namespace {

using graph::always;
using graph::never;

/// Whether an event acquires, or releases, for every thread and all the storage that the test orders.
bool orders_everything(const graph::EventGraph& graph, const Event& event, Tag direction) {
  const Tags tags = event.label.tags;
  if (!tags.has(Tag::Global) || !(tags.has(direction) || tags.has(Tag::AcqRel) || tags.has(Tag::SeqCst)))
    return false;
  return std::ranges::all_of(graph.events, [&](const Event& other) {
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int i) {
      return tags.has(Tag::Semantics0 + i) || !other.label.tags.has(Tag::Semantics0 + i);
    });
  });
}

}  // namespace

Notice::Notice(Solver& solver)
    : solver_(solver), graph_(solver.graph()), terms_(graph_.terms), sensitivity_(graph_) {}

std::optional<Notice::Noticers> Notice::noticers(const graph::Repeat& repeat) {
  std::map<Term, Writes> by_address;
  for (std::size_t id = repeat.first_event; id < repeat.end_event; ++id) {
    const Event& event = graph_.events[id];
    if (!event.is_write() || terms_.both(repeat.when, event.guard) == never || is_ignored(event)) continue;
    by_address[event.cells.size() == 1 ? terms_.constant(event.cells[0]) : event.address].push_back(id);
  }
  Noticers found;
  for (const auto& [address, writes] : by_address) {
    for (const auto& [other, others] : by_address) {
      if (other != address && graph::overlap(graph_.events[writes[0]].cells, graph_.events[others[0]].cells))
        return std::nullopt;
    }
    add_noticers(repeat, writes, found);
  }
  std::erase_if(found, [](const auto& noticer) { return noticer.second == never; });
  return found;
}

/// Whether the write is to a counter that only RMWs change, and whose value nothing uses.
bool Notice::is_ignored(const Event& write) const {
  for (const Observable& observed : graph_.program().condition.observed) {
    if (!observed.thread && write.may_access(observed.address)) return false;
  }
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& event = graph_.events[id];
    if (!event.thread || !graph::overlap(event.cells, write.cells)) continue;
    if (!event.label.tags.has(Tag::Global) ||
        (event.is_read() ? !sensitivity_.is_unused(id) : !event.partner))
      return false;
  }
  return true;
}

void Notice::add_noticers(const graph::Repeat& repeat, const Writes& writes, Noticers& noticers) {
  const std::vector<Term> changes = running_changes(writes, repeat.when);
  const Term is_taken_back = takes_back(writes, changes.back());
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& event = graph_.events[id];
    if (!event.thread || repeat.covers(id) || !graph::overlap(event.cells, graph_.events[writes[0]].cells))
      continue;
    solver_.deadline().poll();
    std::vector<Term> reads_one;
    for (const std::size_t write : writes) reads_one.push_back(solver_.related(Base::ReadsFrom, write, id));
    // An event of the repeat's own thread comes before or after all its writes, never between them.
    const bool may_intrude = is_taken_back != never && event.thread != repeat.thread;
    const Term intrudes = !may_intrude      ? never
                          : event.is_read() ? is_affected_in_between(id, writes, changes)
                                            : comes_between(id, writes);
    Term& notices = noticers[id];
    notices =
        terms_.either(notices, terms_.select(is_taken_back, intrudes, terms_.any(std::move(reads_one))));
  }
}

std::vector<Term> Notice::running_changes(const Writes& writes, Term repeats) {
  const auto runs = [&](std::size_t id) { return terms_.given(graph_.events[id].guard, repeats); };
  std::vector<Term> changes;
  Term total = never;
  Term previous = never;
  for (const std::size_t id : writes) {
    const Event& write = graph_.events[id];
    const Term before = write.partner ? graph_.events[*write.partner].value : previous;
    const IntType type = graph_.program().cell_at(write.cells[0])->type;
    const std::optional<Value> step = graph::increment(terms_, write.value, before, type);
    const Term difference =
        step ? terms_.constant(*step) : terms_.apply(Op::Subtract, long_type, write.value, before);
    const Term change = terms_.select(runs(id), difference, never);
    total = terms_.apply(Op::Cast, type, terms_.apply(Op::Add, long_type, total, change));
    previous = terms_.select(runs(id), write.value, previous);
    changes.push_back(total);
  }
  return changes;
}

Term Notice::takes_back(const Writes& writes, Term total) {
  std::vector<Term> needs = {terms_.equal(total, never)};
  for (const std::size_t id : writes) {
    const Event& write = graph_.events[id];
    const Term is_fit = !write.label.tags.has(Tag::Global) ? never
                        : write.partner                    ? always
                                                           : passes_synchronization_on(writes, id);
    needs.push_back(terms_.implication(write.guard, is_fit));
  }
  return terms_.all(std::move(needs));
}

// A plain store, unlike an RMW, ends a release sequence. Without the iteration, the store's readers would
// synchronize with the head of that sequence, so they must do so with the iteration too. They do if it
// acquires through one of its RMWs, and then releases at or before the store.
Term Notice::passes_synchronization_on(const Writes& writes, std::size_t store) {
  Term has_read = never;
  Term has_acquired = never;
  Term has_released = never;
  const std::size_t first = graph_.events[writes[0]].partner.value_or(EventId(writes[0]));
  for (std::size_t id = first; id <= store; ++id) {
    const Event& event = graph_.events[id];
    const bool is_own_read = std::ranges::any_of(
        writes, [&](std::size_t write) { return graph_.events[write].partner == EventId(id); });
    const bool is_fence = event.label.tags.has(Tag::Fence);
    if (is_own_read) has_read = terms_.either(has_read, event.guard);
    if ((is_own_read || is_fence) && orders_everything(graph_, event, Tag::Acquire))
      has_acquired = terms_.either(has_acquired, terms_.both(has_read, event.guard));
    if ((id == store || is_fence) && orders_everything(graph_, event, Tag::Release))
      has_released = terms_.either(has_released, terms_.both(has_acquired, event.guard));
  }
  return has_released;
}

Term Notice::sees_at_least(std::size_t read, std::size_t write) {
  std::vector<Term> ways = {solver_.related(Base::ReadsFrom, write, read)};
  for_each_bit(solver_.bounds().may(solver_.model().node_of(Base::Coherence)).row(write),
               [&](std::size_t later) {
                 ways.push_back(terms_.both(solver_.related(Base::ReadsFrom, later, read),
                                            solver_.related(Base::Coherence, write, later)));
               });
  return terms_.any(std::move(ways));
}

Term Notice::is_affected_in_between(std::size_t read, const Writes& writes,
                                    const std::vector<Term>& changes) {
  std::vector<Term> ways;
  Term sees_a_later_one = sees_at_least(read, writes.back());
  for (std::size_t i = writes.size() - 1; i-- > 0;) {
    const Term sees_this = sees_at_least(read, writes[i]);
    ways.push_back(terms_.all(
        {sees_this, terms_.negation(sees_a_later_one), sensitivity_.makes_a_difference(read, changes[i])}));
    sees_a_later_one = terms_.either(sees_a_later_one, sees_this);
  }
  return terms_.any(std::move(ways));
}

// An RMW that falls between two RMWs does not count here, since its read is judged by
// `is_affected_in_between`.
Term Notice::comes_between(std::size_t other, const Writes& writes) {
  std::vector<Term> is_after;
  std::vector<Term> is_before;
  std::vector<Term> is_lost;
  const bool is_update = graph_.events[other].partner.has_value();
  for (const std::size_t write : writes) {
    const Term meet = solver_.related(Base::SameLocation, write, other);
    is_after.push_back(terms_.both(meet, terms_.negation(solver_.related(Base::Coherence, other, write))));
    if (!is_update || !graph_.events[write].partner)
      is_before.push_back(terms_.both(meet, terms_.negation(solver_.related(Base::Coherence, write, other))));
    if (graph_.events[write].partner) is_lost.push_back(overwrites(solver_, write, other));
  }
  return terms_.either(terms_.both(terms_.any(std::move(is_after)), terms_.any(std::move(is_before))),
                       terms_.any(std::move(is_lost)));
}

}  // namespace fenceline::solve
