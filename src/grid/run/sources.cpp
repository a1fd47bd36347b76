// The writes that a read can see. There may be too many, but never too few.

#include <fmt/format.h>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

bool Machine::follows(const NumberSet& causes, Index event) const {
  const Index number = log_.access(event).number;
  return number == none || causes.has(number);
}

/// Whether an event is sure to come before the thread's next access, which is to its cell, in coherence.
bool Machine::is_kept_before(Index event, Label label) {
  return follows(self_->causes, event) &&
         relation_to({log_.events[event].spot, log_.events[event].label}, label).is_kept;
}

Machine::View Machine::view_of(const Cell& cell, Label label) {
  View view{.seen = {{0, 0}}};
  add_seen_writes(cell, label, view);
  add_seen_reads(cell, label, view);
  for (Index id = 0; id < cell.chains.size(); ++id) {
    if (view.hidden.has(id)) continue;
    const auto seen = view.seen.find(id);
    view.is_complete =
        view.is_complete && seen != view.seen.end() && seen->second == cell.chains[id].writes.size();
  }
  std::erase_if(view.unsure, [&](const auto& one) {
    return view.hidden.has(one.first) || view.seen[one.first] >= one.second;
  });
  view.splits_batch = !view.unsure.empty();
  return view;
}

void Machine::add_seen_writes(const Cell& cell, Label label, View& view) {
  for (Index id = cell.chains.size(); id-- > 0;) {
    if (view.hidden.has(id)) continue;
    const Chain& chain = cell.chains[id];
    // Updates that were taken in one order are seen only if all before them are.
    Index seen = 0;
    for (Index position = chain.writes.size(); position > 0; --position) {
      const Index write = chain.at(position);
      const Access& access = log_.access(write);
      if (log_.events[write].is_idle() || (access.is_partial && log_.events[write].spot.thread != id_))
        continue;
      const bool is_kept = is_kept_before(write, label);
      // The last arrival at an mbarrier is the last only in this order.
      if (is_kept && cell.is_phased && access.commutes && !access.is_partial &&
          !self_->causes.has(access.number))
        continue;
      if (is_kept) seen = std::max(seen, position);
      if (is_kept && (!access.commutes || cell.is_phased)) break;
      if (!is_kept && access.commutes && !cell.is_phased) {
        view.unsure.try_emplace(id, position);
        seen = 0;
      }
    }
    // Those of the same batch below an unseen one are no more sure than that.
    while (view.unsure.contains(id) && seen > 0 && log_.access(chain.at(seen)).commutes) --seen;
    if (seen == 0) continue;
    view.seen[id] = seen;
    view.hidden.add(chain.earlier);
  }
}

void Machine::add_seen_reads(const Cell& cell, Label label, View& view) {
  for (auto read = cell.reads.rbegin(); read != cell.reads.rend(); ++read) {
    const Access& access = log_.access(*read);
    if (access.source == none || access.is_guess || !self_->causes.has(access.number) ||
        log_.events[*read].is_idle())
      continue;
    const Access& source = log_.access(access.source);
    const auto seen = view.seen.find(source.chain);
    if (view.hidden.has(source.chain) || (seen != view.seen.end() && seen->second >= source.position))
      continue;
    // Coherence need not hold where accesses race.
    const Event& write = log_.events[access.source];
    const auto may_race = [&](Index thread, Label other) {
      return oracle_.may_race(write.label, other, common_scope(write.spot.thread, thread));
    };
    if (may_race(log_.events[*read].spot.thread, log_.events[*read].label) ||
        (cell.is_loose && may_race(id_, label)) || !is_kept_before(*read, label))
      continue;
    view.seen[source.chain] = source.position;
    view.hidden.add(cell.chains[source.chain].earlier);
  }
}

std::vector<Index> Machine::readable(const Cell& cell, const View& view) const {
  std::vector<Index> sources;
  for (Index id = cell.chains.size(); id-- > 0;) {
    if (view.hidden.has(id)) continue;
    const auto seen = view.seen.find(id);
    const Index first = seen != view.seen.end() && (seen->second > 0 || id == 0) ? seen->second : 1;
    for (Index position = cell.chains[id].writes.size() + 1; position-- > first;) {
      const Index write = cell.chains[id].at(position);
      const Index next = log_.successor_of(cell, write);
      // An idle iteration has written the same again, and that stands for it.
      if (next != none && log_.events[next].is_idle()) continue;
      if (position == first || !log_.access(write).is_partial) sources.push_back(write);
    }
  }
  return sources;
}

void Machine::put_after(Cell& cell, Index chain, const View& view) {
  NumberSet earlier = view.hidden;
  for (const auto& [other, position] : view.seen) {
    if (other == chain) continue;
    earlier.add(other);
    cell.chains[other].has_later = true;
  }
  if (cell.chains[chain].earlier.includes(earlier)) return;
  cell.chains[chain].earlier.add(earlier);
  for (Chain& later : cell.chains[chain].has_later ? cell.chains : std::span<Chain>()) {
    if (later.earlier.has(chain)) later.earlier.add(earlier);
  }
}

/// For an access that comes after all these writes, one of each value stands for the rest.
void Machine::keep_distinct_values(Cell& cell, std::vector<Index>& writes) {
  if (plan_.lessons.exact.contains(cell.address)) return;
  std::set<std::pair<std::uint64_t, std::uint64_t>> values;
  cell.has_shortcut |=
      std::erase_if(writes, [&](Index write) {
        return !values.emplace(log_.value_of(cell, write).bits, log_.value_of(cell, write).unset).second;
      }) > 0;
}

void Machine::choose_source() {
  Thread& thread = *self_;
  Cell& cell = log_.cells[thread.cell];
  const bool is_forced = std::exchange(thread.is_forced, false);
  if (cell.is_ended) return make_ready(id_);
  const View view = view_of(cell, read_label());
  std::vector<Index> sources = readable(cell, view);
  if (cell.has_shortcut && !view.is_complete) need_every_order(cell);
  if (view.is_complete && !cell.starts_with_any && instruction().op == Opcode::Load)
    keep_distinct_values(cell, sources);
  if (std::ranges::count(sources, none) > 0 && std::exchange(cell.starts_with_any, false))
    cell.initial = {choose_any()};
  const std::vector<bool> idles = find_idle_sources(sources);
  if (view.splits_batch) check_split_batch(cell, sources, idles);
  const std::vector<Thread::Answer> options =
      is_forced ? ways_to_idle(sources, idles) : ways_to_go_on(sources, idles);
  const Index choice = state_.choices;
  const Choices::Taken taken = options.empty() ? Choices::Taken{.is_added = true} : choose(options.size());
  // A value on which it idles may turn out to be the last.
  for (std::size_t index = 0; index < sources.size() && !options.empty() && !is_forced; ++index) {
    if (idles[index] && (plan_.withholds || state_.has_repeats || is_latest(cell, sources[index])))
      choices_.add_option(choice);
  }
  if (taken.is_added) {
    if (!options.empty()) thread.first_new_write = log_.events.size();
    if (!is_forced) thread.first_unseen_write = log_.events.size();
    thread.cannot_idle = is_forced;
    thread.status = Status::Deferred;
    state_.deferred.insert(id_);
    return;
  }
  thread.answer = taken.guess ? Thread::Answer{.guess = taken.guess} : options[taken.option];
  thread.answer->choice = is_forced ? none : choice;
  if (!taken.guess && !cell.is_loose) put_after(cell, log_.chain_of(thread.answer->source), view);
  if (!taken.guess && !counts_reread(thread.answer->source)) return;
  thread.status = Status::Ready;
  run_thread(id_);
}

bool Machine::would_write(Index source) const {
  const Instruction& read = instruction();
  return read.op == Opcode::Update || (read.op == Opcode::CompareExchange &&
                                       matches(read, log_.value_of(log_.cells[self_->cell], source)));
}

std::vector<Thread::Answer> Machine::ways_to_go_on(const std::vector<Index>& sources,
                                                   const std::vector<bool>& idles) {
  const Cell& cell = log_.cells[self_->cell];
  const Instruction& read = instruction();
  std::vector<Thread::Answer> options;
  load_registers(*self_);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Index source = sources[index];
    if (idles[index]) note_wait(cell, source, here(), read_label());
    if (idles[index] && would_write(source) && !std::exchange(self_->has_tried, true))
      touch({*state_.memory.find(cell.address), cell.address, cell.size, operation().write, {}, true, true});
    const bool is_new = source == none ? self_->first_new_write == 0 : source >= self_->first_new_write;
    if (idles[index] || !(is_new || self_->may_retry)) continue;
    if (!would_write(source) || !is_taken(cell, source)) options.push_back({source});
    if (would_write(source) && read.is_weak) options.push_back({.source = source, .fails_spuriously = true});
  }
  return options;
}

std::vector<Thread::Answer> Machine::ways_to_idle(const std::vector<Index>& sources,
                                                  const std::vector<bool>& idles) {
  const Cell& cell = log_.cells[self_->cell];
  const auto may_be_withheld = [&](Index source) {
    const Index next = log_.successor_of(cell, source);
    const auto sinks = [&](Index write) { return notes_.sinking.contains(key_of(log_.events[write].spot)); };
    if (next != none) return sinks(next);
    return std::ranges::all_of(cell.chains, [&](const Chain& chain) {
      return !chain.earlier.has(log_.chain_of(source)) || sinks(chain.writes.front());
    });
  };
  std::vector<Thread::Answer> options;
  load_registers(*self_);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Index source = sources[index];
    const bool is_last =
        is_latest(cell, source) && (cell.is_phased || log_.successor_of(cell, source) == none);
    // A thread may starve on what the loop of another writes again and again.
    const bool may_stay = !state_.cycles.empty() || (plan_.withholds && may_be_withheld(source));
    if (idles[index] && !state_.cycles.empty() && would_write(source))
      notes_.lessons.written_back.insert(cell.address);
    if (idles[index] &&
        (is_last || (may_stay && !(would_write(source) && log_.successor_of(cell, source) != none))))
      options.push_back({source});
  }
  return options;
}

/// Whether another update has read it. That one then gets the option to let this one go first.
bool Machine::is_taken(const Cell& cell, Index source) {
  const Index rival = log_.successor_of(cell, source);
  if (rival == none || cell.is_loose) return false;
  const Access& read = log_.access(log_.access(rival).partner);
  const Side other{log_.events[rival].spot, log_.events[rival].label};
  // Updates that race need not be atomic with each other.
  if (oracle_.may_race(other.label, operation().write, common_scope(other.spot.thread, id_)) &&
      relation_to(other, operation().write).races)
    notes_.lessons.loose.insert(cell.address);
  if (read.commutes) {
    need_every_order(cell);
  } else if (!self_->causes.has(read.number)) {
    choices_.add_option(read.choice);
  } else if (!is_pinned(log_.access(rival).partner) && !read.is_guess) {
    offer_guess(read, Guess{updated(self_->at, log_.value_of(cell, source)).bits, id_, self_->at});
    load_registers(*self_);
  }
  return true;
}

/// A loop that counts its tries is never idle, and could read one write without end.
bool Machine::counts_reread(Index source) {
  constexpr std::size_t farthest = 32;
  constexpr int most_stale = 16;
  constexpr Index most = 2000;
  Thread& thread = *self_;
  const auto recent = std::span(thread.events).last(std::min(thread.events.size(), farthest));
  const bool is_again = std::ranges::any_of(recent, [&](Index id) {
    const Event& event = log_.events[id];
    return event.kind == Event::Kind::Read && event.spot.at == thread.at &&
           log_.access(id).cell == thread.cell && log_.access(id).source == source;
  });
  thread.rereads = is_again ? thread.rereads + 1 : 0;
  const Index limit =
      is_latest(log_.cells[thread.cell], source) ? most : subject_.task.options.bound.value_or(most_stale);
  if (thread.rereads <= limit) return true;
  state_.gaps.insert(fmt::format(
      "a loop that counts its tries was followed only until it had read the same value {} times", limit));
  thread.status = Status::Cut;
  return false;
}

}  // namespace fenceline::grid
