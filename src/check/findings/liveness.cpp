// Hangs and reorderings, in words: who waits at which line for what, and who could have supplied it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "check/findings/findings.hpp"
#include "check/findings/narrator.hpp"

namespace fenceline::checks {
namespace {

class HangStory {
 public:
  explicit HangStory(const Narrator& narrator)
      : narrator_(narrator), graph_(narrator.graph), execution_(narrator.execution) {}

  std::vector<std::size_t> culprits;

  /// What a thread does for ever. Empty if it has ended.
  std::string fate(const Stop& stop) {
    switch (stop.kind) {
      case Stop::Kind::Idle:
        return waiting(stop);
      case Stop::Kind::Cycle:
        std::ranges::copy(repeated(stop), std::back_inserter(culprits));
        return fmt::format(
            "repeats the loop on {} for ever, {}", place(stop),
            undoes_its_work(stop) ? "undoing its own work (a livelock)" : "writing the same again each time");
      case Stop::Kind::Blocked:
        return blocked(stop);
      case Stop::Kind::Asleep:
        return asleep(stop);
      case Stop::Kind::Unstarted:
        return "never starts, since a thread that system-synchronizes with it does not end";
      case Stop::Kind::Preempted:
        return has_run(stop.thread) ? "is never scheduled again" : "is never scheduled";
      case Stop::Kind::Parked: {
        const bool has_place = stop.place.kind != graph::ParkingPlace::Kind::Start &&
                               stop.instruction < graph_.lowered->body(stop.thread).code.size();
        return fmt::format("is parked{} until the lanes that took the other arm rejoin it",
                           has_place ? " at " + place(stop) : "");
      }
      default:
        return "";
    }
  }

 private:
  [[nodiscard]] std::string place(const Stop& stop) const {
    return narrator_.place(graph_.lowered->instruction(stop.thread, stop.instruction).origin);
  }

  [[nodiscard]] bool has_run(ThreadId thread) const {
    return std::ranges::any_of(graph_.events, [&](const Event& event) {
      return event.thread == thread && execution_.is_true(event.guard);
    });
  }

  [[nodiscard]] std::vector<std::size_t> repeated(const Stop& stop) const {
    std::vector<std::size_t> events;
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id) {
      if (execution_.runs(id) && graph_.events[id].is_access()) events.push_back(id);
    }
    return events;
  }

  [[nodiscard]] bool undoes_its_work(const Stop& stop) const {
    std::map<Value, Value> written;
    return std::ranges::any_of(repeated(stop), [&](std::size_t id) {
      const Event& event = graph_.events[id];
      const Value value = execution_.values[event.value];
      return event.is_write() &&
             written.try_emplace(execution_.values[event.address], value).first->second != value;
    });
  }

  /// A write that another thread makes again and again, and that would end the wait if it were seen.
  [[nodiscard]] std::optional<std::size_t> missed_write(const std::vector<std::size_t>& reads) const {
    for (const Stop& stop : graph_.stops) {
      if (stop.kind != Stop::Kind::Cycle || !execution_.is_true(stop.when)) continue;
      for (const std::size_t id : repeated(stop)) {
        const Event& write = graph_.events[id];
        const auto would_end = [&](std::size_t read) {
          const Event& waiter = graph_.events[read];
          return execution_.values[waiter.address] == execution_.values[write.address] &&
                 execution_.values[waiter.value] != execution_.values[write.value];
        };
        if (write.is_write() && std::ranges::any_of(reads, would_end)) return id;
      }
    }
    return std::nullopt;
  }

  std::string waiting(const Stop& stop) {
    std::vector<std::size_t> reads = repeated(stop);
    std::erase_if(reads, [&](std::size_t id) { return !graph_.events[id].is_read(); });
    if (reads.empty()) {
      const bool is_cpp =
          graph_.program().language != Language::Glsl && graph_.program().language <= Language::Cuda;
      return fmt::format("spins for ever in the loop on {}, which reads no shared memory{}", place(stop),
                         is_cpp && stop.first_step == stop.end_step
                             ? "; C++20 makes such a loop undefined ([intro.progress])"
                             : "");
    }
    culprits.insert(culprits.end(), reads.begin(), reads.end());
    std::set<std::string> awaited;
    for (const std::size_t read : reads)
      awaited.insert(fmt::format("{} to change from {}", narrator_.object(read), narrator_.value(read)));
    return fmt::format("waits on {} for {}{}", narrator_.place(narrator_.origin(reads[0])),
                       fmt::join(awaited, ", or "), supplier(reads));
  }

  /// A write of another value that a thread which has not ended never gets to.
  [[nodiscard]] std::string supplier(const std::vector<std::size_t>& reads) const {
    if (const auto write = missed_write(reads)) {
      return fmt::format(
          "; it starves: {} does change it on {}, but each time changes it back before it is seen",
          narrator_.thread_of(*write), narrator_.place(narrator_.origin(*write)));
    }
    for (std::size_t id = 0; id < graph_.events.size(); ++id) {
      const Event& write = graph_.events[id];
      if (!write.is_write() || execution_.runs(id) || write.thread == graph_.events[reads[0]].thread)
        continue;
      const Stop& stop = execution_.stop_of(graph_, write.thread.value());
      const auto supplies = [&](std::size_t read) {
        const Event& waiter = graph_.events[read];
        return std::ranges::binary_search(write.cells, execution_.values[waiter.address]) &&
               (!graph_.terms.is_constant(write.value) ||
                execution_.values[write.value] != execution_.values[waiter.value]);
      };
      if (stop.kind == Stop::Kind::Ended || id < stop.end_event || std::ranges::none_of(reads, supplies))
        continue;
      return fmt::format("; {} could write it on {}, but never gets there", narrator_.thread_of(id),
                         narrator_.place(narrator_.origin(id)));
    }
    return "; no other thread has a write to it left";
  }

  /// The last step of the thread that ran.
  [[nodiscard]] const graph::Step& last_step(const Stop& stop) const {
    return graph_.steps[stop.end_step - 1];
  }

  std::string blocked(const Stop& stop) {
    const graph::Step& step = last_step(stop);
    if (step.first_event != step.end_event) culprits.push_back(step.first_event);
    std::vector<std::string> missing;
    for (const graph::Absence& absence : graph_.absences) {
      if (absence.step == stop.end_step - 1 && execution_.is_true(absence.when))
        missing.push_back(narrator_.thread(absence.thread));
    }
    const std::string where =
        fmt::format("is blocked at {} on {}",
                    graph_.program().source->flat_text(graph_.instruction(step).origin.span), place(stop));
    if (missing.empty()) return where + ": too few threads arrive";
    return fmt::format("{}: {} never arrive{}", where, fmt::join(missing, " and "),
                       missing.size() == 1 ? "s" : "");
  }

  std::string asleep(const Stop& stop) {
    const std::size_t read = last_step(stop).end_event - 1;
    culprits.push_back(read);
    const bool changes = execution_.relation(Base::Coherence).count(execution_.source(EventId(read))) > 0;
    return fmt::format(
        "sleeps on {} until {} changes from {}{}", place(stop), narrator_.object(read), narrator_.value(read),
        changes ? "; it does change, but no notification reaches the sleeper" : supplier({read}));
  }

  const Narrator& narrator_;
  const graph::EventGraph& graph_;
  const Execution& execution_;
};

/// A fence of any kind, which no compiler moves a store across, between a write and the iteration of a stop.
const Instruction* fence_between(const Narrator& narrator, std::size_t write, const Stop& stop) {
  for (const graph::Step& step : std::span(narrator.graph.steps).first(stop.first_step)) {
    const Instruction& instruction = narrator.graph.instruction(step);
    if (step.first_event > write && narrator.execution.is_true(step.guard) &&
        std::holds_alternative<Fence>(instruction.operation))
      return &instruction;
  }
  return nullptr;
}

}  // namespace

Finding hang_finding(Solver& solver, const Execution& execution) {
  const Narrator narrator(solver, execution);
  HangStory story(narrator);
  // Threads that share a fate share a line, and those that are stuck come before those that they hold up.
  std::vector<std::pair<std::string, std::vector<std::string>>> fates;
  for (const bool held_up : {false, true}) {
    for (const Stop& stop : solver.graph().stops) {
      if (!execution.is_true(stop.when) || stop.kind == Stop::Kind::Ended ||
          (stop.kind >= Stop::Kind::Preempted) != held_up)
        continue;
      const std::string fate = story.fate(stop);
      const auto known = std::ranges::find(fates, fate, &decltype(fates)::value_type::first);
      (known == fates.end() ? fates.emplace_back(fate, std::vector<std::string>()) : *known)
          .second.push_back(narrator.thread(stop.thread));
    }
  }
  Finding finding{"hang", {}, narrator.witness(story.culprits)};
  for (const auto& [fate, threads] : fates) {
    const std::string others = threads.size() == 2 ? fmt::format(" (as does {})", threads[1])
                                                   : fmt::format(" (as do {} others)", threads.size() - 1);
    finding.lines.push_back(fmt::format("{} {}{}", threads[0], fate, threads.size() > 1 ? others : ""));
  }
  return finding;
}

Finding reordering_finding(Solver& solver, const Execution& execution,
                           const std::vector<Reordering::Denial>& denials) {
  const Narrator narrator(solver, execution);
  const graph::EventGraph& graph = solver.graph();
  Finding finding{"deadlock_prone"};
  std::vector<std::string> comforts;
  std::vector<std::size_t> culprits;
  std::vector<Witness::Edge> edges;
  finding.is_handshake = std::ranges::none_of(denials, &Reordering::Denial::releases_lock);
  for (const auto& [write, denied, releases_lock] : denials) {
    if (std::ranges::count(culprits, write) > 0) continue;
    const Stop& stop = execution.stop_of(graph, graph.events[write].thread.value());
    std::optional<std::size_t> read;
    const std::size_t first = stop.first_event - (stop.kind == Stop::Kind::Asleep ? 1 : 0);
    for (std::size_t id = stop.end_event; id-- > first;) {
      if (execution.runs(id) && graph.events[id].is_read()) read = id;
    }
    const Origin& loop =
        read ? narrator.origin(*read) : graph.lowered->instruction(stop.thread, stop.instruction).origin;
    const std::string awaited = read ? narrator.object(*read) : "ever";
    const std::string unordered =
        fmt::format("{}, is not ordered before {}", narrator.statement(narrator.origin(write), loop),
                    narrator.statement(loop, narrator.origin(write)));
    finding.lines.push_back(
        releases_lock
            ? fmt::format("{} holds {} and waits for {}: {}", narrator.thread(stop.thread),
                          narrator.object(write), awaited, unordered)
            : fmt::format("{} relies on its store to {} becoming visible while it waits for {}: {}",
                          narrator.thread(stop.thread), narrator.object(write), awaited, unordered));
    culprits.insert(culprits.end(), {write, denied});
    if (read) edges.push_back({"reordered", write, *read, true});
    if (const Instruction* const fence = fence_between(narrator, write, stop)) {
      comforts.push_back(
          fmt::format("in {} it is safe in practice: no compiler moves the store past {}, and hardware "
                      "delays it only briefly",
                      narrator.thread(stop.thread), narrator.statement(fence->origin)));
    }
  }
  std::ranges::move(comforts, std::back_inserter(finding.lines));
  finding.witness = narrator.witness(culprits, edges);
  return finding;
}

}  // namespace fenceline::checks
