// Idle iterations: those after which a thread, or a team of threads that meet, is as it was and has changed
// nothing. The run goes on as if they had not happened, and repeats one once something that it has read has
// been overwritten.
//
// `Thread::written` adds up the changes to memory, so changes that are undone cancel. A meeting adds numbers
// whose sum is 0 to its members. So a team is as it was only if it has met no others since.

#include <fmt/format.h>

#include "grid/run/machine.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {
namespace {

/// How often a loop may come back to a state, and have written the same as before.
constexpr int most_repeats = 2;
/// It looks only so far back for that.
constexpr std::size_t longest_cycle = 16;

std::string too_many_repeats() {
  return fmt::format("a loop that writes the same each time was followed for only {} iterations",
                     most_repeats + 1);
}

}  // namespace

std::uint64_t Machine::state_at(Index at) const {
  std::uint64_t state = mix(self_->path, at);
  for (const Register id : self_->is_on_host ? image_->live_at(at) : subject_.facts.state_at(at))
    state = mix_but_for_counters(state, registers_[id]);
  if (self_->calls.empty()) return state | 1U;
  for (const Word& word : std::span(self_->saved).first(self_->saved.size() - self_->kept.size()))
    state = mix_but_for_counters(state, word);
  return state | 1U;
}

bool Machine::pass_header() {
  constexpr std::uint64_t between_looks = 1U << 20U;
  Thread& thread = *self_;
  if (state_.instructions - counted_ > between_looks) {
    subject_.task.deadline.spend(3 * (state_.instructions - std::exchange(counted_, state_.instructions)));
    if (state_.instructions > patience_) return cut_long_run();
    if (state_.instructions > limits::gpu_instructions)
      return cut(
          fmt::format("an execution has more than the limit of {} instructions", limits::gpu_instructions));
  }
  const std::size_t first = thread.calls.empty() ? 0 : thread.calls.back().visits;
  // The loops that it has left are forgotten.
  const auto is_left = [&](Index header) {
    return thread.is_on_host ? header > thread.at
                             : header != thread.at && !subject_.facts.is_in_loop(thread.at, header);
  };
  while (thread.visits.size() > first && is_left(thread.visits.back().header)) thread.visits.pop_back();
  if (thread.visits.size() == first || thread.visits.back().header != thread.at)
    thread.visits.push_back({thread.at});
  Thread::Visit& visit = thread.visits.back();
  const std::uint64_t state = state_at(thread.at) + thread.written;
  const bool is_back = std::exchange(visit.state, state) == state;
  const bool has_stored = std::exchange(visit.stores, thread.stores) != thread.stores;
  const bool has_taken_chance = std::exchange(visit.chances, thread.chances) != thread.chances;
  const Index since = std::exchange(visit.tick, ++state_.tick);
  ++thread.at;
  if (is_back && !has_stored) {
    if (!thread.is_on_host) notes_.lone_waits.insert(visit.header);
    thread.causes = visit.causes;
    thread.released = visit.released;
    visit.events = thread.events.size();
    stop(Status::Idle, image_->live_at(thread.at - 1));
    make_idle({&id_, 1}, since, has_taken_chance);
    return false;
  }
  ++visit.iterations;
  visit.causes = thread.causes;
  visit.released = thread.released;
  const std::uint64_t trace = thread.trace - std::exchange(visit.trace, thread.trace);
  if (!is_back) visit.repeats.clear();
  const bool goes_on = !is_back || counts_repeat(visit, trace);
  visit.events = thread.events.size();
  return goes_on;
}

bool Machine::counts_repeat(Thread::Visit& visit, std::uint64_t trace) {
  const auto earlier = std::ranges::count(visit.repeats, trace, &std::pair<std::uint64_t, Index>::first);
  if (visit.repeats.size() == longest_cycle) visit.repeats.erase(visit.repeats.begin());
  visit.repeats.emplace_back(trace, visit.events);
  state_.has_repeats |= earlier > 0;
  // A livelock may need fewer iterations of one thread than of another.
  if (earlier < most_repeats) {
    state_.early_stops.push_back(state_.choices);
    const bool stops = choose(1).is_added;
    if (plan_.wants_hangs && !state_.cycles.empty()) choices_.add_option(state_.early_stops.back());
    if (!stops) return true;
  }
  for (const Index choice : plan_.wants_hangs ? state_.early_stops : std::vector<Index>())
    choices_.add_option(choice);
  std::vector<Index>& starts = state_.cycles[id_];
  for (const auto& [written, start] : visit.repeats) starts.insert(starts.begin(), start);
  return cut(too_many_repeats());
}

/// Called when the threads, which have stopped, meet. Returns whether they stay stopped.
bool Machine::repeats_round(std::span<const Index> team) {
  std::uint64_t state = 0;
  std::uint64_t sum = 0;
  State::Round now{++state_.tick};
  for (const Index id : team) {
    Thread& thread = state_.threads[id];
    const std::uint64_t share = id == team.back() ? -sum : mix(now.tick, id);
    sum += share;
    thread.written += share;
    state += mix(id, thread.arrival.state) + thread.written;
    now.stores += thread.stores;
    now.trace += thread.trace;
  }
  if (std::ranges::any_of(team, [&](Index id) { return state_.threads[id].arrival.state == 0; }))
    return false;
  const auto [entry, is_new] = state_.rounds.try_emplace(state);
  State::Round& last = entry->second;
  if (!is_new && last.stores == now.stores) {
    for (std::size_t index = 0; index < team.size(); ++index)
      std::tie(state_.threads[team[index]].causes, state_.threads[team[index]].released) =
          last.threads[index];
    make_idle(team, std::exchange(last.tick, now.tick), false);
    return true;
  }
  for (const Index id : team)
    now.threads.emplace_back(state_.threads[id].causes, state_.threads[id].released);
  const std::uint64_t trace = now.trace - last.trace;
  now.repeats = std::move(last.repeats);
  if (now.repeats.size() == longest_cycle) now.repeats.erase(now.repeats.begin());
  now.repeats.push_back(trace);
  last = std::move(now);
  if (std::ranges::count(last.repeats, trace) <= most_repeats) return false;
  state_.gaps.insert(too_many_repeats());
  for (const Index id : team) state_.threads[id].status = Status::Cut;
  return true;
}

void Machine::make_idle(std::span<const Index> team, Index since, bool has_taken_chance) {
  const Index running = id_;
  const std::vector<Index> members(team.begin(), team.end());
  bool is_stale = false;
  for (const Index id : members) {
    select(id);
    self_->idle_since = since;
    for (auto event = self_->events.rbegin();
         event != self_->events.rend() && log_.events[*event].spot.tick >= since; ++event) {
      Event& one = log_.events[*event];
      if (one.is_idle()) continue;
      one.idle_since = since;
      if (!one.is_access()) continue;
      Access& access = log_.access(*event);
      if (one.kind == Event::Kind::Write) {
        const Index source = log_.access(access.partner).source;
        access.causes = source == none ? NumberSet() : log_.access(source).causes;
      } else {
        is_stale = is_stale || access.is_stale;
        has_taken_chance = has_taken_chance || access.fails_spuriously || access.is_guess;
        note_wait(log_.cells[access.cell], access.source, one.spot, one.label);
      }
    }
  }
  select(running);
  state_.idle_until[since] = state_.tick;
  paths_.forget();
  // Another run has it read the latest, and stay to be woken.
  const bool is_needless = has_taken_chance || (is_stale && !plan_.withholds && state_.cycles.empty());
  for (const Index id : members) state_.threads[id].status = is_needless ? Status::Dropped : Status::Idle;
  state_.has_withheld |= is_stale && !is_needless && plan_.withholds;
  if (!is_needless && !is_stale) state_.teams.push_back(members);
}

void Machine::note_wait(const Cell& cell, Index source, const Spot& spot, Label label) {
  notes_.waits.insert(key_of(spot));
  if (plan_.promises.workgroups != Scheduler::Fair || plan_.promises.subgroups != Scheduler::Fair) {
    if (const Index next = log_.successor_of(cell, source); next != none) note_rescuer(next, source);
    for (Index chain = 1; chain < cell.chains.size(); ++chain) {
      if (chain != log_.chain_of(source) && !cell.chains[log_.chain_of(source)].earlier.has(chain))
        note_rescuer(cell.chains[chain].writes.front(), source);
    }
  }
  for (const Subgroup::Arm& arm :
       is_with_lanes() ? std::span(state_.subgroups[self_->subgroup].arms) : std::span<Subgroup::Arm>())
    choices_.add_option(arm.choice);
  if (plan_.wants_sinking) note_sinking_writes(cell, spot, label);
}

void Machine::note_sinking_writes(const Cell& awaited, const Spot& spot, Label label) {
  constexpr std::size_t longest = 24;
  std::vector<Label> labels = {label};
  for (Index index = spot.index; index-- > 0;) {
    const Index id = self_->events[index];
    const Event& event = log_.events[id];
    if (event.is_idle()) continue;
    // Leaving some out can only lose order.
    if (labels.size() == longest) labels.erase(labels.begin());
    labels.insert(labels.begin(), event.label);
    if (event.kind != Event::Kind::Write) continue;
    const Access& write = log_.access(id);
    const bool takes_a_lock =
        write.partner != none && notes_.waits.contains(key_of(log_.events[write.partner].spot));
    if (write.is_silent || takes_a_lock || &log_.cells[write.cell] == &awaited ||
        notes_.sinking.contains(key_of(event.spot)))
      continue;
    if (!oracle_.keeps_order(labels, state_.has_host_events || subject_.has_several_devices))
      notes_.sinking.insert(key_of(event.spot));
  }
}

/// Whether something that it has read in its idle iteration has been overwritten since.
bool Machine::is_outdated(Index id, bool counts_silent) const {
  const Thread& thread = state_.threads[id];
  for (auto event = thread.events.rbegin();
       event != thread.events.rend() && log_.events[*event].spot.tick >= thread.idle_since; ++event) {
    if (log_.events[*event].kind != Event::Kind::Read) continue;
    const Cell& cell = log_.cells[log_.access(*event).cell];
    if (cell.is_ended) return true;
    for (Index write = cell.last_write; write != none && write > *event;
         write = log_.access(write).previous) {
      const Access& access = log_.access(write);
      if (!log_.events[write].is_idle() && (counts_silent || !(access.is_silent || access.is_partial)))
        return true;
    }
  }
  return false;
}

bool Machine::wake(bool counts_silent) {
  const std::size_t teams = std::erase_if(state_.teams, [&](const std::vector<Index>& team) {
    if (std::ranges::none_of(team, [&](Index id) { return is_outdated(id, counts_silent); })) return false;
    for (const Index id : team) {
      select(id);
      // What has overwritten it may come from a thread that need not run.
      for (auto event = self_->events.rbegin();
           event != self_->events.rend() && log_.events[*event].spot.tick >= self_->idle_since; ++event) {
        const Event& read = log_.events[*event];
        if (read.kind == Event::Kind::Read)
          note_wait(log_.cells[log_.access(*event).cell], log_.access(*event).source, read.spot, read.label);
      }
    }
    const bool may_starve = plan_.wants_hangs && !state_.cycles.empty();
    const bool stays = (plan_.withholds || may_starve) && choose(2).option == 1;
    state_.has_withheld |= stays && plan_.withholds;
    for (const Index id : stays ? std::vector<Index>() : team) make_ready(id);
    return true;
  });
  const std::size_t threads = std::erase_if(state_.deferred, [&](Index id) {
    const Cell& cell = log_.cells[state_.threads[id].cell];
    const bool has_news = cell.is_ended || (cell.last_write != none &&
                                            cell.last_write >= state_.threads[id].first_unseen_write);
    if (has_news) make_choosing(id);
    return has_news;
  });
  return teams + threads > 0;
}

/// Nothing else can go on, so those that wait run an idle iteration.
bool Machine::force() {
  return std::erase_if(state_.deferred, [&](Index id) {
           Thread& thread = state_.threads[id];
           thread.is_forced = !thread.cannot_idle;
           if (thread.is_forced) make_choosing(id);
           return thread.is_forced;
         }) > 0;
}

}  // namespace fenceline::grid
