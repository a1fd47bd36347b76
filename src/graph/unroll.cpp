// Runs each thread on symbolic values, in the order of its code, merging the paths that meet at an
// instruction. A loop's instructions are passed over once for each iteration. Where an iteration is idle the
// thread stops: if it could go on, it could also have gone on without that iteration, and that execution is
// in the graph too.

#include "graph/unroll.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/branches.hpp"
#include "graph/emitter.hpp"
#include "graph/wakes.hpp"
#include "support/limits.hpp"

namespace fenceline::graph {
namespace {

/// After this many iterations of a loop, or with this many events, an iteration counts against the bound even
/// if constants alone decide that the loop goes on.
constexpr int most_free_iterations = 4096;
constexpr std::size_t most_free_events = 2500;

/// What the threads of one unrolling add to.
struct Totals {
  std::size_t instructions = 0;
  std::vector<SkippedAccess> skipped_reads;
  std::vector<SkippedAccess> skipped_writes;
};

class ThreadUnroller {
 public:
  ThreadUnroller(EventGraph& graph, Rendezvous& rendezvous, ThreadId thread, const Unrolling& unrolling,
                 const Deadline& deadline, Totals& totals)
      : graph_(graph),
        terms_(graph.terms),
        rendezvous_(rendezvous),
        thread_(thread),
        body_(graph.lowered->body(thread)),
        flow_(graph.lowered->flow(thread)),
        unrolling_(unrolling),
        deadline_(deadline),
        totals_(totals),
        emitter_(graph, rendezvous, thread, unrolling),
        control_(*graph.lowered, thread),
        parking_(unrolling.allows(Fate::Parked) ? parking_places_of(*graph.lowered, thread)
                                                : ParkingPlaces()) {}

  void run() {
    path_.guard = always;
    for (const Value value : graph_.lowered->initial_registers(thread_))
      path_.registers.push_back(terms_.constant(value));
    if (unrolling_.tracks_dependencies())
      path_.sources.resize(std::max<std::size_t>(body_.registers + control_.slots(), 1));
    const Vocabulary target = graph_.lowered->translation().vocabulary;
    if (!path_.sources.empty() && is_of_cpu(target) && target != graph_.program().traits.vocabulary)
      path_.selects = target == Vocabulary::Arm ? Path::Selects::Pick : Path::Selects::Branch;
    if (may_never_start()) stop(path_, emitter_.choice(path_), Fate::Unstarted, 0);
    if (parking_.at_both_ends) park(path_, {ParkingPlace::Kind::Start});
    run_range(0, body_.code.size(), nullptr);
    arrive(body_.code.size());
    preempt(body_.code.size());
    if (parking_.at_both_ends) park(path_, {ParkingPlace::Kind::End});
    stop(path_, always, Fate::Ended, body_.code.size());
    std::ranges::move(emitter_.skipped_reads, std::back_inserter(totals_.skipped_reads));
  }

 private:
  /// The state at a visit to a loop's header: the live registers, and how large the graph was.
  struct Visit {
    std::vector<Term> live;
    std::size_t steps = 0;
    std::size_t events = 0;
    std::size_t passages = 0;
    int iteration = 0;
  };

  /// As `Emitter::stop`, and also records the values that the observed registers have at the stop.
  Stop* stop(Path& path, Term condition, Fate fate, std::size_t at) {
    Stop* const result = emitter_.stop(path, condition, fate, at);
    observe_new_stops(path);
    return result;
  }

  void observe_new_stops(const Path& path) {
    const std::vector<Observable>& observed = graph_.program().condition.observed;
    for (; stops_seen_ < graph_.stops.size(); ++stops_seen_) {
      for (std::size_t i = 0; i < observed.size(); ++i) {
        if (observed[i].thread != thread_) continue;
        const Term value = path.registers[observed[i].id];
        graph_.observed[i] = stops_seen_ == first_stop_
                                 ? value
                                 : terms_.select(graph_.stops[stops_seen_].when, value, graph_.observed[i]);
      }
    }
  }

  /// Whether the thread starts only after another ends, in a test where some such predecessor has a loop.
  [[nodiscard]] bool may_never_start() const {
    const auto& pairs = graph_.program().system_synchronized;
    const auto follows = [&](const auto& pair) { return pair.second == thread_; };
    const auto loops = [&](const auto& pair) { return !graph_.lowered->flow(pair.first).loops.empty(); };
    return std::ranges::any_of(pairs, follows) && std::ranges::any_of(pairs, loops);
  }

  void park(Path& path, ParkingPlace place) {
    if (Stop* const parked = stop(path, emitter_.choice(path), Fate::Parked, place.instruction)) {
      parked->place = place;
      graph_.waiting.passages.push_back({thread_, place, emitter_.iterations, path.guard});
    }
  }

  void preempt(std::size_t at) {
    if (unrolling_.allows(Fate::Preempted)) stop(path_, emitter_.choice(path_), Fate::Preempted, at);
  }

  /// Merges the paths that have jumped to `at` into the current path.
  void arrive(std::size_t at) {
    if (auto jumps = jumps_to_.extract(at)) path_.join(std::move(jumps.mapped()), graph_);
    control_.end(path_, at, terms_);
    if (parking_.joins.contains(at)) park(path_, {ParkingPlace::Kind::Rejoined, at});
  }

  void run_range(std::size_t begin, std::size_t end, const Loop* current) {
    for (std::size_t at = begin; at < end; ++at) {
      if (++totals_.instructions % 16 == 0) check_effort(at);
      if (const Loop* const loop = flow_.loop_at(at); loop != nullptr && loop != current) {
        run_loop(*loop);
        at = loop->end - 1;
        continue;
      }
      arrive(at);
      const Operation& operation = body_.code[at].operation;
      if (is_visible(operation)) preempt(at);
      if (path_.guard == never) {
        emitter_.skip(at);
      } else if (const auto* jump = std::get_if<Jump>(&operation)) {
        branch(*jump, at);
      } else if (!emitter_.run_untracked(at, path_)) {
        emitter_.run(at, path_);
        observe_new_stops(path_);
      }
    }
  }

  void check_effort(std::size_t at) const {
    deadline_.poll();
    if (totals_.instructions <= limits::unrolled_instructions &&
        emitter_.iterations.size() <= limits::nesting)
      return;
    throw TooLarge(graph_.program().source->error(
        body_.code[at].origin.span,
        fmt::format("unrolling takes more than the limit of {} instructions, or of {} nested loops",
                    limits::unrolled_instructions, limits::nesting)));
  }

  void branch(const Jump& jump, std::size_t at) {
    const Term condition = terms_.truth(terms_.of(jump.condition, path_.registers));
    control_.begin(path_, path_.deciders_of(jump.condition, terms_), at, terms_);
    const Term jumps = terms_.both(path_.guard, condition);
    const Term falls = terms_.both(path_.guard, terms_.negation(condition));
    if (jumps != never) {
      Path taken = path_;
      taken.guard = jumps;
      if (parking_.branches.contains(at)) park(taken, {ParkingPlace::Kind::Jumped, at});
      jumps_to_[jump.target].join(std::move(taken), graph_);
      for (const auto& [loop, iteration] : emitter_.iterations) {
        if (!loop->contains(jump.target)) exited_loops_.insert(loop);
      }
    }
    path_.guard = falls;
    if (parking_.branches.contains(at)) park(path_, {ParkingPlace::Kind::FallenThrough, at});
  }

  void run_loop(const Loop& loop) {
    if (auto jumps = jumps_to_.extract(loop.header)) path_.join(std::move(jumps.mapped()), graph_);
    if (loop.bypass) {
      if (parking_.joins.contains(loop.header)) park(path_, {ParkingPlace::Kind::Rejoined, loop.header});
      jumps_to_[*loop.bypass].join(std::exchange(path_, {}), graph_);
    }
    std::vector<Visit> visits;
    // `idled[n]` is true once the thread has had more than n idle iterations. Empty unless the loop is one of
    // `go_on_after_idle`.
    std::vector<Term> idled(
        unrolling_.depths.go_on_after_idle.contains(&loop) ? unrolling_.depths.idle_iterations : 0, never);
    emitter_.iterations.emplace_back(&loop, 0);
    check_effort(loop.header);
    bool has_skipped = false;
    std::size_t first_variable = 0;
    for (int counted = 0;;) {
      deadline_.poll();
      // A jump into the middle of the loop makes a first iteration that did not start at the header.
      const auto next_jump = jumps_to_.upper_bound(loop.header);
      if (next_jump == jumps_to_.end() || next_jump->first >= loop.end) visits.push_back(visit(loop));
      exited_loops_.erase(&loop);
      const std::size_t first_event = graph_.events.size();
      rendezvous_.start_iteration(graph_, thread_, emitter_.iterations, path_.guard);
      run_range(loop.header, loop.end, &loop);
      const bool may_leave = exited_loops_.contains(&loop) || path_.guard != never;
      jumps_to_[loop.end].join(std::exchange(path_, {}), graph_);
      if (auto again = jumps_to_.extract(loop.header)) path_ = std::move(again.mapped());
      if (path_.guard == never) break;
      if (has_skipped)
        note_skipped_writes(graph_, flow_, loop, {first_event, first_variable, path_.guard},
                            totals_.skipped_writes);
      const bool may_repeat = !has_skipped && stop_repeating(loop, visits, idled);
      const int done = ++emitter_.iterations.back().second;
      counted += static_cast<int>(may_leave || may_repeat || done >= most_free_iterations ||
                                  graph_.events.size() >= most_free_events);
      if (counted >= unrolling_.depths.bound(&loop) ||
          done >= unrolling_.depths.hard_bound.value_or(done + 1)) {
        if (std::holds_alternative<SkipAhead>(unrolling_.approximation) &&
            !std::exchange(has_skipped, true)) {
          first_variable = graph_.variables.size();
          skip_ahead(graph_, thread_, emitter_.iterations, path_);
        } else {
          stop(path_, always, Fate::Bound, loop.header);
        }
      }
      if (path_.guard == never) break;
    }
    emitter_.iterations.pop_back();
  }

  [[nodiscard]] Visit visit(const Loop& loop) const {
    Visit result{{},
                 graph_.steps.size(),
                 graph_.events.size(),
                 graph_.waiting.passages.size(),
                 emitter_.iterations.back().second};
    for (std::size_t i = 0; i < loop.live.size() && path_.guard != never; ++i)
      result.live.push_back(path_.registers[loop.live[i]]);
    return result;
  }

  /// Whether the steps from `first` to `end` change nothing that another thread can see.
  Term changes_nothing(std::size_t first, std::size_t end) {
    std::vector<Term> needs;
    for (std::size_t at = first; at < end; ++at) {
      const Step& step = graph_.steps[at];
      if (std::holds_alternative<Notify>(graph_.instruction(step).operation))
        needs.push_back(terms_.negation(step.guard));
      for (std::size_t id = step.first_event; id < step.end_event; ++id) {
        const Event& event = graph_.events[id];
        if (event.is_write())
          needs.push_back(terms_.implication(terms_.given(event.guard, path_.guard), event.writes_back));
      }
    }
    return terms_.all(std::move(needs));
  }

  /// Compares the end of an iteration with each earlier visit to the header. If the live registers are the
  /// same and the iterations since then changed nothing, the thread stops as `Idle`. If only the registers
  /// are the same, it may stop as `Cycle`, where the unrolling allows that. Returns whether the registers can
  /// be the same.
  bool stop_repeating(const Loop& loop, const std::vector<Visit>& visits, std::vector<Term>& idled) {
    const Visit now = visit(loop);
    const Term stops_if_idle = idled.empty() ? always : idled.back();
    Term is_idle = never;
    bool may_repeat = false;
    Term unchanged = always;
    std::size_t examined = now.steps;
    for (auto earlier = visits.rbegin(); earlier != visits.rend() && path_.guard != never; ++earlier) {
      deadline_.poll();
      Term same = earlier->live.size() == now.live.size() ? always : never;
      for (std::size_t i = 0; i < now.live.size() && same != never; ++i)
        same = terms_.both(same, terms_.equal(now.live[i], earlier->live[i]));
      if (same == never) continue;
      may_repeat = true;
      unchanged =
          terms_.both(unchanged, changes_nothing(earlier->steps, std::exchange(examined, earlier->steps)));
      const Term idle = rendezvous_.idle_together(
          graph_, {thread_, emitter_.iterations, earlier->iteration, earlier->steps}, path_.guard,
          terms_.both(same, unchanged));
      if (!idled.empty()) is_idle = terms_.either(is_idle, idle);
      if (earlier == visits.rbegin()) note_repeat(*earlier, terms_.both(same, terms_.negation(unchanged)));
      stop_after(*earlier, terms_.both(idle, stops_if_idle), Fate::Idle, loop);
      if (unrolling_.allows(Fate::Cycle))
        stop_after(*earlier, terms_.both(same, emitter_.choice(path_)), Fate::Cycle, loop);
    }
    for (std::size_t count = idled.size(); count-- > 0;)
      idled[count] =
          terms_.either(idled[count], terms_.both(is_idle, count == 0 ? always : idled[count - 1]));
    return may_repeat;
  }

  void note_repeat(const Visit& since, Term condition) {
    const Term when = terms_.both(path_.guard, condition);
    const auto is_barrier_or_lifetime = [&](const Step& step) {
      const Operation& operation = graph_.instruction(step).operation;
      return std::holds_alternative<Barrier>(operation) || std::holds_alternative<Lifetime>(operation);
    };
    if (when == never ||
        std::any_of(graph_.steps.begin() + since.steps, graph_.steps.end(), is_barrier_or_lifetime))
      return;
    graph_.waiting.repeats.push_back(
        {thread_, when, emitter_.iterations, EventId(since.events), EventId(graph_.events.size())});
  }

  void stop_after(const Visit& since, Term condition, Fate fate, const Loop& loop) {
    if (Stop* const repeated = stop(path_, condition, fate, loop.header)) {
      repeated->first_step = since.steps;
      repeated->first_event = EventId(since.events);
      repeated->first_passage = since.passages;
    }
  }

  EventGraph& graph_;
  Terms& terms_;
  Rendezvous& rendezvous_;
  ThreadId thread_;
  const Body& body_;
  const Flow& flow_;
  const Unrolling& unrolling_;
  const Deadline& deadline_;
  Totals& totals_;
  Emitter emitter_;
  const ControlDependencies control_;
  const ParkingPlaces parking_;

  Path path_;
  /// By target: the paths that have jumped to an instruction not yet reached, or back to a header.
  std::map<std::size_t, Path> jumps_to_;
  /// The loops that a jump may have left in their current iteration.
  std::set<const Loop*> exited_loops_;
  std::size_t first_stop_ = graph_.stops.size();
  std::size_t stops_seen_ = first_stop_;
};

/// A thread starts exactly if all that system-synchronize with it end.
void start_in_order(EventGraph& graph) {
  for (const Stop& stop : graph.stops) {
    if (stop.fate != Fate::Unstarted) continue;
    Term may_start = always;
    for (const auto& [first, second] : graph.program().system_synchronized) {
      if (second == stop.thread) may_start = graph.terms.both(may_start, graph.stopped(first, Fate::Ended));
    }
    graph.assumptions.push_back(graph.terms.equal(stop.when, graph.terms.negation(may_start)));
  }
}

}  // namespace

EventGraph unroll(const LoweredProgram& lowered, const Unrolling& unrolling, const Deadline& deadline) {
  EventGraph graph{.lowered = &lowered};
  graph.terms.watch(deadline);
  const std::vector<Observable>& observed = lowered.program().condition.observed;
  graph.observed.resize(observed.size());
  Rendezvous rendezvous{.wants_dependencies = unrolling.tracks_dependencies(),
                        .wants_wait_order = unrolling.has_wait_order};
  Totals totals;
  for (std::size_t thread = 0; thread < lowered.threads(); ++thread) {
    ThreadUnroller(graph, rendezvous, ThreadId(thread), unrolling, deadline, totals).run();
  }
  match_skipped_writes(graph, totals.skipped_reads, totals.skipped_writes, deadline);
  if (unrolling.wakeups.most > 0) add_wakes(graph, unrolling.wakeups);
  start_in_order(graph);
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (observed[i].thread) continue;
    graph.observed[i] =
        graph.add_variable({.kind = Variable::Kind::Final, .address = observed[i].address}, observed[i].type);
  }
  settle_barriers(graph, rendezvous, deadline);
  return graph;
}

}  // namespace fenceline::graph
